@import dev.coppice.webui.view.AttemptView
@import dev.coppice.webui.view.CheckRunGridView
@param CheckRunGridView evidence
<div class="sheet matrix evidence" id="evidence" tabindex="0" role="region" aria-label="Evidence">
  <table>
    <thead>
      <tr>
        <th scope="col">The check, run on</th>
        @for(AttemptView column : evidence.columns())
          <th scope="col"><span class="agent">${column.agent()}</span> <span class="number">${column.id()}</span></th>
        @endfor
      </tr>
    </thead>
    <tbody>
      @for(CheckRunGridView.Row row : evidence.rows())
        <tr>
          <th scope="row">${row.title()} <small>${row.question()}</small></th>
          @for(AttemptView column : evidence.columns())
            !{CheckRunGridView.Cell cell = row.cells().get(column.id()); String key = column.id() + "-" + row.title().replaceAll("[^A-Za-z0-9.]+", "-");}
            <td>
              @if(cell == null)
                <span class="untouched"><span class="unseen">not run</span></span>
              @elseif(cell.note() == null && cell.output() == null)
                <p class="finding ${cell.tone()}">${cell.outcome()}</p>
              @else
                <details class="finding ${cell.tone()}" id="run-${key}">
                  <summary id="run-title-${key}">${cell.outcome()}</summary>
                  @if(cell.note() != null)
                    <p class="quiet">${cell.note()}</p>
                  @endif
                  @if(cell.output() != null)
                    <pre class="output" id="run-output-${key}" tabindex="0" data-tail>${cell.output()}</pre>
                  @endif
                </details>
              @endif
            </td>
          @endfor
        </tr>
      @endfor
    </tbody>
  </table>
</div>
@if(evidence.note() != null)
  <p class="quiet footnote">${evidence.note()}</p>
@endif
