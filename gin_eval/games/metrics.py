"""How a game declares its own measurements. The statistics and the report do the rest."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Tally(NamedTuple):
    """A sum over some opportunities: 3 gins in 11 hands, or 52 deadwood in 9 knocks."""

    total: float
    opportunities: float


@dataclass(frozen=True)
class Metric:
    """A player's summed totals divided by its summed opportunities."""

    key: str
    label: str
    group: str
    """Metrics of one group share a table."""
    meaning: str
    """One sentence for the reader, which says what an opportunity is."""
    kind: Literal["share", "mean", "spread"] = "share"
    """A share lies between 0 and 1, and is shown as a percentage. A spread is the square root of
    the ratio, so that squared deviations over degrees of freedom give a standard deviation."""
    headline: bool = False
    """Also a column of the leaderboard: its value if it has a `chance`, or else its total."""
    chance: float | None = None
    """The value that random play gives, shown beside it."""
    by_opponent: bool = False
    """Also give it against each opponent."""
    series: str | None = None
    """Metrics that share a series are successive points of one line in a chart of that name."""


class Trait(NamedTuple):
    """Words for a player whose whole interval for a metric lies past a threshold."""

    words: str
    metric: str
    """Its key."""
    side: Literal["above", "below"]
    threshold: float


class Landmark(NamedTuple):
    """A bot's values, measured beforehand, against which to read the players'."""

    bot: str
    opponent: str
    games: int
    values: Mapping[str, float]
    """By the metric's key. A metric for which the bot had no opportunity is left out."""


class Spotlight(NamedTuple):
    """A reason to read a game. Under each title, the game with the most weight is featured."""

    title: str
    weight: float
    reason: str
    """One sentence. `{0}` and `{1}` stand for the names of the players in those seats."""
    move: int | None = None
    """The index of the move to look at."""
    seat: int | None = None
    """Whose deed it is, if one player's. A bot's is featured only when nobody else has one."""


class Claim(NamedTuple):
    """A statement in a move's reason, checked against the position."""

    text: str
    true: bool
