import pytest

from gin_eval.games.gin_rummy import GinRummy
from tests.project import RANDOM, SIMPLE, model

HAND = {"max_hands": 1, "max_turns": 12}


def test_grades_add_up_from_moves_to_rows(project):
    project.eval_file(SIMPLE, RANDOM, rules=HAND, seeds=[1, 2, 3])
    assert "(estimate)" in project.pytest("evals", "--gin-grade", "-v").text
    rows = project.rows()
    losses = {"Simple": [], "Random": []}
    for game in project.games():
        for move in project.moves(game):
            assert ("grade" in move) != move["forced"]
            if grade := move.get("grade"):
                assert (grade["loss"] > 0) == (grade["best"] != move["action"])
                losses[game["players"][move["seat"]]].append(grade["loss"])
    for name, lost in losses.items():
        grades = rows[name]["grades"]
        assert grades["loss"]["value"] == pytest.approx(sum(lost) / len(lost))
        assert sum(p["opportunities"] for p in grades["by_phase"].values()) == len(lost)
        assert [move["loss"] for move in grades["worst"]] == sorted(lost, reverse=True)[:3]
    assert rows["Random"]["grades"]["loss"]["value"] > 3 * rows["Simple"]["grades"]["loss"]["value"]
    featured = {game["title"]: game for game in project.results()["leaderboards"][0]["featured"]}
    worst = rows["Random"]["grades"]["worst"][0]
    assert (featured["Worst blunder"]["id"], featured["Worst blunder"]["move"]) == (
        worst["id"],
        worst["move"],
    )


def test_grades_are_cached_and_a_damaged_cache_is_redone(project, monkeypatch):
    project.eval_file(SIMPLE, RANDOM, rules=HAND)
    project.pytest("evals", "--gin-grade")
    first = project.repeatable()
    next((project.root / "reports/.grades").glob("*.json")).write_text("{")
    project.pytest("evals", "--gin-grade")
    assert project.repeatable() == first
    monkeypatch.delattr(GinRummy, "action_values")
    project.pytest("evals", "--gin-grade")
    assert project.repeatable() == first
    monkeypatch.setattr(GinRummy, "grade_version", 2)
    project.pytest("evals", "--gin-grade", expect=1)


def test_a_recording_is_graded_later_with_no_call_and_only_when_asked(project, fake):
    project.eval_file(model(fake.url), SIMPLE, RANDOM)
    project.pytest("evals")
    assert {row["grades"] for row in project.rows().values()} == {None}
    calls = len(fake.requests)
    project.pytest("evals", "--gin-grade-models")
    assert len(fake.requests) == calls
    graded = {name: row["grades"]["games"] for name, row in project.rows().items()}
    assert graded == {"Model": 4, "Simple": 2, "Random": 2}
    assert "--gin-grade-models" in project.results()["run"]["replay_command"]
