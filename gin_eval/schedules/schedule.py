"""A schedule says which jobs are wanted next, given the results so far. Each is one test.

The runner follows `wanted` to record what is missing. `conclude` then works from the recordings
alone, even those made a moment ago, so a live run and its replays cannot differ.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from gin_eval.cassettes.store import CassetteStore
from gin_eval.jobs.job import Job, PlayerJob, Replayer, recorded_part
from gin_eval.players.protocol import PlayerSpec
from gin_eval.results.gate import GateResult
from gin_eval.results.work import Work

Group = Sequence[PlayerJob[Any]]
"""Jobs that are of use only together, as a game and its mirror are."""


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


class Expectation(NamedTuple):
    """What a schedule that may stop early tells the user, before money is spent."""

    spare: Sequence[Job[Any]] = ()
    """The jobs that it will probably never want."""
    note: str | None = None
    warning: str | None = None
    goal: str = "finish the study"


class Conclusion(Work):
    """What a schedule adds to the run's results."""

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
    skip_reason: str | None = None
    """Why it has nothing to do in this run."""

    @abstractmethod
    def jobs(self) -> Sequence[Job[Any]]:
        """Every job that it could want."""

    def wanted(self, replayer: Replayer) -> Iterator[Wanted]:
        """Step by step, from the beginning. Raising GinEvalError ends it."""
        yield Wanted(self.jobs())

    @abstractmethod
    def conclude(self, replayer: Replayer) -> Conclusion:
        """Raising GinEvalError fails the test, and leaves it out of the results."""

    def expectation(self, store: CassetteStore) -> Expectation:
        return Expectation()

    def is_recorded(self, store: CassetteStore) -> bool:
        return not any(job.needs_recording(store) for job in self.jobs())


def expected_steps(usual: int, done: int, most: int) -> int:
    """A schedule that is still undecided near its usual length has some way to go."""
    return min(max(usual, done + max(usual // 2, 1)), most)


@dataclass(eq=False)
class Case(Schedule):
    """Jobs that are always wanted: a matchup on one seed, or a player on one block."""

    name: str
    group: Group
    by_hand: str | None = None
    with_reference: bool = False
    """True in one test of each block, since the reference bot need answer it only once."""

    @property
    def players(self) -> Sequence[PlayerSpec]:
        return self.group[0].players

    def jobs(self) -> Group:
        return self.group

    def wanted(self, replayer: Replayer) -> Iterator[Wanted]:
        yield Wanted([job.as_recorded(replayer.store) for job in self.group])

    def is_recorded(self, store: CassetteStore) -> bool:
        return not any(job.as_recorded(store).needs_recording(store) for job in self.group)

    def within_recordings(self, store: CassetteStore) -> "Case | None":
        """None if it has nothing that needs no call of a frozen player."""
        group = recorded_part(self.group, store)
        return replace(self, group=group) if group else None

    def expectation(self, store: CassetteStore) -> Expectation:
        return Expectation(warning=self.group[0].warning() if self.with_reference else None)

    def conclude(self, replayer: Replayer) -> Conclusion:
        conclusion = Conclusion(**dict(replayer.work(self.group)))
        if self.with_reference:
            conclusion.add(self.group[0].reference_work(replayer))
            warning = self.group[0].warning()
            conclusion.warnings += [warning] if warning else []
        return conclusion
