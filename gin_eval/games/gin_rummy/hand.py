"""One hand, from the deal to its score."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy import actions
from gin_eval.games.gin_rummy.cards import DECK, NAMES, cards_in, mask_of, names_in
from gin_eval.games.gin_rummy.melds import (
    Melds,
    best_discards,
    best_layoffs,
    best_melds,
    deadwood,
    fitting,
    held_deadwood,
    knock_discard,
    with_layoff,
)
from gin_eval.games.gin_rummy.rules import DEAD_STOCK, HAND_SIZE, Rules
from gin_eval.games.gin_rummy.view import Event, Phase
from gin_eval.games.protocol import Action, Forfeit

End = Literal["gin", "big_gin", "knock", "undercut", "dead", "timeout", "error"]

# Most turns have these two events, and making them afresh is slow.
_DREW = [Event(seat, "draw") for seat in (0, 1)]
_DISCARDED = [[Event(seat, "discard", card) for card in DECK] for seat in (0, 1)]


class Knock(NamedTuple):
    seat: int
    discard: int | None
    """None for big gin."""
    melds: Melds


class Hand:
    """The state machine. It trusts its caller to play only what is in `legal`."""

    def __init__(self, rules: Rules, deck: Sequence[int], dealer: int) -> None:
        self.rules = rules
        self.deck = deck
        self.dealer = dealer
        first, second = mask_of(deck[:HAND_SIZE]), mask_of(deck[HAND_SIZE : 2 * HAND_SIZE])
        self.held = [first, second] if dealer else [second, first]
        self.deadwood = [deadwood(cards) for cards in self.held]
        self.pile: tuple[int, ...] = (deck[2 * HAND_SIZE],)
        self.stock = list(deck[: 2 * HAND_SIZE : -1])  # The top card is last.

        self.seat = 1 - dealer
        self.phase: Phase = "opening"
        self.legal: tuple[Action, ...] = (actions.ACCEPT, actions.PASS)
        self.turns = 0
        self.events: tuple[Event, ...] = ()
        self.draws: list[tuple[int, ...]] = [(), ()]
        self.just_taken: int | None = None

        self.knock: Knock | None = None
        self.table: Melds = ()
        self.layoffs: list[int] = []
        self.end: End | None = None
        self.points = [0, 0]

    def play(self, action: Action) -> None:
        match action["type"]:
            case "draw":
                self._draw(from_pile=action["source"] == "discard")
            case "discard":
                self._discard(actions.card_of(action))
                self._end_turn()
            case "accept":
                self._draw(from_pile=True)
            case "knock" | "gin":
                self._knock()
            case "layoff":
                self._lay_off(actions.card_of(action))
                self._offer_layoffs()
            case _ if self.phase == "opening":
                self._pass_upcard()
            case _ if self.phase == "knock":
                self._offer_discards()
            case _:
                self._score_knock()

    def forfeit(self, why: Forfeit) -> None:
        if self.phase == "layoff":
            self._score_knock()
        else:
            points = self.rules.forfeit_bonus + self.deadwood[self.seat]
            self._finish("timeout" if why is Forfeit.TIMEOUT else "error", 1 - self.seat, points)

    def redraw_hidden(self, seat: int, rng: Rng) -> None:
        """Deal the stock and the other seat's unshown cards afresh."""
        other = 1 - seat
        secret = cards_in(self.held[other] & ~sum(self.table))
        hidden = rng.shuffled([*secret, *self.stock])
        self.held[other] ^= mask_of(secret) ^ mask_of(hidden[: len(secret)])
        self.stock = hidden[len(secret) :]
        self.deadwood[other] = deadwood(self.held[other])
        self.deck, self.draws[other] = rng.shuffled(DECK), ()

    def to_json(self) -> dict[str, Any]:
        """A finished hand, as an item of `hands` in games.jsonl."""
        record = {
            "deck": [NAMES[card] for card in self.deck],
            "dealer": self.dealer,
            "end": self.end,
            "points": list(self.points),
            "deadwood": list(self.deadwood),
            "turns": self.turns,
        }
        if self.knock is None:
            return record
        return record | {
            "knocker": self.knock.seat,
            "knock_discard": None if self.knock.discard is None else NAMES[self.knock.discard],
            "melds": [names_in(meld) for meld in self.knock.melds],
            "layoffs": [NAMES[card] for card in self.layoffs],
        }

    def _pass_upcard(self) -> None:
        self.events += (Event(self.seat, "pass", self.pile[-1]),)
        if self.seat == self.dealer:
            self.phase, self.legal = "draw", (actions.DRAW_STOCK,)
        self.seat = 1 - self.seat

    def _draw(self, from_pile: bool) -> None:
        seat = self.seat
        if from_pile:
            card = self.just_taken = self.pile[-1]
            self.pile = self.pile[:-1]
            self.events += (Event(seat, "take", card),)
        else:
            card = self.stock.pop()
            self.events += (_DREW[seat],)
        self.turns += 1
        self.draws[seat] += (card,)
        self.held[seat] |= 1 << card
        least = self.deadwood[seat] = best_discards(self.held[seat], self._discardable())[0]
        if least <= self.rules.knock_limit:
            self.phase = "knock"
            self.legal = (actions.KNOCK if least else actions.GIN, actions.PASS)
        else:
            self._offer_discards()

    def _discardable(self) -> int:
        held = self.held[self.seat]
        return held if self.just_taken is None else held ^ 1 << self.just_taken

    def _offer_discards(self) -> None:
        self.phase = "discard"
        self.legal = actions.discards_of(self._discardable())

    def _discard(self, card: int) -> None:
        self._give_up(card)
        self.pile += (card,)
        self.events += (_DISCARDED[self.seat][card],)
        self.just_taken = None

    def _give_up(self, card: int) -> None:
        self.held[self.seat] ^= 1 << card
        self.deadwood[self.seat] = held_deadwood(self.held[self.seat])

    def _end_turn(self) -> None:
        if len(self.stock) <= DEAD_STOCK or self.turns >= self.rules.max_turns:
            self.end = "dead"
        else:
            self.seat = 1 - self.seat
            self.phase, self.legal = "draw", (actions.DRAW_STOCK, actions.DRAW_DISCARD)

    def _knock(self) -> None:
        knocker, defender = self.seat, 1 - self.seat
        discard = None
        if not self.rules.big_gin or deadwood(self.held[knocker]):
            _, tied = best_discards(self.held[knocker], self._discardable())
            discard = knock_discard(tied)
            self._discard(discard)
        self.table = best_melds(self.held[knocker])
        self.knock = Knock(knocker, discard, self.table)
        self.events += (Event(knocker, "knock"),)
        self.seat = defender
        if discard is None:
            self._finish("big_gin", knocker, self.rules.big_gin_bonus + self.deadwood[defender])
        elif self.deadwood[knocker] == 0:
            self._finish("gin", knocker, self.rules.gin_bonus + self.deadwood[defender])
        elif self.rules.auto_layoff:
            for card in best_layoffs(self.held[defender], self.table):
                self._lay_off(card)
            self._score_knock()
        else:
            self._offer_layoffs()

    def _offer_layoffs(self) -> None:
        cards = cards_in(fitting(self.held[self.seat], self.table))
        self.phase = "layoff"
        self.legal = (*(actions.LAYOFFS[card] for card in cards), actions.PASS)

    def _lay_off(self, card: int) -> None:
        self._give_up(card)
        self.table = with_layoff(self.table, card)
        self.layoffs.append(card)
        self.events += (Event(self.seat, "layoff", card),)

    def _score_knock(self) -> None:
        knocker, defender = 1 - self.seat, self.seat
        lead = self.deadwood[defender] - self.deadwood[knocker]
        if lead > 0:
            self._finish("knock", knocker, lead)
        else:
            self._finish("undercut", defender, self.rules.undercut_bonus - lead)

    def _finish(self, end: End, winner: int, points: int) -> None:
        self.end = end
        self.points[winner] = points
