"""What each response cost. Every one is billed here, whether it is a reply, a fault or a probe."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from gin_eval.providers.prices import Price
from gin_eval.providers.usage import Usage, usage_in
from gin_eval.providers.wire import Exchange
from gin_eval.results.records import Tokens


@dataclass(frozen=True)
class Bill:
    tokens: Tokens
    usd: float | None
    """None when the price or the usage is unknown."""
    itemised: bool
    """False if the response gave no usage, so that its true cost can only be presumed."""


_meter: ContextVar[list[Bill] | None] = ContextVar("meter", default=None)


@contextmanager
def meter() -> Iterator[list[Bill]]:
    """Collect the bills of this task, and of those that it starts."""
    bills: list[Bill] = []
    token = _meter.set(bills)
    try:
        yield bills
    finally:
        _meter.reset(token)


def charge(bill: Bill) -> None:
    if (bills := _meter.get()) is not None:
        bills.append(bill)


def bill_for(exchange: Exchange, response: Any, price: Price | None, own_price: bool) -> Bill:
    """`response` is LiteLLM's reading of the exchange, or None if it made none."""
    usage = usage_in(exchange.json(), exchange.headers)
    theirs = _litellms_tokens(response)
    if usage.tokens == Tokens():  # Perhaps an API that only LiteLLM can read.
        usage = replace(usage, tokens=theirs)
    tokens = usage.tokens
    # LiteLLM's table has finer rates than a Price, but they need the right counts.
    same_counts = (theirs.input, theirs.output) == (tokens.input, tokens.output)
    listed = None
    if response is not None and same_counts and not own_price:
        listed = response._hidden_params.get("response_cost")
    # Anthropic does not count reasoning apart, and LiteLLM estimates it.
    if same_counts and not tokens.reasoning:
        tokens = tokens.model_copy(update={"reasoning": theirs.reasoning})
    itemised = tokens != Tokens() or usage.reported_usd is not None
    return Bill(tokens, _cost(usage, price, listed), itemised)


def _cost(usage: Usage, price: Price | None, listed: float | None) -> float | None:
    if usage.reported_usd is not None:
        return usage.reported_usd
    if price and not (price.input_per_million or price.output_per_million):
        return 0.0
    if usage.tokens == Tokens():
        return None
    if listed:  # LiteLLM says 0 when it does not know.
        return float(listed)
    return price.of(usage) if price else None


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
