@import dev.coppice.webui.page.Assets
@import gg.jte.Content
@param String title
@param Content content
@param Content head = null
@param boolean wide = false
<!DOCTYPE html>
<html lang="en">
<head>
  @template.part.head(title = title)
  <meta name="htmx-config" content='{"allowEval":false,"allowScriptTags":false,"historyEnabled":false,"historyCacheSize":0,"includeIndicatorStyles":false,"disableInheritance":true,"attributesToSettle":[],"defaultSettleDelay":0}'>
  <link rel="stylesheet" href="${Assets.url("tasks.css")}">
  <script defer src="${Assets.url("htmx.js")}"></script>
  <script type="module" src="${Assets.url("page.js")}"></script>
  <script type="module" src="${Assets.url("forms.js")}"></script>
  <script type="module" src="${Assets.url("live.js")}"></script>
  <script type="module" src="${Assets.url("place.js")}"></script>
  <script type="module" src="${Assets.url("notify.js")}"></script>
  ${head}
</head>
<body class="${wide ? "wide" : "regular"}">
  <a class="skip" href="#main">Skip to content</a>
  <header class="top">
    <nav class="frame" aria-label="Site">
      <a class="brand" href="/" data-key="b"><img src="${Assets.url("icon.svg")}" alt="" width="24" height="24">Coppice</a>
      <span id="connection" class="state warn" role="status" hidden>Not connected</span>
      <a class="section" href="/schedules" data-key="s">Schedules</a>
      <a class="button" href="/tasks/new" data-key="n">New task <kbd aria-hidden="true">n</kbd></a>
    </nav>
  </header>
  <main id="main" class="frame">${content}</main>
  <p id="trouble" class="notice bad toast" role="alert" hidden></p>
</body>
</html>
