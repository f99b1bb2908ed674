"""What the cards were worth in a finished game. Version 1: its values never change.

Each deal and each stock draw adds the value of what came, less the mean value of all that could
have come. Such a term has a mean of zero whatever the value function is, provided that it knows
nothing of what happened later. A better function only removes more of the variance.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from gin_eval.games.gin_rummy import actions, masks
from gin_eval.games.gin_rummy.cards import DECK, NAMES, mask_of
from gin_eval.games.gin_rummy.luck import value
from gin_eval.games.gin_rummy.luck.features import (
    Description,
    FeatureBatch,
    describe,
    likely_discards,
)
from gin_eval.games.gin_rummy.luck.value import Moment, Standing
from gin_eval.games.gin_rummy.masks import Floats, Ints
from gin_eval.games.gin_rummy.melds import held_deadwood, makes_meld
from gin_eval.games.gin_rummy.rules import HAND_SIZE, Rules
from gin_eval.games.gin_rummy.view import GinView
from gin_eval.games.protocol import Outcome, Step

_CARDS = {name: card for card, name in enumerate(NAMES)}
_ALL = mask_of(DECK)
_WASTEFUL_POINTS = 7
_SLIPS_IN_A_FORFEIT = 5


@dataclass
class _Habits:
    """The counts start from a guess that the first few moves outweigh."""

    knocks: float = 0.2
    offers: float = 0.3
    slips: float = 0.0
    moves: float = 6.0

    def watch(self, step: Step) -> None:
        view, action = step.view, step.action
        if action is None:
            self.slips += _SLIPS_IN_A_FORFEIT
        elif view.phase == "discard":
            self.moves += 2
            left = held_deadwood(view.hand ^ 1 << actions.card_of(action))
            self.slips += left - view.deadwood >= _WASTEFUL_POINTS
            if view.just_taken is not None:
                self.slips += not makes_meld(view.hand, view.just_taken)
        elif view.phase == "knock" and view.deadwood:
            self.offers += 1
            self.knocks += action == actions.KNOCK


class LuckTable:
    """Follows a game step by step."""

    def __init__(self, hands: Sequence[dict[str, Any]]) -> None:
        self._decks = [[1 << _CARDS[name] for name in hand["deck"]] for hand in hands]
        # For each deck, the mask of its last 0, 1, 2... cards.
        self._stocks = [list(accumulate(reversed(deck), initial=0)) for deck in self._decks]
        self._habits = (_Habits(), _Habits())

    def follow(self, steps: Sequence[Step]) -> Iterator[Step]:
        """Yields each step before learning from it, so that no term knows what came later."""
        for step in steps:
            yield step
            self._habits[step.seat].watch(step)

    def at_deal(self, view: GinView) -> Moment:
        """As the dealer finds it. The upcard is still counted in the stock."""
        deck = self._decks[view.hand_index]
        first, second = sum(deck[:HAND_SIZE]), sum(deck[HAND_SIZE : 2 * HAND_SIZE])
        return self._moment(view, view.dealer, second, first, len(deck) - 2 * HAND_SIZE)

    def at_turn(self, view: GinView) -> Moment:
        stock = self._stocks[view.hand_index][view.stock_size]
        other = _ALL ^ view.hand ^ stock ^ mask_of(view.pile)
        return self._moment(view, view.seat, view.hand, other, view.stock_size)

    def _moment(self, view: GinView, seat: int, hand: int, other: int, stock_size: int) -> Moment:
        own, rival = self._habits[seat], self._habits[1 - seat]
        return Moment(
            hand,
            other,
            self._stocks[view.hand_index][stock_size],
            self._decks[view.hand_index][-stock_size],
            view.scores[seat],
            view.scores[1 - seat],
            view.rules.max_hands - view.hand_index - 1,
            seat,
            own.knocks / own.offers,
            rival.knocks / rival.offers,
            min(own.slips / own.moves, 0.5),
            min(rival.slips / rival.moves, 0.5),
        )


def is_deal(view: GinView) -> bool:
    """Whether this is the first decision of a hand."""
    return not view.events


_BATCH = 256
"""Chance events valued at once, which bounds the memory of a very long game."""
_POSITIONS_AT_ONCE = 512
"""Few enough for the network's signals to stay in the processor's cache."""


def game_luck(steps: Sequence[Step], outcome: Outcome, rules: Rules) -> float | None:
    """For seat 0. None in the middle of a hand, whose deck is not in the outcome.

    A forfeit ends its hand, so a forfeited game is never in the middle of one.
    """
    hands = outcome.details["hands"]
    if steps and steps[-1].view.hand_index >= len(hands):
        return None
    table = LuckTable(hands)
    deals, draws = [], []
    for step in table.follow(steps):
        if is_deal(step.view):
            deals.append(table.at_deal(step.view))
        elif step.action == actions.DRAW_STOCK:
            draws.append(table.at_turn(step.view))
    total = 0.0
    for luck_of, moments in ((deal_luck, deals), (draw_luck, draws)):
        for start in range(0, len(moments), _BATCH):
            batch = moments[start : start + _BATCH]
            for_seat_0 = [-1 if moment.seat else 1 for moment in batch]
            total += float(luck_of(batch, rules) @ for_seat_0)
    # Machines differ in the last bits. Adding zero drops the sign of -0.0.
    return round(total, 6) + 0.0


def deal_luck(deals: Sequence[Moment], rules: Rules) -> Floats:
    """For the dealer: the upcard against all 32, and the two hands against their exchange."""
    hand, other, stock, upcard = _cards([*deals, *map(_exchanged, deals)])
    rows, top = masks.each_card(stock)
    positions = FeatureBatch(hand[rows], other[rows], top, stock[rows] ^ top, np.ones_like(top))
    seen = describe(positions, rules.knock_limit)
    values = _playing_on(seen, Standing.of([*deals, *deals]), rows, rules)
    dealt = np.bincount(rows, values * (top == upcard[rows]))[: len(deals)]
    over_upcards = np.bincount(rows, values) / masks.count(stock)
    expected: Floats = over_upcards.reshape(2, -1).mean(axis=0)
    return dealt - expected


def draw_luck(draws: Sequence[Moment], rules: Rules) -> Floats:
    """For the seat that drew: its card against every card of the stock."""
    hand, other, stock, drawn = _cards(draws)
    draw_of_card, cards = masks.each_card(stock)
    elevens = hand[draw_of_card] | cards
    least, tied = likely_discards(elevens)
    card_of_row, top = masks.each_card(tied)
    rows = draw_of_card[card_of_row]
    left = stock[rows] ^ cards[card_of_row]
    positions = FeatureBatch(elevens[card_of_row] ^ top, other[rows], top, left, np.zeros_like(top))
    seen, standing = describe(positions, rules.knock_limit), Standing.of(draws)
    values = _playing_on(seen, standing, rows, rules)

    # Where a knock is open, gin is always declared, and a plain knock as often as is the habit.
    able = np.flatnonzero(least[card_of_row] <= rules.knock_limit)
    deadwood, knocker = least[card_of_row[able]], standing.at(rows[able])
    lead = seen.defence[able] - deadwood
    points = np.where(lead > 0, lead, lead - rules.undercut_bonus)
    points = np.where(deadwood, points, rules.gin_bonus + seen.other_deadwood[able])
    ended = value.win_chance(knocker, points, rules.target_score, value.released_weights())
    values[able] += np.where(deadwood, knocker.habits[0], 1) * (ended - values[able])

    # Each card is worth the mean of the discards that tie after it.
    by_card = np.bincount(card_of_row, values) / masks.count(tied)
    came = np.bincount(draw_of_card, by_card * (cards == drawn[draw_of_card]))
    return came - np.bincount(draw_of_card, by_card) / masks.count(stock)


def _playing_on(seen: Description, standing: Standing, rows: Ints, rules: Rules) -> Floats:
    """The mover's chance of winning the game from each position. `rows` gives its standing."""
    weights = value.released_weights()
    endings = value.win_chance(standing, value.ENDINGS[..., None], rules.target_score, weights)
    worth = endings.mean(axis=1)
    values = np.empty(len(rows))
    for start in range(0, len(rows), _POSITIONS_AT_ONCE):
        part = slice(start, start + _POSITIONS_AT_ONCE)
        habits = standing.habits.take(rows[part], axis=1)
        inputs = value.network_inputs(seen.features[:, part], habits)
        chances = value.ending_chances(inputs, weights.layers)
        values[part] = np.einsum("ij,ji->i", chances, worth.take(rows[part], axis=1))
    return values


def _exchanged(deal: Moment) -> Moment:
    return deal._replace(hand=deal.other_hand, other_hand=deal.hand)


def _cards(moments: Sequence[Moment]) -> Ints:
    return np.array([moment[:4] for moment in moments], dtype=np.int64).T
