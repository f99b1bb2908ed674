"""What a person at the keyboard may type, beyond the words of the listed actions."""

import re

from gin_eval.games.gin_rummy import actions
from gin_eval.games.gin_rummy.notation import card_named
from gin_eval.games.gin_rummy.view import GinView
from gin_eval.games.protocol import Action

_TAKE = re.compile(r"t|take|pickup|(take|pickup|draw)?(from)?(up|upcard|top|pile|discardpile)")
_STOCK = re.compile(r"(take|draw)?(from)?(deck|stock|stockpile)")
_VERB_AND_CARD = re.compile(r"(discard|throw|drop|d|layoff|lay|l|take|accept|draw)?(.+)")
_RANK_ALONE = re.compile(r"[scdh]([2-9tjqka]|10)")


def read_typed(text: str, view: GinView) -> Action | None:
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
