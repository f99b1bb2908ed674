"""Deadwood and melds for a whole array of card masks at once."""

import numpy as np
from numpy.typing import NDArray

from gin_eval.games.gin_rummy.cards import ACES, KINGS, POINTS

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

ALL = (1 << 52) - 1
_SUIT = (1 << 13) - 1
_HOLDINGS = np.arange(_SUIT + 1, dtype=np.int64)
_HOLDS = _HOLDINGS[:, None] >> np.arange(13) & 1
_WORTHS = _HOLDS * POINTS[:13]
_POINTS: Ints = _WORTHS.sum(axis=1)
_HIGHEST: Ints = _WORTHS.max(axis=1)
_WORTH_EXACTLY = np.array(
    [sum(1 << card for card in range(52) if POINTS[card] == worth) for worth in range(11)]
)
_WORTH_AT_MOST = _WORTH_EXACTLY.cumsum()


def _in_runs(cards: Ints) -> Ints:
    middles = cards & cards << 1 & cards >> 1 & (ALL ^ ACES ^ KINGS)
    return middles | middles << 1 | middles >> 1


_SUIT_STARTS = np.array([[0], [13], [26], [39]])
_OUTSIDE_RUNS = _HOLDINGS ^ _in_runs(_HOLDINGS)
_RATINGS = _POINTS[_OUTSIDE_RUNS] << 52 | _OUTSIDE_RUNS << _SUIT_STARTS
"""For each suit and each holding in it, its part of the sum that is `_rating`."""


def count(cards: Ints) -> Ints:
    return np.bitwise_count(cards).astype(np.int64)


def points(cards: Ints) -> Ints:
    total: Ints = _POINTS.take(cards & _SUIT) + _POINTS.take(cards >> 13 & _SUIT)
    total += _POINTS.take(cards >> 26 & _SUIT) + _POINTS.take(cards >> 39)
    return total


def highest(cards: Ints) -> Ints:
    """The points of the dearest card, or 0."""
    halves = cards | cards >> 26
    return _HIGHEST.take((halves | halves >> 13) & _SUIT)


def dearest(cards: Ints) -> Ints:
    """The cards that tie for the most points."""
    tied: Ints = cards & _WORTH_EXACTLY.take(highest(cards))
    return tied


def worth_at_most(limit: Ints) -> Ints:
    cards: Ints = _WORTH_AT_MOST.take(limit, mode="clip")
    return cards


def lowest_bit(cards: Ints) -> Ints:
    return cards & -cards


def each_card(cards: Ints) -> tuple[Ints, Ints]:
    """For every card of every mask: the index of the mask, and the card's own bit."""
    rows = (cards != 0).nonzero()[0]
    left = cards.take(rows)
    indices, bits = [rows], [lowest_bit(left)]
    while len(rows):
        left ^= bits[-1]
        more = (left != 0).nonzero()[0]  # NumPy searches booleans far faster than integers.
        rows, left = rows.take(more), left.take(more)
        indices.append(rows)
        bits.append(lowest_bit(left))
    return np.concatenate(indices), np.concatenate(bits)


def completing(cards: Ints) -> Ints:
    """The other cards that would make a meld with two of these."""
    higher, lower = above(cards), below(cards)
    runs = above(higher & cards) | below(lower & cards) | higher & lower
    a, b, c, d = cards, cards >> 13, cards >> 26, cards >> 39
    pairs = (a & b | c & d | (a | b) & (c | d)) & _SUIT
    melding: Ints = (runs | pairs * ACES) & ~cards
    return melding


def extending(melded: Ints) -> Ints:
    """Roughly what can be laid off: a set's fourth card, and two at each end of a run."""
    runs = _in_runs(melded)
    for _ in range(2):
        runs = runs | above(runs) | below(runs)
    return (runs | _set_ranks(melded) * ACES) & ~melded


def arrange(hands: Ints, discarding: bool = False) -> tuple[Ints, Ints]:
    """The least deadwood and the unmelded cards. If `discarding`, the dearest does not count."""
    best = _rating(hands, discarding)
    ranks = _set_ranks(hands)
    rows = (ranks != 0).nonzero()[0]
    rest, ranks = hands.take(rows), ranks.take(rows)
    # Once the sets are chosen the runs are forced. Each round tries the lowest rank still open:
    # without a set, with all its cards, and with each three out of four.
    while len(rows):
        rank = lowest_bit(ranks)
        ranks ^= rank
        whole_rank = rank * ACES
        left = rest & ~whole_rank
        fours = (rest & whole_rank == whole_rank).nonzero()[0]
        spared = (left[fours] | rank[fours] << _SUIT_STARTS).ravel()
        source = np.concatenate([np.arange(len(rows)), fours, fours, fours, fours])
        left = np.concatenate([left, spared])
        left_rows, left_ranks = rows.take(source), ranks.take(source)
        np.minimum.at(best, left_rows, _rating(left, discarding))
        without, with_set = (ranks != 0).nonzero()[0], (left_ranks != 0).nonzero()[0]
        rows = np.concatenate([rows[without], left_rows[with_set]])
        rest = np.concatenate([rest[without], left[with_set]])
        ranks = np.concatenate([ranks[without], left_ranks[with_set]])
    return best >> 52, best & ALL


def _rating(cards: Ints, discarding: bool) -> Ints:
    """The deadwood that runs leave, above the mask of its cards, so that the least is best."""
    rating: Ints = _RATINGS[0].take(cards & _SUIT)
    rating += _RATINGS[1].take(cards >> 13 & _SUIT)
    rating += _RATINGS[2].take(cards >> 26 & _SUIT)
    rating += _RATINGS[3].take(cards >> 39)
    if discarding:
        rating -= highest(rating & ALL) << 52
    return rating


def above(cards: Ints) -> Ints:
    """The next card up in each one's suit. Aces are low, so none is above a king."""
    return (cards & ~KINGS) << 1


def below(cards: Ints) -> Ints:
    return (cards & ~ACES) >> 1


def _set_ranks(cards: Ints) -> Ints:
    a, b, c, d = cards, cards >> 13, cards >> 26, cards >> 39
    return (a & b & (c | d) | c & d & (a | b)) & _SUIT
