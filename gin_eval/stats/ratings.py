"""Bradley-Terry ratings on the Elo scale, with intervals and ranges of rank."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit, stdtrit

from gin_eval.results.figures import rounded
from gin_eval.results.models import Matchup
from gin_eval.stats.elo import SCALE, START
from gin_eval.stats.intervals import SIGNIFICANCE, UPPER_QUANTILE, Interval
from gin_eval.stats.meetings import Meeting
from gin_eval.stats.significance import holm, student_p_value

Array = NDArray[np.float64]

POINTS_PER_LOG_ODDS = SCALE / math.log(10)
MOST_STEPS = 200
CONVERGED = 1e-9
FITS_AT_ONCE = 256
# Stiff enough to hold two strengths together against any number of games.
TIE_STIFFNESS = 1e8


class Rating(NamedTuple):
    group: int
    rank: tuple[int, int]
    value: float
    interval: Interval


class SeedTable:
    """`won` and `games` have a row for each seed and a column for each matchup."""

    def __init__(self, meetings: Sequence[Meeting]) -> None:
        self.names = sorted({name for meeting in meetings for name in meeting.players})
        self.seeds = sorted({pair[0].seed for meeting in meetings for pair in meeting.pairs})
        row_of = {seed: row for row, seed in enumerate(self.seeds)}
        self.won, self.games = np.zeros((2, len(self.seeds), len(meetings)))
        for column, meeting in enumerate(meetings):
            rows = [row_of[pair[0].seed] for pair in meeting.pairs]
            tallies = np.array(meeting.evidence.chosen.seeds)
            self.won[rows, column], self.games[rows, column] = tallies.T
        sides = np.array([[self.names.index(name) for name in m.players] for m in meetings])
        self.first, self.second = sides.T
        players = np.eye(len(self.names))
        self.signs = players[self.first] - players[self.second]
        # Up to one imagined draw a player, shared among its matchups, keeps every rating finite.
        self.imagined = 1 / np.bincount(sides.ravel())[sides].max(axis=1)
        self.groups = _groups(len(self.names), sides.tolist())
        together = self.groups[:, None] == self.groups
        self.group_mean = together / together.sum(axis=1)

    def with_imagined(self, won: Array, games: Array) -> tuple[Array, Array]:
        return np.clip(won, 0, games) + self.imagined / 2, games + self.imagined

    def fit(self, won: Array, games: Array, start: Array, ties: Array | None = None) -> Array:
        """Strengths in log odds, by Newton's method, for each row of totals by matchup.

        A row of `ties` has 1 and -1 for two players whose strengths are held equal.
        """
        won, games = self.with_imagined(won, games)
        strengths = start + np.zeros((len(won if ties is None else ties), 1))
        for _ in range(MOST_STEPS):
            expected = expit(strengths @ self.signs.T)
            slope = (won - games * expected) @ self.signs
            curvature = self.by_player(games * expected * (1 - expected)) + self.group_mean
            if ties is not None:
                slope -= TIE_STIFFNESS * ties * (ties * strengths).sum(axis=1, keepdims=True)
                curvature += TIE_STIFFNESS * ties[:, :, None] * ties[:, None, :]
            step = np.linalg.solve(curvature, slope[..., None])[..., 0]
            longest = np.abs(step).max(axis=1, keepdims=True)
            strengths += step / np.maximum(1, longest)
            if longest.max() < CONVERGED:
                break
        return strengths

    @cached_property
    def totals(self) -> tuple[Array, Array]:
        """`won` and `games` over all seeds, as one row each."""
        return self.won.sum(axis=0)[None], self.games.sum(axis=0)[None]

    @cached_property
    def strengths(self) -> Array:
        return self.fit(*self.totals, np.zeros(len(self.names))).ravel()

    def log_likelihood(self, strengths: Array) -> Array:
        won, games = self.with_imagined(*self.totals)
        gaps = strengths @ self.signs.T
        total: Array = (won * log_expit(gaps) + (games - won) * log_expit(-gaps)).sum(axis=-1)
        return total

    def by_player(self, weights: Array) -> Array:
        """The covariance of players' totals, for independent matchups with these variances."""
        size = len(self.names)
        matrix = np.zeros((*weights.shape[:-1], size, size))
        matrix[..., self.first, self.second] = matrix[..., self.second, self.first] = -weights
        matrix[..., range(size), range(size)] = -matrix.sum(axis=-1)
        return matrix


def rate(table: SeedTable, matchups: Sequence[Matchup]) -> dict[str, Rating]:
    """By group, then by falling rating, then by name. Each group's mean is 1500."""
    strengths = table.strengths
    naive, covariance = _covariances(table)
    freedom = np.count_nonzero(table.games @ np.abs(table.signs), axis=0) + 1
    values = START + POINTS_PER_LOG_ODDS * strengths
    reach = POINTS_PER_LOG_ODDS * stdtrit(freedom, UPPER_QUANTILE) * np.sqrt(covariance.diagonal())
    above = _shown_above(table, matchups, naive, covariance, freedom.tolist())
    best = 1 + above.sum(axis=0)
    worst = np.bincount(table.groups)[table.groups] - above.sum(axis=1)
    ratings = {
        name: Rating(
            int(table.groups[i]),
            (int(best[i]), int(worst[i])),
            rounded(values[i]),
            (values[i] - reach[i], values[i] + reach[i]),
        )
        for i, name in enumerate(table.names)
    }
    return dict(sorted(ratings.items(), key=lambda item: (item[1].group, -item[1].value)))


def _groups(players: int, links: Sequence[Sequence[int]]) -> NDArray[np.int64]:
    """Each player's group, numbered from 1 with the largest first."""
    labels = np.arange(players)
    for link in links:
        kept, merged = sorted(labels[link])
        labels[labels == merged] = kept
    order = sorted(set(labels), key=lambda label: (-np.sum(labels == label), label))
    return np.array([order.index(label) + 1 for label in labels])


def _covariances(table: SeedTable) -> tuple[Array, Array]:
    """If games were independent; and the sandwich estimate, with each seed as one observation."""
    expected = expit(table.signs @ table.strengths)
    variance = expected * (1 - expected)
    games = table.games.sum(axis=0)
    surprises = (table.won - table.games * expected) @ table.signs
    # Seeds that happen to agree prove little: add one more pair, and an upset for the unbeaten.
    unseen = variance * games / np.count_nonzero(table.games, axis=0) + table.imagined / 2
    inverse = np.linalg.inv(table.by_player((games + table.imagined) * variance) + table.group_mean)
    return inverse, inverse @ (surprises.T @ surprises + table.by_player(unseen)) @ inverse


def _shown_above(
    table: SeedTable,
    matchups: Sequence[Matchup],
    naive: Array,
    covariance: Array,
    freedom: Sequence[int],
) -> NDArray[np.bool_]:
    """[i, j] is true if i's rating is higher than j's beyond chance, over all such comparisons."""
    players = range(len(table.names))
    rivals = [(i, j) for i, j in combinations(players, 2) if table.groups[i] == table.groups[j]]
    distances = [
        distance
        for start in range(0, len(rivals), FITS_AT_ONCE)
        for distance in _distances(table, rivals[start : start + FITS_AT_ONCE], naive, covariance)
    ]
    p_values = [
        student_p_value(distance, min(freedom[i], freedom[j]))
        for distance, (i, j) in zip(distances, rivals, strict=True)
    ]
    apart = {two: p < SIGNIFICANCE for two, p in zip(rivals, holm(p_values), strict=True)}
    # Two players alone in a group have only their matchup, and the ranks must agree with it.
    sizes = np.bincount(table.groups)[table.groups]
    for i, j, matchup in zip(table.first, table.second, matchups, strict=True):
        if sizes[i] == 2:
            apart[i, j] = matchup.better is not None
    above = np.zeros(covariance.shape, dtype=bool)
    for (i, j), shown in apart.items():
        above[(i, j) if table.strengths[i] > table.strengths[j] else (j, i)] = shown
    return above


def _distances(
    table: SeedTable, rivals: Sequence[tuple[int, int]], naive: Array, covariance: Array
) -> Array:
    """How far apart each two players are, in standard errors, by the ratio of likelihoods.

    Their gap divided by its error would not do: an unbeaten player's error is too wide to tell
    it from anyone.
    """
    players = np.eye(len(table.names))
    ties = np.array([players[i] - players[j] for i, j in rivals])
    tied = table.fit(*table.totals, np.zeros(len(table.names)), ties)
    lost = np.maximum(0, table.log_likelihood(table.strengths) - table.log_likelihood(tied))
    dispersion = (ties @ covariance * ties).sum(axis=1) / (ties @ naive * ties).sum(axis=1)
    distances: Array = np.sqrt(2 * lost / dispersion)
    return distances
