"""`type: human`: a person, who plays with `gin-eval play` and is replayed everywhere else."""

from typing import ClassVar

from gin_eval.cassettes.questions import Question
from gin_eval.games.protocol import View
from gin_eval.players.conversation import Conversation
from gin_eval.players.protocol import Decision, Player, PlayerSpec, Seat


class HumanSpec(PlayerSpec):
    is_person: ClassVar[bool] = True

    def sit(self, seat: Seat) -> Player:
        return HumanPlayer(self.id, seat)


class HumanPlayer:
    def __init__(self, id: str, seat: Seat) -> None:
        self._id = id
        self._seat = seat

    async def decide(self, view: View) -> Decision:
        seat = self._seat
        messages = Conversation(seat.game, seat.prompts, view).messages
        question = Question(str(seat.index), self._id, messages, view, seat.ask_person)
        call = await seat.ask(question)
        assert call.action is not None  # A slip is never recorded.
        return Decision(call.action, [call])
