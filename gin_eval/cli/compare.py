"""`gin-eval compare`: whether a model changed between two runs or revisions."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument

from gin_eval.cassettes.store import DEFAULT_RUN, CassetteStore
from gin_eval.cli.common import Cassettes, Reports, from_here, say
from gin_eval.common.errors import GinEvalError
from gin_eval.common.phrases import counted
from gin_eval.jobs.notes import Notes
from gin_eval.jobs.stored import reports_of, work_of_revision
from gin_eval.migrations.reports import scored_alike
from gin_eval.report.comparison import Snapshot, comparison_lines, differences_between
from gin_eval.results.records import in_stable_order
from gin_eval.results.saved_run import GAMES_FILE, SavedRun, read_games
from gin_eval.results.work import Work

Source = Annotated[
    str,
    Argument(help="A run's name, a revision, RUN@REVISION, a folder of reports, or a games.jsonl."),
]


def compare(
    a: Source,
    b: Source,
    cassettes: Cassettes = Path("cassettes"),
    reports: Reports = Path("reports"),
) -> None:
    """Set two runs or revisions side by side, and say if each model changed."""
    old, origin = _saved(a, reports) or _revision(a, cassettes, reports)
    new, other_origin = _saved(b, reports) or _revision(b, cassettes, reports)
    if origin == other_origin:
        raise GinEvalError(f"{a} and {b} are both {origin}. Name two different ones.")
    answers = scored_alike(old.work.answers, new.work.answers)
    new.work.answers = scored_alike(new.work.answers, old.work.answers)
    old.work.answers = answers
    differences = differences_between(old, new)
    if not differences:
        raise GinEvalError(
            f"No game in {origin} pairs with one in {other_origin}, nor does a position. They "
            "pair when the game, rules, history level, seed and players' ids are equal: run the "
            "same eval file for each. `gin-eval history` also compares results that do not pair."
        )
    for line in comparison_lines(differences, old, new):
        say(line)


def _saved(name: str, reports: Path) -> tuple[Snapshot, str] | None:
    """With where it comes from, which is equal if two names stand for the same work."""
    for path in (reports_of(reports, name) / GAMES_FILE, Path(name) / GAMES_FILE, Path(name)):
        if not path.is_file():
            continue
        saved, prompt_names = SavedRun(path.parent), {}
        answers = saved.answers() if path.name == GAMES_FILE else []
        with suppress(GinEvalError):  # A games.jsonl may come without its results.json.
            prompt_names = saved.results().prompt_names
        work = Work(records=in_stable_order(read_games(path)), answers=answers)
        snapshot = Snapshot(name, work, [path.parent], prompt_names)
        return snapshot, str(from_here(path.resolve()))
    return None


def _revision(name: str, cassettes: Path, reports: Path) -> tuple[Snapshot, str]:
    """From the cassettes, since a later revision overwrites the report."""
    run, at, revision = name.partition("@")
    if not at or run not in CassetteStore(cassettes, DEFAULT_RUN).runs():
        run, revision = DEFAULT_RUN, name
    store = CassetteStore(cassettes, run)
    folders = Notes(store, reports_of(reports, run)).template_folders
    work, models, skipped = work_of_revision(store, revision or None, folders)
    for reason, count in skipped.items():
        say(f"Left out of {name}: {counted(count, 'recording')} {reason}.")
    if not models:
        raise GinEvalError(
            f"No report for {name}: there is no {reports_of(reports, name) / GAMES_FILE}, nor a "
            f"file or a folder of that name, nor a recording of such a revision in {store.folder}. "
            "To write a recorded run's report: pytest evals --gin-offline --gin-run NAME. "
            "`gin-eval history` shows the revisions."
        )
    return Snapshot(name, work, folders, {}, models), f"{run}@{revision}"
