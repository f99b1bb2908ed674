"""`gin-eval init` and `schema`: a starter project that runs with no key, and its JSON Schema."""

import json
from importlib.metadata import distribution, version
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from typer import Argument, echo

from gin_eval.cli.common import say
from gin_eval.common.env_file import ENV_FILE
from gin_eval.common.files import write_atomically
from gin_eval.evalfile.discovery import PYTEST_CONFIGS, eval_files
from gin_eval.evalfile.git import default_branch
from gin_eval.evalfile.json_schema import schema_text

STARTER = files("gin_eval") / "starter"
_PATCHED = ("aiohttp", "httpx", "litellm", "openai", "vcrpy")
_NAMING_MAIN = {
    "evals/production.yaml": "baseline_ref: main",
    ".github/workflows/model-gate.yml": "branches: [main]",
}
PYTEST_INI = """\
[pytest]
# Evals spend money, so they run only when named, as in: pytest evals
gin_eval_paths = evals
"""


def init(
    folder: Annotated[Path, Argument(file_okay=False, help="The project's root.")] = Path(),
) -> None:
    """Write eval files, their JSON Schema and a CI workflow. No file is ever overwritten."""
    texts = _starter_files(folder)
    others = [path for path in eval_files([folder / "evals"]) if path not in texts]
    for path, text in texts.items():
        if path.exists():
            say(f"Kept  {path}")
        else:
            write_atomically(path, text.encode())
            say(f"Wrote {path}")
    _ignore_env_file(folder / ".gitignore")
    if others:
        say(
            f"\n`pytest evals` reads all YAML in evals/, so also {others[0]}. If that belongs to "
            "another tool, name your eval files instead, as in: pytest evals/bots.yaml"
        )
    say("\nNext: pytest evals -n 8, and open reports/report.html. Then edit evals/models.yaml.")


def schema() -> None:
    """Print the JSON Schema of eval files, with the games and players now installed."""
    echo(schema_text(), nl=False)


def _ignore_env_file(path: Path) -> None:
    earlier = path.read_bytes() if path.exists() else b""
    if ENV_FILE.encode() not in earlier.splitlines():
        gap = b"\n" if earlier and not earlier.endswith(b"\n") else b""
        write_atomically(path, earlier + gap + f"{ENV_FILE}\n".encode())
        say(f"Added {ENV_FILE}, where keys may go, to {path}")


def _starter_files(folder: Path) -> dict[Path, str]:
    texts = {}
    for file in sorted((STARTER / "evals").iterdir(), key=lambda file: file.name):
        texts[f"evals/{file.name}"] = file.read_text("utf-8")
    texts |= {
        "evals/_schema.json": schema_text(),
        ".github/workflows/model-gate.yml": (STARTER / "gate-workflow.yml").read_text("utf-8"),
        "requirements-evals.txt": _requirement() + _pins(),
        "reports/.gitignore": "*\n!.gitignore\n",
    }
    # A new pytest.ini would hide the settings in any of these.
    if not any((folder / name).exists() for name in PYTEST_CONFIGS):
        texts["pytest.ini"] = PYTEST_INI
    branch = default_branch(folder)
    for name, written in _NAMING_MAIN.items():
        texts[name] = texts[name].replace(written, written.replace("main", branch))
    return {folder / name: text for name, text in texts.items()}


def _pins() -> str:
    lines = ["# gin-eval reaches inside these libraries, so CI gets the versions that you tried.\n"]
    for name in _PATCHED:
        lines.append(f"{name}=={version(name)}\n")
    return "".join(lines)


def _requirement() -> str:
    """The commit that is installed, where CI can reach it. pip stores its URL without secrets."""
    origin = json.loads(distribution("gin-eval").read_text("direct_url.json") or "{}")
    if "vcs_info" in origin and not origin["url"].startswith("file:"):
        source = "{vcs}+{url}@{commit_id}".format(url=origin["url"], **origin["vcs_info"])
        return f"gin-eval @ {source}\n"
    return (
        "# Say where CI gets gin-eval: a git URL, or the path of a wheel in this repository.\n"
        "gin-eval @ git+https://example.invalid/gin-eval@COMMIT\n"
    )
