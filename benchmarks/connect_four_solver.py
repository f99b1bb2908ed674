"""Connect Four's positions: how long they take to make, and whether another solver agrees.

The other solver is BitBully, which is under the AGPL and no dependency of gin-eval.
`make benchmarks` installs it for this script alone.
"""

import argparse
import statistics
import sys
import time

import bitbully

from gin_eval.games.connect_four import ConnectFour, Rules
from gin_eval.games.protocol import Position
from gin_eval.jobs.positions import sets

MOST_SECONDS = 20
"""For 500 positions."""


def agrees(position: Position, other: bitbully.BitBully) -> bool:
    scores = other.score_all_moves(bitbully.Board(list(position.view.moves)))
    columns = sorted(scores)
    # Its scores also count the moves to the end. Their signs are win, draw and loss.
    values = [(scores[column] > 0) - (scores[column] < 0) for column in columns]
    # Giving up is worth -1, so its loss gives the value of the best move.
    ours = [position.forfeit_loss - 1 - loss for loss in position.losses]
    listed = [action["column"] - 1 for action in position.view.legal_actions]
    return (listed, ours) == (columns, values)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2, help="sets of 500 positions")
    game = ConnectFour(Rules())
    positions, seconds = [], []
    for seed in range(1, parser.parse_args().seeds + 1):
        start = time.process_time()
        for index in range(500 // sets.BLOCK_SIZE):
            positions += sets.block(game, seed, index)
        seconds.append(time.process_time() - start)
    print(f"500 positions take {min(seconds):.1f} to {max(seconds):.1f} CPU seconds.")
    discs = [len(position.view.moves) for position in positions]
    print(f"They have {min(discs)} to {max(discs)} discs, {statistics.mean(discs):.0f} on average.")

    other = bitbully.BitBully(opening_book=None)
    wrong = [position.id for position in positions if not agrees(position, other)]
    moves = sum(len(position.losses) for position in positions)
    print(f"Of {len(positions):,} positions with {moves:,} moves, {len(wrong)} disagree.", *wrong)
    return 0 if not wrong and max(seconds) < MOST_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
