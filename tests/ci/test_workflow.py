"""The starter's workflow over a team's pull requests, each in a fresh clone."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import yaml

from gin_eval.fake_provider import Answer
from tests.ci.github import GitHub, git

COUNT = 100
AGENT = """
from helper import shortcut

def decide(turn):
    return shortcut(turn) or turn.ask("main", turn.messages).text
"""
HELPER = "def shortcut(turn):\n    return None\n"


@pytest.fixture
def github(project, fake, tmp_path):
    """A project from `gin-eval init`, whose player is an agent with a model and a shared prompt."""
    fake.script = lambda request: (
        Answer("No.") if "Refuse." in request.messages[0]["content"] else None
    )
    git(project.root, "init", "-b", "main")
    project.cli("init")
    path = project.root / "evals/production.yaml"
    fields = yaml.safe_load(path.read_text())
    config = {"model": "openai/old", "api_base": fake.url, "api_key": "os.environ/OPENAI_API_KEY"}
    main = {"llm_config": config, "price": {"input_per_million": 1, "output_per_million": 2}}
    player = {"type": "agent", "name": "Production", "agent": "agent.py:decide"}
    fields["players"] = [player | {"models": {"main": main}}]
    fields["defaults"] = {"prompts": {"system": "system.txt"}, "llm_config": {"max_tokens": 100}}
    fields["positions"]["count"] = COUNT
    fields["gate"] |= {"margin_points": 1, "margin_given_up": 0.1, "lookahead": 0}
    path.write_text(yaml.safe_dump(fields))
    project.write("evals/agent.py", AGENT)
    project.write("evals/helper.py", HELPER)
    project.write("evals/system.txt", "Play Gin Rummy.\nPlay well.\n")
    git(project.root, "add", "-A")
    git(project.root, "commit", "-m", "Start")
    return GitHub(project.root, tmp_path)


def propose(github, branch, name, old, new):
    git(github.origin, "checkout", "-b", branch, "main")
    path = github.origin / name
    path.write_text(path.read_text().replace(old, new))
    git(github.origin, "commit", "-am", branch)
    git(github.origin, "checkout", "main")


def bought(fake):
    """By model, since this was last asked."""
    counts = Counter(request.model for request in fake.requests)
    fake.requests.clear()
    return counts


def test_six_pull_requests_a_merge_and_a_week(github, fake):
    assert github.run("push").passed
    assert bought(fake) == {"old": COUNT}

    propose(github, "upgrade", "evals/production.yaml", "openai/old", "openai/new")
    upgrade = github.run("pull_request", "upgrade")
    assert (upgrade.passed, bought(fake)) == (True, {"new": 50})
    assert upgrade.gate.changed == [
        'models.main.llm_config.model, from "openai/old" to "openai/new"'
    ]
    assert not git(upgrade.workspace, "status", "--porcelain", "--", "reports")

    # Each later pull request has a cache of its own, and none buys the baseline.
    propose(github, "prompt", "evals/system.txt", "Play well.", "Refuse.")
    prompt = github.run("pull_request", "prompt")
    assert (prompt.passed, prompt.gate.verdict) == (False, "fail")
    assert "- system: Play well.\n+ system: Refuse." in prompt.summary
    assert all("Refuse." in request.messages[0]["content"] for request in fake.requests)
    fake.requests.clear()

    propose(github, "helper", "evals/helper.py", "None", "turn.legal_actions[0]")
    helper = github.run("pull_request", "helper")
    assert (helper.gate.verdict, helper.gate.changed) == ("fail", ["evals/helper.py, 1 line"])

    propose(github, "unrelated", "evals/bots.yaml", "count: 20", "count: 21")
    unrelated = github.run("pull_request", "unrelated", fork=True)
    assert (unrelated.passed, unrelated.gate.changed) == (True, [])
    assert "no call was needed" in unrelated.summary

    shallow = github.run("pull_request", "upgrade", depth=1)
    assert (shallow.passed, shallow.gate.verdict) == (False, "error")
    assert "fetch-depth: 0" in shallow.summary
    assert bought(fake) == {}

    git(github.origin, "merge", "upgrade")
    assert github.run("push", merged="upgrade").passed
    assert bought(fake) == {"new": COUNT - 50}

    # The provider puts a worse model behind the same name.
    fake.script = lambda request: Answer("No.")
    assert github.run("17 3 * * 1").gate.verdict == "fail"


def test_a_fork_is_told_why_and_a_failed_install_saves_nothing(github, fake):
    propose(github, "upgrade", "evals/production.yaml", "openai/old", "openai/new")
    fork = github.run("pull_request", "upgrade", fork=True)
    assert (fork.passed, "A fork gets no API keys" in fork.summary) == (False, True)
    (github.origin / "cassettes").mkdir()
    (github.origin / "cassettes/committed").touch()
    git(github.origin, "add", "-A")
    git(github.origin, "commit", "-m", "Keep a recording")
    github.caches.clear()
    assert not github.run("push", install=False).passed
    assert (github.caches, fake.requests) == ([], [])


def test_actionlint_accepts_it(github):
    actionlint = Path(sys.executable).with_name("actionlint")  # `make test` puts it there.
    done = subprocess.run([actionlint], cwd=github.origin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
