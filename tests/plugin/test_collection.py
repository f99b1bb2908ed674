import pytest

from tests.project import PATIENT, RANDOM, SIMPLE, model

HOSTED = {"type": "llm", "name": "Claude", "llm_config": {"model": "claude-opus-4-6"}}


def collected(project, *args):
    output = project.pytest("--collect-only", "-q", *args, expect=None).output
    return [line for line in output.splitlines() if "::" in line]


def test_one_case_for_each_matchup_and_seed(project):
    project.eval_file(SIMPLE, PATIENT | {"id": "wait"}, RANDOM, seeds={"start": 7, "count": 2})
    assert collected(project, "evals") == [
        f"evals/study.yaml::{matchup}[seed{seed}]"
        for seed in (7, 8)
        for matchup in ("Simple-vs-wait", "Simple-vs-Random", "wait-vs-Random")
    ]
    assert not (project.root / "reports").exists()


def test_a_gauntlet_plays_each_player_against_each_opponent_and_nothing_else(project):
    project.eval_file(SIMPLE, PATIENT, opponents=[RANDOM, RANDOM | {"name": "Wild"}])
    assert collected(project, "evals") == [
        f"evals/study.yaml::{player}-vs-{opponent}[seed1]"
        for player in ("Simple", "Patient")
        for opponent in ("Random", "Wild")
    ]


def test_evals_are_collected_only_when_asked_for(project):
    for file in ("evals/a.yml", "evals/_draft.yaml", "evals/deep/b.yaml", "other/c.yaml"):
        project.eval_file(SIMPLE, RANDOM, file=file)

    def files(*args):
        return [nodeid.split("::")[0] for nodeid in collected(project, *args)]

    assert files() == files(".") == files("other") == []
    assert files("evals") == ["evals/a.yml", "evals/deep/b.yaml"]
    assert files("evals", "--ignore=evals/deep") == ["evals/a.yml"]
    assert files("other/c.yaml") == ["other/c.yaml"]
    project.write("pytest.ini", "[pytest]\ntestpaths = other\ngin_eval_paths = other\n")
    assert files() == ["other/c.yaml"]


def test_a_project_without_evals_is_left_alone(project):
    project.write("config.yaml", "not: [an eval")
    project.write(
        "test_own.py", "import sys\ndef test_own():\n    assert 'gin_eval' not in sys.modules\n"
    )
    before = set(project.root.iterdir())
    project.spawn("-p", "no:cacheprovider", env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert set(project.root.iterdir()) == before


@pytest.mark.parametrize("args", [[], ["-n", "2"], ["--continue-on-collection-errors"]])
def test_one_bad_file_stops_every_call(project, fake, args):
    project.eval_file(model(fake.url), SIMPLE)
    project.write("evals/bad.yaml", "seeds: [1]\nplayrs: []\n")
    run = project.pytest("evals", *args, expect=1 if "--continue" in str(args) else 2)
    assert "evals/bad.yaml:2: playrs" in run.text
    assert "'players'" in run.text
    assert not fake.requests


@pytest.mark.parametrize("workers", [0, 2])
def test_a_missing_key_stops_the_run_before_any_call(project, fake, workers):
    project.eval_file(model(fake.url), SIMPLE, HOSTED)
    assert "Claude needs ANTHROPIC_API_KEY" in project.pytest("evals", "-n", workers, expect=4).text
    assert not fake.requests
    assert not (project.root / "reports/report.html").exists()


def test_a_key_is_needed_only_by_selected_games(project, fake):
    project.eval_file(model(fake.url), SIMPLE, HOSTED)
    run = project.pytest("evals", "-k", "not Claude")
    assert "1 of 3 cases" in run.text
    assert "run: pytest evals" in run.text
    assert "Partial" in (project.root / "reports/report.html").read_text()


def test_an_opt_in_file_plays_only_when_named_and_then_always_replays(project, fake):
    project.eval_file(model(fake.url), SIMPLE, opt_in=True)
    run = project.pytest("evals")
    assert "1 skipped" in run.text
    assert "Partial" not in run.text
    assert not fake.requests
    project.pytest("evals/study.yaml")
    assert "1 passed" in project.pytest("evals", "--gin-offline").text


def test_last_failed_reruns_only_what_failed(project, fake):
    project.eval_file(model(fake.url), SIMPLE, RANDOM)
    assert "2 failed, 1 passed" in project.pytest("evals", "--gin-offline", expect=1).text
    run = project.pytest("evals", "--lf", "--junitxml=junit.xml")
    assert "2 passed" in run.text
    assert 'name="Model-vs-Simple[seed1]"' in (project.root / "junit.xml").read_text()


def test_folders_given_as_separate_words_do_not_move_the_project(project, tmp_path):
    (project.root / "pytest.ini").unlink()
    project.eval_file(SIMPLE, RANDOM)
    (tmp_path / "elsewhere").mkdir()
    project.spawn("evals", "--gin-cassettes", tmp_path / "elsewhere")
    assert len(project.games()) == 2


def test_a_users_own_html_path_gets_the_leaderboard_too(project):
    project.eval_file(SIMPLE, RANDOM)
    project.pytest("evals", "--html=own.html")
    page = (project.root / "own.html").read_text()
    assert "Gin Rummy" in page
    assert 'href="reports/viewer.html' in page
    relinked = page.replace("reports/viewer.html", "viewer.html")
    assert (project.root / "reports/report.html").read_text() == relinked


def test_names_stay_text_in_ids_paths_and_the_page(project, fake):
    names = ["../../<img src=x>", "模型", "другая"]
    project.eval_file(*(model(fake.url, name, "openai/m") for name in names), file="evals/<b>.yaml")
    assert "3 passed" in project.pytest("evals").text
    assert sorted(project.rows()) == sorted(names)
    assert {len(path.relative_to(project.root).parts) for path in project.cassettes()} == {5}
    page = (project.root / "reports/report.html").read_text()
    assert "<img src=x>" not in page
    assert "col-testId\\&#34;&gt;evals/&amp;lt;b&amp;gt;.yaml" in page


@pytest.mark.parametrize("option", ["--gin-run=../up", "--gin-budget=nan", "--gin-concurrency=0"])
def test_a_bad_option_is_refused(project, option):
    project.eval_file(SIMPLE, RANDOM)
    assert option.split("=")[0] in project.pytest("evals", option, expect=4).text
