"""A request to a model, and the call that is recorded for it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from gin_eval.common.json_values import json_object
from gin_eval.common.naming import digest, digest_of_messages
from gin_eval.games.protocol import Action
from gin_eval.migrations.identities import first_checksum
from gin_eval.migrations.reports import FIRST_READER
from gin_eval.providers.endpoint import Endpoint
from gin_eval.providers.reply import Shape
from gin_eval.results.usage import Tokens, Usage, total_cost, total_tokens

Message = dict[str, Any]
"""In OpenAI's form. Only an agent sends more than a `role` and a text as its `content`."""


class Reading(NamedTuple):
    """What a reply came to: a legal action, or a class of failure and its explanation."""

    action: Action | None = None
    failure: str | None = None
    message: str | None = None
    reader: int | None = None
    """The version of the reader of moves, if that is what read it."""


TIMED_OUT = Reading(failure="timeout", message="No reply arrived within the time limit.")


@dataclass(frozen=True)
class ModelRequest:
    channel: str
    """Who asks, such as a seat. Each channel replays in its own order."""
    endpoint: Endpoint
    messages: list[Message]
    time_limit_ms: int
    read: Callable[[str | None, str | None], Reading]
    """Reads a reply's text and finish reason. Replay uses the recorded reading instead."""
    shape: Shape | None = None
    inner_model: str | None = None
    """For a call that an agent makes on its way to a decision, the model's name in the agent."""
    keywords: dict[str, Any] | None = None
    """Such a call's further arguments for LiteLLM."""

    def within(self, seconds: float) -> "ModelRequest":
        return replace(self, time_limit_ms=max(round(seconds * 1000), 1))

    @property
    def asker(self) -> str:
        return self.endpoint.player

    @property
    def hash(self) -> str:
        if self.inner_model:
            return digest([self.messages, self.inner_model, self.keywords])
        if self.shape:
            return digest([self.messages, self.shape])
        return digest_of_messages(self.messages)


class Call(BaseModel, frozen=True):
    """The outcome of one chance. The provider's faults on the way to it are not recorded."""

    channel: str
    player: str
    """The id of the model that was asked."""
    request_hash: str
    sent: list[Message]
    """The last message; in a channel's first call, all of them. They explain a mismatch."""
    at: str
    text: str | None = None
    finish_reason: str | None = None
    action: Action | None = None
    failure: str | None = None
    message: str | None = None
    reader: int | None = None
    """The version of the reader of moves. Version 1 left no stamp."""
    latency_ms: int
    charged_ms: int
    """The part of the latency that counts against the player's time."""
    tokens: Tokens = Tokens()
    price: dict[str, float] | None = None
    cost_usd: float | None
    model: str | None = None
    fingerprint: str | None = None
    fake: bool = False
    litellm: str
    details: dict[str, Any] | None = None
    """Of an agent's decision, its `memory`. Of an inner call, its `model` and whole `message`.

    A cost that an agent reported is an inner call whose `model` is None.
    """
    checksum: str = ""
    inner_calls: Sequence["Call"] = Field(default=(), exclude=True)
    """Those that led to an agent's decision. They are stored before it, and playback adds them."""

    @property
    def is_inner(self) -> bool:
        return self.details is not None and "model" in self.details

    @property
    def is_receipt(self) -> bool:
        """It only records a cost that an agent reported."""
        return self.details == {"model": None}

    def expected_checksum(self) -> str:
        """Covers every field, so that no edit passes for what the provider said or charged.

        `request_hash` stands for `sent`, which a journal shortens and replay compares anyway.
        The list is part of format version 3: to add to it is to make a new version. For a call
        with no `reader`, it is also version 2's.
        """
        tokens = self.tokens
        return digest(
            [
                [self.channel, self.player, self.request_hash, self.at],
                [self.text, self.finish_reason, self.action, self.failure, self.message],
                [self.latency_ms, self.charged_ms],
                [tokens.input, tokens.output, tokens.cached, tokens.reasoning],
                [self.price, self.cost_usd],
                [self.model, self.fingerprint, self.fake, self.litellm],
                *([] if self.details is None else [self.details]),
                *([] if self.reader is None else [self.reader]),
            ]
        )

    def checksum_in(self, format_version: int) -> str:
        """The file's version alone picks the rule, so that no call can pass for an older one."""
        if format_version == 1:
            return first_checksum(vars(self))
        return self.expected_checksum()


def usage_of(calls: Sequence[Call]) -> Usage:
    failures: Counter[str] = Counter()
    models, readers = set(), set()
    for call in calls:
        if call.failure:
            failures[call.failure] += 1
        if call.model:
            models.add(call.model)
        if call.reader is not None:
            readers.add(call.reader)
        elif call.text is not None and not call.is_inner:
            # The versions agree on a legal action with no word around it.
            is_bare_action = not call.failure and json_object(call.text)
            if not is_bare_action:
                readers.add(FIRST_READER)
    return Usage(
        fake=any(call.fake for call in calls),
        calls=len(calls),
        failures=dict(sorted(failures.items())),
        tokens=total_tokens(call.tokens for call in calls),
        cost_usd=total_cost(call.cost_usd for call in calls),
        latency_ms=sum(call.latency_ms for call in calls),
        reported_models=sorted(models),
        readers=sorted(readers),
    )


def replies_digest(calls: Iterable[Call]) -> str:
    """Equal for two recordings of a game that hold the same replies."""
    in_order = sorted((call for call in calls if not call.is_inner), key=lambda call: call.channel)
    return digest([[call.text, call.action, call.failure] for call in in_order])
