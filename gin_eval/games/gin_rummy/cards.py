"""A card is the number suit * 13 + rank. Several cards are a mask, with one bit for each."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TypeVar

T = TypeVar("T")

RANKS = "A23456789TJQK"
SUIT_LETTERS = "scdh"
SUIT_SYMBOLS = "♠♣♦♥"
SUIT_WORDS = ("spades", "clubs", "diamonds", "hearts")

DECK = range(52)
ACES = 1 | 1 << 13 | 1 << 26 | 1 << 39
KINGS = ACES << 12

NAMES = tuple(rank + suit for suit in SUIT_LETTERS for rank in RANKS)
"""As records write them: `Th`."""
FACES = tuple(rank + suit for suit in SUIT_SYMBOLS for rank in RANKS)
"""As prompts write them: `T♥`."""
POINTS = tuple(min(card % 13 + 1, 10) for card in DECK)


def cards_in(mask: int) -> list[int]:
    """By suit, then from ace to king."""
    cards = []
    while mask:
        card = mask.bit_length() - 1
        cards.append(card)
        mask ^= 1 << card
    cards.reverse()
    return cards


def picker(items: Sequence[T]) -> Callable[[int], tuple[T, ...]]:
    """A quick way to list `items[card]` for the cards of a mask.

    Whole hands seldom come twice, but a holding in one suit often does, so those are remembered.
    """

    @cache
    def in_suit(holding: int) -> tuple[T, ...]:
        return tuple([items[card] for card in cards_in(holding)])

    spades, clubs, diamonds, hearts = (0x1FFF << 13 * suit for suit in range(4))

    def pick(mask: int) -> tuple[T, ...]:
        black = in_suit(mask & spades) + in_suit(mask & clubs)
        return black + in_suit(mask & diamonds) + in_suit(mask & hearts)

    return pick


_names_of = picker(NAMES)
_faces_of = picker(FACES)


def mask_of(cards: Iterable[int]) -> int:
    mask = 0
    for card in cards:
        mask |= 1 << card
    return mask


def names_in(mask: int) -> list[str]:
    return list(_names_of(mask))


def faces_in(mask: int) -> str:
    return " ".join(_faces_of(mask))
