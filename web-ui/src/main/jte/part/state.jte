@import dev.coppice.webui.view.State
@param State state
<span class="state ${state.tone()}" data-state="${state.name()}">${state.label()}</span>
