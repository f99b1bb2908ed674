"""What a run says in the terminal, in summary.md and in JUnit."""

import json
import re
import shlex
from itertools import dropwhile
from xml.etree import ElementTree

import pytest

from gin_eval.cassettes.store import CassetteStore
from gin_eval.cli.play import _report_command
from gin_eval.evalfile.study import load_study
from gin_eval.fake_provider import Answer
from tests.project import SIMPLE, model

ROCK = {"type": "bot", "name": "Rock", "bot": "constant"}
CYCLE = {"type": "bot", "name": "Cycle", "bot": "cycle"}
EXPERT = {"type": "bot", "name": "Expert", "bot": "expert"}
RANDOM = {"type": "bot", "name": "Random", "bot": "random"}
WHOLE_HAND = {"max_hands": 1}
DEAR = {"input_per_million": 1000, "output_per_million": 0}


def rps(project, *players, **keys):
    project.eval_file(*players, game="rps", rules={"max_rounds": 4, "target_wins": 4}, **keys)


def positions(project, *players, count=50, **keys):
    fields = {"game": "rps", "players": players, "positions": {"count": count}, **keys}
    project.write("evals/study.yaml", json.dumps(fields))


def ours(run):
    """The lines of the section, without its rule and pytest's last line."""
    return run.output.partition("= gin-eval =")[2].splitlines()[1:-1]


def summary(project, reports="reports"):
    return (project.root / reports / "summary.md").read_text()


def junit(project):
    found = ElementTree.parse(project.root / "junit.xml").iter("property")
    return {each.get("name"): each.get("value") for each in found}


def test_there_is_one_table_by_default_more_with_v_and_none_with_q(project):
    rps(project, EXPERT, ROCK, CYCLE, seeds=range(3))
    usual = project.pytest("evals", "--junitxml=junit.xml")
    assert usual.text.count("95% interval") == 1
    assert re.search(r"Expert .* 1500 +anchor", usual.output)
    assert re.search(r"spent \$0: \d+ games between bots\. Report: reports/report.html", usual.text)
    assert "Elo" not in usual.text and "Elo" in project.pytest("evals", "-v").text
    assert junit(project)["games"] == "2"
    assert "| Expert |" in summary(project)
    quiet = project.pytest("evals", "-q")
    assert len(ours(quiet)) <= 4 and "Rating" not in quiet.text


@pytest.mark.parametrize("args", [[], ["--tb=no"]])
def test_one_cause_is_printed_once_but_every_case_keeps_it(project, fake, monkeypatch, args):
    monkeypatch.setenv("CI", "true")  # There pytest's short summary repeats each message whole.
    project.write("conftest.py", SPY)
    rps(project, model(fake.url), ROCK, seeds=range(5))
    run = project.pytest("evals", "--gin-offline", "--junitxml=junit.xml", *args, expect=1)
    assert run.text.count("No recording at") == run.text.count("FAILED") == 1
    assert "5 failed" in run.text and "Another plugin sees 5" in run.text
    failures = list(ElementTree.parse(project.root / "junit.xml").iter("failure"))
    assert len({failure.text for failure in failures}) == 5


SPY = """
def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"Another plugin sees {len(terminalreporter.stats['failed'])}")
"""


def test_two_causes_are_both_printed(project, fake):
    fake.script = lambda request: Answer(status={"A": 401, "B": 404}[request.model])
    rps(project, model(fake.url, "A"), model(fake.url, "B"), opponents=[ROCK], seeds=range(3))
    said = project.pytest("evals", expect=1).text
    assert said.count("Check the API key") == said.count("Check `model`") == 1
    assert said.count("2 more cases failed alike") == 2


def test_an_opt_in_file_is_one_skipped_case_and_a_begun_one_is_named_to_go_on(project, fake):
    rps(project, model(fake.url), ROCK, seeds=range(30), opt_in=True)
    said = project.pytest("evals").text
    assert "1 skipped" in said and "Not played: evals/study.yaml" in said
    project.pytest("evals/study.yaml", "-k", "seed29")
    said = project.pytest("evals").text
    assert "1 passed, 1 skipped" in said and "run: pytest evals evals/study.yaml" in said


def test_a_cut_run_says_what_is_missing_and_its_commands_work(project, fake):
    players = model(fake.url, "A", price=DEAR), model(fake.url, "B", price=DEAR)
    rps(project, ROCK, CYCLE, *players, seeds=[1, 2])
    folders = [project.root / "evals", f"--gin-cassettes={project.root / 'kept'}"]
    said = project.pytest(*folders, "--gin-budget=0.01", expect=1).text
    run, games = project.results()["run"], project.games()
    assert (run["missing_players"], run["unplayed_matchups"]) == (["A", "B"], 5)
    assert "A and B have no results yet" in said
    assert said.count("is spent") == said.count("too small") == said.count("To go on") == 1
    assert f"To go on, run: {run['continue_command']}" in said
    assert "--gin-budget=0.01" in run["continue_command"]
    assert run["continue_command"] in summary(project)

    fake.requests.clear()
    project.pytest(*shlex.split(run["replay_command"])[1:])
    assert project.games() == games and not fake.requests
    project.pytest(*folders, "--gin-offline", "--gin-budget=3", expect=1)
    offline = project.results()["run"]
    assert offline["continue_command"] == "pytest evals --gin-cassettes=kept --gin-budget=3"
    assert "No recording at kept/default/" in offline["left_out"][0]["reason"]
    assert str(project.root) not in json.dumps([run, offline])


def test_a_selection_is_replayed_as_it_was_selected(project):
    rps(project, ROCK, CYCLE, EXPERT)
    project.pytest("evals", "-k", "not Expert")
    games = project.games()
    project.pytest(*shlex.split(project.results()["run"]["replay_command"])[1:])
    assert project.games() == games


def test_a_warning_is_printed_once(project, fake):
    rps(project, model(fake.url, price=None), model(fake.url, "Gone", frozen=True), ROCK)
    said = project.pytest("evals").text
    assert said.count("Gone is frozen, but nothing") == 1
    assert "spent an unknown sum: 2 games played live" in said


def test_a_failed_gate_comes_last_with_its_margin_and_what_to_do(project, fake):
    fake.script = lambda request: Answer("no move")
    gate = {"candidate": "@all|<b>", "baseline": "Simple", "margin": 0.3, "lookahead": 0}
    candidate = model(fake.url, "@all|<b>", "openai/m", harness_config={"max_retries": 1})
    project.eval_file(candidate, SIMPLE, rules=WHOLE_HAND, seeds=range(40), gate=gate)
    run = project.pytest("evals", "--junitxml=junit.xml", expect=1)
    verdict, *lines = dropwhile(lambda line: not line.startswith("Gate "), ours(run))
    assert verdict.startswith("Gate FAIL") and run.text.count("is worse than Simple") == 1
    assert all(line.startswith("  ") for line in lines)
    assert re.search(
        "margin is 30 points.* Next Read in the report", " ".join(" ".join(lines).split())
    )
    numbers, text = junit(project), summary(project)
    assert float(numbers["score_low"]) <= float(numbers["score"]) <= float(numbers["score_high"])
    share = float(numbers["candidate_score"])
    assert share == pytest.approx(1 - float(numbers["baseline_score"])) and share < 0.5
    assert re.search(rf"Games won:\*\* {float(numbers['score']):.1%}", text)
    assert "| Failed replies | 100.0% | n/a |" in text
    assert not re.search(r"@all|<b>|\]\(", text)
    # The leaderboard would give these games a second interval.
    assert "Matchup" not in project.pytest("evals", "-v", expect=1).text
    project.pytest("evals", "--gin-partial", "--gin-run=empty", expect=1)


def test_the_summary_sets_a_candidate_beside_its_earlier_run(project, fake):
    fake.script = lambda request: Answer('{"move": "paper"}')
    positions(project, model(fake.url))
    assert "50 answers asked live" in project.pytest("evals", "--gin-run=before").text
    assert "50 answers replayed" in project.pytest("evals", "--gin-run=before").text
    fake.script = lambda request: Answer("no move")
    project.write("evals/system.txt", "Throw ``` anything.")
    gate = {"candidate": "Model", "baseline_run": "before", "evidence": "positions"}
    positions(project, model(fake.url, prompts={"system": "system.txt"}), gate=gate)
    project.pytest("evals", expect=1)
    text = summary(project)
    assert "| Model | Its run before |" in text
    assert "| Failed replies | 100.0% | 0.0% |" in text
    assert re.search(r"\| Cost \| \$|\| Cost \| &#36;", text) and "| Mean latency |" in text
    assert "| Skill |" in text and "gave up" in text and "](" not in text
    assert re.search(r"````diff\n.*\+ system: Throw ``` anything.*````", text, re.DOTALL)


def test_a_gate_on_games_has_its_earlier_run_beside_it(project, fake):
    files = {"opponents": [SIMPLE], "rules": WHOLE_HAND}
    project.eval_file(model(fake.url), **files)
    project.pytest("evals", "--gin-run=before")
    before = project.results("reports/before")["leaderboards"][0]["rows"]
    fake.script = lambda request: Answer("no move")
    gate = {"candidate": "Model", "baseline_run": "before"}
    project.eval_file(model(fake.url), gate=gate, **files)
    project.pytest("evals", "--junitxml=junit.xml", expect=1)
    numbers = junit(project)
    assert float(numbers["baseline_cost_usd"]) == sum(row["cost_usd"] for row in before)
    assert "| Failed replies | 100.0% | 0.0% |" in summary(project)


def test_a_graded_gate_on_games_lists_the_worst_moves(project):
    gate = {"candidate": "Random", "baseline": "Simple"}
    project.eval_file(RANDOM, SIMPLE, rules=WHOLE_HAND, gate=gate)
    project.pytest("evals", "--gin-grade", expect=1)
    worst = project.rows()["Random"]["grades"]["worst"][0]
    assert f"`viewer.html#game={worst['id']}&move={worst['move']}`" in summary(project)


def test_positions_alone_are_exported_and_counted(project):
    positions(project, EXPERT, RANDOM, count=4)
    assert "8 answers by bots" in project.pytest("evals").text
    assert "positions.csv: 8 rows" in project.cli("export", "csv").text
    assert "counts 4 positions" in project.cli("report").text


def test_the_command_after_a_game_by_hand_leaves_out_unrecorded_positions(project, fake):
    positions(project, {"type": "human", "name": "Me"}, model(fake.url), count=2)
    path = project.root / "evals/study.yaml"
    file = load_study({path: "evals/study.yaml"}).files[path]
    command = _report_command(
        file, file.players[0].spec, CassetteStore(project.root / "c", "default")
    )
    assert "-k Me" in command
