"""A judge's review of one seat in a finished game.

It has a cassette of its own beside the game's, so a judge can neither change nor re-buy a game.
"""

import asyncio
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from gin_eval.cassettes.calls import Ask, Call
from gin_eval.cassettes.format import Identity, read_cassette
from gin_eval.cassettes.playback import Playback
from gin_eval.cassettes.spellings import earlier_spelling
from gin_eval.cassettes.store import CassetteStore, stem_of
from gin_eval.common.errors import GinEvalError, RecordingError
from gin_eval.common.naming import digest
from gin_eval.engine.loop import Judged, PlayedGame
from gin_eval.engine.plan import GamePlan, Table
from gin_eval.judge.spec import JudgeSpec
from gin_eval.players.conversation import Conversation
from gin_eval.providers.endpoint import Endpoint


@dataclass(frozen=True, eq=False)
class Review:
    """It is ordered, budgeted and recorded as a GamePlan is."""

    game: GamePlan
    seat: int
    judge: JudgeSpec

    @cached_property
    def identity(self) -> Identity:
        return {**self.game.identity, "judge": self.judge.behaviour(), "judged_seat": self.seat}

    @cached_property
    def id(self) -> str:
        return digest(self.identity)

    @cached_property
    def stem(self) -> PurePosixPath:
        endpoints = [*self.game.endpoints, self.judge.endpoint]
        return stem_of(self.identity, earlier_spelling(self.identity, endpoints))

    @property
    def table(self) -> Table:
        return self.game.table

    @property
    def endpoints(self) -> list[Endpoint]:
        return [self.judge.endpoint]

    def needs_recording(self, store: CassetteStore) -> bool:
        return not store.cassette(self.stem).exists()

    async def score(self, played: PlayedGame, ask: Ask) -> dict[int, Call]:
        """One call for each reason, by its move's index. A bad reply gets no second chance."""
        calls = {}
        for index, move in enumerate(played.moves):
            if move.seat == self.seat and move.action is not None and move.decision.reason:
                shown = Conversation(self.table.game, self.table.prompts, move.view).messages
                calls[index] = await ask(
                    self.judge.request(shown, move.action, move.decision.reason)
                )
        return calls

    def replay(self, played: PlayedGame, store: CassetteStore) -> dict[int, Call]:
        if self.needs_recording(store):
            raise RecordingError(
                "The judge's replies are not recorded. To buy them, name the eval file and run "
                "without --gin-offline."
            )
        path = store.cassette(self.stem)
        playback = Playback(path, read_cassette(path), self.identity)
        calls = asyncio.run(self.score(played, playback.ask))
        playback.finish()
        return calls


def reviews_of(plan: GamePlan, judge: JudgeSpec | None) -> list[Review]:
    if judge is None:
        return []
    return [Review(plan, seat, judge) for seat in (0, 1) if plan.players[seat].explains]


def judged(
    played: PlayedGame, judge: JudgeSpec | None, store: CassetteStore
) -> tuple[PlayedGame, list[GinEvalError]]:
    """The game with the scores that are recorded, and why any are missing."""
    seats, problems = {}, []
    for review in reviews_of(played.plan, judge):
        try:
            calls = review.replay(played, store)
        except GinEvalError as error:
            calls = {}
            problems.append(error)
        seats[review.seat] = Judged(review.judge.title, review.judge.behaviour(), calls)
    return replace(played, judged=seats), problems
