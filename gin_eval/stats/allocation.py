"""Which matchups to play next, so that a leaderboard's order is settled at the least cost.

A replay makes these choices again. So they follow from results alone, and any change to them
would have an upgrade ask for games that were never recorded.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise

import numpy as np
from scipy.special import expit

from gin_eval.stats.matchups import SeedScores
from gin_eval.stats.ratings import TIE_DECIMALS, Array, SeedTable

Two = tuple[str, str]

LEAST_BATCH = 4
"""Seeds. One matchup's pairs then fill the default number of games in flight."""
GROWTH = 8
"""A batch adds an eighth to the seeds before it, so that it overshoots the need by little."""
LEAST_SHARE_TO_GAIN = 0.2
"""Of a gap's variance. Where endless games could remove no more, as when one player is frozen and
the other is already well known, none are bought."""
# Next to no knowledge, which gives a player without games a variance that is large but finite.
_PRIOR = 0.01
_ENDLESS = 1e6


def batches(seeds: int) -> Iterator[range]:
    """The places of each batch's seeds. More seeds leave the earlier batches as they were."""
    start = 0
    while start < seeds:
        end = start + max(LEAST_BATCH, start // GROWTH)
        yield range(start, min(end, seeds))
        start = end


class Allocation:
    """What the games so far say of some players, who need not all have played."""

    def __init__(
        self, names: Sequence[str], scores: Sequence[SeedScores], resolution: float
    ) -> None:
        """Equal players stand in the order of `names`."""
        self._index = {name: index for index, name in enumerate(names)}
        self.table = SeedTable(scores, anytime=True) if scores else None
        self._resolution = resolution
        self._strengths = np.zeros(len(names))
        if self.table:
            places = [self._index[name] for name in self.table.names]
            self._strengths[places] = self.table.strengths.round(TIE_DECIMALS)
        games = np.array([matchup.tallies[:, 1].sum() for matchup in scores])
        signs = self._signs([matchup.players for matchup in scores])
        self._information = signs.T * games * self._per_game(signs) @ signs
        self._information += _PRIOR * np.eye(len(names))
        order = sorted(names, key=lambda name: -self._strengths[self._index[name]])
        self._undecided = [two for two in combinations(order, 2) if not self._is_decided(*two)]
        self.open = [two for two in pairwise(order) if two in self._undecided]
        """The neighbours that are neither settled nor known to be within the resolution."""

    def within_reach(self, playable: Sequence[Two]) -> list[Two]:
        """The undecided pairs of players about whom these matchups have something to tell."""
        signs, gaps = self._signs(playable), self._signs(self._undecided)
        now = _variances(gaps, np.linalg.inv(self._information))
        at_best = _variances(gaps, np.linalg.inv(self._information + _ENDLESS * signs.T @ signs))
        can_gain = at_best < (1 - LEAST_SHARE_TO_GAIN) * now
        return [two for two, gains in zip(self._undecided, can_gain, strict=True) if gains]

    def next_matchups(self, costs: Mapping[Two, float], games: int) -> list[Two]:
        """One for each open pair of neighbours, to play `games` each. The most useful is first.

        Each in turn is the one that, for its cost, takes the largest share off the variances of
        all undecided gaps, given those chosen before it. Aiming only at neighbours would not do:
        two equals whom luck had parted would never meet again, their luck would stay in the
        ratings, and one board of eight equals in six would show a false order.
        """
        playable = list(costs)
        aims = self.within_reach(playable)
        signs, gaps = self._signs(playable), self._signs(aims)
        added, prices = games * self._per_game(signs), np.array(list(costs.values()))
        covariance = np.linalg.inv(self._information)
        chosen: list[int] = []
        for _ in range(min(len(set(aims) & set(self.open)), len(playable))):
            shrinking = added / (1 + added * _variances(signs, covariance))
            shares = (gaps @ covariance @ signs.T) ** 2 / _variances(gaps, covariance)[:, None]
            worth = shares.sum(axis=0) * shrinking / prices
            worth[chosen] = 0
            if not worth.any():
                break
            # Rounded, so that machines whose last bits differ choose alike.
            best = int((worth / worth.max()).round(6).argmax())
            chosen.append(best)
            moved = covariance @ signs[best]
            covariance = covariance - shrinking[best] * np.outer(moved, moved)
        return [playable[index] for index in chosen]

    def _is_decided(self, first: str, second: str) -> bool:
        table = self.table
        if table is None or not table.connects(first, second):
            return False
        is_settled = table.rated_higher(first, second) is not None
        return is_settled or table.gap(first, second).is_within(self._resolution)

    def _signs(self, twos: Sequence[Two]) -> Array:
        signs = np.zeros((len(twos), len(self._index)))
        for row, (first, second) in enumerate(twos):
            signs[row, self._index[first]], signs[row, self._index[second]] = 1, -1
        return signs

    def _per_game(self, signs: Array) -> Array:
        """The information in one game, which is less the more one-sided the game is."""
        expected = expit(signs @ self._strengths)
        information: Array = expected * (1 - expected)
        return information


def _variances(contrasts: Array, covariance: Array) -> Array:
    variances: Array = (contrasts @ covariance * contrasts).sum(axis=1)
    return variances
