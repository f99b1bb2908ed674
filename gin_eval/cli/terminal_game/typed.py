"""Reading what a person typed. It gives a move only when one legal move can be meant."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from gin_eval.cassettes.calls import Reading
from gin_eval.games.protocol import Action, Game, View
from gin_eval.players.replies import read_reply

_WORD = re.compile(r"""[^\s,:;=_'"(){}\[\]]+""")
_CANDIDATES_NAMED = 4
_SHORTEST_TO_ABBREVIATE = 3
"""Letters. A shorter word is a symbol: `k` must not play the card `Ks`."""


def read_typed(game: Game[Any], view: View, typed: str) -> Reading:
    text, actions = unicodedata.normalize("NFKC", typed).strip(), view.legal_actions
    if number := re.fullmatch(r"([0-9]{1,9})[.)]?", text):
        if 1 <= int(number[1]) <= len(actions):
            return Reading(actions[int(number[1]) - 1])
        return _slip(f"The moves are numbered 1 to {len(actions)}.")
    if text.startswith("{"):
        return read_reply(game, view, text, None)
    if (action := game.read_typed(text, view)) is not None:
        return Reading(action) if action in actions else _slip(str(game.why_illegal(action, view)))
    match _meant(game, view, _words(text)):
        case [action]:
            return Reading(action)
        case []:
            return _slip("That is none of the moves. Type a move's number, or help.")
        case several:
            named = [game.describe(action) for action in several[:_CANDIDATES_NAMED]]
            more = " or another" * (len(several) > _CANDIDATES_NAMED)
            return _slip(f"That could be {' or '.join(named)}{more}. Type more of it.")


def _meant(game: Game[Any], view: View, typed: list[str]) -> list[Action]:
    """The actions that fit best: by all their words, by some, or by the starts of some."""
    described = [(action, _words(game.describe(action))) for action in view.legal_actions]
    return (
        [action for action, words in described if words == typed]
        or [action for action, words in described if _in_order(typed, words, str.__eq__)]
        or [action for action, words in described if _in_order(typed, words, _abbreviates)]
    )


def _in_order(typed: list[str], words: list[str], fits: Callable[[str, str], bool]) -> bool:
    left = iter(words)
    return bool(typed) and all(any(fits(part, word) for word in left) for part in typed)


def _abbreviates(part: str, word: str) -> bool:
    is_word = word.isalpha() and len(word) >= _SHORTEST_TO_ABBREVIATE
    return word.startswith(part) if is_word else word == part


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _slip(message: str) -> Reading:
    return Reading(None, "slip", message)
