"""Finds types of player by name, through the `gin_eval.players` entry points."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from gin_eval.common.settings import SettingError, unknown
from gin_eval.players.protocol import PlayerSpec


@cache
def installed_player_types() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="gin_eval.players")}


def player_spec(written: Any) -> PlayerSpec:
    """Validate a player as the class that its `type` names."""
    types = installed_player_types()
    if not isinstance(written, dict):
        raise SettingError("a player is a mapping, such as {type: bot, name: Random, bot: random}")
    if "type" not in written:
        raise SettingError(f"a player needs a type: {', '.join(sorted(types))}")
    if str(written["type"]) not in types:
        raise SettingError(unknown("player type", written["type"], types), "type")
    spec_type: type[PlayerSpec] = types[written["type"]].load()
    return spec_type.model_validate(written)


def with_defaults(written: Any, defaults: dict[str, Any]) -> Any:
    """A player with the file's `defaults` merged into each model that it is or has."""
    kind = written.get("type") if isinstance(written, dict) else None
    if kind == "llm":
        return _merged(written, defaults)
    if kind == "ensemble" and isinstance(written.get("members"), list):
        return written | {"members": [with_defaults(m, defaults) for m in written["members"]]}
    if kind != "agent":
        return written
    agent = _merged(written, _only(defaults, "harness_config", "prompts"))
    if isinstance(agent.get("models"), dict):
        of_models = _only(defaults, "llm_config", "price", "limits", "revision")
        agent["models"] = {name: _merged(m, of_models) for name, m in agent["models"].items()}
    return agent


def _only(defaults: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in defaults.items() if key in keys}


def _merged(written: Any, defaults: dict[str, Any]) -> Any:
    if not isinstance(written, dict):
        return written
    merged = defaults | {key: value for key, value in written.items() if value is not None}
    for key, default in defaults.items():
        if isinstance(default, dict) and isinstance(merged[key], dict):
            merged[key] = default | merged[key]
    return merged
