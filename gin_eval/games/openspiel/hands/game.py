"""The base of a game of many solved hands: its words, values, positions and strongest bot."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from importlib.resources import files
from typing import Any, ClassVar

from gin_eval.games import sampling
from gin_eval.games.openspiel.game import OpenSpielGame
from gin_eval.games.openspiel.hands.match import (
    FinishedHand,
    Hand,
    HandView,
    MatchRules,
    MatchState,
    Turn,
)
from gin_eval.games.openspiel.hands.positions import population_in
from gin_eval.games.openspiel.hands.solution import PARTS, solution_in
from gin_eval.games.openspiel.state import SpielState
from gin_eval.games.protocol import (
    Action,
    Bot,
    Metric,
    Outcome,
    Policy,
    Position,
    Rng,
    Step,
    Tally,
    UnreadableActionError,
)

_OTHER_KEYS = ("action", "choice", "type", "bid")
_FILLER = re.compile(r"[\s_*.!]+")


class ExpertBot(Bot):
    """Plays the equilibrium, mixing its moves as that does."""

    package: ClassVar[str]
    """The one that holds the solution."""

    def start(self, rng: Rng) -> Policy[HandView]:
        solution = solution_in(self.package)

        def choose(view: HandView) -> Action:
            left = int(rng.random() * PARTS)
            for action, share in zip(view.legal_actions, solution[view.key].shares, strict=True):
                left -= share
                if left < 0:
                    return action
            raise AssertionError("the shares add up to a whole")

        return choose


class HandsGame(OpenSpielGame[HandView]):
    """A subclass writes the first group of methods, which say what its hands are made of."""

    package: ClassVar[str]
    """The one that holds the solution."""
    secret_names: ClassVar[Sequence[str]]
    """By OpenSpiel's number, each card or face."""
    unit: ClassVar[str]
    """What a hand is played for, in the singular."""

    rules_type = MatchRules
    table_view = files("gin_eval.games.openspiel.hands") / "table"
    uses_history_level = True
    grade_version = 1
    reference_bot = "simple"
    strong_bot = "expert"

    def __init__(self, rules: MatchRules, history_level: str = "last3") -> None:
        super().__init__(rules)
        self._views: dict[str, HandView] = {}
        named_levels = {"none": 0, "full": rules.hands}
        if history_level in named_levels:
            self.hands_recalled = named_levels[history_level]
        else:
            self.hands_recalled = int(history_level.removeprefix("last"))

    def move_name(self, number: int, this_round: Sequence[Turn]) -> str:
        """The name of OpenSpiel's action, after these turns of the same round."""
        raise NotImplementedError

    def move_meant(self, words: str, view: HandView) -> str | None:
        """The name of the move, legal or not, that some words in lower case spell."""
        raise NotImplementedError

    def stakes(self, turns: Sequence[Turn]) -> tuple[int, int]:
        """By place, what it would lose by giving up after these turns."""
        raise NotImplementedError

    def is_shown(self, turns: Sequence[Turn]) -> bool:
        """Whether a hand that ends with these turns shows both secrets."""
        raise NotImplementedError

    def phase_of(self, hand: Hand) -> str:
        raise NotImplementedError

    def passing_moves(self, view: HandView, losses: Sequence[float]) -> dict[str, Collection[str]]:
        """For each skill that a decision tests, the names of the moves that pass."""
        raise NotImplementedError

    # Play

    def start(self, seed: int) -> MatchState:
        return MatchState(self, seed)

    def hand_of(self, spiel: SpielState) -> Hand:
        dealt: list[str] = []
        turns: list[Turn] = []
        this_round: list[Turn] = []
        for step in spiel.full_history():
            if step.player < 0:
                dealt.append(self.secret_names[step.action])
                this_round = []
            else:
                turn = Turn(step.player, self.move_name(step.action, this_round), len(dealt) - 2)
                turns.append(turn)
                this_round.append(turn)
        return Hand((dealt[0], dealt[1]), dealt[2] if dealt[2:] else None, tuple(turns))

    def actions_of(self, spiel: SpielState, seat: int) -> dict[int, Action]:
        actions = self._view(spiel, seat).legal_actions
        return dict(zip(sorted(spiel.legal_actions()), actions, strict=True))

    def view_of(self, spiel: SpielState, seat: int, legal_actions: tuple[Action, ...]) -> HandView:
        return self._view(spiel, seat)

    def _view(self, spiel: SpielState, place: int) -> HandView:
        history = [str(number) for number in spiel.history()]
        history[1 - place] = "?"
        return self.view_at(" ".join(history))

    def view_at(self, key: str) -> HandView:
        """The decision with this key, in the first hand of a match."""
        if key not in self._views:
            self._views[key] = self._new_view(key)
        return self._views[key]

    def _new_view(self, key: str) -> HandView:
        """It is made from the key alone, which does not hold the other secret."""
        history = key.split()
        place = 1 - history.index("?")
        # OpenSpiel must deal something there, and the deck always holds a card of another rank.
        history[1 - place] = str((int(history[place]) + 1) % len(self.secret_names))
        spiel = self._state_after([int(number) for number in history])
        hand = self.hand_of(spiel)
        this_round = [turn for turn in hand.turns if turn.round == (hand.shared is not None)]
        actions = []
        for number in sorted(spiel.legal_actions()):
            actions.append({"move": self.move_name(number, this_round)})
        return HandView(
            key=key,
            phase=self.phase_of(hand),
            place=place,
            secret=hand.secrets[place],
            shared=hand.shared,
            turns=hand.turns,
            stakes=self.stakes(hand.turns),
            legal_actions=tuple(actions),
        )

    def redraw_hidden(self, state: MatchState, seat: int, rng: Rng) -> None:
        super().redraw_hidden(state.current, seat, rng)
        state.seed += 1
        for index, finished in enumerate(state.finished):
            if not finished.is_shown:
                secrets = list(finished.hand.secrets)
                secrets[1 - (seat ^ finished.opener)] = rng.choice(self.secret_names)
                hand = finished.hand._replace(secrets=(secrets[0], secrets[1]))
                state.finished[index] = finished._replace(hand=hand)
        history = state.current.spiel.history()
        possible = []
        for secret in range(len(self.secret_names)):
            history[1 - (seat ^ state.opener)] = secret
            spiel = self._state_after(history)
            if spiel is not None:
                possible.append(spiel)
        state.current.spiel = rng.choice(possible)

    def _state_after(self, history: Sequence[int]) -> SpielState:
        """None if the history deals a card that the deck no longer holds."""
        spiel = self.engine().new_initial_state()
        for number in history:
            if number not in spiel.legal_actions():
                return None
            spiel.apply_action(number)
        return spiel

    # Words

    def prompt_names(self, view: HandView) -> Mapping[str, str]:
        return {
            "hands": str(self.rules.hands),
            "hand_number": str(view.hands_played + 1),
            "your_score": f"{view.score:+}" if view.score else "0",
            "earlier_hands": "".join(f"{line}\n" for line in view.earlier_hands),
            "opener": "Your opponent opens" if view.place else "You open",
            "moves": _story(view.turns, view.shared, view.place) or "none yet",
        }

    def recount(self, finished: FinishedHand, seat: int) -> str:
        """A finished hand, as far as `seat` saw it."""
        hand, place = finished.hand, seat ^ finished.opener
        parts = [f"you had {hand.secrets[place]}", _story(hand.turns, hand.shared, place)]
        if finished.forfeited_by is not None:
            parts.append(f"{_who(finished.forfeited_by, place)} gave no legal action")
        if finished.is_shown:
            parts.append(f"opponent showed {hand.secrets[1 - place]}")
        payoff = finished.payoff_to(seat)
        parts.append(f"you {'won' if payoff > 0 else 'lost'} {abs(payoff)}" if payoff else "a tie")
        return "; ".join(part for part in parts if part) + "."

    def read_action(self, written: Mapping[str, Any], view: HandView) -> Action | None:
        """`move` decides. Without it another usual key may name the move, but it never guesses."""
        meant = {}
        for key, value in written.items():
            action = self.read_typed(value, view) if isinstance(value, str) else None
            meant[key.strip().lower()] = action["move"] if action else None
        if "move" in meant:
            moves = {meant["move"]}
        else:
            moves = {meant.get(key) for key in _OTHER_KEYS} - {None}
        if not moves:
            return None
        if None in moves or len(moves) > 1:
            raise UnreadableActionError('The "move" must be that of one of the legal actions.')
        return {"move": moves.pop()}

    def read_typed(self, text: str, view: HandView) -> Action | None:
        move = self.move_meant(_FILLER.sub(" ", text).strip().lower(), view)
        return None if move is None else {"move": move}

    def locate(self, view: HandView) -> Mapping[str, int]:
        return {"hand": view.hands_played}

    # Values and positions

    def action_values(self, views: Sequence[HandView]) -> Sequence[Sequence[float]]:
        solution = solution_in(self.package)
        values = []
        for view in views:
            values.append([value / PARTS for value in solution[view.key].values])
        return values

    def forfeit_value(self, view: HandView) -> float:
        return -view.stakes[view.place]

    def position_block(self, seed: int, index: int, size: int) -> Sequence[Position]:
        rng = Rng("positions", self.package, seed, index)
        drawn = []
        for place in range(size):
            key, weight = population_in(self.package).draw(rng)
            # Each is a source of its own, which tells the intervals that they are independent.
            drawn.append(sampling.Candidate(f"{seed}-{index}-{place}", self.view_at(key), weight))
        positions = []
        for place, candidate in enumerate(sampling.valued(self, drawn)):
            skills = {}
            for skill, moves in self.passing_moves(candidate.view, candidate.losses).items():
                skills[skill] = sorted(candidate.view.moves.index(move) for move in moves)
            name = sampling.position_id(seed, index, size, place)
            positions.append(candidate._replace(skills=skills).as_position(name))
        return positions

    # Metrics

    def metrics(self) -> Sequence[Metric]:
        label = f"{self.unit.capitalize()}s a hand"
        meaning = f"The {self.unit}s won, less those lost, over all hands. 0 is breaking even."
        net = Metric(
            "net_a_hand", label, "Hands", meaning, "mean", headline=True, chance=0, by_opponent=True
        )
        return [net]

    def measure(self, steps: Sequence[Step], outcome: Outcome, seat: int) -> Mapping[str, Tally]:
        return {"net_a_hand": Tally(outcome.scores[seat], len(outcome.details["hands"]))}


def _who(place: int, own_place: int) -> str:
    return "you" if place == own_place else "opponent"


@lru_cache(maxsize=256)  # Each view tells the latest hands again.
def _story(turns: Sequence[Turn], shared: str | None, own_place: int) -> str:
    """As in `you: bet, opponent: call, shared card K, you: check`."""
    rounds: tuple[list[str], list[str]] = ([], [f"shared card {shared}"] if shared else [])
    for turn in turns:
        rounds[turn.round].append(f"{_who(turn.place, own_place)}: {turn.move}")
    return ", ".join(rounds[0] + rounds[1])
