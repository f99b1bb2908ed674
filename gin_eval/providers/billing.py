"""What each response cost. Every one is billed here, whether it is a reply, a fault or a probe."""

import math
from collections.abc import Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from gin_eval.common.json_values import at
from gin_eval.providers.config import LlmConfig
from gin_eval.providers.library import listed_cost
from gin_eval.providers.prices import MILLION, Price, factor_of_tier, tier_factor
from gin_eval.providers.wire import Exchange, setting
from gin_eval.results.usage import Tokens

_XAI_TICKS_PER_DOLLAR = 10_000_000_000
# Multiples of the price of input, as Anthropic sets them.
_CACHE_WRITE = 1.25
_CACHE_WRITE_FOR_AN_HOUR = 2.0


@dataclass(frozen=True)
class Bill:
    tokens: Tokens
    usd: float | None
    """None when the price or the usage is unknown."""
    itemised: bool
    """False if the response gave no usage, so that its true cost can only be presumed."""


@dataclass(frozen=True)
class Metered:
    """What a response says that it used, read from a body that LiteLLM may have rejected."""

    tokens: Tokens = field(default_factory=Tokens)
    cache_writes: int = 0
    """The part of the input that was written to the provider's cache."""
    hour_writes: int = 0
    """The part of `cache_writes` that is kept for an hour, at a higher price."""
    tier: str = ""
    """The service tier that answered, which may not be the one that was asked for."""
    reported_usd: float | None = None


@dataclass(frozen=True)
class _Format:
    """Where one API keeps its counts, as dotted paths. The counts in one field add up."""

    root: str
    input: str
    output: str
    cached: str = ""
    """Of these the largest counts, since some servers give one figure under two names."""
    cache_writes: str = ""
    reasoning: str = ""
    total: str = ""


# The first whose `input` begins with a key of the response applies.
_FORMATS = (
    _Format(  # OpenAI's chat completions, and the servers that imitate them
        "usage",
        input="prompt_tokens",
        output="completion_tokens",
        cached="prompt_tokens_details.cached_tokens prompt_cache_hit_tokens",
        cache_writes="prompt_tokens_details.cache_write_tokens cache_creation_input_tokens",
        reasoning="completion_tokens_details.reasoning_tokens reasoning_tokens",
        total="total_tokens",
    ),
    _Format(  # Anthropic, and OpenAI's Responses API
        "usage",
        input="input_tokens cache_read_input_tokens cache_creation_input_tokens",
        output="output_tokens",
        cached="cache_read_input_tokens input_tokens_details.cached_tokens",
        cache_writes="cache_creation_input_tokens input_tokens_details.cache_write_tokens",
        reasoning="output_tokens_details.reasoning_tokens",
        total="total_tokens",
    ),
    _Format(  # Gemini
        "usageMetadata",
        input="promptTokenCount toolUsePromptTokenCount",
        output="candidatesTokenCount thoughtsTokenCount",
        cached="cachedContentTokenCount",
        reasoning="thoughtsTokenCount",
    ),
    _Format(  # Bedrock
        "usage",
        input="inputTokens cacheReadInputTokens cacheWriteInputTokens",
        output="outputTokens",
        cached="cacheReadInputTokens",
        cache_writes="cacheWriteInputTokens",
    ),
    _Format("", input="prompt_eval_count", output="eval_count"),  # Ollama
)


_meter: ContextVar[list[Bill] | None] = ContextVar("meter", default=None)


def meter() -> AbstractContextManager[list[Bill]]:
    """Collect the bills of this task, and of those that it starts."""
    return setting(_meter, [])


def charge(bill: Bill) -> None:
    bills = _meter.get()
    if bills is not None:
        bills.append(bill)


def bill_for(
    exchange: Exchange,
    response: Any,
    price: Price | None,
    own_price: bool,
    config: LlmConfig,
    *,
    has_written: bool,
) -> Bill:
    """`response` is LiteLLM's reading of the exchange, or None if it made none."""
    usage = usage_in(exchange.json(), exchange.headers)
    theirs = _litellms_tokens(response)
    if usage.tokens == Tokens():  # Perhaps an API that only LiteLLM can read.
        usage = replace(usage, tokens=theirs)
    if has_written and not usage.tokens.output and usage.reported_usd is None:
        usage = Metered()  # The counts are placeholders, since no text comes without tokens.
    tokens = usage.tokens
    # LiteLLM's table has finer rates than a Price, but they need the right counts.
    same_counts = (theirs.input, theirs.output) == (tokens.input, tokens.output)
    listed = None
    if response is not None and same_counts and not own_price:
        listed = listed_cost(response)
    # Anthropic does not count reasoning apart, and LiteLLM estimates it.
    if same_counts and not tokens.reasoning:
        tokens = tokens.model_copy(update={"reasoning": theirs.reasoning})
    itemised = tokens != Tokens() or usage.reported_usd is not None
    factor = factor_of_tier(config, usage.tier)
    if not usage.tier:  # Either the tier that was asked for answered, or the standard one did.
        factor = max(factor, tier_factor(config))
    return Bill(tokens, _cost(usage, price, listed, factor), itemised)


def _cost(usage: Metered, price: Price | None, listed: float | None, factor: float) -> float | None:
    if usage.reported_usd is not None:
        return usage.reported_usd
    if price and not (price.input_per_million or price.output_per_million):
        return 0.0
    if usage.tokens == Tokens():
        return None
    if listed:  # LiteLLM says 0 when it does not know.
        return float(listed)
    return _cost_at(price, usage) * factor if price else None


def _cost_at(price: Price, usage: Metered) -> float:
    """With what cache writes add."""
    hour_writes = min(usage.hour_writes, usage.cache_writes)
    extra = (usage.cache_writes - hour_writes) * (_CACHE_WRITE - 1)
    extra += hour_writes * (_CACHE_WRITE_FOR_AN_HOUR - 1)
    return price.cost(usage.tokens) + extra * price.input_per_million / MILLION


def _litellms_tokens(response: Any) -> Tokens:
    def count(*path: str) -> int:
        value = response
        for name in ("usage", *path):
            value = getattr(value, name, None)
        return max(0, int(value or 0))

    return Tokens(
        input=count("prompt_tokens"),
        output=count("completion_tokens"),
        cached=min(count("prompt_tokens_details", "cached_tokens"), count("prompt_tokens")),
        reasoning=count("completion_tokens_details", "reasoning_tokens"),
    )


def usage_in(body: Mapping[str, Any], headers: Mapping[str, str]) -> Metered:
    for format in _FORMATS:
        counts = at(body, format.root)
        if at(counts, format.input.split()[0]) is not None:
            tokens = _tokens(counts, format)
            return Metered(
                tokens=tokens,
                cache_writes=min(_most(counts, format.cache_writes), tokens.input - tokens.cached),
                hour_writes=_most(counts, "cache_creation.ephemeral_1h_input_tokens"),
                tier=_tier(body, headers),
                reported_usd=_reported_usd(counts),
            )
    return Metered(reported_usd=_reported_usd(body.get("usage")))


def _tokens(counts: Any, format: _Format) -> Tokens:
    read, written = _sum(counts, format.input), _sum(counts, format.output)
    reasoning = _most(counts, format.reasoning)
    # xAI, and Gemini behind OpenAI's API, leave reasoning out of the output but not the total.
    left_out = max(_most(counts, format.total) - read - written, 0)
    if not left_out and reasoning > written:
        left_out = reasoning
    return Tokens(
        input=read,
        output=written + left_out,
        cached=min(_most(counts, format.cached), read),
        reasoning=reasoning or left_out,
    )


def _tier(body: Mapping[str, Any], headers: Mapping[str, str]) -> str:
    if "x_groq" in body:  # Groq's flex tier has the standard price.
        return ""
    return str(
        body.get("service_tier")
        or headers.get("x-gemini-service-tier")
        or at(body, "usageMetadata.trafficType")
        or at(body, "usageMetadata.serviceTier")
        or at(body, "serviceTier.type")  # Bedrock
        or ""
    )


def _reported_usd(counts: Any) -> float | None:
    ticks = _number(counts, "cost_in_usd_ticks")
    if ticks is not None:
        return ticks / _XAI_TICKS_PER_DOLLAR
    cost = _number(counts, "cost")
    if cost is not None and at(counts, "is_byok"):
        # With the user's own key for the model, OpenRouter's `cost` is only its fee.
        upstream = _number(counts, "cost_details.upstream_inference_cost")
        return None if upstream is None else cost + upstream
    return cost


def _number(counts: Any, path: str) -> float | None:
    value = at(counts, path)
    return float(value) if type(value) in (int, float) and 0 <= value < math.inf else None


def _sum(counts: Any, paths: str) -> int:
    return sum(int(_number(counts, path) or 0) for path in paths.split())


def _most(counts: Any, paths: str) -> int:
    return max((int(_number(counts, path) or 0) for path in paths.split()), default=0)
