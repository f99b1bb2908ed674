"""A provider's finished answer to one request."""

from dataclasses import dataclass, field
from typing import Any

from gin_eval.results.records import Tokens


@dataclass(frozen=True)
class Reply:
    text: str | None
    """Always encodable as UTF-8, and free of known secrets."""
    finish_reason: str | None
    """`stop`, `length`, `content_filter` for any refusal, or `malformed_function_call`."""
    tokens: Tokens
    model: str | None
    """As the provider reported it, which may differ from the name asked for."""
    fingerprint: str | None
    fake: bool
    """The fake provider answered."""
    price: dict[str, float] | None
    """The fields of the `Price` in force."""
    cost_usd: float | None
    """None when the price or the usage is unknown."""
    whole: dict[str, Any] = field(default_factory=dict, compare=False)
    """The assistant's message in OpenAI's form, tool calls included, for an agent.

    Replies are compared without it, since LiteLLM makes up ids for tool calls.
    """
