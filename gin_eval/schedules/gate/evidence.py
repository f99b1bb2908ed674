"""What a gate has counted so far. Each kind of evidence is a subclass, with its stopping rule."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol

from gin_eval.jobs.table import Table
from gin_eval.results.gate import GateSettings, Verdict
from gin_eval.results.work import Observation
from gin_eval.stats.intervals import Interval
from gin_eval.stats.measures import Estimate

Line = tuple[str, str]
"""A label and its text, under a verdict."""


class StoppingRule(Protocol):
    """It may be looked at after every step."""

    ratios: list[float]
    bounds: tuple[float, float]

    @property
    def decision(self) -> Verdict | None: ...

    @property
    def is_stuck(self) -> bool:
        """More steps would tell nothing."""

    def add_step(
        self, candidate: Sequence[Observation], baseline: Sequence[Observation]
    ) -> None: ...


class Evidence(ABC):
    rule: StoppingRule

    def __init__(self, settings: GateSettings, table: Table) -> None:
        self.settings = settings
        self.table = table
        self.candidate: list[Observation] = []
        self.baseline: list[Observation] = []

    def add(self, candidate: Sequence[Observation], baseline: Sequence[Observation]) -> None:
        self.candidate += candidate
        self.baseline += baseline
        self.rule.add_step(candidate, baseline)

    @property
    @abstractmethod
    def margin(self) -> float: ...

    @abstractmethod
    def worsening(self) -> Estimate | None:
        """On the margin's scale, with an interval that allows for the early stop."""

    @abstractmethod
    def scores(self) -> tuple[float, float]:
        """The candidate's and the baseline's, once anything has counted."""

    @abstractmethod
    def skill_labels(self) -> dict[str, str]:
        """By key."""

    @abstractmethod
    def figures(self) -> dict[str, Any]:
        """Its own keys of the gate's result."""

    @abstractmethod
    def lines(self) -> list[Line]:
        """Its figures in words, once anything has counted."""

    @abstractmethod
    def amount(self) -> str:
        """How much has counted, in words."""

    @abstractmethod
    def usual_size(self) -> int:
        """The units that it takes on average, if the truth is at either end of the margin."""

    @abstractmethod
    def enough(self) -> int:
        """The units by which about nine such gates in ten have decided."""

    @abstractmethod
    def how_to_add(self) -> str:
        """What to do when it ran out undecided."""

    @abstractmethod
    def how_to_sharpen(self) -> str:
        """What to do when it could not tell random moves from good ones."""

    def without_what_was_ruled_out(self, worsening: float, interval: Interval) -> Interval:
        """At the two ends of the margin the test is sharper, and the two must agree."""
        low, high = interval
        no_worse = -self.margin if self.settings.require == "better" else 0.0
        if self.rule.decision == "fail" and worsening > no_worse:
            low = max(low, no_worse)
        elif self.rule.decision == "pass" and worsening < no_worse + self.margin:
            high = min(high, no_worse + self.margin)
        return low, high

    def observations_a_game(self) -> float:
        return 1

    def warnings(self) -> list[str]:
        return []
