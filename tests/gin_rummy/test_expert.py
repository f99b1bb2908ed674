"""The expert's play, and the values that grade a move."""

from functools import cache

import pytest

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy import GinRummy, Rules, actions, mistakes
from gin_eval.games.gin_rummy.expert.policy import best_actions
from gin_eval.games.protocol import Step
from tests.gin_rummy.positions import (
    bot_steps,
    dealt,
    discard,
    holding_eleven,
    layoff,
    play,
    view_of,
)
from tests.gin_rummy.test_golden import ODD_RULES, digest

GAME = GinRummy(Rules())
GIN = "As 2s 3s 7c 7d 7h 9d Td Jd Qd Kc"
SEVEN_LEFT = "As 2s 3s 8c 8d 8h 9d Td Jd 7s Kc"


def expert(view):
    return GinRummy.bots["expert"]().start(Rng())(view)


def values_of(view):
    return GAME.action_values([view])[0]


def loss(view, action):
    values = values_of(view)
    return max(values) - values[view.legal_actions.index(action)]


@cache
def steps_of(first, second, level="last3", seed=1, **rules):
    state = GinRummy(Rules(**rules), level).start(seed)
    return [Step(view.seat, view, action) for view, action in bot_steps(state, [first, second])]


def choices(steps):
    return [step.view for step in steps if len(step.view.legal_actions) > 1]


def test_the_experts_released_play_is_unchanged():
    games = [steps_of("expert", "simple"), steps_of("patient", "expert", "none", **ODD_RULES)]
    assert digest([[step.action for step in steps] for steps in games]) == "19a6b5bd4a4c4050"


def test_the_values_change_only_with_their_version():
    views = choices(steps_of("expert", "simple") + steps_of("simple", "random", "full"))
    assert {view.phase for view in views} == {"opening", "draw", "knock", "discard", "layoff"}
    assert (GAME.grade_version, digest(GAME.action_values(views))) == (1, "ec1e2079d921d4f2")


def test_answers_are_the_same_alone_and_in_bulk():
    steps = [step for step in steps_of("expert", "simple") if step.seat == 0]
    assert best_actions([step.view for step in steps]) == [step.action for step in steps]
    views = choices(steps_of("simple", "simple"))[:150]
    assert GAME.action_values(views) == [values_of(view) for view in views]


def test_hidden_cards_change_neither_the_move_nor_the_values():
    state, rng = GinRummy(Rules(max_hands=2)).start(3), Rng("redraw")
    for view, _ in bot_steps(state, ["simple", "patient"]):
        hand = state.hand
        before = (list(hand.held), list(hand.deadwood), hand.stock, list(hand.draws))
        GAME.redraw_hidden(state, view.seat, rng)
        redrawn = view_of(state)
        assert hand.held != before[0] or view.phase == "layoff"
        hand.held, hand.deadwood, hand.stock, hand.draws = before
        assert expert(redrawn) == expert(view)
        assert values_of(redrawn) == values_of(view)


@pytest.mark.parametrize("level", ["none", "last1", "last3"])
def test_values_use_only_what_the_prompt_shows(level):
    views = choices(steps_of("simple", "simple", level))
    bare = [
        view._replace(events=view.shown_events, pile=view.pile[-1:], draws=view.draws[-1:])
        for view in views
    ]
    assert list(map(GAME.prompt_names, bare)) == list(map(GAME.prompt_names, views))
    assert GAME.action_values(bare) == GAME.action_values(views)
    assert GAME.action_values(
        [v._replace(history_level="full") for v in views]
    ) != GAME.action_values(views)


def test_the_expert_remembers_the_hand_at_any_history_level():
    steps = [step for step in steps_of("expert", "simple") if step.seat == 0]
    views = [step.view._replace(history_level="none") for step in steps]
    assert best_actions(views) == [step.action for step in steps]


@pytest.mark.parametrize(
    "rules",
    [
        {"knock_limit": 0, "max_hands": 2},
        {"knock_limit": 100, "undercut_bonus": 1000, "gin_bonus": 0},
        {"max_turns": 1, "max_hands": 5},
        {"target_score": 1, "big_gin": True},
        {"target_score": 10_000, "max_hands": 4},
    ],
    ids=str,
)
def test_any_rules_give_a_value_to_each_action_and_no_certain_mistake(rules):
    views = choices(steps_of("simple", "random", **rules))
    target = views[0].rules.target_score
    for view, values, action in zip(
        views, GAME.action_values(views), best_actions(views), strict=True
    ):
        assert len(values) == len(view.legal_actions)
        assert all(abs(value) <= target + 1 for value in values)
        assert not mistakes.worst_mistake(Step(view.seat, view, action))


def test_breaking_a_meld_loses_far_more_than_a_near_tie():
    view = view_of(holding_eleven("4s 5s 6s 9c 9d 9h 2d 3d Ac Kh Qc"))
    near_tie = max(loss(view, discard("Kh")), loss(view, discard("Qc")))
    assert near_tie < 1
    assert min(loss(view, discard("5s")), loss(view, discard("9d"))) > 6


def test_leaving_a_card_that_melds_and_taking_a_useless_one_both_lose():
    hand = "4s 5s 6s 9c 9d 2d 3d Ac 7h Qc"
    assert loss(view_of(dealt(hand, upcard="9h")), actions.PASS) > 4
    assert loss(view_of(dealt(hand, upcard="Kh")), actions.ACCEPT) > 1


def test_gin_is_taken_and_passing_it_loses():
    view = view_of(holding_eleven(GIN))
    assert expert(view) == actions.GIN
    assert values_of(view)[0] > view.rules.gin_bonus
    assert loss(view, actions.PASS) > 0.99
    assert expert(view_of(dealt(GIN.replace(" Qd", ""), upcard="Qd"))) == actions.ACCEPT


def test_bonuses_enter_the_values():
    def gin_value(eleven, **rules):
        return values_of(view_of(holding_eleven(eleven, target_score=999, **rules)))[0]

    assert gin_value(GIN, gin_bonus=60) == pytest.approx(gin_value(GIN) + 35)
    big = GIN.replace("Kc", "Kd")
    assert gin_value(big, big_gin=True, big_gin_bonus=200) > 200 > gin_value(big)


def test_points_beyond_the_target_do_not_count():
    view = view_of(holding_eleven(GIN))._replace(scores=(97, 0))
    assert values_of(view)[0] == pytest.approx(3)


def test_the_score_and_the_stakes_decide_a_knock():
    assert expert(view_of(holding_eleven(SEVEN_LEFT, target_score=5))) == actions.KNOCK
    waiting = holding_eleven(SEVEN_LEFT, target_score=1000, gin_bonus=500)
    assert expert(view_of(waiting)) == actions.PASS


def test_a_discard_on_the_last_turn_is_worth_nothing():
    state = holding_eleven(SEVEN_LEFT, max_turns=1)
    assert expert(view_of(state)) == actions.KNOCK
    assert set(values_of(view_of(play(state, actions.PASS)))) == {0}


def test_a_missed_layoff_loses_its_points():
    state = holding_eleven(SEVEN_LEFT, second="4s 5s Qd Qc Qh 2c 9c 4d 6h Kh")
    view = view_of(play(state, actions.KNOCK))
    assert loss(view, layoff("4s")) == 0
    assert loss(view, actions.PASS) == pytest.approx(4 + 5)
    assert loss(view, layoff("Qd")) > 0
