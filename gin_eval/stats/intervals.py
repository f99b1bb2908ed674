"""95% intervals and standard errors.

Games on one seed share their luck, so most functions here take one Tally per seed and treat only
the seeds as independent. They use scipy.special, which imports much faster than scipy.stats.
"""

import math
from collections.abc import Sequence

from scipy.special import ndtr, ndtri, stdtrit

from gin_eval.games.metrics import Tally
from gin_eval.results.models import MetricValue
from gin_eval.results.records import rounded

Interval = tuple[float, float]

SIGNIFICANCE = 0.05
UPPER_QUANTILE = 1 - SIGNIFICANCE / 2
LEAST_ALLOWANCE = 1 / 3
Z = float(ndtri(UPPER_QUANTILE))
INFORMATION_A_GAME = 0.25
"""About the log odds of two even players, in one game."""


def wilson(share: float, trials: float) -> Interval:
    """Wilson's score interval for a share of independent trials."""
    prior = Z * Z / trials
    centre = (share + prior / 2) / (1 + prior)
    half_width = math.sqrt(prior * share * (1 - share) + prior * prior / 4) / (1 + prior)
    return (0.0 if share == 0 else centre - half_width, 1.0 if share == 1 else centre + half_width)


def pooled(tallies: Sequence[Tally]) -> Tally:
    """The sum of some tallies, the same in any order."""
    if not tallies:
        return Tally(0.0, 0.0)
    totals, opportunities = zip(*tallies, strict=True)
    return Tally(math.fsum(totals), math.fsum(opportunities))


def standard_error(seeds: Sequence[Tally]) -> float | None:
    """Of the pooled ratio, by the delta method. With equal seeds it is the usual sd / sqrt(n).

    None for a single seed, or when all agree: such a sample says nothing about the spread.
    """
    total, opportunities = pooled(seeds)
    expected = [total / opportunities * seed.opportunities for seed in seeds]
    observed = [seed.total for seed in seeds]
    if len(seeds) < 2 or all(map(math.isclose, observed, expected)):
        return None
    return math.dist(observed, expected) * math.sqrt(len(seeds) / (len(seeds) - 1)) / opportunities


def mean_interval(seeds: Sequence[Tally]) -> Interval | None:
    """Student's interval for the pooled ratio. None where there is no standard error."""
    error = standard_error(seeds)
    if error is None:
        return None
    total, opportunities = pooled(seeds)
    half_width = _student(len(seeds)) * error
    least = 0.0 if all(seed.total >= 0 for seed in seeds) else -math.inf
    return (max(least, total / opportunities - half_width), total / opportunities + half_width)


def score_interval(scores: Sequence[float]) -> Interval:
    """For the true share behind pair scores, raw or adjusted. It lies within 0 to 1."""
    return pairs_interval([Tally(score, 1) for score in scores])


def pairs_interval(pairs: Sequence[Tally]) -> Interval:
    """Student's interval, widened to allow for a kind of pair that has not turned up yet.

    Each pair of that kind might be lost, or won. Without that allowance a lopsided matchup looks
    far more certain than it is.
    """
    if not pairs:
        return (0.0, 1.0)
    total, games = pooled(pairs)
    share = min(max(total / games, 0.0), 1.0)
    unseen = unseen_share(len(pairs))
    student = mean_interval(pairs)
    if student:
        # Nearer one half, both wins and losses have been seen, and the spread speaks for them.
        unseen *= max(LEAST_ALLOWANCE, (2 * share - 1) ** 2)
    return _widened(student or (share, share), share, unseen)


def unseen_share(count: int) -> float:
    """The share of cases that a sample of this size can easily miss altogether: about 3 in it."""
    return 1 - math.pow(SIGNIFICANCE, 1 / count)


def _widened(interval: Interval, share: float, unseen: float) -> Interval:
    """To hold the share that it would be if `unseen` of all cases went wholly either way."""
    return (
        max(0.0, min(interval[0], share - unseen * share)),
        min(1.0, max(interval[1], share + unseen * (1 - share))),
    )


def share_interval(seeds: Sequence[Tally]) -> Interval:
    """Wilson's interval on the number of independent trials that the seeds are worth.

    That number follows from the spread between seeds (Korn and Graubard, 1998). It is at most the
    opportunities, less an allowance for few seeds, and at least what remains if each seed is all
    or nothing. A record with no spread gets the most, so that one slip cannot raise a lower bound.

    Rare failures often come in bunches, and a sample without a bunch shows no spread. So it is
    widened to allow for a kind of seed that has not turned up yet.
    """
    total, opportunities = pooled(seeds)
    share = total / opportunities
    trials = opportunities**2 / math.fsum(seed.opportunities**2 for seed in seeds)
    if len(seeds) > 1:
        error = standard_error(seeds)
        worth = min(share * (1 - share) / error**2, opportunities) if error else opportunities
        trials = max(trials, worth * (Z / _student(len(seeds))) ** 2)
    return _widened(wilson(share, trials), share, LEAST_ALLOWANCE * unseen_share(len(seeds)))


def anytime_log_odds(distance: float, games: float) -> float:
    """The evidence for a gap in an estimate that lies `distance` standard errors from none.

    It is a likelihood ratio, averaged over gaps that are normal with a deviation of one in log
    odds (Robbins's normal mixture). If there is no gap, the chance that the ratio ever reaches k
    is at most 1 in k, however often one looks.
    """
    information = INFORMATION_A_GAME * games
    return (distance**2 * information / (1 + information) - math.log1p(information)) / 2


def anytime_errors(games: float, degrees_of_freedom: int) -> float:
    """The standard errors at which that ratio is 20, so that 95% of intervals never miss."""
    information = INFORMATION_A_GAME * games
    squared = (1 + 1 / information) * (math.log1p(information) - 2 * math.log(SIGNIFICANCE))
    return -float(stdtrit(degrees_of_freedom, ndtr(-math.sqrt(squared))))


def anytime_interval(interval: Interval, centre: float, games: int, units: int) -> Interval:
    """An interval for a fixed number of `units`, stretched to hold at every look.

    `games` is how many games would tell as much.
    """
    stretch = anytime_errors(games, units) / _student(units + 1)
    return centre + stretch * (interval[0] - centre), centre + stretch * (interval[1] - centre)


def anytime_share_interval(interval: Interval, share: float, games: int) -> Interval:
    low, high = anytime_interval(interval, min(max(share, 0.0), 1.0), games, games)
    return max(low, 0.0), min(high, 1.0)


def _student(seeds: int) -> float:
    return float(stdtrit(seeds - 1, UPPER_QUANTILE))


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
    # An interval of no width would claim a certainty that no sample gives.
    if interval and rounded(interval[0]) == rounded(interval[1]):
        interval = None
    return MetricValue(total=total, opportunities=opportunities, value=value, interval=interval)
