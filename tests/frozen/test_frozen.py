"""What each release stored must open in every later one. Never regenerate a folder: add one."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from gin_eval import SavedRun

FOLDERS = {
    "v1": "e2f3d07d7341a4ed",
    "v2": "60dc3a6601336855",
    "v2-studies": "74ba8a746b88ab66",
    "v3": "11eddc7e7069f984",
}
GAMES_AND_MOVES = {"v1": (11, 100), "v2": (1, 5), "v3": (3, 10)}


@pytest.fixture(params=GAMES_AND_MOVES)
def stored(request, project):
    """A copy of the folder as a user's project, with its own reports under `stored`."""
    folder = Path(__file__).parent / request.param
    shutil.copytree(folder, project.root, dirs_exist_ok=True)
    (project.root / "reports").rename(project.root / "stored")
    return project


def holds(new, old):
    """Later releases may add keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("name", FOLDERS)
def test_the_files_are_as_they_were_released(name):
    folder, checksum = Path(__file__).parent / name, hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        checksum.update(path.relative_to(folder).as_posix().encode() + path.read_bytes())
    assert checksum.hexdigest()[:16] == FOLDERS[name]


def test_recordings_replay_as_they_were_played(stored):
    before = [path.read_bytes() for path in stored.cassettes()]
    stored.pytest("evals", "--gin-offline")
    assert stored.play() == stored.play("stored")
    assert stored.results()["digest"] == stored.results("stored")["digest"]
    for new, old in zip(stored.games(), stored.games("stored"), strict=True):
        assert new["luck"] == old["luck"]
        for key in ("calls", "cost_usd", "tokens", "failures", "judge"):
            assert holds([s[key] for s in new["seats"]], [s[key] for s in old["seats"]])
    assert [path.read_bytes() for path in stored.cassettes()] == before


def test_an_interrupted_game_resumes_and_buys_no_reply_again(stored, fake, monkeypatch):
    monkeypatch.setenv("FAKE_URL", fake.url)
    (journal,) = stored.journals()
    kept = [json.loads(line)["call"] for line in journal.read_bytes().splitlines()[1:]]
    recorded = len(stored.calls())
    stored.pytest("interrupted.yaml")
    calls = stored.calls()
    assert len(calls) == recorded + len(kept) + len(fake.requests)
    assert [any(holds(call, old) for call in calls) for old in kept] == [True] * 4
    assert not stored.journals()
    stored.pytest("interrupted.yaml", "--gin-offline")


def test_saved_reports_open_whole(stored, request):
    games, moves = GAMES_AND_MOVES[request.node.callspec.params["stored"]]
    saved = SavedRun(stored.root / "stored")
    assert holds(saved.results().model_dump(mode="json"), stored.results("stored"))
    assert holds([game.model_dump(mode="json") for game in saved.games()], stored.games("stored"))
    assert f"which counts {games} game" in stored.cli("report", "--reports=stored").text
    stored.cli("export", "csv", "--reports=stored")
    assert (stored.root / "stored/export/moves.csv").read_text().count("\n") > moves


@pytest.mark.parametrize("stored", ["v3"], indirect=True)
def test_positions_of_the_games_from_openspiel_keep_their_scores(stored):
    stored.pytest("evals", "--gin-offline")
    assert holds(stored.results()["overall"], stored.results("stored")["overall"])
