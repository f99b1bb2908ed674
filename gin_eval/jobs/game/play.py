"""The play loop, and what comes out of it."""

import asyncio
from collections.abc import Coroutine, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.questions import Ask
from gin_eval.games.protocol import Action, Claim, Forfeit, Outcome, Step, View
from gin_eval.players.protocol import Decision, Player, Seat

if TYPE_CHECKING:
    from gin_eval.jobs.game.plan import GamePlan

T = TypeVar("T")


class Move(NamedTuple):
    seat: int
    view: View
    decision: Decision

    @property
    def action(self) -> Action | None:
        """None if the move was forfeited."""
        return None if isinstance(self.decision.move, Forfeit) else self.decision.move


class MoveGrade(NamedTuple):
    loss: float
    best: Action


class JudgedSeat(NamedTuple):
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
    grades: Mapping[int, MoveGrade] | None = None
    """By the move's index, once the game has been graded."""
    judged: Mapping[int, JudgedSeat] = field(default_factory=dict)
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


async def play(plan: "GamePlan", ask: Ask) -> PlayedGame:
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
