"""`gin-eval report`, `history` and `publish`: pages from what is stored, without playing."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from typer import Argument, Option

from gin_eval.cassettes.store import DEFAULT_RUN, CassetteStore
from gin_eval.cli.common import Cassettes, Reports, Run, saved_run, say
from gin_eval.common.errors import GinEvalError
from gin_eval.common.phrases import counted
from gin_eval.jobs.stored import reports_of
from gin_eval.report import wording
from gin_eval.report.history import publish as site
from gin_eval.report.history.allowed import Allowed
from gin_eval.report.history.leaderboard import Remarks, rating_remarks
from gin_eval.report.history.page import DATA, PAGE, skipped_line, summary_lines, write_history
from gin_eval.report.history.timeline import read_history
from gin_eval.report.links import link_to_history
from gin_eval.report.output import rebuild
from gin_eval.results.saved_run import SavedRun


def report(reports: Reports = Path("reports"), run: Run = DEFAULT_RUN) -> None:
    """Rebuild the report from the saved games and answers. Needs no cassette and no key."""
    saved = saved_run(reports, run)
    results = rebuild(saved)
    for warning in results.run.warnings:
        say(f"Warning: {warning}")
    games = sum(board.games for board in results.leaderboards)
    counts = [wording.counted(games, "game")] if games or not results.positions else []
    if results.positions:
        counts.append(wording.counted(sum(each.count for each in results.positions), "position"))
    say(f"Wrote {saved.folder / 'report.html'}, which counts {' and '.join(counts)}.")


def history(cassettes: Cassettes = Path("cassettes"), reports: Reports = Path("reports")) -> None:
    """Show how each model changed over its runs and revisions. Needs no key."""
    found = read_history(cassettes, reports)
    if not found.models and not found.skipped:
        raise GinEvalError(
            f"{cassettes} holds no finished recording of a model. Run the evals first, or name "
            "another folder with --cassettes."
        )
    remarks: Remarks = {}
    pages = []
    for run in CassetteStore(cassettes, DEFAULT_RUN).runs():
        saved = SavedRun(reports_of(reports, run))
        with suppress(GinEvalError):  # A history needs no report.
            remarks |= rating_remarks(found, saved.results(), saved.games())
        if (saved.folder / "report.html").is_file():
            pages.append(saved.folder / "report.html")
    latest = max(pages, key=lambda page: page.stat().st_mtime, default=None)
    back_to = quote(latest.relative_to(reports).as_posix()) if latest else None
    write_history(reports, found, back_to, remarks)
    for page in pages:
        link_to_history(page)
    for line in summary_lines(found):
        say(line)
    say(f"Wrote {reports / PAGE} and {reports / DATA}.")


def publish(
    folder: Annotated[Path, Argument(file_okay=False, help="Where to write the site.")],
    cassettes: Cassettes = Path("cassettes"),
    reports: Reports = Path("reports"),
    run: Run = DEFAULT_RUN,
    with_prompts: Annotated[
        bool,
        Option("--with-prompts", help="Also your own prompts, and agents' messages and memory."),
    ] = False,
) -> None:
    """Write a run's leaderboard and games, and the history, as a folder for any static host."""
    saved = saved_run(reports, run)
    saved.results()  # If there is no report, say so before replaying every recording.
    found = read_history(cassettes, reports)
    files = site.publish(saved, found, folder, Allowed(own_texts=with_prompts))
    say(f"Wrote {counted(files, 'file')} to {folder}. Open {folder / 'index.html'} to see them.")
    say("Shown as written: players' and models' names, revisions, and the models' replies.")
    own = "your own prompts, and agents' messages and memory."
    say(f"Also shown as written: {own}" if with_prompts else f"Only with --with-prompts: {own}")
    say("Left out: providers' errors, addresses, paths, this host and all but the common settings.")
    if found.skipped:
        say(skipped_line(found))
