"""A game as a job: what decides it, the play loop, and what comes out."""

import asyncio
from collections.abc import Coroutine, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, NamedTuple, TypeVar

from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.format import Identity
from gin_eval.cassettes.questions import Ask
from gin_eval.cassettes.spellings import earlier_spelling
from gin_eval.cassettes.store import CassetteStore, stem_of
from gin_eval.common.errors import GinEvalError
from gin_eval.common.naming import digest
from gin_eval.engine.job import Job, Unit, Workload
from gin_eval.engine.table import Table
from gin_eval.games.protocol import Action, Claim, Forfeit, Outcome, Step, View
from gin_eval.players.protocol import Decision, Player, PlayerSpec, Seat
from gin_eval.providers.endpoint import Endpoint

T = TypeVar("T")


class Move(NamedTuple):
    seat: int
    view: View
    decision: Decision

    @property
    def action(self) -> Action | None:
        """None if the move was forfeited."""
        return None if isinstance(self.decision.move, Forfeit) else self.decision.move


class Grade(NamedTuple):
    loss: float
    best: Action


class Scores(NamedTuple):
    """What a judge made of one seat's reasons."""

    judge: str
    settings: dict[str, Any]
    calls: Mapping[int, Call]
    """By the move's index. A call's `action` is the score and the comment, if it gave them."""


# Python 3.11's asyncio.run takes the repr of its result, which would spell out every view.
@dataclass(frozen=True, repr=False)
class PlayedGame:
    plan: "GamePlan"
    moves: list[Move]
    outcome: Outcome
    forfeited_by: list[int]
    grades: Mapping[int, Grade] | None = None
    """By the move's index, once the game has been graded."""
    judged: Mapping[int, Scores] = field(default_factory=dict)
    """By seat."""

    @cached_property
    def steps(self) -> list[Step]:
        """The moves as a game is told of them, with nothing of players or calls."""
        steps = []
        for move in self.moves:
            seat, view, decision = move
            failures = []
            for call in decision.calls:
                if call.failure:
                    failures.append(call.failure)
            steps.append(Step(seat, view, move.action, tuple(failures), decision.given_up))
        return steps

    @cached_property
    def claims(self) -> dict[int, Sequence[Claim]]:
        """By the index of each move that has a reason, the checked statements in it."""
        game = self.plan.table.game
        claims = {}
        for index, move in enumerate(self.moves):
            if move.decision.reason:
                assert move.action is not None
                claims[index] = game.check_reason(move.decision.reason, move.view, move.action)
        return claims


@dataclass(frozen=True, eq=False)
class GamePlan(Job[PlayedGame]):
    """Everything that decides a game, short of the models' replies."""

    unit = Unit("game", "played")

    table: Table
    seed: int
    players: tuple[PlayerSpec, PlayerSpec]
    recorded_id: str | None = None
    """Set by `as_recorded`."""

    @cached_property
    def identity(self) -> Identity:
        return {
            "game": self.table.game_name,
            **self.table.conditions.model_dump(exclude_defaults=True),
            "seed": self.seed,
            "seats": [player.identity() for player in self.players],
        }

    @cached_property
    def id(self) -> str:
        return self.recorded_id or digest(self.identity)

    @cached_property
    def stem(self) -> PurePosixPath:
        return stem_of(self.identity, earlier_spelling(self.identity, self.endpoints))

    @cached_property
    def endpoints(self) -> list[Endpoint]:
        first, second = self.players
        return [*first.endpoints(), *second.endpoints()]

    @cached_property
    def is_recorded(self) -> bool:
        return any(player.is_recorded for player in self.players)

    @property
    def kind(self) -> str:
        return self.table.key

    def workload(self, endpoint: Endpoint) -> Workload:
        return self.table.workload(endpoint)

    def missing(self, store: CassetteStore) -> GinEvalError:
        return store.missing(self.identity)

    async def run(self, ask: Ask, store: CassetteStore) -> PlayedGame:
        return await play(self.as_recorded(store), ask)

    def as_recorded(self, store: CassetteStore) -> "GamePlan":
        """With the `id` of its record: a game under an earlier spelling keeps the id it had."""
        if not self.is_recorded:
            return self
        stored_id = store.stored(self.stem).name.rpartition("-")[2]
        return self if stored_id == self.id else replace(self, recorded_id=stored_id)


async def play(plan: GamePlan, ask: Ask) -> PlayedGame:
    """The same loop serves whether replies come from a provider or from a cassette."""
    game = plan.table.game
    players = []
    for index, spec in enumerate(plan.players):
        players.append(spec.sit(Seat(game, plan.seed, index, plan.table.prompts, ask)))
    # Tasks cost time, and gain it only where two models can think at once.
    at_once = all(spec.endpoints() for spec in plan.players)
    state = game.start(plan.seed)
    moves: list[Move] = []
    forfeited_by: list[int] = []
    while not forfeited_by and (seats := state.to_move()):
        if len(seats) > 1 and at_once:
            turn = await all_of(_move(seat, players[seat], state.view(seat)) for seat in seats)
        else:
            turn = []
            for seat in seats:
                turn.append(await _move(seat, players[seat], state.view(seat)))
        chosen = {}
        for move in turn:
            chosen[move.seat] = move.decision.move
            if move.decision.loses_game:
                forfeited_by.append(move.seat)
        state.play(chosen)
        moves += turn
    outcome = state.outcome()
    if forfeited_by:
        outcome = replace(outcome, winner=1 - forfeited_by[0] if len(forfeited_by) == 1 else None)
    return PlayedGame(plan, moves, outcome, forfeited_by)


async def _move(seat: int, player: Player, view: View) -> Move:
    if len(view.legal_actions) == 1:
        return Move(seat, view, Decision(view.legal_actions[0]))
    return Move(seat, view, await player.decide(view))


async def all_of(decisions: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Run them at once. If one fails, the others are still paid for, so they get to finish."""
    results = []
    for result in await asyncio.gather(*decisions, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results
