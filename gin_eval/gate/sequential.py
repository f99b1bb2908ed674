"""The gate's sequential test: a generalised SPRT on pair scores, as fishtest uses for chess."""

import math

from gin_eval.results.gate import GateSettings, Verdict

# Three pairs' worth of the variance of coin-flip games. Without it, a few pairs that happen to
# agree look like certainty: a variance estimated from the first pairs gave 21% false verdicts.
PRIOR_SQUARES = 0.375
_Z = 1.959964


class SequentialTest:
    """Is the mean score `good`, or as low as `bad`? It may be looked at after every score."""

    def __init__(self, settings: GateSettings) -> None:
        self.good = 0.5 + (settings.margin if settings.require == "better" else 0)
        self.bad = self.good - settings.margin
        alpha, beta = settings.alpha, settings.beta
        self.bounds = (math.log(beta / (1 - alpha)), math.log((1 - beta) / alpha))
        # The change from an earlier run can be a whole share either way.
        self._possible = (-0.5, 1.5) if settings.baseline_run else (0.0, 1.0)
        self.ratios: list[float] = []
        self._sum = 0.0
        self._sum_of_squares = 0.0

    def add(self, score: float) -> None:
        self._sum += score
        self._sum_of_squares += score * score
        count = len(self.ratios) + 1
        odds = self._squares_about(self.bad, count) / self._squares_about(self.good, count)
        self.ratios.append(count / 2 * math.log(odds))

    @property
    def decision(self) -> Verdict | None:
        if not self.ratios or self.bounds[0] < self.ratios[-1] < self.bounds[1]:
            return None
        return "pass" if self.ratios[-1] > 0 else "fail"

    @property
    def mean(self) -> float:
        return self._sum / len(self.ratios)

    @property
    def interval(self) -> tuple[float, float]:
        """At 95%, from the test's own variance. It does not allow for the early stop."""
        count = len(self.ratios)
        reach = _Z * math.sqrt(self._squares_about(self.mean, count)) / count
        least, most = self._possible
        centre = min(max(self.mean, least), most)
        return max(centre - reach, least), min(centre + reach, most)

    def typical_length(self, variance: float) -> int:
        """The scores that it takes to pass if their mean is `good`."""
        gap = (self.good - self.bad) ** 2
        # The root of n/2 * n*gap / (n*variance + n*gap/2 + prior) = bound, since for small x
        # ln(1 + x) is close to x / (1 + x/2).
        linear = self.bounds[1] * (variance + gap / 2)
        return math.ceil(
            (linear + math.sqrt(linear**2 + 2 * gap * self.bounds[1] * PRIOR_SQUARES)) / gap
        )

    def _squares_about(self, centre: float, count: int) -> float:
        squares = self._sum_of_squares - 2 * centre * self._sum + count * centre * centre
        return squares + PRIOR_SQUARES
