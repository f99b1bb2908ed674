"""A match: the same game of OpenSpiel's, played again and again for the sum of its payoffs.

The seats take turns to open a hand. A `place` is a player's number within one hand, where the
opener is 0. A hand begins by dealing a secret to each place, and may later deal one for both.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import Field

from gin_eval.games.openspiel.state import OpenSpielState
from gin_eval.games.protocol import Action, Forfeit, IllegalActionError, Outcome, Rng, Settings

if TYPE_CHECKING:
    from gin_eval.games.openspiel.hands.game import HandsGame


class MatchRules(Settings):
    hands: int = Field(default=30, ge=1, le=1_000, strict=True)


class Turn(NamedTuple):
    place: int
    move: str
    round: int
    """0 until the shared card is dealt, and then 1."""


class Hand(NamedTuple):
    """All that has happened in a hand, seen or not."""

    secrets: tuple[str, str]
    """By place, the name of its card or die."""
    shared: str | None
    turns: tuple[Turn, ...]


class FinishedHand(NamedTuple):
    hand: Hand
    opener: int
    """A seat."""
    payoff: int
    """To the opener."""
    is_shown: bool
    """Whether the secrets were shown at the end."""
    forfeited_by: int | None
    """A place."""

    def to_json(self) -> dict[str, Any]:
        """With seats for places, as the rest of a record has."""
        forfeiter = self.forfeited_by
        return {
            "opener": self.opener,
            "secrets": [self.hand.secrets[seat ^ self.opener] for seat in (0, 1)],
            "shared": self.hand.shared,
            "turns": _by_seat(self.hand.turns, self.opener),
            "payoffs": [self.payoff_to(0), self.payoff_to(1)],
            "shown": self.is_shown,
            "forfeited_by": None if forfeiter is None else forfeiter ^ self.opener,
        }

    def payoff_to(self, seat: int) -> int:
        return self.payoff if seat == self.opener else -self.payoff


@dataclass(frozen=True)
class HandView:
    """What a player knows. With the defaults, this is the first hand of a match."""

    key: str
    """OpenSpiel's history of the hand, with `?` for the other secret. It names the decision."""
    phase: str
    place: int
    secret: str
    shared: str | None
    turns: tuple[Turn, ...]
    stakes: tuple[int, int]
    """By place, what it would lose by giving up now."""
    legal_actions: tuple[Action, ...]
    hands_played: int = 0
    score: int = 0
    """The player's own net gain."""
    earlier_hands: tuple[str, ...] = ()
    """In words, as many of the latest as the history level allows."""

    @property
    def seat(self) -> int:
        return self.place ^ self.hands_played % 2

    @property
    def moves(self) -> list[str]:
        """The names of the legal actions."""
        return [action["move"] for action in self.legal_actions]

    def to_json(self) -> dict[str, Any]:
        opener = self.hands_played % 2
        return {
            "seat": self.seat,
            "opener": opener,
            "secret": self.secret,
            "shared": self.shared,
            "turns": _by_seat(self.turns, opener),
            "stakes": [self.stakes[seat ^ opener] for seat in (0, 1)],
            "score": self.score,
        }


def _by_seat(turns: tuple[Turn, ...], opener: int) -> list[dict[str, Any]]:
    listed = []
    for turn in turns:
        listed.append({"seat": turn.place ^ opener, "move": turn.move, "round": turn.round})
    return listed


class MatchState:
    """A forfeited move loses the hand, and the match goes on."""

    def __init__(self, game: "HandsGame", seed: int) -> None:
        self.game = game
        self.seed = seed
        self.finished: list[FinishedHand] = []
        self.score = 0
        """Seat 0's net gain."""
        self.current = self._deal()

    @property
    def opener(self) -> int:
        return len(self.finished) % 2

    def to_move(self) -> tuple[int, ...]:
        if len(self.finished) == self.game.rules.hands:
            return ()
        return (self.current.to_move()[0] ^ self.opener,)

    def view(self, seat: int) -> HandView:
        if seat not in self.to_move():
            raise ValueError(f"Seat {seat} is not to move.")
        played = len(self.finished)
        earlier = []
        for index in range(max(0, played - self.game.hands_recalled), played):
            earlier.append(f"Hand {index + 1}: {self.game.recount(self.finished[index], seat)}")
        return replace(
            self.current.view(seat ^ self.opener),
            hands_played=played,
            score=-self.score if seat else self.score,
            earlier_hands=tuple(earlier),
        )

    def play(self, moves: Mapping[int, Action | Forfeit]) -> None:
        if not moves or tuple(moves) != self.to_move():
            raise IllegalActionError("out_of_turn", "It is not that seat's turn.")
        self.current.play({seat ^ self.opener: move for seat, move in moves.items()})
        if not self.current.to_move():
            finished = self._finish()
            self.finished.append(finished)
            self.score += finished.payoff_to(0)
            self.current = self._deal()

    def outcome(self) -> Outcome:
        winner = None if self.score == 0 else int(self.score < 0)
        hands = [finished.to_json() for finished in self.finished]
        return Outcome((self.score, -self.score), winner, {"hands": hands})

    def _deal(self) -> OpenSpielState[HandView]:
        # A stream for each hand, so that the cards do not depend on how earlier hands were played.
        return OpenSpielState(self.game, Rng("hand", self.seed, len(self.finished)))

    def _finish(self) -> FinishedHand:
        hand = self.game.hand_of(self.current.spiel)
        if not self.current.forfeited_by:
            payoff = round(self.current.returns()[0])
            return FinishedHand(hand, self.opener, payoff, self.game.is_shown(hand.turns), None)
        (place,) = self.current.forfeited_by
        stake = self.game.stakes(hand.turns)[place]
        return FinishedHand(hand, self.opener, stake if place else -stake, False, place)
