"""A judge's review of one seat in a finished game, and the schedule that adds reviews to games.

A review has a cassette of its own beside the game's, so a judge can neither change nor re-buy a
game.
"""

import asyncio
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from gin_eval.cassettes.calls import Call, Message
from gin_eval.cassettes.format import Identity
from gin_eval.cassettes.questions import Ask
from gin_eval.cassettes.spellings import earlier_spelling
from gin_eval.cassettes.store import CassetteStore, stem_of
from gin_eval.common.errors import GinEvalError, RecordingError, RunStoppedError
from gin_eval.engine.job import Job, Unit, Workload, replay
from gin_eval.engine.play import GamePlan, PlayedGame, Scores
from gin_eval.engine.schedule import Conclusion, Outlook, Replayer, Schedule, Wanted
from gin_eval.games.protocol import View
from gin_eval.judge.spec import JudgeSpec
from gin_eval.players.conversation import Conversation
from gin_eval.players.explanations import reminder_of
from gin_eval.players.model import ModelSpec
from gin_eval.players.prompts import members_of, prompts_of
from gin_eval.players.protocol import Decision, Vote
from gin_eval.providers.endpoint import Endpoint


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
        return stem_of(self.identity, earlier_spelling(self.identity, endpoints))

    @property
    def endpoints(self) -> list[Endpoint]:
        return [self.judge.endpoint]

    @property
    def kind(self) -> str:
        return self.game.kind

    def workload(self, endpoint: Endpoint) -> Workload:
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


def reviews_of(plan: GamePlan, judge: JudgeSpec) -> list[Review]:
    return [Review(plan, seat, judge) for seat in (0, 1) if plan.players[seat].explains]


class Judged(Schedule):
    """Another schedule, and then a review of each game that it used.

    The reviews come last, so that a judge neither delays a verdict nor spends its budget.
    """

    def __init__(
        self,
        inner: Schedule,
        reviews: Mapping[PurePosixPath, Sequence[Review]],
        asked_for: Set[PurePosixPath],
    ) -> None:
        """Both are by a game's stem. Reviews that nobody asked for are replayed, never bought."""
        self.name = inner.name
        self.by_hand = inner.by_hand
        self._inner = inner
        self._reviews = reviews
        self._asked_for = asked_for

    def jobs(self) -> list[Job[Any]]:
        jobs = self._inner.jobs()
        return [*jobs, *self._reviews_to_buy(jobs)]

    def wanted(self, replayer: Replayer) -> Iterator[Wanted]:
        used: list[Job[Any]] = []
        # Whatever ends the games early, those that were finished still count.
        with suppress(GinEvalError):
            for step in self._inner.wanted(replayer):
                used += step.now
                later = chain(self._reviews_to_buy(used), self._with_reviews(step.later))
                yield step._replace(later=later)
        finished = [job for job in used if not job.needs_recording(replayer.store)]
        reviews = list(self._reviews_to_buy(finished))
        for index, review in enumerate(reviews):
            rest = reviews[index + 1 :]
            yield Wanted([review], [[each] for each in rest], rest, can_wait=True)

    def outlook(self, store: CassetteStore) -> Outlook:
        outlook = self._inner.outlook(store)
        return outlook._replace(spare=list(self._with_reviews(outlook.spare)))

    def conclude(self, replayer: Replayer) -> Conclusion:
        problems: list[tuple[Review, GinEvalError]] = []

        def add_scores(played: PlayedGame) -> PlayedGame:
            seats = {}
            for review in self._reviews.get(played.plan.stem, ()):
                try:
                    calls = replayer.replay(review)
                except GinEvalError as error:
                    calls = {}
                    problems.append((review, error))
                seats[review.seat] = Scores(review.judge.title, review.judge.behaviour(), calls)
            return replace(played, judged=seats)

        scoring = replace(replayer, additions=[*replayer.additions, add_scores])
        conclusion = self._inner.conclude(scoring)
        if problems:
            review, error = problems[0]
            message = f"The games count, but are not all judged. {error}"
            conclusion.warnings.append(message)
            # A gate's test stands for its verdict alone.
            is_failure = review.game.stem in self._asked_for and conclusion.gate is None
            if is_failure and not isinstance(error, RunStoppedError):
                conclusion.failure = conclusion.unfinished = message
        return conclusion

    def _reviews_to_buy(self, jobs: Iterable[Job[Any]]) -> Iterator[Review]:
        for job in jobs:
            if job.stem in self._asked_for:
                yield from self._reviews[job.stem]

    def _with_reviews(self, jobs: Iterable[Job[Any]]) -> Iterator[Job[Any]]:
        for job in jobs:
            yield job
            yield from self._reviews_to_buy([job])
