"""What the subcommands share."""

from pathlib import Path
from typing import Annotated

import typer
from pydantic import TypeAdapter, ValidationError

from gin_eval.cassettes.store import DEFAULT_RUN
from gin_eval.common.env_file import load_env_file
from gin_eval.common.errors import EvalFileError, GinEvalError
from gin_eval.common.naming import printable
from gin_eval.common.settings import RunName
from gin_eval.evalfile import discovery
from gin_eval.evalfile.study import Study, load_study
from gin_eval.migrations.strays import copy_strays
from gin_eval.results.saved_run import SavedRun


def _in_the_project(context: typer.Context, option: typer.CallbackParam, folder: Path) -> Path:
    """A default folder lies in the project's root, as pytest's does. A given one is as typed."""
    source = context.get_parameter_source(option.name or "")
    if source is None or source.name != "DEFAULT":
        return folder
    # Arguments that were typed are read before options that were not, so these are known by now.
    named = context.params.get("evals") or []
    if context.params.get("eval_file"):
        named = [context.params["eval_file"]]
    root = discovery.project_root(Path.cwd(), [Path(path) for path in named])
    if option.name == "cassettes":
        notice = copy_strays(discovery.default_eval_folders(root), root / folder)
        if notice:
            typer.echo(printable(notice), err=True)
    if folder.is_dir() and not (root / folder).exists():
        return folder  # Such as a downloaded report, in a project that has none of its own.
    return from_here(root / folder)


Cassettes = Annotated[
    Path,
    typer.Option(
        "--cassettes",
        "--gin-cassettes",
        callback=_in_the_project,
        show_default=False,
        help="The folder of recordings. Default: cassettes, in the project's root.",
    ),
]
Reports = Annotated[
    Path,
    typer.Option(
        "--reports",
        "--gin-reports",
        callback=_in_the_project,
        show_default=False,
        help="The folder of reports. Default: reports, in the project's root.",
    ),
]
Run = Annotated[str, typer.Option("--run", "--gin-run", help="The set of recordings.")]
Evals = Annotated[
    list[Path] | None,
    typer.Argument(exists=True, help="Eval files or folders. Default: all of the project's."),
]


def say(text: str) -> None:
    typer.echo(printable(text))


def check_run_name(run: str, option: str = "--run") -> str:
    try:
        return TypeAdapter[str](RunName).validate_python(run)
    except ValidationError:
        advice = "use up to 64 letters, digits, dots, dashes and underscores"
        raise typer.BadParameter(advice, param_hint=option) from None


def saved_run(reports: Path, run: str) -> SavedRun:
    return SavedRun(reports if run == DEFAULT_RUN else reports / check_run_name(run))


def from_here(path: Path) -> Path:
    return Path(discovery.relative_path(path, Path.cwd()))


def project_evals(named: list[Path] | None = None) -> list[Path]:
    """All the eval files of the project that a command is about."""
    root = discovery.project_root(Path.cwd(), named or [])
    return [from_here(file) for file in discovery.project_eval_files(root)]


def load_evals(paths: list[Path] | None) -> Study:
    """Raises GinEvalError unless there are eval files and all are good."""
    searched = paths or discovery.default_eval_folders(discovery.project_root(Path.cwd()))
    for warning in discovery.misnamed_files(searched):
        typer.echo(warning, err=True)
    files = discovery.eval_files(paths) if paths else project_evals()
    if not files:
        places = ", ".join(str(from_here(path)) for path in searched)
        raise GinEvalError(f"No eval file in {places}. Name a file or folder.")
    load_env_file(discovery.project_root(Path.cwd(), paths or []))
    study = load_study({file: str(file) for file in files})
    if study.errors:
        raise EvalFileError("\n".join(study.errors.values()))
    return study
