"""Reading a model's reply. Notation is forgiven; nothing is guessed and no JSON is repaired."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from gin_eval.cassettes.calls import Reading
from gin_eval.games.protocol import Action, Game, UnreadableActionError, View

MAX_CHARACTERS = 1_000_000
MAX_OBJECTS = 5_000

_REASONING_TAG = re.compile(r"[<\[](/?)(?:think|thinking|thought|reasoning)[>\]]", re.IGNORECASE)
_OBJECT_START = re.compile(r'\{\s*"')
_WRAPPING = re.compile(r"```\w*|</?\w+>|\\boxed")
_WORD = re.compile(r"[^\W\d_]{2,}")
_SENTENCE_ENDS = tuple(".:!?\N{IDEOGRAPHIC FULL STOP}\N{FULLWIDTH COLON}")

_EMPTY = Reading(None, "empty", "Your reply was empty.")
_TOO_LONG = Reading(None, "malformed", "Your reply was too long to read.")
_MALFORMED = Reading(None, "malformed", "Your reply did not give an action as valid JSON.")
_AMBIGUOUS = Reading(None, "ambiguous", "Your reply gave several actions without choosing one.")
_CUT_OFF = {
    "length": Reading(None, "truncated", "Your reply was cut off. Start with your action."),
    "content_filter": Reading(None, "refused", "Your reply was withheld or was a refusal."),
}


class _Found(NamedTuple):
    start: int
    end: int
    action: Action | None
    """None for an attempt at an action that cannot be read."""


def read_reply(game: Game[Any], view: View, text: str | None, finish_reason: str | None) -> Reading:
    if finish_reason == "malformed_function_call":
        return _MALFORMED
    text = text or ""
    if len(text) > MAX_CHARACTERS:
        return _TOO_LONG
    text = without_reasoning(text).strip()
    if len(_OBJECT_START.findall(text)) > MAX_OBJECTS:
        return _TOO_LONG
    found = list(_find_actions(text, game, view))
    if finish_reason in _CUT_OFF:
        reading = _opening_action(text, found) or _CUT_OFF[finish_reason]
    else:
        reading = _chosen_action(text, found) if text else _EMPTY
    if reading.action is None or reading.action in view.legal_actions:
        return reading
    error = game.why_illegal(reading.action, view)
    # The message may quote the reply, whose JSON can spell a lone surrogate.
    return Reading(None, f"illegal:{error.kind}", str(error).encode(errors="replace").decode())


def without_reasoning(text: str) -> str:
    kept: list[str] = []
    position, inside = 0, False
    for tag in _REASONING_TAG.finditer(text):
        closes = bool(tag[1])
        if not inside:
            # Some chat templates write the opening tag themselves, so only the closing one arrives.
            kept.clear() if closes else kept.append(text[position : tag.start()])
        position, inside = tag.end(), not closes
    return "\n".join(kept if inside else [*kept, text[position:]])


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if any(fields[key] != value for key, value in pairs):
        raise ValueError("one key has two values")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_refuse_repeated_keys, strict=False)


def json_objects(text: str) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each outermost object that is valid JSON, after its start and its end."""
    end = 0
    for match in islice(_OBJECT_START.finditer(text), MAX_OBJECTS):
        if match.start() >= end:
            with suppress(ValueError, RecursionError):
                fields, end = _DECODER.raw_decode(text, match.start())
                yield match.start(), end, fields


def _find_actions(text: str, game: Game[Any], view: View) -> Iterator[_Found]:
    position = 0
    while match := _OBJECT_START.search(text, position):
        start, position = match.start(), match.start() + 1
        try:
            written, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            # Broken JSON has no end of its own. If the reply ends like JSON, it reaches that far.
            ends_as_json = text[-20:].rstrip("`\n ").endswith(("}", '"'))
            yield _Found(start, len(text) if ends_as_json else start, None)
            continue
        try:
            action = game.read_action(written, view)
        except UnreadableActionError:
            yield _Found(start, end, None)
            continue
        if action is not None:
            yield _Found(start, end, action)
            position = end


def _opening_action(text: str, found: list[_Found]) -> Reading | None:
    """A reply that was cut off counts if it starts with its action and names no other."""
    if not found or found[0].action is None or _words(text[: found[0].start]):
        return None
    first = found[0].action
    return Reading(first) if all(other.action in (first, None) for other in found) else None


def _chosen_action(text: str, found: list[_Found]) -> Reading:
    actions = [each for each in found if each.action is not None]
    if not actions:
        return _MALFORMED
    ends_reply = not _words(text[found[-1].end :])
    if found[-1].action is None and ends_reply:
        return _MALFORMED  # Falling back on an earlier action would play a rejected idea.
    last = actions[-1]
    rivals = [index for index, each in enumerate(actions) if each.action != last.action]
    if not rivals:
        return Reading(last.action)
    between = text[actions[rivals[-1]].end : last.start]
    for repeat in actions[rivals[-1] + 1 : -1]:
        between = between.replace(text[repeat.start : repeat.end], "", 1)
    settled = last is found[-1] and ends_reply and _is_sentence(between)
    return Reading(last.action) if settled else _AMBIGUOUS


def _words(text: str) -> list[str]:
    return _WORD.findall(_WRAPPING.sub("", text))


def _is_sentence(text: str) -> bool:
    """Whether text between two actions announces a choice, and does not just join a list."""
    words = _words(text)
    if len(words) < 2 or words[0].lower() in ("or", "and"):
        return False
    prose = _WRAPPING.sub("", text).rstrip("*`_ ")
    return prose.rstrip("*`_ \r\n").endswith(_SENTENCE_ENDS) or bool(_words(prose.split("\n")[-1]))
