"""Positions of a solved game, each an independent draw from all of its decisions.

A hand has few decisions, so the same one comes up again. Drawing with replacement keeps that
honest: whether a player repeats itself or not, its answers are independent samples of its loss.
"""

from bisect import bisect_right
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from gin_eval.games import sampling
from gin_eval.games.openspiel.hands.solution import solution_in
from gin_eval.games.protocol import Rng


class Population(NamedTuple):
    """The decisions that the source games reach."""

    keys: list[str]
    weights: list[float]
    """Each undoes the favour that the draw shows to a decision that tells players apart."""
    ends: list[int]
    """The running sum of their chances of being drawn, up to a common factor."""

    def draw(self, rng: Rng) -> tuple[str, float]:
        """A decision's key and its weight."""
        point = int(rng.random() * 2**53) * self.ends[-1] >> 53
        index = bisect_right(self.ends, point)
        return self.keys[index], self.weights[index]


@cache
def population_in(package: str) -> Population:
    reached = {key: solved for key, solved in solution_in(package).items() if solved.frequency}
    total = sum(solved.frequency for solved in reached.values())
    spreads = sum(each.frequency * sampling.spread(each.losses, 0) for each in reached.values())
    floor = spreads // total // 2
    weights, sizes = [], []
    for solved in reached.values():
        spread = sampling.spread(solved.losses, floor)
        weights.append(round(floor / spread, 6))
        sizes.append(solved.frequency * spread)
    return Population(list(reached), weights, list(accumulate(sizes)))
