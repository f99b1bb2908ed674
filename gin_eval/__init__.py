"""Measures how well language models play games of hidden information.

The names here, with `gin_eval.conformance.check_game`, are the public Python API. Each is imported
when it is first used, because every worker and every command imports this package.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gin_eval.common.errors import GinEvalError
    from gin_eval.common.randomness import Rng
    from gin_eval.common.settings import Settings
    from gin_eval.games.metrics import Landmark, Metric, Spotlight, Tally, Trait
    from gin_eval.games.positions import Position, Skill, Twin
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
    from gin_eval.players.agent.chance import AgentReply, Turn
    from gin_eval.players.protocol import Decision, PlayerSpec, Seat
    from gin_eval.results.models import Results
    from gin_eval.results.records import GameRecord
    from gin_eval.results.saved_run import SavedRun
    from gin_eval.runner.evaluate import evaluate

__all__ = [
    "Action",
    "AgentReply",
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
    "Position",
    "RandomBot",
    "Results",
    "Rng",
    "SavedRun",
    "Seat",
    "Settings",
    "Skill",
    "Spotlight",
    "Step",
    "Tally",
    "Trait",
    "Turn",
    "Twin",
    "UnreadableActionError",
    "evaluate",
]

_HOMES = {
    "Action": "gin_eval.games.protocol",
    "AgentReply": "gin_eval.players.agent.chance",
    "Bot": "gin_eval.games.protocol",
    "Claim": "gin_eval.games.protocol",
    "Decision": "gin_eval.players.protocol",
    "Forfeit": "gin_eval.games.protocol",
    "Game": "gin_eval.games.protocol",
    "GameRecord": "gin_eval.results.records",
    "GinEvalError": "gin_eval.common.errors",
    "IllegalActionError": "gin_eval.games.protocol",
    "Landmark": "gin_eval.games.metrics",
    "Metric": "gin_eval.games.metrics",
    "Outcome": "gin_eval.games.protocol",
    "PlayerSpec": "gin_eval.players.protocol",
    "Position": "gin_eval.games.positions",
    "RandomBot": "gin_eval.games.protocol",
    "Results": "gin_eval.results.models",
    "Rng": "gin_eval.common.randomness",
    "evaluate": "gin_eval.runner.evaluate",
    "SavedRun": "gin_eval.results.saved_run",
    "Seat": "gin_eval.players.protocol",
    "Settings": "gin_eval.common.settings",
    "Skill": "gin_eval.games.positions",
    "Spotlight": "gin_eval.games.metrics",
    "Step": "gin_eval.games.protocol",
    "Tally": "gin_eval.games.metrics",
    "Trait": "gin_eval.games.metrics",
    "Turn": "gin_eval.players.agent.chance",
    "Twin": "gin_eval.games.positions",
    "UnreadableActionError": "gin_eval.games.protocol",
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'gin_eval' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
