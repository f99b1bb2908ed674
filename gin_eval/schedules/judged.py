"""Adds a judge's reviews to the games of another schedule."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import GinEvalError, RunStoppedError
from gin_eval.jobs.game.play import JudgedSeat, PlayedGame
from gin_eval.jobs.job import Job, Replayer
from gin_eval.jobs.review import Review
from gin_eval.schedules.schedule import Conclusion, Expectation, Schedule, Wanted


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

    def expectation(self, store: CassetteStore) -> Expectation:
        expectation = self._inner.expectation(store)
        return expectation._replace(spare=list(self._with_reviews(expectation.spare)))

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
                seats[review.seat] = JudgedSeat(review.judge.title, review.judge.behaviour(), calls)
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
