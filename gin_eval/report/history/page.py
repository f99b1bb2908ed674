"""A history in words, for the terminal and for a run's summary, and as history.html."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.files import write_atomically
from gin_eval.common.phrases import counted, dollars, labelled, percent
from gin_eval.jobs.job import Job
from gin_eval.jobs.stored import with_earlier
from gin_eval.report import charts, wording
from gin_eval.report.changes import setting_changes
from gin_eval.report.history.leaderboard import Remarks
from gin_eval.report.history.timeline import (
    UNPUBLISHED_SETTINGS,
    Change,
    History,
    HistoryPoint,
    ModelHistory,
    Value,
    judge_changes,
    points_of,
)
from gin_eval.report.page import templates
from gin_eval.results.work import Work
from gin_eval.stats.ratings import START

PAGE, DATA = "history.html", "history.json"
LINES_SHOWN = 5


def write_history(folder: Path, history: History, back_to: str | None, remarks: Remarks) -> None:
    """`back_to` is the address of a leaderboard to link to."""
    write_atomically(folder / DATA, (history.model_dump_json(indent=2) + "\n").encode())
    page = (
        own_templates().get_template(PAGE).render(history=history, back_to=back_to, remarks=remarks)
    )
    write_atomically(folder / PAGE, page.encode())


@cache
def own_templates() -> Environment:
    """The report's, so that its styles, parts and charts can be used, and this package's."""
    report = templates()
    assert report.loader is not None
    both = report.overlay(
        loader=ChoiceLoader([PackageLoader("gin_eval.report.history"), report.loader])
    )
    both.globals = report.globals | {
        "headline": headline,
        "findings": findings,
        "skipped_line": skipped_line,
        "change_text": change_text,
        "marks": marks,
        "charts_of": charts_of,
    }
    return both


def summary_lines(history: History) -> list[str]:
    found = findings(history)
    lines = [headline(history), *(f"  {line}" for line in found[:LINES_SHOWN])]
    if len(found) > LINES_SHOWN:
        lines.append(f"  The page has {len(found) - LINES_SHOWN:,} more.")
    return [*lines, skipped_line(history)] if history.skipped else lines


def headline(history: History) -> str:
    points = []
    for model in history.models:
        points += model.points
    later = len(points) - len(history.models)
    tested = sum(bool(point.changes) for point in points)
    if not points:
        return "No model's recordings could be read, so there is no history."
    if not later:
        return "Each model has one version so far, so there is nothing to compare."
    if not tested:
        return "No two versions of a model have an opponent or positions by which to compare them."
    among = f"{counted(tested, 'version')} compared with the one before"
    worse = sum(point.flagged for point in points)
    if worse:
        return f"Of {among}, {worse:,} {'is' if worse == 1 else 'are'} worse by more than chance."
    return f"Of {among}, none is shown to be worse."


def findings(history: History) -> list[str]:
    """A sentence for each version that changed by more than chance, the worse ones first."""
    found = []
    for model in history.models:
        for before, point in zip(model.points, model.points[1:], strict=False):
            if any(change.verdict for change in point.changes):
                name = f"{labelled(model.name, point.fake)} at {model.title}"
                found.append((not point.flagged, _comparison(name, before, point)))
    return [sentence for _, sentence in sorted(found, key=lambda each: each[0])]


def skipped_line(history: History) -> str:
    parts = [f"{counted(count, 'recording')} {why}" for why, count in history.skipped.items()]
    return f"Left out: {'; '.join(parts)}. `gin-eval cassettes verify` names any that are damaged."


def revision_lines(
    store: CassetteStore, jobs: Iterable[Job[Any]], work: Work, folders: Sequence[Path]
) -> list[str]:
    """For each model of a run that has an earlier revision in the store, how the two compare."""
    pairs, compared = [], []
    for old, new in with_earlier(store, jobs, work, folders):
        name = new.observations[0].player
        (before, point), its_tests = points_of([old, new], {})
        compared += its_tests
        if old.revision == new.revision:
            changed = "; ".join(setting_changes(old.settings, new.settings))
            before.label, point.label = f"the one before (changed: {changed})", "this version"
        else:
            before.label = old.revision or "its version with no revision"
            point.label = new.revision or "this version"
        pairs.append((labelled(name, point.fake), before, point))
    judge_changes(compared)
    return [_comparison(*pair) for pair in pairs]


def _comparison(name: str, before: HistoryPoint, point: HistoryPoint) -> str:
    shown = [change for change in point.changes if change.verdict]
    if not point.changes:
        return f"{name}: too little is shared to compare {point.label} with {before.label}."
    if not shown:
        finding = "is not shown to be better or worse than"
    elif len({change.verdict for change in shown}) > 1:
        finding = "is in part worse and in part better than"
    else:
        finding = f"is {shown[0].verdict} than"
    figures = "; ".join(map(change_text, shown or point.changes[:1]))
    return f"{name}: {point.label} {finding} {before.label}: {figures}."


def change_text(change: Change) -> str:
    return wording.change_text(change.measure, change.difference, change.interval)


def marks(before: HistoryPoint, point: HistoryPoint) -> Iterator[str]:
    """What is known to have changed between two versions, whatever came of it."""
    for change in setting_changes(before.settings, point.settings):
        yield f"Changed: {change}."
    if UNPUBLISHED_SETTINGS in point.changed_settings:
        yield f"Changed: {UNPUBLISHED_SETTINGS}."
    if point.reported_model_changed and not point.reported_models:
        yield "The provider reported another model."
    elif point.reported_model_changed:
        was, now = (", ".join(each.reported_models) for each in (before, point))
        yield f"The provider reported another model: {now}, and before it {was}."


def charts_of(model: ModelHistory) -> list[charts.Chart]:
    """One for each measure that at least two versions have. Across are the versions' numbers."""
    points = model.points
    costs = [_plain(point.cost_per_decision_usd, 1000) for point in points]
    seconds = [_plain(point.mean_latency_ms, 0.001) for point in points]
    measures: list[tuple[str, list[Value | None], Callable[[float], str]]] = [
        ("Rating", [point.rating for point in points], wording.elo),
        ("Loss on positions", [p.loss for p in points], "{:.3g}".format),
        ("Failed replies", [point.failed_replies for point in points], _share),
        ("Cost of 1,000 decisions", costs, dollars),
        ("Seconds a reply", seconds, "{:.3g}".format),
    ]
    numbers = []
    for number, point in enumerate(points, 1):
        changed = point.changed_settings or point.reported_model_changed
        numbers.append(f"{number}{'*' if changed else ''}{' ▼' if point.flagged else ''}")
    drawn = []
    for title, values, text in measures:
        line = [charts.Point(x, v.value, v.interval) for x, v in enumerate(values) if v]
        # An axis that left out zero would make a slight change look great.
        level = (f"the {model.anchor} bot", START) if title == "Rating" else ("zero", 0.0)
        if len(line) > 1:
            lines = [charts.Line(title, line)]
            drawn.append(
                charts.Chart(title, lines, "", numbers, text, [charts.Reference(*level)], "bars")
            )
    return drawn


def _plain(value: float | None, factor: float) -> Value | None:
    return None if value is None else Value(value=value * factor)


def _share(share: float) -> str:
    return percent(share).replace(".0%", "%")
