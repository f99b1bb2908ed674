"""The strength and speed of Connect Four's bots, and what a flaw in the opening costs in games."""

import argparse
import sys
import time

import numpy as np
from game_validity import FIRST_SEED, Flawed, pair_score

from gin_eval.games.connect_four import ConnectFour, Rules
from gin_eval.games.connect_four.positions import FEWEST_DISCS

GAME = ConnectFour(Rules())
MOST_SECONDS = 0.5
"""For the expert's moves in one game."""


class WeakOpener:
    """Scores as the expert does, since no position has so few discs."""

    name = f"simple until {FEWEST_DISCS} discs, then expert"

    def start(self, game, rng):
        early, late = game.bots["simple"]().start(rng), game.bots["expert"]().start(rng)
        return lambda view: early(view) if len(view.moves) < FEWEST_DISCS else late(view)


def share_won(first, second, seeds):
    scores = [pair_score(GAME, first, second, FIRST_SEED + seed) for seed in range(seeds)]
    error = np.std(scores, ddof=1) / np.sqrt(seeds)
    print(f"{first.name} against {second.name}: {np.mean(scores):.1%} (standard error {error:.1%})")
    return np.mean(scores)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50, help="pairs of games for each matchup")
    seeds = parser.parse_args().seeds
    random, simple, expert = Flawed("random"), Flawed("simple"), Flawed("expert")
    least_share = min(share_won(simple, random, seeds), share_won(expert, simple, seeds))
    share_won(WeakOpener(), expert, seeds)

    started, pairs = time.process_time(), 10
    for seed in range(pairs):
        pair_score(GAME, expert, expert, seed)
    seconds = (time.process_time() - started) / (4 * pairs)  # Two games, with two experts in each.
    print(f"The expert takes {seconds:.2f} CPU seconds a game against itself.")
    return 0 if least_share > 0.5 and seconds < MOST_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
