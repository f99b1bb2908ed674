"""`gin-eval report`: the report again, without playing."""

from pathlib import Path

from gin_eval.cassettes.store import DEFAULT_RUN
from gin_eval.cli.common import Reports, Run, saved_run, say
from gin_eval.report import wording
from gin_eval.report.output import rebuild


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
