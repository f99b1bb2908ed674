"""Every action in its standard form."""

from gin_eval.games.gin_rummy.cards import NAMES, RANKS, SUIT_WORDS, picker
from gin_eval.games.protocol import Action

ACCEPT: Action = {"type": "accept"}
PASS: Action = {"type": "pass"}
KNOCK: Action = {"type": "knock"}
GIN: Action = {"type": "gin"}
DRAW_STOCK: Action = {"type": "draw", "source": "stock"}
DRAW_DISCARD: Action = {"type": "draw", "source": "discard"}

_CARDS = [{"suit": suit, "rank": rank} for suit in SUIT_WORDS for rank in RANKS]
DISCARDS: tuple[Action, ...] = tuple({"type": "discard", "card": card} for card in _CARDS)
"""By card, as is LAYOFFS."""
LAYOFFS: tuple[Action, ...] = tuple({"type": "layoff", "card": card} for card in _CARDS)

discards_of = picker(DISCARDS)

_NUMBERS = {(card["suit"], card["rank"]): number for number, card in enumerate(_CARDS)}


def card_of(action: Action) -> int:
    """The card of a discard or a layoff."""
    card = action["card"]
    return _NUMBERS[card["suit"], card["rank"]]


def in_words(action: Action) -> str:
    if "card" in action:
        return f"{action['type']} {NAMES[card_of(action)]}"
    return " ".join(action.values())
