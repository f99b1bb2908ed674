"""Mistakes that need no judgement. Each is certain from what the player was shown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from gin_eval.games.gin_rummy import actions
from gin_eval.games.gin_rummy.cards import DECK, FACES, POINTS, cards_in, mask_of
from gin_eval.games.gin_rummy.melds import Melds, best_layoffs, deadwood, meldable, with_layoff
from gin_eval.games.gin_rummy.rules import DEAD_STOCK
from gin_eval.games.gin_rummy.view import GinView
from gin_eval.games.metrics import Metric, Spotlight, Tally
from gin_eval.games.protocol import Action, Outcome, Step

_CERTAIN = "Certain mistakes"
_ILLEGAL = "Other illegal moves"
_ALL_CARDS = mask_of(DECK)
_WHOLE_GAME = 10_000
"""A stake above any that one hand can have."""

METRICS = (
    Metric(
        "illegal",
        "Illegal move",
        _CERTAIN,
        "Decisions with an illegal reply of any kind, out of all decisions.",
    ),
    Metric(
        "illegal_discard_just_taken",
        "Discarded the card just taken",
        _CERTAIN,
        "Discards at which the player tried that illegal move, out of its discards after taking "
        "from the pile.",
    ),
    Metric(
        "passed_gin",
        "Passed up gin",
        _CERTAIN,
        "Gins declined, out of those on offer when waiting could bring no larger bonus.",
    ),
    Metric(
        "passed_win",
        "Passed up the game",
        _CERTAIN,
        "Knocks and gins declined, out of those that would win the game whatever the opponent "
        "held.",
    ),
    Metric(
        "missed_layoff",
        "Missed a layoff",
        _CERTAIN,
        "Passes, out of the layoff decisions at which laying off would lower the deadwood.",
    ),
    Metric(
        "costly_layoff",
        "Costly layoff",
        _CERTAIN,
        "Layoffs that raised the least deadwood within reach, out of the decisions that offered "
        "such a layoff.",
    ),
    Metric(
        "illegal_wrong_phase",
        "Wrong phase",
        _ILLEGAL,
        "Decisions with a reply that belongs to another phase, out of all decisions.",
    ),
    Metric(
        "illegal_card_not_held",
        "Card not held",
        _ILLEGAL,
        "Decisions with a reply that names a card not in the hand, out of discard and layoff "
        "decisions.",
    ),
    Metric(
        "illegal_not_gin",
        "False gin",
        _ILLEGAL,
        "Decisions with a claim of gin, out of those that offered only a knock.",
    ),
    Metric(
        "illegal_layoff_does_not_fit",
        "Layoff that does not fit",
        _ILLEGAL,
        "Decisions with a layoff that fits no meld, out of all layoff decisions.",
    ),
)


class Mistake(NamedTuple):
    stake: int
    """The points that it gave up or put at risk. It only ranks mistakes."""
    deed: str
    """Completes a sentence that begins with the player."""


_ILLEGAL_DEEDS = {
    "discard_just_taken": "tried to discard the card that it had just taken from the pile",
    "card_not_held": "tried to play a card that it did not hold",
    "not_gin": "declared gin with deadwood left",
    "layoff_does_not_fit": "tried to lay off a card that fits no meld",
    "wrong_phase": "tried an action of another phase",
}

Opportunity = tuple[str, Mistake | None]
"""A metric for which a move was an opportunity, and the mistake if it was made."""


def worst_mistake(step: Step) -> Mistake | None:
    if not _may_be_mistake(step):
        return None
    made = [mistake for _, mistake in _chances(step) if mistake] + _illegal_moves(step)
    return max(made, key=lambda mistake: mistake.stake, default=None)


def keys_of(step: Step) -> list[str]:
    return _illegal_keys(step) + [key for key, mistake in _chances(step) if mistake]


def measure(steps: Sequence[Step], seat: int) -> dict[str, Tally]:
    decisions = [s for s in steps if s.seat == seat and len(s.view.legal_actions) > 1]
    made: Counter[str] = Counter()
    chances = _illegal_chances([step.view for step in decisions])
    for step in filter(_may_be_mistake, decisions):
        made.update(_illegal_keys(step))
        for key, mistake in _chances(step):
            chances[key] += 1
            made[key] += mistake is not None
    return {metric.key: Tally(made[metric.key], chances[metric.key]) for metric in METRICS}


def spotlights(steps: Sequence[Step], outcome: Outcome) -> list[Spotlight]:
    """Each seat's worst, since a bot's is featured only when no other player made any."""
    worst: dict[int, tuple[int, Mistake]] = {}
    for index, step in enumerate(steps):
        mistake = worst_mistake(step)
        if mistake and (step.seat not in worst or mistake.stake > worst[step.seat][1].stake):
            worst[step.seat] = index, mistake
    found = []
    for seat, (index, mistake) in sorted(worst.items()):
        reason = f"In hand {steps[index].view.hand_index + 1}, {{{seat}}} {mistake.deed}."
        lost = outcome.winner == 1 - seat
        if lost:
            reason += " It went on to lose the game."
        # Stakes are whole points, so half a point for losing only breaks ties.
        rank = mistake.stake + lost / 2
        found.append(Spotlight("Worst certain mistake", rank, reason, index, seat))
    return found


def _may_be_mistake(step: Step) -> bool:
    """A quick way past most moves, since every replay asks about each."""
    if step.view.phase in ("knock", "layoff"):
        return len(step.view.legal_actions) > 1
    return bool(step.failures)


def _illegal_chances(views: Sequence[GinView]) -> Counter[str]:
    discards = [view for view in views if view.phase == "discard"]
    layoffs = [view for view in views if view.phase == "layoff"]
    knocks = [view for view in views if view.phase == "knock" and view.deadwood]
    return Counter(
        illegal=len(views),
        illegal_wrong_phase=len(views),
        illegal_discard_just_taken=sum(view.just_taken is not None for view in discards),
        illegal_card_not_held=len(discards) + len(layoffs),
        illegal_not_gin=len(knocks),
        illegal_layoff_does_not_fit=len(layoffs),
    )


def _illegal_kinds(step: Step) -> list[str]:
    return [kind for kind in _ILLEGAL_DEEDS if f"illegal:{kind}" in step.failures]


def _illegal_keys(step: Step) -> list[str]:
    keys = [f"illegal_{kind}" for kind in _illegal_kinds(step)]
    return ["illegal", *keys] if keys else []


def _illegal_moves(step: Step) -> list[Mistake]:
    view = step.view
    deeds = [_ILLEGAL_DEEDS[kind] for kind in _illegal_kinds(step)]
    if step.action is not None or view.phase == "layoff":
        return [Mistake(0, deed) for deed in deeds]
    lost = view.rules.forfeit_bonus + view.deadwood
    return [Mistake(lost, f"{deed}, and forfeited the hand") for deed in deeds]


def _chances(step: Step) -> Iterator[Opportunity]:
    if step.action is None or step.given_up:
        return
    if step.view.phase == "knock":
        yield from _knock_chances(step.view, step.action == actions.PASS)
    elif step.view.phase == "layoff":
        yield from _layoff_chances(step.view, step.action)


def _knock_chances(view: GinView, passed: bool) -> Iterator[Opportunity]:
    gain = least_gain(view)
    wins = _wins_game(view, gain) and not _wins_by_passing(view)
    if wins:
        knock = "a knock" if view.deadwood else "gin"
        deed = f"passed up {knock} that was certain to win the game"
        yield "passed_win", Mistake(_WHOLE_GAME, deed) if passed else None
    if not view.deadwood and (wins or _is_last_turn(view) or _has_best_bonus(view)):
        deed = f"passed up gin, worth at least {_points(gain)}"
        yield "passed_gin", Mistake(gain, deed) if passed else None


def least_gain(view: GinView) -> int:
    """What knocking scores at the worst. An undercut is below zero."""
    if not view.deadwood:
        return _gin_bonus(view) + _stranded_points(view, layoffs_on=0)
    # Which melds the engine lays down is not shown, so allow for all of them.
    lead = _stranded_points(view, layoffs_on=meldable(view.hand)) - view.deadwood
    return lead if lead > 0 else lead - view.rules.undercut_bonus


def _stranded_points(view: GinView, layoffs_on: int) -> int:
    """Of the cards that the opponent was seen to take and keep, and cannot meld or lay off."""
    theirs, buried = 0, mask_of(view.pile[-1:])
    for seat, kind, card in view.shown_events:
        if card is None:
            continue
        if kind == "discard":
            theirs, buried = theirs & ~(1 << card), buried | 1 << card
        elif kind == "take" and seat != view.seat:
            theirs, buried = theirs | 1 << card, buried & ~(1 << card)
    partners = _ALL_CARDS & ~view.hand & ~buried | layoffs_on
    return sum(POINTS[card] for card in cards_in(theirs & ~meldable(partners)))


def _gin_bonus(view: GinView) -> int:
    rules = view.rules
    return rules.big_gin_bonus if rules.big_gin and not deadwood(view.hand) else rules.gin_bonus


def _has_best_bonus(view: GinView) -> bool:
    """Otherwise, waiting for big gin or for an undercut is a matter of judgement."""
    rules = view.rules
    big_gin = rules.big_gin_bonus if rules.big_gin else 0
    undercut = rules.undercut_bonus if rules.knock_limit else 0
    return _gin_bonus(view) >= max(rules.gin_bonus, big_gin, undercut)


def _wins_game(view: GinView, gain: int) -> bool:
    if _is_last_hand(view):
        return _lead(view) + gain > 0
    return view.scores[view.seat] + gain >= view.rules.target_score


def _wins_by_passing(view: GinView) -> bool:
    """In the last hand, a lead may be safe either way."""
    most_lost = 0 if _is_last_turn(view) else view.rules.forfeit_bonus + view.deadwood
    return _is_last_hand(view) and _lead(view) > most_lost


def _lead(view: GinView) -> int:
    return view.scores[view.seat] - view.scores[1 - view.seat]


def _is_last_hand(view: GinView) -> bool:
    return view.hand_index + 1 == view.rules.max_hands


def _is_last_turn(view: GinView) -> bool:
    return view.stock_size <= DEAD_STOCK or view.turn >= view.rules.max_turns


def _layoff_chances(view: GinView, action: Action) -> Iterator[Opportunity]:
    left = {}  # For each card that fits, the least deadwood within reach after laying it off.
    for legal in view.legal_actions:
        if legal != actions.PASS:
            card = actions.card_of(legal)
            melds = with_layoff(view.knocker_melds, card)
            left[card] = _least_deadwood(view.hand ^ 1 << card, melds)
    least = min([view.deadwood, *left.values()])
    passed = action == actions.PASS
    saving = view.deadwood - least
    if saving:
        deed = f"passed when laying off would have saved {_points(saving)} of deadwood"
        yield "missed_layoff", Mistake(saving, deed) if passed else None
    if any(after > least for after in left.values()):
        mistake = None
        if not passed:
            card = actions.card_of(action)
            cost = left[card] - least
            if cost:
                deed = f"laid off {FACES[card]}, which cost at least {_points(cost)}"
                mistake = Mistake(cost, deed)
        yield "costly_layoff", mistake


@lru_cache(maxsize=256)  # The tallies, the spotlights and the move log ask in turn.
def _least_deadwood(hand: int, melds: Melds) -> int:
    return deadwood(hand ^ mask_of(best_layoffs(hand, melds)))


def _points(count: int) -> str:
    return f"{count} point{'' if count == 1 else 's'}"
