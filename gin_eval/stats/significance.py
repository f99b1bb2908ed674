"""What a sample of seeds says about a share, and the tests of whether players are even."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import betainc, chdtrc, stdtr

from gin_eval.games.metrics import Tally
from gin_eval.stats.intervals import SIGNIFICANCE, Interval, pairs_interval, pooled, standard_error

# The test of adjusted scores is an approximation, so it needs some seeds and a gain worth having.
LEAST_SEEDS_TO_ADJUST = 10
MOST_SQUARES_LEFT = 0.9


@dataclass(frozen=True)
class MeasuredShare:
    seeds: Sequence[Tally]
    score: float
    standard_error: float | None
    interval: Interval
    p_value: float
    """Against a share of one half."""


@dataclass(frozen=True)
class RawAndAdjusted:
    """One share as it fell and with luck taken out. `basis` says which carries the claim."""

    raw: MeasuredShare
    adjusted: MeasuredShare | None
    basis: Literal["raw", "adjusted"]

    @property
    def chosen(self) -> MeasuredShare:
        return self.adjusted if self.adjusted and self.basis == "adjusted" else self.raw

    def shows_a_gap(self, corrected_p_value: float) -> bool:
        # Both must agree, or a claim could stand beside an interval that allows an even split.
        low, high = self.chosen.interval
        return corrected_p_value < SIGNIFICANCE and not low <= 0.5 <= high


def estimate_share(raw: Sequence[Tally], adjusted: Sequence[Tally] | None) -> RawAndAdjusted:
    """Each Tally is one seed's summed shares and its games. Raw totals come in quarters.

    The basis is chosen by how far the seeds lie from one half, whatever their side. That is blind
    to who leads, so unlike a choice of the smaller p-value it buys no second chance at a claim.
    """
    quarters = [round(4 * lead) for lead in _leads(raw)]
    # The exact test takes whole numbers, and is quicker the smaller they are.
    unit = math.gcd(*quarters) or 1
    plain = _measure(raw, sign_flip_p_value(lead // unit for lead in quarters))
    if adjusted is None:
        return RawAndAdjusted(plain, None, "raw")
    total, games = pooled(adjusted)
    error = standard_error(adjusted)
    p_value = student_p_value((total / games - 0.5) / error, len(raw) - 1) if error else 1.0
    quieter = _squares(adjusted) < MOST_SQUARES_LEFT * _squares(raw)
    trusted = error and quieter and len(raw) >= LEAST_SEEDS_TO_ADJUST
    return RawAndAdjusted(plain, _measure(adjusted, p_value), "adjusted" if trusted else "raw")


def _measure(seeds: Sequence[Tally], p_value: float) -> MeasuredShare:
    total, games = pooled(seeds)
    return MeasuredShare(
        seeds, total / games, standard_error(seeds), pairs_interval(seeds), p_value
    )


def _leads(seeds: Sequence[Tally]) -> list[float]:
    return [seed.total - seed.opportunities / 2 for seed in seeds]


def _squares(seeds: Sequence[Tally]) -> float:
    return math.fsum(lead * lead for lead in _leads(seeds))


def binomial_p_value(wins: int, losses: int) -> float:
    """The exact two-sided test of decisive games against a fair coin. It ignores pairing."""
    if abs(wins - losses) <= 1:
        return 1.0
    return 2 * float(betainc(max(wins, losses), min(wins, losses) + 1, 0.5))


def sign_flip_p_value(leads: Iterable[int]) -> float:
    """The exact two-sided sign-flip test on each seed's wins less losses.

    Between interchangeable players a seed's lead is as likely to be negative as positive, however
    its games depend on each other. This is the chance, over all such signs, of a sum as far from 0.
    """
    ordered = sorted(leads, key=abs)
    # chances[k]: the chance that the leads given a plus sign add up to k.
    chances = np.zeros(sum(map(abs, ordered)) + 1)
    chances[0] = 1.0
    reach = 1
    for size in filter(None, map(abs, ordered)):
        half = chances[:reach] / 2
        chances[:reach] = half
        chances[size : size + reach] += half
        reach += size
    ahead = sum(lead for lead in ordered if lead > 0)
    behind = -sum(lead for lead in ordered if lead < 0)
    return min(1.0, 2 * float(chances[: min(ahead, behind) + 1].sum()))


def student_p_value(distance: float, degrees_of_freedom: int) -> float:
    """Two-sided, for an estimate that lies `distance` standard errors from the hypothesis."""
    return 2 * float(stdtr(degrees_of_freedom, -abs(distance)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected p-values: claims made below a level are all true, except with that chance."""
    corrected = [1.0] * len(p_values)
    highest = 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - place) * p_values[index])
        corrected[index] = min(1.0, highest)
    return corrected


def chi_square_of_even_splits(splits: Sequence[tuple[int, int]]) -> tuple[float, float]:
    """Pearson's statistic and p-value for (wins, losses) of each matchup against half and half.

    Each matchup gives one degree of freedom, and needs a decisive game.
    """
    statistic = sum((wins - losses) ** 2 / (wins + losses) for wins, losses in splits)
    return statistic, float(chdtrc(len(splits), statistic))
