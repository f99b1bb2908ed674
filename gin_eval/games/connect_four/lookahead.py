"""Estimates moves by looking a few discs ahead. Bots use it where the solver cannot finish."""

from collections.abc import Sequence

from gin_eval.games.connect_four.board import (
    ALL_CELLS,
    COLUMNS,
    EVEN_ROWS,
    ODD_ROWS,
    Board,
    safe_cells,
    threats,
)
from gin_eval.games.connect_four.solver import ordered_moves

_WON = 1000
_MIDDLE_THREE = COLUMNS[2] | COLUMNS[3] | COLUMNS[4]
_INNER_FIVE = _MIDDLE_THREE | COLUMNS[1] | COLUMNS[5]


def best_columns(board: Board, columns: Sequence[int], depth: int) -> list[int]:
    """Those of `columns` that look best after `depth` discs, the player's own included."""
    winning = board.winning_columns()
    safe = [column for column in board.safe_columns() if column in columns]
    if winning or len(safe) < 2:
        return winning or safe or list(columns)
    best = -2 * _WON
    found: list[int] = []
    for column in safe:
        mine, theirs = board.after(column)
        their_threats = threats(theirs, mine | theirs)
        # The window reaches one below the best, so that a tie is told from a worse move.
        score = -_score(mine, theirs, their_threats, depth - 1, -2 * _WON, 1 - best)
        if score > best:
            best, found = score, []
        if score == best:
            found.append(column)
    return found


def _score(mine: int, theirs: int, their_threats: int, depth: int, alpha: int, beta: int) -> int:
    """For the player to move, who has no move that makes four at once."""
    filled = mine | theirs
    safe = safe_cells(filled, their_threats)
    if not safe:
        # An early loss is worse, since a later one leaves the opponent more chances to go wrong.
        return 0 if filled == ALL_CELLS else filled.bit_count() - _WON
    if depth == 0:
        is_first = filled.bit_count() % 2 == 0
        my_prospects = _prospects(mine, threats(mine, filled), is_first)
        return my_prospects - _prospects(theirs, their_threats, not is_first)
    for _, _, after, my_threats in ordered_moves(mine, filled, safe):
        alpha = max(alpha, -_score(theirs, after, my_threats, depth - 1, -beta, -alpha))
        if alpha >= beta:
            break
    return alpha


def _prospects(discs: int, own_threats: int, is_first: bool) -> int:
    # As the board fills, the first player tends to get the odd rows, and the second the even ones.
    own_rows = ODD_ROWS if is_first else EVEN_ROWS
    score = 4 * own_threats.bit_count() + 8 * (own_threats & own_rows).bit_count()
    # The nearer a disc is to the centre, the more lines of four run through it.
    score += 2 * (discs & COLUMNS[3]).bit_count()
    return score + (discs & _MIDDLE_THREE).bit_count() + (discs & _INNER_FIVE).bit_count()
