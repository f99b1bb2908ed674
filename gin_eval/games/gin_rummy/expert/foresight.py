"""Foresees how the hand will end after each legal action, for many decisions at once."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gin_eval.games.gin_rummy import actions, masks
from gin_eval.games.gin_rummy.expert.network import BY_GIN, BY_KNOCK, Inputs, Networks
from gin_eval.games.gin_rummy.expert.reading import (
    CARD_POINTS,
    CardKnowledge,
    HandReading,
    bits,
    read,
)
from gin_eval.games.gin_rummy.masks import Floats, Ints, above, below, count, points
from gin_eval.games.gin_rummy.melds import best_discards, deadwood, knock_discard
from gin_eval.games.gin_rummy.rules import HAND_SIZE, Rules
from gin_eval.games.gin_rummy.view import GinView


class Deed(IntEnum):
    DISCARD = 0
    KNOCK = 1
    DRAW = 2
    """From the stock, with the card not yet seen."""
    PASS_FIRST = 3
    PASS_SECOND = 4


class ViewBatch(NamedTuple):
    decision: Ints
    """The row of the CardKnowledge and the HandReading."""
    deed: Ints
    hand: Ints
    """Ten cards, or eleven after big gin."""
    offered: Ints
    """The mask of the card left for the opponent to take, or 0."""


class _Cards:
    """Every card of one mask for each position, for sums over them."""

    def __init__(self, cards: Ints, decision: Ints) -> None:
        self.rows, self.bits = masks.each_card(cards)
        self.numbers = count(self.bits - 1)
        self._cells = decision[self.rows] * 52 + self.numbers
        self._positions = len(cards)

    def pick(self, chances: Ints) -> Ints:
        return chances.take(self._cells)

    def total(self, amounts: Ints) -> Ints:
        return np.bincount(self.rows, amounts, self._positions).astype(np.int64)


def describe(positions: ViewBatch, knowledge: CardKnowledge[Ints], reading: HandReading) -> Inputs:
    """The positions in whole numbers, in the order that the weights were fitted to."""
    decision, deed, hand, _ = positions
    deadwood, loose = masks.arrange(hand)
    unseen, limit = knowledge.unseen[decision], knowledge.knock_limit[decision]
    in_runs, in_sets = _awaiting_runs(loose, unseen), _awaiting_sets(loose, unseen)
    idle = loose & ~in_runs & ~in_sets
    turns_left = knowledge.turns_left[decision] - (deed == Deed.DRAW)
    features = [
        *(deed == kind for kind in list(Deed)[1:]),
        turns_left.clip(0),
        turns_left.clip(0, 6),
        turns_left.clip(0, 2),
        *_shape(deadwood, loose, limit),
        count(in_runs),
        count(in_sets),
        count(in_runs & in_sets),
        count(idle),
        points(idle),
        masks.highest(idle),
        count(_neighbours(idle) & unseen),
        count(_neighbours(loose) & unseen),
        count(_awaiting_runs(hand ^ loose, hand ^ loose)),
        count(masks.extending(hand ^ loose) & unseen),
        count(masks.worth_at_most(masks.highest(loose) - 1) & unseen),
        count(masks.worth_at_most(limit - deadwood + masks.highest(loose)) & unseen),
        *_prospects(positions, deadwood, loose, unseen, limit, reading),
        *_dangers(positions, loose, idle, reading),
        *np.array(_opponent(knowledge, reading))[:, decision],
    ]
    return np.array(features, dtype=np.float32).T


def _shape(deadwood: Ints, loose: Ints, limit: Ints) -> list[ArrayLike]:
    size = count(loose)
    features: list[ArrayLike] = [deadwood, size, deadwood <= limit]
    features += [deadwood.clip(0, most) for most in (5, 10, 20)]
    features += [size <= most for most in range(5)]
    for _ in range(4):
        features.append(masks.highest(loose))
        loose = loose ^ masks.lowest_bit(masks.dearest(loose))
    return features


def _prospects(
    positions: ViewBatch,
    deadwood: Ints,
    loose: Ints,
    unseen: Ints,
    limit: Ints,
    reading: HandReading,
) -> list[ArrayLike]:
    """What the cards that would meld are worth, each weighed by its chance of coming."""
    outs = _Cards(masks.completing(positions.hand) & unseen, positions.decision)
    rows, elevens = outs.rows, positions.hand[outs.rows] | outs.bits
    after, still_loose = masks.arrange(elevens, discarding=True)
    left = (count(still_loose) - 1).clip(0)
    freed = (count(loose)[rows] - left).clip(0)
    saved = (deadwood[rows] - after).clip(0)
    live = unseen[rows] ^ outs.bits
    extensions = count(masks.completing(elevens ^ still_loose) & live)
    completions = count(masks.completing(still_loose) & live)
    lasting = outs.bits & masks.completing(positions.hand ^ masks.dearest(loose))[rows] != 0
    drawn, thrown = outs.pick(reading.next_draw), outs.pick(reading.loose)
    kinds = [freed > 0, freed > 1, freed > 2, after == 0, after <= limit[rows]]
    amounts = [
        *kinds,
        lasting,
        left <= 1,
        left <= 2,
        (left == 1) * extensions,
        (left == 2) * completions,
        (freed > 0) * extensions,
        (freed > 0) * completions,
    ]
    return [
        *(outs.total(drawn * amount) >> 4 for amount in amounts),
        outs.total(drawn * saved) >> 7,
        outs.total(drawn * (limit[rows] + 1 - after).clip(0)) >> 6,
        *(outs.total(thrown * kind) >> 2 for kind in kinds),
        outs.total(after == 0),
    ]


def _dangers(
    positions: ViewBatch, loose: Ints, idle: Ints, reading: HandReading
) -> list[ArrayLike]:
    """What the opponent could do with this seat's cards, and what either could lay off."""
    decision, _, hand, offered = positions
    card = count(offered - 1) * (offered != 0)
    offered_points = points(offered)
    offered_wanted = reading.wanted[decision, card] * (offered != 0)
    own = _Cards(loose, decision)
    wanted = own.pick(reading.wanted)
    ends = _Cards(masks.extending(hand ^ loose), decision)
    stranded = ends.pick(reading.loose)
    return [
        offered_points,
        offered_wanted,
        offered_wanted * offered_points >> 3,
        own.total(wanted) >> 2,
        own.total(wanted * (own.bits & idle[own.rows] != 0)) >> 2,
        own.total(wanted * CARD_POINTS[own.numbers]) >> 5,
        ends.total(stranded) >> 1,
        ends.total(stranded * CARD_POINTS[ends.numbers]) >> 4,
    ]


def _opponent(knowledge: CardKnowledge[Ints], reading: HandReading) -> list[Ints]:
    known = knowledge.known
    return [
        knowledge.stock_size,
        knowledge.turn.clip(0, 40),
        knowledge.turn.clip(0, 8),
        knowledge.knock_limit,
        count(knowledge.unseen | known) - knowledge.stock_size - HAND_SIZE,
        count(known),
        points(known),
        count(knowledge.shed),
        points(knowledge.shed),
        count(knowledge.lately_shed),
        points(knowledge.lately_shed),
        knowledge.last_shed_points,
        reading.melded.sum(axis=1) >> 5,
        reading.loose.sum(axis=1) >> 5,
        reading.loose @ CARD_POINTS >> 7,
        (reading.wanted * reading.next_draw).sum(axis=1) >> 12,
        (reading.next_draw @ CARD_POINTS) >> 8,
        (reading.loose * bits(known)) @ CARD_POINTS >> 7,
    ]


def _awaiting_runs(cards: Ints, live: Ints) -> Ints:
    """The cards that make a run with another of them and a live card."""
    middles = above(cards) & below(live) & cards
    awaiting = middles | below(middles)
    middles = above(live) & below(cards) & cards
    awaiting |= middles | above(middles)
    gaps = above(cards) & below(cards) & live
    return awaiting | above(gaps) | below(gaps)


def _awaiting_sets(cards: Ints, live: Ints) -> Ints:
    return cards & _other_suits(cards) & _other_suits(live)


def _neighbours(cards: Ints) -> Ints:
    return above(cards) | below(cards) | _other_suits(cards)


def _other_suits(cards: Ints) -> Ints:
    """The cards that share a rank with a different one of these."""
    lower = cards >> 13 | cards >> 26 | cards >> 39
    return (lower | cards << 13 | cards << 26 | cards << 39) & masks.ALL


_Branch = tuple[int, int, int, int]
"""An action's place, a Deed, the cards then held, and those that may be discarded from them."""


class HandOutlook(NamedTuple):
    """One decision's lines: each is a legal action, and one way to finish the turn after it."""

    action: Ints
    """Its place among the legal actions."""
    deed: Ints
    hand: Ints
    inputs: Inputs
    chances: Floats
    """A row for each line, with the chance of each of the ENDINGS."""


def foresee(
    views: Sequence[GinView], knowledge: Sequence[CardKnowledge[int]], networks: Networks
) -> list[HandOutlook]:
    """No view may be in the layoff phase."""
    if not views:
        return []
    action, positions = _lines(views)
    decision, deed, hand, _ = positions
    known: CardKnowledge[Ints] = CardKnowledge(*np.array(knowledge).T)
    inputs = describe(positions, known, read(known, networks))
    chances = networks.judge(inputs)
    # The rules overrule the network: a last discard kills the hand, and a knock has few endings.
    chances[(deed == Deed.DISCARD) & (known.turns_left[decision] <= 0)] = 0
    for row in np.flatnonzero(deed == Deed.KNOCK):
        chances[row] *= BY_KNOCK if deadwood(int(hand[row])) else BY_GIN
    edges = [0, *np.bincount(decision).cumsum().tolist()]
    outlooks = []
    for start, stop in pairwise(edges):
        rows = slice(start, stop)
        outlooks.append(
            HandOutlook(action[rows], deed[rows], hand[rows], inputs[rows], chances[rows])
        )
    return outlooks


def _lines(views: Sequence[GinView]) -> tuple[Ints, ViewBatch]:
    branches = []
    for row, view in enumerate(views):
        for branch in _branches(view):
            branches.append((row, *branch))
    table = np.array(branches)
    # A line for each card that may be discarded, or a single one where none is.
    rows, cards = bits(table[:, -1].clip(1)).nonzero()
    decision, action, deed, held, discardable = table[rows].T
    discard = discardable & 1 << cards
    top = np.array([1 << view.pile[-1] if view.pile else 0 for view in views])
    offered = discard * (deed == Deed.DISCARD) | top[decision] * (deed == Deed.PASS_FIRST)
    # In the discard phase each card is an action of its own.
    choosing = np.array([view.phase == "discard" for view in views])[decision]
    action = np.where(choosing, count(discardable & discard - 1), action)
    return action, ViewBatch(decision, deed, held ^ discard, offered)


def _branches(view: GinView) -> list[_Branch]:
    hand = view.hand
    allowed = hand if view.just_taken is None else hand ^ 1 << view.just_taken
    if view.phase == "discard":
        return [(0, Deed.DISCARD, hand, allowed)]
    branches: list[_Branch] = []
    for place, action in enumerate(view.legal_actions):
        if action in (actions.ACCEPT, actions.DRAW_DISCARD):
            eleven = hand | 1 << view.pile[-1]
            branches += _knocks(place, eleven, allowed, view.rules)
            branches.append((place, Deed.DISCARD, eleven, allowed))
        elif view.phase == "draw":
            branches.append((place, Deed.DRAW, hand, 0))
        elif view.phase == "opening":
            deed = Deed.PASS_SECOND if view.seat == view.dealer else Deed.PASS_FIRST
            branches.append((place, deed, hand, 0))
        elif action == actions.PASS:
            branches.append((place, Deed.DISCARD, hand, allowed))
        else:
            branches += _knocks(place, hand, allowed, view.rules)
    return branches


def _knocks(place: int, eleven: int, allowed: int, rules: Rules) -> list[_Branch]:
    """The knock, if there is one, with the discard that the engine would make."""
    least, tied = best_discards(eleven, allowed)
    if least > rules.knock_limit:
        return []
    if rules.big_gin and not deadwood(eleven):
        return [(place, Deed.KNOCK, eleven, 0)]
    return [(place, Deed.KNOCK, eleven, 1 << knock_discard(tied))]
