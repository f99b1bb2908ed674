// A fixed position: only what the player to move could see, with the best move's card lifted.

const DEEDS = { pass: "passed", take: "took", draw: "drew", discard: "discarded", knock: "knocked", layoff: "laid off" };

function createPositionTable() {
  return { draw: drawQuestion, words: moveInWords };
}

function drawQuestion({ view, best }) {
  const { seat, hand, history } = view;
  const group = (kind, label, cards) =>
    cards.length > 0 && el(`div.group.${kind}`, el("div.cards", cards), el("span.label", label));
  const bestCard = best.card && cardOf(best);
  const faces = (cards) =>
    cards.map((card) => cardNode(card, card === view.drawn ? "new" : null, card === bestCard));
  const meldGroups = (melds) => melds.map((meld) => group("meld", isRun(meld) ? "run" : "set", faces(meld)));
  const plate = (who, name) => el("div.plate", el("span.name", name),
    who === seat && el("span.badge.lit", "to move"),
    who === view.dealer && el("span.badge", "dealer"),
    who !== seat && view.knocker_melds && el("span.badge", "knocked"),
    el("span.points", view.scores[who]));

  const taken = stillHeld(history, 1 - seat);
  const backs = Array.from({ length: view.opponent_hand_size - taken.length }, cardBack);
  const far = view.knocker_melds
    ? meldGroups(view.knocker_melds.map(byRank))
    : [group("loose", "taken", faces(taken)), group("loose", "hidden", backs)];
  const count = counting(hand, view.drawn_from === "discard" ? view.drawn : null, bestCard);
  const { melds, loose } = count;
  const stock = cardBack();
  stock.classList.toggle("moved", best.source === "stock");
  const top = view.discard_top ? cardNode(view.discard_top, null, takesDiscard(best)) : el("span.card.empty");
  return el("div.gin.question",
    el("div.felt",
      el("div.seat.far", plate(1 - seat, "Opponent"), el("div.held", far)),
      el("div.middle", group("stack", `stock ${view.stock_size}`, [stock]), group("stack", "discard", [top])),
      el("div.seat.near", plate(seat, "Player"),
        el("div.held", meldGroups(melds), group("loose", "loose", faces(loose))),
        el("p.count", countInWords(count)))),
    el("p.quiet", `Turn ${view.turn}.`,
      (bestCard || best.source || takesDiscard(best)) && " The lifted card is the best move's."),
    historyOf(history, seat));
}

/** What the history shows a seat to have taken from the pile and kept. */
function stillHeld(history, seat) {
  let held = [];
  for (const [who, kind, card] of history) {
    if (who === seat) held = kind === "take" ? [...held, card] : without(held, [card]);
  }
  return byRank(held);
}

/** Without draws from the stock, which show nothing. */
function historyOf(history, seat) {
  const deeds = (who) => history.filter(([by, kind]) => by === who && kind !== "draw").map(([, kind, card]) =>
    el("span.deed", `${DEEDS[kind]} `, card && el(`span.mini.suit-${card[1]}`, face(card))));
  return history.length > 0 && el("div.box.history",
    el("h3", "The moves that the player was shown, oldest first"),
    [[1 - seat, "Opponent"], [seat, "Player"]].map(([who, name]) =>
      deeds(who).length > 0 && el("div.minis", el("span.quiet", name), deeds(who))));
}
