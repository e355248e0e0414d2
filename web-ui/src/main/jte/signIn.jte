@import dev.coppice.webui.page.Assets
@param Boolean wrongToken
<!DOCTYPE html>
<html lang="en">
<head>
  @template.part.head(title = "Sign in")
</head>
<body>
  <main class="welcome">
    <img src="${Assets.url("icon.svg")}" alt="" width="48" height="48">
    <h1>Sign in to Coppice</h1>
    @if(wrongToken)
      <p class="notice bad" role="alert">That link is used up, or is not this server's.</p>
    @endif
    <p>Run this on the machine where Coppice runs, and open the link that it prints.</p>
    <pre class="command">coppice ui</pre>
    <p class="quiet">The link signs this browser in. Then open this page again.</p>
  </main>
</body>
</html>
