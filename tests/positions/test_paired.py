import math
import random

import pytest
from gin_eval.gate.paired import Paired, PairedTest, changed_skills, paired

from gin_eval.results.gate import GateSettings
from gin_eval.stats.positions import summarise_positions
from tests.positions.answers import answers, position

FORFEIT = 50
SAME = (0.0, 1.0, 0)


def run(draw, margin=0.1, most=6000, **settings):
    """`draw` gives the gap, the weight and who gave up, for a position's number."""
    test = PairedTest(GateSettings(candidate="New", baseline="Old", **settings), margin)
    while not test.decision and test.positions < most:
        block = []
        for number in range(test.positions, test.positions + 50):
            gap, weight, gave_up = draw(number)
            block.append(Paired(str(number // 10), weight, gap, FORFEIT, gave_up, 2.0))
        test.add(block)
    return test


@pytest.mark.parametrize("alpha", [0.05, 0.2])
def test_identical_players_pass_only_once_rare_forfeits_would_have_shown(alpha):
    test = run(lambda number: SAME, alpha=alpha)
    rate = 0.1 / FORFEIT
    assert test.decision == "pass"
    assert math.exp(-rate * test.positions) < alpha < math.exp(-rate * (test.positions - 100))
    assert test.positions == pytest.approx(test.typical_length(0, FORFEIT), abs=50)
    assert test.interval[0] < test.difference == 0 < test.interval[1]


def test_identical_players_fail_a_gate_that_requires_better():
    assert run(lambda number: SAME, require="better").decision == "fail"


@pytest.mark.parametrize(("gap", "verdict"), [(-1, "pass"), (1, "fail")])
def test_a_wide_gap_is_decided_early(gap, verdict):
    rng = random.Random(1)
    test = run(lambda number: (rng.gauss(gap, 1.5), 1.0, 0))
    assert (test.decision, test.positions <= 250) == (verdict, True)


def test_forfeits_count_against_the_candidate_even_in_weightless_positions():
    test = run(lambda number: (FORFEIT, 0.0, 1) if number % 500 == 250 else SAME)
    assert (test.decision, test.difference) == ("fail", 0)


def test_one_forfeit_delays_a_pass_and_does_not_prevent_it():
    test = run(lambda number: (FORFEIT, 1.0, 1) if number == 250 else SAME)
    assert (test.decision, test.positions > 3000) == ("pass", True)


def test_better_moves_make_up_for_forfeits():
    test = run(lambda number: (FORFEIT, 1.0, 1) if number % 200 == 20 else (-1.0, 1.0, 0))
    assert test.decision == "pass"


@pytest.mark.parametrize(
    ("require", "gap", "wrong"),
    [
        ("not_worse", 0, "fail"),
        ("not_worse", 1, "pass"),
        ("better", -1, "fail"),
        ("better", 0, "pass"),
    ],
)
def test_it_is_seldom_wrong_at_either_end_of_the_margin(require, gap, wrong):
    rng = random.Random(1)
    tests = [run(lambda _: (rng.gauss(gap, 8), 1.0, 0), 1, require=require) for _ in range(150)]
    assert sum(test.decision == wrong for test in tests) <= 0.07 * 150


def test_a_block_without_weight_decides_nothing():
    test = run(lambda number: (9.0, 0.0, 0), most=50)
    assert (test.ratios, test.difference, test.interval) == ([0], None, None)


def test_the_gate_and_the_report_give_the_same_difference():
    asked = [position(index, weight=1 + index % 3) for index in range(60)]
    new = answers("New", asked, [index % 7 == 0 for index in range(60)])
    old = answers("Old", asked[:50], [None] + [index % 2 for index in range(49)])
    pairs = paired(reversed(new), old)
    assert [pair.gave_up for pair in pairs] == [-1] + [0] * 49
    test = PairedTest(GateSettings(candidate="New", baseline="Old"), 0.1)
    test.add(pairs[:25])
    test.add(pairs[25:])
    (gap,) = summarise_positions(new + old)[0].differences
    assert (test.difference, *test.interval) == pytest.approx((gap.difference, *gap.interval))


def test_only_the_skill_that_changed_is_named():
    keys = ("takes_meld_card", "keeps_melds")
    asked = [position(index, skills={keys[index % 2]: [0]}) for index in range(100)]
    old = answers("Old", asked, [0] * 100)
    new = answers("New", asked, [index % 2 == 0 or index == 1 for index in range(100)])
    (change,) = changed_skills(new, old)
    assert (change.key, change.candidate, change.baseline) == ("takes_meld_card", 0, 1)
    assert change.holm_p_value == pytest.approx(3 * 2 / 2**20)
    assert changed_skills(old, old) == []


def test_many_slips_in_one_game_are_not_a_change_of_skill():
    asked = [position(index, source="one", skills={"keeps_melds": [0]}) for index in range(30)]
    assert changed_skills(answers("New", asked, [1] * 30), answers("Old", asked, [0] * 30)) == []
