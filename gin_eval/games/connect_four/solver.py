"""Proves what each move leads to under perfect play, by alpha-beta search to the end of the game.

The search gives up after a count of nodes and never after a time, so all machines solve the same
boards. Which those are decides the positions and the expert's moves, on which recordings depend,
so even a change that only saves nodes needs a new version of both.
"""

from gin_eval.games.connect_four.board import (
    ALL_CELLS,
    CENTRE_FIRST,
    COLUMNS,
    EVEN_ROWS,
    ODD_ROWS,
    Board,
    has_four,
    playable_cells,
    safe_cells,
    threats,
)

WIN, DRAW, LOSS = 1, 0, -1

_SEARCH_ORDER = tuple(COLUMNS[column] for column in CENTRE_FIRST)


class _OutOfNodesError(Exception):
    pass


def move_values(board: Board, most_nodes: int) -> dict[int, int] | None:
    """WIN, DRAW or LOSS for each open column, from left to right. None unless all are proved."""
    search = _Search(most_nodes)
    winning, safe = board.winning_columns(), board.safe_columns()
    values = {}
    for column in board.columns():
        if column in winning:
            values[column] = WIN
        elif column not in safe:
            values[column] = LOSS
        else:
            mine, theirs = board.after(column)
            try:
                values[column] = -search.value(mine, theirs, threats(theirs, mine | theirs))
            except _OutOfNodesError:
                return None
    return values


class _Search:
    def __init__(self, most_nodes: int) -> None:
        self._nodes_left = most_nodes
        self._bounds: dict[tuple[int, int], tuple[int, int]] = {}
        """The least and the most that each board searched so far can be worth."""

    def value(
        self, mine: int, theirs: int, their_threats: int, alpha: int = LOSS, beta: int = WIN
    ) -> int:
        """The value for the player to move, who must have no move that makes four at once.

        The true value may be lower than a result of `alpha` or less, and higher than one of `beta`
        or more.
        """
        filled = mine | theirs
        safe = safe_cells(filled, their_threats)
        if not safe:
            return DRAW if filled == ALL_CELLS else LOSS
        least, most = self._bounds.get((mine, theirs)) or (LOSS, _most_possible(mine, theirs))
        if least >= beta or least == most:
            return least
        if most <= alpha:
            return most
        self._nodes_left -= 1
        if self._nodes_left < 0:
            raise _OutOfNodesError

        alpha, beta = max(alpha, least), min(beta, most)
        best = LOSS
        for _, _, after, my_threats in ordered_moves(mine, filled, safe):
            value = -self.value(theirs, after, my_threats, -beta, -max(alpha, best))
            if value > best:
                best = value
                if best >= beta:
                    break
        if best > alpha:
            least = best
        if best < beta:
            most = best
        self._bounds[mine, theirs] = least, most
        return best


def ordered_moves(mine: int, filled: int, cells: int) -> list[tuple[int, int, int, int]]:
    """The moves into `cells`, those with the most threats first, and then the most central.

    Each is two keys to sort by, the mover's discs after it, and the mover's threats after it.
    """
    moves = []
    for rank, column in enumerate(_SEARCH_ORDER):
        move = cells & column
        if move:
            made = threats(mine | move, filled | move)
            moves.append((-made.bit_count(), rank, mine | move, made))
    moves.sort()
    return moves


def _most_possible(mine: int, theirs: int) -> int:
    """The best that the player to move can hope for, found without searching.

    If every column has an even number of empty cells, the opponent can answer each disc with one
    on top of it. That gives the mover the empty cells of the odd rows, and the opponent the rest.
    """
    filled = mine | theirs
    if playable_cells(filled) & EVEN_ROWS or has_four(mine | ODD_ROWS & ~filled):
        return WIN
    return LOSS if has_four(theirs | EVEN_ROWS & ~filled) else DRAW
