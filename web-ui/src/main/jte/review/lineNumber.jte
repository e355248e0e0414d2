@import dev.coppice.webui.view.FileDiffView
@param FileDiffView.Line line
@param String side
@param boolean commentable
<td class="line-number">@if(line != null && commentable)<button class="at" tabindex="-1" data-side="${side}" aria-label="Comment on ${side.equals("old") ? "old " : ""}line ${line.number()}">${line.number()}</button>@elseif(line != null)${line.number()}@endif</td>
