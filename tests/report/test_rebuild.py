"""`gin-eval report`."""

import json
import shutil

import pytest

from tests.project import PATIENT, RANDOM, SIMPLE


@pytest.fixture(autouse=True)
def darts():
    """These tests play the real games."""


@pytest.fixture
def reports(project):
    project.eval_file(SIMPLE, RANDOM, seeds=(1, 2))
    project.pytest("evals")
    return project.root / "reports"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_writes_what_the_run_wrote_and_keeps_its_gate_and_cases(project):
    gate = {"candidate": "Patient", "baseline": "Simple"}
    project.eval_file(PATIENT, SIMPLE, seeds=(1, 2), rules={"max_hands": 1}, gate=gate)
    project.pytest("evals", expect=1)
    reports = project.root / "reports"
    before = contents(reports)
    page = (reports / "report.html").read_text()
    assert "Gate INCONCLUSIVE" in page

    (reports / "report.html").write_text(page.replace("Gate INCONCLUSIVE", "Stale", 1))
    (reports / "viewer.html").unlink()
    (reports / "summary.md").unlink()
    for folder in (reports / "viewer", project.root / "evals"):
        shutil.rmtree(folder)
    project.cli("report")
    assert contents(reports) == before


@pytest.mark.parametrize("evidence", [None, "positions"])
def test_the_summary_is_rebuilt_byte_for_byte(project, evidence):
    keys = {"positions": {"count": 50}, "rules": {}}
    if evidence:
        keys["gate"] = {"candidate": "Random", "baseline": "Simple", "evidence": evidence}
    path = project.eval_file(SIMPLE, RANDOM, **keys)
    if evidence:
        path.write_text(path.read_text().replace("seeds:\n- 1\n", ""))
    project.pytest("evals", expect=1 if evidence else 0)
    summary = project.root / "reports/summary.md"
    written = summary.read_bytes()
    assert b"Points lost" in written and (b"worst moves" if evidence else b"Rating") in written
    summary.write_text("Stale")
    project.cli("report")
    assert summary.read_bytes() == written


def test_games_alone_give_the_same_leaderboard_and_say_what_is_unknown(project, reports):
    (project.root / "sent").mkdir()
    shutil.copy(reports / "games.jsonl", project.root / "sent")
    assert "from games.jsonl alone" in project.cli("report", "--reports", "sent").text
    (board,) = project.results()["leaderboards"]
    # Only the eval file says whether it would accept an adaptive schedule.
    assert project.results("sent")["leaderboards"] == [board | {"may_adapt": False}]
    assert "from games.jsonl alone" in (project.root / "sent/report.html").read_text()


def test_a_named_run_is_rebuilt_in_its_own_folder(project):
    project.eval_file(SIMPLE, RANDOM)
    project.pytest("evals", "--gin-run=second")
    page = project.root / "reports/second/report.html"
    page.unlink()
    project.cli("report", "--run=second")
    assert "Simple" in page.read_text()


def test_edited_games_are_counted_afresh_with_one_warning(project, reports):
    lines = (reports / "games.jsonl").read_text().splitlines(keepends=True)
    (reports / "games.jsonl").write_text("".join(lines[:2]))
    project.cli("report")
    run = project.cli("report")
    assert run.text.count("games.jsonl has changed since the run") == 1
    assert project.rows()["Simple"]["games"] == 2


def test_a_warning_that_the_games_now_give_joins_the_earlier_ones(project, reports):
    results, games = project.results(), project.games()
    results["run"]["warnings"] = ["Earlier."]
    (reports / "results.json").write_text(json.dumps(results))
    games[0]["seats"][0] |= {"calls": 2, "reported_models": ["m-1", "m-2"]}
    (reports / "games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games))
    for _ in range(2):
        project.cli("report")
        earlier, new = project.results()["run"]["warnings"]
        assert earlier == "Earlier."
        assert "m-1 and m-2" in new


def test_a_damaged_script_of_the_viewer_is_written_again(project, reports):
    before = contents(reports / "viewer")
    min(before).write_text("damaged")
    project.cli("report")
    assert contents(reports / "viewer") == before


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [("games.jsonl", '{"id": ', "games.jsonl"), ("results.json", "[]", "Or remove it")],
)
def test_a_damaged_file_changes_nothing(project, reports, file, content, message):
    (reports / file).write_text(content)
    before = contents(reports)
    assert message in project.cli("report", expect=1).text
    assert contents(reports) == before


def test_without_games_it_says_how_to_get_them(project):
    assert "pytest evals --gin-offline" in project.cli("report", expect=1).text
    assert not (project.root / "reports").exists()


def test_a_record_cannot_pull_another_file_into_the_viewer(project, reports):
    outside = project.write("private.gz", "private")
    games = project.games()
    for game, path in zip(games, ["../private.gz", str(outside)] * 2, strict=True):
        game["moves_file"] = path
    (reports / "games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games))
    shutil.rmtree(reports / "viewer")
    project.cli("report")
    assert not (reports / "viewer").exists()


def test_a_page_written_elsewhere_still_reaches_the_viewer(project, reports):
    project.pytest("evals", "--html=out/page.html")
    page = (project.root / "out/page.html").read_text()
    links = page.count("viewer.html") - page.count("only while viewer.html")
    assert page.count("../reports/viewer.html") == links > 4
    assert "../reports" not in (reports / "report.html").read_text()
