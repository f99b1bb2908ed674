"""`gin-eval init`, `check` and `schema`."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

import gin_eval
from gin_eval.evalfile.json_schema import schema_text
from gin_eval.fake_provider import Answer
from tests.project import SIMPLE, model

ROOT = Path(__file__).parent.parent
EDITOR = Draft202012Validator(json.loads(schema_text()))
GPT = {"type": "llm", "name": "GPT", "llm_config": {"model": "gpt-5.2"}}


def test_the_starter_passes_with_no_key(project):
    (project.root / "pytest.ini").unlink()
    assert "Wrote pytest.ini" in project.cli("init").text
    run = project.pytest("evals")
    assert "2 skipped" in run.text
    lines = run.output.splitlines()
    first = next(n for n, line in enumerate(lines) if "= gin-eval =" in line)
    assert len(lines[first:-1]) <= 38, run.output
    last = [line for line in lines[first:-1] if not line.startswith(" ")][-2:]
    assert [line.startswith("Gate PASS") for line in last] == [True, True]
    verdicts = {gate["evidence"]: gate["verdict"] for gate in project.results()["gates"]}
    assert verdicts == {"games": "pass", "positions": "pass"}
    workflow = (project.root / ".github/workflows/model-gate.yml").read_text()
    assert "evals/production.yaml" in workflow
    assert (project.root / "reports/report.html").exists()
    assert not project.cassettes()
    assert project.cli("schema").output == (project.root / "evals/_schema.json").read_text()


def test_only_the_job_that_comments_may_write_and_it_runs_no_code_of_the_pull_request():
    workflow = yaml.safe_load((ROOT / "gin_eval/starter/gate-workflow.yml").read_text())
    gate, comment = workflow["jobs"]["gate"], workflow["jobs"]["comment"]
    assert set(workflow["permissions"].values()) == {"read"} and "permissions" not in gate
    assert comment["permissions"] == {"pull-requests": "write"}
    assert "head.repo.full_name == github.repository" in comment["if"]
    assert "checkout" not in json.dumps(comment)
    assert "${{" not in comment["steps"][-1]["run"]


def test_the_quick_gates_budget_covers_the_models_that_it_suggests(project):
    text = (ROOT / "gin_eval/starter/evals/quick-gate.yaml").read_text()
    text = re.sub(r".*type: bot.*\n", "", text).replace("# - {type", "- {type")
    project.write("evals/quick-gate.yaml", text)
    said = project.pytest("evals", "--gin-estimate").text
    most = re.search(r"If all are needed: 8,000 answers, costing about \$([\d.]+)", said)[1]
    assert float(most) <= yaml.safe_load(text)["budget_usd"]
    assert "Warning" not in said


def test_init_leaves_a_projects_own_files_and_settings_alone(project):
    (project.root / "pytest.ini").unlink()
    project.write("pyproject.toml", "[tool.pytest.ini_options]\ntestpaths = ['tests']\n")
    mine = project.write("evals/bots.yaml", "mine")
    project.write("evals/promptfoo.yml", "prompts: []")
    said = project.cli("init").text
    assert "Kept evals/bots.yaml" in said
    assert "also evals/promptfoo.yml" in said
    assert mine.read_text() == "mine"
    assert not (project.root / "pytest.ini").exists()
    assert "Wrote" not in project.cli("init").text


@pytest.mark.parametrize(
    "path",
    sorted([*ROOT.glob("evals/*.yaml"), *ROOT.glob("gin_eval/starter/evals/*.yaml")]),
    ids=lambda path: str(path.relative_to(ROOT)),
)
def test_the_schema_accepts_shipped_files(path):
    EDITOR.validate(yaml.safe_load(path.read_text()))


@pytest.mark.parametrize(
    ("keys", "is_valid"),
    [
        ({"players": [{"type": "llm", "name": 4.5}, SIMPLE], "defaults": {"llm_config": {"model": "m"}}}, True),
        ({"players": None, "player0": GPT, "player1": SIMPLE, "rules": None, "defaults": None}, True),
        ({"game": "rps", "players": [GPT], "opponents": [GPT | {"name": "Twin"}], "rules": {"max_rounds": 5}}, True),
        ({"players": [{"type": "ensemble", "name": "Both", "members": [GPT, SIMPLE]}, SIMPLE]}, True),
        ({"players": [GPT | {"llm_config": {"model": "m", "temprature": 1}}, SIMPLE]}, False),
        ({"players": [GPT | {"type": "lmm"}, SIMPLE]}, False),
        ({"defaults": {"harness_config": {"retries": 1}}}, False),
        ({"rules": {"max_rounds": 5}}, False),
        ({"game": "rps", "rules": {"target_score": 5}}, False),
        ({"seeds": 25}, False),
        ({"gate": {"candidate": "GPT", "baseline": "Simple", "margin": 10}}, False),
    ],
)  # fmt: skip
def test_the_schema_and_gin_eval_agree(project, keys, is_valid):
    fields = {"players": [GPT, SIMPLE], "seeds": {"count": 2}} | keys
    project.write("evals/study.yaml", yaml.safe_dump(fields))
    assert EDITOR.is_valid(fields) == is_valid
    project.cli("check", expect=0 if is_valid else 1)


def test_check_names_the_line_and_warns_without_calling(project, fake, monkeypatch):
    project.write("bad.yaml", "players: [{type: bot, name: A, bot: simple}]\nseed: [1]\n")
    assert "bad.yaml:2: seed: unknown key" in project.cli("check", "bad.yaml", expect=1).text
    stray = GPT | {"name": "Stray", "llm_config": {"model": "mystery"}}
    # A server on this machine that takes a key may be a gateway, which bills.
    monkeypatch.setenv("GATEWAY_KEY", "sk-0123456789")
    keyed = model(fake.url, price=None, llm_config={"api_key": "os.environ/GATEWAY_KEY"})
    project.eval_file(GPT, stray, keyed, seeds=[1, 2])
    said = project.cli("check").text
    assert "6 cases" in said
    assert "GPT: OPENAI_API_KEY" in said
    assert "Stray: LiteLLM knows no provider for 'mystery'" in said
    assert "The price of Model (openai/Model) is unknown" in said
    assert not fake.requests


def test_check_tells_of_obstacles_but_not_of_a_price_that_the_provider_gives(project, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-or-0123456789")
    routed = GPT | {"name": "Routed", "llm_config": {"model": "openrouter/vendor/unlisted"}}
    project.eval_file(routed, model("http://127.0.0.1:1", "Local", "ollama/small"))
    said = project.cli("check").output
    assert any("Local" in line and "ollama_chat/" in line for line in said.splitlines())
    assert "price" not in said


def test_help_lists_every_command_and_imports_none_of_them(project):
    run = project.spawn("--help", module="gin_eval", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in run.output.splitlines()}
    assert "typer" in imported
    assert not imported & {"pydantic", "numpy", "yaml", "litellm"}
    for command in ["init", "check", "schema", "fake-provider", "compare", "report", "play", "cassettes", "export"]:  # fmt: skip
        assert f" {command} " in run.output
        assert f"gin-eval {command}" in project.cli(command, "--help").text


def test_every_public_name_can_be_imported_and_is_listed():
    for name in gin_eval.__all__:
        assert getattr(gin_eval, name) is not None
    assert set(gin_eval.__all__) <= set(dir(gin_eval))
    assert not hasattr(gin_eval, "Gaem")


def test_check_tries_each_setting_once_and_says_what_is_wrong(project, fake):
    refusals = {"typo": Answer("no such model", status=404), "locked": Answer("no", status=401)}
    fake.script = lambda request: refusals.get(request.model)
    good = model(fake.url, "good")
    project.eval_file(good, opponents=[SIMPLE], sweep={"temperature": [0, 1]})
    assert "answered by good (fake)" in project.cli("check", "--call").text
    assert [request.body["temperature"] for request in fake.requests] == [0, 1]

    locked = model(fake.url, "locked", llm_config={"api_key": "sk-never-shown-0123456789"})
    project.eval_file(good, model(fake.url, "typo"), locked)
    said = project.cli("check", "evals/study.yaml", "--call", expect=1).text
    assert "OK good" in said
    assert "FAILED typo: HTTP 404: no such model" in said and "`model`" in said
    assert "FAILED locked: HTTP 401" in said
    assert "never-shown" not in said
    assert not project.cassettes()


@pytest.mark.parametrize(("earlier", "call"), [("", "issues/7/comments"), ("42", "comments/42")])
def test_the_workflow_posts_one_comment_and_then_updates_it(project, earlier, call):
    workflow = yaml.safe_load((ROOT / "gin_eval/starter/gate-workflow.yml").read_text())
    gh = f'gh() {{ echo "$*" >> calls; case "$*" in *--jq*) echo {earlier};; esac; }}\n'
    project.write("verdict.md", "## Gate PASS")
    script = gh + workflow["jobs"]["comment"]["steps"][-1]["run"]
    env = {"PATH": os.defpath, "ISSUES": "repos/a/b/issues", "NUMBER": "7", "RUN": "run"}
    subprocess.run(["bash", "-ec", script], cwd=project.root, env=env, check=True)
    _, written = (project.root / "calls").read_text().splitlines()
    assert call in written and ("PATCH" in written) == bool(earlier)
    assert (project.root / "comment.md").read_text().startswith("<!-- gin-eval -->\n## Gate PASS")
