"""The quick gate's stopping rule, on made-up answers."""

import math
import random

import pytest

from gin_eval.results.gate import GateSettings
from gin_eval.results.work import observe_answers
from gin_eval.schedules.gate.on_positions import PositionsEvidence
from gin_eval.stats.betting import Answered, Bet, BettingRule
from gin_eval.stats.positions import summarise_positions
from tests.gate.test_evidence import table_of
from tests.positions.answers import answers, position

CAP = 10
BEST, GAVE_UP = Answered(0.0, 0), Answered(CAP, 1)


def run(draw, margin=0.1, most=6000, **settings):
    """`draw` gives the candidate's answer and the baseline's, for a position's number."""
    rule = BettingRule(GateSettings(candidate="New", baseline="Old", **settings), margin, CAP)
    while not rule.decision and used(rule) < most:
        rule.add_block(*zip(*map(draw, range(used(rule), used(rule) + 50)), strict=True))
    return rule


def used(rule):
    return 50 * len(rule.ratios)


def apart(gap):
    return Answered(max(gap, 0), 0), Answered(max(-gap, 0), 0)


def evidence_of(new, old):
    settings = GateSettings(candidate="New", baseline="Old", evidence="positions")
    evidence = PositionsEvidence(settings, table_of("gin_rummy"), 1)
    evidence.add(observe_answers(new), observe_answers(old))
    return evidence


@pytest.mark.parametrize("loses", [0.5, 0.1, 0.01], ids=["even", "skewed", "rare losses"])
def test_a_bet_on_a_mean_of_zero_seldom_wins_however_often_it_is_looked_at(loses):
    def wins(rng, edge):
        bet = Bet(-1, 0.1)
        for _ in range(400):
            bet.add(edge + (-1 if rng.random() < loses else loses / (1 - loses)))
            if bet.log_wealth >= math.log(10):
                return True
        return False

    rng = random.Random(1)
    assert sum(wins(rng, 0) for _ in range(400)) <= 0.1 * 400 + 12
    assert sum(wins(rng, 0.25) for _ in range(50)) >= 47


@pytest.mark.parametrize("alpha", [0.05, 0.2])
def test_identical_players_pass_only_once_rare_forfeits_would_have_shown(alpha):
    rule = run(lambda number: (BEST, BEST), alpha=alpha)
    assert rule.decision == "pass"
    assert 0.997 ** used(rule) < alpha < 0.997 ** (used(rule) - 100)
    assert used(rule) == pytest.approx(rule.typical_length(0), abs=50)


def test_identical_players_fail_a_gate_that_requires_better():
    rule = run(lambda number: (BEST, BEST), require="better")
    assert (rule.decision, rule.fails_by_giving_up) == ("fail", False)


@pytest.mark.parametrize(("gap", "verdict"), [(-1, "pass"), (1, "fail")])
def test_a_wide_gap_is_decided_early(gap, verdict):
    rng = random.Random(1)
    rule = run(lambda number: apart(rng.gauss(gap, 1.5)), margin_given_up=0.05)
    assert (rule.decision, used(rule) <= 250) == (verdict, True)


def test_forfeits_count_against_the_candidate_even_in_weightless_positions():
    rule = run(lambda number: (Answered(0.0, number % 100 == 50), BEST))
    assert (rule.decision, rule.fails_by_giving_up) == ("fail", True)


def test_one_forfeit_delays_a_pass_and_does_not_prevent_it():
    rule = run(lambda number: (GAVE_UP if number == 250 else BEST, BEST))
    assert (rule.decision, used(rule) > 1500) == ("pass", True)


def test_better_moves_do_not_make_up_for_giving_up():
    rule = run(lambda number: (GAVE_UP, BEST) if number % 50 == 20 else apart(-1))
    assert (rule.decision, rule.fails_by_giving_up) == ("fail", True)


def test_equal_players_that_both_give_up_now_and_then_mostly_pass_and_seldom_fail():
    rng = random.Random(1)

    def draw(number):
        return [GAVE_UP if rng.random() < 0.003 else BEST for _ in range(2)]

    verdicts = [run(draw, most=4000).decision for _ in range(60)]
    assert (verdicts.count("fail") <= 3, verdicts.count("pass") >= 30) == (True, True)


@pytest.mark.parametrize(
    ("require", "gap", "right"),
    [
        ("not_worse", 0, "pass"),
        ("not_worse", 1, "fail"),
        ("better", -1, "pass"),
        ("better", 0, "fail"),
    ],
)
def test_it_is_seldom_wrong_at_either_end_of_the_margin(require, gap, right):
    rng, settings = random.Random(1), {"require": require, "margin_given_up": 0.1}
    rules = [run(lambda _: apart(gap + rng.uniform(-9, 9)), 1, **settings) for _ in range(150)]
    assert sum(rule.decision != right for rule in rules) <= 0.07 * 150


def test_a_block_without_weight_decides_nothing():
    asked = [position(index, weight=0) for index in range(50)]
    evidence = evidence_of(answers("New", asked, [1] * 50), answers("Old", asked, [0] * 50))
    assert (evidence.rule.decision, evidence.worsening()) == (None, None)


def test_the_gate_gives_the_reports_difference_with_an_interval_that_allows_for_stopping():
    asked = [position(index, weight=1 + index % 3) for index in range(60)]
    new = answers("New", asked, [index % 7 == 0 for index in range(60)])
    old = answers("Old", asked[:50], [None] + [index % 2 for index in range(49)])
    mean, (low, high), *_ = evidence_of(new, old).worsening()
    (gap,) = summarise_positions(new + old)[0].differences
    assert mean == pytest.approx(gap.difference)
    assert low < gap.interval[0] < gap.interval[1] < high


def test_only_the_skill_that_changed_is_named():
    keys = ("takes_meld_card", "keeps_melds")
    asked = [position(index, skills={keys[index % 2]: [0]}) for index in range(100)]
    old = answers("Old", asked, [0] * 100)
    new = answers("New", asked, [index % 2 == 0 or index == 1 for index in range(100)])
    (change,) = evidence_of(new, old).figures()["changed_skills"]
    assert (change.key, change.candidate, change.baseline) == ("takes_meld_card", 0, 1)
    assert change.holm_p_value == pytest.approx(3 * 2 / 2**20)
    assert evidence_of(old, old).figures()["changed_skills"] == []


def test_many_slips_in_one_game_are_not_a_change_of_skill():
    asked = [position(index, source="one", skills={"keeps_melds": [0]}) for index in range(30)]
    evidence = evidence_of(answers("New", asked, [1] * 30), answers("Old", asked, [0] * 30))
    assert evidence.figures()["changed_skills"] == []
