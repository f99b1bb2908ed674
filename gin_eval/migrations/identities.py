"""How earlier releases named a game, and checked its calls.

Format version 1 counted how a call is delivered, such as its `service_tier`, as part of a game's
identity. Releases up to version 3 left some secrets in it. Their recordings keep that spelling,
and with it their file names and game ids.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

from gin_eval.common.naming import digest
from gin_eval.common.secret_settings import (
    ENVIRONMENT_PREFIX,
    config_without_secrets,
    options_without_secrets,
)
from gin_eval.common.secrets import HIDDEN, worth_hiding

Identity = dict[str, Any]

_VARIABLE = "[variable]"
ONCE_IN_IDENTITY = (
    "service_tier",
    "prompt_cache_key",
    "prompt_cache_retention",
    "cache_control_injection_points",
)


def first_checksum(call: Mapping[str, Any]) -> str:
    return digest([call["text"], call["action"], call["failure"], call["charged_ms"]])


def current_spelling(stored: Identity) -> Identity:
    identity = _without_secrets(stored, set())
    for config in llm_configs(identity):
        for key in ONCE_IN_IDENTITY:
            config.pop(key, None)
    return identity


def secrets_in(stored: Identity) -> frozenset[str]:
    found: set[str] = set()
    # What a variable holds today is not in the recording.
    written = json.loads(json.dumps(stored).replace(f'"{ENVIRONMENT_PREFIX}', f'"{_VARIABLE}'))
    _without_secrets(written, found)
    return worth_hiding(text for text in found if not text.startswith((_VARIABLE, HIDDEN)))


def players_in(identity: Identity) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with its id: those in the seats, an ensemble's members in its place, and the judge."""
    for seat in identity.get("seats", ()):
        for player in seat["members"] if seat["type"] == "ensemble" else [seat]:
            yield player["id"], player
    if "judge" in identity:
        yield "judge", identity["judge"]


def _without_secrets(stored: Identity, found: set[str]) -> Identity:
    identity = deepcopy(stored)
    for config in llm_configs(identity):
        config.update(config_without_secrets(config, found))
    for _, player in players_in(identity):
        if player.get("type") == "agent" and "options" in player:
            player["options"] = options_without_secrets(player["options"], found)
            if not player["options"]:
                del player["options"]
    return identity


def earlier_spelling(identity: Identity, deliveries: Sequence[Mapping[str, Any]]) -> Identity:
    """What version 1 made of the same eval file. `deliveries` has one entry for each model."""
    earlier = deepcopy(identity)
    for config, delivery in zip(llm_configs(earlier), deliveries, strict=False):
        for key in ONCE_IN_IDENTITY:
            if key in delivery:
                config[key] = delivery[key]
    return earlier


def llm_configs(value: Any) -> Iterator[dict[str, Any]]:
    """In the order of the endpoints. Another package's player may keep them under any key."""
    if isinstance(value, dict) and isinstance(value.get("model"), str):
        yield value
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key != "options":  # An agent's own, whatever they look like.
                yield from llm_configs(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from llm_configs(inner)
