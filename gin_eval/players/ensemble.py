"""`type: ensemble`: several players in one seat, who vote or share out the phases."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from gin_eval.cassettes.calls import Call, ModelRequest
from gin_eval.cassettes.questions import Question
from gin_eval.common.settings import SettingError, unknown
from gin_eval.games.protocol import Game, View
from gin_eval.players.protocol import Decision, Name, Player, PlayerSpec, Seat, Vote
from gin_eval.players.registry import player_spec
from gin_eval.providers.endpoint import AgentEndpoint, Endpoint

MAX_MEMBERS = 25


def _member(written: Any) -> PlayerSpec:
    if isinstance(written, dict) and "id" in written:
        written = {"name": written["id"], **written}  # As an identity stores it.
    member = player_spec(written)
    if member.is_person or isinstance(member, EnsembleSpec):
        raise SettingError("a member is a model, an agent or a bot", "type")
    return member


Member = Annotated[PlayerSpec, PlainValidator(_member)]
Voters = Annotated[
    list[Name],
    Field(min_length=1),
    BeforeValidator(lambda written: [written] if isinstance(written, str) else written),
]


class EnsembleSpec(PlayerSpec):
    members: list[Member] = Field(min_length=2, max_length=MAX_MEMBERS)
    phases: dict[str, Voters] = Field(default={})
    """Who decides in a phase, by name or id. In any other phase, all vote."""

    @model_validator(mode="after")
    def _members_are_told_apart(self) -> Self:
        for index, member in enumerate(self.members):
            for key in ("name", "id"):
                value = getattr(member, key)
                if self._known[value] is not member:
                    raise SettingError(f"{value!r} names two members", "members", index, key)
        for phase, names in self.phases.items():
            for name in names:
                if name not in self._known:
                    raise SettingError(unknown("member", name, self._known), "phases", phase)
        return self

    @cached_property
    def _known(self) -> dict[str, PlayerSpec]:
        """By name and by id. The first keeps a word, so that the later one is found at fault."""
        known: dict[str, PlayerSpec] = {}
        for member in self.members:
            known.setdefault(member.name, member)
            known.setdefault(member.id, member)
        return known

    def voters(self, phase: str) -> list[str]:
        """Their ids, in the order that settles a tie."""
        names = self.phases.get(phase) or [member.id for member in self.members]
        return list(dict.fromkeys(self._known[name].id for name in names))

    @property
    def is_recorded(self) -> bool:
        return any(member.is_recorded for member in self.members)

    @property
    def explains(self) -> bool:
        return any(member.explains for member in self.members)

    def behaviour(self) -> dict[str, Any]:
        phases = {phase: self.voters(phase) for phase in sorted(self.phases)}
        members = [member.identity() for member in self.members]
        return {"members": members} | ({"phases": phases} if phases else {})

    def endpoints(self) -> Sequence[Endpoint]:
        endpoints = []
        for member in self.members:
            for endpoint in member.endpoints():
                endpoints.append(self.on_behalf(endpoint, member))
        return endpoints

    def agents(self) -> Sequence[AgentEndpoint]:
        agents = []
        for member in self.members:
            for agent in member.agents():
                name = f"{self.name}: {agent.player}"
                agents.append(replace(agent, player=name, idle_phases=self._idle_phases(member)))
        return agents

    def _idle_phases(self, member: PlayerSpec) -> tuple[str, ...]:
        return tuple(phase for phase in self.phases if member.id not in self.voters(phase))

    def on_behalf(self, endpoint: Endpoint, member: PlayerSpec) -> Endpoint:
        """A member's calls are kept apart from those of the same model playing alone."""
        return replace(
            endpoint,
            player=f"{self.name}: {endpoint.player}",
            id=f"{self.id}/{endpoint.id}",
            idle_phases=self._idle_phases(member),
        )

    def fitted_to(self, game: Game[Any]) -> "EnsembleSpec":
        for phase in self.phases:
            if game.phases and phase not in game.phases:
                raise SettingError(unknown("phase", phase, game.phases), "phases", phase)
        return self._with_each_member(lambda member: member.fitted_to(game))

    def with_files(self, folder: Path) -> "EnsembleSpec":
        return self._with_each_member(lambda member: member.with_files(folder))

    def source_files(self) -> Mapping[str, str]:
        files: dict[str, str] = {}
        for member in self.members:
            files.update(member.source_files())
        return files

    def _with_each_member(self, change: Callable[[PlayerSpec], PlayerSpec]) -> "EnsembleSpec":
        members = []
        for index, member in enumerate(self.members):
            try:
                members.append(change(member))
            except SettingError as problem:
                raise SettingError(str(problem), "members", index, *problem.at) from None
        return self.model_copy(update={"members": members})

    def sit(self, seat: Seat) -> Player:
        return EnsemblePlayer(self, seat)


class EnsemblePlayer:
    def __init__(self, spec: EnsembleSpec, seat: Seat) -> None:
        self._spec = spec
        self._members = {m.id: (m.name, m.sit(self._seat_of(m, seat))) for m in spec.members}

    def _seat_of(self, member: PlayerSpec, seat: Seat) -> Seat:
        async def ask(request: ModelRequest | Question) -> Call:
            # Members answer in any order, so each needs a channel of its own.
            channel = f"{request.channel}/{member.id}"
            if isinstance(request, Question):
                return await seat.ask(replace(request, channel=channel))
            endpoint = self._spec.on_behalf(request.endpoint, member)
            return await seat.ask(replace(request, channel=channel, endpoint=endpoint))

        return replace(seat, ask=ask)

    async def decide(self, view: View) -> Decision:
        voters = [self._members[id] for id in self._spec.voters(view.phase)]
        # If one member's call fails, the others' are still paid for: wait until they are recorded.
        asked = (player.decide(view) for _, player in voters)
        results = await asyncio.gather(*asked, return_exceptions=True)
        votes = []
        calls: list[Call] = []
        for (name, _), result in zip(voters, results, strict=True):
            if isinstance(result, BaseException):
                raise result
            votes.append(Vote(name, result))
            calls += result.calls
        return _winner([vote.decision for vote in votes])._replace(calls=calls, votes=votes)


def _winner(decisions: list[Decision]) -> Decision:
    """A tie goes to the earliest voter. One who gave up abstains, unless all did."""
    cast = [decision for decision in decisions if not decision.given_up] or decisions[-1:]
    moves = [decision.move for decision in cast]
    move = max(moves, key=moves.count)
    backers = [decision for decision in cast if decision.move == move]
    # The winning move is shown with a reason if any of its backers gave one.
    return max(backers, key=lambda backer: (bool(backer.reason), backer.reason is not None))
