// What every page has: keys, clocks and copying.

const loadedAt = new WeakMap();
const relative = new Intl.RelativeTimeFormat("en", { style: "short" });

const HALF_A_YEAR_MS = 183 * 24 * 3600_000;
const DAY = { weekday: "short", day: "numeric", month: "short", hour: "numeric", minute: "2-digit" };
const [clock, day, farDay] = [{ timeStyle: "short" }, DAY, { ...DAY, year: "numeric" }].map(
  (options) => new Intl.DateTimeFormat(undefined, options),
);
const FORMATS = {
  clock: (date) => clock.format(date),
  day: (date) => (date - Date.now() > HALF_A_YEAR_MS ? farDay : day).format(date),
};

function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

function ago(date) {
  const minutes = Math.floor((Date.now() - date) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return relative.format(-minutes, "minute");
  if (minutes < 24 * 60) return relative.format(-Math.floor(minutes / 60), "hour");
  return date.toLocaleDateString(undefined, { dateStyle: "medium" });
}

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function tick() {
  for (const time of document.querySelectorAll("[datetime]")) {
    const date = new Date(time.getAttribute("datetime"));
    time.title ||= date.toLocaleString();
    write(time, (FORMATS[time.dataset.format] ?? ago)(date));
  }
  // Counted from the server's figure, since this machine's clock may differ from the server's.
  for (const label of document.querySelectorAll("[data-seconds-left]")) {
    if (!loadedAt.has(label)) loadedAt.set(label, performance.now());
    const passed = Math.round((performance.now() - loadedAt.get(label)) / 1000);
    const left = Math.max(0, label.dataset.secondsLeft - passed);
    write(label, `${duration(left)} left`);
    label.previousElementSibling.value = left;
  }
}

function step(by) {
  const stops = [...document.querySelectorAll("[data-step]")];
  const from = stops.indexOf(document.activeElement);
  stops[from < 0 ? 0 : from + by]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
  // No shortcuts beside a draft: one stray key would lose it.
  const drafting = document.querySelector(".new-task") || [...document.querySelectorAll("textarea")].some((area) => area.value);
  const typing = drafting || event.target.matches("input, textarea, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "j" || event.key === "k") step(event.key === "j" ? 1 : -1);
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (target) {
    event.preventDefault();
    target.focus();
    target.click();
  }
});

document.addEventListener("click", async ({ target }) => {
  const file = target.closest("a[href^='#file-']");
  if (file) document.querySelector(file.hash).open = true;
  if (target.dataset.copy) {
    const source = document.getElementById(target.dataset.copy);
    getSelection().selectAllChildren(source);
    await navigator.clipboard.writeText(source.textContent);
    target.textContent = "Copied";
  }
});

document.addEventListener("htmx:afterSwap", tick);
setInterval(tick, 1000);
tick();
