import json
import re
import shutil
from pathlib import Path

import pytest

from gin_eval.jobs import stored
from gin_eval.report.history.timeline import judge_changes, points_of
from gin_eval.results.work import Work
from gin_eval.stats.measures import Estimate
from tests.builders import matchup_records
from tests.project import SIMPLE, edit_cassette, model

FROZEN = Path(__file__).parents[1] / "frozen"


def history_of(project):
    text = project.cli("history").text
    return text, json.loads((project.root / "reports/history.json").read_text())


def test_of_three_revisions_only_the_planted_one_is_flagged(revised):
    text, history = history_of(revised)
    assert re.match(r"Of 2 versions.* 1 is worse.*bad is worse than v9.*v10 is better", text)
    points = [point for each in history["models"] for point in each["points"]]
    assert [point["label"] for point in points if point["flagged"]] == ["bad"]
    assert history["skipped"] == {}
    by_name = {(each["game"], each["name"]): each["points"] for each in history["models"]}
    first, bad, last = by_name["rps", "<img src=x onerror=alert(1)> M"]
    assert [point["revision"] for point in (first, bad, last)] == ["v9", "bad", "v10"]
    assert (bad["changed_settings"], bad["reported_model_changed"]) == (["revision"], True)
    assert [point["failed_replies"]["value"] for point in (first, bad, last)] == [0, 1, 0]
    assert bad["rating"]["value"] < first["rating"]["value"]
    assert last["loss"]["value"] == revised.results()["positions"][0]["rows"][0]["loss"]
    assert all(change["paired"] for change in bad["changes"])
    # The first release's models met only a bot that is not the anchor.
    assert {name for _, name in by_name} > {"Plain", "Tool", "Explainer", "Committee"}
    assert [(p["games"], p["rating"]) for p in by_name["gin_rummy", "Plain"]] == [(2, None)]
    page = (revised.root / "reports/history.html").read_text()
    assert "no games connect it with the simple bot" in page
    assert "<img" not in page


def test_a_run_says_how_it_compares_with_the_revision_before(revised):
    assert revised.revision_lines["v9"] == []
    (worse,), (better,) = revised.revision_lines["bad"], revised.revision_lines["v10"]
    assert "bad is worse than v9" in worse
    assert "v10 is better than bad" in better


def test_compare_takes_revisions(revised):
    text = revised.cli("compare", "v9", "default@bad").text
    assert re.search(
        r"v9: share .*default@bad: share of games 0\.0%.*revision, from .v9. to .bad.", text
    )
    assert "Random (" not in text
    assert "+0.0 percentage points" in revised.cli("compare", "v9", "default").text
    assert "such a revision" in revised.cli("compare", "v9", "v8", expect=1).text
    assert "both" in revised.cli("compare", "v9", "default@v9", expect=1).text


def test_one_revision_has_the_leaderboards_rating_and_costs_a_run_nothing(
    project, fake, monkeypatch
):
    project.write("evals/own.txt", "Play well.")
    project.write("evals/turn.txt", "Choose.\n{available_actions}")
    player = model(fake.url, id="m", prompts={"system": "own.txt"})
    rules = {"max_hands": 1, "max_turns": 2}
    keys = {"prompts": {"turn": "turn.txt"}, "positions": {"count": 2}, "rules": rules}
    project.eval_file(player, SIMPLE, **keys)
    with monkeypatch.context() as patch:
        patch.setattr(stored, "read_identity", lambda path: pytest.fail(f"opened {path}"))
        project.pytest("evals")
    assert project.results()["run"]["revisions"] == []
    shutil.rmtree(project.root / "evals")
    _, history = history_of(project)
    (found,) = history["models"]
    assert (found["name"], found["points"][0]["positions"]) == ("Model", 2)
    rating, row = found["points"][0]["rating"], project.rows()["Model"]
    assert rating == {"value": row["anchored_rating"], "interval": row["anchored_interval"]}

    shutil.rmtree(project.root / "reports")
    assert history_of(project)[1] == history
    shutil.rmtree(project.root / "cassettes/default/prompts")
    assert "3 recordings under templates that are no longer kept" in history_of(project)[0]


def test_an_edited_prompt_is_a_new_version_on_positions_alone(project, fake):
    fields = {"game": "rps", "positions": {"count": 2}}
    fields["players"] = [model(fake.url, prompts={"system": "own.txt"})]
    project.write("evals/study.yaml", json.dumps(fields))
    for text in ("Play well.", "Play better."):
        project.write("evals/own.txt", text)
        project.pytest("evals")
    (line,) = project.results()["run"]["revisions"]
    assert re.search(
        "not shown to be better or worse than the one before .changed: its system prompt", line
    )
    (found,) = history_of(project)[1]["models"]
    assert [point["changed_settings"] for point in found["points"]] == [[], ["prompts.system"]]


def test_recordings_that_cannot_be_used_are_counted_in_one_line(project):
    assert "no finished recording" in project.cli("history", expect=1).text
    shutil.copytree(FROZEN / "v1/cassettes/default", project.root / "cassettes/march")
    shutil.copytree(FROZEN / "v2/cassettes/default", project.root / "cassettes/june")
    cut, foreign, *_ = (path for path in project.cassettes() if "tool" in path.parent.name)
    cut.write_bytes(cut.read_bytes()[:-30])
    edit_cassette(foreign, lambda metadata: metadata["identity"].update(game="go"))
    output = project.cli("history").output
    assert re.search(r"Left out: 1 .*not installed; 1 .*cannot be replayed", output)
    _, history = history_of(project)
    assert {each["points"][0]["run"] for each in history["models"]} == {"march", "june"}


def versions(*outcomes, rival=None):
    """One version for each run, from its results against one opponent."""
    found = []
    for run, results in enumerate(outcomes):
        seats = {"M": {"type": "llm"}, **(rival or {})}
        games = matchup_records("M", "Rival", results, seats=seats, played_at="2026-01-01")
        found += [
            v for v in stored.Stored(str(run), Work(records=games)).versions() if v.key.id == "M"
        ]
    return found


def flags(found, ratings=None):
    points, compared = points_of(found, ratings or {})
    judge_changes(compared)
    return [point.flagged for point in points]


def test_a_drop_in_games_must_outlast_the_correction():
    good, bad = "WW " * 7, "LL " * 7
    assert flags(versions(good, bad, good)) == [False, True, False]
    assert not any(flags(versions(*[good] * 5, bad)))


def test_a_model_in_another_run_is_no_fixed_opponent():
    found = versions("WW " * 12, "LL " * 12, rival={"Rival": {"type": "llm"}})
    assert flags(found) == [False, False]
    for low, flagged in [(1400, True), (1600, False)]:
        ratings = {
            version.key: Estimate(rating, (rating - 100, rating + 100))
            for version, rating in zip(found, (1700, low), strict=True)
        }
        assert flags(found, ratings) == [False, flagged]
