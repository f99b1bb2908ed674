"""The expert's choice. Recordings depend on it, so nothing that it uses may change its results."""

from collections.abc import Sequence
from functools import lru_cache
from math import sqrt

import numpy as np

from gin_eval.games.gin_rummy import actions
from gin_eval.games.gin_rummy.cards import POINTS, cards_in
from gin_eval.games.gin_rummy.expert.foresight import foresee
from gin_eval.games.gin_rummy.expert.network import net_points, released
from gin_eval.games.gin_rummy.expert.reading import knowledge_of
from gin_eval.games.gin_rummy.masks import Floats
from gin_eval.games.gin_rummy.melds import best_discards, best_layoffs, meldable
from gin_eval.games.gin_rummy.rules import Rules
from gin_eval.games.gin_rummy.view import GinView
from gin_eval.games.protocol import Action

_POINTS_A_HAND = 15


def best_actions(views: Sequence[GinView]) -> list[Action]:
    """Many views at once are quicker than one by one, and get the same answers."""
    chosen = [_plain_action(view) for view in views]
    hard = [view for view, action in zip(views, chosen, strict=True) if action is None]
    knowledge = [knowledge_of(view, view.events) for view in hard]
    outlooks = iter(foresee(hard, knowledge, released()))
    best = []
    for view, action in zip(views, chosen, strict=True):
        if action is None:
            outlook = next(outlooks)
            line = (outlook.chances @ _stakes_in(view)).argmax()
            action = view.legal_actions[outlook.action[line]]
        best.append(action)
    return best


def _plain_action(view: GinView) -> Action | None:
    """The action, where it needs no estimate."""
    if view.phase == "layoff":
        cards = best_layoffs(view.hand, view.knocker_melds)
        return actions.LAYOFFS[cards[0]] if cards else actions.PASS
    if view.phase == "knock" and not view.deadwood:
        return actions.GIN
    if view.phase == "knock" and _knock_wins_game(view):
        return actions.KNOCK
    for take in (actions.ACCEPT, actions.DRAW_DISCARD):
        if take in view.legal_actions:
            least, _ = best_discards(view.hand | 1 << view.pile[-1], view.hand)
            return None if least else take
    return None


def _knock_wins_game(view: GinView) -> bool:
    """Even if the opponent's only deadwood is what it took and can neither meld nor lay off."""
    knowledge = knowledge_of(view, view.events)
    stranded = knowledge.known & ~meldable(knowledge.unseen | knowledge.known | meldable(view.hand))
    lead = sum(POINTS[card] for card in cards_in(stranded)) - view.deadwood
    gain = lead if lead > 0 else lead - view.rules.undercut_bonus
    if view.hand_index + 1 == view.rules.max_hands:
        return view.scores[view.seat] + gain > view.scores[1 - view.seat]
    return view.scores[view.seat] + gain >= view.rules.target_score


def _stakes_in(view: GinView) -> Floats:
    hands_left = view.rules.max_hands - view.hand_index - 1
    return _stakes(view.rules, view.scores[view.seat], view.scores[1 - view.seat], hands_left)


@lru_cache(maxsize=4096)
def _stakes(rules: Rules, score: int, other: int, hands_left: int) -> Floats:
    """What each ending adds to the prospect of winning the game, as a whole number."""

    def prospect(points: int) -> float:
        mine, theirs = score + max(points, 0), other + max(-points, 0)
        # With few hands left, the finish is nearer than the target.
        goal = min(rules.target_score, max(mine, theirs) + _POINTS_A_HAND * hands_left)
        if goal <= max(mine, theirs):
            return (mine > theirs) - (mine < theirs)
        # Unlike exp, a square root is rounded alike on every machine.
        edge = (mine - theirs) / sqrt(2 * goal - mine - theirs + 30) / 8
        return edge / sqrt(1 + edge * edge)

    # A little for the points themselves keeps play sound when the game is all but decided.
    stakes = [int(100_000 * (prospect(p) - prospect(0))) + 200 * p for p in net_points(rules)]
    return np.array(stakes, np.float64)
