"""The bots. Recordings depend on their play, so it never changes."""

from gin_eval.games.liars_dice.bids import LIAR, Bid, open_bids, standing_bid
from gin_eval.games.openspiel.hands import ExpertBot, HandView
from gin_eval.games.protocol import Action, Bot, Policy, RandomBot, Rng


class SimpleBot(Bot):
    """Bids what its die proves. Failing that, it believes a bid of one die and calls one of two."""

    def start(self, rng: Rng) -> Policy[HandView]:
        return _honestly


class Expert(ExpertBot):
    """Plays the equilibrium."""

    package = "gin_eval.games.liars_dice"


BOTS = {"random": RandomBot, "simple": SimpleBot, "expert": Expert}


def _honestly(view: HandView) -> Action:
    standing = standing_bid(view)
    if standing and standing.is_proved_by(view.secret):
        return {"move": Bid(2, standing.face).name}
    for bid in open_bids(view):
        if bid.is_proved_by(view.secret):
            return {"move": bid.name}
    if standing and standing.dice == 1:
        return {"move": Bid(2, view.secret).name}
    return {"move": LIAR}
