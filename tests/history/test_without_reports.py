"""The cassettes hold all that a history needs."""

import json
import shutil
from pathlib import Path

import pytest

from gin_eval.jobs import notes
from tests.history.test_history import history_of
from tests.history.test_publish import files
from tests.project import RANDOM, model

STUDIES = Path(__file__).parents[1] / "frozen/v2-studies"
NOISY = {"type": "bot", "name": "Noisy", "bot": "random", "noise": 0.5}
KEYS = {"game": "rps", "rules": {"target_wins": 1, "max_rounds": 3}, "seeds": range(1, 7)}


def forget_reports(project):
    shutil.rmtree(project.root / "reports")


def test_an_adaptive_board_keeps_its_intervals_and_names(project, fake):
    for revision in ("a", "b"):
        player = model(fake.url, id="m", revision=revision, prompts={"system": "own.txt"})
        project.write("evals/own.txt", f"Play as {revision}.")
        project.eval_file(player, RANDOM, schedule="adaptive", **KEYS)
        project.pytest("evals")
        if revision == "a":  # Alone in the history, it is rated as on the leaderboard.
            interval = project.rows()["Model"]["anchored_interval"]
            forget_reports(project)
            (found,) = history_of(project)[1]["models"]
            assert (found["name"], found["points"][0]["rating"]["interval"]) == ("Model", interval)
    before, kept = history_of(project), files(project.root / "cassettes")
    compared = project.cli("compare", "a", "b").text
    verified = project.cli("cassettes", "verify").text
    assert "system + Play as b." in compared

    project.pytest("evals")
    project.write("bots.yaml", json.dumps({**KEYS, "seeds": [1], "players": [NOISY, RANDOM]}))
    project.pytest("bots.yaml")
    assert history_of(project) == before
    forget_reports(project)
    assert project.cli("compare", "a", "b").text == compared
    assert project.cli("cassettes", "verify").text == verified
    assert history_of(project) == before
    assert files(project.root / "cassettes") == kept

    project.cli("cassettes", "prune", "--delete")
    (found,) = history_of(project)[1]["models"]
    assert (found["name"], found["points"][-1]["revision"]) == ("Model", "b")
    assert found["points"][-1]["games"] == before[1]["models"][0]["points"][-1]["games"]

    next(project.root.glob("cassettes/default/notes/adaptive-*")).write_text("{")
    assert "is damaged" in project.cli("history", expect=1).text


def test_games_between_bots_still_link_a_model_to_the_anchor(project, fake):
    for name, players in [("a", [model(fake.url), NOISY]), ("b", [NOISY, RANDOM])]:
        fields = {**KEYS, "seeds": list(KEYS["seeds"]), "players": players}
        project.write(f"evals/{name}.yaml", json.dumps(fields))
    project.pytest("evals")
    row = project.rows()["Model"]
    forget_reports(project)
    (found,) = history_of(project)[1]["models"]
    rating = found["points"][0]["rating"]
    assert rating == {"value": row["anchored_rating"], "interval": row["anchored_interval"]}


def refuse(*arguments, **keywords):
    raise PermissionError


@pytest.mark.parametrize("first", ["history", "an unrelated run"])
def test_what_earlier_reports_held_is_migrated(project, monkeypatch, first):
    for folder in ("cassettes", "reports"):
        shutil.copytree(STUDIES / folder, project.root / folder)
    if first == "history":
        with monkeypatch.context() as patch:
            patch.setattr(notes, "write_atomically", refuse)
            read_only = history_of(project)
        assert not list(project.root.glob("cassettes/*/notes"))
        history_of(project)
        forget_reports(project)
        assert history_of(project) == read_only
        stored = json.loads((STUDIES / "reports/history.json").read_text())
        names = {each["name"] for each in read_only[1]["models"]}
        assert names == {each["name"] for each in stored["models"]}
        assert read_only[1]["skipped"] == stored["skipped"]
    else:
        project.eval_file(NOISY, RANDOM, **KEYS)
        project.pytest("evals")
    assert len(list(project.root.glob("cassettes/default/notes/adaptive-*"))) == 1
    assert len(list(project.root.glob("cassettes/default/prompts/*"))) == 2
