"""Gates, positions, an adaptive board, an agent, notes, templates and a history, in format 2."""

import json
import shutil
from pathlib import Path

import pytest

from gin_eval import SavedRun
from tests.frozen.test_frozen import holds


@pytest.fixture
def stored(project, fake, monkeypatch):
    """Its runs are live, so that anything which failed to replay would reach the provider."""
    shutil.copytree(Path(__file__).parent / "v2-studies", project.root, dirs_exist_ok=True)
    shutil.copytree(project.root / "reports", project.root / "stored")
    monkeypatch.setenv("FAKE_URL", fake.url)
    monkeypatch.setenv("REVISION", "june")
    yield project
    assert not fake.requests


def answers(project, reports):
    saved = SavedRun(project.root / reports).answers()
    return [(each.player, each.position, each.action, each.cost_usd) for each in saved]


def verdicts(project, reports):
    return [(gate["verdict"], gate["pairs_used"]) for gate in project.results(reports)["gates"]]


def test_the_studies_replay(stored):
    stored.pytest("evals")
    assert stored.play() == stored.play("stored")
    assert answers(stored, "reports") == answers(stored, "stored")
    assert verdicts(stored, "reports") == verdicts(stored, "stored") == [("pass", 6), ("pass", 0)]
    new, old = stored.results(), stored.results("stored")
    assert new["digest"] == old["digest"]
    assert "adaptive" in [board["schedule"] for board in new["leaderboards"]]
    assert "may" in new["run"]["revisions"][0]


def test_a_gate_against_an_earlier_run_replays(stored):
    stored.pytest("against-march.yaml", "--gin-run", "june", expect=1)
    (new,), (old,) = (stored.results(f"{each}/june")["gates"] for each in ("reports", "stored"))
    for key in ("verdict", "score", "log_likelihood_ratios", "prompt_diff"):
        assert new[key] == old[key]


def test_the_history_is_whole(stored):
    def versions(reports):
        history = json.loads((stored.root / reports / "history.json").read_text())
        found = []
        for model in history["models"]:
            for point in model["points"]:
                found.append((model["id"], point["revision"], point["games"], point["positions"]))
        return sorted(found, key=repr), history["skipped"]

    stored.cli("history")
    assert versions("reports") == versions("stored")


@pytest.mark.parametrize("reports", ["stored", "stored/june"])
def test_saved_reports_open_whole(stored, reports):
    saved = SavedRun(stored.root / reports)
    assert holds(saved.results().model_dump(mode="json"), stored.results(reports))
    stored.cli("report", f"--reports={reports}")
    assert "Gate " in (stored.root / reports / "report.html").read_text()
