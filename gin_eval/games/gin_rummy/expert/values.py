"""The points to expect from each legal action, judged only from what the prompts show.

Changing any value means raising GinRummy.grade_version.
"""

from collections.abc import Sequence

import numpy as np

from gin_eval.games.gin_rummy import actions
from gin_eval.games.gin_rummy.cards import POINTS, cards_in, mask_of
from gin_eval.games.gin_rummy.expert.foresight import Deed, HandOutlook, foresee
from gin_eval.games.gin_rummy.expert.network import BY_GIN, ONE, net_points, released
from gin_eval.games.gin_rummy.expert.reading import knowledge_of
from gin_eval.games.gin_rummy.masks import Floats
from gin_eval.games.gin_rummy.melds import best_layoffs, deadwood, with_layoff
from gin_eval.games.gin_rummy.rules import HAND_SIZE, Rules
from gin_eval.games.gin_rummy.view import GinView

_LEAST_COST_OF_DELAY = 1
"""Of putting off gin, in points. The network has seen too little of that to be trusted alone."""
_BATCH = 64
"""Views worked out together: enough to be quick, in little memory however long the game."""


def action_values(views: Sequence[GinView]) -> list[list[float]]:
    """Many views at once are quicker than one by one, and get the same answers."""
    values = []
    for start in range(0, len(views), _BATCH):
        batch = views[start : start + _BATCH]
        playing = [view for view in batch if view.phase != "layoff"]
        knowledge = [knowledge_of(view, view.shown_events) for view in playing]
        outlooks = iter(foresee(playing, knowledge, released()))
        for view in batch:
            if view.phase == "layoff":
                values.append(_layoff_values(view))
            else:
                values.append(_values(view, next(outlooks)))
    return values


def forfeit_value(view: GinView) -> float:
    """Giving up a layoff only passes. Anywhere else it loses the hand."""
    if view.phase == "layoff":
        return _layoff_values(view)[view.legal_actions.index(actions.PASS)]
    return counted(view, [-view.rules.forfeit_bonus - view.deadwood])[0]


def counted(view: GinView, points: Sequence[int]) -> list[int]:
    """Net points, without those beyond the target: they do nobody any good."""
    most = view.rules.target_score - view.scores[view.seat]
    least = view.scores[1 - view.seat] - view.rules.target_score
    return [min(max(net, least), most) for net in points]


def _values(view: GinView, outlook: HandOutlook) -> list[float]:
    stakes = counted(view, net_points(view.rules))
    worth = (outlook.chances @ stakes).clip(min(0, *stakes), max(0, *stakes))
    for line in np.flatnonzero(outlook.deed == Deed.KNOCK.value):
        hand = int(outlook.hand[line])
        if not deadwood(hand):
            big = hand.bit_count() > HAND_SIZE
            worth[line] = _gin_value(view, outlook.chances[line], big)
            if _has_best_bonus(view.rules, big):
                others = np.arange(len(worth)) != line
                worth[others] = worth[others].clip(None, worth[line] - _LEAST_COST_OF_DELAY)
    values = np.full(len(view.legal_actions), -np.inf)
    np.maximum.at(values, outlook.action, worth)
    return [float(value) for value in values]


def _gin_value(view: GinView, chances: Floats, big: bool) -> float:
    """Gin is certain to score, so only the shares of its margins are estimates."""
    shares = chances.clip(1 / ONE) * BY_GIN
    return float(shares @ counted(view, net_points(view.rules, big)) / shares.sum())


def _has_best_bonus(rules: Rules, big: bool) -> bool:
    """If so, nothing is worth waiting for."""
    bonuses = [
        rules.gin_bonus,
        rules.big_gin_bonus if rules.big_gin else 0,
        rules.undercut_bonus if rules.knock_limit else 0,
    ]
    return bonuses[big] == max(bonuses)


def _layoff_values(view: GinView) -> list[float]:
    ways = _knocker_deadwoods(view)
    values = []
    for action in view.legal_actions:
        hand = view.hand
        if action != actions.PASS:
            card = actions.card_of(action)
            hand ^= 1 << card
            hand ^= mask_of(best_layoffs(hand, with_layoff(view.knocker_melds, card)))
        leads = [knocker - deadwood(hand) for knocker in ways]
        nets = counted(view, [n if n < 0 else n + view.rules.undercut_bonus for n in leads])
        total = sum(net * number for net, number in zip(nets, ways.values(), strict=True))
        values.append(total / sum(ways.values()))
    return values


def _knocker_deadwoods(view: GinView) -> dict[int, int]:
    """The prompt shows only the melds. This counts the ways to hold each deadwood beside them."""
    melded = sum(view.knocker_melds)
    laid_off = HAND_SIZE - view.hand.bit_count()
    size = HAND_SIZE + laid_off - melded.bit_count()
    knowledge = knowledge_of(view, view.shown_events)
    ways = np.zeros((size + 1, view.rules.knock_limit + 11), np.int64)
    ways[0, 0] = 1
    for card in cards_in((knowledge.unseen | knowledge.known) & ~melded):
        ways[1:, POINTS[card] :] += ways[:-1, : -POINTS[card]].copy()
    possible = ways[size, : view.rules.knock_limit + 1].tolist()
    return {total: number for total, number in enumerate(possible) if number}
