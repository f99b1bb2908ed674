"""Live calls. All those of a process run on one event loop."""

import importlib.metadata
import os
import threading
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from gin_eval.providers import wire, written
from gin_eval.providers.config import LlmConfig, is_address
from gin_eval.providers.faults import ProviderError, blaming_the_shape, one_line
from gin_eval.providers.library import close as close
from gin_eval.providers.library import ignore_warnings, litellm, warm_up
from gin_eval.providers.outcome import read_failure, read_response
from gin_eval.providers.prices import Price, listed_price, reports_cost
from gin_eval.providers.reply import Reply, Shape
from gin_eval.providers.routes import (
    PLACEHOLDER_KEY,
    caching_arguments,
    default_credentials,
    missing_key_variables,
    route_of,
    trim_key_variables,
    unfit_route,
)
from gin_eval.providers.worst_case import is_local

PROBE_PROMPT = "Reply with OK."
PROBE_TOKENS = 16  # The least that OpenAI accepts.
FLEX_QUEUE_SECONDS = 900  # The wait that OpenAI and Gemini tell their users to allow.

# The caller keeps the time. This only displaces LiteLLM's own limit.
_A_DAY = 86_400
# These make a reply slow, or are refused without one another or without the word "JSON".
_NOT_IN_A_PROBE = dict.fromkeys(
    (
        "thinking",
        "reasoning_effort",
        "reasoning",
        "response_format",
        "temperature",
        "top_p",
        "top_k",
        "max_tokens",
        "max_completion_tokens",
        "min_tokens",
        "cache_control_injection_points",
        "prompt_caching",
        "stream",
    )
)
# Some of LiteLLM's providers read only the second.
_SPELLINGS = {"base_url": "api_base"}
_CANNOT_STREAM = (
    "`stream` works only with OpenAI's, Anthropic's and Gemini's formats, and this provider has "
    "another."
)
_NEEDS_A_PRICE = (
    "A local model with no price is sent no key, since a server that needs one may send a bill. "
    "Give it a `price`, or `--price IN,OUT`, with 0 if it is free."
)
_lock = threading.Lock()


def load() -> None:
    """Import and warm up LiteLLM, so that the first call's latency is the provider's."""
    ignore_warnings()
    with _lock:
        _load()


@cache
def _load() -> None:
    warm_up()
    wire.install()


@cache
def litellm_version() -> str:
    return importlib.metadata.version("litellm")


def missing_variables(config: LlmConfig) -> list[str]:
    """The unset environment variables that a live call needs."""
    unset = [name for name in config.variables() if not os.environ.get(name, "").strip()]
    return unset or missing_key_variables(config)


def obstacle(config: LlmConfig) -> ProviderError | None:
    """What stops a live call before it is sent, though not a replay."""
    missing = missing_variables(config)
    if missing:
        return ProviderError("bad_key", f"The environment variable {missing[0]} is unset or empty.")
    reason = config.unusable_credential()
    if reason:
        return ProviderError("bad_key", reason)
    route = route_of(config)
    reason = unfit_route(route) if route else None
    if reason:
        return ProviderError("bad_request", reason)
    address = config.address()
    if address and not is_address(address):
        return ProviderError("bad_request", "`api_base` must start with http:// or https://.")
    return None


async def complete(
    config: LlmConfig,
    messages: Sequence[Mapping[str, str]],
    price: Price | None,
    shape: Shape | None = None,
    keywords: Mapping[str, Any] | None = None,
) -> Reply:
    """One HTTP attempt, with no time limit: cancel it for that. Raises only ProviderError."""
    extras = shape.arguments() if shape else keywords or {}
    outcome = await _attempt(config, messages, price, extras)
    # Raised out here, so that the unscrubbed original is not its context.
    if isinstance(outcome, ProviderError):
        if outcome.kind == "bad_key" and _is_taken_as_free(config, price):
            raise ProviderError("bad_key", f"{outcome} {_NEEDS_A_PRICE}")
        raise blaming_the_shape(outcome) if shape else outcome
    return outcome


async def probe(config: LlmConfig, price: Price | None) -> Reply:
    """A tiny request to the same model. Any reply, even a cut-off one, shows that it answers."""
    return await complete(probe_config(config), [{"role": "user", "content": PROBE_PROMPT}], price)


def probe_config(config: LlmConfig) -> LlmConfig:
    cap = "max_completion_tokens" if config.max_completion_tokens else "max_tokens"
    body = {k: v for k, v in (config.extra_body or {}).items() if k not in _NOT_IN_A_PROBE}
    options = body.get("options")
    if isinstance(options, dict):  # Ollama's, which may hold a cap of their own.
        body["options"] = options | {"num_predict": PROBE_TOKENS}
    cleared = {key: None for key in _NOT_IN_A_PROBE if key in LlmConfig.model_fields}
    return config.model_copy(update={**cleared, cap: PROBE_TOKENS, "extra_body": body or None})


async def _attempt(
    config: LlmConfig,
    messages: Sequence[Mapping[str, str]],
    own_price: Price | None,
    extras: Mapping[str, Any],
) -> Reply | ProviderError:
    price = own_price
    with wire.watch(stream=bool(config.stream)) as exchange:
        try:
            load()
            arguments = exchange.arguments = _arguments(config, extras)
            if _is_taken_as_free(config, own_price):
                arguments["api_key"] = PLACEHOLDER_KEY
            price = own_price or listed_price(config)
            response = await litellm().acompletion(messages=[*map(dict, messages)], **arguments)
            return read_response(response, exchange, price, own_price is not None, config)
        except ProviderError as error:
            return error
        except Exception as error:
            if exchange.cannot_stream:
                return ProviderError("bad_request", _CANNOT_STREAM)
            if exchange.refusal:
                return ProviderError("bad_request", one_line(exchange.refusal, config.secrets()))
            return read_failure(error, exchange, price, config)


def _is_taken_as_free(config: LlmConfig, own_price: Price | None) -> bool:
    """No budget caps such a model, so it gets no key with which a gateway could run up a bill."""
    if own_price or not is_local(config):
        return False
    return not (listed_price(config) or reports_cost(config))


def _arguments(config: LlmConfig, extras: Mapping[str, Any]) -> dict[str, Any]:
    trim_key_variables()
    error = obstacle(config)
    if error:
        raise error
    route = route_of(config)
    if route is None:
        raise ProviderError("unknown_model", f"LiteLLM knows no provider for {config.model!r}.")
    arguments = {
        **{_SPELLINGS.get(key, key): value for key, value in config.resolved().items()},
        **default_credentials(config, route),
        **caching_arguments(config, route),
        "custom_llm_provider": route.provider,
        "timeout": _A_DAY,
        "max_retries": 0,
        **extras,
    }
    return written.corrected(arguments, route)
