"""The scales of the bars in tables, and the chart of strength against cost, which shares one.

Positions are percentages of the plot, as in charts.py. A logarithmic axis has no place for a cost
of nothing or an unknown one, so each of those has a lane of its own, at either end.
"""

import math
from collections.abc import Iterable, Sequence
from statistics import median_high
from typing import NamedTuple

from gin_eval.report import wording
from gin_eval.report.charts import Axis, Label, round_ticks
from gin_eval.results.models import Leaderboard, MetricDefinition, MetricValue, Row
from gin_eval.results.run_summary import RunSummary
from gin_eval.stats import claims

SHARES = Axis(0, 1)
LEAST_RATING_REACH = 100

LANE = 15.0
MARGIN = 6.0
DOT_WIDTH, DOT_HEIGHT = 2.6, 5.0


class ShownRating(NamedTuple):
    value: float
    low: float
    high: float


def rating(row: Row) -> ShownRating:
    """The anchored one. A group that no game links to the anchor has only its own scale."""
    if row.anchored_rating is None or row.anchored_interval is None:
        return ShownRating(row.rating, *row.rating_interval)
    return ShownRating(row.anchored_rating, *row.anchored_interval)


def on_the_scale(rows: Sequence[Row]) -> Sequence[Row]:
    """All, or all but a last bot that lies further below the others than they span."""
    *others, last = rows
    if not last.is_bot or len(others) < 3:
        return rows
    low = min(rating(row).low for row in others)
    high = max(rating(row).high for row in others)
    return others if low - rating(last).value > high - low else rows


def of_ratings(rows: Sequence[Row]) -> tuple[Axis, list[Label]]:
    """An interval far wider than the others is cut off, since it would squeeze them to nothing."""
    values, lows, highs = zip(*map(rating, on_the_scale(rows)), strict=True)
    placed = [row for row in rows if claims.has_enough_games(row)] or rows
    widths = [high - low for _, low, high in map(rating, placed)]
    reach = max(median_high(widths), LEAST_RATING_REACH)
    low = max(min(lows), min(values) - reach)
    high = min(max(highs), max(values) + reach)
    margin = max((high - low) * 0.02, 1)
    scale = Axis(low - margin, high + margin)
    ticks = [tick for tick in round_ticks(*scale, 4, 1) if scale.start <= tick <= scale.end]
    return scale, [Label(wording.elo(tick), scale.place(tick)) for tick in ticks]


def from_zero(held: Sequence[float]) -> tuple[Axis, list[Label]]:
    axis = Axis(min(0, *held) * 1.02, max(held) * 1.02 or 1)
    ticks = [tick for tick in round_ticks(*axis, steps=3) if axis.start <= tick <= axis.end]
    return axis, [Label(f"{tick:g}", axis.place(tick)) for tick in ticks]


def of_metrics(board: Leaderboard, metrics: Sequence[MetricDefinition]) -> dict[str, Axis]:
    return {metric.key: _of_metric(board, metric) for metric in metrics}


def _of_metric(board: Leaderboard, metric: MetricDefinition) -> Axis:
    if metric.kind == "share":
        return SHARES
    marks = [each.values.get(metric.key, 0) for each in board.landmarks]
    return of_values([row.metrics[metric.key] for row in board.rows], [*marks, metric.chance or 0])


def of_values(values: Iterable[MetricValue], marks: Iterable[float] = ()) -> Axis:
    """It holds zero, the marks, and each value with its interval."""
    held = [0, *marks]
    for each in values:
        held.append(each.value or 0)
        held.extend(each.interval or ())
    return Axis(min(held), max(held)) if any(held) else SHARES


class Dot(NamedTuple):
    row: Row
    x: float
    y: float
    interval: tuple[float, float]
    """Cut off at the edges of the plot."""
    best_value: bool


class CostChart(NamedTuple):
    dots: list[Dot]
    x_ticks: list[Label]
    y_ticks: list[Label]
    lanes: list[tuple[float, float]]
    """The left edge and the width of each."""
    below: Sequence[Row]
    """Too weak for the scale."""

    @property
    def frontier(self) -> str:
        """The points of a line through the models of best value."""
        best = sorted((dot.x, dot.y) for dot in self.dots if dot.best_value)
        return " ".join(f"{x:g},{y:g}" for x, y in best)


def cost_chart(board: Leaderboard, run: RunSummary) -> CostChart | None:
    """Of the placed players on the anchor's scale, if any has a price above nothing."""
    rows: Sequence[Row] = [
        row
        for row in board.rows
        if claims.has_enough_games(row) and row.anchored_rating is not None
    ]
    costs = [row.cost_per_game_usd for row in rows if row.cost_per_game_usd]
    if not costs or len(rows) < 3:
        return None
    up, y_ticks = of_ratings(rows)
    shown = on_the_scale(rows)
    rows, below = shown, rows[len(shown) :]
    free = [row for row in rows if row.cost_per_game_usd == 0]
    unknown = [row for row in rows if row.cost_per_game_usd is None]
    x, x_ticks = _priced(rows, costs, LANE * bool(free), 100 - LANE * bool(unknown))
    lanes = []
    for text, left, members in (("free", 0.0, free), ("unknown", 100 - LANE, unknown)):
        if members:
            lanes.append((left, LANE))
            x_ticks.append(Label(text, left + LANE / 2))
            # Neighbours in rating take opposite sides of the lane, so that their dots stay apart.
            sides = (0.5,) if len(members) == 1 else (0.28, 0.72)
            x |= {row.name: left + LANE * sides[n % len(sides)] for n, row in enumerate(members)}

    def down(value: float) -> float:
        return round(min(max(100 - up.place(value), 0), 100), 1)

    dots = []
    best = set() if run.partial else claims.best_value(claims.models_to_choose_from(board))
    for row in rows:
        value, low, high = rating(row)
        across = round(x[row.name], 1)
        dots.append(Dot(row, across, down(value), (down(low), down(high)), row.name in best))
    y_ticks = [Label(text, round(100 - at, 1)) for text, at in y_ticks]
    return CostChart(_apart(dots), x_ticks, y_ticks, lanes, below)


def _apart(dots: Sequence[Dot]) -> list[Dot]:
    """A dot that would hide another moves to its right."""
    placed: list[Dot] = []
    for dot in dots:
        x = dot.x
        for other in sorted(placed, key=lambda each: each.x):
            if abs(other.y - dot.y) < DOT_HEIGHT and abs(other.x - x) < DOT_WIDTH:
                x = round(other.x + DOT_WIDTH, 1)
        placed.append(dot._replace(x=min(x, 100)))
    return placed


def _priced(
    rows: Sequence[Row], costs: Sequence[float], left: float, right: float
) -> tuple[dict[str, float], list[Label]]:
    low = math.floor(math.log10(min(costs)))
    high = max(math.ceil(math.log10(max(costs))), low + 1)

    def place(power: float) -> float:
        return round(left + MARGIN + (right - left - 2 * MARGIN) * (power - low) / (high - low), 1)

    powers = range(low, high + 1, math.ceil((high - low) / 3))
    ticks = [Label(f"${10.0**power:,.{max(0, -power)}f}", place(power)) for power in powers]
    places = {}
    for row in rows:
        if row.cost_per_game_usd:
            places[row.name] = place(math.log10(row.cost_per_game_usd))
    return places, ticks
