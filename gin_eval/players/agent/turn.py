"""The names that an agent's own code sees: its turn, a model's reply, and a passing fault."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from gin_eval.games.protocol import Action


@dataclass(frozen=True)
class AgentReply:
    """What `turn.ask` gives."""

    text: str
    tool_calls: list[dict[str, Any]]
    """In OpenAI's form: each has an `id`, and a `function` with `name` and `arguments`."""
    message: dict[str, Any]
    """The whole reply, to add to the messages of a further call."""

    def __await__(self) -> Generator[None, None, "AgentReply"]:
        """A plain `def`, whose `ask` blocks, may hand its turn on to code that awaits."""
        yield from ()
        return self


@dataclass
class Turn:
    """All that an agent is given. It holds copies of what its seat may see, and nothing else."""

    view: dict[str, Any]
    legal_actions: list[Action]
    messages: list[dict[str, Any]]
    """What a model would be sent, with feedback after a failed chance."""
    memory: dict[str, Any]
    """JSON that lasts for the game."""
    options: dict[str, Any]
    ask: Callable[..., Any]
    """`ask(model, messages, **keywords)` gives an AgentReply. Await it in an `async def`."""
    spend: Callable[[float], None]
    """Reports a cost of the agent's own, in US dollars."""


class RetryableError(Exception):
    """Raised by an agent for a passing fault of its own client, such as a timeout or an HTTP 429.

    The function is called again after at least `retry_after` seconds, and loses no chance.
    """

    def __init__(self, message: object = "", retry_after: float | None = None) -> None:
        is_seconds = isinstance(retry_after, int | float) and 0 <= retry_after < math.inf
        if retry_after is not None and not is_seconds:
            raise ValueError("retry_after is a number of seconds, 0 or more")
        super().__init__(message)
        self.retry_after = retry_after
