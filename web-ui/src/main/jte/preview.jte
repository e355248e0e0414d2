@import dev.coppice.webui.view.PreviewWaitingPage
@param PreviewWaitingPage page
@template.part.layout(title = "Preview of " + page.attempt(), head = @`@if(page.refresh() != null)<meta http-equiv="refresh" content="${page.refresh()}">@endif`, content = @`
  <h1>Preview of ${page.attempt()}</h1>
  <p class="notice ${page.refresh() == null ? "bad" : "busy"}" role="status">${page.message()}</p>
  @if(!page.output().isBlank())
    <pre class="output" id="preview-output" tabindex="0" data-tail>${page.output()}</pre>
  @endif
  <p><a href="/tasks/${page.attempt()}/compare">Back to the comparison</a></p>
`)
