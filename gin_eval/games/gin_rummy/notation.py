"""Reads an action from a JSON object or from typed words. It is generous, but never guesses."""

import re
from collections.abc import Mapping
from typing import Any

from gin_eval.games.gin_rummy import actions
from gin_eval.games.gin_rummy.cards import RANKS, SUIT_LETTERS, SUIT_SYMBOLS, SUIT_WORDS
from gin_eval.games.gin_rummy.view import GinView
from gin_eval.games.protocol import Action, UnreadableActionError

_RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king"
_RANKS = {
    spelling: rank
    for spellings in (RANKS.lower(), _RANK_WORDS.split())
    for rank, spelling in enumerate(spellings)
} | {"10": 9}
_SUITS = {
    spelling: suit
    for spellings in (SUIT_LETTERS, SUIT_SYMBOLS, "♤♧♢♡", SUIT_WORDS, [w[:-1] for w in SUIT_WORDS])
    for suit, spelling in enumerate(spellings)
}
_CARDS = {
    spelling: suit * 13 + rank
    for suit_text, suit in _SUITS.items()
    for rank_text, rank in _RANKS.items()
    for spelling in (rank_text + suit_text, f"{rank_text}of{suit_text}", suit_text + rank_text)
}
_SOURCES = {
    **dict.fromkeys(("stock", "stockpile", "deck"), actions.DRAW_STOCK),
    **dict.fromkeys(("discard", "discards", "discardpile", "upcard"), actions.DRAW_DISCARD),
}
# U+FE0E and U+FE0F follow a suit symbol to draw it as text or as an emoji.
_FILLER = re.compile(r"[\s_\-\ufe0e\ufe0f]")

_TAKE = re.compile(r"t|take|pickup|(take|pickup|draw)?(from)?(up|upcard|top|pile|discardpile)")
_STOCK = re.compile(r"(take|draw)?(from)?(deck|stock|stockpile)")
_VERB_AND_CARD = re.compile(r"(discard|throw|drop|d|layoff|lay|l|take|accept|draw)?(.+)")
_RANK_ALONE = re.compile(r"[scdh]([2-9tjqka]|10)")


def read_action(written: Mapping[str, Any], view: GinView) -> Action | None:
    fields = _fields(written)
    if "type" not in fields and isinstance(fields.get("action"), Mapping):
        fields = _fields(fields["action"])
    if "type" not in fields and "action" not in fields:
        return None
    match _plain(fields.get("type", fields.get("action"))):
        case "accept":
            return actions.ACCEPT
        case "pass":
            return actions.PASS
        case "gin" | "biggin":
            return actions.GIN
        case "knock":
            return actions.GIN if actions.GIN in view.legal_actions else actions.KNOCK
        case "draw":
            return _read_draw(fields)
        case "discard":
            return actions.DISCARDS[_read_card(fields)]
        case "layoff":
            return actions.LAYOFFS[_read_card(fields)]
    raise UnreadableActionError('The "type" is not that of any action.')


def read_typed(text: str, view: GinView) -> Action | None:
    """What a person at the keyboard may type, beyond the words of the listed actions."""
    plain = re.sub(r"\bthe\b|\s", "", text.lower())
    take = actions.ACCEPT if view.phase == "opening" else actions.DRAW_DISCARD
    if view.phase == "knock" and plain in ("y", "yes", "k", "knock"):
        return actions.GIN if actions.GIN in view.legal_actions else actions.KNOCK
    if plain == "knock":
        return actions.KNOCK
    if plain in ("n", "no", "done"):
        return actions.PASS
    if _TAKE.fullmatch(plain) or (view.phase == "opening" and plain in ("y", "yes")):
        return take
    if _STOCK.fullmatch(plain):
        return actions.DRAW_STOCK
    # `d 7` may be the start of "discard 7c", so it must not play the seven of diamonds.
    if _RANK_ALONE.fullmatch(plain):
        return None
    match = _VERB_AND_CARD.fullmatch(plain)
    card = card_named(match[2]) if match else None
    if match is None or card is None:
        return None
    verb = match[1] or {"opening": "take", "draw": "take"}.get(view.phase, view.phase)
    if verb in ("take", "accept", "draw"):
        return take if view.pile[-1:] == (card,) else None
    return (actions.LAYOFFS if verb.startswith("l") else actions.DISCARDS)[card]


def card_named(written: object) -> int | None:
    return _CARDS.get(_plain(written))


def _read_draw(fields: Mapping[str, Any]) -> Action:
    draw = _SOURCES.get(_plain(fields.get("source")))
    if draw is None:
        raise UnreadableActionError('A draw needs a "source" of "stock" or "discard".')
    return draw


def _read_card(fields: Mapping[str, Any]) -> int:
    written = fields.get("card", fields)
    if isinstance(written, Mapping):
        parts = _fields(written)
        suit, rank = _SUITS.get(_plain(parts.get("suit"))), _RANKS.get(_plain(parts.get("rank")))
        card = None if suit is None or rank is None else suit * 13 + rank
    else:
        card = card_named(written)
    if card is None:
        raise UnreadableActionError('The "card" needs the "suit" and the "rank" of one card.')
    return card


def _fields(written: Mapping[str, Any]) -> dict[str, Any]:
    return {_plain(key): value for key, value in written.items()}


def _plain(value: object) -> str:
    """Lower case without separators, or nothing for a value that cannot be a word or a rank."""
    if isinstance(value, str):
        return _FILLER.sub("", value).lower()
    return str(value) if isinstance(value, int) and 2 <= value <= 10 else ""
