// Forms and downloads, which go through fetch to carry the key; refusals; and the fields of the new-task form.

const trouble = document.getElementById("trouble");
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

function explain({ status, responseText }) {
  if (status === 401) return "This browser is not signed in. Open the link that coppice ui prints, then try again.";
  return parse(responseText).querySelector("main [role=alert]")?.textContent.trim() ?? "That did not get through. Try again.";
}

function showRefusal(status, responseText) {
  const form = parse(responseText).querySelector(".new-task");
  trouble.hidden = form !== null;
  if (!form) return (trouble.textContent = explain({ status, responseText }));
  document.querySelector(".new-task").replaceWith(form);
  prepareFields();
  form.querySelector("[role=alert]")?.focus();
}

document.addEventListener("signedOut", () => showRefusal(401, ""));

// By the second click of two, a refresh may have put other tasks, or Resume, under the pointer.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button")?.closest("[data-background]")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// A double click must not queue a task twice.
let sent = false;
document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post" || event.defaultPrevented) return;
  event.preventDefault();
  if (sent) return;
  sent = true;
  try {
    const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
    const response = await fetch(url, { method: "POST", body: new URLSearchParams(new FormData(form, submitter)) });
    if (response.redirected) return location.assign(response.url);
    showRefusal(response.status, await response.text());
  } catch {
    showRefusal(0, "");
  }
  sent = false;
});
addEventListener("pageshow", () => (sent = false));

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[download]");
  if (!link) return;
  event.preventDefault();
  try {
    const response = await fetch(link.href);
    if (!response.ok) return showRefusal(response.status, "");
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: link.download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch {
    showRefusal(0, "");
  }
});

// On the request itself, since a refresh may replace the button before the answer comes.
document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
  if (!("background" in elt.dataset)) return;
  const drafts = Array.from(elt.querySelectorAll("[data-draft]"), (field) => [field, field.value]);
  xhr.addEventListener("loadend", () => {
    trouble.hidden = xhr.status === 204;
    for (const [field, text] of trouble.hidden ? drafts : []) {
      // What was typed since has not been sent.
      if (field.value !== text) continue;
      field.value = "";
      localStorage.removeItem(field.dataset.draft);
    }
    if (trouble.hidden) htmx.trigger("#live", "refresh");
    else trouble.textContent = explain(xhr);
  });
});
trouble.addEventListener("click", () => (trouble.hidden = true));

// A reply that is being written outlasts the page.
const restored = new WeakSet();
function restoreDrafts() {
  for (const field of document.querySelectorAll("[data-draft]")) {
    if (!restored.has(field)) field.value ||= localStorage.getItem(field.dataset.draft) ?? "";
    restored.add(field);
  }
}
document.addEventListener("input", ({ target: { dataset, value } }) => {
  if (dataset.draft && value) localStorage.setItem(dataset.draft, value);
  else if (dataset.draft) localStorage.removeItem(dataset.draft);
});
document.addEventListener("htmx:afterSwap", restoreDrafts);
restoreDrafts();

// An empty field shows what it will be in the chosen repository.
async function showPresets() {
  const chosen = () => ["repo", "template"].map((id) => document.getElementById(id).value);
  const [repo, template] = chosen();
  const presets = await fetch(`/presets?${new URLSearchParams({ repo })}`).then((response) => response.json()).catch(() => ({}));
  if (String(chosen()) !== String([repo, template])) return;
  for (const id of ["budget", "setup", "check", "evidenceRuns"]) {
    const field = document.getElementById(id);
    field.dataset.example ??= field.placeholder && `such as ${field.placeholder}`;
    field.placeholder = id in presets ? `${template && "the template's, or "}${presets[id]}` : field.dataset.example;
  }
}

// Coming back to the form is still the same filling of it, so sending it again adds no twin.
function keepOnce(field) {
  field.value = history.state?.once ?? field.value;
  history.replaceState({ once: field.value }, "");
}

function requirePrompt() {
  document.getElementById("prompt").required = !["template", "issue"].some((id) => document.getElementById(id)?.value);
}

function showTemplate(chosen) {
  for (const blanks of document.querySelectorAll("[data-template]")) {
    blanks.hidden = blanks.disabled = blanks.dataset.template !== chosen;
  }
}

function prepareFields() {
  if (!document.querySelector(".new-task")) return;
  keepOnce(document.querySelector("[name=once]"));
  showPresets();
  requirePrompt();
  for (const select of document.querySelectorAll("#template")) showTemplate(select.value);
  for (const zone of document.querySelectorAll("#zone")) zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}

document.addEventListener("change", ({ target }) => target.id === "template" && prepareFields());
document.addEventListener("input", ({ target }) => target.id === "repo" && showPresets());
document.addEventListener("input", ({ target }) => target.id === "issue" && requirePrompt());
// Going back restores the choice of template without an event.
addEventListener("pageshow", prepareFields);
prepareFields();
