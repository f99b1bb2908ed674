"""What a response says that it used. It is read from the body, which LiteLLM may have rejected."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gin_eval.results.records import Tokens

_XAI_TICKS_PER_DOLLAR = 10_000_000_000
# The prices of service tiers, as multiples of the standard price.
OPENAI_TIERS = {"flex": 0.5, "priority": 2.0}
GEMINI_TIERS = {"flex": 0.5, "priority": 1.8}


@dataclass(frozen=True)
class Usage:
    tokens: Tokens = field(default_factory=Tokens)
    cache_writes: int = 0
    """The part of the input that was written to the provider's cache."""
    hour_writes: int = 0
    """The part of `cache_writes` that is kept for an hour, at a higher price."""
    tier_factor: float = 1.0
    """The price of the service tier that answered, as a multiple of the standard price."""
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
    tiers: Mapping[str, float] = field(default_factory=OPENAI_TIERS.copy)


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
        tiers=GEMINI_TIERS,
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


def at(value: Any, path: str) -> Any:
    """What lies at a path such as `choices.0.message`, or None."""
    try:
        for step in filter(None, path.split(".")):
            value = value[int(step) if isinstance(value, list) else step]
    except (LookupError, TypeError, ValueError):
        return None
    return value


def usage_in(body: Mapping[str, Any], headers: Mapping[str, str]) -> Usage:
    for format in _FORMATS:
        counts = at(body, format.root)
        if at(counts, format.input.split()[0]) is not None:
            tokens = _tokens(counts, format)
            return Usage(
                tokens=tokens,
                cache_writes=min(_most(counts, format.cache_writes), tokens.input - tokens.cached),
                hour_writes=_most(counts, "cache_creation.ephemeral_1h_input_tokens"),
                tier_factor=_tier_factor(body, headers, format),
                reported_usd=_reported_usd(counts),
            )
    return Usage(reported_usd=_reported_usd(body.get("usage")))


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


def _tier_factor(body: Mapping[str, Any], headers: Mapping[str, str], format: _Format) -> float:
    """By the tier that answered, which may not be the one that was asked for."""
    if "x_groq" in body:  # Groq's flex tier has the standard price.
        return 1.0
    tier = str(
        body.get("service_tier")
        or headers.get("x-gemini-service-tier")
        or at(body, "usageMetadata.trafficType")
    ).lower()
    for name, factor in format.tiers.items():
        if tier.endswith(name):  # Vertex says ON_DEMAND_FLEX.
            return factor
    return 1.0


def _reported_usd(counts: Any) -> float | None:
    if (ticks := _number(counts, "cost_in_usd_ticks")) is not None:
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
