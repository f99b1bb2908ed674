"""`game: kuhn.py:Kuhn`, and what `check_game` says of values and positions."""

import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from gin_eval.conformance import ConformanceError, check_game
from tests.project import RANDOM, model

EXAMPLE = Path(__file__).parent.parent / "examples" / "kuhn"
KUHN = {"game": "games/kuhn.py:Kuhn", "rules": {}}


@pytest.fixture
def edit(project):
    shutil.copytree(EXAMPLE, project.root / "evals/games", ignore=shutil.ignore_patterns("*.yaml"))
    file = project.root / "evals/games/kuhn.py"

    def replace(old, new):
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    return replace


def test_it_is_recorded_and_found_again_by_other_processes(project, fake, edit):
    project.eval_file(model(fake.url), RANDOM, seeds=[1, 2], positions={"count": 20}, **KUHN)
    project.pytest("evals")
    recorded, calls = project.repeatable(), len(fake.requests)
    (result,) = project.results()["positions"]
    assert (result["game"], result["title"]) == ("evals/games/kuhn.py:Kuhn", "Kuhn poker")
    assert not any(row["failures"] for row in result["rows"])
    project.spawn("evals", "--gin-offline", "-n", 1)
    project.spawn("report", module="gin_eval")
    assert (project.repeatable(), len(fake.requests)) == (recorded, calls)


def test_a_new_bot_changes_no_position_and_new_values_change_the_score(project, edit):
    def positions():
        project.pytest("evals")
        return (project.root / "reports/positions.jsonl").read_text()

    project.eval_file(RANDOM, positions={"count": 50}, **KUHN)
    before = positions()
    edit('{"random": RandomBot}', '{"also": RandomBot, "random": RandomBot}')
    assert positions() == before
    edit("return total / 2", "return total * 2")
    assert positions() != before


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("games/kun.py:Kuhn", "cannot read"),
        ("games/kuhn.py:Kuhm", "Did you mean 'Kuhn'?"),
        ("../../kuhn.py:Kuhn", "outside the project"),
    ],
)
def test_a_wrong_name_gets_its_cause(project, edit, game, message):
    project.eval_file(RANDOM, positions={"count": 5}, game=game, rules={})
    assert message in project.cli("check", expect=1).text


def test_the_example_conforms():
    with chdir(EXAMPLE):
        check_game("kuhn.py:Kuhn")


@pytest.mark.parametrize(
    ("old", "new", "promise"),
    [
        ("for action in ACTIONS] for", "for action in ACTIONS[:1]] for", "values: not one finite"),
        ("self._value(view, action) for", "id(views) + len(views) for", "values: a view was"),
        ("    grade_version", '    position_bots = ["sly"]\n    grade_version', "positions: {'sly"),
        (
            "    def start(",
            "    def position_block(self, seed, index, size):\n"
            "        from gin_eval.games.protocol import Position\n"
            "        view = Seen(0, ())\n"
            "        return [Position(str(n), 's', view, [0, 1], 0.5, 1) for n in range(size)]\n"
            "    def start(",
            "positions: giving up",
        ),
    ],
)
def test_broken_values_and_positions_are_caught(project, edit, old, new, promise):
    edit(old, new)
    with chdir(project.root), pytest.raises(ConformanceError, match=promise):
        check_game("evals/games/kuhn.py:Kuhn")
