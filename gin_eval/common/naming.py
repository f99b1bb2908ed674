"""Stable digests, and names that are safe in a path, a test id or a terminal."""

import hashlib
import json
import re
import unicodedata

# Control characters, line separators, and the marks that reorder the text after them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# `json.dumps` would build an encoder for each value, and replay digests two for each call.
_sorted_json = json.JSONEncoder(sort_keys=True).encode


def digest(value: object) -> str:
    """Sixteen hexadecimal digits that depend on a JSON value alone, not on its keys' order."""
    return hashlib.sha256(_sorted_json(value).encode()).hexdigest()[:16]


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
