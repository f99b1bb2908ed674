"""Ratings: Bradley-Terry's with intervals and ranks, their stability, and Elo's running one."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit, ndtri, stdtrit

from gin_eval.games.metrics import Tally
from gin_eval.results.models import EloHistory, Matchup, SeatAdvantage, Spread, Stability
from gin_eval.results.records import GameRecord, rounded
from gin_eval.stats.claims import rank_of
from gin_eval.stats.intervals import (
    SIGNIFICANCE,
    UPPER_QUANTILE,
    Interval,
    anytime_errors,
    anytime_log_odds,
    pairs_interval,
    pooled,
)
from gin_eval.stats.matchups import MatchupGames, SeedScores
from gin_eval.stats.significance import holm, student_p_value

START = 1500.0
K_FACTOR = 32.0
# A lead of this many points stands for odds of ten to one.
SCALE = 400.0
HISTORY_STEPS = 100

Array = NDArray[np.float64]

POINTS_PER_LOG_ODDS = SCALE / math.log(10)
MOST_STEPS = 200
CONVERGED = 1e-9
FITS_AT_ONCE = 256
# Stiff enough to hold two strengths together against any number of games.
TIE_STIFFNESS = 1e8
# Strengths that agree to this many decimals are tied: the fit is no more exact.
TIE_DECIMALS = 7


class Rating(NamedTuple):
    group: int
    rank: tuple[int, int]
    better_than: list[str]
    value: float
    interval: Interval


class Gap(NamedTuple):
    """One rating less another."""

    points: float
    half_width: float
    """Half its interval."""

    def is_within(self, resolution: float) -> bool:
        return abs(self.points) + self.half_width < resolution


class SeedTable:
    """`won` and `games` have a row for each seed and a column for each matchup.

    With `anytime`, its intervals and p-values hold however often one looks.
    """

    def __init__(self, played: Sequence[MatchupGames | SeedScores], anytime: bool = False) -> None:
        self.scores = [m if isinstance(m, SeedScores) else m.scores for m in played]
        self.anytime = anytime
        self.names = _players_in(self.scores)
        self.index = {name: index for index, name in enumerate(self.names)}
        seeds = np.unique(np.concatenate([matchup.seeds for matchup in self.scores]))
        self.seeds: list[int] = seeds.tolist()
        self.won, self.games = np.zeros((2, len(seeds), len(played)))
        for column, matchup in enumerate(self.scores):
            rows = np.searchsorted(seeds, matchup.seeds)
            self.won[rows, column], self.games[rows, column] = matchup.tallies.T
        sides = np.array(
            [(self.index[m.players[0]], self.index[m.players[1]]) for m in self.scores]
        )
        self.first, self.second = sides.T
        players = np.eye(len(self.names))
        self.signs = players[self.first] - players[self.second]
        # A player who won every game would have an infinite rating, so each player is given up
        # to one extra drawn game, shared among its matchups.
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
            # Far from the answer a full step overshoots, so none is longer than 1.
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

    @cached_property
    def seeds_played(self) -> list[int]:
        """By each player. Its degrees of freedom are one more, for the imagined games."""
        counts: list[int] = np.count_nonzero(self.games @ np.abs(self.signs), axis=0).tolist()
        return counts

    @cached_property
    def covariances(self) -> tuple[Array, Array]:
        """If games were independent; and the sandwich estimate, with a seed as one observation."""
        expected = expit(self.signs @ self.strengths)
        variance = expected * (1 - expected)
        games = self.games.sum(axis=0)
        surprises = (self.won - self.games * expected) @ self.signs
        # Seeds that happen to agree prove little: add one more pair, and an upset for the unbeaten.
        unseen = variance * games / np.count_nonzero(self.games, axis=0) + self.imagined / 2
        naive = np.linalg.inv(self.by_player((games + self.imagined) * variance) + self.group_mean)
        return naive, naive @ (surprises.T @ surprises + self.by_player(unseen)) @ naive

    @cached_property
    def _per_game(self) -> Array:
        """The covariance if every game told as much. It says how many games stand behind a gap."""
        return np.linalg.inv(self.by_player(self.games.sum(axis=0)) + self.group_mean)

    def half_width(self, contrast: Array, seeds: int) -> float:
        """Half the 95% interval of a weighted sum of ratings, in points."""
        errors = float(stdtrit(seeds + 1, UPPER_QUANTILE))
        if self.anytime:
            errors = anytime_errors(1 / float(contrast @ self._per_game @ contrast), seeds + 1)
        return POINTS_PER_LOG_ODDS * errors * math.sqrt(contrast @ self.covariances[1] @ contrast)

    def connects(self, first: str, second: str) -> bool:
        if first not in self.index or second not in self.index:
            return False
        return bool(self.groups[self.index[first]] == self.groups[self.index[second]])

    def gap(self, first: str, second: str) -> Gap:
        """Of two players in one group."""
        i, j = self.index[first], self.index[second]
        contrast = np.zeros(len(self.names))
        contrast[i], contrast[j] = 1, -1
        half_width = self.half_width(contrast, min(self.seeds_played[i], self.seeds_played[j]))
        return Gap(POINTS_PER_LOG_ODDS * float(contrast @ self.strengths), half_width)

    @cached_property
    def p_values(self) -> dict[frozenset[str], float]:
        """Against equal ratings, for every two players in a group, and corrected together."""
        players = range(len(self.names))
        rivals = [(i, j) for i, j in combinations(players, 2) if self.groups[i] == self.groups[j]]
        found = []
        # In batches, since each fit holds a matrix of all players by all players.
        for start in range(0, len(rivals), FITS_AT_ONCE):
            found += self._test(rivals[start : start + FITS_AT_ONCE])
        names = [frozenset((self.names[i], self.names[j])) for i, j in rivals]
        return dict(zip(names, holm(found), strict=True))

    def _test(self, rivals: Sequence[tuple[int, int]]) -> list[float]:
        """By the ratio of likelihoods.

        A gap divided by its error would not do: an unbeaten player's error is too wide to tell
        it from anyone.
        """
        players = np.eye(len(self.names))
        ties = np.array([players[i] - players[j] for i, j in rivals])
        tied = self.fit(*self.totals, np.zeros(len(self.names)), ties)
        lost = np.maximum(0, self.log_likelihood(self.strengths) - self.log_likelihood(tied))
        naive, sandwich, per_game = (
            (ties @ each * ties).sum(axis=1) for each in (*self.covariances, self._per_game)
        )
        distances = np.sqrt(2 * lost * naive / sandwich)
        found = []
        for (i, j), distance, games in zip(rivals, distances, 1 / per_game, strict=True):
            p_value = student_p_value(distance, min(self.seeds_played[i], self.seeds_played[j]) + 1)
            if self.anytime:
                p_value = math.exp(-max(0, anytime_log_odds(float(ndtri(p_value / 2)), games)))
            found.append(p_value)
        return found

    def rated_higher(self, first: str, second: str) -> str | None:
        """The one whose rating is higher beyond chance."""
        if self.p_values[frozenset((first, second))] >= SIGNIFICANCE:
            return None
        return max(first, second, key=lambda name: self.strengths[self.index[name]])


def rate(table: SeedTable, matchups: Sequence[Matchup]) -> dict[str, Rating]:
    """By group, then by falling rating, then by name. Each group's mean is 1500."""
    better_than = _better_than(table, matchups)
    sizes = np.bincount(table.groups)
    ratings = {}
    for i, name in enumerate(table.names):
        value = START + POINTS_PER_LOG_ODDS * table.strengths[i]
        from_the_mean = np.eye(len(table.names))[i] - table.group_mean[i]
        half_width = table.half_width(from_the_mean, table.seeds_played[i])
        ratings[name] = Rating(
            group=int(table.groups[i]),
            rank=rank_of(name, better_than, int(sizes[table.groups[i]])),
            better_than=better_than[name],
            # Rounded before sorting, so that noise in the last bits cannot order equal players.
            value=rounded(value),
            interval=(value - half_width, value + half_width),
        )
    return dict(sorted(ratings.items(), key=lambda item: (item[1].group, -item[1].value)))


def _better_than(table: SeedTable, matchups: Sequence[Matchup]) -> dict[str, list[str]]:
    """What is settled. Ranks take a matchup's own verdict, so that the two cannot disagree."""
    verdicts = {matchup.players: matchup.better for matchup in matchups}
    better_than: dict[str, list[str]] = {name: [] for name in table.names}
    for first, second in combinations(table.names, 2):
        if not table.connects(first, second):
            continue
        met = (first, second) in verdicts
        better = verdicts[first, second] if met else table.rated_higher(first, second)
        if better:
            better_than[better].append(second if better == first else first)
    return better_than


def _players_in(meetings: Sequence[SeedScores | GameRecord]) -> list[str]:
    names: set[str] = set()
    for each in meetings:
        names.update(each.players)
    return sorted(names)


def _groups(players: int, links: Sequence[Sequence[int]]) -> NDArray[np.int64]:
    """Each player's group, numbered from 1 with the largest first."""
    labels = np.arange(players)
    for link in links:
        kept, merged = sorted(labels[link])
        labels[labels == merged] = kept
    order = sorted(set(labels), key=lambda label: (-np.sum(labels == label), label))
    return np.array([order.index(label) + 1 for label in labels])


def stability(
    played: Sequence[MatchupGames], table: SeedTable, ratings: Mapping[str, Rating]
) -> Stability:
    shares: dict[str, dict[int, list[float]]] = {name: defaultdict(list) for name in ratings}
    for matchup in played:
        for pair in matchup.pairs:
            for name in matchup.players:
                shares[name][pair[0].seed] += [game.share(name) for game in pair]
    return Stability(
        spread={name: _spread(by_seed) for name, by_seed in shares.items()},
        seat_advantage=_seat_advantage(played),
        order_changing_seeds=_order_changing_seeds(table, list(ratings)),
    )


def _spread(shares_by_seed: Mapping[int, Sequence[float]]) -> Spread:
    scores = np.array([sum(shares) / len(shares) for shares in shares_by_seed.values()])
    return Spread(
        seeds=len(scores),
        lowest=scores.min(),
        highest=scores.max(),
        # The shift makes equal scores give exactly zero.
        standard_deviation=float((scores - scores[0]).std(ddof=1)) if len(scores) > 1 else None,
    )


def _seat_advantage(played: Sequence[MatchupGames]) -> SeatAdvantage | None:
    """Without the mirrored game, a seat's advantage cannot be told from its player's."""
    shares: dict[int, list[float]] = defaultdict(list)
    for matchup in played:
        for pair in matchup.pairs:
            if len({game.players for game in pair}) == 2:
                shares[pair[0].seed] += [game.share(game.players[0]) for game in pair]
    if not shares:
        return None
    seeds = [Tally(sum(each), len(each)) for each in shares.values()]
    total, games = pooled(seeds)
    return SeatAdvantage(seeds=len(seeds), score=total / games, interval=pairs_interval(seeds))


def _order_changing_seeds(table: SeedTable, order: Sequence[str]) -> list[int] | None:
    """Fits the ratings again without each seed. Making or breaking a tie is a change."""
    if len(table.seeds) < 2:
        return None
    places = [table.names.index(name) for name in order]
    same_group = np.diff(table.groups[places]) == 0

    def steps_down(strengths: Array) -> Array:
        steps: Array = np.sign(np.diff(strengths[:, places]).round(TIE_DECIMALS))
        return steps[:, same_group]

    won, games = table.totals
    whole = table.strengths[None]
    changed: list[bool] = []
    for start in range(0, len(table.seeds), FITS_AT_ONCE):
        rows = slice(start, start + FITS_AT_ONCE)
        without = table.fit(won - table.won[rows], games - table.games[rows], whole)
        changed += (steps_down(without) != steps_down(whole)).any(axis=1).tolist()
    return [seed for seed, changes in zip(table.seeds, changed, strict=True) if changes]


def elo_history(records: Sequence[GameRecord]) -> EloHistory:
    """Elo's running rating (The Rating of Chessplayers, 1978), with the logistic curve.

    Every game counts, in the order given. A long history is thinned, and keeps its ends.
    """
    ratings = dict.fromkeys(_players_in(records), START)
    kept = {len(records) * step // HISTORY_STEPS for step in range(HISTORY_STEPS + 1)}
    history = {name: [START] for name in ratings}
    for played, record in enumerate(records, start=1):
        first, second = record.players
        expected = 1 / (1 + 10 ** ((ratings[second] - ratings[first]) / SCALE))
        change = K_FACTOR * (record.share(first) - expected)
        ratings[first] += change
        ratings[second] -= change
        if played in kept:
            for name, rating in ratings.items():
                history[name].append(rating)
    return EloHistory(start=START, k_factor=K_FACTOR, games=sorted(kept), ratings=history)
