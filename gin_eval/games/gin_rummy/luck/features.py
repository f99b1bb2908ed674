"""Describes positions in numbers, with both hands in sight and the stock in no order."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gin_eval.games.gin_rummy import masks
from gin_eval.games.gin_rummy.masks import Floats, Ints, count

_FEATURES = 54


class FeatureBatch(NamedTuple):
    """Moments between turns, when each player holds ten cards. All are masks."""

    mover: Ints
    """The hand that has just discarded, or the dealer's at the opening."""
    other: Ints
    top: Ints
    stock: Ints
    opening: Ints
    """1 at the opening, else 0."""


class _Prospects(NamedTuple):
    """What hands are, and which next cards would help them."""

    deadwood: Ints
    loose: Ints
    dearest: Ints
    """The likely next discards."""
    first: Ints
    """The points of the dearest loose card, as `second` has those of the next."""
    second: Ints
    layoffs: Ints
    melding: Ints
    strong: Ints
    """Cards that would make a new meld, or save much deadwood."""
    lasting: Ints
    """Cards that would meld even after the next discards."""
    nearing: Ints
    knocking: Ints
    ginning: Ints


class Description(NamedTuple):
    features: Floats
    """A row for each feature, and a column for each position."""
    deadwood: Ints
    """The mover's."""
    other_deadwood: Ints
    defence: Ints
    """The other's deadwood after layoffs, if the mover had knocked."""


def describe(positions: FeatureBatch, knock_limit: int) -> Description:
    mover, other, top, stock, opening = positions
    # An upcard that melds is as good as taken, so describe the hands that follow from that.
    other_takes = masks.completing(other) & top
    mover_takes = masks.completing(mover) & top * (opening & (other_takes == 0))
    hands = _after_taking(np.append(mover, other), np.append(mover_takes, other_takes))
    # Most hands come up many times, so each is worked out once.
    distinct, where = np.unique(np.append(hands, other), return_inverse=True)
    known = _prospects(distinct, knock_limit)
    at_mover, at_other, at_defender = where.reshape(3, -1)
    mine = _Prospects(*(column.take(at_mover) for column in known))
    theirs = _Prospects(*(column.take(at_other) for column in known))
    size = count(stock)
    per_card = 5 / size.clip(5)
    rows = chain(
        _side(mine, theirs, stock, per_card, knock_limit),
        _side(theirs, mine, stock, per_card, knock_limit),
        (opening, other_takes != 0, mover_takes != 0, size / 15, 4 / size.clip(2), size & 1),
    )
    # Row by row, since getting memory for a second copy takes longer than the arithmetic.
    features = np.empty((_FEATURES, len(stock)))
    for place, row in zip(features, rows, strict=True):
        place[:] = row
    defence = masks.points(known.loose[at_defender] & ~mine.layoffs)
    return Description(features, mine.deadwood, known.deadwood[at_defender], defence)


def likely_discards(elevens: Ints) -> tuple[Ints, Ints]:
    """The least deadwood after a discard, and the discards that tie for it."""
    deadwood, loose = masks.arrange(elevens, discarding=True)
    return deadwood, masks.dearest(np.where(loose, loose, elevens))


def _after_taking(hands: Ints, taken: Ints) -> Ints:
    rows = np.flatnonzero(taken != 0)
    after = hands | taken
    after[rows] ^= masks.lowest_bit(likely_discards(after[rows])[1])
    return after


def _prospects(hands: Ints, knock_limit: int) -> _Prospects:
    deadwood, loose = masks.arrange(hands)
    dearest, first = masks.dearest(loose), masks.highest(loose)
    melding = masks.completing(hands)
    rows, cards = masks.each_card(melding)
    after = masks.arrange(hands[rows] | cards, discarding=True)[0]

    def melding_to(limit: Ints | int) -> Ints:
        chosen = (after <= limit).nonzero()[0]
        found = np.zeros_like(hands)
        np.add.at(found, rows.take(chosen), cards.take(chosen))
        return found

    def reaching(limit: int) -> Ints:
        swapping = masks.worth_at_most(limit - deadwood + first)
        return np.where(deadwood <= limit, masks.ALL, melding_to(limit) | swapping)

    return _Prospects(
        deadwood,
        loose,
        dearest,
        first,
        masks.highest(loose ^ masks.lowest_bit(dearest)),
        masks.extending(hands ^ loose),
        melding,
        melding_to((deadwood - first)[rows] - 2),
        masks.completing(hands ^ dearest),
        reaching(knock_limit + 10),
        reaching(knock_limit),
        melding_to(0),
    )


def _side(
    own: _Prospects, rival: _Prospects, stock: Ints, per_card: Floats, knock_limit: int
) -> Iterator[ArrayLike]:
    """One player's features, in the order and on the scales that the weights were fitted to."""
    loose = np.bitwise_count(own.loose)
    yield own.deadwood / 30
    yield np.sqrt(own.deadwood) / 4
    yield own.deadwood <= knock_limit
    yield own.deadwood == 0
    yield loose / 4
    yield loose <= 2
    yield loose <= 4
    yield own.first / 5
    yield own.second / 5
    yield np.bitwise_count(own.dearest) / 2
    yield masks.points(own.loose & rival.layoffs) / 10
    for cards in (own.melding, own.strong, own.lasting, own.ginning):
        yield np.bitwise_count(cards & stock) * per_card
    for cards in (own.nearing, own.knocking):
        yield np.sqrt(np.bitwise_count(cards & stock) * per_card)
    for cards in (own.melding, own.strong, own.ginning):
        yield np.bitwise_count(cards & rival.loose) / 2
    next_discards = np.maximum(np.bitwise_count(rival.dearest), 1.0, dtype=np.float64)
    for cards in (own.melding, own.strong, own.melding & own.knocking, own.ginning):
        yield np.bitwise_count(cards & rival.dearest) / next_discards
