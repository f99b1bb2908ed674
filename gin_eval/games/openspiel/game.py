"""The base of every game whose rules come from OpenSpiel."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, Self

import pyspiel

from gin_eval.games.openspiel.state import OpenSpielState, SpielState
from gin_eval.games.protocol import Action, Bot, Game, RandomBot, Rng, Settings, State, V


class NoRules(Settings):
    """OpenSpiel's parameters are part of the game's name."""


class OpenSpielGame(Game[V]):
    """OpenSpiel gives the legal moves, chance and the payoffs. A subclass gives the words.

    It sets `title`, `game_string` and `prompts`, and writes `actions_of`, `view_of`,
    `prompt_names` and `read_action`. Bots, values and the rest are added as to any `Game`.
    """

    game_string: ClassVar[str]
    """What OpenSpiel loads, as in `breakthrough(rows=6,columns=6)`."""
    rules_type: ClassVar[type[Settings]] = NoRules
    bots: ClassVar[Mapping[str, type[Bot]]] = {"random": RandomBot}

    def __init__(self, rules: Any, history_level: str = "last3") -> None:
        self.rules = rules

    def __deepcopy__(self, memo: object) -> Self:
        """The copies of a state share their game, which play does not change."""
        return self

    @classmethod
    def engine(cls) -> Any:
        """The `pyspiel.Game`."""
        return _load(cls.game_string)

    def start(self, seed: int) -> State[V]:
        return OpenSpielState(self, Rng("openspiel", seed))

    def actions_of(self, spiel: SpielState, seat: int) -> dict[int, Action]:
        """By OpenSpiel's number, each legal action as a player writes it, in the order to list."""
        raise NotImplementedError

    def view_of(self, spiel: SpielState, seat: int, legal_actions: tuple[Action, ...]) -> V:
        """What `seat` may know. It must keep no hold on `spiel`, which goes on changing."""
        raise NotImplementedError

    def details_of(self, state: OpenSpielState[V]) -> dict[str, Any]:
        """The game's own keys in its record. Scores are whole numbers, and payoffs need not be."""
        return {"returns": state.returns()}

    def redraw_hidden(self, state: Any, seat: int, rng: Rng) -> None:
        """This redraws what chance has yet to do. Override it in a game that hides more."""
        state.rng = Rng("openspiel", "redrawn", int(rng.random() * 2**31))


@cache
def _load(game_string: str) -> Any:
    return pyspiel.load_game(game_string)
