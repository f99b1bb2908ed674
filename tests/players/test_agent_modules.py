"""The project's modules are part of an agent, and each version of it has its own."""

import shutil
import sys
from pathlib import Path

import pytest

from gin_eval.common.settings import SettingError
from gin_eval.players.registry import player_spec
from tests.players.agents import agent, match
from tests.project import Project

FILES = {
    "evals/mine.py": "import helper\ndef decide(turn):\n    from shop.plan import word\n"
    "    return helper.WORD + word()\n",
    "evals/helper.py": "import json\nfrom tools import late\nWORD = late.WORD\n",
    "tools/late.py": "WORD = 'a'\n",
    "src/shop/__init__.py": "",
    "src/shop/plan.py": "from . import deep\nfrom importlib import import_module\n"
    "def word(turn=None):\n    return deep.WORD + import_module('shop.named').WORD\n",
    "src/shop/deep.py": "WORD = 'b'\n",
    "src/shop/named.py": "WORD = 'c'\n",
}


@pytest.fixture
def tree(project):
    for name, text in (FILES | {"evals/unused.py": "("}).items():
        project.write(name, text)
    return project.root


def load(root, written="mine.py:decide"):
    return player_spec({"type": "agent", "name": "A", "agent": written}).with_files(root / "evals")


def answer(spec):
    spec._code.load()[0].result(30)
    return spec._code.start(None).result.result(30)


@pytest.mark.parametrize("name", FILES)
def test_each_module_counts_and_is_checked(tree, name):
    before = load(tree)
    assert before.source_files() == FILES
    (tree / name).write_text(FILES[name] + "X = 1\n")
    assert load(tree).identity() != before.identity()
    (tree / name).write_text("def (")
    with pytest.raises(SettingError, match=f"{Path(name).name} has a syntax error"):
        load(tree)


@pytest.mark.parametrize(("written", "start"), [("mine.py:decide", "a"), ("shop.plan:word", "")])
def test_a_copy_is_the_same_player_until_it_differs(tree, tmp_path, monkeypatch, written, start):
    copy = shutil.copytree(tree, tmp_path / "copy")
    monkeypatch.chdir(tree)
    monkeypatch.syspath_prepend(tree / "src")
    assert load(copy, written).identity() == load(tree, written).identity()
    (tree / "src/shop/deep.py").write_text("WORD = 'B'\n")
    old, new = load(copy, written), load(tree, written)
    assert old.identity() != new.identity()
    assert (answer(new), answer(old)) == (f"{start}Bc", f"{start}bc")


@pytest.mark.parametrize("folder", [".", "lib"])
def test_a_copy_never_takes_a_module_from_the_work_tree(tree, tmp_path, monkeypatch, folder):
    (tree / "evals/helper.py").write_text("from only_here import WORD\n")
    copy = shutil.copytree(tree, tmp_path / "copy")
    (tree / folder).mkdir(exist_ok=True)
    (tree / folder / "only_here.py").write_text("WORD = 'x'\n")
    monkeypatch.syspath_prepend(tree / folder)
    assert answer(load(tree)) == "xbc"
    with pytest.raises(ImportError, match="another version"):
        answer(load(copy))
    sys.modules.pop("only_here", None)


def test_two_folders_each_have_their_helper(project):
    for name in ("old", "new"):
        project.write(f"evals/{name}/helper.py", f"WORD = {name!r}")
        project.write(f"evals/{name}/a.py", "def f(turn):\n import helper\n return helper.WORD")
    specs = [load(project.root, f"{name}/a.py:f") for name in ("old", "new")]
    assert [answer(spec) for spec in specs] == ["old", "new"]


def test_an_edited_helper_is_not_replayed(project):
    project.write("evals/helper.py", "N = 0")
    code = "from helper import N\ndef decide(turn):\n    return turn.legal_actions[N]\n"
    match(project, agent(project, code))
    project.pytest("evals")
    project.pytest("evals", "--gin-offline")
    project.write("evals/helper.py", "N = 1")
    assert "No recording" in project.pytest("evals", "--gin-offline", expect=1).text
    assert not list(project.root.glob("cassettes/*/*.json"))


def test_an_older_recording_is_bound_to_the_helper_that_it_first_meets(tmp_path, monkeypatch):
    frozen = Path(__file__).parents[1] / "frozen" / "v2-studies"
    project = Project(shutil.copytree(frozen, tmp_path / "old"))
    monkeypatch.setenv("REVISION", "june")
    arguments = "evals/positions.yaml", "--gin-offline", "-k", "Agent"
    project.pytest(*arguments)
    helper = project.root / "evals/helper.py"
    text = helper.read_text()
    helper.write_text(text.replace("pattern", "trap"))
    assert "No recording" in project.pytest(*arguments, expect=1).text
    helper.write_text(text)
    project.pytest(*arguments)
