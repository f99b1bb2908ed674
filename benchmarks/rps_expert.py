"""The RPS expert's return against OpenSpiel's 43 RoShamBo bots, beside two of their champions'."""

import argparse
import ctypes
import math
import statistics
import sys
import time

import pyspiel

from gin_eval.common.randomness import Rng
from gin_eval.games.rps.expert import Expert

THROWS = 1000  # Greenberg corrupts memory when told of fewer.
PLAYERS = {"expert": "expert", "greenberg": "Greenberg", "iocainebot": "Iocaine Powder"}
GAME = pyspiel.load_game(f"repeated_game(stage_game=matrix_rps(),num_repetitions={THROWS})")


def play(player: str, opponent: str, seed: int) -> tuple[float, float]:
    """One match: the player's wins minus losses, and the CPU seconds that it spent choosing."""
    rng = Rng("rps benchmark", opponent, seed)
    ctypes.CDLL(None).srandom(int(rng.random() * 2**31))  # The bots draw from libc.
    state = GAME.new_initial_state()
    other = pyspiel.make_roshambo_bot(1, opponent, THROWS)
    peer = None if player == "expert" else pyspiel.make_roshambo_bot(0, player, THROWS)
    expert = Expert(rng)
    mine: list[int] = []
    theirs: list[int] = []
    seconds = 0.0
    while not state.is_terminal():
        start = time.process_time()
        move = expert.choose(mine, theirs) if peer is None else peer.step(state)
        seconds += time.process_time() - start
        mine.append(move)
        theirs.append(other.step(state))
        state.apply_actions([mine[-1], theirs[-1]])
    return state.returns()[0], seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repetitions", type=int, default=10, help="matches against each bot")
    repetitions = parser.parse_args().repetitions
    if repetitions < 2:
        parser.error("a standard error needs at least 2 repetitions")
    opponents = sorted(pyspiel.roshambo_bot_names())
    print(f"Mean return per {THROWS:,} throws: {len(opponents)} bots, {repetitions} matches each")
    means = {}
    for player, label in PLAYERS.items():
        results = [[play(player, bot, seed) for seed in range(repetitions)] for bot in opponents]
        returns = [[gain for gain, _ in matches] for matches in results]
        means[player] = statistics.fmean(map(statistics.fmean, returns))
        # The field is fixed, so only the spread between matches with the same bot is error.
        error = math.sqrt(sum(map(statistics.variance, returns)) / repetitions) / len(opponents)
        worst, nemesis = min(zip(map(statistics.fmean, returns), opponents, strict=True))
        seconds = statistics.fmean(spent for matches in results for _, spent in matches)
        print(
            f"{label:<15} {means[player]:6.1f} (standard error {error:.1f}); "
            f"worst {worst:+.1f}, against {nemesis}; {seconds / THROWS * 1e6:.0f} µs a move"
        )
    return 0 if means["expert"] >= means["iocainebot"] else 1


if __name__ == "__main__":
    sys.exit(main())
