// Browser notifications of endings, once the user has asked for them. It polls, as a hidden tab holds no stream.

const POLL_MS = 5000;
// Shared by all tabs, so that each ending is told once. Present only while notifications are on.
const SINCE = "endings-since";

const supported = "Notification" in window;
const isOn = () => supported && Notification.permission === "granted" && localStorage.getItem(SINCE) !== null;

function showSwitch() {
  const button = document.getElementById("notify");
  if (!button || !supported) return;
  button.hidden = false;
  button.disabled = Notification.permission === "denied";
  button.textContent = button.disabled ? "Notifications blocked" : isOn() ? "Stop notifying" : "Notify me";
}

async function ask(query) {
  const { next, endings } = await (await fetch(`/endings${query}`)).json();
  return { next: String(next), endings };
}

async function poll() {
  if (!isOn()) return;
  const since = localStorage.getItem(SINCE);
  const answer = await ask(`?since=${since}`).catch(() => null);
  if (!answer || localStorage.getItem(SINCE) !== since) return;
  localStorage.setItem(SINCE, answer.next);
  for (const { id, title, outcome } of answer.endings) {
    const notification = new Notification(`#${id} ${title}`, { body: outcome, tag: `${id}-${answer.next}` });
    notification.onclick = () => open(`/tasks/${id}`);
  }
}

document.addEventListener("click", async ({ target }) => {
  if (target.id !== "notify") return;
  if (isOn()) localStorage.removeItem(SINCE);
  else if ((await Notification.requestPermission()) === "granted") localStorage.setItem(SINCE, (await ask("")).next);
  showSwitch();
});
document.addEventListener("htmx:afterSwap", () => {
  showSwitch();
  poll();
});
setInterval(poll, POLL_MS);
showSwitch();
