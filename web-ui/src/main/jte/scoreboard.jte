@import dev.coppice.webui.page.Assets
@import dev.coppice.webui.view.PageFormat
@import dev.coppice.webui.view.ScoreboardRowView
@import java.util.List
@param List<ScoreboardRowView> scores
@template.part.layout(title = "Scoreboard", head = @`
  <link rel="stylesheet" href="${Assets.url("compare.css")}">
`, content = @`
  <header class="heading">
    <h1>Scoreboard</h1>
    <p class="quiet">From your newest 2,000 tasks. Passed counts tasks with a check, and leaves out what passed only through test edits. First counts races.</p>
  </header>
  @if(scores.isEmpty())
    <p class="nothing">No attempt has ended yet.</p>
  @else
    <div class="sheet matrix" id="scores" tabindex="0" role="region" aria-label="Scores by agent and model">
      <table>
        <thead>
          <tr>
            @for(String title : List.of("Agent", "Attempts", "Passed", "First", "Accepted", "Median time", "Median cost"))
              <th scope="col">${title}</th>
            @endfor
          </tr>
        </thead>
        <tbody>
          @for(ScoreboardRowView score : scores)
            <tr>
              <th scope="row">${score.agent()}</th>
              <td>${PageFormat.number(score.attempts())}</td>
              <td>${score.passed()}</td>
              <td>${score.first()}</td>
              <td>${score.accepted()}</td>
              <td>${score.time() == null ? "unknown" : PageFormat.duration(score.time())}</td>
              <td>${PageFormat.cost(score.costUsd())}</td>
            </tr>
          @endfor
        </tbody>
      </table>
    </div>
  @endif
`)
