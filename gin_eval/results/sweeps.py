"""How players did at each value of a swept setting."""

from collections.abc import Collection
from typing import NamedTuple

from pydantic import BaseModel

from gin_eval.results.records import Conditions, Figure, GameRecord
from gin_eval.results.work import Observation


class SweepCell(NamedTuple):
    """The games behind one point of one line."""

    line: str
    value: str
    player: str
    games: Collection[str]
    conditions: Conditions = Conditions()
    positions_seed: int | None = None
    """That of the file's set of positions, if it has one."""

    def holds(self, observation: Observation) -> bool:
        record = observation.record
        if observation.player != self.player:
            return False
        if isinstance(record, GameRecord):
            return record.id in self.games
        return (record.seed, record.conditions) == (self.positions_seed, self.conditions)


class SweepPoint(BaseModel, frozen=True):
    value: str
    seeds: int
    score: Figure
    interval: tuple[Figure, Figure]


class SweepLine(BaseModel, frozen=True):
    player: str
    fake: bool
    points: list[SweepPoint]


class SweepTest(BaseModel, frozen=True):
    """Two prompts of one player, on the seeds or the positions that both were given."""

    player: str
    """As its line is called."""
    values: tuple[str, str]
    evidence: str
    """Which of `games` and `positions` it rests on."""
    count: int
    """Of seeds, or of positions."""
    difference: Figure
    """The second value's less the first's: in share of games, or in points lost a decision."""
    interval: tuple[Figure, Figure]
    p_value: Figure
    holm_p_value: Figure
    """Corrected for all the tests of the sweep."""
    better: str | None
    """The value that is shown to be better, if either is."""
    summary: str


class SweepResult(BaseModel, frozen=True):
    game: str
    title: str = ""
    opponents: list[str] = []
    setting: str
    values: list[str]
    lines: list[SweepLine]
    """Empty in a file of positions alone."""
    tests: list[SweepTest] = []
    """Of a sweep over prompts."""
