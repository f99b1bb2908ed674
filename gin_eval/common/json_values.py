"""Reading JSON of a shape that cannot be relied on."""

import json
from typing import Any


def parsed(text: str | bytes) -> Any:
    """None if it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def json_object(text: str | bytes) -> dict[str, Any]:
    """Empty if it is not a JSON object."""
    value = parsed(text)
    return value if isinstance(value, dict) else {}


def at(value: Any, path: str) -> Any:
    """What lies at a path such as `choices.0.message`, or None."""
    try:
        for step in filter(None, path.split(".")):
            value = value[int(step) if isinstance(value, list) else step]
    except (LookupError, TypeError, ValueError):
        return None
    return value


def flattened(key: str, value: Any) -> list[tuple[str, Any]]:
    """Every value at any depth, with the key that it stands under."""
    found = [(key, value)]
    if isinstance(value, dict):
        for inner_key, item in value.items():
            found += flattened(inner_key, item)
    elif isinstance(value, list):
        for item in value:
            found += flattened(key, item)
    return found


def texts_in(value: Any) -> list[str]:
    return [item for _, item in flattened("", value) if isinstance(item, str)]
