"""What differs between two versions of a player, in words."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from gin_eval.common.phrases import counted
from gin_eval.jobs.table import Table
from gin_eval.players.prompts import PARTS, changed_lines, members_of, prompts_of
from gin_eval.players.protocol import PlayerSpec

_CODE_DIGEST = re.compile(r"(file|modules)-[0-9a-f]+")


def changed_settings(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, tuple[str, str]]:
    """By a key such as `llm_config.temperature`, its two values as JSON."""
    before, after = dict(_flat(old)), dict(_flat(new))
    changed = {}
    for key in sorted(before | after):
        if before.get(key) != after.get(key):
            changed[key] = before.get(key, "not set"), after.get(key, "not set")
    return changed


def setting_changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """Templates and code are named by digests of their texts, which would tell a reader nothing."""
    lines = []
    for key, (before, after) in changed_settings(_by_member(old), _by_member(new)).items():
        member, of_prompts, part = key.rpartition("prompts.")
        if of_prompts and part in PARTS:
            whose = member.removeprefix("members.").removesuffix(".")
            lines.append(f"the {part} prompt of {whose}" if whose else f"its {part} prompt")
        elif key == "agent" and all(_CODE_DIGEST.search(each) for each in (before, after)):
            lines.append("its code")
        else:
            lines.append(f"{key}, from {before} to {after}")
    return lines


def _by_member(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """An ensemble's members by their ids, so that a change in one is told as that."""
    members = settings.get("members")
    if not isinstance(members, list) or not all(isinstance(each, dict) for each in members):
        return settings
    ids = [each.get("id", place) for place, each in enumerate(members)]
    return {**settings, "members": dict(zip(ids, members, strict=True)), "order of members": ids}


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, json.dumps(value, ensure_ascii=False)


class Changes(NamedTuple):
    settings: Sequence[str] = ()
    prompt: Sequence[str] = ()
    """Lines such as `system + Be brief.`"""
    files: Sequence[str] = ()

    @property
    def lines(self) -> list[str]:
        return [*self.settings, *self.files, *self.prompt]


NO_CHANGES = Changes()


def changes_between(old: PlayerSpec, old_table: Table, new: PlayerSpec, table: Table) -> Changes:
    """Prompts are compared as they are sent, whether they are the file's or the player's own."""
    if old.type != new.type:
        return Changes([f"type, from {old.type} to {new.type}"])
    files = _changed_files(old.source_files(), new.source_files())
    before, after = (
        _without_digests(each.behaviour(), has_files=bool(files)) for each in (old, new)
    )
    if new.is_recorded:  # A bot is sent no prompt.
        before["history_level"] = old_table.conditions.history_level
        after["history_level"] = table.conditions.history_level
    prompt: list[str] = []
    for was, now in zip(members_of(old), members_of(new), strict=False):
        if was.is_recorded and now.is_recorded:
            texts = prompts_of(was, old_table.prompts, old_table.game).texts
            lines = _prompt_changes(texts, prompts_of(now, table.prompts, table.game).texts)
            prompt += [line for line in lines if line not in prompt]
    return Changes(setting_changes(before, after), prompt, files)


def _prompt_changes(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    lines = changed_lines(before, after)
    for part in PARTS:
        if not lines and before[part].strip() != after[part].strip():
            lines.append(f"{part} prompt, in its blank lines")
    return lines


def _without_digests(settings: Mapping[str, Any], *, has_files: bool) -> dict[str, Any]:
    """Without the keys that only stand for texts, which are compared themselves."""
    kept: dict[str, Any] = {}
    for key, value in settings.items():
        if key == "members":
            kept[key] = {each["id"]: _without_digests(each, has_files=has_files) for each in value}
            kept["order of members"] = [each["id"] for each in value]
        elif key == "agent" and has_files:
            kept[key] = value.rpartition(":")[2].partition("+")[0]  # The function's name alone.
        elif key != "prompts" or not settings.keys() & {"llm_config", "agent"}:
            kept[key] = value
    return kept


def _changed_files(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    if sorted(before.values()) == sorted(after.values()):  # A move changes no behaviour.
        return []
    lines = []
    for path in sorted(before.keys() | after.keys()):
        if path not in before or path not in after:
            lines.append(f"{path}, only in the {'candidate' if path in after else 'baseline'}")
        elif before[path] != after[path]:
            count = 0
            matcher = SequenceMatcher(None, before[path].splitlines(), after[path].splitlines())
            for kind, start, end, new_start, new_end in matcher.get_opcodes():
                count += 0 if kind == "equal" else max(end - start, new_end - new_start)
            lines.append(f"{path}, {counted(max(count, 1), 'line')}")
    return lines
