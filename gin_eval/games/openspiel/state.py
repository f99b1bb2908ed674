"""One game of OpenSpiel's in progress, behind the State protocol."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeAlias

from gin_eval.games.protocol import Action, Forfeit, IllegalActionError, Outcome, Rng, V

if TYPE_CHECKING:
    from gin_eval.games.openspiel.game import OpenSpielGame

SpielState: TypeAlias = Any
"""A `pyspiel.State`. OpenSpiel ships no types."""


def chance_outcome(spiel: SpielState, rng: Rng) -> int:
    """One draw from `rng` decides a chance node, in whatever order OpenSpiel lists its outcomes."""
    left = rng.random()
    outcomes: list[tuple[int, float]] = sorted(spiel.chance_outcomes())
    for outcome, chance in outcomes:
        left -= chance
        if left < 0:
            return outcome
    return outcomes[-1][0]


class OpenSpielState(Generic[V]):
    """It never rests at a chance node. A seat that forfeits a move loses the game."""

    def __init__(self, game: "OpenSpielGame[V]", rng: Rng) -> None:
        self.game = game
        self.rng = rng
        self.spiel: SpielState = game.engine().new_initial_state()
        self.forfeited_by: tuple[int, ...] = ()
        self.turns = 0
        self._let_chance_move()

    def to_move(self) -> tuple[int, ...]:
        # Some games state a greatest length that their rules do not enforce.
        is_overlong = self.turns >= self.game.engine().max_game_length()
        if self.forfeited_by or is_overlong or self.spiel.is_terminal():
            return ()
        if self.spiel.is_simultaneous_node():
            return tuple(seat for seat in (0, 1) if self.spiel.legal_actions(seat))
        return (self.spiel.current_player(),)

    def view(self, seat: int) -> V:
        if seat not in self.to_move():
            raise ValueError(f"Seat {seat} is not to move.")
        actions = self.game.actions_of(self.spiel, seat)
        return self.game.view_of(self.spiel, seat, tuple(actions.values()))

    def play(self, moves: Mapping[int, Action | Forfeit]) -> None:
        seats = self.to_move()
        if not seats or moves.keys() != set(seats):
            raise IllegalActionError("out_of_turn", "It is not that seat's turn.")
        # All are read before anything changes, so that a refused turn leaves no trace.
        numbers = {}
        for seat, move in moves.items():
            if not isinstance(move, Forfeit):
                numbers[seat] = self._number_of(move, seat)
        self.turns += 1
        self.forfeited_by = tuple(seat for seat in seats if seat not in numbers)
        if self.forfeited_by:
            return
        if self.spiel.is_simultaneous_node():
            # OpenSpiel ignores the entry of a seat that has no move.
            self.spiel.apply_actions([numbers.get(0, 0), numbers.get(1, 0)])
        else:
            self.spiel.apply_action(numbers[seats[0]])
        self._let_chance_move()

    def returns(self) -> list[float]:
        """Each seat's payoff so far. A forfeit pays the least that the game can."""
        if not self.forfeited_by:
            return [value + 0.0 for value in self.spiel.returns()]  # No negative zero.
        engine = self.game.engine()
        least, most = engine.min_utility(), engine.max_utility()
        return [least if seat in self.forfeited_by else most for seat in (0, 1)]

    def outcome(self) -> Outcome:
        first, second = self.returns()
        winner = None if first == second else int(second > first)
        return Outcome((round(first), round(second)), winner, self.game.details_of(self))

    def _number_of(self, action: Action, seat: int) -> int:
        for number, legal in self.game.actions_of(self.spiel, seat).items():
            if legal == action:
                return number
        raise IllegalActionError("not_listed", "That action is not one of the legal actions.")

    def _let_chance_move(self) -> None:
        while self.spiel.is_chance_node():
            self.spiel.apply_action(chance_outcome(self.spiel, self.rng))
