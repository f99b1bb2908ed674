"""The skills that a solved position tests."""

from collections.abc import Mapping

from gin_eval.games.connect_four.board import Board
from gin_eval.games.connect_four.solver import WIN
from gin_eval.games.protocol import Skill

COMPLETES_FOUR = Skill(
    "completes_four",
    "Completes four",
    "The player can make four in a line at once, and a move that does so passes.",
    "provable",
)
BLOCKS_FOUR = Skill(
    "blocks_four",
    "Blocks four",
    "The opponent is about to make four and the player cannot, and the move that blocks passes.",
    "provable",
)
GIVES_NO_FOUR = Skill(
    "gives_no_four",
    "Gives no four away",
    "A disc in some column would let the opponent make four on top of it, and any other passes.",
    "provable",
)
FORCES_WIN = Skill(
    "forces_win",
    "Finds a forced win",
    "Only some of the moves that look safe lead to a win against any defence, and those pass.",
    "provable",
)
HOLDS_DRAW = Skill(
    "holds_draw",
    "Holds a draw",
    "No move wins and some that look safe lose later on, and a move that keeps the draw passes.",
    "provable",
)
SKILLS = (COMPLETES_FOUR, BLOCKS_FOUR, GIVES_NO_FOUR, FORCES_WIN, HOLDS_DRAW)


def tested(board: Board, values: Mapping[int, int]) -> dict[str, list[int]]:
    """For each skill, the columns that pass. The values must not all be the same."""
    if board.winning_columns():
        return {COMPLETES_FOUR.key: board.winning_columns()}
    if board.blocking_columns():
        return {BLOCKS_FOUR.key: board.blocking_columns()}
    passing = {}
    safe = board.safe_columns()
    if safe != board.columns():
        passing[GIVES_NO_FOUR.key] = safe
    most = max(values.values())
    best = [column for column in safe if values[column] == most]
    if best != safe:
        passing[FORCES_WIN.key if most == WIN else HOLDS_DRAW.key] = best
    return passing
