"""What a seat can tell from the events that it remembers, and what it guesses of each card."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from gin_eval.games.gin_rummy.cards import POINTS
from gin_eval.games.gin_rummy.expert.network import Inputs, Networks
from gin_eval.games.gin_rummy.masks import ALL, Ints, count, points
from gin_eval.games.gin_rummy.rules import DEAD_STOCK
from gin_eval.games.gin_rummy.view import Event, GinView

N = TypeVar("N")

_LOOSEST_LIMIT = 40
"""Higher knock limits are all much the same."""


class CardKnowledge(NamedTuple, Generic[N]):
    """Numbers for one decision, or arrays for many. The first six are masks."""

    hand: N
    unseen: N
    """In the stock, in the opponent's hand, or buried in the pile and forgotten."""
    known: N
    """Taken by the opponent, and still held."""
    shed: N
    """Discarded by the opponent."""
    refused: N
    """Offered to the opponent, and left."""
    lately_shed: N
    last_shed_points: N
    stock_size: N
    turn: N
    turns_left: N
    """After this one, counting both players'."""
    knock_limit: N


def knowledge_of(view: GinView, events: Sequence[Event]) -> CardKnowledge[int]:
    """Apart from `events`, it reads only what every prompt shows."""
    seen = view.hand | (1 << view.pile[-1] if view.pile else 0)
    known = shed = refused = last = before_last = 0
    for seat, kind, card in events:
        if card is None:
            continue
        bit = 1 << card
        seen |= bit
        if seat == view.seat:
            if kind == "discard":
                refused |= bit
        elif kind == "take":
            known |= bit
            refused &= ~bit
        elif kind == "pass":
            refused |= bit
        else:
            known &= ~bit
            shed |= bit
            last, before_last = bit, last
    return CardKnowledge(
        view.hand,
        ALL ^ seen,
        known,
        shed & ~known,
        refused,
        last | before_last,
        POINTS[last.bit_length() - 1] if last else 0,
        view.stock_size,
        view.turn,
        min(view.stock_size - DEAD_STOCK, view.rules.max_turns - view.turn),
        min(view.rules.knock_limit, _LOOSEST_LIMIT),
    )


SURE = 256
"""A chance of 1."""
CARD_POINTS = np.array(POINTS)
_CARDS = np.arange(52)


class HandReading(NamedTuple):
    """Chances, with a row for each decision and a column for each card."""

    melded: Ints
    """That the opponent holds it in a meld."""
    loose: Ints
    """That the opponent holds it as deadwood."""
    wanted: Ints
    """That it would meld in the opponent's hand."""
    next_draw: Ints
    """That it is the top of the stock, out of 16 times SURE."""


def read(knowledge: CardKnowledge[Ints], networks: Networks) -> HandReading:
    guesses = networks.reader(surroundings(knowledge)).T.reshape(3, -1, 52)
    melded, loose, wanted = (guesses * SURE).astype(np.int64).clip(0, SURE)
    unseen = bits(knowledge.unseen)
    possible = unseen | bits(knowledge.known)
    free = (SURE - melded - loose).clip(1) * unseen
    next_draw = 16 * SURE * free // free.sum(axis=1, keepdims=True)
    return HandReading(melded * possible, loose * possible, wanted, next_draw)


def bits(cards: Ints) -> Ints:
    return cards[..., None] >> _CARDS & 1


def surroundings(knowledge: CardKnowledge[Ints]) -> Inputs:
    """The reader's inputs: 52 rows for each decision."""
    fates = np.array(knowledge[:5])
    padded = np.zeros((*fates.shape, 4, 17), np.float32)
    own = padded[..., 2:15]
    own[:] = bits(fates).reshape(own.shape)
    whole_hand = [
        knowledge.stock_size,
        knowledge.turn.clip(0, 40),
        count(knowledge.unseen),
        count(knowledge.known),
        count(knowledge.shed),
        points(knowledge.lately_shed),
        knowledge.last_shed_points,
    ]
    inputs = np.empty((39, *own.shape[1:]), np.float32)
    for place in range(5):
        inputs[5 * place : 5 * place + 5] = padded[..., place : place + 13]
    inputs[25:30] = own.sum(axis=2, keepdims=True) - own
    inputs[30] = CARD_POINTS[:13]
    inputs[31] = abs(_CARDS[:13] - 6)
    inputs[32:] = np.array(whole_hand)[..., None, None]
    return inputs.reshape(len(inputs), -1).T
