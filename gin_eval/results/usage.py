"""What some calls used. It is the one place where calls, tokens and costs are added up."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel


class Tokens(BaseModel, frozen=True):
    """`input` includes `cached`, and `output` includes `reasoning`."""

    input: int = 0
    output: int = 0
    cached: int = 0
    reasoning: int = 0


class Usage(BaseModel, frozen=True):
    fake: bool = False
    """The fake provider answered."""
    calls: int = 0
    failures: dict[str, int] = {}
    """Failed replies by class."""
    tokens: Tokens = Tokens()
    cost_usd: float | None = 0.0
    """None when a price is unknown."""
    latency_ms: int = 0
    """Summed over the calls."""
    reported_models: list[str] = []
    readers: list[int] = []
    """The versions of the reader that read the replies."""

    @property
    def failed_share(self) -> float | None:
        return sum(self.failures.values()) / self.calls if self.calls else None

    @property
    def mean_latency_ms(self) -> float | None:
        return self.latency_ms / self.calls if self.calls else None

    def for_a_row(self) -> dict[str, Any]:
        """The keys that a player's row in results.json takes from it."""
        figures = self.model_dump(exclude={"latency_ms", "readers"})
        return {**figures, "mean_latency_ms": self.mean_latency_ms}


def total_usage(parts: Iterable[Usage]) -> Usage:
    parts = list(parts)
    failures: Counter[str] = Counter()
    models: set[str] = set()
    readers: set[int] = set()
    for part in parts:
        if part.failures:
            failures.update(part.failures)
        models.update(part.reported_models)
        readers.update(part.readers)
    return Usage(
        fake=any(part.fake for part in parts),
        calls=sum(part.calls for part in parts),
        failures=dict(sorted(failures.items())),
        tokens=total_tokens(part.tokens for part in parts),
        cost_usd=total_cost(part.cost_usd for part in parts),
        latency_ms=sum(part.latency_ms for part in parts),
        reported_models=sorted(models),
        readers=sorted(readers),
    )


def total_tokens(parts: Iterable[Tokens]) -> Tokens:
    input = output = cached = reasoning = 0
    for tokens in parts:
        input += tokens.input
        output += tokens.output
        cached += tokens.cached
        reasoning += tokens.reasoning
    return Tokens(input=input, output=output, cached=cached, reasoning=reasoning)


def total_cost(costs: Iterable[float | None]) -> float | None:
    """In dollars. One unknown cost makes the sum unknown, and never too low."""
    known = []
    for cost in costs:
        if cost is None:
            return None
        known.append(cost)
    return round(math.fsum(known), 10)
