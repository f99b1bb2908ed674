"""What the subcommands share."""

from pathlib import Path
from typing import Annotated

import typer
from pydantic import TypeAdapter, ValidationError

from gin_eval.cassettes.store import DEFAULT_RUN
from gin_eval.common.errors import EvalFileError, GinEvalError
from gin_eval.common.naming import printable
from gin_eval.common.settings import RunName
from gin_eval.evalfile.study import Study, load_study
from gin_eval.results.saved_run import SavedRun

Cassettes = Annotated[
    Path, typer.Option("--cassettes", "--gin-cassettes", help="The folder of recordings.")
]
Reports = Annotated[Path, typer.Option("--reports", "--gin-reports", help="The folder of reports.")]
Run = Annotated[str, typer.Option("--run", "--gin-run", help="The set of recordings.")]
Evals = Annotated[
    list[Path] | None, typer.Argument(exists=True, help="Eval files or folders. Default: evals.")
]


def say(text: str) -> None:
    typer.echo(printable(text))


def check_run_name(run: str) -> str:
    try:
        return TypeAdapter[str](RunName).validate_python(run)
    except ValidationError:
        advice = "use up to 64 letters, digits, dots, dashes and underscores"
        raise typer.BadParameter(advice, param_hint="--run") from None


def saved_run(reports: Path, run: str) -> SavedRun:
    return SavedRun(reports if run == DEFAULT_RUN else reports / check_run_name(run))


def eval_files_in(folder: Path) -> list[Path]:
    return sorted(f for f in folder.rglob("[!_.]*") if f.suffix.lower() in (".yaml", ".yml"))


def load_evals(paths: list[Path] | None) -> Study:
    """Raises GinEvalError unless there are eval files and all are good."""
    paths = paths or [Path("evals")]
    files = [file for path in paths for file in ([path] if path.is_file() else eval_files_in(path))]
    if not files:
        raise GinEvalError(f"No eval file in {', '.join(map(str, paths))}. Name a file or folder.")
    study = load_study({file: str(file) for file in files})
    if study.errors:
        raise EvalFileError("\n".join(study.errors.values()))
    return study
