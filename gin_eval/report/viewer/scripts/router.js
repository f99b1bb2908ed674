// The URL's fragment says what is on screen: `#game=ID&move=N`, `#set=KEY&position=ID`, or a list's filters.

/** Ends the listeners of what is on screen, and discards a load that it has overtaken. */
let leaving = new AbortController();
/** The fragment of the history's entry that what is on screen belongs to. */
let shownHash;

function start() {
  // The browser would restore the scroll before the page that it belongs to is drawn.
  history.scrollRestoration = "manual";
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (link) keepPlace(link.getAttribute("href"));
  }, { capture: true });
  addEventListener("hashchange", route);
  route();
}

/** Leaves this entry of the history as the page stands, for Back to return to. */
function keepPlace(href) {
  applyAddress();
  updateEntry({ scroll: scrollY, href });
}

/**
 * The only writer of the history. Back or a link changes the entry some time before `hashchange` is sent.
 * A timer, key or load of the old page can run in between, and must not overwrite the new page's entry.
 */
function updateEntry(state, address) {
  if (location.hash !== shownHash) return;
  history.replaceState(state, "", address);
  shownHash = location.hash;
}

function follow(href) {
  keepPlace(href);
  location.hash = href;
}

async function route() {
  shownHash = location.hash;
  pendingAddress = null;
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const kept = history.state;
  const step = document.activeElement?.dataset.step;
  await drawPage(signal);
  if (signal.aborted) return;
  scrollTo(0, kept?.scroll ?? 0);
  const left = [...document.querySelectorAll(".games a")].find((link) => link.getAttribute("href") === kept?.href);
  // Previous and Next are drawn anew with each page, and Enter must go on working.
  const same = step && document.querySelector(`[data-step="${step}"]`);
  (left ?? same)?.focus({ preventScroll: true });
}

async function drawPage(signal) {
  const address = new URLSearchParams(location.hash.slice(1));
  const main = document.querySelector("main");
  if (!location.hash.slice(1) && entries.size === 0 && catalogue.sets.length > 0) {
    address.set("set", catalogue.sets.length === 1 ? catalogue.sets[0].key : "");
  }
  if (address.has("set")) return routePositions(main, address, signal);
  const entry = entries.get(address.get("game"));
  document.title = `${entry ? namesOf(entry).join(" vs ") : "Games"} · gin-eval`;
  if (!entry) {
    const unknown = address.has("game") && notice("This report has no game with that id.");
    fill(main, unknown, gameList(address));
    return;
  }
  fill(main, el("p.quiet", "Loading the game…"));
  try {
    const game = await loadGame(entry);
    if (!signal.aborted) showReplay(main, entry, game, address, signal);
  } catch (error) {
    if (!signal.aborted) fill(main, notice(`This game cannot be shown. ${error.message}`));
  }
}

async function routePositions(main, address, signal) {
  document.title = `${address.has("position") ? `Position ${address.get("position")}` : "Positions"} · gin-eval`;
  // The old page goes before the wait, or its controls could still write their address.
  fill(main, el("p.quiet", "Loading the positions…"));
  const page = await positionsPage(address, signal)
    .catch((error) => notice(`These positions cannot be shown. ${error.message}`));
  if (!signal.aborted) fill(main, page);
}

function notice(text) {
  return el("p.notice", { role: "alert" }, text);
}

function linkTo(fields) {
  return `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => isShown(value)))}`;
}

const ADDRESS_PAUSE_MS = 350;
let pendingAddress = null;
let addressTimer;
let addressSetAt = -Infinity;

/** Adds nothing to the history. Browsers refuse to change the URL as fast as a held key repeats. */
function setAddress(fields) {
  pendingAddress = linkTo(fields);
  clearTimeout(addressTimer);
  const wait = addressSetAt + ADDRESS_PAUSE_MS - performance.now();
  if (wait > 0) addressTimer = setTimeout(applyAddress, wait);
  else applyAddress();
}

function applyAddress() {
  if (pendingAddress === null) return;
  addressSetAt = performance.now();
  updateEntry(history.state, pendingAddress);
  pendingAddress = null;
}
