"""Finding JSON objects in prose, in one pass, however loosely they are quoted.

Other quotes, bare words, comments and trailing commas are forgiven, since they leave one meaning.
A missing bracket or comma is not: what was left out would have to be guessed.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

OBJECT_START = re.compile(r"""\{\s*+(?:["'\u201c\u2018]|\w++\s*+:)""")

_TOKEN = re.compile(
    r"""\s*+(?:
        (?P<comment>//[^\n]*+)
      | (?P<mark>[{}\[\]:,])
      | (?P<string>"(?:[^"\\]++|\\.)*+")
      | (?P<quoted>'(?:[^'\\]++|\\.)*+'
          | \u201c[^\u201c\u201d]*+\u201d | \u2018[^\u2018\u2019]*+\u2019)
      | (?P<bare>[^\s{}\[\]:,"'][^\n{}\[\]:,"']*+)
    )""",
    re.VERBOSE | re.DOTALL,
)
_LITERAL = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_BEFORE_A_VALUE = ("{", "[", ":", ",")


class Written(NamedTuple):
    start: int
    end: int
    fields: dict[str, Any] | None
    """None for an object that is broken."""


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if any(fields[key] != value for key, value in pairs):
        raise ValueError("one key has two values")
    return fields


DECODER = json.JSONDecoder(object_pairs_hook=_refuse_repeated_keys, strict=False)


def written_objects(text: str) -> Iterator[Written]:
    """Each outermost object. A broken one is followed by the whole ones inside it."""
    position = 0
    while opening := OBJECT_START.search(text, position):
        whole, position = _scan(text, opening.start())
        if not whole or whole[0].start != opening.start():
            yield Written(opening.start(), opening.start() + 1, None)
        yield from whole


def _scan(text: str, position: int) -> tuple[list[Written], int]:
    """The outermost objects that close before the JSON ends or breaks, and where it does."""
    tokens: list[str] = []
    opened: list[tuple[int, int]] = []  # Each open brace's place in the text and in the tokens.
    closed: list[tuple[int, int, slice]] = []
    while token := _TOKEN.match(text, position):
        mark = token["mark"]
        if token["comment"]:
            position = token.end()
            continue
        if mark in (None, "{", "[") and tokens and tokens[-1] not in _BEFORE_A_VALUE:
            break
        position = token.end()
        if mark in ("}", "]") and tokens[-1] == ",":
            tokens.pop()
        tokens.append(mark or _as_json(token))
        if mark == "{":
            opened.append((position - 1, len(tokens) - 1))
        elif mark == "}":
            start, first = opened.pop()
            while closed and closed[-1][0] > start:
                closed.pop()
            closed.append((start, position, slice(first, len(tokens))))
            if not opened:
                break
    return [Written(start, end, _decoded(tokens[part])) for start, end, part in closed], position


def _as_json(token: re.Match[str]) -> str:
    if token["string"]:
        return token["string"]
    if token["quoted"]:
        return json.dumps(token["quoted"][1:-1])
    word = token["bare"].strip()
    return word if _LITERAL.fullmatch(word) else json.dumps(word)


def _decoded(tokens: list[str]) -> dict[str, Any] | None:
    try:
        fields: dict[str, Any] = DECODER.decode("".join(tokens))
    except (ValueError, RecursionError):
        return None
    return fields
