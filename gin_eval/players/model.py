"""`type: llm`: a language model, with its chances and time limits."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, Literal, Self

from pydantic import model_validator

from gin_eval.cassettes.calls import Call, Message, ModelRequest, Reading
from gin_eval.common.settings import SettingError
from gin_eval.games.protocol import Game, View
from gin_eval.players.chances import Chances, HarnessConfig
from gin_eval.players.conversation import Conversation
from gin_eval.players.explanations import NOTE_TOKENS, REQUEST_TOKENS, read_reason, split_note
from gin_eval.players.prompts import WithPrompts
from gin_eval.players.protocol import Decision, Player, PlayerSpec, Seat
from gin_eval.players.replies import READER_VERSION, read_reply
from gin_eval.players.schema import reply_schema
from gin_eval.providers.config import LlmConfig
from gin_eval.providers.endpoint import Endpoint, Limits, Revision
from gin_eval.providers.prices import Price
from gin_eval.providers.reply import Shape

_CHARACTERS_PER_TOKEN = 4
_BROKEN_NOTE = Reading(
    None, "malformed", "Your note was not a valid JSON string. Escape any quotes inside it."
)


class ModelSpec(WithPrompts, PlayerSpec):
    llm_config: LlmConfig
    harness_config: HarnessConfig = HarnessConfig()
    revision: Revision = None
    """Tells apart models that are served under one name."""
    reply_format: Literal["text", "json_schema", "tool"] = "text"
    explain: bool = False
    memory: Literal["none", "notes"] = "none"
    """With `notes`, it writes itself a note with each move, and reads it at the next."""
    price: Price | None = None
    limits: Limits = Limits()

    @model_validator(mode="after")
    def _one_format(self) -> Self:
        if self.reply_format != "text" and self.llm_config.response_format:
            message = "`reply_format` sets the format of replies. Remove one of the two."
            raise SettingError(message, "llm_config", "response_format")
        return self

    @cached_property
    def endpoint(self) -> Endpoint:
        return Endpoint(
            self.name,
            self.id,
            self.llm_config,
            self.price,
            self.limits,
            added_tokens=self._added_tokens(),
            reply_format=self.reply_format,
        )

    def _added_tokens(self) -> int:
        """On the high side, since its own templates are counted on top of those they replace."""
        own = sum(len(text) for part, text in self.own_texts.items() if part != "feedback")
        notes = NOTE_TOKENS if self.memory == "notes" else 0
        return own // _CHARACTERS_PER_TOKEN + notes + (REQUEST_TOKENS if self.explain else 0)

    @property
    def explains(self) -> bool:
        return self.explain

    def behaviour(self) -> dict[str, Any]:
        settings = {
            "llm_config": self.llm_config.behaviour(),
            "harness_config": self.harness_config.changed(),
            "revision": self.revision,
            "reply_format": self.reply_format != "text" and self.reply_format,
            "explain": self.explain,
            "memory": self.memory != "none" and self.memory,
            "prompts": self.prompts.changed(),
        }
        return {key: value for key, value in settings.items() if value}

    def endpoints(self) -> Sequence[Endpoint]:
        return (self.endpoint,)

    def fitted_to(self, game: Game[Any]) -> "ModelSpec":
        self.harness_config.check_against(game)
        return self

    def sit(self, seat: Seat) -> Player:
        return ModelPlayer(self, seat)


class ModelPlayer:
    def __init__(self, spec: ModelSpec, seat: Seat) -> None:
        self._endpoint = spec.endpoint
        self._chances = Chances(spec.harness_config, seat, spec.id)
        self._format = spec.reply_format
        self._explain = spec.explain
        self._seat = seat
        self._prompts = spec.prompts_over(seat.prompts, seat.game)
        self._note = "" if spec.memory == "notes" else None

    async def decide(self, view: View) -> Decision:
        seat = self._seat
        read = partial(read_reply if self._note is None else _read_beside_note, seat.game, view)
        shape = self._shape(view)

        async def ask(messages: list[Message], limit_ms: int) -> Call:
            channel = str(seat.index)
            call = await seat.ask(
                ModelRequest(channel, self._endpoint, messages, limit_ms, read, shape)
            )
            return call if self._note is None else self._with_note(call)

        conversation = Conversation(seat.game, self._prompts, view, self._explain, self._note)
        decision = await self._chances.decide(view, conversation, ask)
        if self._explain and not decision.given_up:
            text = decision.calls[-1].text or ""
            if self._note is not None:
                text = split_note(text).rest or ""
            return decision._replace(reason=read_reason(text))
        return decision

    def _with_note(self, call: Call) -> Call:
        """A failed reply's note is dropped, since it tells of a move that was never made."""
        note = None if call.action is None else split_note(call.text or "").note
        if note is not None:
            self._note = note
        details = {**(call.details or {}), "memory": {"note": self._note}}
        return call.model_copy(update={"details": details})

    def _shape(self, view: View) -> Shape | None:
        if self._format == "text":
            return None
        schema = reply_schema(
            view.legal_actions, with_reason=self._explain, with_note=self._note is not None
        )
        return Shape(self._format, schema)


def _read_beside_note(
    game: Game[Any], view: View, text: str | None, finish_reason: str | None
) -> Reading:
    """The reader never sees the note, so no move that the note mentions can be played."""
    rest = split_note(text or "").rest
    if rest is None and finish_reason not in ("length", "content_filter"):
        return _BROKEN_NOTE._replace(reader=READER_VERSION)
    return read_reply(game, view, rest, finish_reason)
