"""The stopping rule of a gate on positions: one exact test, used on moves and on giving up.

The test is from Waudby-Smith and Ramdas, "Estimating means of bounded random variables by
betting" (2024). One test over all losses would be slow, since a forfeit can cost very much.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gin_eval.results.gate import GateSettings, Verdict
from gin_eval.results.records import rounded
from gin_eval.results.work import Observation

MOST_STAKED = 0.98
"""Of all that one value could lose."""
# The two ways to fail share the chance of a wrong failure.
_BETA_FOR_MOVES = 0.8


class Bet:
    """Evidence that the mean of some values is above zero. It holds at every look.

    Each stake depends only on earlier values. So if the mean is at most zero, the wealth is a
    supermartingale, and ever reaches k with a chance of at most 1 in k.
    """

    def __init__(self, lowest: float, likely_mean: float) -> None:
        """No value may be below `lowest`, which is negative."""
        self.log_wealth = 0.0
        self._most_stake = MOST_STAKED / -lowest
        self._likely_mean = likely_mean
        self._count = 0
        self._sum = self._squares = 0.0

    def add(self, value: float) -> None:
        stake = self._most_stake
        if self._squares:
            mean = max(self._likely_mean, self._sum / self._count)
            stake = min(stake, mean * self._count / self._squares)
        self.log_wealth += math.log1p(stake * value)
        self._count += 1
        self._sum += value
        self._squares += value * value


class Answered(NamedTuple):
    """All that the rule needs of one answer."""

    weighted_loss: float
    """With a decision that was given up counted as its worst legal move."""
    given_up: int


class BettingRule:
    """A pass rules out both worse moves and more giving up. Either one alone can fail."""

    is_stuck = False

    def __init__(self, settings: GateSettings, margin: float, cap: float) -> None:
        self._good = -margin if settings.require == "better" else 0.0
        self._bad = self._good + margin
        self._margin_given_up = settings.margin_given_up
        self._cap = cap
        # A margin beyond the cap would leave a bet nothing to lose.
        self._moves_are_fine = Bet(min(self._bad - cap, -margin), margin)
        self._moves_are_worse = Bet(-cap, margin)
        self._gives_up_rarely = Bet(-1, settings.margin_given_up)
        self._gives_up_more = Bet(-1, settings.margin_given_up)
        self._best_for_moves = self._best_for_giving_up = 0.0
        self.bounds = (math.log(settings.beta), -math.log(settings.alpha))
        self.ratios: list[float] = []
        """After each block: the evidence for a pass, or less than zero that for a failure."""

    def add_step(self, candidate: Sequence[Observation], baseline: Sequence[Observation]) -> None:
        """Both hold the same positions, in the same order."""
        mean_weight = math.fsum(each.weight for each in candidate) / len(candidate) or 1.0
        sides = []
        for side in (candidate, baseline):
            answers = []
            for each in side:
                loss = each.values["worst_loss" if each.given_up else "loss"]
                answers.append(Answered(loss * each.weight / mean_weight, each.given_up))
            sides.append(answers)
        self.add_block(sides[0], sides[1])

    def add_block(self, candidate: Sequence[Answered], baseline: Sequence[Answered]) -> None:
        for new, old in zip(candidate, baseline, strict=True):
            gap = min(new.weighted_loss, self._cap) - min(old.weighted_loss, self._cap)
            self._moves_are_fine.add(self._bad - gap)
            self._moves_are_worse.add(gap - self._good)
            self._gives_up_rarely.add(self._margin_given_up + 2 * old.given_up - new.given_up)
            self._gives_up_more.add(new.given_up - old.given_up)
        # What has been ruled out stays so, while the other check catches up.
        self._best_for_moves = max(self._best_for_moves, self._moves_are_fine.log_wealth)
        self._best_for_giving_up = max(self._best_for_giving_up, self._gives_up_rarely.log_wealth)
        for_a_pass = min(self._best_for_moves, self._best_for_giving_up)
        against = max(self._against_moves, self._against_giving_up)
        # Rounded, so that no machine's last bit can move the point at which a gate stops.
        fails = against >= -self.bounds[0]
        self.ratios.append(rounded(-against if fails or against > for_a_pass else for_a_pass))

    @property
    def decision(self) -> Verdict | None:
        if not self.ratios or self.bounds[0] < self.ratios[-1] < self.bounds[1]:
            return None
        return "pass" if self.ratios[-1] > 0 else "fail"

    @property
    def fails_by_giving_up(self) -> bool:
        return self.decision == "fail" and self._against_giving_up > self._against_moves

    def typical_length(self, variance: float) -> int:
        """The positions that it takes to pass an equal candidate, if nobody gives up."""
        margin = self._bad - self._good
        stake = min(margin / (variance + margin**2), MOST_STAKED / self._cap)
        growth_on_moves = stake * margin - stake**2 * variance / 2
        growth = min(growth_on_moves, math.log1p(MOST_STAKED * self._margin_given_up))
        return math.ceil(self.bounds[1] / growth)

    @property
    def _against_moves(self) -> float:
        return self._moves_are_worse.log_wealth + math.log(_BETA_FOR_MOVES)

    @property
    def _against_giving_up(self) -> float:
        return self._gives_up_more.log_wealth + math.log(1 - _BETA_FOR_MOVES)
