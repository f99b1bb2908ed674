"""Stable digests, and names that are safe in a path, a test id or a terminal."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

# Control characters, line separators, and the marks that reorder the text after them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# `json.dumps` would build an encoder for each value, and replay digests two for each call.
_sorted_json = json.JSONEncoder(sort_keys=True).encode


def digest(value: object) -> str:
    """Sixteen hexadecimal digits that depend on a JSON value alone, not on its keys' order."""
    return hashlib.sha256(_sorted_json(value).encode()).hexdigest()[:16]


def digest_of_messages(messages: Sequence[dict[str, Any]]) -> str:
    """Equal to `digest`, and quicker where the first message is a long one that comes again."""
    first = messages[0]
    if first.keys() != {"role", "content"} or not isinstance(first["content"], str):
        return digest(messages)
    hashed = _hash_of_opening(first["role"], first["content"]).copy()
    for message in messages[1:]:
        hashed.update(f", {_sorted_json(message)}".encode())
    hashed.update(b"]")
    return hashed.hexdigest()[:16]


@lru_cache(maxsize=16)
def _hash_of_opening(role: str, content: str) -> "hashlib._Hash":
    return hashlib.sha256(f"[{_sorted_json({'role': role, 'content': content})}".encode())


def slug(name: str) -> str:
    """`name` in letters, digits and `._-`. Different names can give one slug."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w.]+|\.{2,}", "-", plain)[:40].strip("-.") or "player"


def visible(text: str) -> str:
    """One line of text, with anything that could steer a terminal spelt out, as in `\\x1b`."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable(message: str) -> str:
    """As `visible`, for text that may have several lines."""
    return "\n".join(map(visible, message.split("\n")))
