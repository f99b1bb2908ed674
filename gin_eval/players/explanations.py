"""Asking for a move's reason, and finding it in the reply."""

import re

from gin_eval.players.replies import json_objects, without_reasoning

# Recordings depend on every byte.
REQUEST_FOR_REASON = (
    "Give your reason too: one to three sentences, with the facts that it rests on. Wrap both in "
    'one JSON object, in this form: {"reason": "<your reason>", "action": <the legal action>}'
)
REQUEST_TOKENS = 50

_FENCE = re.compile(r"```\w*")
_FEWEST_WORDS = 3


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
