// One game on screen: its heading, table, controls, list of moves and the current move's panel.
//
// In a seat's view the page holds only what that seat knew at the current stop: nothing that the
// other seat kept to itself, and nothing that came later, not even how long the game went on.

function showReplay(main, entry, loaded, address, signal) {
  const board = catalogue.boards[entry.board];
  const names = shortNames(entry.players);
  const goTo = (index) => show(stopAt(stops, index));
  const game = { ...loaded, shortNames: names, rules: board.rules, winner: entry.winner, goTo };
  const table = (tables.get(board.game) ?? plainTable)(game);
  let seat, stops, at;

  const surface = el("section.surface", { "aria-label": "The game" });
  const controls = createControls(names, show, signal);
  const list = createMoveList(names, table, board.large_loss, show);
  const panel = createPanel(entry, game, table);
  const picker = table.witnessed && seatPicker(names, changeSeat);
  const trail = createTrail(entry, game, address, signal);
  const trailSlot = el("div");
  const result = el("span");
  const mirror = entry.mirror && el("a.button", {
    title: "The same seed, with the seats swapped (S)",
    "aria-label": "Mirrored game",
  }, "⇄", el("span.optional", "Mirrored game"));

  function show(index) {
    at = index;
    const stop = stops[at];
    const drawn = table.draw({ move: stop.move, after: stop.after, seat });
    if (drawn !== surface.firstChild) fill(surface, drawn);
    fill(result, (seat === null || stop.last) && [" · ", resultOf(entry)]);
    controls.show(at);
    list.show(at);
    trail?.show(stop);
    // An index in the move log would count the moves that the seat never saw.
    const place = seat === null ? { move: stop.move.index, after: stop.after ? 1 : null } : { seat, step: at };
    panel.show(stop, seat, linkTo({ game: entry.id, ...place }));
    setAddress({ game: entry.id, ...place, ...trail?.wanted });
  }

  function lookAs(chosen) {
    seat = chosen;
    stops = stopsOf(game, table, seat, board.large_loss);
    picker?.show(seat);
    controls.use(stops, seat);
    list.use(stops, seat);
    fill(trailSlot, seat === null && trail?.node);
    mirror?.setAttribute("href", linkTo({ game: entry.mirror, seat }));
  }

  function changeSeat(chosen) {
    const { move, after } = stops[at];
    lookAs(chosen);
    const next = stopAt(stops, move.index, after);
    // If this move is hidden from the new seat, its own move in the same round may lie before it.
    const isHere = (stop) => stop?.after === after && table.chapter?.(stop.move) === table.chapter?.(move);
    show(!isHere(stops[next]) && isHere(stops[next - 1]) ? next - 1 : next);
  }

  onKeys({
    s: () => mirror?.click(),
    v: () => picker && changeSeat(seat === null ? 0 : seat === 0 ? 1 : null),
  }, signal);
  const keys = [
    ["← →", "step"], ["Home End", "first, last"], ["M ⇧M", "next, previous mistake"],
    trail && ["N ⇧N", "next, previous in the bar"], table.ending && ["E ⇧E", "next, previous ending"],
    picker && ["V", "change the view"], mirror && ["S", "mirrored game"],
  ].filter(Boolean);
  fill(main,
    el("header.heading",
      el("div",
        el("h1", el("bdi", game.names[0]), el("span.versus", " vs "), el("bdi", game.names[1])),
        el("p.quiet", `${boardTitle(board)} · seed\u00a0${entry.seed}`, result)),
      el("div.choices", picker?.node, mirror)),
    trailSlot,
    el("div.replay", el("div.stage", surface, controls.node), panel.node, list.node),
    el("p.keys.quiet", keys.map(([pressed, effect]) =>
      el("span", pressed.split(" ").map((key) => [el("kbd", key), " "]), effect))));

  const asked = address.get("seat");
  lookAs(picker && ["0", "1"].includes(asked) ? Number(asked) : null);
  const step = Number.parseInt(address.get("step"), 10);
  const move = Number(address.get("move") ?? trail?.first) || 0;
  show(stops[step] ? step : stopAt(stops, move, address.has("after")));
}

function resultOf(entry) {
  const { scores, winner, forfeited } = entry;
  const between = Math.min(...scores) < 0 ? " to " : "–";
  if (winner === null) return [`Drawn, ${scores.join(between)}. `, reasonForDraw(entry)];
  const how = forfeited.some(Boolean) ? " by forfeit" : "";
  return [el("bdi", namesOf(entry)[winner]), ` won${how}, ${scores[winner]}${between}${scores[1 - winner]}.`];
}

function seatPicker(names, choose) {
  const seats = [null, 0, 1];
  const buttons = seats.map((seat) => el("button", { onclick: () => choose(seat) },
    seat === null ? "Both sides" : ["As ", el("bdi", names[seat])]));
  return {
    node: el("div.picker", { role: "group", "aria-label": "Whose view" }, buttons),
    show(chosen) {
      buttons.forEach((button, i) => button.setAttribute("aria-pressed", seats[i] === chosen));
    },
  };
}

const SHORT_NAME = 16;

/** For tight places. Models' names often differ only near the end, so the cut keeps where they part. */
function shortNames(names) {
  const [first, second] = names.map((name) => [...name]);
  let parting = 0;
  while (parting < first.length && first[parting] === second[parting]) parting += 1;
  return [first, second].map((letters) => {
    if (letters.length <= SHORT_NAME + 2) return letters.join("");
    let start = parting <= SHORT_NAME / 2 ? 0 : Math.min(parting - SHORT_NAME / 2, letters.length - SHORT_NAME);
    // It begins with a whole word if it can.
    const gap = letters.slice(start, parting).findIndex((letter) => "-_/:. ".includes(letter));
    if (start > 0) start += gap + 1;
    const end = start + SHORT_NAME;
    return `${start > 0 ? "…" : ""}${letters.slice(start, end).join("")}${end < letters.length ? "…" : ""}`;
  });
}
