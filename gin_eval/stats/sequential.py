"""The stopping rule of a gate on games: a generalised SPRT, as fishtest uses for chess."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from gin_eval.results.gate import GateSettings, Verdict
from gin_eval.results.work import Observation

# Three pairs' worth of the variance of coin-flip games. Without it, a few pairs that happen to
# agree look like certainty: a variance estimated from the first pairs gave 21% false verdicts.
PRIOR_SQUARES = 0.375
_Z = 1.959964
# Players that have repeated themselves this often will not stop.
_REPEATS_TO_GIVE_UP = 10


class SequentialTest:
    """Is the mean score `good`, or as low as `bad`? It may be looked at after every score."""

    def __init__(self, settings: GateSettings, *, is_change: bool = False) -> None:
        self.good = 0.5 + (settings.margin if settings.require == "better" else 0)
        self.bad = self.good - settings.margin
        alpha, beta = settings.alpha, settings.beta
        self.bounds = (math.log(beta / (1 - alpha)), math.log((1 - beta) / alpha))
        # The change from a baseline's share can be a whole share either way.
        self.possible = (-0.5, 1.5) if is_change else (0.0, 1.0)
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
        half_width = _Z * math.sqrt(self._squares_about(self.mean, count)) / count
        least, most = self.possible
        centre = min(max(self.mean, least), most)
        return max(centre - half_width, least), min(centre + half_width, most)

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


class ShareRule(SequentialTest):
    """That test on the candidate's share, with one score for each seed.

    With `is_change`, the baseline played the same opponents, and the score is one half plus the
    candidate's share less the baseline's. Otherwise the two played each other.
    """

    def __init__(self, settings: GateSettings, *, is_change: bool, counts_rounds: bool) -> None:
        super().__init__(settings, is_change=is_change)
        self.is_change = is_change
        self.baseline_scores: list[float] = []
        self.repeats = 0
        self._counts_rounds = counts_rounds
        self._repeats_in_a_row = 0
        self._seen: set[tuple[str | None, ...]] = set()

    @property
    def is_stuck(self) -> bool:
        return self._repeats_in_a_row >= _REPEATS_TO_GIVE_UP

    def add_step(self, candidate: Sequence[Observation], baseline: Sequence[Observation]) -> None:
        # The same moves again are the same evidence, which must not count twice.
        courses = tuple(each.course for each in [*candidate, *baseline])
        if None not in courses and courses in self._seen:
            self.repeats += 1
            self._repeats_in_a_row += 1
            return
        self._seen.add(courses)
        self._repeats_in_a_row = 0
        score = self._score(candidate)
        self.baseline_scores.append(self._score(baseline))
        self.add(0.5 + score - self.baseline_scores[-1] if self.is_change else score)

    def _score(self, games: Sequence[Observation]) -> float:
        """Opponents share a seed's luck, so a seed gives one score however many there are."""
        by_opponent = defaultdict(list)
        for game in games:
            by_opponent[game.opponent and game.opponent.name].append(game)
        return fmean(self._pair_score(pair) for pair in by_opponent.values())

    def _pair_score(self, pair: Sequence[Observation]) -> float:
        if not self._counts_rounds:
            return fmean(game.values.get("adjusted_share", game.values["share"]) for game in pair)
        if all(game.values["was_played_out"] for game in pair):
            return _share_of_rounds(pair)
        shares = []
        for game in pair:
            if game.values["was_played_out"]:
                shares.append(_share_of_rounds([game]))
            else:  # A forfeited game is lost whole, however its rounds stood.
                shares.append(game.values["share"])
        return fmean(shares)


def _share_of_rounds(games: Sequence[Observation]) -> float:
    won = sum(game.values["points"] for game in games)
    lost = sum(game.values["opponents_points"] for game in games)
    return won / (won + lost) if won + lost else 0.5
