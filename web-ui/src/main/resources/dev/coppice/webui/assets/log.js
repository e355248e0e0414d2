// Shows a window on the log: the tail first, then what follows. Its size is bounded, whatever the log's.

const STEP_BYTES = 64 * 1024;
const KEPT_BYTES = 512 * 1024;
const FULL_ANSWER_BYTES = 255 * 1024;
const PAUSE_MS = 150;
const RETRY_MS = 2000;

const url = document.querySelector("[data-log]").dataset.log;
const [view, status, earlier, later, toEnd] = ["log", "log-status", "log-earlier", "log-later", "log-end"].map((id) =>
  document.getElementById(id),
);
const decoder = new TextDecoder();

/** The parts on the page, in order and without gaps: {start, end, node}. */
let parts = [];
let following = true;
let reading = new AbortController();

const keptBytes = () => (parts.length ? parts.at(-1).end - parts[0].start : 0);
const atBottom = () => view.scrollHeight - view.scrollTop - view.clientHeight < 40;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Stops whatever reads now, and returns the signal of the next reader. */
function takeOver() {
  reading.abort();
  reading = new AbortController();
  return reading.signal;
}

async function read(query, signal, upTo = Infinity) {
  const response = await fetch(`${url}?${query}`, { signal });
  if (!response.ok) throw new Error(`The log answered ${response.status}`);
  const start = Number(response.headers.get("Coppice-Offset"));
  const end = Math.min(upTo, Number(response.headers.get("Coppice-Next-Offset")));
  const bytes = await response.arrayBuffer();
  signal.throwIfAborted();
  const node = new Text(decoder.decode(upTo === Infinity ? bytes : bytes.slice(0, end - start)));
  return { start, end, node, ended: response.headers.get("Coppice-Ended") === "true" };
}

function append(part) {
  if (parts.length && part.end === part.start) return;
  parts.push(part);
  view.append(part.node);
}

/** Changes the top of the text while what is being read stays in place. */
function keepingPlace(change) {
  const fromBottom = view.scrollHeight - view.scrollTop;
  change();
  view.scrollTop = view.scrollHeight - fromBottom;
}

function dropFirstParts() {
  while (keptBytes() > KEPT_BYTES) parts.shift().node.remove();
}

function show(message) {
  if (status.textContent !== message) status.textContent = message;
  earlier.hidden = !(parts[0]?.start > 0);
  later.hidden = toEnd.hidden = following;
}

function showTail(part) {
  parts = [];
  view.replaceChildren();
  append(part);
  view.scrollTop = view.scrollHeight;
}

function showNext(part) {
  const pinned = atBottom();
  append(part);
  if (pinned) {
    dropFirstParts();
    view.scrollTop = view.scrollHeight;
  } else if (keptBytes() > KEPT_BYTES) {
    following = false;
  }
}

async function follow(fromTail) {
  const signal = takeOver();
  while (following && !document.hidden && !signal.aborted) {
    try {
      const part = await read(fromTail ? `offset=-${STEP_BYTES}` : `offset=${parts.at(-1).end}&wait=true`, signal);
      (fromTail ? showTail : showNext)(part);
      if (part.ended) return show(keptBytes() ? "" : "Nothing was written");
      show(following ? "Live" : "Paused");
      // Far behind: skip to the tail rather than pull everything through the page.
      fromTail = part.end - part.start >= FULL_ANSWER_BYTES && atBottom();
      await pause(PAUSE_MS);
    } catch {
      if (signal.aborted) return;
      show("Reconnecting…");
      await pause(RETRY_MS);
    }
  }
}

async function loadEarlier(signal) {
  const { start } = parts[0];
  const part = await read(`offset=${Math.max(0, start - STEP_BYTES)}`, signal, start);
  parts.unshift(part);
  keepingPlace(() => view.prepend(part.node));
  while (keptBytes() > KEPT_BYTES) {
    parts.pop().node.remove();
    following = false;
  }
  view.scrollTop -= view.clientHeight / 2;
}

async function loadLater(signal) {
  const part = await read(`offset=${parts.at(-1).end}`, signal);
  append(part);
  keepingPlace(dropFirstParts);
  following = part.end - part.start < FULL_ANSWER_BYTES;
}

function onClick(button, load) {
  button.addEventListener("click", async () => {
    const signal = takeOver();
    try {
      await load(signal);
      show(following ? status.textContent : "Paused");
    } catch {
      if (signal.aborted) return;
      show("That part did not load");
    }
    follow(false);
  });
}

onClick(earlier, loadEarlier);
onClick(later, loadLater);
toEnd.addEventListener("click", () => {
  following = true;
  follow(true);
});
document.addEventListener("visibilitychange", () => follow(parts.length === 0));

// A reply, from here or elsewhere, starts another turn, and an ended log grows again.
const currentTurn = () => document.querySelector("[data-turn]").dataset.turn;
let turn = currentTurn();
document.addEventListener("htmx:afterSwap", () => {
  if (turn === currentTurn()) return;
  turn = currentTurn();
  follow(parts.length === 0);
});
follow(true);
