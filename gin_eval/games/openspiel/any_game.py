"""Any game of OpenSpiel's, told in OpenSpiel's own strings."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import pyspiel

from gin_eval.games.openspiel.game import OpenSpielGame
from gin_eval.games.openspiel.state import SpielState
from gin_eval.games.protocol import Action, Rng, UnreadableActionError

_REDRAWS = 20
"""Tries at another past that looks the same to a seat."""


@dataclass(frozen=True)
class TextView:
    seat: int
    text: str
    legal_actions: tuple[Action, ...]

    @property
    def phase(self) -> str:
        return "move"

    def to_json(self) -> dict[str, Any]:
        return {"player": self.seat, "observation": self.text}


class AnyGame(OpenSpielGame[TextView]):
    """`loading.game_named` makes a subclass for each game string."""

    prompts = files("gin_eval.games.openspiel") / "prompts"
    phases = ("move",)

    def actions_of(self, spiel: SpielState, seat: int) -> dict[int, Action]:
        names = {}
        for number in spiel.legal_actions(seat):
            names[number] = " ".join(spiel.action_to_string(seat, number).split())
        uses = Counter(names.values())
        actions = {}
        for number, name in names.items():
            # A few games give two moves one name.
            actions[number] = {"move": name if name and uses[name] == 1 else f"{name}#{number}"}
        return actions

    def view_of(self, spiel: SpielState, seat: int, legal_actions: tuple[Action, ...]) -> TextView:
        return TextView(seat, self._text(spiel, seat), legal_actions)

    def prompt_names(self, view: TextView) -> Mapping[str, str]:
        return {
            "game_name": self.engine().get_type().long_name,
            "game_string": self.game_string,
            "player_number": str(view.seat),
            "observation": view.text,
        }

    def read_action(self, written: Mapping[str, Any], view: TextView) -> Action | None:
        for key, value in written.items():
            if key.strip().lower() == "move":
                if isinstance(value, bool) or not isinstance(value, str | int):
                    raise UnreadableActionError('The "move" must be the text of one legal action.')
                return _listed(str(value), view) or {"move": str(value)}
        value = written.get("action")
        return _listed(value, view) if isinstance(value, str) else None

    def redraw_hidden(self, state: Any, seat: int, rng: Rng) -> None:
        """Change single moves of chance and of the other seat, where `seat` saw no difference."""
        super().redraw_hidden(state, seat, rng)
        if not self._hides_something() or state.spiel.is_simultaneous_node():
            return
        history = state.spiel.history()
        if not history:
            return
        _, seen = self._replay(history, seat, None, rng)
        for _ in range(_REDRAWS):
            other, seen_there = self._replay(history, seat, rng.choice(range(len(history))), rng)
            if seen_there == seen:
                state.spiel, history = other, other.history()

    def _replay(
        self, history: list[int], seat: int, changed: int | None, rng: Rng
    ) -> tuple[SpielState, list[tuple[int, str]]]:
        """The state that `history` leads to, and the seat's text at each of its own turns."""
        spiel, seen = self.engine().new_initial_state(), []
        for place, number in enumerate([*history, None]):
            if spiel.current_player() == seat:
                seen.append((place, f"{self._text(spiel, seat)} {spiel.legal_actions()}"))
            elif place == changed:
                number = rng.choice(spiel.legal_actions())
            if number not in spiel.legal_actions():
                break
            spiel.apply_action(number)
        return spiel, seen

    def _hides_something(self) -> bool:
        perfect = pyspiel.GameType.Information.PERFECT_INFORMATION
        return bool(self.engine().get_type().information != perfect)

    def _text(self, spiel: SpielState, seat: int) -> str:
        # With nothing hidden, the information state is only a list of action numbers. With
        # something hidden it is all that the seat has seen, and the observation only the latest.
        kind = self.engine().get_type()
        wants_memory = self._hides_something() and kind.provides_information_state_string
        if wants_memory or not kind.provides_observation_string:
            text: str = spiel.information_state_string(seat)
        else:
            text = spiel.observation_string(seat)
        return text.rstrip().lstrip("\n")


def _listed(name: str, view: TextView) -> Action | None:
    """Case tells some moves apart, so it is ignored only where that leaves no doubt."""
    if {"move": name} in view.legal_actions:
        return {"move": name}
    alike = [action for action in view.legal_actions if _plain(action["move"]) == _plain(name)]
    return alike[0] if len(alike) == 1 else None


def _plain(name: str) -> str:
    return re.sub(r"\s", "", name).lower()
