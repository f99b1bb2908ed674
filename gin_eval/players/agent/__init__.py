"""`type: agent`: a Python function of the user's, whose decisions are recorded.

Replay uses those decisions, and neither imports nor runs the function. So an agent may be random.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pydantic import Field, JsonValue, PrivateAttr

from gin_eval.cassettes.calls import Call, Message, usage_of
from gin_eval.cassettes.questions import Question
from gin_eval.common.secret_settings import options_without_secrets
from gin_eval.common.secrets import worth_hiding
from gin_eval.common.settings import SettingError, Settings
from gin_eval.games.protocol import Game, View
from gin_eval.migrations.bindings import note_agent
from gin_eval.players.agent.chance import AgentChance
from gin_eval.players.agent.code import AgentCode, find_code
from gin_eval.players.chances import Chances, HarnessConfig
from gin_eval.players.conversation import Conversation
from gin_eval.players.prompts import WithPrompts
from gin_eval.players.protocol import Decision, Name, Player, PlayerSpec, Seat
from gin_eval.providers.config import LlmConfig
from gin_eval.providers.endpoint import AgentEndpoint, Endpoint, Limits, Revision
from gin_eval.providers.prices import Price

MAX_MODELS = 25


class AgentModel(Settings):
    """A model that an agent may ask."""

    llm_config: LlmConfig
    revision: Revision = None
    price: Price | None = None
    limits: Limits = Limits()

    def behaviour(self) -> dict[str, Any]:
        revision = {"revision": self.revision} if self.revision else {}
        return {"llm_config": self.llm_config.behaviour(), **revision}


class AgentSpec(WithPrompts, PlayerSpec):
    agent: str
    """`file.py:function` from the eval file's folder, or `package.module:function`."""
    revision: Revision = None
    """For changes that the file does not show."""
    models: dict[Name, AgentModel] = Field(default={}, max_length=MAX_MODELS)
    options: dict[str, JsonValue] = Field(default={})
    harness_config: HarnessConfig = HarnessConfig()
    limits: Limits = Limits()
    """On the calls of its function, for an agent with a client of its own."""

    _code: AgentCode | None = PrivateAttr(None)
    """None if this was made from a stored identity, which is enough to replay it."""

    def with_files(self, folder: Path) -> "AgentSpec":
        code = find_code(self.agent, folder)
        if not code.source_files and not self.revision:
            raise SettingError(
                "an agent outside the project needs a `revision`, since edits to it cannot be seen",
                "agent",
            )
        # Named by its text and not its path, so an edit makes a new player and a move does not.
        spec = super().with_files(folder).model_copy(update={"agent": code.identity})
        spec._code = code
        note_agent(self.id, code.identity_without_modules, code.identity)
        return spec

    def source_files(self) -> Mapping[str, str]:
        return self._code.source_files if self._code else {}

    def behaviour(self) -> dict[str, Any]:
        settings = {
            "agent": self.agent,
            "revision": self.revision,
            "models": {name: model.behaviour() for name, model in self.models.items()},
            "options": options_without_secrets(self.options, set()),
            "harness_config": self.harness_config.changed(),
            "prompts": self.prompts.changed(),
        }
        return {key: value for key, value in settings.items() if value}

    @cached_property
    def endpoints_by_name(self) -> dict[str, Endpoint]:
        endpoints = {}
        for name, model in self.models.items():
            player, id = f"{self.name}: {name}", f"{self.id}/{name}"
            endpoints[name] = Endpoint(player, id, model.llm_config, model.price, model.limits)
        return endpoints

    def endpoints(self) -> Sequence[Endpoint]:
        return list(self.endpoints_by_name.values())

    def agents(self) -> Sequence[AgentEndpoint]:
        return [AgentEndpoint(self.name, self.id, self.limits, bool(self.models))]

    @property
    def is_recorded(self) -> bool:
        return True

    def fitted_to(self, game: Game[Any]) -> "AgentSpec":
        self.harness_config.check_against(game)
        return self

    def sit(self, seat: Seat) -> Player:
        return AgentPlayer(self, self._code, seat)


class AgentPlayer:
    def __init__(self, spec: AgentSpec, code: AgentCode | None, seat: Seat) -> None:
        self._spec = spec
        self._code = code
        self._seat = seat
        self._prompts = spec.prompts_over(seat.prompts, seat.game)
        self._chances = Chances(spec.harness_config, seat, spec.id)
        self._memory: dict[str, Any] = {}

    async def decide(self, view: View) -> Decision:
        conversation = Conversation(self._seat.game, self._prompts, view)
        return await self._chances.decide(view, conversation, partial(self._ask, view))

    async def _ask(self, view: View, messages: list[Message], limit_ms: int) -> Call:
        answer = partial(self._run_agent, limit_ms, [])
        question = Question(str(self._seat.index), self._spec.id, messages, view, answer)
        call = await self._seat.ask(replace(question, may_spend=True))
        # Always from the recorded call, so that a resumed game goes on as an unbroken one would.
        self._memory = (call.details or {}).get("memory", {})
        return self._with_inner_calls(call)

    async def _run_agent(self, limit_ms: int, paid_for: list[Call], question: Question) -> Call:
        """`paid_for` gains its models' replies, so that no later try at this chance buys them."""
        spec = self._spec
        assert self._code is not None  # Only an eval file's players are ever played live.
        secrets: set[str] = set()
        options_without_secrets(spec.options, secrets)
        given = spec.name, spec.endpoints_by_name, self._seat, question, limit_ms
        while True:
            chance = AgentChance(*given, worth_hiding(secrets), paid_for)
            try:
                call = await chance.take(self._code, self._memory, spec.options)
            finally:
                paid_for += chance.replies
            if call:
                return call

    def _with_inner_calls(self, decision: Call) -> Call:
        """The chance as one call, whose tokens and cost are those of all that it asked."""
        inner = decision.inner_calls
        usage = usage_of([decision, *inner])
        shown = []
        for call in inner:
            details = call.details or {}
            if details["model"] is None:  # A cost that it reported.
                continue
            shown.append(
                {
                    "model": details["model"],
                    "sent": call.sent,
                    "reply": details["message"],
                    "failure": call.failure,
                    "latency_ms": call.latency_ms,
                    "tokens": call.tokens.model_dump(),
                    "cost_usd": call.cost_usd,
                }
            )
        # With several models, a different one answering is no sign that a model has changed.
        reported = [call.model for call in inner if call.model and len(self._spec.models) == 1]
        totals = {
            "tokens": usage.tokens,
            "cost_usd": usage.cost_usd,
            "fake": usage.fake,
            "model": reported[-1] if reported else None,
            "details": {"memory": self._memory, "calls": shown},
        }
        return decision.model_copy(update=totals)
