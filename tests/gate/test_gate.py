"""The gate on games, through pytest. Single hands and a wide margin keep it quick."""

import json
import re
from xml.etree import ElementTree

import pytest

from gin_eval.fake_provider import Answer
from gin_eval.fake_provider.play import legal_actions
from tests.project import PATIENT, RANDOM, SIMPLE, edit_cassette, model

ROCK = {"type": "bot", "name": "Rock", "bot": "constant", "options": {"move": "rock"}, "noise": 0.2}
AGAINST_RANDOM = {"candidate": "Model", "baseline": "Random", "margin": 0.4, "lookahead": 2}
WHOLE_HAND = {"max_hands": 1}


def always(move, **answer):
    return lambda request: Answer(json.dumps({"move": move}), **answer)


def first_action(request):
    """It loses to any bot that makes melds."""
    return Answer(json.dumps(legal_actions(request.prompt)[0]))


def gate_file(project, *players, gate=AGAINST_RANDOM, seeds=range(40), **keys):
    project.eval_file(*players, rules=WHOLE_HAND, seeds=seeds, gate=gate, **keys)


def against_rock(project, player, gate=None, seeds=range(40), rock=ROCK):
    """Short matches against an opponent with a pattern, for `baseline_run`."""
    rules = {"max_rounds": 4, "target_wins": 4, "z_threshold": 0}
    project.eval_file(player, opponents=[rock], game="rps", rules=rules, seeds=seeds, gate=gate)


def verdict(project, *args, reports="reports"):
    run = project.pytest("evals", *args, expect=None)
    (gate,) = project.results(reports)["gates"]
    assert run.code == (0 if gate["verdict"] == "pass" else 1), run.output
    assert f"Gate {gate['verdict'].upper()}" in run.text
    return gate


def test_a_pass_is_the_same_at_any_n_and_offline_and_buys_little_ahead(project, fake):
    gate_file(project, model(fake.url), RANDOM)
    gate = verdict(project, "--junitxml=junit.xml")
    assert gate["verdict"] == "pass"
    assert "not worse than Random" in gate["summary"]
    assert "95% interval" in gate["summary"]
    used = gate["pairs_used"]
    assert [game["seed"] for game in project.games()] == sorted([*range(used)] * 2)
    assert len(project.cassettes() + project.journals()) <= 2 * (used + 2) < 80
    properties = ElementTree.parse(project.root / "junit.xml").iter("property")
    assert {p.get("name"): p.get("value") for p in properties}["verdict"] == "pass"
    summary = (project.root / "reports/summary.md").read_text()
    assert "## Gate PASS: Model is not worse than Random by the margin. (fake)" in summary
    assert "The evidence against its bounds" in (project.root / "reports/report.html").read_text()
    assert project.results()["digest"] in project.cli("cassettes", "verify").output

    recording = project.repeatable()
    fake.requests.clear()
    for args in ([], ["--gin-offline"]):
        verdict(project, *args)
        assert project.repeatable() == recording
    assert not fake.requests
    project.pytest("evals", "-n", 2, "--gin-run", "again")
    (again,) = project.results("reports/again")["gates"]
    for each in (gate, again):
        del each["sides"]["candidate"]["latency_ms"]
    assert again == gate


def test_a_worse_candidate_fails(project, fake):
    fake.script = first_action
    gate_file(project, model(fake.url), SIMPLE, gate=AGAINST_RANDOM | {"baseline": "Simple"})
    gate = verdict(project)
    assert (gate["verdict"], "is worse than Simple" in gate["summary"]) == ("fail", True)


def test_requiring_better_fails_an_equal_candidate(project):
    twin = SIMPLE | {"name": "Twin"}
    for require, expected in (("not_worse", "pass"), ("better", "fail")):
        gate = {"candidate": "Twin", "baseline": "Simple", "require": require, "margin": 0.3}
        gate_file(project, twin, SIMPLE, gate=gate)
        assert verdict(project)["verdict"] == expected


def test_gin_rummy_gates_weigh_scores_with_the_luck_taken_out(project):
    gate = {"candidate": "Patient", "baseline": "Simple"}
    project.eval_file(PATIENT, SIMPLE, RANDOM, rules={}, seeds=[3, 1, 2], gate=gate)
    gate = verdict(project)
    matchups = {tuple(m["players"]): m for m in project.results()["leaderboards"][0]["matchups"]}
    gated = matchups["Patient", "Simple"]
    assert (len(matchups), gate["verdict"], gate["pairs_used"]) == (3, "inconclusive", 3)
    assert gate["score"] == pytest.approx(gated["adjusted_score"])
    assert gate["score"] != pytest.approx(gated["score"])
    assert "add seeds" in gate["summary"]


def test_an_outage_is_an_error_and_never_a_fail(project, fake):
    fake.script = lambda r: Answer(status=503) if len(fake.requests) > 40 else first_action(r)
    player = model(fake.url, limits={"outage_seconds": 0})
    gate_file(project, player, SIMPLE, gate=AGAINST_RANDOM | {"baseline": "Simple"})
    gate = verdict(project)
    assert gate["verdict"] == "error"
    assert "the same command resumes" in gate["summary"]
    assert verdict(project, "--gin-offline")["verdict"] == "error"


def test_a_spent_budget_is_inconclusive_and_few_seeds_are_warned_of_first(project, fake):
    gate_file(project, model(fake.url), RANDOM, seeds=range(3))
    assert "may be too few" in project.pytest("evals", "--gin-budget=0", expect=1).text
    (gate,) = project.results()["gates"]
    assert (gate["verdict"], gate["pairs_used"]) == ("inconclusive", 0)
    assert "--gin-budget" in gate["summary"]


def test_players_that_repeat_themselves_prove_nothing(project, fake):
    fake.script = always("paper")
    rock, seeds = ROCK | {"noise": 0}, range(12)
    against_rock(project, model(fake.url), seeds=seeds, rock=rock)
    project.pytest("evals", "--gin-run", "march")
    gate = {"candidate": "Model", "baseline_run": "march", "lookahead": 0}
    against_rock(project, model(fake.url), gate, seeds, rock)
    gate = verdict(project)
    assert (gate["verdict"], len(gate["log_likelihood_ratios"])) == ("inconclusive", 1)
    assert "raise the temperature" in gate["summary"]


def test_a_model_that_worsens_under_one_name_fails_against_its_earlier_run(project, fake):
    fake.script = always("paper")
    against_rock(project, model(fake.url, revision="1"), seeds=range(14))
    project.pytest("evals", "--gin-run", "march")
    march = {path: path.read_bytes() for path in project.cassettes()}
    gate = {"candidate": "Model", "baseline_run": "march", "margin": 0.25, "lookahead": 1}
    against_rock(project, model(fake.url, revision="2"), gate)
    same = verdict(project, "--gin-run", "april", reports="reports/april")
    assert (same["verdict"], same["score"]) == ("pass", 0.5)
    assert "lacks 26 of the seeds" in same["warnings"][0]
    fake.script = always("scissors")
    assert verdict(project)["verdict"] == "fail"
    assert {p: p.read_bytes() for p in project.cassettes() if "march" in p.parts} == march
    assert verdict(project, "--gin-run", "march", reports="reports/march")["verdict"] == "error"
    assert "baseline" in project.cli("cassettes", "prune", "--run=march", expect=1).text


def test_a_missing_baseline_run_buys_nothing(project, fake):
    gate = {"candidate": "Model", "baseline_run": "march"}
    against_rock(project, model(fake.url), gate)
    assert "holds nothing of Model" in verdict(project)["summary"]
    assert not fake.requests


def test_bad_evidence_and_broken_limits_are_never_green(project, fake):
    def judged(**limits):
        gate_file(project, model(fake.url), RANDOM, gate=AGAINST_RANDOM | limits)
        gate = verdict(project)
        return gate["verdict"], " ".join([gate["summary"], *gate["warnings"]])

    assert judged(max_age_days=1, max_failed_replies=0, max_cost_per_game_usd=1)[0] == "pass"
    for limit in ({"max_cost_per_game_usd": 1e-9}, {"max_latency_ms": 0.001}):
        outcome, words = judged(**limit)
        assert (outcome, next(iter(limit)) in words) == ("fail", True)
    first = next(path for path in project.cassettes() if path.name.startswith("seed0-"))
    planted = {"at": "2020-01-01T00:00:00+00:00", "model": "old"}
    edit_cassette(first, lambda m: m["calls"][0].update(planted), reseal=True)
    assert re.search("Model changed: .*old", judged()[1])
    outcome, words = judged(max_age_days=30)
    assert (outcome, "2020-01-01" in words) == ("error", True)


def test_beating_a_baseline_that_forfeits_is_an_error(project, fake):
    fake.script = lambda request: Answer("No.")
    broken = model(fake.url, harness_config={"max_retries": 1})
    gate = {"candidate": "Random", "baseline": "Model", "margin": 0.3, "lookahead": 0}
    gate_file(project, RANDOM, broken, gate=gate)
    gate = verdict(project)
    assert (gate["verdict"], "forfeited 100.0%" in gate["summary"]) == ("error", True)


def test_a_gate_is_whole_in_exactly_one_shard(project):
    project.eval_file(SIMPLE, PATIENT, RANDOM, gate={"candidate": "Simple", "baseline": "Patient"})
    listings = [project.pytest("evals", "--co", "-q", f"--gin-shard={i}/3").text for i in (1, 2, 3)]
    assert sum("study.yaml::gate[Simple-vs-Patient]" in listing for listing in listings) == 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"gate": {"candidate": "Simpel", "baseline": "Random"}}, "Did you mean 'Simple'?"),
        ({"gate": {"candidate": "Simple"}}, "give one of `baseline_ref`, `baseline` and"),
        ({"gate": {"candidate": "Simple", "baseline": "Simple"}}, "with itself"),
        ({"gate": {"candidate": "Simple", "baseline": "Random", "margin": 10}}, "less than 0.5"),
        ({"gate": {"candidate": "Simple", "baseline": "Random"}, "opt_in": True}, "never skipped"),
        ({"gate": {"candidate": "Simple", "baseline_run": "march"}}, "`opponents`"),
    ],
)
def test_a_bad_gate_is_a_collection_error(project, keys, message):
    project.eval_file(SIMPLE, RANDOM, **keys)
    assert message in project.pytest("evals", expect=2).text


def test_a_gate_without_a_verdict_settles_nothing(project, fake):
    fake.script = lambda request: Answer("No.")
    broken = model(fake.url, harness_config={"max_retries": 1})
    gate = {"candidate": "Simple", "baseline": "Model", "lookahead": 0}
    gate_file(project, SIMPLE, broken, gate=gate)
    said = project.pytest("evals", "-v", expect=1).text
    results = project.results()
    (matchup,) = results["leaderboards"][0]["matchups"]
    assert (results["gates"][0]["verdict"], matchup["p_value"] < 0.05) == ("error", True)
    assert (results["gates"][0]["better"], matchup["better"]) == (None, None)
    for text in (said, (project.root / "reports/summary.md").read_text()):
        assert not re.search("Settled|Simple is better|ranks first", text)
    assert "Their gate does not show whether Simple or Model (fake) is better" in said
