"""Certain mistakes, in positions built for them."""

from copy import deepcopy

import pytest

from gin_eval.games.gin_rummy import GinRummy, Rules, mistakes
from gin_eval.games.gin_rummy.actions import ACCEPT, DRAW_DISCARD, DRAW_STOCK, GIN, KNOCK, PASS
from gin_eval.games.protocol import Step
from tests.gin_rummy.positions import (
    bot_steps,
    dealt,
    discard,
    discard_position,
    holding_eleven,
    layoff,
    play,
    view_of,
)

GAME = GinRummy(Rules())
GIN_HAND = "As 2s 3s 4s 5c 6c 7c 6d 7d 8d Kc"
BIG_GIN_HAND = "As 2s 3s 4s 5c 6c 7c 6d 7d 8d 9d"
KNOCKS_ON_2 = "As 2s 3s 2c 5c 6c 7c 6d 7d 8d Kc"


def judged(state, action, **step):
    """The tallies that had an opportunity, illegal moves aside, and the move log's sentence."""
    view = view_of(state)
    step = Step(view.seat, view, action, **step)
    tallies = mistakes.measure([step], view.seat)
    assert not any(map(any, mistakes.measure([step], 1 - view.seat).values()))
    legal = {k: t.total for k, t in tallies.items() if t.opportunities and "illegal" not in k}
    return legal, GAME.mistake(step)


def test_passing_up_gin():
    state = holding_eleven(GIN_HAND)
    tallies, sentence = judged(state, PASS)
    assert tallies == {"passed_gin": 1}
    assert "gin" in sentence
    assert "25 points" in sentence
    assert judged(state, GIN) == ({"passed_gin": 0}, None)
    assert judged(holding_eleven(KNOCKS_ON_2), PASS) == ({}, None)


def test_a_move_that_was_made_for_the_player_is_not_its_mistake():
    assert judged(holding_eleven(GIN_HAND), PASS, given_up=True) == ({}, None)
    assert judged(holding_eleven(GIN_HAND), None) == ({}, None)


@pytest.mark.parametrize(
    ("hand", "rules", "certain"),
    [
        (GIN_HAND, {"big_gin": True}, False),
        (GIN_HAND, {"big_gin": True, "big_gin_bonus": 25}, True),
        (GIN_HAND, {"big_gin": True, "max_turns": 1}, True),
        (GIN_HAND, {"big_gin": True, "target_score": 25}, True),
        (BIG_GIN_HAND, {"big_gin": True}, True),
        (BIG_GIN_HAND, {"big_gin": True, "big_gin_bonus": 10}, False),
        (GIN_HAND, {"undercut_bonus": 26}, False),
        (GIN_HAND, {"undercut_bonus": 26, "knock_limit": 0}, True),
    ],
)
def test_waiting_for_a_larger_bonus_is_not_a_certain_mistake(hand, rules, certain):
    tallies, sentence = judged(holding_eleven(hand, **rules), PASS)
    assert ("passed_gin" in tallies, sentence is not None) == (certain, certain)


@pytest.mark.parametrize(
    ("hand", "scores", "rules", "certain"),
    [
        (GIN_HAND, (75, 99), {}, True),
        (GIN_HAND, (74, 0), {}, False),
        (BIG_GIN_HAND, (69, 0), {"big_gin": True}, True),
        (KNOCKS_ON_2, (99, 0), {}, False),  # It might be undercut.
        (GIN_HAND, (0, 24), {"max_hands": 1}, True),
        (GIN_HAND, (0, 25), {"max_hands": 1}, False),
        (GIN_HAND, (26, 0), {"max_hands": 1}, False),  # Passing wins too.
        (GIN_HAND, (1, 0), {"max_hands": 1, "max_turns": 1}, False),
        (KNOCKS_ON_2, (13, 0), {"max_hands": 1, "undercut_bonus": 10}, True),
        (KNOCKS_ON_2, (12, 0), {"max_hands": 1, "undercut_bonus": 10}, False),
    ],
)
def test_passing_up_the_game(hand, scores, rules, certain):
    state = holding_eleven(hand, **rules)
    state.scores = scores
    tallies, sentence = judged(state, PASS)
    assert tallies.get("passed_win") == (1 if certain else None)
    assert ("certain to win the game" in (sentence or "")) == certain


def facing_a_stranded_king(score, queen="Qh", gives_back="9s", **options):
    """Seat 0 can knock on 2. It gave seat 1 Kh, and has seen Ks, Kc and `queen` buried."""
    first = "As 2s 3s 2c 5c 6c 7c 6d 7d Kh"
    second = f"9s Kc {queen} 4d 3h 5h 7h 9c Jd Js"
    state = dealt(first, second, upcard="Ks", stock="Ts Tc 8d", **options)
    state.scores = (score, 0)
    play(state, PASS, ACCEPT, discard("Kc"), DRAW_STOCK, discard("Kh"), DRAW_DISCARD)
    play(state, discard("Ks"), DRAW_STOCK, discard("Tc"), DRAW_DISCARD)
    return play(state, discard(queen if gives_back == "9s" else gives_back), DRAW_STOCK)


def test_a_knock_is_certain_only_by_cards_that_the_player_was_shown():
    def is_certain(*position, **options):
        return "passed_win" in judged(facing_a_stranded_king(*position, **options), PASS)[0]

    state = facing_a_stranded_king(92, history_level="full")
    assert "passed up a knock that was certain" in judged(state, PASS)[1]
    assert judged(state, KNOCK) == ({"passed_win": 0}, None)
    assert not is_certain(91, history_level="full")
    assert not is_certain(92, history_level="last3")
    assert not is_certain(92, "8h", history_level="full")  # Kh might be in a run.


def test_no_knock_scores_less_than_was_certain():
    proofs = 0
    for seed in range(25):
        # `random` takes cards that it cannot use, and `patient` is offered many knocks.
        state = GinRummy(Rules(auto_layoff=True, max_hands=3), "full").start(seed)
        for view, _ in bot_steps(state, ["patient", "random"]):
            if view.phase == "knock":
                hand = deepcopy(state.hand)
                hand.play(view.legal_actions[0])
                least = mistakes.least_gain(view)
                assert hand.points[view.seat] - hand.points[1 - view.seat] >= least
                proofs += view.deadwood > 0 and least > 0
    assert proofs > 10


def defending():
    """Seat 1 may lay off 4s, then 5s, and its own run from 8c to Tc."""
    return play(holding_eleven(KNOCKS_ON_2, second="4s 5s 8c 9c Tc Ah 3h Jh Qd Ks"), KNOCK)


def test_layoffs():
    tallies, sentence = judged(defending(), PASS)
    assert tallies == {"missed_layoff": 1}
    assert "saved 9 points" in sentence
    # The whole run can follow 8c, so nothing is lost yet; stopping halfway is the mistake.
    assert judged(defending(), layoff("8c"))[1] is None
    assert "saved 28 points" in judged(play(defending(), layoff("8c")), PASS)[1]


def test_a_layoff_that_breaks_a_meld_costs_points():
    state = play(holding_eleven(KNOCKS_ON_2, second="4s 4h 4d 9h Tc Ah 2d Jh Qd Ks"), KNOCK)
    tallies, sentence = judged(state, layoff("4s"))
    assert tallies == {"costly_layoff": 1}
    assert "4♠" in sentence
    assert "8 points" in sentence
    assert judged(state, PASS) == ({"costly_layoff": 0}, None)


def test_illegal_moves_count_once_a_decision_where_they_were_possible():
    taken, knock = view_of(discard_position()), view_of(holding_eleven(KNOCKS_ON_2))
    twice = ("illegal:discard_just_taken", "malformed", "illegal:discard_just_taken")
    steps = [
        Step(0, taken, discard("Qc"), twice),
        Step(0, taken, discard("Qc"), ("malformed",)),
        Step(0, knock, None, ("illegal:not_gin", "illegal:wrong_phase"), given_up=True),
        Step(0, view_of(play(holding_eleven(KNOCKS_ON_2), PASS)), discard("Kc")),
    ]
    assert {key: t for key, t in mistakes.measure(steps, 0).items() if any(t)} == {
        "illegal": (2, 4),
        "illegal_discard_just_taken": (1, 2),
        "illegal_wrong_phase": (1, 4),
        "illegal_card_not_held": (0, 3),
        "illegal_not_gin": (1, 1),
    }
    just_taken, only_malformed, false_gin, sound = map(GAME.mistake, steps)
    assert "just taken" in just_taken
    assert "forfeited" not in just_taken
    assert "declared gin" in false_gin
    assert "forfeited" in false_gin
    assert only_malformed is sound is None


def test_each_seats_worst_mistake_is_a_reason_to_read_the_game():
    winning = holding_eleven(GIN_HAND, target_score=25)
    views = [view_of(s) for s in (holding_eleven(GIN_HAND), defending(), winning, defending())]
    steps = [Step(view.seat, view, PASS) for view in views]
    game, layoffs = GAME.spotlights(steps, GAME.start(0).outcome())
    for fact in ("hand 1", "{0}", "gin", "win the game"):
        assert fact in game.reason
    assert (game.move, game.seat, layoffs.move, layoffs.seat) == (2, 0, 1, 1)
    assert game.weight > layoffs.weight
