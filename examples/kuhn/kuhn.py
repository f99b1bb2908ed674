"""One hand of Kuhn poker: a whole game in one file, with graded positions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gin_eval.games.protocol import (
    Action,
    Forfeit,
    Game,
    IllegalActionError,
    Outcome,
    RandomBot,
    Rng,
    Settings,
    UnreadableActionError,
)

CARDS = ("jack", "queen", "king")
ACTIONS = ({"move": "pass"}, {"move": "bet"})


class Seen(NamedTuple):
    card: int
    moves: tuple[str, ...]
    phase: str = "bet"
    legal_actions: Sequence[Action] = ACTIONS

    def to_json(self) -> dict[str, Any]:
        return {"card": CARDS[self.card], "moves": list(self.moves)}


def chips_won(cards: Sequence[int], moves: tuple[str, ...]) -> int | None:
    """By seat 0. None while the hand goes on."""
    showdown = 1 if cards[0] > cards[1] else -1
    if moves[-2:] == ("bet", "pass"):
        return 1 if len(moves) == 2 else -1
    if moves[-2:] == ("bet", "bet"):
        return 2 * showdown
    return showdown if moves == ("pass", "pass") else None


def expected_chips(cards: Sequence[int], moves: tuple[str, ...]) -> float:
    """For seat 0, if the rest of the hand is played at random."""
    chips = chips_won(cards, moves)
    if chips is not None:
        return chips
    return sum(expected_chips(cards, (*moves, each["move"])) for each in ACTIONS) / 2


class Hand:
    def __init__(self, seed: int) -> None:
        self.cards = Rng("kuhn", seed).shuffled(range(3))
        self.moves: tuple[str, ...] = ()
        self.chips: int | None = None

    def to_move(self) -> tuple[int, ...]:
        return (len(self.moves) % 2,) if self.chips is None else ()

    def view(self, seat: int) -> Seen:
        return Seen(self.cards[seat], self.moves)

    def play(self, moves: Mapping[int, Action | Forfeit]) -> None:
        ((seat, move),) = moves.items()
        if isinstance(move, Forfeit):
            self.chips = 2 if seat else -2
        elif move in ACTIONS:
            self.moves += (move["move"],)
            self.chips = chips_won(self.cards, self.moves)
        else:
            raise IllegalActionError("not_listed", "You can only pass or bet.")

    def outcome(self) -> Outcome:
        assert self.chips
        return Outcome((self.chips, -self.chips), 0 if self.chips > 0 else 1)


class Kuhn(Game[Seen]):
    title = "Kuhn poker"
    rules_type = Settings
    bots = {"random": RandomBot}
    prompts = Path(__file__).parent / "prompts"
    grade_version = 1

    def start(self, seed: int) -> Hand:
        return Hand(seed)

    def prompt_names(self, view: Seen) -> Mapping[str, str]:
        return {"card": CARDS[view.card], "moves": ", ".join(view.moves) or "none"}

    def read_action(self, written: Mapping[str, Any], view: Seen) -> Action | None:
        if "move" not in written:
            return None
        action = {"move": written["move"]}
        if action not in ACTIONS:
            raise UnreadableActionError('The "move" must be "pass" or "bet".')
        return action

    def redraw_hidden(self, state: Hand, seat: int, rng: Rng) -> None:
        state.cards[1 - seat], state.cards[2] = state.cards[2], state.cards[1 - seat]

    def action_values(self, views: Sequence[Seen]) -> list[list[float]]:
        """Against random play, which is enough for an example."""
        return [[self._value(view, action) for action in ACTIONS] for view in views]

    def _value(self, view: Seen, action: Action) -> float:
        moves, total = (*view.moves, action["move"]), 0.0
        for other in {0, 1, 2} - {view.card}:
            if len(view.moves) % 2:
                total -= expected_chips((other, view.card), moves)
            else:
                total += expected_chips((view.card, other), moves)
        return total / 2
