// The buttons, keys and slider that move between stops.

function onKeys(handlers, signal) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const handler = handlers[event.shiftKey ? `Shift+${key}` : key];
    if (!handler) return;
    event.preventDefault();
    handler();
  }, { signal });
}

function createControls(names, go, signal) {
  let stops, at, seat;
  const isMistake = (stop) => stop.flags.length > 0;
  const isEnding = (stop) => stop.after;
  const nearest = (direction, test = () => true) => () => nearestStop(stops, at, direction, test);
  // Each gives the stop that its key leads to, or null if there is none.
  const targets = {
    Home: () => (at > 0 ? 0 : null),
    ArrowLeft: nearest(-1),
    ArrowRight: nearest(1),
    End: () => (at < stops.length - 1 ? stops.length - 1 : null),
    // A seat is not told beforehand whether any is left.
    m: nearest(1, (stop) => isMistake(stop) || (seat !== null && stop.last)),
    "Shift+m": nearest(-1, isMistake),
    e: nearest(1, isEnding),
    "Shift+e": nearest(-1, isEnding),
  };
  const press = (key) => () => targets[key]() !== null && go(targets[key]());
  onKeys(Object.fromEntries(Object.keys(targets).map((key) => [key, press(key)])), signal);

  const button = (key, label, face) =>
    [key, el("button", { "aria-label": label, title: label, onclick: press(key) }, face)];
  const buttons = new Map([
    button("Home", "First move", "«"),
    button("ArrowLeft", "Previous move", "‹"),
    button("ArrowRight", "Next move", "›"),
    button("End", "End of the game", "»"),
    button("m", "Next mistake", "Next mistake"),
  ]);
  const slider = el("input", {
    type: "range", min: 0, "aria-label": "Place in the game",
    oninput: () => go(slider.valueAsNumber),
  });
  const marks = el("div.marks", { "aria-hidden": "true" });
  const track = el("div.track");
  // On a phone the controls cover the panel's headline, so they repeat it.
  const caption = el("p.caption", { "aria-hidden": "true" });

  function mark(stop, index) {
    const style = `left: ${(100 * index) / (stops.length - 1)}%`;
    if (isMistake(stop)) return el("i.mark-mistake", { style });
    return stop.after && !stop.last && el("i.mark-ending", { style });
  }

  return {
    node: el("div.controls", caption, track, [...buttons.values()]),
    use(newStops, chosen) {
      [stops, seat] = [newStops, chosen];
      fill(track, seat === null && [marks, slider]);
      slider.max = stops.length - 1;
      fill(marks, stops.map(mark));
    },
    show(index) {
      slider.value = at = index;
      for (const [key, node] of buttons) node.setAttribute("aria-disabled", !isShown(targets[key]()));
      const ahead = stops.slice(at + 1).filter(isMistake).length;
      fill(buttons.get("m"), "Next mistake ", seat === null && el("span.chip", ahead));
      const { move, after, words } = stops[at];
      fill(caption, !after && [el("bdi", names[move.seat]), " "], el("b", words));
    },
  };
}
