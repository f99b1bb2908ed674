"""Measures how well language models play games of hidden information.

The names here, with `gin_eval.conformance.check_game`, are the public Python API.
"""

from gin_eval.common.errors import GinEvalError
from gin_eval.common.randomness import Rng
from gin_eval.common.settings import Settings
from gin_eval.games.metrics import Landmark, Metric, Spotlight, Tally, Trait
from gin_eval.games.protocol import (
    Action,
    Bot,
    Claim,
    Forfeit,
    Game,
    IllegalActionError,
    Outcome,
    RandomBot,
    Step,
    UnreadableActionError,
)
from gin_eval.players.protocol import Decision, PlayerSpec, Seat
from gin_eval.results.models import Results
from gin_eval.results.records import GameRecord
from gin_eval.results.saved_run import SavedRun

__all__ = [
    "Action",
    "Bot",
    "Claim",
    "Decision",
    "Forfeit",
    "Game",
    "GameRecord",
    "GinEvalError",
    "IllegalActionError",
    "Landmark",
    "Metric",
    "Outcome",
    "PlayerSpec",
    "RandomBot",
    "Results",
    "Rng",
    "SavedRun",
    "Seat",
    "Settings",
    "Spotlight",
    "Step",
    "Tally",
    "Trait",
    "UnreadableActionError",
]
