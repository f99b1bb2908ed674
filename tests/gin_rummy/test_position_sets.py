"""Gin Rummy's positions: what is asked, what giving up costs, the twins and the skills."""

import hashlib
import json
from collections import defaultdict
from functools import cache
from statistics import fmean

import pytest

from gin_eval import Forfeit
from gin_eval.games.gin_rummy import GinRummy, Rules, actions
from gin_eval.games.gin_rummy.cards import DECK
from gin_eval.games.gin_rummy.hand import Hand
from gin_eval.games.gin_rummy.melds import deadwood
from gin_eval.games.gin_rummy.positions import exchanged, share_early_knock
from gin_eval.games.positions import Position
from gin_eval.games.protocol import skills_of
from gin_eval.jobs.positions.sets import BLOCK_SIZE, SET_VERSION, block
from tests.gin_rummy.positions import bot_steps, discard_position, play, view_of
from tests.positions.answers import bot_answers

GAME = GinRummy(Rules())


@cache
def asked():
    return [position for index in range(20) for position in block(GAME, 1, index)]


def digest(facts):
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def test_a_released_set_never_changes():
    views = [(p.id, p.source, p.view.to_json(), p.view.legal_actions) for p in asked()]
    facts = [(p.forfeit_loss, p.weight, p.skills, p.twin) for p in asked()]
    assert (SET_VERSION, digest(views), digest(facts)) == (
        1,
        "7cf1f883fc3f2754",
        "a92bf62158a1e3eb",
    )


def test_the_scoring_does_not_change_by_accident():
    assert digest([position.losses for position in asked()]) == "1c84045c00a40f9e"


def test_the_losses_are_those_that_grade_a_game_but_for_early_knocks():
    positions = asked()[:300]
    all_values = GAME.action_values([position.view for position in positions])
    divisors = set()
    for position, values in zip(positions, all_values, strict=True):
        for action, loss, value in zip(
            position.view.legal_actions, position.losses, values, strict=True
        ):
            whole = max(values) - value
            if action == actions.KNOCK and whole:
                divisors.add(round(whole / loss, 4))
            else:
                assert loss == pytest.approx(whole)
        given_up = max(values) - GAME.forfeit_value(position.view)
        assert position.forfeit_loss == pytest.approx(max(given_up, max(values) - min(values)))
    assert len(divisors) > 1
    assert divisors <= set(range(1, 30))


def test_the_best_move_loses_nothing_and_giving_up_never_pays():
    for position in asked():
        assert min(position.losses) == 0
        assert position.forfeit_loss >= max(position.losses)


def test_the_early_knocks_of_a_hand_are_charged_once_between_them():
    views = [view for view, _ in bot_steps(GAME.start(1), ["patient", "patient"])]
    hands = defaultdict(list)
    for view in views:
        if actions.KNOCK in view.legal_actions:
            position = Position("id", "source", view, (6.0, 0.0), forfeit_loss=50.0, weight=1.0)
            hands[view.hand_index, view.seat].append(share_early_knock(position, views).losses[0])
    assert max(map(len, hands.values())) >= 3
    for charges in hands.values():
        assert sum(charges) == pytest.approx(6)


def test_waiting_for_gin_does_not_make_up_for_random_moves():
    """In games, `patient` with this noise wins about one in three against `simple`."""
    positions = [position for index in range(40) for position in block(GAME, 1, index)]
    weights = [position.weight for position in positions]
    simple = fmean([answer.loss for answer in bot_answers("simple", positions)], weights)
    patient = fmean([answer.loss for answer in bot_answers("patient", positions, 0.1)], weights)
    assert patient - simple > GAME.margin_points


def test_the_cap_touches_about_one_worst_move_in_a_hundred():
    capped = 0
    for start in range(0, len(asked()), BLOCK_SIZE):
        positions = asked()[start : start + BLOCK_SIZE]
        mean_weight = fmean(position.weight for position in positions)
        capped += sum(max(p.losses) * p.weight / mean_weight > GAME.loss_cap for p in positions)
    assert 0.003 <= capped / len(asked()) <= 0.02


def test_giving_up_is_valued_at_what_the_engine_takes():
    state = discard_position()
    value = GAME.forfeit_value(view_of(state))
    assert play(state, Forfeit.ERROR).scores == (0, -value)


def test_giving_up_a_layoff_only_passes():
    layoffs = [position for position in asked() if position.view.phase == "layoff"]
    assert layoffs
    assert all(position.forfeit_loss == max(position.losses) for position in layoffs)


def test_a_twin_follows_its_original_and_has_no_weight():
    twins = {place: p for place, p in enumerate(asked()) if p.twin}
    assert len(twins) == 0.06 * len(asked())
    for place, twin in twins.items():
        earlier = {p.id: p for p in asked()[place - place % BLOCK_SIZE : place]}
        original = earlier[twin.twin.original]
        assert (twin.weight, twin.skills, twin.source) == (0, {}, original.source)
        assert twin.view.hand != original.view.hand
    assert all(position.weight > 0 for position in asked() if not position.twin)


def test_exchanging_suits_gives_the_view_of_a_deal_with_its_suits_exchanged():
    renamed = [(card + 13) % 52 for card in DECK]
    phases = set()
    for seed in range(6):
        state, other = (GinRummy(Rules(max_hands=1), "full").start(seed) for _ in range(2))
        other.hand = Hand(other.rules, [renamed[card] for card in state.hand.deck], dealer=1)
        for view, action in bot_steps(state, ["simple", "simple"]):
            expected = view_of(other)
            # Of equal discards, the engine makes a knocker's by suit. So the pile may differ.
            if view.phase == "layoff":
                expected = expected._replace(pile=(), events=())
                view = view._replace(pile=(), events=())
            assert exchanged(view, renamed) == expected
            phases.add(view.phase)
            if "card" in action:
                by_card = actions.DISCARDS if view.phase == "discard" else actions.LAYOFFS
                action = by_card[renamed[actions.card_of(action)]]
            play(other, action)
    assert phases == set(GAME.phases)


def best(view, losses):
    return losses.index(min(losses))


def never_takes(view, losses):
    if view.phase in ("opening", "draw"):
        return view.legal_actions.index(
            actions.DRAW_STOCK if view.phase == "draw" else actions.PASS
        )
    return best(view, losses)


@cache
def values_without_history():
    views = [position.view for position in asked()]
    values = GAME.action_values([view._replace(history_level="none") for view in views])
    return dict(zip(map(id, views), values, strict=True))


def ignores_history(view, losses):
    values = values_without_history()[id(view)]
    return values.index(max(values))


def keeps_hearts(view, losses):
    if view.phase != "discard":
        return best(view, losses)
    hearts = [action["card"]["suit"] == "hearts" for action in view.legal_actions]
    return best(view, [loss + 100 * heart for loss, heart in zip(losses, hearts, strict=True)])


def passes_in(phase):
    def choose(view, losses):
        return view.legal_actions.index(actions.PASS) if view.phase == phase else best(view, losses)

    return choose


def first_of_least_deadwood(view, losses):
    if view.phase != "discard":
        return best(view, losses)
    return best(view, [deadwood(view.hand ^ 1 << actions.card_of(a)) for a in view.legal_actions])


@pytest.mark.parametrize(
    ("player", "marked_down"),
    [
        (best, set()),
        (never_takes, {"takes_meld_card"}),
        (ignores_history, {"avoids_feeding"}),
        (keeps_hearts, {"consistent"}),
        (passes_in("layoff"), {"lays_off"}),
        (passes_in("knock"), {"declares_gin", "knocks_to_win"}),
        # It breaks ties by the order of the suits, which is no inconsistency.
        (first_of_least_deadwood, {"avoids_feeding"}),
    ],
)
def test_a_planted_flaw_shows_in_its_own_skill_alone(player, marked_down):
    choices, passed = {}, defaultdict(list)
    for position in asked():
        choice = choices[position.id] = player(position.view, position.losses)
        for key, passing in position.skills.items():
            passed[key].append(choice in passing)
        if position.twin:
            original, same_move = position.twin
            passed["consistent"].append(choice in same_move[choices[original]])
    assert {"legal", *passed} == {skill.key for skill in skills_of(GAME)}
    for key, results in passed.items():
        assert len(results) >= 15, key
        assert fmean(results) < 0.7 if key in marked_down else fmean(results) >= 0.94, key


@pytest.mark.parametrize(
    ("rules", "level", "absent"),
    [
        ({"big_gin": True, "auto_layoff": True}, "full", {"lays_off"}),
        (
            {"knock_limit": 0, "max_hands": 2},
            "none",
            {"lays_off", "knocks_to_win", "avoids_feeding"},
        ),
        ({"max_turns": 1, "max_hands": 1}, "last1", {"avoids_feeding"}),
    ],
)
def test_other_conditions_have_only_the_skills_that_they_allow(rules, level, absent):
    game = GinRummy(Rules(**rules), level)
    keys = {skill.key for skill in game.skills()}
    assert keys == {skill.key for skill in GAME.skills()} - absent
    for position in block(game, 1, 0):
        assert (position.view.rules, position.view.history_level) == (game.rules, level)
        assert set(position.skills) <= keys
        for passing in position.skills.values():
            assert 0 < len(passing) < len(position.losses)
