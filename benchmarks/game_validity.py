"""Tests any game's score on positions against real games, and measures what its gates need.

    python benchmarks/game_validity.py leduc_poker

The game needs values, and the bots `random`, `simple` and `expert`.
"""

import argparse
import sys
import time
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from gin_eval.games.openspiel import OpenSpielGame
from gin_eval.games.protocol import Rng
from gin_eval.games.registry import game_type, installed_games
from gin_eval.jobs.positions import sets

FIRST_SEED = 9_800_001
WEAKEST_CORRELATION = -0.85
TIMED_POSITIONS = 500
MOST_SECONDS = 20
SCALE = 400 / np.log(10)


def any_move(view, rng):
    return rng.choice(view.legal_actions)


def first_move(view, rng):
    return view.legal_actions[0]


def middle_move(view, rng):
    return view.legal_actions[len(view.legal_actions) // 2]


def last_move(view, rng):
    return view.legal_actions[-1]


class Flawed(NamedTuple):
    """A bot that makes another move in a share of its decisions."""

    bot: str
    share: float = 0.0
    slip: Callable = any_move
    phase: str | None = None
    """The only one in which it slips."""

    @property
    def name(self):
        if not self.share:
            return self.bot
        where = f" in {self.phase}" if self.phase else ""
        return f"{self.bot}, {self.share:.0%} {self.slip.__name__.replace('_', ' ')}{where}"

    def start(self, game, rng):
        policy = game.bots[self.bot]().start(rng)

        def choose(view):
            if self.phase in (None, view.phase) and rng.random() < self.share:
                return self.slip(view, rng)
            return policy(view)

        return choose


def flawed_players(game):
    """Slips at random, the habits of a model that goes by the list's order, and blind spots."""
    players = [Flawed("expert"), Flawed("simple"), Flawed("random")]
    players += [Flawed("expert", share) for share in (0.1, 0.25, 0.5)]
    players += [Flawed("simple", share) for share in (0.2, 0.5)]
    for slip in (first_move, middle_move, last_move):
        players += [Flawed("expert", 0.3, slip), Flawed("simple", 0.7, slip)]
    if len(game.phases) > 1:
        players += [Flawed("expert", 0.8, phase=phase) for phase in game.phases]
    return players


def pair_score(game, first, second, seed):
    """The first player's share of two games on one seed, one from each seat."""
    total = 0.0
    for own_seat in (0, 1):
        seated = (second, first) if own_seat else (first, second)
        policies = [seated[seat].start(game, Rng(seed, own_seat, seat)) for seat in (0, 1)]
        state = game.start(seed)
        while seats := state.to_move():
            moves = {}
            for seat in seats:
                view = state.view(seat)
                is_forced = len(view.legal_actions) == 1
                moves[seat] = view.legal_actions[0] if is_forced else policies[seat](view)
            state.play(moves)
        winner = state.outcome().winner
        total += 0.5 if winner is None else winner == own_seat
    return total / 2


def play_ratings(game, players, seeds):
    """Bradley-Terry ratings from a round robin, and their usual standard error."""
    shares = np.zeros((len(players), len(players)))
    for number, (first, second) in enumerate(combinations(range(len(players)), 2)):
        start = FIRST_SEED + number * seeds
        scores = []
        for seed in range(start, start + seeds):
            scores.append(pair_score(game, players[first], players[second], seed))
        shares[first, second] = np.mean(scores)
        shares[second, first] = 1 - shares[first, second]

    def misfit(strengths):
        return -(shares * log_expit(strengths[:, None] - strengths)).sum()

    strengths = minimize(misfit, np.zeros(len(players))).x
    expected = expit(strengths[:, None] - strengths)
    information = 2 * seeds * ((expected * expected.T).sum(axis=1) - 0.25)
    return 1500 + SCALE * (strengths - strengths.mean()), SCALE * np.sqrt(np.mean(1 / information))


def mean_loss(game, player, positions):
    losses = []
    for position in positions:
        action = player.start(game, Rng("answer", position.id))(position.view)
        losses.append(position.losses[position.view.legal_actions.index(action)])
    return np.average(losses, weights=[position.weight for position in positions])


def blocks_of(game, first, count):
    return [sets.block(game, 1, index) for index in range(first, count // sets.BLOCK_SIZE)]


def largest_weighted_losses(blocks):
    """Each position's worst, as the quick gate counts it."""
    largest = []
    for block in blocks:
        mean_weight = np.mean([position.weight for position in block])
        largest += [max(each.losses) * each.weight / mean_weight for each in block]
    return largest


def meets_targets(name, options):
    kind = game_type(name)
    game = kind(kind.rules_type(), "none")  # Bots read no history, and telling it takes time.

    started = time.process_time()
    blocks = blocks_of(game, 0, TIMED_POSITIONS)
    seconds = time.process_time() - started
    blocks += blocks_of(game, len(blocks), options.positions)
    positions = [position for block in blocks for position in block]

    players = flawed_players(game)
    losses = np.array([mean_loss(game, player, positions) for player in players])
    ratings, error = play_ratings(game, players, options.seeds)
    for index in np.argsort(-ratings):
        print(f"{players[index].name:<44}{ratings[index]:6.0f}{losses[index]:8.3f}")
    correlation = np.corrcoef(losses, ratings)[0, 1]
    slope = np.polyfit(losses, ratings, 1)[0]
    in_games = expit(-slope * game.margin_points / SCALE) - 0.5
    equal = Flawed("simple", 0.2)
    equal_seeds = range(FIRST_SEED - options.equal_seeds, FIRST_SEED)
    variance = np.var([pair_score(game, equal, equal, seed) for seed in equal_seeds], ddof=1)
    largest = largest_weighted_losses(blocks)

    games = len(players) * (len(players) - 1) * options.seeds
    print(f"\n{game.title}: {len(players)} players, {games:,} games, {len(positions):,} positions")
    print(f"Standard error of a rating: {error:.0f}")
    print(f"Correlation of loss and rating: {correlation:.3f} (at most {WEAKEST_CORRELATION})")
    print(f"Rating for each point lost a decision: {slope:.0f}")
    print(f"The margin of {game.margin_points:g} as a share of games: {in_games:.3f}")
    print(f"Variance of a pair between equal players: {variance:.3f}")
    print(f"Worst weighted loss: {max(largest):.2f}, and {np.quantile(largest, 0.99):.2f} at 99%")
    print(f"{TIMED_POSITIONS} positions: {seconds:.2f} CPU seconds (under {MOST_SECONDS})\n")
    return correlation <= WEAKEST_CORRELATION and seconds < MOST_SECONDS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="by default, those that are built on OpenSpiel")
    parser.add_argument("--seeds", type=int, default=12, help="for each two players")
    parser.add_argument("--positions", type=int, default=4000)
    parser.add_argument("--equal-seeds", type=int, default=200, help="for the variance of a pair")
    options = parser.parse_args()
    built_in = [name for name in installed_games() if issubclass(game_type(name), OpenSpielGame)]
    met = [meets_targets(name, options) for name in options.games or built_in]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
