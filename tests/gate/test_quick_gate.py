"""The gate on positions, through pytest. A wide margin on Rock Paper Scissors keeps it quick."""

from xml.etree import ElementTree

import pytest
import yaml

from gin_eval.fake_provider import Answer
from gin_eval.results.gate import GateResult
from tests.gate.test_gate import always, verdict
from tests.positions.test_runs import EXPERT, answers, positions_file, rows
from tests.project import RANDOM, edit_cassette, model

QUICK = {"evidence": "positions", "margin_points": 0.4, "margin_given_up": 0.1, "lookahead": 0}
ROCK = {"type": "bot", "name": "Rock", "bot": "constant", "options": {"move": "rock"}}


def gate_file(project, *players, count=200, keys=None, **gate):
    sides = {"candidate": players[0]["name"]}
    if "baseline_run" not in gate:
        sides["baseline"] = players[1]["name"]
    positions_file(project, *players, count=count, gate=QUICK | sides | gate, **keys or {})


def test_a_pass_is_the_same_offline_and_a_second_candidate_reuses_the_baseline(project, fake):
    fake.script = always("rock")
    gate_file(project, model(fake.url, "New"), model(fake.url, "Current"))
    gate = verdict(project, "--junitxml=junit.xml")
    assert (gate["verdict"], gate["evidence"], gate["positions_used"]) == ("pass", "positions", 50)
    assert gate["summary"].startswith("New is not worse than Current by the margin.")
    assert "the margin is 0.4)" in dict(gate["lines"])["Points lost"]
    assert fake.stats()["models"] == {"New": 50, "Current": 50}
    assert {name: row["answered"] for name, row in rows(project).items()} == {
        "New": 50,
        "Current": 50,
    }
    found = ElementTree.parse(project.root / "junit.xml").iter("property")
    properties = {each.get("name"): each.get("value") for each in found}
    assert (properties["positions_used"], float(properties["difference"])) == ("50", 0)
    assert float(properties["difference_low"]) < 0 < float(properties["difference_high"])
    assert verdict(project, "--gin-offline") == gate
    project.cli("report")
    assert project.results()["gates"] == [gate]

    gate_file(project, model(fake.url, "Newer"), model(fake.url, "Current"))
    assert verdict(project)["verdict"] == "pass"
    assert fake.stats()["models"] == {"New": 50, "Current": 50, "Newer": 50}


def test_a_fail_names_the_skills_and_the_worst_answers_at_any_n(project):
    gate_file(project, RANDOM, EXPERT, margin_points=0.1)
    gate = verdict(project)
    assert gate["summary"].startswith("Random is worse than Expert.")
    assert 0 < gate["difference_interval"][0] < gate["difference"]
    # A tiny beta keeps it going until single skills can be told apart.
    gate_file(project, ROCK, EXPERT, count=100, margin_points=0.001, beta=1e-9)
    gate = verdict(project)
    assert all(change["candidate"] < change["baseline"] for change in gate["changed_skills"])
    assert '"Beats a constant throw" fell from 100%' in gate["summary"]
    (pair,) = project.results()["positions"][0]["differences"]
    claimed = [[change["baseline"], change["candidate"]] for change in gate["changed_skills"]]
    assert [gap["shares"] for gap in pair["skills"]] == claimed
    by_position = {answer["position"]: answer for answer in answers(project, player="Rock")}
    baseline = {answer["position"]: answer["loss"] for answer in answers(project, player="Expert")}
    worse = {name for name, answer in by_position.items() if answer["loss"] > baseline[name]}
    assert {worst["position"] for worst in gate["worst_answers"]} == worse
    for worst in gate["worst_answers"][:5]:
        assert worst["loss"] == by_position[worst["position"]]["loss"] == 2
        assert worst["baseline_loss"] == 0
    project.spawn("evals", "-n", 2, expect=1)
    assert project.results()["gates"] == [gate]


def test_requiring_better_fails_an_equal_candidate_and_passes_a_better_one(project):
    for baseline, expected in ((EXPERT | {"name": "Twin"}, "fail"), (RANDOM, "pass")):
        gate_file(project, EXPERT, baseline, require="better", margin_points=0.2)
        gate = verdict(project)
        assert gate["verdict"] == expected
        assert f"better than {baseline['name']}" in gate["headline"]


def test_other_players_answer_all_and_seeds_are_ordinary_cases(project):
    gate_file(project, EXPERT, RANDOM, ROCK, count=120, keys={"seeds": [1]})
    said = project.cli("check").text
    assert "6 cases and a gate on up to 120 positions" in said
    assert verdict(project)["positions_used"] == rows(project)["Expert"]["answered"] == 50
    assert rows(project)["Rock"]["answered"] == 120
    assert len(project.games()) == 6


def test_a_hundred_calls_are_in_flight_by_default(project, fake):
    def hold_until_all_are_sent(request):
        return Answer(delay=5 if len(fake.requests) <= 100 else 0)

    fake.script = hold_until_all_are_sent
    gate = {"candidate": "Model", "baseline": "Expert", "evidence": "positions"}
    player = model(fake.url, llm_config={"max_tokens": 100})
    positions_file(project, player, EXPERT, count=2500, gate=gate)
    said = project.pytest("evals", "--gin-estimate").text
    assert "of the 2,500 positions" in said and "up to 150 positions more" in said
    gate = verdict(project)
    assert (gate["verdict"], gate["settings"]["margin_points"]) == ("fail", 0.1)
    assert fake.stats()["peak_in_flight"] == 100
    assert len(fake.requests) <= gate["positions_used"] + 150


def test_too_few_positions_a_spent_budget_and_a_missing_recording_never_pass(project, fake):
    fake.script = always("rock")
    gate_file(project, model(fake.url), ROCK, count=20, margin_points=0.1)
    assert "may be too few to decide" in project.pytest("evals", "--gin-estimate").text
    assert verdict(project, "--gin-offline")["verdict"] == "error"
    gate = verdict(project, "--gin-budget", 0.001)
    assert (gate["verdict"], gate["positions_used"]) == ("inconclusive", 0)
    assert "budget" in gate["summary"]
    gate = verdict(project)
    assert (gate["verdict"], len(fake.requests)) == ("inconclusive", 20)
    assert "raise `count`" in gate["summary"]


def test_limits_and_changed_models(project, fake):
    def script(request):
        if "Round: 11\n" in request.prompt and len(request.messages) == 2:
            return Answer("Hmm.", delay=0.01, model="older")
        return Answer('{"move": "rock"}', delay=0.01)

    fake.script = script
    ensemble = {"type": "ensemble", "name": "Model", "members": [model(fake.url, "A"), ROCK]}
    gate_file(project, ensemble, ROCK, max_failed_replies=0.5, max_cost_per_game_usd=10)
    gate = verdict(project)
    assert gate["verdict"] == "pass"
    assert gate["warnings"] == ["The model reported for Model changed: A, then older."]
    a_decision = rows(project)["Model"]["cost_usd"] / gate["positions_used"]
    limits = {"max_failed_replies": 0, "max_latency_ms": 1, "max_cost_per_game_usd": 5 * a_decision}
    for key, limit in limits.items():
        gate_file(project, ensemble, ROCK, **{key: limit})
        gate = verdict(project, "--gin-offline")
        assert gate["verdict"] == "fail"
        assert dict(gate["lines"])["Cause"].startswith(f"Model is over {key}")

    def age(metadata):
        metadata["calls"][0]["at"] = "2020-01-01T00:00:00+00:00"

    edit_cassette(project.cassettes()[0], age, reseal=True)
    gate_file(project, ensemble, ROCK, max_age_days=30)
    gate = verdict(project)
    assert (gate["verdict"], gate["first_recorded"]) == ("error", "2020-01-01")


def test_a_baseline_that_gives_up_is_an_error(project, fake):
    fake.script = lambda request: Answer("Hmm.")
    gate_file(project, EXPERT, model(fake.url), count=5)
    gate = verdict(project)
    assert gate["verdict"] == "error"
    assert "forfeited 100.0% of its decisions" in gate["summary"]


def test_an_earlier_run_is_the_baseline_and_is_never_bought(project, fake):
    fake.script = always("rock")
    newer = model(fake.url, served_as="openai/newer")
    gate_file(project, newer, baseline_run="before")
    assert "holds nothing of Model" in verdict(project)["summary"]

    positions_file(project, model(fake.url, served_as="openai/older"), count=45)
    project.pytest("evals", "--gin-run", "before")
    gate_file(project, newer, baseline_run="before", lookahead=3)
    gate = verdict(project)
    assert (gate["verdict"], gate["positions_used"]) == ("pass", 45)
    assert "older, then newer" in " ".join(gate["warnings"])
    assert fake.stats()["models"] == {"older": 45, "newer": 50}
    assert "baseline" in project.cli("cassettes", "prune", "--run", "before", expect=1).text
    own_run = verdict(project, "--gin-run", "before", reports="reports/before")
    assert own_run["verdict"] == "error"

    positions_file(project, model(fake.url, served_as="openai/other"), count=2)
    project.pytest("evals", "--gin-run", "before")
    gate_file(project, newer, baseline_run="before")
    assert "the baseline is unclear" in verdict(project)["summary"]


def test_a_result_from_before_positions_still_opens(project):
    gate = {"candidate": "Expert", "baseline": "Random"}
    project.eval_file(EXPERT, RANDOM, rules={"max_hands": 1}, gate=gate)
    gate = verdict(project)
    assert (gate["evidence"], gate["positions_used"], gate["pairs_used"]) == ("games", 0, 1)
    new = ["evidence", "positions_used", "difference", "difference_interval", "changed_skills"]
    old = {key: value for key, value in gate.items() if key not in [*new, "worst_answers"]}
    old["settings"] = {
        k: v for k, v in gate["settings"].items() if k not in (*new, "margin_points")
    }
    assert GateResult(**old) == GateResult(**gate)


@pytest.mark.parametrize(
    ("gate", "without", "problem"),
    [
        ({"margin": 0.1}, None, "gate.margin: a gate on positions takes `margin_points`"),
        ({"evidence": "games", "margin_points": 0.1}, None, "a gate on games takes `margin`"),
        ({"evidence": "games"}, "seeds", "needs `seeds`. Or add `evidence: positions`"),
        ({}, "positions", "gate.evidence: this needs `positions`"),
        ({"evidence": "position"}, None, "'games' or 'positions'"),
        ({"margin_points": 0}, None, "gate.margin_points: should be greater than 0"),
        ({"baseline": "Expert"}, None, "compared with itself"),
        ({"baseline": None, "baseline_run": "before"}, None, "needs a model as the candidate"),
    ],
)
def test_bad_gates_are_refused(project, gate, without, problem):
    gate = {"candidate": "Expert", "baseline": "Random", "evidence": "positions"} | gate
    fields = {"game": "rps", "players": [EXPERT, RANDOM], "gate": gate}
    fields |= {"seeds": [1], "positions": {"count": 50}}
    fields.pop(without, None)
    project.write("evals/study.yaml", yaml.safe_dump(fields))
    assert problem in project.cli("check", expect=1).text
