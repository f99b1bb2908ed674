"""`type: llm`: a language model, with its chances and time limits."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from gin_eval.cassettes.calls import TIMED_OUT, Call, Request
from gin_eval.common.randomness import Rng
from gin_eval.common.settings import SettingError, Settings
from gin_eval.games.protocol import Forfeit, Game, View
from gin_eval.players.conversation import Conversation
from gin_eval.players.explanations import REQUEST_TOKENS, read_reason
from gin_eval.players.protocol import Decision, Player, PlayerSpec, Seat
from gin_eval.players.replies import read_reply
from gin_eval.players.schema import reply_schema
from gin_eval.providers.config import LlmConfig, by_value
from gin_eval.providers.endpoint import Endpoint, Limits
from gin_eval.providers.prices import Price
from gin_eval.providers.shape import Shape


class HarnessConfig(Settings):
    max_retries: int = Field(3, ge=0, le=100)
    """Chances in all for one decision; 0 counts as 1."""
    turn_timeout_ms: int = Field(120_000, gt=0)
    retry_timeout_ms: int = Field(120_000, gt=0)
    total_turn_timeout_ms: int = Field(200_000, gt=0)
    on_failure: Literal["forfeit", "forfeit_game", "random_move"] = "forfeit"

    @field_validator("max_retries")
    @classmethod
    def _at_least_one_chance(cls, chances: int) -> int:
        return max(chances, 1)


class ModelSpec(PlayerSpec):
    llm_config: LlmConfig
    harness_config: HarnessConfig = HarnessConfig()
    revision: str | None = None
    """Tells apart models that are served under one name."""
    reply_format: Literal["text", "json_schema", "tool"] = "text"
    explain: bool = False
    price: Price | None = None
    limits: Limits = Limits()

    @field_validator("revision")
    @classmethod
    def _by_its_value(cls, revision: str | None) -> str | None:
        return revision and by_value(revision)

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
            added_tokens=REQUEST_TOKENS if self.explain else 0,
            reply_format=self.reply_format,
        )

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
        }
        return {key: value for key, value in settings.items() if value}

    def endpoints(self) -> Sequence[Endpoint]:
        return (self.endpoint,)

    def fitted_to(self, game: Game[Any]) -> "ModelSpec":
        if self.harness_config.on_failure == "random_move" and not game.allows_random_move:
            raise SettingError(
                f"a random move is a good one in {game.title}, so failing would pay. "
                "Use forfeit or forfeit_game.",
                "harness_config",
                "on_failure",
            )
        return self

    def sit(self, seat: Seat) -> Player:
        return ModelPlayer(self, seat)


class ModelPlayer:
    def __init__(self, spec: ModelSpec, seat: Seat) -> None:
        self._endpoint = spec.endpoint
        self._harness = spec.harness_config
        self._format = spec.reply_format
        self._explain = spec.explain
        self._seat = seat
        self._rng = Rng("random_move", seat.seed, spec.id, seat.index)

    async def decide(self, view: View) -> Decision:
        seat, harness = self._seat, self._harness
        conversation = Conversation(seat.game, seat.prompts, view, self._explain)
        read = partial(read_reply, seat.game, view)
        shape = self._shape(view)
        calls: list[Call] = []
        time_left = harness.total_turn_timeout_ms
        while len(calls) < harness.max_retries and time_left > 0:
            limit = min(harness.retry_timeout_ms if calls else harness.turn_timeout_ms, time_left)
            call = await seat.ask(
                Request(str(seat.index), self._endpoint, conversation.messages, limit, read, shape)
            )
            calls.append(call)
            if call.action is not None:
                reason = read_reason(call.text or "") if self._explain else None
                return Decision(call.action, calls, reason=reason)
            time_left -= call.charged_ms
            conversation.add_feedback(call.text, call.message or "")
        return self._give_up(view, calls)

    def _shape(self, view: View) -> Shape | None:
        if self._format == "text":
            return None
        return Shape(self._format, reply_schema(view.legal_actions, with_reason=self._explain))

    def _give_up(self, view: View, calls: list[Call]) -> Decision:
        if self._harness.on_failure == "random_move":
            return Decision(self._rng.choice(view.legal_actions), calls, given_up=True)
        forfeit = Forfeit.TIMEOUT if calls[-1].failure == TIMED_OUT.failure else Forfeit.ERROR
        loses_game = self._harness.on_failure == "forfeit_game"
        return Decision(forfeit, calls, given_up=True, loses_game=loses_game)
