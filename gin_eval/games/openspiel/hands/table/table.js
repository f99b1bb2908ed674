// One hand: each player's card or die, the moves so far, and the hands before it.

/** On a grid of three by three, the cells that each face of a die fills. */
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

function signed(number) {
  return number > 0 ? `+${number}` : String(number).replace("-", "−");
}

/** A card or a die. `isHidden` keeps its shape and nothing else. */
function pieceOf(name, isHidden = false) {
  const shape = PIPS[name] ? "span.piece.die" : "span.piece";
  if (isHidden) return el(`${shape}.face-down`, { role: "img", "aria-label": "hidden" }, "?");
  const pips = PIPS[name]?.map((cell) => el("i", { style: `grid-area: ${1 + Math.floor(cell / 3)} / ${1 + (cell % 3)}` }));
  return el(shape, { role: "img", "aria-label": name }, pips ?? name);
}

/** `sides` are two of `{name, piece, note, moves}`, where `moves` says that it is that side's turn. */
function handOf(sides, shared, turns) {
  const [left, right] = sides.map(({ name, piece, note, moves }) =>
    el(moves ? "div.side.to-move" : "div.side", el("bdi", name), piece, el("span.quiet", note)));
  const steps = turns.map(({ seat, move }) => el("li", el("bdi.quiet", sides[seat].name), " ", el("b", move)));
  if (shared) {
    const firstRound = turns.filter((turn) => turn.round === 0).length;
    steps.splice(firstRound, 0, el("li.dealt", `Shared card ${shared}`));
  }
  return [
    el("div.sides", left, el("div.side", shared && [pieceOf(shared), el("span.quiet", "shared")]), right),
    steps.length > 0 ? el("ol.turns", steps) : el("p.quiet.turns", "Nobody has moved yet."),
  ];
}

function moveInWords({ action: { move } }) {
  if (move === "liar") return "says liar";
  return move.includes(" ") ? `bids ${move}` : `${move}s`;
}

function createTable({ record, moves, shortNames, goTo }) {
  const endsHand = (move) => moves[move.index + 1]?.hand !== move.hand;

  function result({ payoffs, forfeited_by: forfeiter }) {
    if (payoffs[0] === 0) return "It is a tie.";
    const winner = payoffs[0] > 0 ? 0 : 1;
    return `${shortNames[winner]} wins ${payoffs[winner]}${forfeiter === null ? "" : " by forfeit"}.`;
  }

  function tileOf({ payoffs }, index, current) {
    const onclick = () => goTo(moves.findIndex((move) => move.hand === index));
    const tone = ["lost", "", "won"][Math.sign(payoffs[0]) + 1];
    const label = `Hand ${index + 1}: ${result(record.hands[index])}`;
    const attributes = { onclick, tabindex: -1, title: label, "aria-label": label, "aria-current": index === current && "step" };
    return el(`button.tile.${tone}`, attributes, el("span.quiet", index + 1), signed(payoffs[0]));
  }

  function draw({ move, after, seat: viewer }) {
    const hand = record.hands[move.hand];
    const { shared, turns } = after && hand ? hand : move.view;
    const settled = record.hands.slice(0, move.hand + (after ? 1 : 0));
    const sides = [0, 1].map((seat) => {
      // A match that was forfeited may end inside a hand, which the record then lacks.
      const secret = hand?.secrets[seat] ?? move.view.secret;
      const isSeen = viewer === null || viewer === seat || (after && hand?.shown);
      const score = signed(settled.reduce((sum, { payoffs }) => sum + payoffs[seat], 0));
      return {
        name: shortNames[seat],
        piece: pieceOf(secret, !isSeen || (!hand && seat !== move.seat)),
        note: after ? `${score} in the match` : `${move.view.stakes[seat]} at stake · ${score} in the match`,
        moves: !after && seat === move.seat,
      };
    });
    const known = viewer === null ? record.hands : settled;
    return el("div.box.hands",
      el("h2", `Hand ${move.hand + 1}`),
      handOf(sides, shared, turns),
      known.length > 0 && [
        el("p.quiet", "What ", el("bdi", shortNames[0]), " won or lost in each hand:"),
        el("div.timeline", known.map((each, index) => tileOf(each, index, move.hand))),
      ]);
  }

  return {
    draw,
    words: moveInWords,
    witnessed: (move) => (move.action ? moveInWords(move) : "gives no legal action"),
    chapter: (move) => `Hand ${move.hand + 1}`,
    ending(move) {
      const hand = record.hands[move.hand];
      return hand && endsHand(move) ? { title: `End of hand ${move.hand + 1}`, text: result(hand) } : null;
    },
  };
}

function createPositionTable() {
  function draw({ view }) {
    const sides = [0, 1].map((seat) => ({
      name: seat === view.seat ? "Player" : "Opponent",
      piece: pieceOf(view.secret, seat !== view.seat),
      note: `${view.stakes[seat]} at stake`,
      moves: seat === view.seat,
    }));
    return el("div.box.hands", handOf(sides, view.shared, view.turns));
  }
  return { draw, words: moveInWords };
}
