"""A question that no provider answers, but a person or an agent. It is recorded as a call."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from gin_eval.cassettes.calls import Call, Message, ModelRequest, Reading
from gin_eval.common.errors import UnfinishedError
from gin_eval.common.naming import digest
from gin_eval.games.protocol import View

HUMAN = "human"
"""A person's `type` of player."""


@dataclass(frozen=True)
class Question:
    channel: str
    player: str
    """The id of the person or the agent."""
    messages: list[Message]
    """What a model in this seat would be sent."""
    view: View
    answer: "Answerer"
    """Asked only if no answer is recorded."""
    may_spend: bool = False
    """Answering it may cost money that no provider of ours bills."""
    is_receipt: bool = False
    """It only records such a cost, which is already spent, on the way to a decision."""
    costs_money: bool = False
    """Earlier answers did, so a late one is waited for, to learn its cost."""
    charge_late: Callable[[float], None] | None = None
    """Takes a cost that is reported after the answer, when no recording can hold it any more."""

    @property
    def asker(self) -> str:
        return self.player

    @cached_property
    def hash(self) -> str:
        return digest(self.messages)

    def answered(
        self,
        text: str | None,
        reading: Reading,
        seconds: float,
        *,
        charged_ms: int = 0,
        cost_usd: float | None = 0.0,
        details: dict[str, Any] | None = None,
    ) -> Call:
        call = Call(
            channel=self.channel,
            player=self.player,
            request_hash=self.hash,
            sent=self.messages,
            at=datetime.now(UTC).isoformat(timespec="seconds"),
            text=text,
            **reading._asdict(),
            latency_ms=round(seconds * 1000),
            charged_ms=charged_ms,
            cost_usd=cost_usd,
            details=details,
            litellm="",
        )
        return call.model_copy(update={"checksum": call.expected_checksum()})


class AgentFaultError(Exception):
    """An agent gave no answer through a passing fault, and is to be asked again."""

    def __init__(self, message: str, retry_after: float, cost_is_known: bool) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.cost_is_known = cost_is_known
        """The try cost what the agent reported, and no more."""


Answerer = Callable[[Question], Awaitable[Call]]


async def nobody_at_the_keyboard(question: Question) -> Call:
    raise UnfinishedError(f"{question.player} is a person, who plays with `gin-eval play`.")


Ask = Callable[[ModelRequest | Question], Awaitable[Call]]
"""Gives the call that answers a request: from the recording, or else a new one."""
