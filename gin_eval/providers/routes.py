"""Which provider serves a model, at what address, and with which key."""

import os
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from gin_eval.providers.config import LlmConfig, from_environment
from gin_eval.providers.library import litellm

PLACEHOLDER_KEY = "no-key"


@dataclass(frozen=True)
class _Provider:
    host: str
    keys: tuple[str, ...]
    """The variables that LiteLLM reads for a key, the usual one first."""
    addresses: tuple[str, ...]


# These need no import of LiteLLM to tell whether a key is missing.
_COMMON = {
    "openai": _Provider(
        "api.openai.com", ("OPENAI_API_KEY",), ("OPENAI_BASE_URL", "OPENAI_API_BASE")
    ),
    "anthropic": _Provider(
        "api.anthropic.com",
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        ("ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"),
    ),
    "gemini": _Provider(
        "generativelanguage.googleapis.com",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        ("GEMINI_API_BASE",),
    ),
    "deepseek": _Provider("api.deepseek.com", ("DEEPSEEK_API_KEY",), ("DEEPSEEK_API_BASE",)),
    "xai": _Provider("api.x.ai", ("XAI_API_KEY",), ("XAI_API_BASE",)),
    "openrouter": _Provider("openrouter.ai", ("OPENROUTER_API_KEY",), ("OPENROUTER_API_BASE",)),
}
_FAMILIES = {"claude-": "anthropic", "gpt-": "openai"}
# LiteLLM's routes that would spoil a game: why, and the route that reaches the same server.
_UNFIT = {
    "ollama": ("flattens the conversation and reports a cut-off reply as finished", "ollama_chat"),
    "aiohttp_openai": ("sends its calls in a way that cannot be recorded", "openai"),
}
_KEY_ENDINGS = (
    "_API_KEY",
    "_API_TOKEN",
    "_AUTH_TOKEN",
    "_ACCESS_KEY",
    "_ACCESS_KEY_ID",
    "_SESSION_TOKEN",
    "HF_TOKEN",
)


@dataclass(frozen=True)
class Route:
    provider: str
    model: str
    """Without the provider's prefix."""


def route_of(config: LlmConfig) -> Route | None:
    """None when the model's name does not tell its provider."""
    model = from_environment(config.model)
    if config.custom_llm_provider:
        provider = from_environment(config.custom_llm_provider)
        return Route(provider, model.removeprefix(f"{provider}/"))
    prefix, slash, rest = model.partition("/")
    if slash and prefix in _COMMON:
        return Route(prefix, rest)
    for family, provider in _FAMILIES.items():
        if model.startswith(family) and not slash:
            return Route(provider, model)
    return _ask_litellm(model)


@cache
def _ask_litellm(name: str) -> Route | None:
    try:
        model, provider, _, _ = litellm().get_llm_provider(name)
    except litellm().BadRequestError:
        return None
    return Route(provider, model)


def unfit_route(route: Route) -> str | None:
    """Why no live call may take this route. What was recorded through it still replays."""
    if route.provider not in _UNFIT:
        return None
    reason, better = _UNFIT[route.provider]
    return f"LiteLLM's {route.provider}/ route {reason}. Write `model: {better}/{route.model}`."


def caching_arguments(config: LlmConfig, route: Route) -> dict[str, Any]:
    """Claude caches a prompt only when it is asked to, whoever serves it. Others need no asking."""
    is_claude = route.provider == "anthropic" or "claude" in route.model.lower()
    if not config.prompt_caching or not is_claude or config.cache_control_injection_points:
        return {}
    # The system prompt is the only part that one decision shares with the next.
    return {"cache_control_injection_points": [{"location": "message", "role": "system"}]}


def trim_key_variables() -> None:
    """A key read from a file often ends in a line break, and LiteLLM reads these for itself."""
    for name in list(os.environ):
        if name.endswith(_KEY_ENDINGS) and os.environ[name] != os.environ[name].strip():
            os.environ[name] = os.environ[name].strip()


def missing_key_variables(config: LlmConfig) -> list[str]:
    """The provider's usual variables, if a call needs them and they are unset."""
    route = None if config.has_credentials() else route_of(config)
    if route is None:
        return []
    provider = _COMMON.get(route.provider)
    if provider:
        found = _is_set(provider.keys) or _has_own_server(config, provider)
        return [] if found else [provider.keys[0]]
    return [] if config.address() else _unset_keys(route)


def _unset_keys(route: Route) -> list[str]:
    report = litellm().validate_environment(f"{route.provider}/{route.model}")
    # Clouds also sign in through files and roles, so only a plain API key is surely needed.
    return [name for name in report["missing_keys"] if name.endswith("_API_KEY")][:1]


def default_credentials(config: LlmConfig, route: Route) -> dict[str, Any]:
    """A placeholder key for a server of the user's own, because LiteLLM insists on one."""
    if config.api_key:
        return {}
    provider = _COMMON.get(route.provider)
    if provider is None:
        needs_one = config.address() and not config.has_credentials() and _unset_keys(route)
        return {"api_key": PLACEHOLDER_KEY} if needs_one else {}
    if _is_set(provider.keys):
        # Named outright, since LiteLLM would otherwise try another provider's key for some.
        usual = os.environ.get(provider.keys[0], "").strip()
        return {"api_key": usual} if usual else {}
    return {"api_key": PLACEHOLDER_KEY}


def _is_set(names: tuple[str, ...]) -> bool:
    return any(os.environ.get(name, "").strip() for name in names)


def _has_own_server(config: LlmConfig, provider: _Provider) -> bool:
    address = config.address() or next(filter(None, map(os.environ.get, provider.addresses)), None)
    return address is not None and urlsplit(address).hostname != provider.host
