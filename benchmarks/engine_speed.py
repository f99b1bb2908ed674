"""Gin Rummy's deadwoods and simple-bot hands per CPU second, beside OpenSpiel's."""

import sys
import time
from collections.abc import Callable

import pyspiel
from gin_rummy_checks import play

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy.cards import DECK, mask_of
from gin_eval.games.gin_rummy.melds import deadwood

TARGET = 1.5
ROUNDS = 3
Work = Callable[[], int]
"""Does some work, and returns how many things it did."""


def our_hands() -> int:
    return sum(len(play(seed, "simple", "simple").details["hands"]) for seed in range(100))


def peer_hands() -> Work:
    """OpenSpiel plays each hand wholly in C++, from a clone because a new state is slow."""
    game = pyspiel.load_game("gin_rummy")
    root = game.new_initial_state()
    bots = [pyspiel.make_simple_gin_rummy_bot(game.get_parameters(), seat) for seat in (0, 1)]

    def work() -> int:
        return len([pyspiel.evaluate_bots(root.clone(), bots, seed) for seed in range(500)])

    return work


def per_second(work: Work) -> float:
    start = time.process_time()
    return work() / (time.process_time() - start)


def compare(label: str, ours: Work, peer: Work) -> bool:
    """Takes each side's best of a few alternating rounds."""
    rounds = [(per_second(ours), per_second(peer)) for _ in range(ROUNDS)]
    our_rate, peer_rate = map(max, zip(*rounds, strict=True))
    ratio = our_rate / peer_rate
    print(
        f"{label} per CPU second: {our_rate:,.0f}; OpenSpiel {peer_rate:,.0f}; "
        f"{ratio:.2f} times (target {TARGET})"
    )
    return ratio >= TARGET


def main() -> int:
    rng = Rng("engine speed")
    hands = [rng.shuffled(DECK)[:10] for _ in range(100_000)]
    masks = [mask_of(hand) for hand in hands]  # Each engine is given hands in its own form.
    peer_deadwood = pyspiel.gin_rummy.GinRummyUtils(13, 4, 10).min_deadwood
    passed = [
        compare(
            "Ten-card deadwoods",
            lambda: len(list(map(deadwood, masks))),
            lambda: len(list(map(peer_deadwood, hands))),
        ),
        compare("Simple-bot hands", our_hands, peer_hands()),
    ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
