// The current round, the lead over the match, and every round as a tile that leads to it.

const LETTERS = { rock: "R", paper: "P", scissors: "S" };
const BEATS = { rock: "scissors", paper: "rock", scissors: "paper" };

/** A forfeited throw is null, and loses to any other. */
function roundWinner([first, second]) {
  if (first === second) return null;
  return second === null || BEATS[first] === second ? 0 : 1;
}

function createTable({ record, names, goTo }) {
  const { rounds } = record;
  const tally = [0, 0];
  const scores = rounds.map((round) => {
    const winner = roundWinner(round);
    if (winner !== null) tally[winner] += 1;
    return [...tally];
  });
  const tiles = rounds.map((round, index) => tileOf(round, index, () => goTo(2 * index)));
  const duel = el("div.duel");
  const cursor = el("i.cursor");
  const timeline = el("div.timeline", tiles);
  const node = el("div.box.rps",
    duel,
    leadChart(scores, names, cursor),
    el("p.quiet", "Each round: ", el("bdi", names[0]), " above, ", el("bdi", names[1]),
      " below. The winning throw is filled, and ✕ is a forfeit."),
    timeline);
  let current;

  function draw({ move, after }) {
    const round = rounds[move.round];
    const winner = roundWinner(round);
    const side = (seat) =>
      el(!after && move.seat === seat ? "div.side.shown" : "div.side",
        el("bdi", names[seat]),
        throwOf(round, seat),
        el("span", round[seat] ?? "forfeit", winner === seat && el("b", " wins")));
    fill(duel, side(0),
      el("div.standing",
        el("span.quiet", `Round ${move.round + 1} of ${rounds.length}`),
        el("b", scores[move.round].join("–")),
        el("span.quiet", winner === null ? "a tie" : "after it")),
      side(1));
    cursor.style.left = `${(100 * (move.round + 1)) / rounds.length}%`;
    current?.removeAttribute("aria-current");
    current = tiles[move.round];
    current.setAttribute("aria-current", "step");
    requestAnimationFrame(() => reveal(timeline, current));
    return node;
  }

  return {
    draw,
    words: (move) => `throws ${move.action.move}`,
    chapter: (move) => `Round ${move.round + 1}`,
  };
}

function throwOf(round, seat) {
  return el(`span.throw.${round[seat] ?? "forfeit"}${roundWinner(round) === seat ? ".won" : ""}`,
    LETTERS[round[seat]] ?? "✕");
}

function tileOf(round, index, onclick) {
  const label = `Round ${index + 1}: ${round.map((name) => name ?? "forfeit").join(" against ")}`;
  return el("button.tile", { onclick, tabindex: -1, title: label, "aria-label": label },
    el("span.number", index + 1), throwOf(round, 0), throwOf(round, 1));
}

/** Seat 0's lead after each round, as a bar above or below the middle line. */
function leadChart(scores, names, cursor) {
  const leads = scores.map(([first, second]) => first - second);
  const most = [Math.max(0, ...leads), -Math.min(0, ...leads)];
  const reach = Math.max(1, ...most);
  const bars = leads.map((lead) => {
    const top = 50 - (50 * Math.max(lead, 0)) / reach;
    return el("i", { style: `top: ${top}%; height: ${(50 * Math.abs(lead)) / reach}%` });
  });
  const caption = (seat) =>
    el("p.quiet", seat ? "▼ " : "▲ ", el("bdi", names[seat]),
      most[seat] ? ` ahead, by at most ${most[seat]}` : " was never ahead");
  return el("div.lead", caption(0), el("div.bars", { "aria-hidden": "true" }, bars, cursor), caption(1));
}

/** A fixed position: every round so far, from the side of the player to move. */
function createPositionTable() {
  function draw({ view: { seat, scores, rounds } }) {
    const tile = (round, index) =>
      el("div.tile", { role: "img", "aria-label": `Round ${index + 1}: ${round.join(" against ")}` },
        el("span.number", index + 1), throwOf(round, 0), throwOf(round, 1));
    const opponentFirst = rounds.map((round) => [round[1 - seat], round[seat]]);
    return el("div.box.rps.question",
      el("h2", `Round ${rounds.length + 1} is next`),
      el("p.quiet", `The player has won ${scores[seat]}, and the opponent ${scores[1 - seat]}. `,
        "In each round the opponent's throw is above the player's, and the winning throw is filled."),
      el("div.timeline", opponentFirst.map(tile)));
  }
  return { draw, words: ({ action }) => `throws ${action.move}` };
}
