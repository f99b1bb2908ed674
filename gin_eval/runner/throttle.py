"""How fast one model or agent may be called. Times are in seconds."""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass

from gin_eval.providers.endpoint import AnyEndpoint, Limits
from gin_eval.providers.signs import Kind

MOST_PURCHASES = 5
"""Of one prompt in one run. Calls that are known to be free do not count."""
_FIRST_BACK_OFF = 0.25
_LONGEST_BACK_OFF = 20.0
_LONGEST_RETRY_AFTER = 300.0
_FAULTS_IN_AN_OUTAGE = 3
# From a server that has never answered, these faults more likely mean a wrong setting.
_PATIENCE_BEFORE_ANY_ANSWER: dict[Kind, float] = {"connection": 10, "reasoning_only": 0}


@dataclass
class Throttle:
    """Spaces calls evenly under the stated limits, and finds unstated ones as TCP does."""

    limits: Limits
    in_flight: int = 0
    window: float | None = None
    """The calls allowed in flight, once the provider has pushed back."""
    narrowed_at: float = 0.0
    next_request_at: float = 0.0
    next_tokens_at: float = 0.0
    answers: int = 0
    faults_in_a_row: int = 0
    failing_since: float = 0.0

    @property
    def is_full(self) -> bool:
        most = min(self.window or math.inf, self.limits.max_in_flight or math.inf)
        return self.in_flight + 1 > most

    def pacing(self, now: float) -> float:
        """Seconds until the stated rates allow another call."""
        return max(self.next_request_at - now, self.next_tokens_at - now, 0.0)

    def send(self, now: float, tokens: float) -> None:
        self.in_flight += 1
        if self.limits.requests_per_minute:
            self.next_request_at = now + 60 / self.limits.requests_per_minute
        self.next_tokens_at = now
        self.count_tokens(tokens)

    def count_tokens(self, tokens: float) -> None:
        if self.limits.tokens_per_minute:
            self.next_tokens_at += 60 * tokens / self.limits.tokens_per_minute

    def answered(self) -> None:
        self.answers += 1
        self.faults_in_a_row = 0
        if self.window is not None:
            self.window += 1 / self.window

    def narrow(self, sent_at: float, now: float) -> None:
        """Halve the window, once for all the calls that were in flight together."""
        if sent_at > self.narrowed_at:
            self.window = max(min(self.in_flight, self.window or math.inf) / 2, 1.0)
            self.narrowed_at = now

    def pause(self, until: float) -> None:
        self.next_request_at = max(self.next_request_at, until)

    def failed(self, now: float) -> None:
        if not self.faults_in_a_row:
            self.failing_since = now
        self.faults_in_a_row += 1

    def is_too_long(self, retry_after: float) -> bool:
        return retry_after > max(_LONGEST_RETRY_AFTER, self.limits.outage_seconds)

    def is_down(self, now: float, kind: Kind) -> bool:
        patience = self.limits.outage_seconds
        if not self.answers:
            patience = min(patience, _PATIENCE_BEFORE_ANY_ANSWER.get(kind, patience))
        return self.faults_in_a_row >= _FAULTS_IN_AN_OUTAGE and now - self.failing_since >= patience


def back_off(earlier_faults: int, retry_after: float) -> float:
    """The wait before another try. It is partly random, so that tries do not come together."""
    ceiling = min(_FIRST_BACK_OFF * 2 ** min(earlier_faults, 16), _LONGEST_BACK_OFF)
    return retry_after + random.uniform(ceiling / 2, ceiling)


def throttles_for(endpoints: Iterable[AnyEndpoint]) -> dict[str, Throttle]:
    """By endpoint key. Players that share a model share the strictest of their limits."""
    stated: dict[str, dict[str, float]] = {}
    for endpoint in endpoints:
        limits = stated.setdefault(endpoint.key, {})
        for name, value in endpoint.limits.changed().items():
            limits[name] = min(value, limits.get(name, value))
    return {key: Throttle(Limits.model_validate(limits)) for key, limits in stated.items()}
