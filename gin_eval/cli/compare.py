"""`gin-eval compare`: whether a model changed between two runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from gin_eval.cassettes.store import DEFAULT_RUN
from gin_eval.cli.common import Reports, say
from gin_eval.common.errors import GinEvalError
from gin_eval.report.comparison import comparison_lines
from gin_eval.results.saved_run import GAMES_FILE, read_games
from gin_eval.stats import comparison

Source = Annotated[str, Argument(help="A run's name, a folder of reports, or a games.jsonl.")]


def compare(a: Source, b: Source, reports: Reports = Path("reports")) -> None:
    """Set two runs side by side, paired by seed, and say whether each model changed."""
    files = _find(a, reports), _find(b, reports)
    if files[0].samefile(files[1]):
        raise GinEvalError(f"{a} and {b} are both {files[0]}. Name two different runs.")
    found = comparison.compare(*map(read_games, files))
    if not found.changes:
        raise GinEvalError(
            f"No game in {files[0]} pairs with one in {files[1]}. Games pair when the game, rules, "
            "history level, prompts, seed and both players' ids are equal: run the same eval file "
            "under each name."
        )
    for line in comparison_lines(found, (a, b)):
        say(line)


def _find(source: str, reports: Path) -> Path:
    named = (reports if source == DEFAULT_RUN else reports / source) / GAMES_FILE
    for path in (named, Path(source) / GAMES_FILE, Path(source)):
        if path.is_file():
            return path
    raise GinEvalError(
        f"No report for {source}: there is no {named}, nor a file or a folder of reports of that "
        "name. To write a recorded run's report: pytest evals --gin-offline --gin-run NAME"
    )
