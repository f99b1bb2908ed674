// The current round, the lead over the match, and every round as a tile that leads to it.

const LETTERS = { rock: "R", paper: "P", scissors: "S" };
const BEATS = { rock: "scissors", paper: "rock", scissors: "paper" };

/** A forfeited throw is null, and loses to any other. */
function roundWinner([first, second]) {
  if (first === second) return null;
  return second === null || BEATS[first] === second ? 0 : 1;
}

/** Why a match with unequal scores is drawn. */
function explainDraw([first, second], { z_threshold: threshold }) {
  const decisive = first + second;
  const needed = Math.floor(threshold * Math.sqrt(decisive)) + 1;
  return `A lead of ${Math.abs(first - second)} could be chance: after ${counted(decisive, "round")} ` +
    `with a winner, it takes a lead of at least ${needed} to win.`;
}

function createTable({ record, names, shortNames, goTo }) {
  const { rounds } = record;
  /** Before each round, and after the last. */
  const scores = [[0, 0]];
  for (const round of rounds) {
    scores.push(scores.at(-1).map((score, seat) => score + (roundWinner(round) === seat)));
  }
  const tiles = rounds.map((round, index) => tileOf(round, index, () => goTo(2 * index)));
  const duel = el("div.duel");
  const lead = el("div.lead");
  const cursor = el("i.cursor");
  const timeline = el("div.timeline");
  const node = el("div.box.rps",
    duel,
    lead,
    el("p.quiet", "Each round: ", el("bdi", names[0]), " above, ", el("bdi", names[1]),
      " below. The winning throw is filled, and ✕ is a forfeit."),
    timeline);
  let current, charted;

  function draw({ move, after, seat: viewer }) {
    const round = rounds[move.round];
    // Both throw at once, so a seat knows only the rounds before this one.
    const isOpen = viewer === null || after;
    const known = isOpen ? rounds.length : move.round;

    function side(seat) {
      const thrown = round[seat] ?? "forfeit";
      const shown = isOpen
        ? [throwOf(round, seat), el("span", thrown, roundWinner(round) === seat && el("b", " wins"))]
        : seat === viewer
          ? [el(`span.throw.${thrown}`, LETTERS[thrown] ?? "✕"), el("span", thrown)]
          : [el("span.throw", "?"), el("span", "hidden")];
      return el(!after && move.seat === seat ? "div.side.shown" : "div.side", el("bdi", shortNames[seat]), shown);
    }

    fill(duel, side(0),
      el("div.standing",
        el("span.quiet", `Round ${move.round + 1}`, isOpen && ` of ${rounds.length}`),
        el("b", scores[move.round + (after ? 1 : 0)].join("–")),
        el("span.quiet", after ? "at the end" : "before it")),
      side(1));
    if (charted !== known) fill(lead, leadChart(scores.slice(1, known + 1), names, cursor));
    charted = known;
    cursor.style.left = `${(100 * (move.round + 1)) / Math.max(known, move.round + 1)}%`;
    showFirst(timeline, tiles, known);
    current?.removeAttribute("aria-current");
    current = tiles[move.round];
    current.setAttribute("aria-current", "step");
    requestAnimationFrame(() => timeline.lastChild && reveal(timeline, current.isConnected ? current : timeline.lastChild));
    return node;
  }

  return {
    draw,
    words: (move) => `throws ${move.action.move}`,
    witnessed: () => null,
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
      most[seat] ? ` ahead, by at most ${most[seat]}` : " has not led");
  return [caption(0), el("div.bars", { "aria-hidden": "true" }, bars, cursor), caption(1)];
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
