"""The one score over several games, as results.json holds it."""

from pydantic import BaseModel

from gin_eval.results.positions import PlayerPair
from gin_eval.results.records import Conditions, Figure, PlayerKind


class CountedSet(BaseModel, frozen=True):
    """The set of positions that stands for a game."""

    game: str
    title: str
    conditions: Conditions
    seed: int


class OverallRow(PlayerKind, BaseModel, frozen=True):
    name: str
    type: str
    fake: bool
    rank: tuple[int, int]
    better_than: list[str]
    score: Figure
    """The mean of `games`. Random play has 0, and play that loses nothing has 100."""
    interval: tuple[Figure, Figure] | None
    games: dict[str, Figure]
    answered: int
    given_up: int
    cost_usd: Figure | None


class Overall(BaseModel, frozen=True):
    games: list[str]
    sets: list[CountedSet]
    leader: str | None = None
    headline: str = ""
    rows: list[OverallRow]
    differences: list[PlayerPair]
    """Each `difference` is the first player's score less the second's."""
    left_out: list[str]
    """The players that did not answer every game."""
