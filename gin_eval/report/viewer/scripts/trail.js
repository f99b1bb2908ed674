// A bar that leads through one kind of move, such as a player's failed replies, from game to game.

/** Null unless the address has `show`, and this game is among those that its filters list. */
function createTrail(entry, game, address, signal) {
  if (!address.has("show")) return null;
  const { wanted } = readFilters(gameFilters(), address);
  const seats = fittingSeats(entry, wanted);
  if (!wanted.show || seats.length === 0) return null;
  const own = game.moves.filter((move) => seats.includes(move.seat));
  // A game need not say which kind a mistake is. Then the bar has them all, and says so.
  const isUnsorted = wanted.show.startsWith("mistake:") && !own.some((move) => move.mistake_keys?.length);
  const { noun, test } = SOUGHT[isUnsorted ? "mistakes" : wanted.show];
  const found = own.filter(test).map((move) => move.index);
  const games = matchingGames(wanted);
  const place = games.indexOf(entry);
  /** For each direction, the index of a move in this game. */
  let nearest;

  function step(direction) {
    const other = games[place + direction];
    if (isShown(nearest[direction])) game.goTo(nearest[direction]);
    else if (other) follow(linkTo({ game: other.id, ...wanted }));
  }

  const buttons = new Map([-1, 1].map((direction) =>
    [direction, el("button", { "data-step": direction, onclick: () => step(direction) })]));
  const count = el("span");
  const node = el("nav.trail", { "aria-label": `Moves with ${noun}` },
    el("p", el("b", `Moves with ${noun}`, wanted.player && [" by ", el("bdi", wanted.player)]), " · ", count),
    el("div.choices", buttons.get(-1), el("a.button", { href: linkTo(wanted) }, "List"), buttons.get(1)));
  onKeys({ n: () => node.isConnected && step(1), "Shift+n": () => node.isConnected && step(-1) }, signal);

  function show({ move, after }) {
    const here = move.index + (after ? 0.5 : 0);
    nearest = { [-1]: found.findLast((index) => index < here), 1: found.find((index) => index > here) };
    const moves = found.includes(here)
      ? `Move ${found.indexOf(here) + 1} of ${found.length}`
      : counted(found.length, "such move");
    fill(count, `${moves} in game ${place + 1} of ${games.length}`);
    for (const [direction, button] of buttons) {
      const leaves = !isShown(nearest[direction]) && games[place + direction];
      fill(button, direction > 0 ? "Next" : "Previous", leaves ? " game" : null);
      button.setAttribute("aria-disabled", !isShown(nearest[direction]) && !leaves);
    }
  }

  return { node, show, wanted, first: found[0] };
}
