"""A game: hands are dealt until a player reaches the target or the hands run out."""

from collections.abc import Mapping

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy.cards import DECK
from gin_eval.games.gin_rummy.hand import Hand
from gin_eval.games.gin_rummy.rules import Rules
from gin_eval.games.gin_rummy.view import GinView
from gin_eval.games.gin_rummy.wording import why_illegal
from gin_eval.games.protocol import Action, Forfeit, IllegalActionError, Outcome


def shuffled_deck(seed: int, hand_index: int) -> list[int]:
    """Ten for the non-dealer, ten for the dealer, the upcard, then the stock from the top."""
    return Rng("gin_rummy", "deck", seed, hand_index).shuffled(DECK)


class GinState:
    def __init__(self, rules: Rules, history_level: str, seed: int) -> None:
        self.rules = rules
        self.history_level = history_level
        self.seed = seed
        self.scores = (0, 0)
        self.finished: list[Hand] = []
        self.hand = self._deal()

    def to_move(self) -> tuple[int, ...]:
        return () if self.hand.end else (self.hand.seat,)

    def view(self, seat: int) -> GinView:
        hand = self.hand
        if seat != hand.seat or hand.end:
            raise ValueError(f"Seat {seat} is not to move.")
        return GinView(  # By position: keywords would double the cost of a view.
            self.rules,
            self.history_level,
            len(self.finished),
            self.scores,
            hand.dealer,
            seat,
            hand.phase,
            hand.legal,
            hand.turns + (hand.phase in ("opening", "draw")),
            hand.held[seat],
            hand.deadwood[seat],
            hand.draws[seat],
            hand.just_taken,
            hand.pile,
            len(hand.stock),
            hand.events,
            hand.table,
        )

    def play(self, moves: Mapping[int, Action | Forfeit]) -> None:
        hand = self.hand
        if hand.end or len(moves) != 1 or hand.seat not in moves:
            raise IllegalActionError("out_of_turn", "Only the seat that is to move may play.")
        move = moves[hand.seat]
        if isinstance(move, Forfeit):
            hand.forfeit(move)
        elif move in hand.legal:
            hand.play(move)
        else:
            raise why_illegal(move, self.view(hand.seat))
        if hand.end:
            self._close(hand)

    def outcome(self) -> Outcome:
        """Counts finished hands only. The winner is whoever leads."""
        first, second = self.scores
        winner = None if first == second else int(second > first)
        return Outcome(self.scores, winner, {"hands": [hand.to_json() for hand in self.finished]})

    def _deal(self) -> Hand:
        index = len(self.finished)
        return Hand(self.rules, shuffled_deck(self.seed, index), dealer=1 - index % 2)

    def _close(self, hand: Hand) -> None:
        self.finished.append(hand)
        self.scores = (self.scores[0] + hand.points[0], self.scores[1] + hand.points[1])
        if max(self.scores) < self.rules.target_score and len(self.finished) < self.rules.max_hands:
            self.hand = self._deal()
