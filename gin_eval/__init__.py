"""Measures how well language models play games of hidden information.

The names here, with `gin_eval.conformance.check_game`, are the public Python API. Each is imported
when it is first used, because every worker and every command imports this package.
"""

from importlib import import_module
from itertools import chain
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gin_eval.common.errors import GinEvalError as GinEvalError
    from gin_eval.common.randomness import Rng as Rng
    from gin_eval.common.settings import Settings as Settings
    from gin_eval.games.metrics import Landmark as Landmark
    from gin_eval.games.metrics import Metric as Metric
    from gin_eval.games.metrics import Spotlight as Spotlight
    from gin_eval.games.metrics import Tally as Tally
    from gin_eval.games.metrics import Trait as Trait
    from gin_eval.games.positions import Position as Position
    from gin_eval.games.positions import Skill as Skill
    from gin_eval.games.positions import Twin as Twin
    from gin_eval.games.protocol import Action as Action
    from gin_eval.games.protocol import Bot as Bot
    from gin_eval.games.protocol import Claim as Claim
    from gin_eval.games.protocol import Forfeit as Forfeit
    from gin_eval.games.protocol import Game as Game
    from gin_eval.games.protocol import IllegalActionError as IllegalActionError
    from gin_eval.games.protocol import Outcome as Outcome
    from gin_eval.games.protocol import RandomBot as RandomBot
    from gin_eval.games.protocol import Step as Step
    from gin_eval.games.protocol import UnreadableActionError as UnreadableActionError
    from gin_eval.players.agent.turn import AgentReply as AgentReply
    from gin_eval.players.agent.turn import RetryableError as RetryableError
    from gin_eval.players.agent.turn import Turn as Turn
    from gin_eval.players.protocol import Decision as Decision
    from gin_eval.players.protocol import PlayerSpec as PlayerSpec
    from gin_eval.players.protocol import Seat as Seat
    from gin_eval.results.models import Results as Results
    from gin_eval.results.records import GameRecord as GameRecord
    from gin_eval.results.saved_run import SavedRun as SavedRun
    from gin_eval.runner.evaluate import evaluate as evaluate
    from gin_eval.training import Task as Task
    from gin_eval.training import tasks as tasks
else:
    # Hidden from type checkers, which would otherwise accept any misspelt name.
    _NAMES_BY_MODULE = {
        "common.errors": ("GinEvalError",),
        "common.randomness": ("Rng",),
        "common.settings": ("Settings",),
        "games.metrics": ("Landmark", "Metric", "Spotlight", "Tally", "Trait"),
        "games.positions": ("Position", "Skill", "Twin"),
        "games.protocol": (
            "Action",
            "Bot",
            "Claim",
            "Forfeit",
            "Game",
            "IllegalActionError",
            "Outcome",
            "RandomBot",
            "Step",
            "UnreadableActionError",
        ),
        "players.agent.turn": ("AgentReply", "RetryableError", "Turn"),
        "players.protocol": ("Decision", "PlayerSpec", "Seat"),
        "results.models": ("Results",),
        "results.records": ("GameRecord",),
        "results.saved_run": ("SavedRun",),
        "runner.evaluate": ("evaluate",),
        "training": ("Task", "tasks"),
    }
    __all__ = sorted(chain(*_NAMES_BY_MODULE.values()))

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(f"gin_eval.{module}"), name)
        raise AttributeError(f"module 'gin_eval' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
