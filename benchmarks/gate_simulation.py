"""The gate's wrong verdicts and its cost, beside a fixed-size binomial test.

Each simulated gate draws its pairs from a pool of real games between `simple` and a noisier
`simple`. A pool's own mean is the truth, and is moved the last small step to the share tested.
"""

import argparse
import math
import sys
from typing import NamedTuple

import numpy as np
from bot_pairs import HALF_WAY, PAIRS, TABLE, TWIN, WORSE, population
from scipy.stats import binom

from gin_eval.games.metrics import Tally
from gin_eval.results.gate import GateSettings
from gin_eval.schedules.gate.on_games import GamesEvidence
from gin_eval.stats.significance import estimate_share

GATES, MOST_SEEDS = 4000, 1000
SETTINGS = GateSettings(candidate="candidate", baseline="baseline")
# The candidate that has about each share, and the verdict that would be wrong there.
TRUTHS = [(0.5, TWIN, "fail"), (0.45, HALF_WAY, None), (0.4, WORSE, "pass")]
TARGET_GAMES = 100
MOST_WRONG = SETTINGS.alpha + 2 * math.sqrt(SETTINGS.alpha * (1 - SETTINGS.alpha) / GATES)


class Found(NamedTuple):
    met: bool
    games: float
    seeds: np.ndarray


def simulate(label, truth, wrong, scores, *, head_to_head=True):
    """`scores` has a row for each gate."""
    verdicts, seeds, covered, unclear = [], [], [], 0
    for row in scores:
        evidence = GamesEvidence(SETTINGS, TABLE, head_to_head=head_to_head)
        test, coming = evidence.rule, iter(row)
        while not test.decision:
            test.add(float(next(coming)))
        verdicts.append(test.decision)
        seeds.append(len(test.ratios))
        low, high = evidence.worsening().interval
        covered.append(low <= 0.5 - truth <= high)
        unclear += test.decision == "fail" and low <= 0 <= high
    fails = f"{unclear} of {verdicts.count('fail')}"
    met = verdicts.count(wrong) / GATES <= MOST_WRONG
    print(
        f"{label:38}{verdicts.count('pass') / GATES:6.1%}{2 * np.mean(seeds):7.1f}"
        f"{np.percentile(seeds, 90):13.0f}{np.mean(covered):10.1%}{fails:>24}"
        f"{'' if met else '  MISSED'}"
    )
    return Found(met, 2 * np.mean(seeds), np.array(seeds))


def claims_at_the_stop(raw, adjusted, seeds):
    """How often the leaderboard's fixed-size test, on the gate's games, names a better player."""
    found = (
        estimate_share(*([Tally(2 * x, 2) for x in row[:used].tolist()] for row in rows))
        for *rows, used in zip(raw, adjusted, seeds, strict=True)
    )
    return np.mean([each.shows_a_gap(each.chosen.p_value) for each in found])


def binomial_games():
    """The fewest games with which an exact one-sided test has both error rates."""
    for games in range(10, 1000):
        most_that_fail = binom.ppf(1 - SETTINGS.alpha, games, 0.5 - SETTINGS.margin)
        if binom.cdf(most_that_fail, games, 0.5) <= SETTINGS.beta:
            return games
    raise AssertionError


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=PAIRS, help="in each pool")
    pairs = parser.parse_args().pairs
    rng, size, passed, pools = np.random.default_rng(1), (GATES, MOST_SEEDS), True, {}
    print(
        f"{f'{GATES:,} gates each':38}  pass  games  seeds (90%)  coverage  fails beside no change"
    )
    for share, rival, wrong in TRUTHS:
        raw, adjusted = population(rival, pairs)
        drawn, step = rng.integers(len(raw), size=size), share - raw.mean()
        pools[share] = adjusted + step
        label = f"{share}: {rival.name} ({raw.mean():.3f})"
        found = simulate(label, share, wrong, pools[share][drawn])
        passed &= found.met and (wrong is None or found.games <= TARGET_GAMES)
        simulate("  the same on raw scores", share, wrong, raw[drawn] + step)
        if rival is TWIN:
            claims = claims_at_the_stop(raw[drawn], adjusted[drawn], found.seeds)
    for share, _, wrong in TRUTHS:
        changes = rng.choice(pools[share], size) - rng.choice(pools[0.5], size)
        label = f"baseline_run, {share - 0.5:+.2f}"
        passed &= simulate(label, share, wrong, 0.5 + changes, head_to_head=False).met
    # Coin flips, for the most skewed case: a model that used to win every game.
    losses = rng.binomial(2, SETTINGS.margin, size) / 2
    label = "baseline_run, from 1.0 to 0.9"
    passed &= simulate(label, 0.4, "pass", 0.5 - losses, head_to_head=False).met
    print(f"A fixed-size binomial test needs {binomial_games()} games.")
    print(f"The gate advises {GamesEvidence(SETTINGS, TABLE, head_to_head=True).enough()} seeds.")
    print(f"At the stop, a fixed-size test tells equal players apart in {claims:.1%} of gates.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
