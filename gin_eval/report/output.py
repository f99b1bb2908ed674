"""Writing a folder of reports after a run, and again from the records that it holds."""

import platform
import shlex
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from gin_eval.common.errors import GinEvalError
from gin_eval.common.files import write_atomically
from gin_eval.report.markdown import summary_markdown
from gin_eval.report.page import write_page
from gin_eval.report.summarise import summarise
from gin_eval.report.viewer import write_viewer
from gin_eval.results.models import Results
from gin_eval.results.positions import Answer
from gin_eval.results.records import GameRecord, in_stable_order, write_records
from gin_eval.results.run_summary import RunSummary
from gin_eval.results.saved_run import (
    GAMES_FILE,
    POSITIONS_FILE,
    REFERENCES_FILE,
    RESULTS_FILE,
    SavedRun,
)

NO_RUN = (
    "This report was built from games.jsonl alone. It has no gate or sweep, and cannot tell "
    "whether any case was left out. It takes the number of games to have been fixed beforehand, "
    "so for an adaptive schedule's games it claims too much: run the evals with --gin-offline."
)
OTHER_GAMES = (
    "games.jsonl has changed since the run. The leaderboards follow it, but any gates, sweeps, "
    "cases and commands are still those of the run."
)


def write_results(
    reports: Path, records: Iterable[GameRecord], results: Results, answers: Sequence[Answer] = ()
) -> None:
    """Replace each file in one step. The games go first, since the results follow from them."""
    games = in_stable_order(records)
    write_records(reports / GAMES_FILE, games)
    _write_answers(reports / POSITIONS_FILE, [a for a in answers if not a.reference])
    _write_answers(reports / REFERENCES_FILE, [a for a in answers if a.reference])
    write_atomically(reports / RESULTS_FILE, (results.model_dump_json(indent=2) + "\n").encode())
    write_atomically(reports / "summary.md", summary_markdown(results).encode())
    write_viewer(reports, games, results.positions, answers, results.gates)


def _write_answers(path: Path, answers: Sequence[Answer]) -> None:
    if answers:
        write_atomically(path, "".join(a.model_dump_json() + "\n" for a in answers).encode())
    else:
        path.unlink(missing_ok=True)  # An earlier run's would pass for this one's.


def rebuild(saved: SavedRun) -> Results:
    """Nothing is written unless everything can be read."""
    reports, records = saved.folder, saved.games()
    answers = saved.answers(with_references=True)
    results = results_again(saved, records, answers)
    write_results(reports, records, results, answers)
    write_page(reports / "report.html", results, records)
    return results


def results_again(saved: SavedRun, records: list[GameRecord], answers: list[Answer]) -> Results:
    """The results of these records, as this release works them out."""
    if (saved.folder / RESULTS_FILE).exists():
        return _carry_over(records, answers, _earlier(saved))
    return summarise(records, _unknown_run(saved.folder), answers=answers)


def _earlier(saved: SavedRun) -> Results:
    try:
        return saved.results()
    except GinEvalError as error:
        error.args = (f"{error} Or remove it, to build the report from the games alone.",)
        raise


def _carry_over(records: list[GameRecord], answers: list[Answer], earlier: Results) -> Results:
    """The records do not say how they were run, nor which of them a gate or a sweep owned."""
    designs = [board.design for board in earlier.leaderboards]
    results = summarise(records, earlier.run, designs, answers, earlier.gates)
    # This holds the earlier warnings, and any that the records now give cause for.
    run = results.run
    if _games(results) != _games(earlier) and OTHER_GAMES not in run.warnings:
        run = run.model_copy(update={"warnings": [*run.warnings, OTHER_GAMES]})
    kept = {"run": run, "sweeps": earlier.sweeps}
    return results.model_copy(update=kept).with_prompt_names(earlier.prompt_names)


def _games(results: Results) -> tuple[str | None, int]:
    return results.digest, sum(board.games + board.repeated_games for board in results.leaderboards)


def _unknown_run(reports: Path) -> RunSummary:
    command = shlex.join(["gin-eval", "report", f"--reports={reports}"])
    return RunSummary(
        started_at=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=0,
        host=platform.node(),
        versions={"python": platform.python_version(), "gin-eval": version("gin-eval")},
        command=command,
        whole_command=command,
        replay_command=command,
        cases_in_study=0,
        cases_counted=0,
        warnings=[NO_RUN],
    )
