"""The scripted players. They work from the view alone, so any move may be made in their place."""

from functools import partial

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy import actions
from gin_eval.games.gin_rummy.cards import cards_in
from gin_eval.games.gin_rummy.melds import best_discards, best_layoffs, makes_meld
from gin_eval.games.gin_rummy.view import GinView
from gin_eval.games.protocol import Action, Bot, Policy


class SimpleBot(Bot):
    """The baseline of the EAAI 2021 competition. It knocks as soon as it can."""

    def start(self, rng: Rng) -> Policy[GinView]:
        return partial(_play, rng, False)


class PatientBot(Bot):
    """Plays as the simple bot does, but waits for gin."""

    def start(self, rng: Rng) -> Policy[GinView]:
        return partial(_play, rng, True)


class ExpertBot(Bot):
    """Plays for the best chance of winning the game, and forgets nothing of the hand."""

    def start(self, rng: Rng) -> Policy[GinView]:
        # Imported late: NumPy is slow to load, and most runs have no expert.
        from gin_eval.games.gin_rummy.expert.policy import best_actions

        return lambda view: best_actions([view])[0]


def _play(rng: Rng, waits_for_gin: bool, view: GinView) -> Action:
    match view.phase:
        case "discard":
            _, tied = best_discards(view.hand, _fresh_discards(view))
            return actions.DISCARDS[rng.choice(cards_in(tied))]
        case "draw":
            takes = actions.DRAW_DISCARD in view.legal_actions and _top_card_melds(view)
            return actions.DRAW_DISCARD if takes else actions.DRAW_STOCK
        case "opening":
            return actions.ACCEPT if _top_card_melds(view) else actions.PASS
        case "knock":
            if view.deadwood == 0:
                return actions.GIN
            return actions.PASS if waits_for_gin else actions.KNOCK
        case "layoff":
            cards = best_layoffs(view.hand, view.knocker_melds)
            return actions.LAYOFFS[cards[0]] if cards else actions.PASS


def _top_card_melds(view: GinView) -> bool:
    return makes_meld(view.hand, view.pile[-1])


def _fresh_discards(view: GinView) -> int:
    """The legal discards that do not swap the same two cards as an earlier turn did.

    Without this rule two bots can hand the same cards back and forth until the turns run out.
    """
    taken = view.just_taken
    if taken is None:
        return view.hand
    legal = fresh = view.hand ^ 1 << taken
    discards = [e.card for e in view.events if e.kind == "discard" and e.seat == view.seat]
    for drawn, discarded in zip(view.draws, discards, strict=False):
        if discarded is not None and taken in (drawn, discarded):
            fresh &= ~(1 << drawn | 1 << discarded)
    return fresh or legal
