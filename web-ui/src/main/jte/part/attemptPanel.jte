@import dev.coppice.webui.view.AttemptView
@import dev.coppice.webui.view.PageFormat
@import dev.coppice.webui.view.TurnView
@import java.util.List
@param AttemptView attempt
@param List<TurnView> turns
@param boolean retriable
<%-- While an ended attempt is unchanged, refreshes leave it, and what is selected or scrolled in it, alone. --%>
<section class="sheet panel" id="${attempt.ended() ? "ended-" + Integer.toHexString(attempt.hashCode()) : "attempt"}" hx-preserve="${attempt.ended() ? "true" : null}" data-turn="${attempt.turn()}" aria-label="Attempt ${attempt.id()}">
  <header>
    <h2>${attempt.agent()} <span class="number">${attempt.id()}</span></h2>
    @template.part.state(state = attempt.state())
    <div class="actions">
      @if(attempt.ended() && retriable)
        @template.part.action(url = attempt.url(), verb = "retry", label = "Retry")
      @elseif(!attempt.ended() && !attempt.isStopping())
        @template.part.action(url = attempt.url(), verb = "cancel", label = "Cancel")
      @endif
      @if(attempt.changes() != null)
        <a class="button" id="view-diff" href="${attempt.url()}/diff" data-key="d">View diff</a>
      @endif
    </div>
  </header>
  @if(attempt.progress() != null)
    @template.part.progress(progress = attempt.progress())
  @endif
  @if(attempt.reason() != null)
    <p class="notice ${attempt.tone()}">@template.part.sentence(text = attempt.reason())</p>
  @endif
  @if(attempt.review() != null)
    <p class="notice ${attempt.review().state().tone()}" id="review">
      @template.part.sentence(text = attempt.review().message())
      @if(attempt.review().pullRequest() != null)
        <a href="${attempt.review().pullRequest()}" rel="noreferrer">Open the pull request</a>
      @endif
    </p>
  @endif
  @for(AttemptView.Note note : attempt.notes())
    @if(note.weight() != AttemptView.Weight.DETAIL)
      <div class="notice ${note.weight() == AttemptView.Weight.ALARM ? "bad" : "warn"}">
        <strong>${note.title()}</strong>
        @template.part.note(note = note)
      </div>
    @endif
  @endfor
  <dl class="facts">
    @if(attempt.resumeAt() != null)
      <div><dt>Goes on</dt><dd>@template.part.clock(time = attempt.resumeAt())</dd></div>
    @endif
    @if(attempt.took() != null)
      <div><dt>Time</dt><dd>${PageFormat.duration(attempt.took())}</dd></div>
    @endif
    @if(attempt.changes() != null)
      <div><dt>${turns.size() > 1 ? "Changes of all turns" : "Changes"}</dt><dd>@template.part.lineCounts(added = attempt.changes().added(), deleted = attempt.changes().deleted()) in ${PageFormat.count(attempt.changes().files(), "file")}</dd></div>
    @endif
    <div><dt>Tokens</dt><dd>${attempt.tokens() == null ? "unknown" : PageFormat.number(attempt.tokens().input()) + " in, " + PageFormat.number(attempt.tokens().output()) + " out"}</dd></div>
    <div><dt>Cost</dt><dd>${PageFormat.cost(attempt.costUsd(), attempt.costEstimated())}</dd></div>
    @if(attempt.branch() != null)
      <div><dt>Branch</dt><dd><code id="branch">${attempt.branch()}</code> <button class="link" data-copy="branch" aria-label="Copy the branch name">Copy</button></dd></div>
    @endif
  </dl>
  <ol class="turns">
    @for(TurnView turn : turns)
      @template.part.turn(turn = turn, latest = turn.number() == attempt.turn(), alone = turns.size() == 1, preserved = turn.ended() && !attempt.ended())
    @endfor
  </ol>
  @for(AttemptView.Note note : attempt.notes(AttemptView.Weight.DETAIL))
    <details>
      <summary>${note.title()} <span class="tally">${note.items().size()}</span></summary>
      @template.part.note(note = note)
    </details>
  @endfor
</section>
