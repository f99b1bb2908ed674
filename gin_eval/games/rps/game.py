"""Rock Paper Scissors behind the Game protocol."""

import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

from gin_eval.common.randomness import Rng
from gin_eval.games.metrics import Metric, Spotlight, Tally
from gin_eval.games.protocol import (
    Action,
    Game,
    Outcome,
    Position,
    Skill,
    Step,
    UnreadableActionError,
)
from gin_eval.games.rps import metrics, positions
from gin_eval.games.rps.bots import BOTS
from gin_eval.games.rps.rules import ACTIONS, RpsState, RpsView, Rules, move_name, round_winner

_SPELLINGS = (
    ("rock", "r", "stone", "✊", "🪨"),
    ("paper", "p", "✋", "📄"),
    ("scissors", "s", "scissor", "✌", "✂"),
)
_MOVES = {word: move for move, words in enumerate(_SPELLINGS) for word in words}
_OTHER_KEYS = ("action", "choice", "throw", "play", "type")
# U+FE0E and U+FE0F follow a symbol to draw it as text or as an emoji.
_FILLER = re.compile(r"[\s_*.!\ufe0e\ufe0f]")


class RockPaperScissors(Game[RpsView]):
    title = "Rock Paper Scissors"
    rules_type = Rules
    bots = BOTS
    prompts = files("gin_eval.games.rps") / "prompts"
    table_view = files("gin_eval.games.rps") / "table"
    phases = ("throw",)
    allows_random_move = False  # Random play is the best defence, so failing would pay.
    seats_differ = False
    scores_count_rounds = True
    strong_bot = "expert"
    pair_variance = 0.0015
    margin_points = 0.10
    # Where two rounds in three are decisive, a lead of d a round is a share of 1/2 + 3d/4 of them.
    margin_in_games = 0.075
    # The most that a throw can lose is 2 points, weighted by 50/47 because twins have no weight.
    # Most worst throws lose exactly that, so any lower cap would cut them all.
    loss_cap = 2.13
    positions_a_game = 12
    twin_change = "the throws rotated"

    def __init__(self, rules: Rules, history_level: str = "last3") -> None:
        self.rules = rules

    def start(self, seed: int) -> RpsState:
        return RpsState(self.rules)

    def prompt_names(self, view: RpsView) -> Mapping[str, str]:
        return {
            "target_wins": str(self.rules.target_wins),
            "max_rounds": str(self.rules.max_rounds),
            "z_threshold": str(self.rules.z_threshold),
            "player_number": str(view.seat + 1),
            "history": view.history() or "none",
            "round_number": str(view.played + 1),
            "your_score": str(view.scores[view.seat]),
            "opponent_score": str(view.scores[1 - view.seat]),
        }

    def read_action(self, written: Mapping[str, Any], view: RpsView) -> Action | None:
        return _read_action(written)

    def read_typed(self, text: str, view: RpsView) -> Action | None:
        return _read_action({"choice": text})

    def recap(self, before: RpsView, view: RpsView) -> str | None:
        mine, theirs = view.mine[-1], view.theirs[-1]
        result = {0: "you won", 1: "you lost", None: "a tie"}[round_winner(mine, theirs)]
        thrown = f"your {move_name(mine)} against {move_name(theirs) or 'a forfeit'}"
        return f"Round {view.played}: {thrown}, {result}."

    def redraw_hidden(self, state: RpsState, seat: int, rng: Rng) -> None:
        """Nothing is hidden: a round's moves reach the state together."""

    def locate(self, view: RpsView) -> Mapping[str, int]:
        return {"round": view.played}

    def metrics(self) -> Sequence[Metric]:
        return metrics.METRICS

    def measure(self, steps: Sequence[Step], outcome: Outcome, seat: int) -> Mapping[str, Tally]:
        return metrics.measure(outcome, seat)

    def spotlights(self, steps: Sequence[Step], outcome: Outcome) -> Sequence[Spotlight]:
        return list(metrics.spotlights(outcome))

    def position_block(self, seed: int, index: int, size: int) -> Sequence[Position]:
        return positions.block(self.rules, seed, index, size)

    def position_view(self, view: RpsView) -> dict[str, Any]:
        rounds = [list(map(move_name, throws)) for throws in zip(*view.moves, strict=True)]
        return view.to_json() | {"seat": view.seat, "rounds": rounds}

    def skills(self) -> Sequence[Skill]:
        return positions.skills(self.rules)


def _read_action(written: Mapping[str, Any]) -> Action | None:
    """`move` decides. Without it another usual key may name the move, but it never guesses."""
    fields = [(_plain(key), value) for key, value in written.items()]
    values = [value for key, value in fields if key == "move"]
    if not values:
        values = [v for key, v in fields if key in _OTHER_KEYS and _plain(v) in _MOVES]
    if not values:
        return None
    move, *rivals = {_MOVES.get(_plain(value)) for value in values}
    if move is None or rivals:
        raise UnreadableActionError('The "move" must be one of "rock", "paper" and "scissors".')
    return ACTIONS[move]


def _plain(value: object) -> str:
    return _FILLER.sub("", value).lower() if isinstance(value, str) else ""
