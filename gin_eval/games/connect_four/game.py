"""Connect Four behind the Game protocol. OpenSpiel plays it, and the words are ours."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any

from pydantic import Field

from gin_eval.games.connect_four import positions
from gin_eval.games.connect_four.board import WIDTH
from gin_eval.games.connect_four.bots import BOTS
from gin_eval.games.connect_four.skills import SKILLS
from gin_eval.games.connect_four.view import (
    ACTIONS,
    MARKS,
    BoardView,
    column_of,
    rows_after,
    view_after,
)
from gin_eval.games.openspiel import OpenSpielGame, OpenSpielState, SpielState
from gin_eval.games.protocol import (
    Action,
    IllegalActionError,
    Outcome,
    Position,
    Rng,
    Settings,
    Skill,
    Step,
    UnreadableActionError,
)

_COLUMN = re.compile(r"\s*(?:column)?\s*(-?[0-9]{1,3})(?:\.0)?\s*", re.IGNORECASE)
_OTHER_KEYS = ("col", "move", "action", "choice")
_WHICH_COLUMNS = f'The "column" must be one whole number from 1 to {WIDTH}.'


class Rules(Settings):
    opening_discs: int = Field(4, ge=0, le=6)
    """Dropped at random before the players begin. The game has no other chance, so with none, two
    players that always answer alike would repeat one game for every seed."""


class BoardState(OpenSpielState[BoardView]):
    def outcome(self) -> Outcome:
        """A win is scored 1 to 0, which reads better than OpenSpiel's 1 to -1."""
        outcome = super().outcome()
        return replace(outcome, scores=(int(outcome.winner == 0), int(outcome.winner == 1)))


class ConnectFour(OpenSpielGame[BoardView]):
    title = "Connect Four"
    game_string = "connect_four"
    rules_type = Rules
    bots = BOTS
    prompts = files("gin_eval.games.connect_four") / "prompts"
    table_view = files("gin_eval.games.connect_four") / "table"
    phases = ("drop",)
    reference_bot = "simple"
    strong_bot = "expert"
    margin_points = 0.10
    # These two are measured by benchmarks/game_validity.py.
    margin_in_games = 0.11
    pair_variance = 0.12
    # A win thrown away loses 2 points, weighted by 50/47 because twins have no weight.
    loss_cap = 2.13
    positions_a_game = 6
    caches_positions = True
    twin_change = "the board mirrored"

    def start(self, seed: int) -> BoardState:
        rng = Rng("connect four opening", seed)
        state = BoardState(self, rng)
        for _ in range(self.rules.opening_discs):
            (seat,) = state.to_move()
            state.play({seat: rng.choice(state.view(seat).legal_actions)})
        return state

    def actions_of(self, spiel: SpielState, seat: int) -> dict[int, Action]:
        return {column: ACTIONS[column] for column in spiel.legal_actions(seat)}

    def view_of(self, spiel: SpielState, seat: int, legal_actions: tuple[Action, ...]) -> BoardView:
        return BoardView(tuple(spiel.history()), legal_actions)

    def details_of(self, state: OpenSpielState[BoardView]) -> dict[str, Any]:
        return {"columns": [column + 1 for column in state.spiel.history()]}

    def prompt_names(self, view: BoardView) -> Mapping[str, str]:
        numbers = "".join(str(action["column"]) for action in ACTIONS)
        lines = [" ".join(row) for row in (numbers, *rows_after(view.moves))]
        return {
            "your_mark": MARKS[view.seat],
            "opponent_mark": MARKS[1 - view.seat],
            "board": "\n".join(lines),
        }

    def read_action(self, written: Mapping[str, Any], view: BoardView) -> Action | None:
        """`column` decides. Without it another usual key may give the number."""
        numbers: set[int | None] = set()
        others: set[int | None] = set()
        for key, value in written.items():
            name, number = key.strip().lower(), _number_in(value)
            if name == "column":
                numbers.add(number)
            elif name in _OTHER_KEYS and number is not None:
                others.add(number)
        numbers = numbers or others
        if not numbers:
            return None
        if len(numbers) > 1 or None in numbers:
            raise UnreadableActionError(_WHICH_COLUMNS)
        return {"column": numbers.pop()}

    def read_typed(self, text: str, view: BoardView) -> Action | None:
        return self.read_action({"choice": text}, view)

    def why_illegal(self, action: Action, view: BoardView) -> IllegalActionError:
        if action in ACTIONS:
            return IllegalActionError("column_full", f"Column {action['column']} is full.")
        return IllegalActionError("no_such_column", _WHICH_COLUMNS)

    def describe(self, action: Action) -> str:
        return f"column {action['column']}"

    def recap(self, before: BoardView, view: BoardView) -> str | None:
        return f"The opponent dropped a disc into column {view.moves[-1] + 1}."

    def mistake(self, step: Step) -> str | None:
        if step.action is None:
            return None
        board, column = step.view.board, column_of(step.action)
        winning, safe = board.winning_columns(), board.safe_columns()
        if column in winning:
            return None
        if winning:
            return f"Column {winning[0] + 1} would have made four."
        if safe and column not in safe:
            return f"This lets the opponent make four, and column {safe[0] + 1} would not have."
        return None

    def position_block(self, seed: int, index: int, size: int) -> Sequence[Position]:
        return positions.block(self, seed, index, size)

    def position_view(self, view: BoardView) -> dict[str, Any]:
        return view.to_json() | {"columns": [column + 1 for column in view.moves]}

    def read_position_view(self, written: Mapping[str, Any]) -> BoardView:
        return view_after([number - 1 for number in written["columns"]])

    def skills(self) -> Sequence[Skill]:
        return SKILLS


def _number_in(value: object) -> int | None:
    found = _COLUMN.fullmatch(str(value))
    return int(found[1]) if found else None
