// The list of all games. Each filter speaks of the chosen player, or of either if none is chosen.

const OUTCOMES = {
  won: { label: "Won", test: (entry, seat) => entry.winner === seat },
  lost: { label: "Lost", test: (entry, seat) => entry.winner === 1 - seat },
  drawn: { label: "Drawn", test: (entry) => entry.winner === null },
  forfeited: {
    label: "Forfeited, whole or in part",
    test: (entry, seat) => entry.forfeited[seat] || entry.forfeits[seat] > 0,
  },
};

/** The moves that `show` looks for. A game's entry counts each seat's under the same key, or lists it in `kinds`. */
const SOUGHT = {
  failures: { label: "Failed replies", noun: "a failed reply", test: (move) => failuresIn(move) > 0 },
  mistakes: { label: "Certain mistakes", noun: "a certain mistake", test: (move) => Boolean(move.mistake) },
  given_up: { label: "Decisions given up", noun: "a decision given up", test: (move) => move.given_up },
};
for (const entry of catalogue.games) {
  for (const kind of entry.kinds.flat()) SOUGHT[kind] ??= soughtKind(kind, catalogue.boards[entry.board]);
}

/** `failure:CLASS`, or `mistake:KEY` with the key of a metric. */
function soughtKind(kind, board) {
  const key = kind.slice(kind.indexOf(":") + 1);
  if (kind.startsWith("failure:")) {
    const test = (move) => move.attempts.some((attempt) => attempt.failure === key);
    return { label: `Failed replies: ${key}`, noun: `a reply that failed as ${key}`, test };
  }
  const label = board.mistakes[key];
  return { label: `Mistake: ${label}`, noun: `the mistake “${label}”`, test: (move) => move.mistake_keys?.includes(key) };
}

function gameFilters() {
  const players = new Map(
    catalogue.games.flatMap((entry) => namesOf(entry).map((name, s) => [entry.players[s], name])),
  );
  const byName = [...players].sort((a, b) => a[1].localeCompare(b[1]));
  const boards = Object.entries(catalogue.boards).map(([key, board]) => [key, boardTitle(board)]);
  return [
    { name: "board", label: "Game", options: boards },
    { name: "player", label: "Player", options: byName },
    { name: "opponent", label: "Opponent", options: byName },
    { name: "outcome", label: "The player's result", options: optionsOf(OUTCOMES) },
    { name: "show", label: "The player's faults", options: optionsOf(SOUGHT) },
    { name: "seed", label: "Seed" },
  ];
}

function gameList(address) {
  // The spelling of earlier links.
  if (address.get("outcome") === "failures") {
    address.delete("outcome");
    address.set("show", "failures");
  }
  const counter = ({ show }) =>
    [counted(entries.size, "game"), show && `. Each opens at the first move with ${SOUGHT[show].noun}.`];
  return [
    el("h1", "Games"),
    filteredList({ filters: gameFilters(), address, list: el("ol.games"), find: matchingGames, row: gameRow, counter }),
  ];
}

function matchingGames(wanted) {
  return catalogue.games.filter((entry) => fittingSeats(entry, wanted).length > 0);
}

/** The seats from whose side the game passes every filter. */
function fittingSeats(entry, { board, player, opponent, outcome, show, seed }) {
  const fits = (wanted, actual) => !wanted || wanted === actual;
  if (!fits(board, entry.board) || !fits(seed?.trim(), entry.seed)) return [];
  return [0, 1].filter((seat) =>
    fits(player, entry.players[seat]) &&
    fits(opponent, entry.players[1 - seat]) &&
    (!outcome || OUTCOMES[outcome].test(entry, seat)) &&
    (!show || entry.kinds[seat].includes(show) || entry[show]?.[seat] > 0));
}

function gameRow(entry, wanted) {
  function side(name, seat) {
    const faults = [
      entry.failures[seat] > 0 && counted(entry.failures[seat], "failed reply", "failed replies"),
      entry.mistakes[seat] > 0 && counted(entry.mistakes[seat], "certain mistake"),
      entry.forfeits[seat] > 0 && counted(entry.forfeits[seat], "forfeited move"),
    ].filter(Boolean);
    return [
      el(entry.winner === seat ? "span.side.won" : "span.side", el("bdi", name),
        entry.winner === seat && el("span.chip", "won"),
        entry.forfeited[seat] && el("span.chip.bad", "forfeited"),
        el("span.score", entry.scores[seat])),
      faults.length > 0 && el("span.faults", faults.join(" · ")),
    ];
  }
  return el("li", el("a", { href: linkTo({ game: entry.id, ...(wanted.show && wanted) }) },
    namesOf(entry).map(side),
    entry.winner === null && el("span.quiet", el("b", "Drawn. "), reasonForDraw(entry)),
    el("span.quiet", `${boardTitle(catalogue.boards[entry.board])} · seed\u00a0${entry.seed}`)));
}

/** Null unless the game was drawn, and its score does not say why. */
function reasonForDraw({ winner, scores, forfeited, board }) {
  if (winner !== null) return null;
  if (forfeited.every(Boolean)) return "Both players forfeited.";
  if (scores[0] === scores[1]) return null;
  const { game, rules } = catalogue.boards[board];
  return drawExplainers.get(game)?.(scores, rules) ?? "By this game's rules, that score is no win.";
}
