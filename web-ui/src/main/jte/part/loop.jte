@import dev.coppice.webui.view.TaskView
@import dev.coppice.webui.view.LoopView
@import dev.coppice.webui.view.StateBadge
@import java.util.List
@param LoopView loop
@param String taskId
@param List<TaskView.Setting> settings
@param String opened
<section class="sheet panel loop" aria-label="Rounds">
  <dl class="facts">
    <div><dt>Best</dt><dd id="best"><strong>${loop.best()}</strong></dd></div>
    <div><dt>Round</dt><dd>${loop.round()} of ${loop.rounds()}</dd></div>
    <div><dt>Metric, ${loop.maximize() ? "higher" : "lower"} is better</dt><dd><code>${loop.metric()}</code></dd></div>
    @for(TaskView.Setting setting : settings)
      <div><dt>${setting.name()}</dt><dd>${setting.value()}</dd></div>
    @endfor
  </dl>
  @if(!loop.marks().isEmpty())
    <div class="legend">
      <h2>By round</h2>
      @for(StateBadge verdict : List.of(StateBadge.KEPT, StateBadge.ROLLED_BACK, StateBadge.FAILED))
        <span class="state ${verdict.tone()}"><span class="quiet">${verdict.key().replace('_', ' ')}</span></span>
      @endfor
      <a href="/api/v1/tasks/${taskId}/rounds.tsv" download="coppice-${taskId}.tsv">Download TSV</a>
    </div>
    <%-- A shortcut for the pointer: the table below says the same to keyboards and screen readers. --%>
    <svg class="chart" width="100%" height="240" aria-hidden="true">
      @for(LoopView.Mark end : loop.ends())
        <line x1="0" x2="100%" y1="${loop.y(end)}" y2="${loop.y(end)}"></line>
        <text x="0" y="${loop.y(end)}" dy="-8">${end.number()}</text>
      @endfor
      @if(loop.hasGutter())
        <text x="0" y="${loop.gutter()}" dy="-8">no value</text>
      @endif
      @for(int tick : loop.ticks())
        <text x="${loop.x(tick)}" y="99%" text-anchor="middle">${tick == 0 ? "base" : Integer.toString(tick)}</text>
      @endfor
      @for(LoopView.Step step : loop.steps())
        <line class="best" x1="${step.x1()}" y1="${step.y1()}" x2="${step.x2()}" y2="${step.y2()}"></line>
      @endfor
      @for(LoopView.Mark mark : loop.marks())
        <a href="${mark.round() == 0 ? null : mark.url()}" tabindex="-1" data-round="${mark.round()}"><circle class="${mark.round() == 0 ? "good" : mark.state().tone()}" cx="${loop.x(mark.round())}" cy="${loop.y(mark)}" r="5"><title>${mark.caption()}</title></circle></a>
      @endfor
    </svg>
    <div class="rounds" id="rounds" tabindex="0" role="region" aria-label="Experiments">
      <table>
        <thead><tr><th>Round</th><th>Verdict</th><th>Value</th><th>What it tried</th></tr></thead>
        <tbody>
          @for(LoopView.Mark mark : loop.latestFirst())
            <tr aria-current="${mark.id().equals(opened) ? "true" : null}">
              <td><a href="/tasks/${mark.id()}#opened" aria-label="Round ${mark.round()}, attempt ${mark.id()}">${mark.round()} <span class="number">${mark.id()}</span></a></td>
              <td>@template.part.state(state = mark.state())</td>
              <td>${mark.number()}</td>
              <td>${mark.note()}</td>
            </tr>
          @endfor
        </tbody>
      </table>
    </div>
  @endif
</section>
