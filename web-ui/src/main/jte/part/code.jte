@import dev.coppice.webui.view.FileDiffView
@param FileDiffView.Line line
@param String side
@param boolean changed
@if(line == null)
  <td class="absent"></td>
@else
  <td class="code ${side}${changed ? " changed" : ""}"><code>@for(FileDiffView.Span span : line.spans())@if(span.marked())<mark>${span.text()}</mark>@else${span.text()}@endif@endfor</code>@if(!line.remark().isEmpty())<small>${line.remark()}</small>@endif</td>
@endif
