"""What players are compared by: each measure, and how its difference is estimated.

Every sum is exact (`math.fsum`), which makes it the same in any order and on any Python.
"""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scipy.special import ndtr, stdtrit

from gin_eval.games.metrics import Tally
from gin_eval.results.work import Observation
from gin_eval.stats.intervals import (
    UPPER_QUANTILE,
    Interval,
    Z,
    pooled,
    share_interval,
    unseen_share,
)
from gin_eval.stats.significance import estimate_share, sign_flip_p_value, student_p_value

Pair = tuple[Observation, Observation]
"""The same game or position, before and after."""


class Estimate(NamedTuple):
    """A mean, its 95% interval, and the p-value of a mean of zero."""

    mean: float
    interval: Interval | None
    p_value: float = 1.0
    without_luck: bool = False


class Measure(ABC):
    key: str
    more_is_better: bool

    def applies_to(self, observation: Observation) -> bool:
        return self.key in observation.values

    def value(self, observation: Observation) -> float:
        return observation.values[self.key]

    def weight(self, observation: Observation) -> float:
        return 1.0

    def tallies(self, observations: Iterable[Observation]) -> list[Tally]:
        """One for each cluster, of the observations that it applies to."""
        values = []
        for each in observations:
            if self.applies_to(each):
                values.append((each.cluster, self.value(each), self.weight(each)))
        return by_cluster(values)

    def gaps(self, pairs: Iterable[Pair]) -> list[Tally]:
        values = []
        for old, new in pairs:
            values.append((old.cluster, self.value(new) - self.value(old), self.weight(old)))
        return by_cluster(values)

    def estimate(self, observations: Sequence[Observation]) -> Estimate | None:
        """Of one player, with the interval of a share."""
        tallies = self.tallies(observations)
        if not tallies:
            return None
        total, weight = pooled(tallies)
        return Estimate(total / weight, share_interval(tallies))

    @abstractmethod
    def difference(self, pairs: Sequence[Pair]) -> Estimate | None:
        """Of after less before."""


class ShareOfGames(Measure):
    key, more_is_better = "share", True

    def difference(self, pairs: Sequence[Pair]) -> Estimate:
        has_luck = True
        for old, new in pairs:
            has_luck &= "adjusted_share" in old.values and "adjusted_share" in new.values
        adjusted = self._centred(pairs, "adjusted_share") if has_luck else None
        found = estimate_share(self._centred(pairs, "share"), adjusted)
        low, high = found.chosen.interval
        return Estimate(
            2 * found.chosen.score - 1,
            (2 * low - 1, 2 * high - 1),
            found.chosen.p_value,
            without_luck=found.basis == "adjusted",
        )

    def _centred(self, pairs: Sequence[Pair], key: str) -> list[Tally]:
        """On the scale of a share, where one half is no change."""
        values = []
        for old, new in pairs:
            values.append((old.cluster, (1 + new.values[key] - old.values[key]) / 2, 1.0))
        return by_cluster(values)


class PointsLost(Measure):
    key, more_is_better = "loss", False

    def weight(self, observation: Observation) -> float:
        return observation.weight

    def estimate(self, observations: Sequence[Observation]) -> Estimate | None:
        own = [each for each in observations if self.applies_to(each)]
        tallies = self.tallies(own)
        if not tallies:
            return None
        mean, interval, *_ = weighted_mean(tallies, _unseen_loss(own))
        return Estimate(mean, interval and (max(0.0, interval[0]), interval[1]))

    def difference(self, pairs: Sequence[Pair]) -> Estimate | None:
        gaps = self.gaps(pairs)
        return weighted_mean(gaps, _unseen_loss([old for old, _ in pairs])) if gaps else None


class GameScore(Measure):
    """The share of random play's loss that a player avoids, out of 100."""

    key, more_is_better = "loss", True

    def tallies(self, observations: Iterable[Observation]) -> list[Tally]:
        avoided = [(each, each.values["chance_loss"] - self.value(each)) for each in observations]
        return self._against_chance(avoided)

    def estimate(self, observations: Sequence[Observation]) -> Estimate | None:
        found = self._mean(self.tallies(observations), len(observations))
        if found is None or found.interval is None:
            return found
        return found._replace(interval=(found.interval[0], min(found.interval[1], 100.0)))

    def difference(self, pairs: Sequence[Pair]) -> Estimate | None:
        saved = [(old, self.value(old) - self.value(new)) for old, new in pairs]
        return self._mean(self._against_chance(saved), len(pairs))

    def _against_chance(self, points: Sequence[tuple[Observation, float]]) -> list[Tally]:
        own = by_cluster((each.cluster, value, each.weight) for each, value in points)
        chance = by_cluster((e.cluster, e.values["chance_loss"], e.weight) for e, _ in points)
        return [Tally(100 * a.total, b.total) for a, b in zip(own, chance, strict=True)]

    def _mean(self, tallies: Sequence[Tally], count: int) -> Estimate | None:
        """None where random moves lose nothing either."""
        if not pooled(tallies).opportunities:
            return None
        return weighted_mean(tallies, 100 * unseen_share(count))


class FailedReplies(Measure):
    key, more_is_better = "failed_replies", False

    def applies_to(self, observation: Observation) -> bool:
        return observation.usage.calls > 0

    def value(self, observation: Observation) -> float:
        return observation.usage.failed_share or 0.0

    def weight(self, observation: Observation) -> float:
        return observation.usage.calls

    def difference(self, pairs: Sequence[Pair]) -> Estimate:
        # Each counts once, since a player that fails makes more calls.
        gaps = by_cluster((old.cluster, self.value(new) - self.value(old), 1) for old, new in pairs)
        mean, interval, p_value, _ = weighted_mean(gaps, unseen_share(len(pairs)))
        return Estimate(mean, interval and (max(interval[0], -1), min(interval[1], 1)), p_value)


@dataclass
class SkillPassed(Measure):
    """Each position counts once: weights describe ordinary play, and a skill is no part of that."""

    key: str
    more_is_better: bool = True

    def applies_to(self, observation: Observation) -> bool:
        return self.key in observation.skills

    def value(self, observation: Observation) -> float:
        return observation.skills[self.key].total

    def difference(self, pairs: Sequence[Pair]) -> Estimate:
        """By an exact test, with each source game as one unit."""
        gaps = self.gaps(pairs)
        p_value = sign_flip_p_value(round(gap.total) for gap in gaps)
        return Estimate(pooled(gaps).total / len(pairs), None, p_value)


SHARE, LOSS, FAILED_REPLIES = ShareOfGames(), PointsLost(), FailedReplies()
SCORE = GameScore()
STRENGTH = (SHARE, LOSS)
"""The measures of how well a player plays. Each observation has one of them."""


def by_cluster(values: Iterable[tuple[str, float, float]]) -> list[Tally]:
    """From (cluster, value, weight) to each cluster's weighted total and weight, if it has any."""
    totals, weights = defaultdict(list), defaultdict(list)
    for cluster, value, weight in values:
        if weight:
            totals[cluster].append(value * weight)
            weights[cluster].append(weight)
    tallies = []
    for cluster in sorted(totals):
        tallies.append(Tally(math.fsum(totals[cluster]), math.fsum(weights[cluster])))
    return tallies


def weighted_mean(sources: Sequence[Tally], least_half_width: float) -> Estimate:
    """Student's interval for the pooled mean, stretched on the side of the sample's long tail.

    A few costly mistakes make up much of a loss. A sample with too few of them has both too low a
    mean and too low a variance. So, as in Wilson's interval, each possible mean is judged by the
    variance that it would bring: the observed one, plus the shift times third moment over second.
    """
    total, weight = pooled(sources)
    mean, count = total / weight, len(sources)
    if count < 2:
        return Estimate(mean, None, 1.0)
    residuals = [(source.total - mean * source.opportunities) / weight for source in sources]
    squares = math.fsum(r * r for r in residuals)
    growth = math.fsum(r * r * r for r in residuals) / squares if squares else 0.0
    student = float(stdtrit(count - 1, UPPER_QUANTILE))
    variance = max(squares * count / (count - 1), (least_half_width / student) ** 2)

    def half_width(direction: int) -> float:
        half = student**2 * max(0.0, direction * growth) / 2
        return half + math.sqrt(half**2 + student**2 * variance)

    variance_at_zero = variance + max(0.0, -mean * growth)
    distance = mean / math.sqrt(variance_at_zero) if variance_at_zero else 0.0
    return Estimate(
        mean, (mean - half_width(-1), mean + half_width(1)), student_p_value(distance, count - 1)
    )


def sum_estimate(parts: Sequence[tuple[float, Estimate]]) -> Estimate:
    """Of a weighted sum of independent estimates, each given after its weight.

    Each side of the interval comes from the same side of the parts' (Zou and Donner, 2008).
    """
    mean = math.fsum(weight * part.mean for weight, part in parts)
    below, above = [], []
    for weight, part in parts:
        if part.interval is None:
            return Estimate(mean, None)
        low, high = sorted(weight * (end - part.mean) for end in part.interval)
        below.append(low)
        above.append(high)
    down, up = math.hypot(*below), math.hypot(*above)
    towards_zero = down if mean > 0 else up
    p_value = 2 * float(ndtr(-abs(mean) * Z / towards_zero)) if towards_zero else 1.0
    return Estimate(mean, (mean - down, mean + up), p_value)


def mean_estimate(parts: Sequence[Estimate]) -> Estimate:
    return sum_estimate([(1 / len(parts), part) for part in parts])


def chance_loss(observations: Sequence[Observation]) -> float | None:
    """What random moves lose in these positions."""
    weight = math.fsum(each.weight for each in observations)
    total = math.fsum(each.values["chance_loss"] * each.weight for each in observations)
    return total / weight if weight else None


def _unseen_loss(observations: Sequence[Observation]) -> float:
    return unseen_share(len(observations)) * (chance_loss(observations) or 0.0)
