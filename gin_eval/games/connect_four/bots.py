"""The scripted players. Each finds the columns that it likes best, and draws one of them."""

from gin_eval.games.connect_four import lookahead, solver
from gin_eval.games.connect_four.board import Board
from gin_eval.games.connect_four.view import ACTIONS, BoardView
from gin_eval.games.protocol import Bot, Policy, RandomBot, Rng

_EXPERT_DEPTH = 5
_EXPERT_SOLVES_FROM = 16
"""In discs. On an emptier board the solver would seldom finish."""
_EXPERT_NODES = 3000


class ColumnBot(Bot):
    def columns(self, board: Board) -> list[int]:
        raise NotImplementedError

    def start(self, rng: Rng) -> Policy[BoardView]:
        return lambda view: ACTIONS[rng.choice(self.columns(view.board))]


class SimpleBot(ColumnBot):
    """Makes four if it can, or else blocks the opponent's four, or else plays at random."""

    def columns(self, board: Board) -> list[int]:
        return board.winning_columns() or board.blocking_columns() or board.columns()


class LookaheadBot(ColumnBot):
    """Plays for threats and the centre, `depth` discs ahead, and gives no four away."""

    depth: int

    def columns(self, board: Board) -> list[int]:
        return lookahead.best_columns(board, board.columns(), self.depth)


class ExpertBot(ColumnBot):
    """Looks five discs ahead, and plays perfectly once it can solve the board."""

    def columns(self, board: Board) -> list[int]:
        columns = board.columns()
        if board.filled.bit_count() >= _EXPERT_SOLVES_FROM:
            values = solver.move_values(board, _EXPERT_NODES)
            if values is not None:
                columns = [column for column in columns if values[column] == max(values.values())]
        return lookahead.best_columns(board, columns, _EXPERT_DEPTH)


BOTS: dict[str, type[Bot]] = {"random": RandomBot, "simple": SimpleBot, "expert": ExpertBot}
