@import java.util.List
@import dev.coppice.webui.view.BoardPage
@import dev.coppice.webui.view.QueueView
@import dev.coppice.webui.view.BoardTimeline
@import dev.coppice.webui.view.PageFormat
@param QueueView queue
@param BoardTimeline timeline
@param List<BoardPage.RefusedSchedule> schedules
<section class="sheet queue" aria-label="Queue">
  <div class="gauges">
    <dl class="facts">
      <div><dt>Queue</dt><dd><span id="queue-state" class="state ${queue.tone()}">${queue.label()}</span></dd></div>
      <div><dt>Attempts</dt><dd>${PageFormat.number(queue.running())} running <span class="quiet">· ${PageFormat.number(queue.waiting())} waiting</span></dd></div>
      <div><dt>Known cost today</dt><dd id="spent">${PageFormat.cost(queue.spentTodayUsd())}@if(queue.dailyCapUsd() != null) <span class="quiet">of ${PageFormat.cost(queue.dailyCapUsd())}</span>@endif</dd></div>
      <div><dt>Disk</dt><dd id="disk">${PageFormat.bytes(queue.diskBytes())} <span class="quiet">· ${PageFormat.bytes(queue.freeBytes())} free</span></dd></div>
    </dl>
    <div class="actions">
      <button class="link" id="notify" hx-preserve="true" hidden></button>
      @if(queue.canResume())
        @template.part.backgroundAction(url = "/queue/resume", label = "Resume")
      @endif
      @if(!queue.paused())
        @template.part.backgroundAction(url = "/queue/pause", label = "Pause")
      @endif
    </div>
  </div>
  @if(queue.reason() != null && !queue.paused())
    <p class="notice warn">@template.part.sentence(text = queue.reason())</p>
  @endif
  @if(queue.undelivered() != null)
    <p class="notice bad" id="undelivered"><strong>${PageFormat.count(queue.undelivered().count(), "notification")} not delivered.</strong> ${queue.undelivered().channel()}: ${queue.undelivered().error()}. <code>coppice notify failures</code> lists them.</p>
  @endif
  @for(String problem : queue.forgeProblems())
    <p class="notice bad" data-forge><strong>A forge needs attention.</strong> ${problem}</p>
  @endfor
  @for(BoardPage.RefusedSchedule schedule : schedules)
    <p class="notice warn" data-schedule="${schedule.id()}"><strong>The schedule <a href="/schedules">${schedule.title()}</a> queued nothing.</strong> @template.part.sentence(text = schedule.reason())</p>
  @endfor
  @template.part.fleet(fleet = queue.fleet())
  @if(timeline != null)
    @template.part.timeline(timeline = timeline)
  @endif
</section>
