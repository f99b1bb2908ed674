"""A gate that cannot fail must not pass, and finds that out before it buys anything."""

import pytest

from tests.gate.test_gate import verdict
from tests.positions.test_runs import EXPERT, positions_file
from tests.project import RANDOM, SIMPLE, model

BLIND = "the gate would not fail random moves"


@pytest.mark.parametrize(
    ("game", "rules", "baseline", "change"),
    [
        ("rps", {}, EXPERT, "`evidence: positions`"),
        ("gin_rummy", {"max_turns": 1}, EXPERT, "longer games"),
        ("gin_rummy", {"max_turns": 6, "max_hands": 1}, SIMPLE, "longer games"),
    ],
)
def test_games_that_cannot_tell_random_moves_from_good_ones(
    project, fake, game, rules, baseline, change
):
    gate = {"candidate": "Model", "baseline": baseline["name"]}
    project.eval_file(model(fake.url), baseline, game=game, rules=rules, seeds=range(99), gate=gate)
    gate = verdict(project)
    assert (gate["verdict"], gate["pairs_used"], fake.requests) == ("error", 0, [])
    assert BLIND in gate["summary"] and change in gate["summary"]


def test_many_short_hands_do_tell_them_apart(project):
    gate = {"candidate": "Random", "baseline": "Simple"}
    project.eval_file(RANDOM, SIMPLE, rules={"max_turns": 6}, seeds=range(20), gate=gate)
    assert verdict(project)["verdict"] == "fail"


@pytest.mark.parametrize(("rules", "margin"), [({"max_rounds": 10}, None), ({}, 5)])
def test_positions_in_which_random_moves_are_within_the_margin(project, fake, rules, margin):
    gate = {"candidate": "Model", "baseline": "Expert", "evidence": "positions"}
    gate["margin_points"] = margin
    positions_file(project, model(fake.url), EXPERT, count=2000, rules=rules, gate=gate)
    gate = verdict(project)
    assert (gate["verdict"], gate["positions_used"], fake.requests) == ("error", 0, [])
    assert BLIND in gate["summary"] and "lower `margin_points`" in gate["summary"]


def test_an_earlier_run_against_an_opponent_with_no_pattern(project, fake):
    gate = {"candidate": "Model", "baseline_run": "march"}
    project.eval_file(model(fake.url), opponents=[RANDOM], game="rps", rules={}, gate=gate)
    assert "`opponents` that have a pattern" in verdict(project)["summary"]
    assert not fake.requests
