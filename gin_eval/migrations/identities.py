"""How format version 1 named a game, and checked its calls.

It counted how a call is delivered, such as its `service_tier`, as part of a game's identity. Its
recordings keep that spelling, and with it their file names and game ids.
"""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

from gin_eval.common.naming import digest

Identity = dict[str, Any]

ONCE_IN_IDENTITY = (
    "service_tier",
    "prompt_cache_key",
    "prompt_cache_retention",
    "cache_control_injection_points",
)


def first_checksum(call: Mapping[str, Any]) -> str:
    return digest([call["text"], call["action"], call["failure"], call["charged_ms"]])


def current_spelling(stored: Identity) -> Identity:
    """`stored` itself if it is current. Nearly all are, and a copy of each would slow replay."""
    if all(config.keys().isdisjoint(ONCE_IN_IDENTITY) for config in _llm_configs(stored)):
        return stored
    identity = deepcopy(stored)
    for config in _llm_configs(identity):
        for key in ONCE_IN_IDENTITY:
            config.pop(key, None)
    return identity


def earlier_spelling(identity: Identity, deliveries: Sequence[Mapping[str, Any]]) -> Identity:
    """What version 1 made of the same eval file. `deliveries` has one entry for each model."""
    earlier = deepcopy(identity)
    for config, delivery in zip(_llm_configs(earlier), deliveries, strict=False):
        for key in ONCE_IN_IDENTITY:
            if key in delivery:
                config[key] = delivery[key]
    return earlier


def _llm_configs(value: Any) -> Iterator[dict[str, Any]]:
    """In the order of the endpoints. Another package's player may keep them under any key."""
    if isinstance(value, dict) and isinstance(value.get("model"), str):
        yield value
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key != "options":  # An agent's own, whatever they look like.
                yield from _llm_configs(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _llm_configs(inner)
