@import dev.coppice.webui.view.ProblemPage
@param ProblemPage page
@template.part.layout(title = page.title(), content = @`
  <div class="welcome">
    <h1>${page.title()}</h1>
    <p role="alert">@template.part.sentence(text = page.message())</p>
    <p><a class="button" href="/">Back to the board</a></p>
  </div>
`)
