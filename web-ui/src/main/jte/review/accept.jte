@import dev.coppice.webui.view.StateBadge
@import dev.coppice.webui.view.AttemptView
@import dev.coppice.webui.view.ChangeToAcceptView
@param AttemptView attempt
@param ChangeToAcceptView change
@param boolean primary
@param String cautions
!{String ending = attempt.state() == StateBadge.DONE ? "" : attempt.state().label();}
<button class="button${primary ? " primary" : ""}" id="accept-${attempt.id()}" data-dialog="accept" data-attempt="${attempt.id()}" data-agent="${attempt.agent()}" data-message="${attempt.commitMessage()}" data-commit="${change.commit()}" data-short-commit="${change.shortCommit()}" data-from="${change.from()}" data-into="${change.target()}" data-remarks="${String.join(" ", change.remarks())}" data-cautions="${ending}${ending.isEmpty() || cautions.isEmpty() ? "" : " · "}${cautions}" data-key="${primary ? "a" : null}">Accept…</button>
