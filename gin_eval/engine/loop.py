"""The play loop. It is the same whether replies come from a provider or from a cassette."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from gin_eval.cassettes.calls import Ask, Call
from gin_eval.cassettes.questions import AskPerson, nobody_at_the_keyboard
from gin_eval.engine.plan import GamePlan
from gin_eval.games.protocol import Action, Forfeit, Outcome, View
from gin_eval.players.protocol import Decision, Player, Seat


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


class Judged(NamedTuple):
    name: str
    settings: dict[str, Any]
    calls: Mapping[int, Call]
    """By the move's index. A call's `action` is the score and the comment, if it gave them."""


# Python 3.11's asyncio.run takes the repr of its result, which would spell out every view.
@dataclass(frozen=True, repr=False)
class PlayedGame:
    plan: GamePlan
    moves: list[Move]
    outcome: Outcome
    forfeited_by: list[int]
    grades: Mapping[int, Grade] | None = None
    """By the move's index, once the game has been graded."""
    judged: Mapping[int, Judged] = field(default_factory=dict)
    """By seat."""


async def play(
    plan: GamePlan, ask: Ask, ask_person: AskPerson = nobody_at_the_keyboard
) -> PlayedGame:
    game = plan.table.game
    players = [
        spec.sit(Seat(game, plan.seed, index, plan.table.prompts, ask, ask_person))
        for index, spec in enumerate(plan.players)
    ]
    state = game.start(plan.seed)
    moves: list[Move] = []
    forfeited_by: list[int] = []
    while not forfeited_by and (seats := state.to_move()):
        asked = [(seat, players[seat], state.view(seat)) for seat in seats]
        # The keyboard blocks the loop, so no call may be in flight while a person thinks.
        if len(asked) > 1 and len(plan.endpoints) > 1 and not plan.has_person:
            turn = await _move_at_once(asked)
        else:
            turn = [await _move(*one) for one in asked]
        state.play({move.seat: move.decision.move for move in turn})
        moves += turn
        forfeited_by = [move.seat for move in turn if move.decision.loses_game]
    outcome = state.outcome()
    if forfeited_by:
        outcome = replace(outcome, winner=1 - forfeited_by[0] if len(forfeited_by) == 1 else None)
    return PlayedGame(plan, moves, outcome, forfeited_by)


async def _move(seat: int, player: Player, view: View) -> Move:
    actions = view.legal_actions
    return Move(seat, view, await player.decide(view) if len(actions) > 1 else Decision(actions[0]))


async def _move_at_once(asked: list[tuple[int, Player, View]]) -> list[Move]:
    # If one seat's call fails, the other's is still paid for: wait until it is recorded.
    results = await asyncio.gather(*(_move(*one) for one in asked), return_exceptions=True)
    moves = []
    for result in results:
        if isinstance(result, BaseException):
            raise result
        moves.append(result)
    return moves
