"""Games whose rules come from OpenSpiel, which is the extra `gin-eval[games]`."""

from gin_eval.games.openspiel.game import OpenSpielGame
from gin_eval.games.openspiel.state import OpenSpielState, SpielState

__all__ = ["OpenSpielGame", "OpenSpielState", "SpielState"]
