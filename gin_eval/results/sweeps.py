"""How players did at each value of a swept setting."""

from typing import NamedTuple

from pydantic import BaseModel

from gin_eval.results.records import Figure


class SweepCell(NamedTuple):
    """The games behind one point of one line."""

    line: str
    value: str
    player: str
    games: list[str]


class SweepPoint(BaseModel, frozen=True):
    value: str
    seeds: int
    score: Figure
    interval: tuple[Figure, Figure]


class SweepLine(BaseModel, frozen=True):
    player: str
    fake: bool
    points: list[SweepPoint]


class SweepResult(BaseModel, frozen=True):
    game: str
    setting: str
    values: list[str]
    lines: list[SweepLine]
