"""What differs between two versions of a player, in words."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from gin_eval.players.prompts import PARTS


def changed_settings(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, tuple[str, str]]:
    """By a key such as `llm_config.temperature`, its two values as JSON."""
    before, after = dict(_flat(old)), dict(_flat(new))
    changed = {}
    for key in sorted(before | after):
        if before.get(key) != after.get(key):
            changed[key] = before.get(key, "not set"), after.get(key, "not set")
    return changed


def setting_changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """A template is named by a digest of its text, which would tell a reader nothing."""
    lines = []
    for key, (before, after) in changed_settings(old, new).items():
        part = key.removeprefix("prompts.")
        lines.append(f"its {part} prompt" if part in PARTS else f"{key}, from {before} to {after}")
    return lines


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, json.dumps(value, ensure_ascii=False)
