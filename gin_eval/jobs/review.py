"""A judge's review of one seat in a finished game.

A review has a cassette of its own beside the game's, so a judge can neither change nor re-buy a
game.
"""

import asyncio
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from gin_eval.cassettes.calls import Call, Message
from gin_eval.cassettes.format import Identity
from gin_eval.cassettes.questions import Ask
from gin_eval.cassettes.store import CassetteStore, stem_of
from gin_eval.common.errors import GinEvalError, RecordingError
from gin_eval.games.protocol import View
from gin_eval.jobs.game.plan import GamePlan
from gin_eval.jobs.job import Job, Unit, replay
from gin_eval.jobs.judge import JudgeSpec
from gin_eval.jobs.table import Workload
from gin_eval.players.conversation import Conversation
from gin_eval.players.explanations import reminder_of
from gin_eval.players.model import ModelSpec
from gin_eval.players.prompts import members_of, prompts_of
from gin_eval.players.protocol import Decision, Vote
from gin_eval.providers.endpoint import AnyEndpoint, Endpoint


@dataclass(frozen=True, eq=False)
class Review(Job[dict[int, Call]]):
    unit = Unit("seat", "judged")

    game: GamePlan
    seat: int
    judge: JudgeSpec

    @cached_property
    def identity(self) -> Identity:
        return {**self.game.identity, "judge": self.judge.behaviour(), "judged_seat": self.seat}

    @cached_property
    def stem(self) -> PurePosixPath:
        endpoints = [*self.game.endpoints, self.judge.endpoint]
        return stem_of(self.identity, endpoints)

    @property
    def endpoints(self) -> list[Endpoint]:
        return [self.judge.endpoint]

    @property
    def kind(self) -> str:
        return self.game.kind

    def workload(self, endpoint: AnyEndpoint) -> Workload:
        return self.game.workload(endpoint)

    def missing(self, store: CassetteStore) -> GinEvalError:
        return RecordingError(
            "The judge's replies are not recorded. To buy them, name the eval file and run "
            "without --gin-offline."
        )

    async def run(self, ask: Ask, store: CassetteStore) -> dict[int, Call]:
        """One call for each reason, by its move's index. A bad reply gets no second chance."""
        if self.game.needs_recording(store):
            path = store.cassette(self.stem)
            raise RecordingError(f"{path} judges a game that is not recorded: {self.game.stem}.")
        # In a thread, since a replay runs an event loop of its own.
        played = await asyncio.to_thread(replay, self.game, store)
        calls = {}
        notes: dict[str, str] = {}
        for index, move in enumerate(played.moves):
            if move.seat != self.seat:
                continue
            decision = move.decision
            player = self.game.players[self.seat]
            votes = decision.votes or [Vote(player.name, decision)]
            if move.action is not None and decision.reason:
                name = next((vote.player for vote in votes if _gave(vote, decision)), "")
                shown = self._shown_to(name, move.view, notes.get(name, ""))
                calls[index] = await ask(self.judge.request(shown, move.action, decision.reason))
            for vote in votes:
                for call in vote.decision.calls:
                    notes[vote.player] = (call.details or {}).get("memory", {}).get("note", "")
        return calls

    def _shown_to(self, name: str, view: View, note: str) -> list[Message]:
        """What the player or member of that name knew, without the request for a form of reply."""
        table, player = self.game.table, self.game.players[self.seat]
        spec = {each.name: each for each in members_of(player)}.get(name, player)
        prompts = prompts_of(spec, table.prompts, table.game)
        system, turn = Conversation(table.game, prompts, view).messages
        if isinstance(spec, ModelSpec) and spec.memory == "notes":
            turn = turn | {"content": f"{turn['content']}\n\n{reminder_of(note)}"}
        return [system, turn]


def _gave(vote: Vote, decision: Decision) -> bool:
    return (vote.decision.move, vote.decision.reason) == (decision.move, decision.reason)


def reviews_of(plan: Job[Any], judge: JudgeSpec) -> list[Review]:
    """Only games are judged."""
    if not isinstance(plan, GamePlan):
        return []
    return [Review(plan, seat, judge) for seat in (0, 1) if plan.players[seat].explains]
