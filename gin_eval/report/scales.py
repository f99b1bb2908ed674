"""The scales of the bars in tables. All the bars of a column share one."""

from collections.abc import Iterable, Sequence
from operator import sub
from statistics import median_low

from gin_eval.report import wording
from gin_eval.report.charts import Axis, Label, round_ticks
from gin_eval.results.models import Leaderboard, MetricDefinition, MetricValue, Row

SHARES = Axis(0, 1)
LEAST_RATING_REACH = 100


def on_the_scale(rows: Sequence[Row]) -> Sequence[Row]:
    """All, or all but a last bot that lies further below the others than they span."""
    *others, last = rows
    if last.type != "bot" or len(others) < 3:
        return rows
    low = min(row.rating_interval[0] for row in others)
    high = max(row.rating_interval[1] for row in others)
    return others if low - last.rating > high - low else rows


def of_ratings(rows: Sequence[Row]) -> tuple[Axis, list[Label]]:
    """An interval far wider than the others is cut off, since it would squeeze them to nothing."""
    rows = on_the_scale(rows)
    lows, highs = zip(*(row.rating_interval for row in rows), strict=True)
    reach = max(median_low(map(sub, highs, lows)), LEAST_RATING_REACH)
    low = max(min(lows), min(row.rating for row in rows) - reach)
    high = min(max(highs), max(row.rating for row in rows) + reach)
    margin = max((high - low) * 0.02, 1)
    scale = Axis(low - margin, high + margin)
    ticks = [tick for tick in round_ticks(*scale, 4, 1) if scale.start <= tick <= scale.end]
    return scale, [Label(wording.elo(tick), scale.place(tick)) for tick in ticks]


def of_metrics(board: Leaderboard, metrics: Sequence[MetricDefinition]) -> dict[str, Axis]:
    return {metric.key: _of_metric(board, metric) for metric in metrics}


def _of_metric(board: Leaderboard, metric: MetricDefinition) -> Axis:
    if metric.kind == "share":
        return SHARES
    marks = [each.values.get(metric.key, 0) for each in board.landmarks]
    return of_values([row.metrics[metric.key] for row in board.rows], [*marks, metric.chance or 0])


def of_values(values: Iterable[MetricValue], marks: Iterable[float] = ()) -> Axis:
    """It holds zero, the marks, and each value with its interval."""
    held = [0, *marks, *(x for each in values for x in (each.value or 0, *(each.interval or ())))]
    return Axis(min(held), max(held)) if any(held) else SHARES
