"""What one seat knows at one decision: its own cards, and the public events of the hand."""

import re
from functools import cache
from typing import Any, Literal, NamedTuple

from gin_eval.games.gin_rummy.cards import NAMES, names_in
from gin_eval.games.gin_rummy.rules import HAND_SIZE, Rules
from gin_eval.games.protocol import Action


class Event(NamedTuple):
    """Something that both players saw. Declining to knock is no event: it would reveal a hand."""

    seat: int
    kind: Literal["pass", "take", "draw", "discard", "knock", "layoff"]
    """`pass` refuses the upcard, `take` is from the pile and `draw` is from the stock."""
    card: int | None = None
    """None for `draw` and `knock`."""


@cache
def discards_shown(level: str) -> int | None:
    """The N of `lastN`, 0 for `none`, and None for `full`."""
    if level == "full":
        return None
    if level == "none":
        return 0
    if not re.fullmatch("last[0-9]+", level):
        raise ValueError(f"The history level must be none, lastN or full, not {level!r}.")
    return int(level.removeprefix("last"))


def shown_events(events: tuple[Event, ...], level: str) -> tuple[Event, ...]:
    """All the events, or the last discards, each followed by its `take` if it had one."""
    wanted = discards_shown(level)
    if wanted is None:
        return events
    shown: list[Event] = []
    for event in reversed(events):
        if not wanted:
            break
        if event.kind == "discard":
            shown.append(event)
            wanted -= 1
        elif event.kind == "take":
            shown.append(event)
    if shown and shown[-1].kind == "take":
        shown.pop()  # It took the upcard, which nobody discarded.
    shown.reverse()
    return tuple(shown)


Phase = Literal["opening", "draw", "knock", "discard", "layoff"]


class GinView(NamedTuple):
    """The seat's own cards and everything public in this hand, whatever the history level."""

    rules: Rules
    history_level: str
    """Limits what prompts and logs show of `events`."""
    hand_index: int
    scores: tuple[int, int]
    """By seat, before this hand."""
    dealer: int
    seat: int
    phase: Phase
    legal_actions: tuple[Action, ...]
    turn: int
    """From 1, counting both players' turns. Passing the upcard uses no turn."""
    hand: int
    """A mask of cards."""
    deadwood: int
    """With eleven cards, the least after a legal discard."""
    draws: tuple[int, ...]
    """The cards that this seat has drawn in this hand, from either source, in order."""
    just_taken: int | None
    """The card taken from the pile in this turn, which cannot be discarded."""
    pile: tuple[int, ...]
    """The top card is last."""
    stock_size: int
    events: tuple[Event, ...]
    knocker_melds: tuple[int, ...]
    """In the layoff phase, a mask for each meld, with the layoffs so far."""

    @property
    def opponent_hand_size(self) -> int:
        """The opponent has always discarded by the time that this seat decides."""
        return HAND_SIZE

    @property
    def drawn(self) -> int | None:
        """The eleventh card, while it is held."""
        return self.draws[-1] if self.phase in ("knock", "discard") else None

    @property
    def shown_events(self) -> tuple[Event, ...]:
        return shown_events(self.events, self.history_level)

    def to_json(self) -> dict[str, Any]:
        history = []
        for seat, kind, card in self.shown_events:
            history.append([seat, kind, None if card is None else NAMES[card]])
        shown: dict[str, Any] = {
            "turn": self.turn,
            "dealer": self.dealer,
            "scores": list(self.scores),
            "hand": names_in(self.hand),
            "deadwood": self.deadwood,
            "discard_top": NAMES[self.pile[-1]] if self.pile else None,
            "stock_size": self.stock_size,
            "opponent_hand_size": self.opponent_hand_size,
            "history": history,
        }
        drawn = self.drawn
        if drawn is not None:
            shown["drawn"] = NAMES[drawn]
            shown["drawn_from"] = "stock" if self.just_taken is None else "discard"
        if self.phase == "layoff":
            shown["knocker_melds"] = [names_in(meld) for meld in self.knocker_melds]
        return shown
