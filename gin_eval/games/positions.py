"""Fixed positions, and the skills that they test, as a game describes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

LEGAL = "legal"
CONSISTENT = "consistent"
"""The keys of the two skills that are measured in the same way for every game."""


class Skill(NamedTuple):
    key: str
    label: str
    """What a player who has it does, as in "Declares gin"."""
    meaning: str
    """One sentence that says which positions test it, and which answers pass."""
    basis: Literal["provable", "clear"]
    """Whether the right answer follows from the rules, or is only better by a wide margin."""


class Twin(NamedTuple):
    """Says that a position is an earlier one under other names, such as with suits exchanged."""

    original: str
    """The id of that position, which is in the same block."""
    same_move: Sequence[Sequence[int]]
    """For each legal action of the original, the actions here that count as the same move."""


@dataclass(frozen=True, eq=False)
class Position:
    """One decision that every player is asked. Actions are named by their index in the view."""

    id: str
    source: str
    """The game that it comes from. Positions from one game are alike, which intervals allow for."""
    view: Any
    losses: Sequence[float]
    """For each legal action, the points that it loses against the best one."""
    forfeit_loss: float
    """What giving up costs: as much as the forfeit would, and never less than the worst action."""
    weight: float
    """How many decisions of ordinary play it stands for, up to a common factor. The score is the
    weighted mean of the losses. A position that is asked only for a skill has the weight 0."""
    skills: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """For each skill that it tests, the actions that pass."""
    twin: Twin | None = None
