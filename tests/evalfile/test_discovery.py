"""pytest and the commands find the same eval files and folders, wherever they are run."""

import ntpath
import shutil
from copy import copy

import pytest

from gin_eval.evalfile import discovery
from tests.project import RANDOM, SIMPLE, model


def inside(project, folder):
    moved = copy(project)
    moved.root = project.root / folder
    moved.root.mkdir(exist_ok=True)
    return moved


@pytest.fixture
def bare(project):
    """With no pytest settings."""
    (project.root / "pytest.ini").unlink()
    return project


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pytest.ini", "[pytest]\ngin_eval_paths = evals 'more evals'"),
        (".pytest.ini", "[pytest]\ngin_eval_paths =\n  evals\n  'more evals'"),
        ("tox.ini", "[tox]\nx = 5%\n[pytest]\ngin_eval_paths = evals 'more evals'"),
        ("setup.cfg", "[tool:pytest]\ngin_eval_paths = evals 'more evals'"),
        ("pyproject.toml", "[tool.pytest.ini_options]\ngin_eval_paths = \"evals 'more evals'\""),
        ("pyproject.toml", "[tool.pytest]\ngin_eval_paths = ['evals', 'more evals']"),
        ("pytest.toml", "[pytest]\ngin_eval_paths = ['evals', 'more evals']"),
    ],
)
def test_the_same_files_as_pytest_under_any_of_its_config_files(bare, name, text):
    if "= [" in text and pytest.version_tuple < (9,):
        pytest.skip("pytest reads this form from version 9")
    bare.write(name, text)
    bare.write("evals/tox.ini", "[tox]\n")
    for file in ["a.yaml", "_b.yaml", "build/c.yaml", ".old/d.yaml", "../more evals/e.YML"]:
        bare.eval_file(SIMPLE, RANDOM, file=f"evals/{file}")
    bare.eval_file(SIMPLE, RANDOM, file="shared/f.yaml")
    (bare.root / "evals/link").symlink_to(bare.root / "shared")

    output = bare.pytest("evals", "more evals", "--collect-only", "-q").output
    collected = [line.split("::")[0] for line in output.splitlines() if "::" in line]
    root = discovery.project_root(bare.root / "evals")
    found = [discovery.relative_path(file, root) for file in discovery.project_eval_files(root)]
    assert found == collected == ["evals/a.yaml", "evals/link/f.yaml", "more evals/e.YML"]


def test_testpaths_and_norecursedirs_are_followed(project):
    project.write("pytest.ini", "[pytest]\ntestpaths = tests x/*.yaml\nnorecursedirs = old\n")
    files = [project.write(name, "") for name in ("evals/build/a.yaml", "x/b.yaml")]
    project.write("evals/old/c.yaml", "")
    assert discovery.project_eval_files(project.root) == files


def test_every_folder_of_a_project_without_settings_shares_its_recordings(bare, fake):
    bare.eval_file(model(fake.url), SIMPLE)
    inside(bare, "evals").pytest("study.yaml")
    assert len(bare.cassettes()) == 2
    bought, digest = len(fake.requests), bare.results()["digest"]
    bare.pytest("evals")
    inside(bare, "..").pytest("project/evals/study.yaml")
    assert len(fake.requests) == bought
    for folder in ("evals", "src"):
        assert digest in inside(bare, folder).cli("cassettes", "verify").output
        inside(bare, folder).cli("report")
    assert digest in inside(bare, "..").cli("cassettes", "verify", "project/evals").output
    assert [path.name for path in (bare.root / "evals").iterdir() if path.name[0] != "."] == [
        "study.yaml"
    ]


@pytest.mark.parametrize(("folder", "path"), [("evals", "study.yaml"), (".", "evals")])
def test_recordings_split_between_two_folders_are_all_found(bare, fake, folder, path):
    bare.eval_file(model(fake.url), SIMPLE)
    bare.pytest("evals")
    bought, games = len(fake.requests), bare.cassettes()
    stray = bare.root / "evals" / games[0].relative_to(bare.root)
    stray.parent.mkdir(parents=True)
    shutil.move(games[0], stray)

    inside(bare, folder).pytest(path)
    assert len(fake.requests) == bought
    assert bare.cassettes() == games and stray.exists()
    bare.cli("cassettes", "set-aside", games[0])
    assert games[0].name not in bare.cli("cassettes", "list").output


def test_a_project_that_is_itself_called_evals_is_its_own_root(tmp_path, monkeypatch):
    (tmp_path / "evals/.git").mkdir(parents=True)
    assert discovery.project_root(tmp_path / "evals") == tmp_path / "evals"
    (tmp_path / "evals/.git").rmdir()
    assert discovery.project_root(tmp_path / "evals") == tmp_path
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    assert discovery.project_root(tmp_path / "evals") == tmp_path / "evals"


def test_a_path_on_another_drive_stays_whole(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("os.path.relpath", ntpath.relpath)
        found = discovery.relative_path("D:/evals/a.yaml", "C:/project")
    assert found == "D:/evals/a.yaml"


def test_an_unrelated_projects_named_tests_import_nothing(bare):
    test = "import sys\ndef test_own():\n    assert 'gin_eval' not in sys.modules\n"
    bare.write("tests/test_own.py", test)
    bare.spawn("tests")
