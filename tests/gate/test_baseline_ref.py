"""A gate against the player as a git revision defines it."""

import pytest

import gin_eval
from gin_eval.fake_provider import Answer
from tests.ci.github import git
from tests.gate.test_gate import verdict
from tests.project import RANDOM, SIMPLE, model

QUICK = {"evidence": "positions", "margin_points": 1, "margin_given_up": 0.1, "lookahead": 0}
BOT = SIMPLE | {"name": "Model"}


def write(project, player, gate=QUICK, **keys):
    keys = {"rules": {}, "positions": {"count": 100}} | keys
    gate = {"candidate": player["name"], "baseline_ref": "main"} | gate
    return project.eval_file(player, gate=gate, **keys)


def commit(project):
    if not (project.root / ".git").exists():
        git(project.root, "init", "-b", "main")
    git(project.root, "add", "evals")
    git(project.root, "commit", "-m", "A change")


def test_an_edit_to_a_shared_prompt_is_judged_and_the_checkout_is_left_alone(project, fake):
    fake.script = lambda request: (
        Answer("No.") if "Rest" in request.messages[0]["content"] else None
    )
    write(project, model(fake.url), prompts={"system": "system.txt"})
    project.write("evals/system.txt", "Play.")
    commit(project)
    project.write("evals/system.txt", "Rest.")
    before = git(project.root, "diff"), git(project.root, "reflog")
    gate = verdict(project)
    assert (gate["verdict"], gate["changed"]) == ("fail", ["system - Play.", "system + Rest."])
    assert gate["baseline_commit"] == git(project.root, "rev-parse", "main").strip()
    assert (git(project.root, "diff"), git(project.root, "reflog")) == before


def test_after_a_merge_the_candidates_recordings_are_the_baselines(project, fake):
    write(project, model(fake.url, served_as="openai/first"))
    commit(project)
    for name in ("second", "third"):
        write(project, model(fake.url, served_as=f"openai/{name}"))
        said = project.pytest("evals").text
        assert "No model was asked" not in said
        commit(project)
    assert fake.stats()["models"] == {"first": 50, "second": 50, "third": 50}
    said = project.pytest("evals", "--gin-baseline-ref", "HEAD~2").output
    (line,) = (line for line in said.splitlines() if line.startswith("Gate PASS"))
    assert f"the recordings are from {project.results()['gates'][0]['first_recorded']}" in line
    saved = gin_eval.evaluate(project.root / "evals", baseline_ref="HEAD~1", offline=True)
    assert saved.results().gates[0].baseline == "Model on HEAD~1"
    assert len(fake.requests) == 150


def test_an_unchanged_player_passes_with_no_call_and_no_key(project):
    hosted = {"type": "llm", "name": "Model", "llm_config": {"model": "gpt-6-sol"}}
    project.write("evals/system.txt", "Play.")
    write(project, hosted, prompts={"system": "system.txt"})
    commit(project)
    # The same prompt in another place, and another way of delivery.
    write(
        project,
        hosted | {"prompts": {"system": "system.txt"}},
        defaults={"llm_config": {"stream": True}},
    )
    gate = verdict(project)
    assert (gate["verdict"], gate["changed"], gate["positions_used"]) == ("pass", [], 0)
    assert project.results()["run"]["continue_command"] is None


@pytest.mark.parametrize(
    "change", [{"api_base": "os.environ/NEW"}, {"extra_headers": {"x-route": "b"}}]
)
def test_another_deployment_needs_a_revision(project, fake, monkeypatch, change):
    for name in ("OLD", "NEW"):
        monkeypatch.setenv(name, fake.url)
    write(project, model("os.environ/OLD"))
    commit(project)
    write(project, model("os.environ/OLD", llm_config=change))
    gate = verdict(project)
    assert (gate["verdict"], "`revision`" in gate["summary"], fake.requests) == ("error", True, [])
    write(project, model("os.environ/OLD", llm_config=change, revision="2"))
    assert verdict(project)["verdict"] == "pass"


READS_A_FILE = """from pathlib import Path
def decide(turn):
    return turn.legal_actions[int({path}.read_text())]
"""


def agent_with_data(project, path, **settings):
    project.write("evals/mine.py", READS_A_FILE.format(path=path))
    agent = {"type": "agent", "name": "Model", "agent": "mine.py:decide", **settings}
    write(project, agent, QUICK | {"margin_points": 0.2}, game="liars_dice")


@pytest.mark.parametrize(
    ("path", "options"),
    [('Path("evals/pick.txt")', {}), ('Path(turn.options["at"])', {"at": "evals/pick.txt"})],
)
def test_a_baseline_never_plays_with_todays_data(project, path, options):
    agent_with_data(project, path, options=options)
    project.write("evals/pick.txt", "0")
    commit(project)
    project.write("evals/pick.txt", "-1")
    agent_with_data(project, path, options=options, revision="2")
    assert "the baseline may read today's copy" in verdict(project)["summary"]
    assert not project.cassettes()


def test_data_beside_an_agents_code_is_compared_under_a_new_revision(project):
    path = '(Path(__file__).parent / "pick.txt")'
    agent_with_data(project, path)
    project.write("evals/pick.txt", "0")
    commit(project)
    project.write("evals/pick.txt", "-2")
    agent_with_data(project, f"{path}.absolute()")
    assert "Give it a new `revision`" in verdict(project)["summary"]
    agent_with_data(project, path, revision="2")
    assert verdict(project)["verdict"] == "fail"


def test_a_setting_that_git_does_not_hold_is_never_called_the_same(project, fake, monkeypatch):
    monkeypatch.setenv("MODEL", "openai/first")
    write(project, model(fake.url, served_as="os.environ/MODEL"))
    commit(project)
    gate = verdict(project)
    assert (gate["verdict"], "the variable MODEL" in gate["summary"]) == ("error", True)
    write(project, model(fake.url, served_as="openai/first"))
    assert (verdict(project)["verdict"], fake.requests) == ("pass", [])


def test_on_games_each_version_meets_the_same_opponent(project):
    gate = {"candidate": "Model", "baseline_ref": "main"}
    project.eval_file(BOT, gate=gate, rules={}, seeds=range(60))
    commit(project)
    project.eval_file(RANDOM | {"name": "Model"}, gate=gate, rules={}, seeds=range(60))
    assert verdict(project)["verdict"] == "fail"
    assert sorted(project.rows()) == ["Model", "Model on main", "simple bot"]


def test_it_is_skipped_only_where_there_is_nothing_to_compare_with(project):
    write(project, BOT)
    assert "not in a git repository" in project.pytest("evals").text
    git(project.root, "init", "-b", "main")
    assert "no commit yet" in project.pytest("evals").text
    git(project.root, "commit", "--allow-empty", "-m", "Start")
    said = project.pytest("evals").text
    assert "is new since main" in said and "1 skipped" in said

    commit(project)
    (project.root / "evals/study.yaml").unlink()  # Moved without telling git.
    write(project, BOT | {"noise": 0.9}, file="evals/renamed.yaml")
    assert verdict(project)["verdict"] == "fail"


def test_a_missing_revision_or_player_is_an_error_that_says_what_to_do(project):
    write(project, BOT)
    commit(project)
    gate = verdict(project, "--gin-baseline-ref", "release")
    assert (gate["verdict"], "git fetch origin release" in gate["summary"]) == ("error", True)
    write(project, SIMPLE)
    gate = verdict(project)
    assert (gate["verdict"], "with `baseline`: Model" in gate["summary"]) == ("error", True)
    write(project, SIMPLE | {"id": "Model"})
    assert verdict(project)["verdict"] == "pass"
    write(project, SIMPLE, QUICK | {"baseline": "Model"})
    assert verdict(project)["verdict"] == "pass"


def test_two_players_in_one_file_must_differ_and_the_verdict_says_how(project, fake):
    gate = QUICK | {"candidate": "New", "baseline": "Old"}
    new, old = (model(fake.url, name, "openai/same") for name in ("New", "Old"))
    project.write("evals/system.txt", "Play.")
    keys = {"rules": {}, "positions": {"count": 50}, "gate": gate}
    project.eval_file(new, old, seeds=None, prompts={"system": "system.txt"}, **keys)
    found = verdict(project)
    assert (found["verdict"], "`baseline_ref" in found["summary"], fake.requests) == (
        "error",
        True,
        [],
    )
    project.eval_file(new | {"prompts": {"system": "system.txt"}}, old, seeds=None, **keys)
    assert "system + Play." in verdict(project)["changed"]
