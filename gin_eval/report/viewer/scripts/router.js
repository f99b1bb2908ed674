// The URL's fragment says what is on screen: `#game=ID&move=N`, `#set=KEY&position=ID`, or a list's filters.

/** Ends the listeners of what is on screen, and discards a load that it has overtaken. */
let leaving = new AbortController();

function start() {
  addEventListener("hashchange", route);
  route();
}

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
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
  scrollTo(0, 0);
  try {
    const game = await loadGame(entry);
    if (!signal.aborted) showReplay(main, entry, game, address, signal);
  } catch (error) {
    if (!signal.aborted) fill(main, notice(`This game cannot be shown. ${error.message}`));
  }
}

async function routePositions(main, address, signal) {
  document.title = `${address.has("position") ? `Position ${address.get("position")}` : "Positions"} · gin-eval`;
  const page = await positionsPage(address, signal)
    .catch((error) => notice(`These positions cannot be shown. ${error.message}`));
  if (signal.aborted) return;
  fill(main, page);
  if (address.has("position")) scrollTo(0, 0);
}

function notice(text) {
  return el("p.notice", { role: "alert" }, text);
}

function linkTo(fields) {
  return `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => isShown(value)))}`;
}

const ADDRESS_PAUSE_MS = 350;
let addressTimer;
let addressSetAt = -Infinity;

/** Adds nothing to the history. Browsers refuse to change the URL as fast as a held key repeats. */
function setAddress(fields) {
  const { signal } = leaving;
  const apply = () => {
    if (signal.aborted) return;
    addressSetAt = performance.now();
    history.replaceState(null, "", linkTo(fields));
  };
  clearTimeout(addressTimer);
  const wait = addressSetAt + ADDRESS_PAUSE_MS - performance.now();
  if (wait > 0) addressTimer = setTimeout(apply, wait);
  else apply();
}
