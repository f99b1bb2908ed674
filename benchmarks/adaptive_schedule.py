"""The adaptive schedule beside a round robin of fixed size, on simulated players.

Games are drawn from the true ratings. The choices, tests and intervals are the product's own.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Threads only slow matrices this small.

import sys
import time
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from gin_eval.report.summarise import Design, summarise
from gin_eval.results.records import GameRecord, SeatRecord, Versions
from gin_eval.results.run_summary import RunSummary
from gin_eval.stats.allocation import Allocation, batches
from gin_eval.stats.matchups import SeedScores
from gin_eval.stats.ratings import POINTS_PER_LOG_ODDS, SeedTable

UNEVEN = [200, 70, 250, 100, 300, 70, 150]
EVEN = [100] * 7
RESOLUTION = 50
SEEDS = 2000
RUNS = int(sys.argv[1]) if len(sys.argv) > 1 else 200


class World:
    """The outcome of every game that some players could play, the same whoever asks."""

    def __init__(self, gaps, seed, form=0.0):
        """`form` is the spread, in log odds, of a player's strength from seed to seed."""
        rng = np.random.default_rng(seed)
        ratings = rng.permutation(np.cumsum([0, *gaps]))
        self.names = [f"P{number}" for number in range(len(ratings))]
        self.truth = dict(zip(self.names, ratings, strict=True))
        on_the_day = ratings[:, None] / POINTS_PER_LOG_ODDS
        on_the_day = on_the_day + form * rng.standard_normal((len(ratings), SEEDS))
        self.wins = {}
        for (i, first), (j, second) in combinations(enumerate(self.names), 2):
            self.wins[first, second] = rng.binomial(2, expit(on_the_day[i] - on_the_day[j]))

    def scores(self, seeds_by_matchup):
        scores = []
        for two, seeds in seeds_by_matchup.items():
            wins = self.wins[two][seeds]
            scores.append(SeedScores(two, seeds, np.column_stack([wins, np.full(len(wins), 2.0)])))
        return scores

    def settled(self, table):
        """Whether every two true neighbours are shown in their true order."""
        order = sorted(self.names, key=self.truth.get)
        return all(table.rated_higher(low, high) == high for low, high in pairwise(order))

    def false_claim(self, table):
        for two in table.p_values:
            if better := table.rated_higher(*two):
                (other,) = two - {better}
                if self.truth[better] <= self.truth[other]:
                    return True
        return False

    def covered(self, table):
        """For each player but the anchor, P0. One that is not yet connected has no interval."""
        found = []
        for name in self.names[1:]:
            gap = table.gap(name, "P0") if table.connects(name, "P0") else None
            truth = self.truth[name] - self.truth["P0"]
            found.append(gap is None or abs(gap.points - truth) <= gap.half_width)
        return np.array(found)


class Outcome(NamedTuple):
    games: int
    settled: bool
    false_claim: bool
    """At any look."""
    covered: float
    """At the end."""
    always_covered: float


def play_adaptively(world, seeds=SEEDS, resolution=RESOLUTION, joins=None):
    """With `joins`, two players begin, and another joins after each so many batches."""
    played, false_claim, always = {}, False, True
    for number, batch in enumerate([*batches(seeds), range(0)]):
        names = world.names[: 2 + number // joins] if joins else world.names
        known = Allocation(names, world.scores(played), resolution)
        if known.table:
            false_claim |= world.false_claim(known.table)
            always = always & world.covered(known.table)
        chosen = known.next_matchups(dict.fromkeys(combinations(names, 2), 1.0), 2 * len(batch))
        if not chosen and names == world.names:
            break
        for two in chosen:
            played.setdefault(two, []).extend(batch)
    games, table = 2 * sum(map(len, played.values())), known.table
    covered = world.covered(table).mean()
    return Outcome(games, world.settled(table), false_claim, covered, always.mean())


def round_robin(world, seeds):
    return SeedTable(world.scores(dict.fromkeys(world.wins, range(seeds))))


def seeds_for_four_in_five(worlds):
    """By the ratings of all the games, which need fewer than each matchup's own test does."""
    low, high = 8, 256
    while high - low > 1:
        middle = (low + high) // 2
        share = np.mean([world.settled(round_robin(world, middle)) for world in worlds])
        low, high = (low, middle) if share >= 0.8 else (middle, high)
    return high


def check_savings(title, gaps, target):
    worlds = [World(gaps, [1, run]) for run in range(RUNS)]
    seeds = seeds_for_four_in_five(worlds)
    fixed = 2 * seeds * len(worlds[0].wins)
    fixed_covered = np.mean([world.covered(round_robin(world, seeds)) for world in worlds])
    runs = [play_adaptively(world) for world in worlds]
    games, settled, false_claims, covered, always = np.mean(runs, axis=0)
    slow = np.quantile([run.games for run in runs], [0.8, 0.95])
    print(
        f"{title}: {games:,.0f} games against {fixed:,}, or {games / fixed:.0%} (target "
        f"{target:.0%}). 80% of runs within {slow[0]:,.0f}, 95% within {slow[1]:,.0f}.\n"
        f"  Whole order settled {settled:.1%}, false claims {false_claims:.1%}. Intervals cover "
        f"{covered:.1%} at the end, {always:.1%} at every look, {fixed_covered:.1%} if fixed."
    )
    is_cheap = games / fixed <= target and settled >= 0.8
    return is_cheap and false_claims <= 0.05 and min(always, fixed_covered) >= 0.93


def check_close(title, gaps, form=0.0, **options):
    """A resolution of 1 keeps them playing, and looking, until 300 seeds end."""
    worlds = (World(gaps, [2, run], form) for run in range(RUNS))
    runs = [play_adaptively(world, 300, resolution=1, **options) for world in worlds]
    _, _, false_claims, _, always = np.mean(runs, axis=0)
    print(f"{title}: any false claim {false_claims:.1%}, covered at every look {always:.1%}.")
    return false_claims <= 0.05 and always >= 0.93


def check_speed():
    rng, names = np.random.default_rng(3), [f"P{number:02}" for number in range(30)]
    records = []
    for seed in range(23):
        for two in combinations(range(30), 2):
            for i, j in (two, two[::-1]):
                records.append(
                    GameRecord(
                        id=f"{seed}-{i}-{j}",
                        game="gin_rummy",
                        seed=seed,
                        players=(names[i], names[j]),
                        scores=(100, 50),
                        winner=names[i if rng.random() < expit((i - j) / 10) else j],
                        luck=rng.normal(0, 0.1),
                        moves_file="",
                        seats=[SeatRecord(id=names[each], type="llm") for each in (i, j)],
                        versions=Versions(engine=1, prompt="v1"),
                    )
                )
    run, seconds = RunSummary.model_construct(warnings=[], cases_in_study=1, cases_counted=1), []
    for resolution in (None, RESOLUTION):
        start = time.process_time()
        summarise(records, run, [Design("gin_rummy", records[0].conditions, None, resolution)])
        seconds.append(time.process_time() - start)
    print(
        f"30 players and {len(records):,} games: {seconds[0]:.1f} CPU seconds if fixed, "
        f"{seconds[1]:.1f} if adaptive (target 10)."
    )
    return max(seconds) <= 10


if __name__ == "__main__":
    checks = [
        check_savings("Uneven gaps", UNEVEN, 1 / 3),
        check_savings("Even gaps", EVEN, 0.6),
        check_close("Two equals", [0]),
        check_close("Eight equals", [0] * 7),
        check_close("Gaps of 25", [25] * 7),
        check_close("Eight equals whose form varies by seed", [0] * 7, form=1.0),
        check_close("Eight equals who join one by one", [0] * 7, joins=3),
        check_speed(),
    ]
    sys.exit(0 if all(checks) else 1)
