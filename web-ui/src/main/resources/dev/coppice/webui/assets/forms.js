// Everything that writes: the key that allows it, double clicks, refusals, and the fields of the new-task form.

const WRITE_KEY = "write-key";
const trouble = document.getElementById("trouble");

// Signing in hands the key over in the fragment, and a refused form has it in its address.
function keepWriteKey() {
  const address = new URL(location);
  if (address.hash.startsWith("#key=")) {
    localStorage.setItem(WRITE_KEY, address.hash.slice("#key=".length));
    address.hash = "";
  }
  if (address.searchParams.has("key")) address.searchParams.delete("key");
  if (address.href !== location.href) history.replaceState(null, "", address);
}

/** The cookie only lets a browser read. Forms and htmx get the key here; any other write must add it too. */
function withWriteKey(url) {
  const address = new URL(url, location);
  address.searchParams.set("key", localStorage.getItem(WRITE_KEY) ?? "");
  return address.pathname + address.search;
}

keepWriteKey();
// Signing in again may change nothing but the fragment.
addEventListener("hashchange", keepWriteKey);

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.verb !== "get") detail.path = withWriteKey(detail.path);
});

// A double click must not queue a task twice.
let sent = false;
document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post" || event.defaultPrevented) return;
  if (sent) event.preventDefault();
  sent = true;
  setTimeout(() => (sent = false), 10_000);
  form.setAttribute("action", withWriteKey(form.getAttribute("action") ?? ""));
  if (submitter?.hasAttribute("formaction")) submitter.formAction = withWriteKey(submitter.formAction);
});
addEventListener("pageshow", () => (sent = false));

function explain({ status, responseText }) {
  if (status === 401) return "This browser is not signed in. Open the link that coppice ui prints, then try again.";
  const page = new DOMParser().parseFromString(responseText, "text/html");
  return page.querySelector("main [role=alert]")?.textContent.trim() ?? "That did not get through. Try again.";
}

// On the request itself, since a refresh may replace the button before the answer comes.
document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
  if (!("background" in elt.dataset)) return;
  xhr.addEventListener("loadend", () => {
    trouble.hidden = xhr.status === 204;
    if (trouble.hidden) htmx.trigger("#live", "refresh");
    else trouble.textContent = explain(xhr);
  });
});
trouble.addEventListener("click", () => (trouble.hidden = true));

function showTemplate(chosen) {
  document.getElementById("prompt").required = !chosen;
  for (const blanks of document.querySelectorAll("[data-template]")) {
    blanks.hidden = blanks.disabled = blanks.dataset.template !== chosen;
  }
}

for (const select of document.querySelectorAll("#template")) {
  select.addEventListener("change", () => showTemplate(select.value));
  // Going back restores the choice without an event.
  addEventListener("pageshow", () => showTemplate(select.value));
}
for (const zone of document.querySelectorAll("#zone")) zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
