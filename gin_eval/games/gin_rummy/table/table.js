// The card table. It shows the position that a move was chosen in, and lifts the card it moves.

function createTable(game) {
  const { record, moves, names } = game;
  const positions = positionsOf(game);
  const scoresAfter = (move) =>
    move.view.scores.map((score, seat) => score + record.hands[move.hand].points[seat]);
  const usuallyNear = record.seats[0].type === "bot" && record.seats[1].type !== "bot" ? 1 : 0;
  const firstMoves = record.hands.map((_, hand) => moves.find((move) => move.hand === hand).index);
  const felt = el("div.felt");
  const nav = el("nav.hands", { "aria-label": "Hands" });
  const buttons = firstMoves.map((index) => el("button", { onclick: () => game.goTo(index) }));
  const node = el("div.gin", felt, nav);

  /** A seat sees no later hand, and a result only once its hand is over. */
  function drawHands(move, after, seat) {
    showFirst(nav, buttons, seat === null ? buttons.length : move.hand + 1);
    record.hands.forEach(({ end, points }, index) => {
      const isKnown = seat === null || after || index < move.hand;
      buttons[index].setAttribute("aria-current", index === move.hand);
      fill(buttons[index], el("b", `Hand ${index + 1}`), isKnown ? `${END_NAMES[end]} ${points.join("–")}` : "in play");
    });
  }

  function draw({ move, after, seat }) {
    const scene = {
      ...positions[move.index][after ? "after" : "before"],
      hand: record.hands[move.hand],
      move: after ? null : move,
      scores: after ? scoresAfter(move) : move.view.scores,
      viewer: seat,
      names,
      shortNames: game.shortNames,
    };
    const near = seat ?? usuallyNear;
    fill(felt, seatOf(scene, 1 - near, "far"), middleOf(scene), seatOf(scene, near, "near"));
    drawHands(move, after, seat);
    return node;
  }

  return {
    draw,
    words: moveInWords,
    witnessed: moveAsWitnessed,
    chapter: (move) => `Hand ${move.hand + 1}`,
    ending: (move) =>
      positions[move.index].after && endingInWords(record.hands[move.hand], names, scoresAfter(move)),
  };
}

function seatOf(scene, seat, side) {
  const { hand, move, viewer, knockerMelds } = scene;
  const held = scene.held[seat];
  const hasKnocked = knockerMelds && seat === hand.knocker;
  // A knock shows the knocker's melds, and the count at its end shows everything.
  const isOpen = viewer === null || viewer === seat || (!move && knockerMelds);
  const barred = scene.taken.includes(scene.drawn) ? scene.drawn : null;
  const count = hasKnocked
    ? { ...counting(without(held, knockerMelds.flat())), melds: knockerMelds }
    : counting(held, barred, held.find((card) => isMoved(scene, card)));
  const { melds, loose } = count;
  const group = (kind, label, cards) =>
    cards.length > 0 && el(`div.group.${kind}`, el("div.cards", cards), el("span.label", label));
  const faces = (cards) => cards.map((card) => cardNode(card, noteOn(scene, card), isMoved(scene, card)));
  const meldGroups = melds.map((meld) => group("meld", isRun(meld) ? "run" : "set", faces(meld)));
  const known = byRank(held.filter((card) => scene.taken.includes(card)));
  const groups = isOpen
    ? [meldGroups, group("loose", "loose", faces(loose))]
    : hasKnocked
      ? [meldGroups, group("loose", "hidden", loose.map(cardBack))]
      : [
          group("loose", "taken", known.map((card) => cardNode(card))),
          group("loose", "hidden", without(held, known).map(cardBack)),
        ];
  const won = !move && hand.points[seat] > 0;
  return el(`div.seat.${side}`, { "data-seat": seat },
    el(move?.seat === seat ? "div.plate.to-move" : "div.plate",
      el("bdi.name.long", scene.names[seat]),
      el("bdi.name.short", scene.shortNames[seat]),
      move?.seat === seat && el("span.badge.lit", "to move"),
      hand.dealer === seat && el("span.badge", "dealer"),
      hasKnocked && el("span.badge", "knocked"),
      el("span.points", won && el("span.badge.lit", `+${hand.points[seat]}`), scene.scores[seat])),
    el("div.held", { style: `--cards: ${isOpen || hasKnocked ? melds.flat().length + loose.length : held.length}` }, groups),
    el("p.count", isOpen && countInWords(count)));
}

function countInWords({ deadwood, spare }) {
  return ["Deadwood ", el("b", deadwood), spare && ` without ${face(spare)}, the least after a discard`];
}

function middleOf(scene) {
  const { pile, stock, move, hand, viewer } = scene;
  const top = pile.at(-1);
  const draws = move?.action?.source === "stock";
  // Whoever draws does not know the card yet.
  const next = draws && viewer === null ? cardNode(stock[0], "next", true) : cardBack();
  next.classList.toggle("moved", draws);
  const stack = (card, label) => el("div.group", el("div.cards", card), el("span.label", label));
  const earlier = pile.slice(0, -1).reverse();
  return el("div.middle",
    stack(next, `stock ${stock.length}`),
    stack(top ? cardNode(top, null, takesDiscard(move?.action)) : el("span.card.empty"), "discard"),
    move
      ? el("div.earlier", earlier.length > 0 && [
          el("div.minis", earlier.map((card) => el(`span.mini.suit-${card[1]}`, face(card)))),
          el("span.label", "under it, latest first"),
        ])
      : el("p.banner", END_NAMES[hand.end]));
}

function noteOn({ move, drawn, laidOff }, card) {
  if (laidOff.includes(card)) return "laid";
  return move && card === drawn ? "new" : null;
}

function isMoved({ move, hand }, card) {
  if (isKnock(move?.action)) return card === hand.knock_discard;
  return Boolean(move?.action?.card) && cardOf(move.action) === card;
}

function cardNode(card, note, moved) {
  return el(`span.card.suit-${card[1]}${moved ? ".moved" : ""}`,
    { role: "img", "aria-label": spoken(card), "data-card": card },
    el("span.rank", rankFace(card)), el("span.pip", SUITS[card[1]].symbol),
    note && el("span.note", note));
}

function cardBack() {
  return el("span.card.back", { role: "img", "aria-label": "face-down card" });
}
