"""What is known of a call's cost before it is sent."""

import json
from collections.abc import Mapping
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from gin_eval.common.json_values import at
from gin_eval.providers.config import LlmConfig
from gin_eval.providers.library import listed_entries
from gin_eval.providers.routes import route_of

USUAL_LONGEST_REPLY = 128_000
"""In tokens. It is the most that most current models write, and stands in for an unlisted one."""

_CAP_SETTINGS = (
    "max_tokens",
    "max_completion_tokens",
    "extra_body.max_tokens",
    "extra_body.max_completion_tokens",
    "extra_body.max_output_tokens",
)
_REASONS_BEYOND_THE_CAP = ("xai",)
# LiteLLM's routes to programs that people run for themselves.
_OWN_SERVERS = ("ollama", "ollama_chat", "hosted_vllm", "lm_studio", "llamafile")
_GATEWAYS = ("litellm_proxy",)


def most_prompt_tokens(*sent: Any) -> int:
    """No token is shorter than a byte. Most are four, which leaves room for a chat template."""
    return len(json.dumps(sent, ensure_ascii=False).encode(errors="replace"))


def most_reply_tokens(config: LlmConfig, keywords: Mapping[str, Any] | None = None) -> int:
    """The token cap, or else the model's most. `keywords` are an agent's, for one call."""
    settings = {**vars(config), **(keywords or {})}
    caps = []
    for path in _CAP_SETTINGS:
        cap = at(settings, path)
        if isinstance(cap, int) and cap > 0:
            caps.append(cap)
    if caps and can_be_capped(config):
        return max(caps)
    route = route_of(config)
    entry = next(listed_entries(route.provider, route.model), {}) if route else {}
    return entry.get("max_output_tokens") or USUAL_LONGEST_REPLY


def can_be_capped(config: LlmConfig) -> bool:
    """Whether `max_tokens` bounds all that the model is billed for writing."""
    route = route_of(config)
    return route is None or route.provider not in _REASONS_BEYOND_THE_CAP


def is_local(config: LlmConfig) -> bool:
    """Whether nobody can be sending a bill. A gateway on this machine takes a key."""
    route = route_of(config)
    if route is None or route.provider in _GATEWAYS:
        return False
    host = urlsplit(config.address() or "").hostname
    if route.provider in _OWN_SERVERS:
        return host is None or _is_this_machine(host) or not config.has_credentials()
    return host is not None and _is_this_machine(host) and not config.has_credentials()


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
