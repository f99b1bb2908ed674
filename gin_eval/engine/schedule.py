"""A schedule says which jobs are wanted next, given the results so far. Each is one test.

The runner follows `wanted` to record what is missing. `conclude` then works from the recordings
alone, even those made a moment ago, so a live run and its replays cannot differ.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import GinEvalError
from gin_eval.engine.job import Job, replay
from gin_eval.engine.play import GamePlan, PlayedGame
from gin_eval.engine.record import record_of, save_game
from gin_eval.engine.table import Table
from gin_eval.players.protocol import PlayerSpec
from gin_eval.results.gate import GateResult
from gin_eval.results.positions import Answer
from gin_eval.results.records import GameRecord

Result = TypeVar("Result")


@dataclass(frozen=True)
class Replayer:
    """How a schedule gets the results of its jobs."""

    store: CassetteStore
    problems: dict[str, GinEvalError] = field(default_factory=dict)
    """By a job's id, why this run could not record it."""
    reports: Path | None = None
    """Where move logs go. None while a schedule only chooses its next jobs."""
    additions: Sequence[Callable[[PlayedGame], PlayedGame]] = ()
    """Each adds something to a played game before its record is made, such as grades."""

    def replay(self, job: Job[Result]) -> Result:
        """Raises GinEvalError if the job's recording is missing or does not fit it."""
        if job.id in self.problems and job.needs_recording(self.store):
            raise self.problems[job.id]
        return replay(job, self.store)

    def records(self, plans: Sequence[GamePlan]) -> list[GameRecord]:
        """All are replayed before any is saved, since half a pair is of no use."""
        records = []
        for played in [self.replay(plan) for plan in plans]:
            for add in self.additions:
                played = add(played)
            records.append(save_game(played, self.reports) if self.reports else record_of(played))
        return records


class Wanted(NamedTuple):
    now: Sequence[Job[Any]]
    """The schedule goes on once each of these is recorded or has failed. They are of use only
    together, as a game and its mirror are, so a budget begins all or none."""
    ahead: Sequence[Sequence[Job[Any]]] = ()
    """Such groups that it will probably want next. They may be begun, and stop if it does not."""
    later: Iterable[Job[Any]] = ()
    """All that it may still want after `now`, for estimates and for checking keys."""
    can_wait: bool = False
    """These get no money that another schedule's jobs are waiting for."""


class Outlook(NamedTuple):
    """What a schedule that may stop early tells the user, before money is spent."""

    spare: Sequence[Job[Any]] = ()
    """The jobs that it will probably never want."""
    note: str | None = None
    warning: str | None = None
    goal: str = "finish the study"


class Conclusion(BaseModel):
    """What a schedule adds to the run's results."""

    records: list[GameRecord] = []
    answers: list[Answer] = []
    gate: GateResult | None = None
    failure: str | None = None
    """Why the test fails, although its results count."""
    left_out: str | None = None
    """Why it does not count, so that the study is not whole."""
    unfinished: str | None = None
    """Why some of the work that it wanted was not done."""
    warnings: list[str] = []
    properties: dict[str, str | int | float] = {}
    """For JUnit."""


class Schedule(ABC):
    """Its choices follow from results alone, so what counts never depends on timing or on -n."""

    name: str
    """The test's name, which is unique in its file."""
    by_hand: str | None = None
    """If a run cannot record its jobs, what can. It is skipped until they are recorded."""

    @abstractmethod
    def jobs(self) -> Sequence[Job[Any]]:
        """Every job that it could want."""

    def wanted(self, replayer: Replayer) -> Iterator[Wanted]:
        """Step by step, from the beginning. Raising GinEvalError ends it."""
        yield Wanted(self.jobs())

    @abstractmethod
    def conclude(self, replayer: Replayer) -> Conclusion:
        """Raising GinEvalError fails the test, and leaves it out of the results."""

    def outlook(self, store: CassetteStore) -> Outlook:
        return Outlook()

    def is_recorded(self, store: CassetteStore) -> bool:
        return not any(job.needs_recording(store) for job in self.jobs())


@dataclass(eq=False)
class Case(Schedule):
    """One matchup on one seed."""

    name: str
    table: Table
    seed: int
    players: tuple[PlayerSpec, PlayerSpec]
    mirror: bool
    by_hand: str | None = None

    @cached_property
    def plans(self) -> list[GamePlan]:
        first, second = self.players
        seatings = [(first, second), (second, first)] if self.mirror else [(first, second)]
        return [GamePlan(self.table, self.seed, seating) for seating in seatings]

    def jobs(self) -> list[GamePlan]:
        return self.plans

    def conclude(self, replayer: Replayer) -> Conclusion:
        return Conclusion(records=replayer.records(self.plans))
