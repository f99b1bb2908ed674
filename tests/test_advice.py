"""Each next step that gin-eval advises is followed here, and must work."""

import re
import shlex
import shutil

import pytest
import yaml

from gin_eval.fake_provider import Answer
from tests.gate.test_gate import always, gate_file, verdict
from tests.positions.test_runs import EXPERT, positions_file
from tests.project import PATIENT, RANDOM, SIMPLE, Project, model

ROCK = {"type": "bot", "name": "Rock", "bot": "constant", "options": {"move": "rock"}}


def number_in(text, pattern):
    return int(re.search(pattern.replace("N", r"([\d,]+)"), text)[1].replace(",", ""))


def everything_said(project, run):
    return run.text + (project.root / "reports/summary.md").read_text()


def test_an_inconclusive_gate_on_games_decides_with_the_seeds_that_it_asks_for(project):
    gate = {"candidate": "Patient", "baseline": "Simple", "margin": 0.25}
    gate_file(project, PATIENT, SIMPLE, gate=gate, seeds=range(3))
    said = everything_said(project, project.pytest("evals", "-v", expect=1))
    assert "Gate INCONCLUSIVE" in said and " adaptive" not in said
    seeds = number_in(said, "add seeds, to about N in all")
    gate_file(project, PATIENT, SIMPLE, gate=gate, seeds=range(seeds))
    assert verdict(project)["verdict"] in ("pass", "fail")


def test_an_inconclusive_quick_gate_decides_with_the_count_that_it_asks_for(project, fake):
    fake.script = always("rock")
    gate = {"candidate": "Model", "baseline": "Rock", "evidence": "positions", "lookahead": 0}
    gate |= {"margin_points": 0.3, "margin_given_up": 0.03}
    positions_file(project, model(fake.url), ROCK, count=30, gate=gate)
    said = everything_said(project, project.pytest("evals", "-v", expect=1))
    assert "Gate INCONCLUSIVE" in said and " adaptive" not in said
    count = number_in(said, "raise `count`, to N or more")
    positions_file(project, model(fake.url), ROCK, count=count, gate=gate)
    gate = verdict(project)
    assert (gate["verdict"], gate["positions_used"]) == ("pass", len(fake.requests))


def test_the_adaptive_schedule_is_advised_only_where_it_is_accepted(project, fake):
    players = [model(fake.url), RANDOM]
    keys = {"game": "rps", "rules": {"max_rounds": 3}, "seeds": range(6)}
    project.eval_file(*players, **keys)
    assert "schedule: adaptive" in everything_said(project, project.pytest("evals", "-v"))
    project.eval_file(*players, schedule="adaptive", **keys)
    project.cli("check")

    sweep = {"temperature": [0.5, 1]}
    project.eval_file(*players, sweep=sweep, **keys)
    said = everything_said(project, project.pytest("evals", "-v"))
    assert "add seeds" in said and " adaptive" not in said
    project.eval_file(*players, sweep=sweep, **keys | {"seeds": range(7)})
    project.pytest("evals")


@pytest.mark.parametrize("flaw", ["cannot fail", "no such run", "baseline gives up"])
def test_an_error_that_no_rerun_cures_advises_none(project, fake, flaw):
    fake.script = lambda request: Answer("No.")
    player = model(fake.url, harness_config={"max_retries": 1})
    gate = {"candidate": "Expert", "baseline": "Model", "evidence": "positions", "lookahead": 0}
    if flaw == "no such run":
        gate |= {"candidate": "Model", "baseline": None, "baseline_run": "march"}
    rules = {"max_rounds": 10} if flaw == "cannot fail" else {}
    positions_file(project, player, EXPERT, count=5, gate=gate, rules=rules)
    said = everything_said(project, project.pytest("evals", expect=1))
    assert "Gate ERROR" in said
    assert not re.search("To go on|resumes|again\\b", said)
    assert project.results()["run"]["continue_command"] is None


def test_an_error_that_a_rerun_cures_advises_it(project, fake):
    fake.script = lambda request: Answer(status=503)
    gate = {"candidate": "Model", "baseline": "Rock", "evidence": "positions", "lookahead": 0}
    gate |= {"margin_points": 0.4, "margin_given_up": 0.1}
    player = model(fake.url, limits={"outage_seconds": 0})
    positions_file(project, player, ROCK, count=100, gate=gate)
    said = project.pytest("evals", expect=1).text
    command = project.results()["run"]["continue_command"]
    assert "Gate ERROR" in said and command in said
    fake.script = always("rock")
    assert "Gate PASS" in project.pytest(*shlex.split(command)[1:]).text


def test_a_head_to_head_gate_in_rock_paper_scissors_points_to_one_that_works(project):
    gate = {"candidate": "Random", "baseline": "Expert", "margin": 0.2}
    path = project.eval_file(RANDOM, EXPERT, game="rps", rules={}, gate=gate)
    advice = verdict(project)["summary"]
    in_gate, gone_from_gate, in_file, gone_from_file = re.findall("`(.*?)`", advice)
    fields = yaml.safe_load(path.read_text())
    del fields["gate"][gone_from_gate], fields[gone_from_file]
    fields["gate"] |= yaml.safe_load(in_gate)
    path.write_text(yaml.safe_dump(fields | yaml.safe_load(in_file)))
    assert verdict(project)["verdict"] == "fail"


def test_a_finished_shard_says_how_to_merge_and_that_buys_nothing(project, fake, tmp_path):
    other = Project(tmp_path / "other")
    for number, shard in enumerate((project, other), start=1):
        shard.eval_file(model(fake.url), SIMPLE, seeds=range(4))
        said = shard.pytest("evals", f"--gin-shard={number}/2").text
        command = shard.results()["run"]["continue_command"]
        assert f"Shard {number}/2 is finished. Copy every shard's cassettes" in said
        assert command in said
    fake.requests.clear()
    project.pytest(*shlex.split(command)[1:], expect=1)  # Too early.
    shutil.copytree(other.root / "cassettes", project.root / "cassettes", dirs_exist_ok=True)
    project.pytest(*shlex.split(command)[1:])
    assert (len(project.games()), project.results()["run"]["continue_command"]) == (8, None)
    assert not fake.requests


def test_an_undecided_comparison_on_positions_says_how_many_more_settle_it(project):
    players = [EXPERT, EXPERT | {"name": "Careless", "noise": 0.06}]
    positions_file(project, *players, count=50)
    more = number_in(project.pytest("evals").text, "About N more positions")
    assert project.results()["positions"][0]["leader"] is None
    positions_file(project, *players, count=50 + more)
    assert "more positions" not in project.pytest("evals").text
    assert project.results()["positions"][0]["leader"] == "Expert"
