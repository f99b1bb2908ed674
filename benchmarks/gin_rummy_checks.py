"""Checks Gin Rummy's deadwood against OpenSpiel, and the bots against their known figures."""

import sys

import pyspiel

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy import GinRummy, Rules
from gin_eval.games.gin_rummy.cards import DECK, mask_of
from gin_eval.games.gin_rummy.melds import deadwood
from gin_eval.games.protocol import Outcome

HANDS = 100_000
PAIRS = 1_000
GAME = GinRummy(Rules())


def deadwood_disagreements() -> int:
    """Every other hand comes from five neighbouring ranks, where melds overlap."""
    peer = pyspiel.gin_rummy.GinRummyUtils(13, 4, 10)
    rng = Rng("deadwood check")
    wrong = 0
    for number in range(HANDS):
        low = rng.choice(range(9))
        pool = [card for card in DECK if low <= card % 13 < low + 5] if number % 2 else DECK
        hand = rng.shuffled(pool)[:10]
        wrong += deadwood(mask_of(hand)) != peer.min_deadwood(hand)
    return wrong


def play(seed: int, *bots: str) -> Outcome:
    policies = [GAME.bots[bot]().start(Rng(seed, bot, seat)) for seat, bot in enumerate(bots)]
    state = GAME.start(seed)
    while seats := state.to_move():
        view = state.view(seats[0])
        legal = view.legal_actions
        state.play({view.seat: policies[view.seat](view) if len(legal) > 1 else legal[0]})
    return state.outcome()


def win_rate(bot: str, other: str) -> float:
    wins = sum(play(seed, bot, other).winner == 0 for seed in range(PAIRS))
    wins += sum(play(seed, other, bot).winner == 1 for seed in range(PAIRS))
    return wins / (2 * PAIRS)


def hands_per_game() -> float:
    games = range(2 * PAIRS)
    return sum(len(play(seed, "simple", "simple").details["hands"]) for seed in games) / len(games)


def check(label: str, value: float, low: float, high: float) -> bool:
    passed = low <= value <= high
    print(f"{label}: {value:.4g} (expected {low} to {high}){'' if passed else ' MISSED'}")
    return passed


def main() -> int:
    games = f"{2 * PAIRS:,} games"
    passed = [
        check(f"Deadwoods unlike OpenSpiel's, of {HANDS:,}", deadwood_disagreements(), 0, 0),
        check(f"Hands a game, simple against simple, {games}", hands_per_game(), 10.0, 10.4),
        check(f"Patient beats simple, {games}", win_rate("patient", "simple"), 0.65, 0.69),
        check(f"Simple beats random, {games}", win_rate("simple", "random"), 0.99, 1),
    ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
