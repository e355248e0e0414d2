@import dev.coppice.webui.view.AttemptView
@param AttemptView attempt
@param boolean primary
@param String cautions
!{String ending = attempt.state().name().equals("done") ? "" : attempt.state().label();}
<button class="button${primary ? " primary" : ""}" id="accept-${attempt.id()}" data-dialog="accept" data-attempt="${attempt.id()}" data-agent="${attempt.agent()}" data-cautions="${ending}${ending.isEmpty() || cautions.isEmpty() ? "" : " · "}${cautions}" data-key="${primary ? "a" : null}">Accept…</button>
