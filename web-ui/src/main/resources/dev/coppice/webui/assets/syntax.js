// Colours the lines of a diff. Only class names are taken from highlight.js; the text stays the server's.

function languageOf(path) {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const ending = name.slice(name.lastIndexOf(".") + 1);
  return hljs.getLanguage(ending) ? ending : null;
}

function textNodes(root) {
  const walker = root.ownerDocument.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

/** The class of each character of the text. */
function classesOf(text, language) {
  const parsed = document.createElement("template");
  parsed.innerHTML = hljs.highlight(text, { language, ignoreIllegals: true }).value;
  return textNodes(parsed.content).flatMap((node) => Array(node.length).fill(node.parentElement?.className ?? ""));
}

function paint(node, classes) {
  const pieces = [];
  let start = 0;
  for (let end = 1; end <= node.length; end++) {
    if (end < node.length && classes[end] === classes[start]) continue;
    const span = document.createElement("span");
    span.className = classes[start] ?? "";
    span.textContent = node.data.slice(start, end);
    pieces.push(span);
    start = end;
  }
  node.replaceWith(...pieces);
}

/** Each side of a hunk is read as one text, so that comments and strings may span lines. */
function colour(hunk, side, language) {
  const lines = [...hunk.querySelectorAll(`.${side} > code`)];
  const classes = classesOf(lines.map((line) => line.textContent).join("\n"), language);
  let at = 0;
  for (const line of lines) {
    const shared = side === "old" && line.parentElement.matches(".new");
    for (const node of textNodes(line)) {
      const own = classes.slice(at, (at += node.length));
      if (!shared) paint(node, own);
    }
    at++;
  }
}

document.querySelector(".files").addEventListener("htmx:afterSwap", ({ target }) => {
  const language = languageOf(target.closest("[data-path]").dataset.path);
  if (!language) return;
  for (const hunk of target.querySelectorAll("tbody")) {
    colour(hunk, "old", language);
    colour(hunk, "new", language);
  }
});
