"""Earlier spellings of an identity.

The first release counted how a call is delivered, such as its `service_tier`, as part of a game's
identity. Its recordings keep that spelling, and with it their file names and game ids.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

from gin_eval.cassettes.format import Identity
from gin_eval.providers.config import ONCE_IN_IDENTITY
from gin_eval.providers.endpoint import Endpoint


def current_spelling(stored: Identity) -> Identity:
    """`stored` itself if it is current. Nearly all are, and a copy of each would slow replay."""
    if all(config.keys().isdisjoint(ONCE_IN_IDENTITY) for config in _llm_configs(stored)):
        return stored
    identity = deepcopy(stored)
    for config in _llm_configs(identity):
        for key in ONCE_IN_IDENTITY:
            config.pop(key, None)
    return identity


def earlier_spelling(identity: Identity, endpoints: Sequence[Endpoint]) -> Identity | None:
    """What the first release made of the same eval file, if that differs."""
    extras = [endpoint.config.once_in_identity() for endpoint in endpoints]
    if not any(extras):
        return None
    earlier = deepcopy(identity)
    for config, extra in zip(_llm_configs(earlier), extras, strict=False):
        config.update(extra)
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
