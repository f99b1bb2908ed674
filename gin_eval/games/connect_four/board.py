"""The board as two whole numbers with a bit for each cell, which is what makes searching quick.

A column takes seven bits, from the bottom up. The seventh is always empty, so no line of four can
run from the top of one column into the next. Columns and rows count from 0 here.
"""

from collections.abc import Iterable
from typing import NamedTuple

WIDTH = 7
HEIGHT = 6
_BITS = HEIGHT + 1

BOTTOM_ROW = sum(1 << _BITS * column for column in range(WIDTH))
COLUMNS = tuple(0b111111 << _BITS * column for column in range(WIDTH))
ALL_CELLS = sum(COLUMNS)
ODD_ROWS = BOTTOM_ROW * 0b010101
"""The first, third and fifth from the bottom."""
EVEN_ROWS = BOTTOM_ROW * 0b101010
CENTRE_FIRST = (3, 2, 4, 1, 5, 0, 6)


def cell(column: int, row: int) -> int:
    return 1 << _BITS * column + row


def playable_cells(filled: int) -> int:
    """The lowest empty cell of each column that has one."""
    return (filled + BOTTOM_ROW) & ALL_CELLS


def has_four(discs: int) -> bool:
    for step in (1, _BITS - 1, _BITS, _BITS + 1):
        pairs = discs & discs >> step
        if pairs & pairs >> 2 * step:
            return True
    return False


def threats(discs: int, filled: int) -> int:
    """The empty cells, playable yet or not, in which one more of these discs would make four."""
    cells = discs << 1 & discs << 2 & discs << 3
    for step in (_BITS - 1, _BITS, _BITS + 1):
        # The cells that have one of the discs next to them, on the left and on the right.
        left, right = discs << step, discs >> step
        two_left, two_right = left & left << step, right & right >> step
        cells |= two_left & (right | two_left << step) | two_right & (left | two_right >> step)
    return cells & (ALL_CELLS ^ filled)


def safe_cells(filled: int, their_threats: int) -> int:
    """The moves after which the opponent cannot make four at once."""
    cells = playable_cells(filled)
    urgent = cells & their_threats
    if urgent:
        cells = urgent if urgent.bit_count() == 1 else 0
    return cells & ~(their_threats >> 1)


class Board(NamedTuple):
    """A position, from the side of the player to move."""

    mine: int = 0
    theirs: int = 0

    @property
    def filled(self) -> int:
        return self.mine | self.theirs

    def columns(self, cells: int = ALL_CELLS) -> list[int]:
        """From left to right, the columns whose next disc would land in one of `cells`."""
        cells &= playable_cells(self.filled)
        return [column for column in range(WIDTH) if cells & COLUMNS[column]]

    def winning_columns(self) -> list[int]:
        return self.columns(threats(self.mine, self.filled))

    def blocking_columns(self) -> list[int]:
        return self.columns(threats(self.theirs, self.filled))

    def safe_columns(self) -> list[int]:
        return self.columns(safe_cells(self.filled, threats(self.theirs, self.filled)))

    def after(self, column: int) -> "Board":
        """The opponent's position once a disc is dropped into `column`."""
        return Board(self.theirs, self.mine | playable_cells(self.filled) & COLUMNS[column])


def board_after(moves: Iterable[int]) -> Board:
    board = Board()
    for column in moves:
        board = board.after(column)
    return board
