"""The bids, and what a player's own die says about them."""

from typing import NamedTuple

from gin_eval.games.openspiel.hands import HandView

LIAR = "liar"
FACES = ("1", "2", "3", "4", "5", "6")
WILD = "6"


class Bid(NamedTuple):
    dice: int
    face: str

    @property
    def name(self) -> str:
        return f"one {self.face}" if self.dice == 1 else f"two {self.face}s"

    def is_helped_by(self, die: str) -> bool:
        return die in (self.face, WILD)

    def is_proved_by(self, die: str) -> bool:
        return self.dice == 1 and self.is_helped_by(die)

    def is_ruled_out_by(self, die: str) -> bool:
        return self.dice == 2 and not self.is_helped_by(die)


_RISING = [Bid(dice, face) for dice in (1, 2) for face in FACES]
BIDS = {bid.name: bid for bid in _RISING}
MOVES = (*BIDS, LIAR)
"""By OpenSpiel's number."""


def standing_bid(view: HandView) -> Bid | None:
    return BIDS[view.turns[-1].move] if view.turns else None


def open_bids(view: HandView) -> list[Bid]:
    """From the lowest."""
    return [BIDS[move] for move in view.moves if move != LIAR]
