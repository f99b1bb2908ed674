"""What the fake provider is asked, what it answers, and how it can be told to misbehave."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from gin_eval.common.errors import GinEvalError

WireFormat = Literal["openai", "responses", "anthropic", "gemini"]
Body = dict[str, Any]


@dataclass(frozen=True)
class Behaviour:
    latency: float = 0.0
    """Seconds that each answer takes."""
    failure_rate: float = 0.0
    """The share of requests that get a 429, 500 or 503, a dropped connection or half a body."""
    bad_reply_rate: float = 0.0
    """The share of prompts that get no legal action. A prompt always gets the same reply."""
    slots: int | None = None
    """Requests served at once, while the rest queue. None is no limit."""
    key: str | None = field(default=None, repr=False)
    """The key that requests must carry. None accepts any."""
    seed: int = 0
    """Decides which requests fail."""
    retry_after: float = 1.0
    """The seconds that a 429 asks for."""

    def __post_init__(self) -> None:
        for name in ("failure_rate", "bad_reply_rate"):
            if not 0 <= getattr(self, name) <= 1:
                raise GinEvalError(f"{name} must be from 0 to 1.")
        for name in ("latency", "retry_after"):
            if not 0 <= getattr(self, name) < float("inf"):
                raise GinEvalError(f"{name} must be 0 or more seconds.")
        if self.slots is not None and self.slots < 1:
            raise GinEvalError("slots must be 1 or more.")


@dataclass(frozen=True)
class Request:
    model: str
    messages: list[dict[str, str]]
    """`role` and `content`, in OpenAI's form whatever the wire format."""
    wire_format: WireFormat
    key: str | None
    body: dict[str, Any]
    """As it was sent."""
    schema: dict[str, Any] | None = None
    """What the reply is to be held to."""
    tool: str | None = None
    """The name of the tool that takes the reply, if it is not to be text."""
    stream: bool = False

    @property
    def prompt(self) -> str:
        """The last user message."""
        return next((m["content"] for m in reversed(self.messages) if m["role"] == "user"), "")


@dataclass(frozen=True)
class Answer:
    """What a script plants. `Answer()` plays as usual."""

    text: str | None = None
    """The reply, or an error's message. None is the usual one."""
    finish_reason: str = "stop"
    """`stop`, `length` and `content_filter` are put in each format's words; others go as given.

    `declined` is the model's own refusal.
    """
    delay: float | None = None
    """Seconds, in place of the behaviour's latency."""
    status: int = 200
    retry_after: float | None = None
    body: dict[str, Any] | str | None = None
    """A whole response body, sent as it is."""
    fault: Literal["drop", "cut_off", "stall"] | None = None
    """Close the connection before the response or partway through it, or fall silent partway."""
    gzip: bool = False
    thinking: float = 0.0
    """Seconds of reasoning: a stream keeps sending it, and any other response is silent."""
    quirk: str | None = None
    """The name of a response in `QUIRKS`."""
    model: str | None = None
    """The model that the response names. None is the one asked for."""
    cached_tokens: int = 0
    """The part of the prompt that was read from the cache."""
    cache_write_tokens: int = 0
    """The part of the prompt that was written to the cache."""
    reasoning_tokens: int = 0
    """Output that is billed on top of the text."""
    service_tier: str | None = None
    """The tier that served the request. None is the one asked for."""
    cost_usd: float | None = None
    """What the call costs, whatever its tokens. OpenAI's formats report it as `usage.cost`."""


Script = Callable[[Request], Answer | None]
"""None plays as usual. It runs on the server's thread, so to be slow, set `delay`; never sleep."""
