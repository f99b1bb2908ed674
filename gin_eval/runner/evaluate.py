"""`gin_eval.evaluate`: a run from a script or a notebook, with no pytest."""

import math
import sys
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from os import PathLike
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from gin_eval.cassettes.store import DEFAULT_RUN
from gin_eval.common.errors import EvalFileError, GinEvalError, UnfinishedError
from gin_eval.common.naming import printable
from gin_eval.common.phrases import counted
from gin_eval.common.settings import RunName
from gin_eval.evalfile import discovery
from gin_eval.migrations.strays import copy_strays
from gin_eval.report.page import write_new_page
from gin_eval.results.saved_run import SavedRun
from gin_eval.runner.run import Commands, Run, pytest_command
from gin_eval.runner.signals import stopping_as_ctrl_c
from gin_eval.runner.suite import DEFAULT_CONCURRENCY, EvalTest, RunOptions, Suite
from gin_eval.schedules.schedule import Conclusion

PathArgument = str | PathLike[str]


def evaluate(
    evals: PathArgument | Sequence[PathArgument],
    run: str = DEFAULT_RUN,
    offline: bool = False,
    budget_usd: float | None = None,
    concurrency: int | None = None,
    cassettes: PathArgument = "cassettes",
    reports: PathArgument = "reports",
    *,
    grade: bool = False,
    baseline_ref: str | None = None,
) -> SavedRun:
    """Run eval files or folders as `pytest` would, with the same recordings and reports.

    A gate's verdict is in the results, and raises nothing. Work that could not be finished raises
    GinEvalError, after the reports are written. Progress goes to standard error.
    """
    _check_arguments(run, budget_usd, concurrency)
    paths = [evals] if isinstance(evals, str | PathLike) else evals
    named = [discovery.absolute(Path(path).expanduser()) for path in paths]
    root = discovery.project_root(Path.cwd(), named)
    folders, flags = {}, []
    for name, given in (("cassettes", cassettes), ("reports", reports)):
        # The default lies in the project, as pytest's does, whichever folder this is run in.
        folders[name] = root / name if given == name else Path(given).expanduser().absolute()
        if given != name:
            flags.append(f"--gin-{name}={given}")
    if cassettes == "cassettes":
        notice = copy_strays(discovery.default_eval_folders(root), folders["cassettes"])
        if notice:
            _say(notice)
    options = RunOptions(
        files={str(file): discovery.relative_path(file, root) for file in _eval_files(named)},
        named=list(map(str, named)),
        cassettes=str(folders["cassettes"]),
        reports=str(folders["reports"]),
        run=run,
        offline=offline,
        budget=budget_usd,
        concurrency=concurrency or DEFAULT_CONCURRENCY,
        root=str(root),
        baseline_ref=baseline_ref,
        grading="all" if grade else "none",
    )
    suite = Suite(options)
    if suite.study.errors:
        raise EvalFileError("\n".join(suite.study.errors.values()))
    whole = pytest_command([discovery.relative_path(p, Path.cwd()) for p in named], options, flags)
    again = whole if budget_usd is None else f"{whole} --gin-budget={budget_usd:g}"
    try:
        run_suite(suite, Commands(again, whole))
    except OSError as error:
        raise GinEvalError(f"A file could not be read or written: {error}") from error
    return SavedRun(options.own_reports)


def run_suite(suite: Suite, commands: Commands) -> None:
    tests = [test for test in suite.tests.values() if not test.skip_reason]
    for test in suite.tests.values():
        if test.schedule.skip_reason:
            _say(f"Skipped: {test.schedule.skip_reason}")
    run = Run(suite, tests, commands)
    # Replays run event loops of their own, which a notebook's thread would not allow.
    with ThreadPoolExecutor(max_workers=1) as thread, stopping_as_ctrl_c():
        ready: dict[str, Future[dict[str, GinEvalError]]] = {}
        for test in thread.submit(run.prepare, _say).result():
            ready[test.id] = Future()
        unfinished = []
        try:
            run.start(lambda test, problems: ready[test.id].set_result(problems), sys.stderr)
            for test in tests:
                problems = ready[test.id].result() if test.id in ready else {}
                conclusion = thread.submit(_conclude, suite, test, problems).result()
                run.add(test.id, conclusion)
                run.note_report(is_last=True)
                if conclusion.unfinished:
                    unfinished.append(conclusion.unfinished)
        finally:
            try:
                run.stop(interrupted=isinstance(sys.exception(), KeyboardInterrupt))
            finally:
                if ready:  # First, since the disk may refuse the reports.
                    _say(run.spending_line)
                results, records = thread.submit(run.finish).result()
                write_new_page(suite.options.own_reports / "report.html", results, records)
    if unfinished:
        raise UnfinishedError(
            f"{counted(len(unfinished), 'case')} of {len(tests):,} could not be finished. "
            f"{unfinished[0]} The rest is in {suite.options.own_reports}."
        )


def _conclude(suite: Suite, test: EvalTest, problems: dict[str, GinEvalError]) -> Conclusion:
    try:
        return suite.conclude(test, problems)
    except (GinEvalError, OSError) as error:
        reason = printable(str(error))
        return Conclusion(left_out=reason, unfinished=reason)


def _eval_files(named: list[Path]) -> list[Path]:
    for path in named:
        if not path.exists():
            raise GinEvalError(f"There is no {path}. Name an eval file, or a folder of them.")
    for warning in discovery.misnamed_files(named):
        _say(warning)
    files = discovery.eval_files(named)
    if not files:
        raise GinEvalError(f"No eval file in {', '.join(map(str, named)) or 'an empty list'}.")
    return files


def _check_arguments(run: str, budget_usd: float | None, concurrency: int | None) -> None:
    try:
        TypeAdapter[str](RunName).validate_python(run)
    except ValidationError:
        raise GinEvalError("`run` is up to 64 letters, digits, dots, dashes and _.") from None
    is_dollars = isinstance(budget_usd, int | float) and 0 <= budget_usd < math.inf
    if budget_usd is not None and not is_dollars:
        raise GinEvalError("`budget_usd` is a number of dollars, such as 25 or 0.50.")
    if concurrency is not None and not (isinstance(concurrency, int) and concurrency >= 1):
        raise GinEvalError("`concurrency` is a whole number, 1 or more.")


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
