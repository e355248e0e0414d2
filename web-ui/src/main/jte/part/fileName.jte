@import dev.coppice.webui.view.DiffPage
@param DiffPage.File file
<span class="kind ${file.kind()}">${file.kind()}</span>
<code class="path">@if(!file.oldPath().isEmpty())<bdi class="quiet">${file.oldPath()}</bdi> → @endif<bdi>${file.path()}</bdi></code>
@for(String remark : file.remarks())
  <span class="flag warn">${remark}</span>
@endfor
@if(file.added() + file.deleted() > 0)
  @template.part.lineCounts(added = file.added(), deleted = file.deleted())
@endif
