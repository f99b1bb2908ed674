"""The JSON Schema of a reply that gives a legal action.

It keeps to what strict modes share: an object at the root, every key required, no other keys, and
enums of plain values. Alternatives differ in an early key, so that no two begin alike.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

from gin_eval.games.protocol import Action

Schema = dict[str, Any]

_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}


def reply_schema(
    actions: Sequence[Action], *, with_reason: bool = False, with_note: bool = False
) -> Schema:
    """The reason comes first, so that it is written before the choice, and the note last."""
    reason = {"reason": {"type": "string"}} if with_reason else {}
    note = {"note": {"type": "string"}} if with_note else {}
    return _object({**reason, "action": _any_of(actions), **note})


def _any_of(values: Sequence[Any]) -> Schema:
    kinds = _grouped(values, lambda value: tuple(value) if isinstance(value, dict) else type(value))
    choices = []
    for kind in kinds:
        choices += _choices(kind)
    return choices[0] if len(choices) == 1 else {"anyOf": choices}


def _choices(values: list[Any]) -> list[Schema]:
    """The values are of one type, and objects have the same keys."""
    first = values[0]
    if isinstance(first, list | tuple):
        # Strict modes cannot fix a list's order or length, so the reader has the last word.
        items = list(chain.from_iterable(values))
        return [{"type": "array", "items": _any_of(items or [None])}]
    if not isinstance(first, dict):
        return [{"type": _TYPES[type(first)], "enum": list(dict.fromkeys(values))}]
    columns = {}
    for key in first:
        columns[key] = [value[key] for value in values]
    varying = [key for key in first if columns[key].count(first[key]) < len(values)]
    if len(varying) > 1:
        # One object for all would allow pairs of values that no legal action has.
        choices = []
        for group in _grouped(values, lambda value: json.dumps(value[varying[0]])):
            choices += _choices(group)
        return choices
    return [_object({key: _any_of(column) for key, column in columns.items()})]


def _grouped(values: Iterable[Any], by: Callable[[Any], Any]) -> list[list[Any]]:
    groups = defaultdict(list)
    for value in values:
        groups[by(value)].append(value)
    return list(groups.values())


def _object(properties: dict[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
