"""How a player ends its hands and goes about the game, whether or not it wins."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise

from gin_eval.games.gin_rummy import actions
from gin_eval.games.gin_rummy.cards import DECK, POINTS, mask_of
from gin_eval.games.gin_rummy.melds import best_melds, is_run, makes_meld, meldable
from gin_eval.games.gin_rummy.view import GinView
from gin_eval.games.metrics import Landmark, Metric, Tally, Trait
from gin_eval.games.protocol import Action, Outcome, Step

LANDMARKS_FILE = files("gin_eval.games.gin_rummy") / "landmarks.json"
"""Written by benchmarks/fitting/style_landmarks.py."""

_ENDINGS = "How hands end"
_GROUP = "Style"
_HIGH_CARDS = mask_of(card for card in DECK if POINTS[card] == 10)
_TAKES = (actions.ACCEPT, actions.DRAW_DISCARD)

Choice = tuple[GinView, Action]

ENDING_METRICS = (
    Metric(
        "gins",
        "Gins",
        _ENDINGS,
        "Hands that the player ended with gin or big gin, out of all its hands.",
        headline=True,
    ),
    Metric(
        "knocks",
        "Knocks",
        _ENDINGS,
        "Hands in which the player knocked without gin, whether it won or was undercut, "
        "out of all its hands.",
        headline=True,
    ),
    Metric(
        "undercuts",
        "Undercuts",
        _ENDINGS,
        "Hands that the player won by undercutting the opponent's knock, out of all its hands.",
        headline=True,
    ),
)

METRICS = (
    Metric(
        "knocks_taken",
        "Knocks taken",
        _GROUP,
        "Knocks made, out of the turns on which a knock without gin was on offer.",
    ),
    Metric(
        "knock_turn",
        "Turn at the knock",
        _GROUP,
        "The turns that the player had taken in the hand when it knocked without gin.",
        kind="mean",
    ),
    Metric(
        "knock_deadwood",
        "Deadwood at the knock",
        _GROUP,
        "The player's deadwood when it knocked without gin.",
        kind="mean",
    ),
    Metric(
        "waited_for_gin",
        "Waited for gin",
        _GROUP,
        "Hands in which the player declined every knock without gin, out of those that "
        "offered one.",
    ),
    Metric(
        "pile_taken",
        "Took from the pile",
        _GROUP,
        "Face-up cards taken, out of all that were on offer.",
    ),
    Metric(
        "pile_speculation",
        "Took without a meld",
        _GROUP,
        "Face-up cards taken, out of those on offer that made no meld with the hand.",
    ),
    Metric(
        "high_cards_held",
        "Held high cards",
        _GROUP,
        "Discards of a nine or lower, out of those at which a ten or a court card that was in no "
        "meld could have gone.",
    ),
    Metric(
        "runs",
        "Runs among melds",
        _GROUP,
        "Runs, out of the runs and sets that the player held at its last move of each hand.",
    ),
    Metric(
        "fed_opponent",
        "Fed the opponent",
        _GROUP,
        "Discards that made a meld with the opponent's hand, taken or not, out of all that the "
        "opponent could take.",
    ),
    Metric(
        "points_spread",
        "Spread of points",
        _GROUP,
        "The standard deviation of the player's points from hand to hand within a game.",
        kind="spread",
    ),
)

TRAITS = (
    Trait("quick to knock", "knocks_taken", "above", 0.75),
    Trait("waits for gin", "waited_for_gin", "above", 0.75),
    Trait("knocks with little deadwood", "knock_deadwood", "below", 4),
    Trait("speculates on the pile", "pile_speculation", "above", 0.15),
    Trait("ignores the pile", "pile_taken", "below", 0.05),
    Trait("holds high cards", "high_cards_held", "above", 0.4),
    Trait("sheds high cards", "high_cards_held", "below", 0.1),
    Trait("favours runs", "runs", "above", 0.6),
    Trait("favours sets", "runs", "below", 0.3),
    Trait("feeds the opponent", "fed_opponent", "above", 0.25),
    Trait("discards safely", "fed_opponent", "below", 0.1),
)


@cache
def landmarks() -> tuple[Landmark, ...]:
    return tuple(Landmark(**each) for each in json.loads(LANDMARKS_FILE.read_bytes()))


def measure_endings(outcome: Outcome, seat: int) -> dict[str, Tally]:
    hands = outcome.details["hands"]

    def tally(knocker: int, *ends: str) -> Tally:
        count = sum(hand["end"] in ends and hand["knocker"] == knocker for hand in hands)
        return Tally(count, len(hands))

    return {
        "gins": tally(seat, "gin", "big_gin"),
        "knocks": tally(seat, "knock", "undercut"),
        "undercuts": tally(1 - seat, "undercut"),
    }


def measure(steps: Sequence[Step], outcome: Outcome, seat: int) -> dict[str, Tally]:
    by_phase: dict[str, list[Choice]] = defaultdict(list)
    last_hands = {}
    for mover, view, action, _, given_up in steps:
        # Only a free choice shows style: not a forced move, nor one made in the player's place.
        if mover == seat and action is not None and not given_up and len(view.legal_actions) > 1:
            by_phase[view.phase].append((view, action))
            last_hands[view.hand_index] = view.hand
    return {
        **_knocking(by_phase["knock"]),
        **_drawing(by_phase["opening"] + by_phase["draw"]),
        "high_cards_held": _high_cards_held(by_phase["discard"]),
        "runs": _runs(last_hands.values()),
        "fed_opponent": _feeding(steps, seat),
        "points_spread": _spread([hand["points"][seat] for hand in outcome.details["hands"]]),
    }


def _tally(values: Sequence[float]) -> Tally:
    return Tally(sum(values), len(values))


def _knocking(choices: Sequence[Choice]) -> dict[str, Tally]:
    offers = [(view, action) for view, action in choices if view.deadwood]
    knocks = [view for view, action in offers if action == actions.KNOCK]
    hands = len({view.hand_index for view, _ in offers})
    return {
        "knocks_taken": Tally(len(knocks), len(offers)),
        "knock_turn": _tally([len(view.draws) for view in knocks]),
        "knock_deadwood": _tally([view.deadwood for view in knocks]),
        # A knock ends its hand, so each hand has at most one.
        "waited_for_gin": Tally(hands - len(knocks), hands),
    }


def _drawing(choices: Sequence[Choice]) -> dict[str, Tally]:
    taken, taken_without_meld = [], []
    for view, action in choices:
        took = action in _TAKES
        taken.append(took)
        if not makes_meld(view.hand, view.pile[-1]):
            taken_without_meld.append(took)
    return {"pile_taken": _tally(taken), "pile_speculation": _tally(taken_without_meld)}


def _high_cards_held(discards: Sequence[Choice]) -> Tally:
    held = []
    for view, action in discards:
        barred = 0 if view.just_taken is None else 1 << view.just_taken
        high = view.hand & _HIGH_CARDS & ~barred
        if high and high & ~meldable(view.hand):
            held.append(POINTS[actions.card_of(action)] < 10)
    return _tally(held)


def _runs(hands: Iterable[int]) -> Tally:
    runs = []
    for hand in hands:
        runs += [is_run(meld) for meld in best_melds(hand)]
    return _tally(runs)


def _feeding(steps: Sequence[Step], seat: int) -> Tally:
    """Judged by the opponent's cards and not by its choice, which would measure the opponent."""
    fed = []
    for step, reply in pairwise(steps):
        if step.seat != seat or step.given_up:
            continue
        if step.view.phase == "discard" and reply.view.phase == "draw":
            fed.append(makes_meld(reply.view.hand, reply.view.pile[-1]))
    return _tally(fed)


def _spread(points: Sequence[int]) -> Tally:
    if not points:
        return Tally(0, 0)
    squares = len(points) * sum(each * each for each in points) - sum(points) ** 2
    return Tally(squares / len(points), len(points) - 1)
