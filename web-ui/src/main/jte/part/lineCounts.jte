@import dev.coppice.webui.view.Wording
@param long added
@param long deleted
<span class="counts"><span class="plus">+${Wording.number(added)}</span> <span class="minus">−${Wording.number(deleted)}</span></span>
