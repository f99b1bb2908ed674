"""Deadwood, melds and layoffs of a mask of cards.

Once the sets are chosen the runs are forced, since every card in a sequence of three can be
melded. So only the ranks held three times or more are searched, and a table does the rest.
"""

from functools import cache, lru_cache

from gin_eval.games.gin_rummy.cards import ACES, DECK, KINGS, POINTS, cards_in, mask_of

Melds = tuple[int, ...]

_SUIT = (1 << 13) - 1
_MIDDLE_RANKS = mask_of(DECK) ^ ACES ^ KINGS
_WORTH_AT_LEAST = [mask_of(c for c in DECK if POINTS[c] >= points) for points in range(11)]


def _in_runs(cards: int) -> int:
    """The cards that lie in a sequence of three or more."""
    middles = cards & cards << 1 & cards >> 1 & _MIDDLE_RANKS
    return middles | middles << 1 | middles >> 1


def _run_deadwood_table() -> list[int]:
    points = [0]
    for rank in range(13):
        points += [total + POINTS[rank] for total in points]
    return [points[suit ^ _in_runs(suit)] for suit in range(_SUIT + 1)]


_RUN_DEADWOOD = _run_deadwood_table()
"""For each holding in one suit, the points that its runs leave."""


@cache
def _sets_in(same_rank: int) -> tuple[int, ...]:
    """The sets that three or four cards of one rank can form."""
    if same_rank.bit_count() == 3:
        return (same_rank,)
    return (same_rank, *(same_rank ^ 1 << card for card in cards_in(same_rank)))


def deadwood(hand: int, set_ranks: int = _SUIT) -> int:
    """The least points left unmelded, when sets may be made of the ranks in `set_ranks`."""
    spades, clubs = hand & _SUIT, hand >> 13 & _SUIT
    diamonds, hearts = hand >> 26 & _SUIT, hand >> 39
    table = _RUN_DEADWOOD
    least = table[spades] + table[clubs] + table[diamonds] + table[hearts]
    set_ranks &= spades & clubs & (diamonds | hearts) | diamonds & hearts & (spades | clubs)
    while set_ranks:
        rank = set_ranks & -set_ranks
        set_ranks ^= rank
        for meld in _sets_in(hand & ACES * rank):
            left = deadwood(hand ^ meld, set_ranks)
            if left < least:
                least = left
    return least


@lru_cache(maxsize=4096)
def held_deadwood(hand: int) -> int:
    """For a hand held between turns: it often stays as it was, and luck asks about it again."""
    return deadwood(hand)


@lru_cache(maxsize=1)  # A bot asks what the engine has just asked.
def best_discards(hand: int, allowed: int) -> tuple[int, int]:
    """The least deadwood after discarding one of `allowed`, and the mask of those that do."""
    loose = allowed & ~meldable(hand)
    if loose:
        # Dropping a card that is in no meld saves exactly its points, and no other discard
        # saves more than its own. So cards below the highest loose one need no search.
        ranks = (loose | loose >> 13 | loose >> 26 | loose >> 39) & _SUIT
        highest = POINTS[ranks.bit_length() - 1]
        allowed &= _WORTH_AT_LEAST[highest]
        least, best = deadwood(hand) - highest, loose & allowed
    else:
        least, best = sum(POINTS), 0
    to_search = allowed & ~loose
    while to_search:
        card = to_search & -to_search
        to_search ^= card
        left = deadwood(hand ^ card)
        if left < least:
            least, best = left, card
        elif left == least:
            best |= card
    return least, best


def knock_discard(tied: int) -> int:
    """Of equally good discards, the one made for a knocker: the highest rank, then suit."""
    return max(cards_in(tied), key=lambda card: (card % 13, card))


def meldable(hand: int) -> int:
    """The cards that are in some possible meld, whether or not it is worth making."""
    spades, clubs, diamonds, hearts = hand, hand >> 13, hand >> 26, hand >> 39
    ranks = spades & clubs & (diamonds | hearts) | diamonds & hearts & (spades | clubs)
    return _in_runs(hand) | hand & ACES * (ranks & _SUIT)


def makes_meld(hand: int, card: int) -> bool:
    """Whether `card` is in some possible meld with cards of `hand`."""
    return bool(meldable(hand | 1 << card) >> card & 1)


def best_melds(hand: int) -> tuple[int, ...]:
    """Melds that leave the least deadwood, in the order of their first cards.

    Ranks are settled from ace to king: a set is made only if the least deadwood needs it, and
    has four cards if that costs nothing. Runs are never split.
    """
    least = deadwood(hand)
    melds = []
    for rank in range(13):
        higher = _SUIT >> rank + 1 << rank + 1
        if (hand & ACES << rank).bit_count() >= 3 and deadwood(hand, higher) > least:
            sets = _sets_in(hand & ACES << rank)
            melds.append(next(meld for meld in sets if deadwood(hand ^ meld, higher) == least))
            hand ^= melds[-1]
    runs: list[int] = []
    for card in cards_in(_in_runs(hand)):
        if runs and card % 13 and runs[-1] >> card - 1:
            runs[-1] |= 1 << card
        else:
            runs.append(1 << card)
    return tuple(sorted(melds + runs, key=lambda meld: meld & -meld))


def is_run(meld: int) -> bool:
    return bool(meld & meld >> 1)


def _extensions(meld: int) -> int:
    if is_run(meld):
        return ((meld & ~KINGS) << 1 | (meld & ~ACES) >> 1) & ~meld
    return ACES << (meld.bit_length() - 1) % 13 & ~meld


def fitting(hand: int, melds: Melds) -> int:
    """The cards of `hand` that can be laid off next."""
    fits = 0
    for meld in melds:
        fits |= _extensions(meld)
    return hand & fits


def with_layoff(melds: Melds, card: int) -> Melds:
    """The melds with a fitting card added: to a run if it can be, where it may open another."""
    takers = [meld for meld in melds if _extensions(meld) >> card & 1]
    taker = max(takers, key=is_run)
    return tuple(meld | 1 << card if meld == taker else meld for meld in melds)


def best_layoffs(hand: int, melds: Melds) -> tuple[int, ...]:
    """The fewest layoffs that leave the least deadwood, in an order that can be played."""
    least = deadwood(hand)
    best: tuple[int, ...] = ()
    queue = [(hand, melds, best)]
    seen = set()
    for held, table, laid in queue:  # The queue grows, so this search is breadth first.
        if deadwood(held) < least:
            least, best = deadwood(held), laid
        for card in cards_in(fitting(held, table)):
            longer = with_layoff(table, card)
            if longer not in seen:
                seen.add(longer)
                queue.append((held ^ 1 << card, longer, (*laid, card)))
    return best
