"""The bots. Recordings depend on their play, so it never changes."""

from gin_eval.games.openspiel.hands import ExpertBot, HandView
from gin_eval.games.protocol import Action, Bot, Policy, RandomBot, Rng


class SimpleBot(Bot):
    """Bets a strong hand, calls with a middling one, gives up a weak one, and never bluffs."""

    def start(self, rng: Rng) -> Policy[HandView]:
        return _by_strength


class Expert(ExpertBot):
    """Plays the equilibrium."""

    package = "gin_eval.games.leduc_poker"


BOTS = {"random": RandomBot, "simple": SimpleBot, "expert": Expert}

_PREFERENCES = (("check", "fold"), ("check", "call"), ("bet", "raise", "call"))


def strength(view: HandView) -> int:
    """From 0 to 2: how many of the other two ranks the player's card beats."""
    if view.secret == view.shared:
        return 2
    return "JQK".replace(view.shared or "?", "").index(view.secret)


def _by_strength(view: HandView) -> Action:
    open_moves = [move for move in _PREFERENCES[strength(view)] if move in view.moves]
    return {"move": open_moves[0]}
