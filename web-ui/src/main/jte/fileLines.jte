@import dev.coppice.webui.view.FileDiffView
@import dev.coppice.webui.view.PageFormat
@param FileDiffView file
<table class="lines">
  <colgroup>
    @if(file.split())
      <col class="gutter"><col><col class="gutter"><col>
    @else
      <col class="gutter"><col class="gutter"><col>
    @endif
  </colgroup>
  @for(FileDiffView.Hunk hunk : file.hunks())
    <tbody>
      @if(hunk.skipped() > 0)
        <tr><td class="skipped" colspan="${file.split() ? 4 : 3}">${PageFormat.count(hunk.skipped(), "unchanged line")}</td></tr>
      @endif
      @for(FileDiffView.Row row : file.split() ? hunk.rows() : hunk.unified())
        <tr>
          @template.review.lineNumber(line = row.before(), side = "old", commentable = row.changed())
          @if(file.split())
            @template.part.code(line = row.before(), side = "old", changed = row.changed())
          @endif
          @template.review.lineNumber(line = row.after(), side = "new", commentable = true)
          @if(file.split() || row.after() != null)
            @template.part.code(line = row.after(), side = file.split() || row.changed() ? "new" : "old new", changed = row.changed())
          @else
            @template.part.code(line = row.before(), side = "old", changed = true)
          @endif
        </tr>
      @endfor
    </tbody>
  @endfor
</table>
@if(file.cut())
  <p class="unread"><strong>More changes follow.</strong> They are too many for a page; the patch has them all.</p>
@endif
