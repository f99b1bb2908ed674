"""Asking for what a model writes beside its move, a reason or a note, and finding it."""

import json
import re
from typing import NamedTuple

from gin_eval.players.replies import json_objects, without_reasoning

# Recordings depend on every byte.
REQUEST_FOR_REASON = (
    "Give your reason too: one to three sentences, with the facts that it rests on. Wrap both in "
    'one JSON object, in this form: {"reason": "<your reason>", "action": <the legal action>}'
)
REQUEST_TOKENS = 50
NOTE_CHARACTERS = 500
NOTE_TOKENS = 200
"""For estimates: the request for a note, and a note of usual length."""
_REQUEST_FOR_NOTE = (
    f"With your move, write yourself a note of at most {NOTE_CHARACTERS} characters. It replaces "
    "the last one, and is all that you will remember at your next move."
)
_NOTE_FORM = (
    'Reply with one JSON object, in this form: {"action": <the legal action>, "note": '
    '"<your note>"}'
)
_REASON_AND_NOTE_FORM = (
    "Give your reason too: one to three sentences, with the facts that it rests on. Reply with one "
    'JSON object, in this form: {"reason": "<your reason>", "action": <the legal action>, "note": '
    '"<your note>"}'
)

_FENCE = re.compile(r"```\w*")
_FEWEST_WORDS = 3


def request_for(reason: bool, note: str | None) -> str:
    """What follows a template. `note` is the model's last one, or None if it keeps none."""
    if note is None:
        return f"\n\n{REQUEST_FOR_REASON}" if reason else ""
    form = _REASON_AND_NOTE_FORM if reason else _NOTE_FORM
    return f"\n\n{reminder_of(note)}\n\n{_REQUEST_FOR_NOTE} {form}"


def reminder_of(note: str) -> str:
    """Quoted and on one line, so that nothing in it can be taken for a listed action."""
    if not note:
        return "You have no note yet."
    return f"Your note from your last move: {json.dumps(note, ensure_ascii=False)}"


def read_reason(reply: str) -> str:
    """The last `reason` in the reply's JSON, or else the prose around it. Empty without either.

    A judge is sent what this finds, so its recordings depend on it.
    """
    text = without_reasoning(reply)
    given, prose, position = [], [], 0
    for start, end, fields in json_objects(text):
        given += [value for key, value in fields.items() if key.lower() == "reason"]
        prose.append(text[position:start])
        position = end
    if given:
        reason = given[-1] if isinstance(given[-1], str) else ""
    else:
        reason = _FENCE.sub("", "\n".join([*prose, text[position:]]))
        if "{" in reason or len(reason.split()) < _FEWEST_WORDS:
            return ""
    return reason.strip().encode(errors="replace").decode()  # JSON can spell a lone surrogate.


# A note is not stored. Replay reads it from the recorded reply again and puts it in the next
# prompt, which must match its recording. So what the code below finds must never change.

_NOTE = re.compile(
    r"""(?P<key>[{,]\s*+(?:["']notes?["']\s*+:|notes?\s*+:(?=\s*+["']))\s*+)
      | <notes?>(?P<tagged>(?s:.*?))(?:</notes?>|\Z)
      | ^[*_\#>\ -]{0,6}(?:my\ )?notes?(?:\ to\ (?:my)?self)?[*_]{0,2}:[*_]{0,2}
        (?P<labelled>.*+  # It goes on until a blank line, or one that begins an answer.
          (?:\n(?![\ *_\#]{0,6}(?:[{`\n]|(?:my\ )?(?:final|action|answer|move))).*+)*+)
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_SINGLE_QUOTED = re.compile(r"'((?:[^'\\]|\\.)*+)'")
_AFTER_A_VALUE = re.compile(r"""\s*+(?:,?\s*+\}|,\s*+["']?\w++["']?\s*+:)""")
_NOTE_DECODER = json.JSONDecoder(strict=False)


class Noted(NamedTuple):
    note: str | None
    """None if the reply has none."""
    rest: str | None
    """The reply without its notes. None if there is no telling where a note ends."""


def split_note(reply: str) -> Noted:
    """The last note in the reply's JSON or, failing that, in <note> tags or after "Note:"."""
    text = without_reasoning(reply)
    in_json: list[str] = []
    in_prose: list[str] = []
    rest, position = [], 0
    while found := _NOTE.search(text, position):
        rest.append(text[position : found.start()])
        position = found.end()
        if not found["key"]:
            in_prose.append(found["tagged"] or found["labelled"] or "")
            continue
        try:
            value, position = _value_at(text, position)
        except (ValueError, RecursionError):
            return Noted(None, None)
        rest.append(f'{found["key"]}""')
        if value is not None:
            in_json.append(value)
    note = None
    notes = in_json or in_prose
    if notes:
        note = notes[-1].strip()[:NOTE_CHARACTERS].encode(errors="replace").decode()
    return Noted(note, "".join([*rest, text[position:]]))


def _value_at(text: str, start: int) -> tuple[str | None, int]:
    """A JSON value as text, and its end. Raises ValueError unless its object goes on after it."""
    quoted = _SINGLE_QUOTED.match(text, start)
    if quoted:
        value, end = quoted[1], quoted.end()
    else:
        value, end = _NOTE_DECODER.raw_decode(text, start)
    if not _AFTER_A_VALUE.match(text, end):
        raise ValueError("a quote inside the note ended it early")
    if value is None or isinstance(value, str):
        return value, end
    return json.dumps(value, ensure_ascii=False), end
