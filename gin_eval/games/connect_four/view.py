"""What a player sees, and its actions. Players count columns from 1, and the code from 0."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gin_eval.games.connect_four.board import HEIGHT, WIDTH, Board, board_after, cell
from gin_eval.games.protocol import Action

MARKS = "XO"
"""By seat."""
ACTIONS: tuple[Action, ...] = tuple({"column": column + 1} for column in range(WIDTH))


def column_of(action: Action) -> int:
    number: int = action["column"]
    return number - 1


class BoardView(NamedTuple):
    moves: tuple[int, ...]
    """The column of each disc so far, in order."""
    legal_actions: tuple[Action, ...]

    @property
    def phase(self) -> str:
        return "drop"

    @property
    def seat(self) -> int:
        return len(self.moves) % 2

    @property
    def board(self) -> Board:
        return board_after(self.moves)

    def to_json(self) -> dict[str, Any]:
        return {"mark": MARKS[self.seat], "board": rows_after(self.moves)}


def view_after(moves: Sequence[int]) -> BoardView:
    legal_actions = tuple(ACTIONS[column] for column in board_after(moves).columns())
    return BoardView(tuple(moves), legal_actions)


def rows_after(moves: Sequence[int]) -> list[str]:
    """The board from the top down, with a mark or a dot for each cell."""
    board, seat = board_after(moves), len(moves) % 2
    rows = []
    for row in reversed(range(HEIGHT)):
        marks = ""
        for column in range(WIDTH):
            if board.mine & cell(column, row):
                marks += MARKS[seat]
            elif board.theirs & cell(column, row):
                marks += MARKS[1 - seat]
            else:
                marks += "."
        rows.append(marks)
    return rows
