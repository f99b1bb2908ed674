"""Gin Rummy's blocks of positions. Recordings depend on what is asked, so that may never change."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

from gin_eval.common.randomness import Rng
from gin_eval.games import sampling
from gin_eval.games.gin_rummy import actions, skills
from gin_eval.games.gin_rummy.bots import PatientBot, SimpleBot
from gin_eval.games.gin_rummy.cards import DECK, cards_in, mask_of
from gin_eval.games.gin_rummy.melds import best_discards, deadwood, makes_meld
from gin_eval.games.gin_rummy.view import GinView
from gin_eval.games.protocol import Action, Game, Position, Twin
from gin_eval.games.sampling import Candidate, Member

# The expert is left out: it takes seventy times as long over a move.
_CAST = (
    Member(SimpleBot(), 0.01),
    Member(SimpleBot(), 0.07),
    Member(SimpleBot(), 0.13),
    Member(SimpleBot(), 0.27),
    Member(PatientBot(), 0.01),
    Member(PatientBot(), 0.07),
    Member(PatientBot(), 0.17),
)

_FLOOR = 200
_LEAST_WANT = {
    skills.TAKES.key: 900,
    skills.AVOIDS_FEEDING.key: 5000,
    skills.DECLARES_GIN.key: 3600,
    skills.KNOCKS.key: 3200,
    skills.LAYS_OFF.key: 1600,
}
"""On the scale of `spread`. Rare skills are drawn more often, and their weights are the smaller."""

_TWIN_EVERY = 16
_EQUALLY_GOOD = 1
"""In points, between two discards that leave the same deadwood."""
_EXCHANGES = [
    suits for suits in permutations(range(4)) if all(new != old for old, new in enumerate(suits))
]
"""Every suit moves, so that a liking for any of them can show."""


def block(game: Game[GinView], seed: int, index: int, size: int) -> list[Position]:
    offered = sampling.candidates(game, _CAST, seed, index, size, _promise)
    tested = skills.tested([c.view for c in offered], [c.losses for c in offered])
    wanted = []
    for candidate, passing in zip(offered, tested, strict=True):
        candidate = candidate._replace(skills=passing)
        wanted.append((candidate, _want(candidate)))
    # The draw is even along the list, so this order gives each block its share of each kind.
    wanted.sort(key=lambda pair: (pair[0].view.phase, pair[1]))
    rng = Rng("positions", "select", seed, index)
    originals = iter(sampling.select(wanted, size - size // _TWIN_EVERY, rng))
    positions: list[Position] = []
    for place in range(size):
        name = sampling.position_id(seed, index, size, place)
        # Twins have fixed places and no weight, so they leave every prefix a fair sample.
        if (place + 1) % _TWIN_EVERY == 0:
            original = max(positions[1 - _TWIN_EVERY :], key=_fitness_for_twin)
            positions.append(_twin(game, name, original, rng.choice(_EXCHANGES)))
        else:
            positions.append(next(originals).as_position(name))
    # This comes last, because the draw, the skills and the twins rest on the whole losses.
    games = {candidate.source: candidate.source_views for candidate in offered}
    return [share_early_knock(position, games[position.source]) for position in positions]


def share_early_knock(position: Position, source_views: Sequence[GinView]) -> Position:
    """The position, with a knock's loss divided among the seat's chances to knock in that hand.

    A knock ends the hand, so a player can knock too early only once in it. But a source game may
    pass up a knock turn after turn, and charging each in full would count one mistake many times.
    Passing ends nothing and can be repeated, so its loss stays whole.
    """
    view: GinView = position.view
    if actions.KNOCK not in view.legal_actions or not view.deadwood:
        return position
    chances = 0
    for other in source_views:
        same_hand = (other.hand_index, other.seat) == (view.hand_index, view.seat)
        if same_hand and other.phase == "knock" and other.deadwood:
            chances += 1
    losses = list(position.losses)
    knock = view.legal_actions.index(actions.KNOCK)
    losses[knock] = round(losses[knock] / chances, 9)
    return replace(position, losses=tuple(losses))


def _promise(view: GinView) -> int:
    """A guess at `_want`, in points, that needs no values."""
    match view.phase:
        case "opening" | "draw":
            return 8 if makes_meld(view.hand, view.pile[-1]) else 3
        case "discard":
            return 24 if skills.tempts_to_feed(view) else 6
        case "knock":
            return 14 if view.deadwood else 24
        case "layoff":
            return 16


def _want(candidate: Candidate) -> int:
    want = sampling.spread(candidate.losses, _FLOOR)
    # Sound players part ways over knocks more often than over other moves of the same spread.
    if candidate.view.phase == "knock":
        want = want * 3 // 2
    for key in candidate.skills:
        want = max(want, _LEAST_WANT.get(key, 0))
    return want


def _fitness_for_twin(position: Position) -> tuple[bool, bool, bool]:
    """Best is a discard with one natural answer, where no player has a tie to break."""
    view = position.view
    if view.phase != "discard":
        return False, False, False
    _, tied = best_discards(view.hand, skills.discardable(view))
    natural = view.legal_actions.index(actions.DISCARDS[cards_in(tied)[0]])
    return True, tied.bit_count() == 1, position.losses[natural] == 0


def _twin(game: Game[GinView], name: str, original: Position, suits: Sequence[int]) -> Position:
    renamed = [suits[card // 13] * 13 + card % 13 for card in DECK]
    view = exchanged(original.view, renamed)
    places = []
    for action in original.view.legal_actions:
        places.append(view.legal_actions.index(_renamed_action(action, renamed)))
    same_move = []
    for alike in _alike(original):
        same_move.append(tuple(sorted(places[other] for other in alike)))
    (candidate,) = sampling.valued(game, [Candidate(original.source, view, weight=0.0)])
    return replace(candidate.as_position(name), twin=Twin(original.id, tuple(same_move)))


def _alike(position: Position) -> list[list[int]]:
    """For each action, those that a player may well choose between by their order in the list."""
    view, losses = position.view, position.losses
    places = range(len(losses))
    if view.phase != "discard":
        return [[place] for place in places]
    left = [deadwood(view.hand ^ 1 << actions.card_of(action)) for action in view.legal_actions]
    alike = []
    for place in places:
        tied = [other for other in places if left[other] == left[place]]
        alike.append([o for o in tied if abs(losses[o] - losses[place]) <= _EQUALLY_GOOD])
    return alike


def exchanged(view: GinView, renamed: Sequence[int]) -> GinView:
    """The view that the engine would give if each card were dealt as `renamed[card]`."""

    def renamed_mask(cards: int) -> int:
        return mask_of(renamed[card] for card in cards_in(cards))

    legal = [_renamed_action(action, renamed) for action in view.legal_actions]
    legal.sort(key=lambda action: actions.card_of(action) if "card" in action else len(DECK))
    events = [e if e.card is None else e._replace(card=renamed[e.card]) for e in view.events]
    melds = sorted(map(renamed_mask, view.knocker_melds), key=lambda meld: meld & -meld)
    return view._replace(
        legal_actions=tuple(legal),
        hand=renamed_mask(view.hand),
        draws=tuple(renamed[card] for card in view.draws),
        just_taken=None if view.just_taken is None else renamed[view.just_taken],
        pile=tuple(renamed[card] for card in view.pile),
        events=tuple(events),
        knocker_melds=tuple(melds),
    )


def _renamed_action(action: Action, renamed: Sequence[int]) -> Action:
    if "card" not in action:
        return action
    by_card = actions.DISCARDS if action["type"] == "discard" else actions.LAYOFFS
    return by_card[renamed[actions.card_of(action)]]
