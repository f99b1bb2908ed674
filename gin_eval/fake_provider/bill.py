"""The server's own account of what a call used and cost.

It shares no code with `gin_eval.providers`, so that each can be tested against the other.

Every completion that was begun is billed, even one that broke off or was abandoned. Errors, and a
`body` from a script, are free. Four characters count as a token, so a model with a known price
shows a cost that nobody paid.
"""

from dataclasses import dataclass

from gin_eval.fake_provider.behaviour import Answer, Request, WireFormat

_CHARACTERS_PER_TOKEN = 4
_CACHE_WRITE_FACTOR = 1.25
_TIER_FACTORS = {"flex": 0.5, "priority": 2.0}
_GEMINI_TIER_FACTORS = {"flex": 0.5, "priority": 1.8}


@dataclass(frozen=True)
class Charge:
    """No token is in two of the counts."""

    model: str
    """The one that was asked for."""
    wire_format: WireFormat
    uncached: int
    cached: int
    cache_write: int
    text: int
    reasoning: int
    service_tier: str | None
    cost_usd: float | None

    @property
    def input(self) -> int:
        return self.uncached + self.cached + self.cache_write

    @property
    def output(self) -> int:
        return self.text + self.reasoning

    def dollars(self, input_rate: float, output_rate: float, cached_rate: float | None) -> float:
        """Rates are for a million tokens, in the standard tier."""
        if self.cost_usd is not None:
            return self.cost_usd
        total = self.uncached * input_rate + self.output * output_rate
        total += self.cached * (input_rate if cached_rate is None else cached_rate)
        total += self.cache_write * input_rate * _CACHE_WRITE_FACTOR
        factors = _GEMINI_TIER_FACTORS if self.wire_format == "gemini" else _TIER_FACTORS
        return total * factors.get(self.service_tier or "", 1.0) / 1_000_000


def charge_for(request: Request, answer: Answer) -> Charge:
    prompt = sum(_count_tokens(message["content"]) for message in request.messages)
    cached = min(answer.cached_tokens, prompt)
    cache_write = min(answer.cache_write_tokens, prompt - cached)
    return Charge(
        model=request.model,
        wire_format=request.wire_format,
        uncached=prompt - cached - cache_write,
        cached=cached,
        cache_write=cache_write,
        text=_count_tokens(answer.text or ""),
        reasoning=answer.reasoning_tokens,
        service_tier=answer.service_tier or _tier_asked_for(request),
        cost_usd=answer.cost_usd,
    )


def _tier_asked_for(request: Request) -> str | None:
    asked = str(request.body.get("service_tier") or request.body.get("serviceTier")).lower()
    return asked if asked in _TIER_FACTORS else None


def _count_tokens(text: str) -> int:
    return -(-len(text) // _CHARACTERS_PER_TOKEN)
