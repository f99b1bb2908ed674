import json

import pytest

from gin_eval.fake_provider import Answer
from gin_eval.jobs.judge import read_score
from gin_eval.players.explanations import REQUEST_FOR_REASON, read_reason
from tests.project import SIMPLE, edit_cassette, model


def judge(fake, name="Judge"):
    return {key: value for key, value in model(fake.url, name).items() if key != "type"}


def asked(fake, name):
    return [request for request in fake.requests if request.model == name]


def reviews(project):
    return [path for path in project.cassettes() if path.name.startswith("judge-")]


def explained(project):
    return [move for game in project.games() for move in project.moves(game) if "reason" in move]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ('{"reason": "It is safe.", "action": {"type": "pass"}}', "It is safe."),
        ('<think>{"reason": "no"}</think>It is safe. ```json\n{"type": "pass"}```', "It is safe."),
        ('{"reason": 7, "action": {"type": "pass"}}', ""),
        ('Answer: {"type": "pass"}', ""),
    ],
)
def test_finding_the_reason(reply, reason):
    assert read_reason(reply) == reason


@pytest.mark.parametrize(
    "reply", ["", "4", '{"score": 6}', '{"score": true}', '{"score": 1} {"score": 5}']
)
def test_a_score_is_never_guessed(reply):
    assert read_score(reply, "stop").action is None


def test_reasons_and_scores_are_recorded_and_replay(project, fake):
    forms = ("text", "json_schema", "tool")
    players = [model(fake.url, form, reply_format=form) for form in forms]
    keys = {"opponents": [SIMPLE], "defaults": {"explain": True}, "mirror": False}
    project.eval_file(*players, judge=judge(fake), **keys)
    project.pytest("evals")
    recorded, moves = project.repeatable(), explained(project)
    assert len(moves) == len(asked(fake, "Judge")) == sum(len(asked(fake, f)) for f in forms)
    assert list(asked(fake, "tool")[0].schema["properties"]) == ["reason", "action"]
    assert all(move["judge"]["label"] == "model-labelled" for move in moves)
    assert {claim["true"] for move in moves for claim in move["claims"]} == {True}

    results, rows = project.results(), project.rows()
    scores = [rows[form]["metrics"]["judge_score"]["total"] for form in forms]
    assert sum(scores) == sum(move["judge"]["score"] for move in moves)
    assert rows["text"]["metrics"]["reasons_given"]["value"] == 1
    assert rows["Simple"]["metrics"]["reasons_given"]["value"] is None
    judging = results["leaderboards"][0]["judge"]
    assert judging["cost_usd"] > 0 and results["run"]["games_live"] == 3
    spent = judging["cost_usd"] + sum(row["cost_usd"] for row in rows.values())
    assert results["run"]["new_spending_usd"] == pytest.approx(spent)
    assert "Judged by Judge (fake)" in (project.root / "reports/report.html").read_text()

    fake.stop()
    project.pytest("evals", "--gin-offline")
    assert project.repeatable() == recorded and explained(project) == moves
    verified = project.cli("cassettes", "verify").text
    assert "6 cassettes are sound" in verified and results["digest"] in verified
    assert "0 recordings not asked for" in project.cli("cassettes", "prune").text

    project.eval_file(*players, **keys)
    edit_cassette(reviews(project)[0], lambda recording: recording["calls"].pop())
    assert "5 cassettes are sound; 1" in project.cli("cassettes", "verify", expect=1).text
    project.cli("cassettes", "prune", "--delete")
    assert len(project.cassettes()) == 3 and not reviews(project)


def test_a_judge_comes_later_and_its_outage_loses_nothing(project, fake):
    players = model(fake.url, explain=True), SIMPLE
    project.eval_file(*players, mirror=False)
    project.pytest("evals")
    played, calls = project.play(), len(fake.requests)

    project.eval_file(*players, mirror=False, judge=judge(fake))
    assert "Judge (judge)" in project.cli("check", "--call").text
    del fake.requests[calls:]
    estimate = project.pytest("evals", "--gin-estimate", expect=None).text
    assert "1 seat is still to be judged" in estimate
    assert "replies are not recorded" in project.pytest("evals", "--gin-offline", expect=1).text

    fake.script = lambda _: Answer(status=401) if len(asked(fake, "Judge")) == 3 else None
    assert "Judge (judge) could not go on" in project.pytest("evals", expect=1).text
    assert project.play() == played and not project.rows()["Model"]["failures"]
    assert "not all judged" in project.results()["run"]["warnings"][0]
    assert len(project.journals()) == 1

    fake.script = lambda _: Answer("No idea.") if len(asked(fake, "Judge")) == 4 else None
    project.pytest("evals")
    assert len(asked(fake, "Model")) == calls
    assert len(asked(fake, "Judge")) == calls + 1  # Only the refused call was made again.
    scored = project.rows()["Model"]["metrics"]["reasons_scored"]
    assert (scored["total"], scored["opportunities"]) == (calls - 1, calls)
    assert explained(project)[2]["judge"]["score"] is None


def test_the_budget_stops_a_judge(project, fake):
    dear = judge(fake) | {"price": {"input_per_million": 1000, "output_per_million": 1000}}
    project.eval_file(model(fake.url, explain=True), SIMPLE, mirror=False, judge=dear)
    assert "budget of $0.5" in project.pytest("evals", "--gin-budget=0.5", expect=1).text
    assert len(asked(fake, "Judge")) == 1 and len(project.games()) == 1


def test_an_unfinished_game_is_not_judged(project, fake):
    fake.script = lambda _: Answer(status=401)
    project.eval_file(model(fake.url, explain=True), SIMPLE, judge=judge(fake))
    project.pytest("evals", expect=1)
    assert not asked(fake, "Judge")


def test_a_gate_is_judged_after_its_verdict_which_no_judge_changes(project, fake):
    gate = {"candidate": "Model", "baseline": "Simple"}
    players = model(fake.url, explain=True), SIMPLE
    project.eval_file(*players, rules={"max_hands": 1}, gate=gate, judge=judge(fake))
    fake.script = lambda request: Answer(status=401) if request.model == "Judge" else None
    project.pytest("evals", expect=1)
    gates, fake.script = project.results()["gates"], None
    assert gates[0]["verdict"] == "inconclusive" and not reviews(project)
    project.pytest("evals", expect=1)
    assert project.results()["gates"] == gates
    assert all("judge" in move for move in explained(project)) and len(reviews(project)) == 2


def test_a_game_in_two_files_keeps_its_scores(project, fake):
    players = model(fake.url, explain=True), SIMPLE
    project.eval_file(*players, file="evals/b.yaml", mirror=False)
    project.eval_file(*players, file="evals/a.yaml", mirror=False, judge=judge(fake))
    project.pytest("evals")
    assert project.results()["leaderboards"][0]["judge"]["calls"] == len(asked(fake, "Judge"))
    assert all("judge" in move for move in explained(project))


def test_an_export_has_the_prompts_of_a_model_without_explain(project, fake):
    project.eval_file(model(fake.url, explain=True), SIMPLE, mirror=False)
    project.pytest("evals")
    project.cli("export", "chat", "--player", "Model", "--validation", "0")
    lines = (project.root / "reports/export/train.jsonl").read_text().splitlines()
    for line, request in zip(lines, fake.requests, strict=True):
        system, turn, _ = json.loads(line)["messages"]
        assert system == request.messages[0]
        assert f"{turn['content']}\n\n{REQUEST_FOR_REASON}" == request.prompt


def test_a_judge_needs_reasons_and_a_study_has_one(project, fake):
    project.eval_file(model(fake.url), SIMPLE, judge=judge(fake))
    assert "nothing to judge" in project.pytest("evals", expect=2).text
    players = model(fake.url, explain=True), SIMPLE
    project.eval_file(*players, judge=judge(fake))
    project.eval_file(*players, file="evals/other.yaml", judge=judge(fake, "Other"))
    assert "has another judge" in project.pytest("evals", expect=2).text
    assert not fake.requests
