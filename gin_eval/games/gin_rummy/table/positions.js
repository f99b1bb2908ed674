// Where every card lies around each move, from the hand's deck and the actions played.

/** `{before, after}` for each move. `after` is there only if the move ended its hand. */
function positionsOf({ record, moves }) {
  let position;
  return moves.map((move, index) => {
    const hand = record.hands[move.hand];
    if (move.hand !== moves[index - 1]?.hand) position = dealt(hand);
    const before = position;
    position = played(before, move, hand);
    if (move.hand === moves[index + 1]?.hand) return { before };
    // Under `auto_layoff` the layoffs are no moves.
    for (const card of without(hand.layoffs ?? [], position.laidOff)) {
      layOff(position, 1 - hand.knocker, card);
    }
    return { before, after: position };
  });
}

function dealt({ deck, dealer }) {
  const halves = [deck.slice(0, HAND_SIZE), deck.slice(HAND_SIZE, 2 * HAND_SIZE)];
  return {
    held: dealer ? halves : halves.reverse(),
    pile: [deck[2 * HAND_SIZE]],
    stock: deck.slice(2 * HAND_SIZE + 1),
    drawn: null,
    /** Cards that both players saw leave the pile. */
    taken: [],
    knockerMelds: null,
    laidOff: [],
  };
}

function played(before, { seat, action }, hand) {
  const position = structuredClone(before);
  if (takesDiscard(action)) {
    pickUp(position, seat, position.pile.pop());
    position.taken.push(position.drawn);
  } else if (action?.type === "draw") {
    pickUp(position, seat, position.stock.shift());
  } else if (action?.type === "discard") {
    discard(position, seat, cardOf(action));
  } else if (action?.type === "layoff") {
    layOff(position, seat, cardOf(action));
  } else if (isKnock(action)) {
    if (hand.knock_discard) discard(position, seat, hand.knock_discard);
    position.knockerMelds = hand.melds.map(byRank);
  }
  return position;
}

function takesDiscard(action) {
  return action?.type === "accept" || action?.source === "discard";
}

function isKnock(action) {
  return action?.type === "knock" || action?.type === "gin";
}

function pickUp(position, seat, card) {
  position.held[seat].push(card);
  position.drawn = card;
}

function discard(position, seat, card) {
  position.held[seat] = without(position.held[seat], [card]);
  position.pile.push(card);
  position.drawn = null;
}

function layOff(position, seat, card) {
  position.held[seat] = without(position.held[seat], [card]);
  position.knockerMelds = withLayoff(position.knockerMelds, card);
  position.laidOff.push(card);
}
