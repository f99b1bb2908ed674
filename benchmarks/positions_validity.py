"""Tests the score on Gin Rummy's positions against real games, and its intervals' coverage."""

import argparse
import sys
from itertools import combinations, permutations

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit
from support.flawed_players import GAME, PLAYERS, losses, moves, positions, won
from support.knocking_players import KNOCKERS

from gin_eval.common.randomness import Rng
from gin_eval.games.metrics import Tally
from gin_eval.jobs.positions.sets import BLOCK_SIZE
from gin_eval.stats.measures import by_cluster, weighted_mean

FIRST_SEED = 9_700_001
SCORED = 4000
"""The positions that give the score that is held against the games."""
WEAKEST_CORRELATION = -0.92
CLEAR_GAP = 100
"""In rating points."""
MOST_IN_WRONG_ORDER = 0.02
LEAST_COVERAGE = 0.94
"""95%, less an allowance for the simulation's own error."""
APART_WITHIN = 500
SAMPLES = 2000
SCALE = 400 / np.log(10)


def play_ratings(players, seeds):
    """Bradley-Terry ratings from a round robin, and their usual standard error."""
    shares = np.zeros((len(players), len(players)))
    for number, (first, second) in enumerate(combinations(range(len(players)), 2)):
        start = FIRST_SEED + number * seeds
        shares[first, second] = won(players[first], players[second], range(start, start + seeds))
        shares[second, first] = 1 - shares[first, second]

    def misfit(strengths):
        return -(shares * log_expit(strengths[:, None] - strengths)).sum()

    strengths = minimize(misfit, np.zeros(len(players))).x
    expected = np.exp(log_expit(strengths[:, None] - strengths))
    information = 2 * seeds * ((expected * expected.T).sum(axis=1) - 0.25)
    return 1500 + SCALE * (strengths - strengths.mean()), SCALE * np.sqrt(np.mean(1 / information))


def mean_losses(players, asked):
    weights = [position.weight for position in asked]
    means = [np.average(losses(asked, moves(player, asked)), weights=weights) for player in players]
    return np.array(means)


def wrong_order(loss, ratings):
    """For each pair with a clear gap in rating, whether the weaker player lost no more."""
    wrong = []
    for stronger, weaker in permutations(range(len(loss)), 2):
        if ratings[stronger] - ratings[weaker] >= CLEAR_GAP:
            wrong.append(loss[weaker] <= loss[stronger])
    return wrong


def show_fit(players, loss, ratings, noise):
    """The line from loss to rating, and what it makes of the quick gate's margin."""
    slope, intercept = np.polyfit(loss, ratings, 1)
    misses = ratings - (intercept + slope * loss)
    print(f"{'':36}  loss  rating  less the rating that the loss implies")
    for row in np.argsort(loss):
        print(f"{players[row].name:36}{loss[row]:6.2f}{ratings[row]:8.0f}{misses[row]:+8.0f}")
    spread = (loss - loss.mean()) ** 2
    left_out = misses / (1 - 1 / len(loss) - spread / spread.sum())
    error, left_out_error = np.sqrt(np.mean(misses**2)), np.sqrt(np.mean(left_out**2))
    print(
        f"Error {error:.0f} rating points, or {left_out_error:.0f} with each player left out of "
        f"the fit; the ratings' own is {noise:.0f}"
    )
    worth = -slope * GAME.margin_points
    slope_error = np.sqrt((misses**2).sum() / (len(loss) - 2) / spread.sum())
    print(
        f"{GAME.margin_points} points a decision is {worth:.0f} rating points (standard error "
        f"{slope_error * GAME.margin_points:.0f}), or {0.5 - 1 / (1 + np.exp(worth / SCALE)):.3f}"
        " in share of games"
    )


def compare_with_games(title, players, asked, seeds):
    """The correlation of loss with rating, and the share of clear gaps in the wrong order."""
    print(f"{title}: {2 * seeds * (len(players) - 1)} games and {len(asked)} positions for each")
    loss = mean_losses(players, asked)
    ratings, noise = play_ratings(players, seeds)
    show_fit(players, loss, ratings, noise)
    correlation, wrong = np.corrcoef(loss, ratings)[0, 1], wrong_order(loss, ratings)
    print(
        f"Correlation {correlation:.3f}. Of {len(wrong)} pairs {CLEAR_GAP} or more rating points "
        f"apart, {sum(wrong)} ({np.mean(wrong):.1%}) are in the wrong order\n"
    )
    return correlation, np.mean(wrong)


def check_ratings(asked, seeds):
    # The flawed players helped to choose the score, so only the others can test it.
    compare_with_games("Players with one flaw each", PLAYERS, asked, seeds)
    correlation, wrong = compare_with_games("Held-out players", KNOCKERS, asked, seeds)
    correlated = verdict(
        f"Held out: correlation {correlation:.3f}, for a target of {WEAKEST_CORRELATION} or better",
        correlation <= WEAKEST_CORRELATION,
    )
    ordered = verdict(
        f"Held out: {wrong:.1%} in the wrong order, for a limit of {MOST_IN_WRONG_ORDER:.0%}",
        wrong <= MOST_IN_WRONG_ORDER,
    )
    return correlated and ordered


class Blocks:
    """One figure for each position of a pool. Samples are its blocks, drawn with replacement."""

    def __init__(self, asked, values):
        self.blocks = []
        for start in range(0, len(asked), BLOCK_SIZE):
            part = zip(asked[start : start + BLOCK_SIZE], values[start:], strict=False)
            self.blocks.append(by_cluster((p.source, float(value), p.weight) for p, value in part))
        self.truth = np.average(values, weights=[position.weight for position in asked])

    def interval(self, count, rng):
        """Without the least half-width, which can only widen it."""
        sources: list[Tally] = []
        for index in rng.integers(len(self.blocks), size=count // BLOCK_SIZE):
            sources += self.blocks[index]
        return weighted_mean(sources, 0).interval


def check_coverage(asked, lost):
    rng, passed = np.random.default_rng(1), True
    forfeits = np.array(["gives up" in player.name for player in PLAYERS])
    steady = lost[~forfeits]
    groups = {
        "a loss": steady,
        "a difference": steady - np.roll(steady, 7, axis=0),
        "a loss with rare forfeits": lost[forfeits],
    }
    for label, rows in groups.items():
        pools = [Blocks(asked, row) for row in rows]
        for count in (200, 1000, 4000):
            covered, widths = [], []
            for sample in range(SAMPLES):
                pool = pools[sample % len(pools)]
                low, high = pool.interval(count, rng)
                covered.append(low <= pool.truth <= high)
                widths.append(high - low)
            finding = (
                f"Intervals of {label}, {count} positions: {np.mean(covered):.1%} cover, "
                f"{np.median(widths):.2f} wide"
            )
            # No interval can allow for a forfeit that has not been seen, so those have no target.
            passed &= verdict(finding, "forfeits" in label or np.mean(covered) >= LEAST_COVERAGE)
    return passed


def bot_losses(asked, name, noise=0.0):
    rng = Rng("answers", name)
    policy = GAME.bots[name]().start(rng)
    views = [position.view for position in asked]
    chosen = [rng.choice(v.legal_actions) if rng.random() < noise else policy(v) for v in views]
    return losses(asked, chosen)


def check_weak_players(asked):
    pool = Blocks(asked, bot_losses(asked, "random") - bot_losses(asked, "simple", 0.6))
    step, apart = APART_WITHIN // BLOCK_SIZE, []
    for start in range(0, len(pool.blocks) - step + 1, step):
        sources = [source for block in pool.blocks[start : start + step] for source in block]
        apart.append(weighted_mean(sources, 0).interval[0] > 0)
    return verdict(
        f"`random` loses {pool.truth:.2f} more than `simple` with noise 0.6. "
        f"{sum(apart)} of {len(apart)} sets of {APART_WITHIN} positions tell them apart",
        all(apart),
    )


def show_bots(asked):
    weights = [position.weight for position in asked]
    for name in GAME.bots:
        print(f"`{name}` loses {np.average(bot_losses(asked, name), weights=weights):.2f}")


def verdict(finding, passed):
    print(finding if passed else f"{finding} MISSED", flush=True)
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2, help="of the set; the score was chosen on 3")
    parser.add_argument("--blocks", type=int, default=120, help="in the pool")
    parser.add_argument("--pairs", type=int, default=12, help="seeds a matchup of the round robin")
    options = parser.parse_args()
    asked = positions(options.seed, options.blocks)
    lost = np.array([losses(asked, moves(player, asked)) for player in PLAYERS])
    passed = [check_ratings(asked[:SCORED], options.pairs)]
    show_bots(asked[:SCORED])
    passed += [check_coverage(asked, lost), check_weak_players(asked)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
