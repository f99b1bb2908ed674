"""Connect Four, in which a solver proves what each move of a position is worth."""

from gin_eval.games.connect_four.game import ConnectFour, Rules

__all__ = ["ConnectFour", "Rules"]
