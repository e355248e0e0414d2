@import dev.coppice.webui.view.AttemptView
@import dev.coppice.webui.view.TaskView
@import dev.coppice.webui.view.Wording
@param TaskView task
!{int shown = Math.min(task.attempts().size(), 6);}
<li class="row" data-task="${task.id()}">
  <span class="number">${task.id()}</span>
  <div>
    <a class="title" id="task-${task.id()}" href="${task.url()}" data-step>${task.title()}</a>
    @template.part.origin(task = task)
  </div>
  <ul class="attempt-lines">
    @for(AttemptView attempt : task.attempts().subList(task.attempts().size() - shown, task.attempts().size()))
      <li>
        @template.part.state(state = attempt.state())
        <span class="agent">${attempt.agent()}</span>
        <span class="outcome">
          @for(AttemptView.Note alarm : attempt.notes(AttemptView.Weight.ALARM))
            <strong class="flag bad">${alarm.title()}</strong>
          @endfor
          @if(attempt.progress() != null)
            @template.part.progress(progress = attempt.progress())
          @elseif(attempt.reason() != null)
            <span class="quiet">${attempt.reason()}</span>
          @elseif(attempt.changes() != null)
            @template.part.lineCounts(added = attempt.changes().added(), deleted = attempt.changes().deleted())
            <span class="quiet">in ${Wording.count(attempt.changes().files(), "file")}</span>
          @endif
        </span>
      </li>
    @endfor
    @if(shown < task.attempts().size())
      <li class="quiet">${task.attempts().size() - shown} earlier</li>
    @endif
  </ul>
</li>
