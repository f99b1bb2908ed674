"""The parts of a game in progress: its state, each seat's view, the actions and the outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple, Protocol, TypeVar

Action = dict[str, Any]
"""A move as the JSON object that a model writes. Shared between views: never change one."""


class Forfeit(Enum):
    """Stands in for the action of a player that ran out of chances or of time."""

    ERROR = "error"
    TIMEOUT = "timeout"


class UnreadableActionError(ValueError):
    """A JSON object is meant as an action, but names none."""


class IllegalActionError(ValueError):
    """An action that is not open now. The message is fed back to the model."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class View(Protocol):
    """All that one seat may know at one decision. It never changes once made."""

    @property
    def phase(self) -> str: ...

    @property
    def legal_actions(self) -> Sequence[Action]: ...

    def to_json(self) -> dict[str, Any]:
        """The view as the move log shows it."""


V_co = TypeVar("V_co", bound=View, covariant=True)


@dataclass(frozen=True)
class Outcome:
    scores: tuple[int, int]
    winner: int | None
    """A seat, or None for a draw."""
    details: dict[str, Any] = field(default_factory=dict)
    """The game's own keys in its line of games.jsonl."""


class State(Protocol[V_co]):
    """One game in progress: a pure function of its seed and of the moves played."""

    def to_move(self) -> tuple[int, ...]:
        """The seats that decide now: one, both for a simultaneous move, or none at the end."""

    def view(self, seat: int) -> V_co:
        """What `seat`, which is to move, may know."""

    def play(self, moves: Mapping[int, Action | Forfeit]) -> None:
        """Play one move for each seat that is to move.

        Raises IllegalActionError, and changes nothing, if an action is not listed as legal.
        """

    def outcome(self) -> Outcome:
        """The result so far. It is asked early when a player forfeits the whole game."""


class Step(NamedTuple):
    """One decision of a finished game."""

    seat: int
    view: Any
    action: Action | None
    """None if the move was forfeited."""
    failures: tuple[str, ...] = ()
    """The class of each failed reply, such as `illegal:card_not_held`."""
    given_up: bool = False
    """Chances or time ran out, so any action was chosen at random and not by the player."""
