"""Gates, positions, an adaptive board, an agent, notes, templates and a history, in format 2."""

import json
import re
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
    # Fifty positions rule out only a lot of giving up, which the stored gate did not ask for.
    path = stored.root / "evals/quick-gate.yaml"
    path.write_text(path.read_text().replace("lookahead: 0", "lookahead: 0, margin_given_up: 0.1"))
    stored.pytest("evals")
    assert stored.play() == stored.play("stored")
    assert answers(stored, "reports") == answers(stored, "stored")
    assert verdicts(stored, "reports") == verdicts(stored, "stored") == [("pass", 6), ("pass", 0)]
    new, old = stored.results(), stored.results("stored")
    assert new["digest"] == old["digest"]
    assert "adaptive" in [board["schedule"] for board in new["leaderboards"]]
    assert "may" in new["run"]["revisions"][0]


def test_the_quick_gate_keeps_its_answers_and_buys_only_further_ones(stored, fake):
    stored.pytest("evals/quick-gate.yaml", expect=1)
    (gate,) = stored.results()["gates"]
    assert (gate["verdict"], gate["positions_used"]) == ("inconclusive", 200)
    kept = [each for each in answers(stored, "stored") if each[0] == "New"]
    assert len(kept) == 50
    assert [each for each in answers(stored, "reports") if each in kept] == kept
    assert fake.stats()["models"] == {"new": 150}
    fake.requests.clear()


def test_a_new_way_of_scoring_is_no_change_in_the_player(stored):
    stored.pytest("evals/quick-gate.yaml", "--gin-offline", expect=1)
    # None of these answers is an early knock, which that release charged more for.
    path, lines = stored.root / "stored/positions.jsonl", []
    for answer in map(json.loads, path.read_text().splitlines()):
        lines.append(json.dumps(answer | {"loss": answer["loss"] + 3}) + "\n")
    path.write_text("".join(lines))
    for order in (("stored", "reports"), ("reports", "stored")):
        said = stored.cli("compare", *order).output
        changes = re.findall(r"positions.*: (.*)\.\n  Change in .*?([+-][\d.]+)", said)
        assert set(changes) == {("no evidence of change", "+0.000")}, said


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
