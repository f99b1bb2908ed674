"""A provider's finished answer to one request, and the JSON Schema that it may be held to."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from gin_eval.providers.faults import ProviderError
from gin_eval.results.usage import Tokens


@dataclass(frozen=True)
class Reply:
    text: str | None
    """Always encodable as UTF-8, and free of known secrets."""
    finish_reason: str | None
    """`stop`, `length`, `malformed_function_call` or `content_filter`.

    The last is for a refusal, and for any reply that the provider cut short.
    """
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
    fault_if_unplayable: ProviderError | None = field(default=None, compare=False)
    """Set when the provider ended the reply, and not the model.

    A move that can be read from such a reply is played. Otherwise the call counts as this fault.
    """
    has_finish_reason: bool = field(default=True, compare=False)
    """False if the server gave none, so that `stop` is only presumed."""


_NAME = "play"


class Shape(NamedTuple):
    by: Literal["json_schema", "tool"]
    schema: dict[str, Any]

    def arguments(self) -> dict[str, Any]:
        """For LiteLLM, which puts them in each provider's form."""
        if self.by == "json_schema":
            named = {"name": _NAME, "strict": True, "schema": self.schema}
            return {"response_format": {"type": "json_schema", "json_schema": named}}
        function = {
            "name": _NAME,
            "description": "Play one of the legal actions.",
            "strict": True,
            "parameters": self.schema,
        }
        # llama.cpp ignores a choice that names the tool.
        return {"tools": [{"type": "function", "function": function}], "tool_choice": "required"}
