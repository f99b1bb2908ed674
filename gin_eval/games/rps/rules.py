"""The rules: the moves, who wins a round, what a player knows, and how a match ends."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import sqrt
from typing import Any

from pydantic import Field

from gin_eval.common.settings import Settings
from gin_eval.games.protocol import Action, Forfeit, IllegalActionError, Outcome

MOVES = (0, 1, 2)
"""Rock, paper, scissors. Each is beaten by the next."""
FORFEITED = 3
NAMES = ("rock", "paper", "scissors")
ACTIONS: tuple[Action, ...] = tuple({"move": name} for name in NAMES)

_LETTERS = "rpsx"
_RESULTS = {0: "1", 1: "2", None: "T"}
_LOGGED_ROUNDS = 5


class Rules(Settings):
    target_wins: int = Field(default=50, ge=1, le=5_000, strict=True)
    max_rounds: int = Field(default=150, ge=1, le=5_000, strict=True)
    z_threshold: float = Field(default=1.64, ge=0, le=10)


def counter(move: int) -> int:
    """The move that beats `move`."""
    return (move + 1) % 3


def round_winner(first: int, second: int) -> int | None:
    """0 if `first` wins, 1 if `second` does, and None for a tie."""
    if first == second:
        return None
    if FORFEITED in (first, second):
        return int(first == FORFEITED)
    return int(second == counter(first))


def z_score(scores: tuple[int, int]) -> float:
    """(X/n - 0.5) / sqrt(0.25/n) for a leader with X of n decisive rounds, simplified."""
    return abs(scores[0] - scores[1]) / sqrt(sum(scores) or 1)


def move_name(move: int) -> str | None:
    return None if move == FORFEITED else NAMES[move]


@dataclass(frozen=True, eq=False, slots=True)
class RpsView:
    """What a player knows: every finished round, and nothing of the current one."""

    seat: int
    scores: tuple[int, int]
    played: int
    """The number of finished rounds."""
    _match_moves: tuple[bytearray, bytearray] = field(repr=False)
    """The state's own, of which only the first `played` belong to this view.

    Every view of a match is kept, so a copy in each would grow with the square of the rounds.
    The state only appends, so what a view shows never changes.
    """

    @property
    def phase(self) -> str:
        return "throw"

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        return ACTIONS

    @property
    def moves(self) -> tuple[bytes, bytes]:
        """Each seat's moves so far, one byte a move."""
        return self._moves_of(0), self._moves_of(1)

    @property
    def mine(self) -> bytes:
        return self._moves_of(self.seat)

    @property
    def theirs(self) -> bytes:
        return self._moves_of(1 - self.seat)

    def _moves_of(self, seat: int) -> bytes:
        return bytes(self._match_moves[seat][: self.played])

    def history(self, start: int = 0) -> str:
        """The rounds after the first `start`, as in `1rs1 2pr1 3ssT`."""
        firsts, seconds = self._match_moves
        tokens = []
        for index in range(start, self.played):
            first, second = firsts[index], seconds[index]
            result = _RESULTS[round_winner(first, second)]
            tokens.append(f"{index + 1}{_LETTERS[first]}{_LETTERS[second]}{result}")
        return " ".join(tokens)

    def to_json(self) -> dict[str, Any]:
        """Only the latest rounds: the game's record has them all."""
        return {
            "round_number": self.played + 1,
            "scores": list(self.scores),
            "last_rounds": self.history(max(0, self.played - _LOGGED_ROUNDS)),
        }

    def __eq__(self, other: object) -> bool:
        # Rounds played since must not count. The scores follow from the moves.
        return isinstance(other, RpsView) and (self.seat, self.moves) == (other.seat, other.moves)

    def __hash__(self) -> int:
        return hash((self.seat, self.moves))


class RpsState:
    """A match: rounds are played until a player reaches the target or the rounds run out."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.scores = (0, 0)
        self.moves = (bytearray(), bytearray())  # Views share these, so only ever append.
        self.over = False

    def to_move(self) -> tuple[int, ...]:
        return () if self.over else (0, 1)

    def view(self, seat: int) -> RpsView:
        if seat not in self.to_move():
            raise ValueError(f"Seat {seat} is not to move.")
        return RpsView(seat, self.scores, len(self.moves[0]), self.moves)

    def play(self, moves: Mapping[int, Action | Forfeit]) -> None:
        if self.over or moves.keys() != {0, 1}:
            raise IllegalActionError("out_of_turn", "Both seats move at once until the match ends.")
        # Both are read before anything changes, so that a refused round leaves no trace.
        first, second = _move(moves[0]), _move(moves[1])
        winner = round_winner(first, second)
        self.moves[0].append(first)
        self.moves[1].append(second)
        self.scores = (self.scores[0] + (winner == 0), self.scores[1] + (winner == 1))
        self.over = (
            self.rules.target_wins in self.scores or len(self.moves[0]) == self.rules.max_rounds
        )

    def outcome(self) -> Outcome:
        z = z_score(self.scores)
        winner = None  # A lead that chance explains is a draw.
        if z > self.rules.z_threshold:
            winner = 0 if self.scores[0] > self.scores[1] else 1
        rounds = [[move_name(a), move_name(b)] for a, b in zip(*self.moves, strict=True)]
        return Outcome(self.scores, winner, {"rounds": rounds, "z": z})


def _move(action: Action | Forfeit) -> int:
    if action in ACTIONS:
        return ACTIONS.index(action)
    if isinstance(action, Forfeit):
        return FORFEITED
    raise IllegalActionError("not_listed", "That action is not one of the legal actions.")
