"""Measures how often Gin Rummy's expert beats the other bots, and how long it takes to decide.

Neither the fit nor any tuning used these seeds.
"""

import argparse
import sys
import time

from gin_arena import GAME, Entrant, games

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy import mistakes
from gin_eval.stats.intervals import score_interval

FIRST_SEED = 9_000_001
MATCHUPS = [("expert", "simple", 0.75), ("expert", "patient", 0.60), ("patient", "simple", 0.0)]
MOST_MS = 20


def check_matchup(bot, rival, target, pairs):
    shares, lead, hands, made = [], 0, 0, 0
    seeds = range(FIRST_SEED, FIRST_SEED + pairs)
    for game in games(Entrant(bot, bot), Entrant(rival, rival), seeds):
        shares.append(game.share)
        lead += game.outcome.scores[game.seat] - game.outcome.scores[1 - game.seat]
        hands += len(game.outcome.details["hands"])
        made += sum(bool(mistakes.worst_mistake(s)) for s in game.steps if s.seat == game.seat)
    share = sum(shares) / len(shares)
    low, high = score_interval([sum(shares[n : n + 2]) / 2 for n in range(0, len(shares), 2)])
    passed = share >= target and not (bot == "expert" and made)
    print(
        f"{bot} beats {rival} in {share:.1%} of {len(shares):,} games ({low:.1%} to {high:.1%}), "
        f"by {lead / hands:.1f} points a hand, with {made} certain mistakes"
        f"{'' if passed else ' MISSED'}",
        flush=True,
    )
    return passed


def check_time(bot):
    """One decision at a time, as in an eval."""
    played = games(Entrant(bot, bot), Entrant("rival", "simple"), range(10))
    views = [step.view for game in played for step in game.steps if step.seat == game.seat]
    views = [view for view in views if len(view.legal_actions) > 1]
    policy = GAME.bots[bot]().start(Rng())
    start = time.process_time()
    for view in views:
        policy(view)
    each = 1000 * (time.process_time() - start) / len(views)
    print(f"{bot} takes {each:.3f} ms a decision{'' if each < MOST_MS else ' MISSED'}")
    return each < MOST_MS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=1000, help="seeds in each matchup")
    pairs = parser.parse_args().pairs
    passed = [check_matchup(*matchup, pairs) for matchup in MATCHUPS]
    passed += [check_time(bot) for bot in ("expert", "patient")]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
