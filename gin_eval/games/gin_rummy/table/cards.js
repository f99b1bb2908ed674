// Cards, named as in the records (`Th`), and their best arrangement into melds.

const HAND_SIZE = 10;
const RANKS = "A23456789TJQK";
const RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king".split(" ");
// U+FE0E keeps a phone from drawing a suit as an emoji.
const SUITS = {
  s: { symbol: "♠\ufe0e", word: "spades" },
  h: { symbol: "♥\ufe0e", word: "hearts" },
  c: { symbol: "♣\ufe0e", word: "clubs" },
  d: { symbol: "♦\ufe0e", word: "diamonds" },
};

const rankOf = (card) => RANKS.indexOf(card[0]);
const rankFace = (card) => card[0].replace("T", "10");
const face = (card) => rankFace(card) + SUITS[card[1]].symbol;
const spoken = (card) => `${RANK_WORDS[rankOf(card)]} of ${SUITS[card[1]].word}`;
const cardOf = (action) => action.card.rank + action.card.suit[0];
const without = (cards, gone) => cards.filter((card) => !gone.includes(card));
const pointsOf = (cards) => cards.reduce((sum, card) => sum + Math.min(rankOf(card) + 1, 10), 0);
const byRank = (cards) => [...cards].sort((a, b) => rankOf(a) - rankOf(b) || (a < b ? -1 : 1));
const isRun = (meld) => meld[0][1] === meld[1][1];

/** `{melds, loose}` with the least deadwood. The lowest card is either in a meld or loose. */
function arranged(cards) {
  if (cards.length === 0) return { melds: [], loose: [] };
  const [lowest, ...rest] = byRank(cards);
  const options = meldsFrom(lowest, rest).map((meld) => {
    const { melds, loose } = arranged(without(rest, meld));
    return { melds: [meld, ...melds], loose };
  });
  const { melds, loose } = arranged(rest);
  options.push({ melds, loose: [lowest, ...loose] });
  return options.reduce((best, next) => (pointsOf(next.loose) < pointsOf(best.loose) ? next : best));
}

/**
 * A hand as the engine counts it: `{melds, loose, deadwood, spare}`. Of eleven cards, the `spare` is
 * the discard that leaves least, and is loose but not counted. It is never `barred`, the card just
 * taken from the pile, and it is `favoured` if that does as well as any.
 */
function counting(cards, barred, favoured) {
  const whole = arranged(cards);
  if (cards.length <= HAND_SIZE || whole.loose.length === 0) return { ...whole, deadwood: pointsOf(whole.loose) };
  let best = null;
  for (const spare of byRank(without(cards, [barred])).reverse()) {
    const { melds, loose } = arranged(without(cards, [spare]));
    const deadwood = pointsOf(loose);
    if (!best || deadwood < best.deadwood || (deadwood === best.deadwood && spare === favoured)) {
      best = { melds, loose: byRank([...loose, spare]), deadwood, spare };
    }
  }
  return best;
}

/** The melds that begin with `lowest`, longest first, so that a run is never split needlessly. */
function meldsFrom(lowest, rest) {
  const run = [lowest];
  const next = () => RANKS[rankOf(lowest) + run.length] + lowest[1];
  while (rest.includes(next())) run.push(next());
  const twins = rest.filter((card) => card[0] === lowest[0]);
  return [
    ...run.map((_, dropped) => run.slice(0, run.length - dropped)),
    [lowest, ...twins],
    ...twins.map((twin) => [lowest, ...without(twins, [twin])]),
  ].filter((meld) => meld.length >= 3);
}

/** The melds with a card laid off: on a run if it can be, as the engine does. */
function withLayoff(melds, card) {
  const touches = (other) => other[1] === card[1] && Math.abs(rankOf(other) - rankOf(card)) === 1;
  const taker =
    melds.find((meld) => isRun(meld) && meld.some(touches)) ??
    melds.find((meld) => !isRun(meld) && meld[0][0] === card[0]);
  return melds.map((meld) => (meld === taker ? byRank([...meld, card]) : meld));
}
