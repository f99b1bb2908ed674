"""As much of GitHub Actions as the starter's workflow uses: clones, caches, artifacts and steps."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import yaml

from gin_eval import SavedRun

GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
# Stands in for the three questions that the workflow asks of GitHub after a merge.
GH = """#!/bin/sh
case "$1 $2" in
  "run list") echo 1 ;;
  "run download") cp -R "$MERGED_RECORDINGS" "$7" ;;
  *) test -z "$MERGED_RECORDINGS" || echo 0123abc ;;
esac
"""


def git(folder, *words):
    return subprocess.run(
        [*GIT, *words], cwd=folder, check=True, capture_output=True, text=True
    ).stdout


class Outcome(NamedTuple):
    passed: bool
    summary: str
    workspace: Path

    @property
    def gate(self):
        (path,) = (self.workspace / "reports").rglob("results.json")
        (gate,) = SavedRun(path.parent).results().gates
        return gate


class GitHub:
    def __init__(self, origin, scratch):
        self.origin, self.scratch = origin, scratch
        self.caches = []
        """Each as the branch that saved it, its key and its folder, the newest last."""
        self.recordings = {}
        """By branch, its last artifact of that name."""
        self._runs = 0

    def run(self, event, branch="main", *, merged=None, depth=None, fork=False, install=True):
        """`event` is `pull_request`, `push` or a cron line. `merged` is the branch just merged."""
        self._runs += 1
        folder = self.scratch / f"run{self._runs}"
        tools, workspace = folder / "bin", folder / "workspace"
        tools.mkdir(parents=True)
        for name, script in (("gh", GH), ("pip", f"#!/bin/sh\nexit {int(not install)}\n")):
            (tools / name).write_text(script)
            (tools / name).chmod(0o755)
        (folder / "summary").touch()
        workflow = yaml.safe_load(
            git(self.origin, "show", f"{branch}:.github/workflows/model-gate.yml")
        )
        job, is_pull = workflow["jobs"]["gate"], event == "pull_request"
        context = {
            "github.event_name": event if event in ("pull_request", "push") else "schedule",
            "github.event.schedule": event,
            "github.run_id": self._runs,
            "github.run_attempt": 1,
            "github.repository": "team/project",
            "github.event.pull_request.head.repo.fork": fork,
            "github.event.pull_request.head.repo.full_name": "other/project"
            if fork
            else "team/project",
            "secrets.OPENAI_API_KEY": "" if fork else "a-key-of-the-team",
            "steps.play.outcome": "skipped",
        }
        env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        env |= {
            "PATH": os.pathsep.join([str(tools), str(Path(sys.executable).parent), env["PATH"]]),
            "PYTEST_XDIST_AUTO_NUM_WORKERS": "1",
            "GITHUB_BASE_REF": "main" if is_pull else "",
            "GITHUB_STEP_SUMMARY": str(folder / "summary"),
            "RUNNER_TEMP": str(folder),
            "MERGED_RECORDINGS": str(self.recordings.get(merged, "")),
        }
        for name, value in (workflow["env"] | job["env"]).items():
            env[name] = context[f"env.{name}"] = _filled(value, context, workspace)
        passed = True
        for step in job["steps"]:
            condition = step.get("if", "True")
            if not (passed or "always()" in condition) or not _value(condition, context, workspace):
                continue
            given = {k: _filled(v, context, workspace) for k, v in step.get("with", {}).items()}
            if "uses" in step:
                self._act(step["uses"].partition("@")[0], given, branch, workspace, depth)
                continue
            own = {k: _filled(v, context, workspace) for k, v in step.get("env", {}).items()}
            done = subprocess.run(["bash", "-e", "-c", step["run"]], cwd=workspace, env=env | own)
            passed &= done.returncode == 0 or step.get("continue-on-error", False)
            context[f"steps.{step.get('id')}.outcome"] = "failure" if done.returncode else "success"
        return Outcome(passed, (folder / "summary").read_text(), workspace)

    def _act(self, action, given, branch, workspace, depth):
        if action == "actions/checkout":
            depth = depth or int(given.get("fetch-depth", 1))
            shallow = [f"--depth={depth}"] if depth else []
            git(self.scratch, "clone", *shallow, "-b", branch, self.origin.as_uri(), workspace)
            git(workspace, "checkout", "--detach")
            if not depth:  # A pull request is run as if it were merged.
                git(workspace, "merge", "--no-edit", "origin/main")
        elif action == "actions/cache/restore":
            for scope in (branch, "main"):
                found = [
                    c
                    for c in self.caches
                    if c[0] == scope and c[1].startswith(given["restore-keys"])
                ]
                if found:
                    shutil.copytree(found[-1][2], workspace / given["path"], dirs_exist_ok=True)
                    break
        elif action == "actions/cache/save":
            self.caches.append((branch, given["key"], workspace / given["path"]))
        elif action == "actions/upload-artifact":
            if given["name"] == "recordings":
                self.recordings[branch] = workspace / given["path"]
        else:
            assert action == "actions/setup-python"


def _filled(text, context, workspace):
    def written(found):
        value = _value(found[1], context, workspace)
        return str(value).lower() if isinstance(value, bool) else str(value)

    return re.sub(r"\$\{\{(.*?)\}\}", written, str(text))


def _value(expression, context, workspace):
    """The workflow's expressions are Python's, but for their operators and names."""
    python = expression.replace("&&", "and").replace("||", "or").strip()
    python = re.sub(
        r"\b(?:github|env|steps|secrets)\.[\w.]+", lambda n: repr(context.get(n[0], "")), python
    )
    functions = {
        "always": lambda: True,
        "hashFiles": lambda pattern: "some" if any(workspace.glob(f"{pattern}/*")) else "",
    }
    return eval(python, functions)
