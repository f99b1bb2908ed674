"""The quick gate's sequential test, on the losses of two players in the same positions.

It is a generalised SPRT with a normal approximation, in which only source games are independent.
That approximation cannot see a forfeit that has not happened yet, so a pass must also rule those
out. docs/method.md gives the reasoning, and docs/benchmarks.md the measured error rates.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gin_eval.games.metrics import Tally
from gin_eval.results.gate import GateSettings, Verdict
from gin_eval.results.positions import Answer, SkillChange
from gin_eval.results.records import rounded
from gin_eval.stats.evidence import holm, sign_flip_p_value
from gin_eval.stats.intervals import SIGNIFICANCE, Interval
from gin_eval.stats.positions import by_source, estimate, skill_grades

PRIOR_SHARE = 0.25
"""The variance starts as if one position had differed by this share of a forfeit. Without that,
a few early games that happen to agree look like certainty."""
COMMON_FORFEITS = 20
"""This many show in the variance well enough for the normal approximation."""
_FITTING_PENALTY = 2.0
"""In log-likelihood. A rate that is fitted anew at each look gets several chances to seem low."""
_RESERVE = 0.1
"""In log-likelihood. It keeps a tenth of `alpha` for the wrong passes that follow a forfeit."""


class Paired(NamedTuple):
    """What the test needs to know of two answers to one position."""

    source: str
    weight: float
    gap: float
    """The candidate's loss less the baseline's."""
    stake: float
    """What giving up costs beyond the better of the two answers."""
    gave_up: int
    """1 if only the candidate gave up, -1 if only the baseline did, and otherwise 0."""
    chance_loss: float


def paired(candidate: Iterable[Answer], baseline: Iterable[Answer]) -> list[Paired]:
    """The positions that both answered, in the order of the set."""
    others = {answer.position: answer for answer in baseline}
    pairs = []
    for one in sorted(candidate, key=lambda answer: answer.index):
        if other := others.get(one.position):
            stake = one.forfeit_loss - min(one.loss, other.loss)
            gap, gave_up = one.loss - other.loss, one.given_up - other.given_up
            pairs.append(Paired(one.source, one.weight, gap, stake, gave_up, one.chance_loss))
    return pairs


class _Sums:
    """Running sums over source games, which give a weighted mean and its variance."""

    def __init__(self) -> None:
        self.sources: list[Tally] = []
        self.total = self.weight = 0.0
        self._totals_squared = self._products = self._weights_squared = 0.0

    def add(self, sources: Sequence[Tally]) -> None:
        self.sources += sources
        for total, weight in sources:
            self.total += total
            self.weight += weight
            self._totals_squared += total * total
            self._products += total * weight
            self._weights_squared += weight * weight

    @property
    def mean(self) -> float:
        return self.total / self.weight

    @property
    def variance(self) -> float:
        mean, count = self.mean, len(self.sources)
        squares = self._totals_squared - 2 * mean * self._products + mean**2 * self._weights_squared
        return max(squares, 0.0) / self.weight**2 * count / (count - 1)


class PairedTest:
    """Is the candidate's loss less the baseline's `good`, or as high as `bad`?

    It may be looked at after every block. `ratios` has one entry for each block.
    """

    def __init__(self, settings: GateSettings, margin_points: float) -> None:
        self.good = -margin_points if settings.require == "better" else 0.0
        self.bad = self.good + margin_points
        alpha, beta = settings.alpha, settings.beta
        # Wald's bounds are a little narrower, and exceed the error rates if steps are small.
        self.bounds = (math.log(beta), -math.log(alpha))
        self.ratios: list[float] = []
        self.positions = 0
        self._all = _Sums()
        self._moves = _Sums()
        self._forfeits = self._baseline_forfeits = 0
        self._stakes = self._chance_losses = 0.0

    def add(self, block: Sequence[Paired]) -> None:
        """The next block. No source game may appear in two."""
        self.positions += len(block)
        self._all.add(by_source((p.source, p.gap, p.weight) for p in block))
        self._moves.add(by_source((p.source, 0 if p.gave_up else p.gap, p.weight) for p in block))
        self._forfeits += sum(p.gave_up > 0 for p in block)
        self._baseline_forfeits += sum(p.gave_up < 0 for p in block)
        self._stakes += math.fsum(p.stake * p.weight for p in block)
        self._chance_losses += math.fsum(p.chance_loss * p.weight for p in block)
        # Rounded, so that no machine's last bit can move the point at which a gate stops.
        self.ratios.append(rounded(self._ratio()))

    @property
    def decision(self) -> Verdict | None:
        if not self.ratios or self.bounds[0] < self.ratios[-1] < self.bounds[1]:
            return None
        return "pass" if self.ratios[-1] > 0 else "fail"

    @property
    def difference(self) -> float | None:
        """The candidate's loss less the baseline's. None until a position with weight is added."""
        return self._all.mean if self._all.weight else None

    @property
    def interval(self) -> Interval | None:
        """At 95%, as in the report's differences. It does not allow for the early stop."""
        if not self._all.weight:
            return None
        unseen = 1 - SIGNIFICANCE ** (1 / self.positions)
        return estimate(self._all.sources, unseen * self._chance_losses / self._all.weight).interval

    def typical_length(self, variance: float, forfeit_loss: float) -> int:
        """The positions that it takes to pass if the difference is `good`.

        `variance` is that of the difference, times the number of positions that it came from.
        `forfeit_loss` is the mean cost of giving up.
        """
        margin = self.bad - self.good
        slope = margin / max(variance, margin * forfeit_loss)
        return math.ceil((self.bounds[1] + _RESERVE) / (slope * margin - slope**2 * variance / 2))

    def _ratio(self) -> float:
        if len(self._all.sources) < 2:
            return 0.0
        forfeit = max(self._stakes / self._all.weight, self.bad - self.good) / self.positions
        prior = (PRIOR_SHARE * forfeit) ** 2
        mean, variance = self._all.mean, self._all.variance + prior
        ratio = ((self.bad - mean) ** 2 - (self.good - mean) ** 2) / (2 * variance)
        if self._forfeits >= COMMON_FORFEITS:
            return ratio
        against_bad = self._against(self.bad, 1, forfeit)
        against_good = self._against(self.good, -1, forfeit) if self._forfeits else 0.0
        if against_good > against_bad:
            return min(ratio, against_bad - against_good)
        return min(
            ratio, max(0.0, against_bad - (_FITTING_PENALTY if self._forfeits else _RESERVE))
        )

    def _against(self, difference: float, side: int, forfeit: float) -> float:
        """The log-likelihood that is lost by holding moves and forfeits to `difference` or beyond.

        `side` is 1 for beyond it upwards, and `forfeit` is what one forfeit adds to it. Moves are
        normal. Forfeits are Poisson events whatever their weights, since one in a light position
        is as telling as any. This is the profile likelihood in its dual form, a maximum over a
        share from 0 to 1. With no forfeit and no variance, it is the forfeits that failed to come.
        """
        room = side * (difference - self._moves.mean) / forfeit
        variance = self._moves.variance / forfeit**2
        towards, away = (self._forfeits, self._baseline_forfeits)[::side]
        low, high = 0.0, 1.0
        for _ in range(30):  # The function is concave, so halving on its slope finds the top.
            share = (low + high) / 2
            if room - share * variance - towards / (1 - share) + away / (1 + share) > 0:
                low = share
            else:
                high = share
        events = towards * math.log1p(-low) + away * math.log1p(low)
        return low * room - low**2 * variance / 2 + events


def changed_skills(candidate: Iterable[Answer], baseline: Iterable[Answer]) -> list[SkillChange]:
    """The skills that are shown to differ, either way, with the clearest first.

    Each has an exact test on the positions that tested it in both players, with each source game
    as one unit. The p-values are corrected for the number of skills, but not for an early stop.
    """
    answers = {answer.position: answer for answer in candidate}
    now = skill_grades(answers)
    before = skill_grades({answer.position: answer for answer in baseline})
    shares, p_values = [], []
    for key in sorted(now.keys() & before.keys()):
        both = now[key].keys() & before[key].keys()
        if not both:
            continue
        leads = (
            (answers[at].source, now[key][at].passed - before[key][at].passed, 1) for at in both
        )
        p_values.append(sign_flip_p_value(round(source.total) for source in by_source(leads)))
        passes = [sum(grades[key][at].passed for at in both) for grades in (now, before)]
        shares.append((key, passes[0] / len(both), passes[1] / len(both), len(both)))
    changes = []
    for (key, new, old, count), p_value in zip(shares, holm(p_values), strict=True):
        if rounded(p_value) < SIGNIFICANCE:
            changes.append(
                SkillChange(
                    key=key, candidate=new, baseline=old, opportunities=count, holm_p_value=p_value
                )
            )
    return sorted(changes, key=lambda change: (change.holm_p_value, change.key))
