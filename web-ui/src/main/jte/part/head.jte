@import dev.coppice.webui.page.Assets
@param String title
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${title} · Coppice</title>
<link rel="icon" href="${Assets.url("icon.svg")}">
<link rel="stylesheet" href="${Assets.url("base.css")}">
