"""A decision's chances and time limits, which are the same for a model and for an agent."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal

from pydantic import Field, field_validator

from gin_eval.cassettes.calls import TIMED_OUT, Call, Message
from gin_eval.common.randomness import Rng
from gin_eval.common.settings import SettingError, Settings
from gin_eval.games.protocol import Forfeit, Game, View
from gin_eval.players.conversation import Conversation
from gin_eval.players.protocol import Decision, Seat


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

    def check_against(self, game: Game[Any]) -> None:
        if self.on_failure == "random_move" and not game.allows_random_move:
            raise SettingError(
                f"a random move is a good one in {game.title}, so failing would pay. "
                "Use forfeit or forfeit_game.",
                "harness_config",
                "on_failure",
            )


class Chances:
    """Of one player in one game."""

    def __init__(self, harness: HarnessConfig, seat: Seat, player_id: str) -> None:
        self._harness = harness
        self._rng = Rng("random_move", seat.seed, player_id, seat.index)

    async def decide(
        self,
        view: View,
        conversation: Conversation,
        ask: Callable[[list[Message], int], Awaitable[Call]],
    ) -> Decision:
        """`ask` takes one chance, given the messages and a time limit in milliseconds."""
        harness = self._harness
        calls: list[Call] = []
        time_left = harness.total_turn_timeout_ms
        while len(calls) < harness.max_retries and time_left > 0:
            limit = harness.retry_timeout_ms if calls else harness.turn_timeout_ms
            call = await ask(conversation.messages, min(limit, time_left))
            calls.append(call)
            if call.action is not None:
                return Decision(call.action, calls)
            time_left -= call.charged_ms
            conversation.add_feedback(call.text, call.message or "")
        if harness.on_failure == "random_move":
            return Decision(self._rng.choice(view.legal_actions), calls, given_up=True)
        forfeit = Forfeit.TIMEOUT if calls[-1].failure == TIMED_OUT.failure else Forfeit.ERROR
        loses_game = harness.on_failure == "forfeit_game"
        return Decision(forfeit, calls, given_up=True, loses_game=loses_game)
