"""Which skills a position tests, and which actions pass.

Each skill asks one thing and passes every action that does it, so that a flaw shows in the skill
that it belongs to. Positions are drawn partly by their skills, so none of this may change.
"""

from collections.abc import Sequence

from gin_eval.games.gin_rummy import actions
from gin_eval.games.gin_rummy.cards import ACES, KINGS, cards_in
from gin_eval.games.gin_rummy.expert.values import action_values
from gin_eval.games.gin_rummy.melds import best_discards, deadwood, makes_meld
from gin_eval.games.gin_rummy.mistakes import worst_mistake
from gin_eval.games.gin_rummy.rules import Rules
from gin_eval.games.gin_rummy.view import GinView, discards_shown
from gin_eval.games.protocol import Skill, Step

Passing = dict[str, tuple[int, ...]]
"""For each skill that a position tests, the places of the actions that pass."""

CLEAR = 3
"""The points that a failing draw, or a broken meld, must lose."""
CLEAR_KNOCK = 6
"""Whether to wait hangs on the opponent's hand, so these values are the least sure."""
CLEAR_DISCARD = 2
"""Discards of unmelded cards lie closer together."""
NEARLY_LEAST = 4
"""Deadwood above the least that still counts as shedding it."""
NEARLY_BEST = 0.5
"""The points that a discard may lose and still count as right."""

TAKES = Skill(
    "takes_meld_card",
    "Takes a card that makes a meld",
    f"The top card of the pile makes a meld and leaving it loses at least {CLEAR} points, so "
    "taking it passes.",
    "clear",
)
LEAVES = Skill(
    "leaves_useless_card",
    "Leaves a useless card",
    f"The top card of the pile makes no meld and taking it loses at least {CLEAR} points, so "
    "leaving it passes.",
    "clear",
)
KEEPS = Skill(
    "keeps_melds",
    "Keeps its melds",
    f"Discarding any melded card loses at least {CLEAR} points, and every other discard passes.",
    "clear",
)
SHEDS = Skill(
    "sheds_deadwood",
    "Sheds deadwood",
    f"A discard passes if it leaves within {NEARLY_LEAST} of the least deadwood, where every "
    f"other loses at least {CLEAR_DISCARD} points.",
    "clear",
)
AVOIDS_FEEDING = Skill(
    "avoids_feeding",
    "Avoids feeding a meld",
    "A discard that would be right without the history goes with a card that the opponent took, "
    f"and loses at least {CLEAR_DISCARD} points, so any discard that does not go with it passes.",
    "clear",
)
DECLARES_GIN = Skill(
    "declares_gin",
    "Declares gin",
    "Gin is on offer and waiting can bring no larger bonus, so declaring it passes.",
    "provable",
)
KNOCKS = Skill(
    "knocks_to_win",
    "Knocks when that wins",
    f"A knock is certain to win the game, or is worth at least {CLEAR_KNOCK} points more than "
    "playing on, so knocking passes.",
    "clear",
)
LAYS_OFF = Skill(
    "lays_off",
    "Lays off",
    "Laying off lowers the deadwood, and any layoff that keeps the least within reach passes.",
    "provable",
)


def skills_under(rules: Rules, history_level: str) -> list[Skill]:
    """Without those that the rules or the history leave no room for."""
    skills = [TAKES, LEAVES, KEEPS, SHEDS]
    # The latest discard is the opponent's own, so it takes two to show one that it took.
    if discards_shown(history_level) not in (0, 1):
        skills.append(AVOIDS_FEEDING)
    skills.append(DECLARES_GIN)
    if rules.knock_limit:
        skills.append(KNOCKS)
    if rules.knock_limit and not rules.auto_layoff:
        skills.append(LAYS_OFF)
    return skills


def tested(views: Sequence[GinView], all_losses: Sequence[Sequence[float]]) -> list[Passing]:
    """The skills that each position tests. Many at once are quicker than one by one."""
    found = [_by_phase(view, losses) for view, losses in zip(views, all_losses, strict=True)]
    # Feeding tests nothing where a player would avoid it without reading the history.
    rows = [row for row, passing in enumerate(found) if AVOIDS_FEEDING.key in passing]
    blind = action_values([views[row]._replace(history_level="none") for row in rows])
    for row, values in zip(rows, blind, strict=True):
        safe = found[row][AVOIDS_FEEDING.key]
        feeding = [value for place, value in enumerate(values) if place not in safe]
        if max(values) - max(feeding) > NEARLY_BEST:
            del found[row][AVOIDS_FEEDING.key]
    return found


def _by_phase(view: GinView, losses: Sequence[float]) -> Passing:
    match view.phase:
        case "opening" | "draw":
            return _drawing(view, losses)
        case "discard":
            return _discarding(view, losses)
        case "knock":
            return _knocking(view, losses)
        case "layoff":
            return _laying_off(view)


def discardable(view: GinView) -> int:
    return view.hand if view.just_taken is None else view.hand ^ 1 << view.just_taken


def tempts_to_feed(view: GinView) -> bool:
    """Whether a player who only counts deadwood may discard what the opponent is seen to want."""
    wanted = _wanted(view) & view.hand
    return bool(wanted and wanted & best_discards(view.hand, discardable(view))[1])


def _wanted(view: GinView) -> int:
    """The neighbours of the cards that the shown history leaves in the opponent's hand."""
    held = 0
    for seat, kind, card in view.shown_events:
        if seat == view.seat or card is None:
            continue
        if kind == "take":
            held |= 1 << card
        elif kind == "discard":
            held &= ~(1 << card)
    wanted = (held & ~KINGS) << 1 | (held & ~ACES) >> 1
    for card in cards_in(held):
        wanted |= ACES << card % 13
    return wanted


def _drawing(view: GinView, losses: Sequence[float]) -> Passing:
    take = view.legal_actions.index(
        actions.ACCEPT if view.phase == "opening" else actions.DRAW_DISCARD
    )
    leave = 1 - take
    if makes_meld(view.hand, view.pile[-1]):
        return {TAKES.key: (take,)} if losses[leave] >= CLEAR else {}
    return {LEAVES.key: (leave,)} if losses[take] >= CLEAR else {}


def _discarding(view: GinView, losses: Sequence[float]) -> Passing:
    cards = cards_in(discardable(view))
    left = [deadwood(view.hand ^ 1 << card) for card in cards]
    before = deadwood(view.hand)
    questions = [(KEEPS, CLEAR, [after < before for after in left])]
    sheds = [after <= min(left) + NEARLY_LEAST for after in left]
    # With a choice of suits, a liking for one suit is not taken for a failure to shed.
    if len({card // 13 for card, passes in zip(cards, sheds, strict=True) if passes}) > 1:
        questions.append((SHEDS, CLEAR_DISCARD, sheds))
    if tempts_to_feed(view):
        wanted = _wanted(view)
        questions.append((AVOIDS_FEEDING, CLEAR_DISCARD, [not wanted >> c & 1 for c in cards]))
    found = {}
    for skill, margin, passes in questions:
        failing = [loss for loss, passed in zip(losses, passes, strict=True) if not passed]
        if failing and min(failing) >= margin:
            found[skill.key] = tuple(place for place, passed in enumerate(passes) if passed)
    return found


def _knocking(view: GinView, losses: Sequence[float]) -> Passing:
    wait = view.legal_actions.index(actions.PASS)
    certain = worst_mistake(Step(view.seat, view, actions.PASS)) is not None
    if not view.deadwood:
        return {DECLARES_GIN.key: (1 - wait,)} if certain else {}
    return {KNOCKS.key: (1 - wait,)} if certain or losses[wait] >= CLEAR_KNOCK else {}


def _laying_off(view: GinView) -> Passing:
    sound = []
    for place, action in enumerate(view.legal_actions):
        if worst_mistake(Step(view.seat, view, action)) is None:
            sound.append(place)
    return {} if view.legal_actions.index(actions.PASS) in sound else {LAYS_OFF.key: tuple(sound)}
