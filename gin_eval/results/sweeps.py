"""How players did at each value of a swept setting."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

from gin_eval.results.records import Conditions, Figure


class SweepCell(NamedTuple):
    """The games behind one point of one line."""

    line: str
    value: str
    player: str
    games: list[str]
    conditions: Conditions = Conditions()
    positions_seed: int | None = None
    """That of the file's set of positions, if it has one."""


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
    evidence: Literal["games", "positions"]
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
    setting: str
    values: list[str]
    lines: list[SweepLine]
    """Empty in a file of positions alone."""
    tests: list[SweepTest] = []
    """Of a sweep over prompts."""
