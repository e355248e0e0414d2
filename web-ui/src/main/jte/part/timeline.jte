@import dev.coppice.webui.view.StateBadge
@import dev.coppice.webui.view.BoardTimeline
@import java.util.Map
@param BoardTimeline timeline
!{int height = timeline.lanes() * 14 + 2;}
<div class="timeline">
  <div class="legend">
    <h2>${timeline.cut() ? "Latest " + timeline.bars().size() + " turns" : "Last 24 hours"}</h2>
    @for(Map.Entry<StateBadge, Long> count : timeline.tally().entrySet())
      <span class="state ${count.getKey().tone()}"><span class="quiet">${count.getValue()} ${count.getKey().key().replace('_', ' ')}</span></span>
    @endfor
  </div>
  <%-- A shortcut for the pointer: the legend and the lists below say the same to keyboards and screen readers. --%>
  <svg width="100%" height="${height + 18}" aria-hidden="true">
    @for(BoardTimeline.Tick tick : timeline.ticks())
      <line x1="${BoardTimeline.percent(tick.left())}" x2="${BoardTimeline.percent(tick.left())}" y1="0" y2="${height + 2}"></line>
      <text x="${BoardTimeline.percent(tick.left())}" y="${height + 15}" text-anchor="${tick.left() < 8 ? "start" : tick.left() > 92 ? "end" : "middle"}" datetime="${tick.time().toString()}" data-format="clock"></text>
    @endfor
    @for(BoardTimeline.Bar bar : timeline.bars())
      <a href="/tasks/${bar.run().id()}" tabindex="-1"><rect class="${bar.run().state().tone()}" x="${BoardTimeline.percent(bar.left())}" width="${BoardTimeline.percent(bar.width())}" y="${bar.lane() * 14 + 2}" height="11" rx="3"><title>${bar.run().caption()}</title></rect></a>
    @endfor
  </svg>
</div>
