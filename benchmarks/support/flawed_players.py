"""Gin Rummy players with one flaw each, their games with each other, and their answers to a set.

None is among the cast that makes the sets, which is `simple` and `patient` with a little noise.
Each player starts from one of two sound policies, and its flaw overrides some of the moves.
"""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy import GinRummy, Rules, actions
from gin_eval.games.gin_rummy.cards import POINTS, cards_in
from gin_eval.games.gin_rummy.melds import best_layoffs, best_melds, deadwood, makes_meld
from gin_eval.games.protocol import Forfeit
from gin_eval.jobs.positions.sets import block

GAME = GinRummy(Rules())
SPADES, HEARTS = 0, 3


class Player(NamedTuple):
    name: str
    flaw: Callable
    """From a view and a stream of random numbers to a move, or to None for the sound move."""
    plans: bool = False
    """Its sound policy keeps cards that may yet meld, and knocks only when that looks safe."""

    def move(self, view, rng):
        return self.flaw(view, rng) or _sound_move(view, rng, self.plans)


def _sound_move(view, rng, plans):
    match view.phase:
        case "opening" | "draw":
            return _draw(view, makes_meld(view.hand, view.pile[-1]))
        case "discard":
            return _discard(view, rng, lambda card: _burden(view.hand ^ 1 << card, plans))
        case "knock" if view.deadwood == 0:
            return actions.GIN
        case "knock":
            late = plans and view.turn > 10 and view.deadwood > 5
            return actions.PASS if late else actions.KNOCK
        case "layoff":
            cards = best_layoffs(view.hand, view.knocker_melds)
            return actions.LAYOFFS[cards[0]] if cards else actions.PASS


def _burden(hand, plans):
    """The deadwood, less a credit for each two loose cards that a third would meld."""
    if not plans:
        return deadwood(hand)
    loose = hand ^ sum(best_melds(hand))
    burden = deadwood(hand)
    for low, high in combinations(cards_in(loose), 2):
        if low % 13 == high % 13 or (high == low + 1 and high % 13):
            burden -= POINTS[low] / 3
    return burden


def _draw(view, takes):
    if view.phase == "opening":
        return actions.ACCEPT if takes else actions.PASS
    takes = takes and actions.DRAW_DISCARD in view.legal_actions
    return actions.DRAW_DISCARD if takes else actions.DRAW_STOCK


def _discard(view, rng, cost):
    """The discard of least cost, with ties broken at random."""
    costs = {card: cost(card) for card in map(actions.card_of, view.legal_actions)}
    least = min(costs.values())
    return actions.DISCARDS[rng.choice([card for card in costs if costs[card] == least])]


def draws(takes, share=1.0):
    """The flaw of taking from the pile by the rule `takes`, in a share of its turns."""

    def flaw(view, rng):
        if view.phase in ("opening", "draw") and rng.random() < share:
            return _draw(view, takes(view.hand, view.pile[-1]))
        return None

    return flaw


def discards(cost, share=1.0):
    """The flaw of discarding by the rule `cost`, in a share of its turns."""

    def flaw(view, rng):
        if view.phase == "discard" and rng.random() < share:
            return _discard(view, rng, lambda card: cost(view, card))
        return None

    return flaw


def passes(phase, when):
    return lambda view, rng: actions.PASS if view.phase == phase and when(view) else None


def slips(share, phases=GAME.phases):
    def flaw(view, rng):
        if view.phase in phases and rng.random() < share:
            return rng.choice(view.legal_actions)
        return None

    return flaw


def gives_up(share):
    return lambda view, rng: Forfeit.ERROR if rng.random() < share else None


def _left(view, card):
    return deadwood(view.hand ^ 1 << card)


def _makes_set(hand, card):
    return sum(held % 13 == card % 13 for held in cards_in(hand)) >= 2


def _left_without_hearts(view, card):
    """The deadwood to one who sees no meld in hearts."""
    hand = view.hand ^ 1 << card
    hearts = hand >> 13 * HEARTS << 13 * HEARTS
    return deadwood(hand ^ hearts) + sum(POINTS[heart] for heart in cards_in(hearts))


def _feeds(view, card):
    """It prefers to discard next to a card that it saw the opponent take."""
    taken = [e.card for e in view.shown_events if e.kind == "take" and e.seat != view.seat]
    near = any(card % 13 == other % 13 or abs(card - other) == 1 for other in taken)
    return _left(view, card) - 6 * near


PLAYERS = [
    Player("plans, with no flaw added", lambda view, rng: None, plans=True),
    Player("plans, never lays off", passes("layoff", lambda view: True), plans=True),
    Player("plans, slips in 4% of discards", slips(0.04, ["discard"]), plans=True),
    Player("plans, slips in 10% of draws", slips(0.10, ["opening", "draw"]), plans=True),
    Player("plans, misses 40% of meld cards", draws(lambda hand, top: False, 0.4), plans=True),
    Player("plans, gives up 0.3% of moves", gives_up(0.003), plans=True),
    Player("never takes from the pile", draws(lambda hand, top: False)),
    Player("takes only for sets", draws(_makes_set)),
    Player("takes every low card", draws(lambda h, top: makes_meld(h, top) or POINTS[top] < 5)),
    Player("takes every spade", draws(lambda h, top: makes_meld(h, top) or top // 13 == SPADES)),
    Player("takes any card in 20% of turns", draws(lambda hand, top: True, 0.2)),
    Player("hoards spades", discards(lambda v, c: _left(v, c) + 8 * (c // 13 == SPADES))),
    Player("hoards court cards", discards(lambda v, c: _left(v, c) + 4 * (c % 13 > 9))),
    Player("sees no melds in hearts", discards(_left_without_hearts, 0.5)),
    Player(
        "sees no sets in 30% of turns", discards(lambda v, c: deadwood(v.hand ^ 1 << c, 0), 0.3)
    ),
    Player("sheds its highest card in 15%", discards(lambda view, card: -POINTS[card], 0.15)),
    Player("sheds its lowest card in 10%", discards(lambda view, card: POINTS[card], 0.10)),
    Player("sheds the card just drawn in 20%", discards(lambda v, card: card != v.drawn, 0.2)),
    Player("picks the first discard in 20%", discards(lambda view, card: card, 0.2)),
    Player("feeds the opponent", discards(_feeds)),
    Player("knocks only under 4", passes("knock", lambda view: view.deadwood > 3)),
    Player("never knocks before turn 16", passes("knock", lambda view: view.turn < 16)),
    Player("slips in half of its knocks", slips(0.5, ["knock"])),
    Player("gives up 0.6% of moves", gives_up(0.006)),
]


def won(first, second, seeds):
    """The first player's share of the games, over both seatings of each seed."""
    share = 0.0
    for seed in seeds:
        for seat in (0, 1):
            seated = (second, first) if seat else (first, second)
            state, rng = GAME.start(seed), Rng("flawed", seed, seat)
            while seats := state.to_move():
                view = state.view(seats[0])
                forced = len(view.legal_actions) == 1
                move = view.legal_actions[0] if forced else seated[view.seat].move(view, rng)
                state.play({view.seat: move})
            winner = state.outcome().winner
            share += 0.5 if winner is None else winner == seat
    return share / 2 / len(seeds)


def positions(seed, blocks):
    return [position for index in range(blocks) for position in block(GAME, seed, index)]


def moves(player, asked, label=""):
    """Its action in each position, or None where it gives up. `label` gives it other luck."""
    rng = Rng("answers", player.name, label)
    found = (player.move(position.view, rng) for position in asked)
    return [None if isinstance(move, Forfeit) else move for move in found]


def losses(asked, chosen):
    lost = []
    for position, move in zip(asked, chosen, strict=True):
        if move is None:
            lost.append(position.forfeit_loss)
        else:
            lost.append(position.losses[position.view.legal_actions.index(move)])
    return np.array(lost)
