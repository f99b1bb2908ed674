"""What a type of player provides."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Protocol

from pydantic import AfterValidator, Field, StringConstraints

from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.questions import Answerer, Ask, nobody_at_the_keyboard
from gin_eval.common.settings import Settings
from gin_eval.games.protocol import Action, Forfeit, Game
from gin_eval.players.prompts import Prompts
from gin_eval.providers.endpoint import AgentEndpoint, Endpoint


def _one_printable_line(name: str) -> str:
    if any(unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") for char in name):
        raise ValueError("a name cannot hold line breaks or control characters")
    return unicodedata.normalize("NFC", name)


Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200),
    AfterValidator(_one_printable_line),
]


class Decision(NamedTuple):
    move: Action | Forfeit
    calls: Sequence[Call] = ()
    given_up: bool = False
    """Chances or time ran out, so the move is not the player's own choice."""
    loses_game: bool = False
    reason: str | None = None
    """None if none was asked for, and empty if none was given."""
    votes: Sequence["Vote"] = ()


class Vote(NamedTuple):
    """What one member of an ensemble decided."""

    player: str
    decision: Decision


class Player(Protocol):
    """One player in one game."""

    async def decide(self, view: Any) -> Decision:
        """Choose among the view's legal actions, of which there are at least two."""


@dataclass(frozen=True)
class Seat:
    """What a player is given when a game begins."""

    game: Game[Any]
    seed: int
    index: int
    prompts: Prompts
    ask: Ask
    """Asks a model, or its recording."""
    ask_person: Answerer = nobody_at_the_keyboard


class PlayerSpec(Settings):
    """A player as an eval file describes it. Each `type:` is a subclass."""

    is_person: ClassVar[bool] = False

    type: str
    name: Name
    id: Name = Field(default_factory=lambda fields: fields.get("name", ""))
    frozen: bool = False
    """Its recordings count, and it is never called again."""

    def behaviour(self) -> dict[str, Any]:
        """The settings that decide how it plays. They are stored, so they hold no secret."""
        return {k: v for k, v in self.changed().items() if k not in PlayerSpec.model_fields}

    def identity(self) -> dict[str, Any]:
        return {"id": self.id, "type": self.type, **self.behaviour()}

    def endpoints(self) -> Sequence[Endpoint]:
        """The models that it asks."""
        return ()

    def agents(self) -> Sequence[AgentEndpoint]:
        """The agents' functions that it calls."""
        return ()

    @property
    def is_recorded(self) -> bool:
        """Its moves cannot be worked out again, so its games are kept in cassettes."""
        return self.is_person or bool(self.endpoints())

    @property
    def explains(self) -> bool:
        """It is asked for the reasons for its moves."""
        return False

    def with_files(self, folder: Path) -> "PlayerSpec":
        """This player with the files that it names, from `folder`. Raises SettingError."""
        return self

    def source_files(self) -> Mapping[str, str]:
        """The text of the code that `with_files` read, by its path from the project's root."""
        return {}

    def fitted_to(self, game: Game[Any]) -> "PlayerSpec":
        """This player as it plays `game`. Raises SettingError if it cannot."""
        return self

    def sit(self, seat: Seat) -> Player:
        raise NotImplementedError
