"""A rate or a mean with its interval, from one tally for each seed."""

import math
from collections.abc import Sequence

from gin_eval.games.metrics import Tally
from gin_eval.results.figures import rounded
from gin_eval.results.models import MetricValue
from gin_eval.stats.intervals import mean_interval, pooled, share_interval


def measured(tallies: Sequence[Tally], kind: str) -> MetricValue:
    """`kind` is a Metric's."""
    total, opportunities = pooled(tallies)
    if not opportunities:
        return MetricValue(total=total, opportunities=0, value=None, interval=None)
    value = total / opportunities
    seeds = [tally for tally in tallies if any(tally)]
    is_share = kind == "share" and 0 <= value <= 1
    interval = share_interval(seeds) if is_share else mean_interval(seeds)
    if kind == "spread":
        value = math.sqrt(value)
        interval = interval and (math.sqrt(interval[0]), math.sqrt(interval[1]))
    if interval and rounded(interval[0]) == rounded(interval[1]):
        interval = None
    return MetricValue(total=total, opportunities=opportunities, value=value, interval=interval)
