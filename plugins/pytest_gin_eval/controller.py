"""The role that runs once for the whole run: it has the runner record, and shows the results."""

import copy
import os
import re
import shlex
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from typing import Any

import pytest

from gin_eval.common.errors import GinEvalError
from gin_eval.common.naming import printable
from gin_eval.common.phrases import counted
from gin_eval.evalfile.discovery import relative_path
from gin_eval.report import gates
from gin_eval.report.terminal import leaderboard_text
from gin_eval.results.models import Results
from gin_eval.runner.run import Commands, Run, portable, pytest_command
from gin_eval.runner.signals import stopping_as_ctrl_c
from gin_eval.runner.suite import EvalTest, Suite
from gin_eval.schedules.schedule import Conclusion
from pytest_gin_eval.discovery import named_paths
from pytest_gin_eval.page import Page
from pytest_gin_eval.worker import CONCLUSION, News

# What two cases with one cause still differ in: their recordings, seeds and calls.
_PARTICULARS = re.compile(
    r"\S+\.(json\.gz|journal)|\b(seed|call) (is )?\d+( there and \d+ here| of \d+)?"
)


class Controller:
    def __init__(self, config: pytest.Config, suite: Suite, *listeners: Callable[[News], None]):
        self._config = config
        self._suite = suite
        self._listeners = listeners
        self._page = Page(config, suite.options.own_reports)
        self._is_estimate = config.getoption("gin_estimate")
        self._prepared = False
        self._run: Run | None = None
        self._results: Results | None = None
        self._unwritten: OSError | None = None
        self._failed: list[pytest.TestReport] = []
        self._cleanup = ExitStack()
        config.add_cleanup(self._cleanup.close)
        if suite.study.errors or self._is_estimate:
            # Neither needs workers, and without them a collection error stops pytest at once.
            config.option.dist = "no"
        elif not config.option.collectonly:
            self._page.ask_pytest_html()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._prepare(ids)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        distributed = self._config.pluginmanager.has_plugin("dsession")
        blocked = session.testsfailed and not self._config.option.continue_on_collection_errors
        self._cleanup.enter_context(stopping_as_ctrl_c())
        interrupted = False
        try:
            if not (distributed or blocked or self._config.option.collectonly):
                self._prepare([item.nodeid for item in session.items])
            if self._is_estimate:
                session.items = []
            return (yield)
        except KeyboardInterrupt as stop:
            # pytest and xdist stop after -x with subclasses of it.
            interrupted = type(stop) is KeyboardInterrupt or not session.testsfailed
            raise
        finally:
            if self._run:
                self._run.stop(interrupted=interrupted)

    def _prepare(self, nodeids: Sequence[str]) -> None:
        if self._prepared:
            return
        self._prepared = True
        tests = [self._suite.tests[id] for id in nodeids if id in self._suite.tests]
        run = Run(self._suite, tests, self._commands())
        if self._is_estimate:
            self._say(*run.estimate())
        elif self._config.getoption("setuponly", False):
            self._tell({})  # No test will run, so nothing is bought and none has to wait.
        elif tests:
            try:
                self._tell({test.id: None for test in run.prepare(self._say)})
            except (GinEvalError, OSError) as error:
                raise pytest.UsageError(printable(str(error))) from None
            # A copy of standard output, since pytest captures the original while a test runs.
            output = os.fdopen(os.dup(1), "w", errors="backslashreplace")
            self._run = run
            run.start(self._tell_ready, self._cleanup.enter_context(output))
        else:
            # There will be no summary, and these may say why there is nothing to run.
            self._say(*(printable(f"Warning: {each}") for each in self._suite.study.warnings))

    def _tell_ready(self, test: EvalTest, problems: dict[str, GinEvalError]) -> None:
        plain = {job: (type(error).__name__, str(error)) for job, error in problems.items()}
        self._tell({test.id: plain})

    def _tell(self, news: News) -> None:
        for listener in self._listeners:
            listener(news)

    # First, so that the progress line is gone before pytest writes its own.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self._run is None or report.nodeid not in self._suite.tests:
            return
        # Taken off the report, which pytest keeps until the end.
        written = vars(report).pop(CONCLUSION, None)
        if written:
            conclusion = Conclusion.model_validate_json(written)
            self._run.add(report.nodeid, conclusion)
            self._page.link_games(report.nodeid, conclusion.records)
        elif report.failed:
            self._run.add(report.nodeid, Conclusion(left_out=str(report.longrepr)))
        self._run.note_report(is_last=report.when == "teardown")
        # Under xdist, the cases in hand would otherwise be bought to their end.
        session = self._config.pluginmanager.get_plugin("session")
        if report.failed and session and 0 < self._maxfail <= session.testsfailed + 1:
            self._run.stop_buying()

    @property
    def _maxfail(self) -> int:
        return int(self._config.getoption("maxfail") or 0)

    # Innermost, so that pytest-html has made its page by the end of it, and nothing is printed yet.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        try:
            if self._run:
                self._results, records = self._run.finish()
                self._page.show(self._results, records)
        except OSError as error:
            self._unwritten = error
        try:
            yield
            self._page.save()
        except OSError as error:
            self._unwritten = self._unwritten or error
        finally:
            self._page.close()
        if self._unwritten and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        elif session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and self._shard_is_empty():
            session.exitstatus = pytest.ExitCode.OK

    def _shard_is_empty(self) -> bool:
        """A gate or an adaptive schedule is one test, so a CI matrix may have jobs to spare."""
        return 0 < len(self._suite.tests) == len(self._suite.in_other_shards())

    # pytest lists its failures before it calls the other plugins, and sums them up afterwards.
    # Outermost, so that both see one failure for each cause, and the verdict comes last.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        failed = terminalreporter.stats.get("failed", [])
        self._failed = list(failed)
        failed[:] = self._one_for_each_cause(first_line_only=False)
        try:
            yield
        finally:
            failed[:] = self._failed
        self._show_results(terminalreporter)

    # Innermost, so that other plugins' summaries see every failure.
    @pytest.hookimpl(wrapper=True, trylast=True, specname="pytest_terminal_summary")
    def pytest_terminal_summary_inner(self, terminalreporter: Any) -> Generator[None, None, None]:
        failed = terminalreporter.stats.get("failed", [])
        failed[:] = self._failed
        yield
        failed[:] = self._one_for_each_cause(first_line_only=True)

    def _one_for_each_cause(self, *, first_line_only: bool) -> list[pytest.TestReport]:
        """Copies, since JUnit and the page keep each case's own reason."""
        if self._config.option.verbose > 0:
            return self._failed
        others = []
        by_cause: dict[object, list[pytest.TestReport]] = {}
        for report in self._failed:
            if report.nodeid not in self._suite.tests:
                others.append(report)
                continue
            # Between these lines lies a traceback, or the difference between two prompts.
            lines = _PARTICULARS.sub("", str(report.longrepr)).strip().split("\n")
            by_cause.setdefault((lines[0], lines[-1]), []).append(report)
        for first, *rest in by_cause.values():
            text = self._without_verdict(str(first.longrepr))
            more = f"{counted(len(rest), 'more case')} failed alike; -v lists each."
            shown = copy.copy(first)
            if not first_line_only:
                shown.longrepr = f"{text}\n{more}" if rest else text
            elif self._config.option.tbstyle == "no":  # Then the cause is printed nowhere else.
                shown.longrepr = text.partition("\n")[0]
            else:
                shown.longrepr = f"and {len(rest):,} more" if rest else None
            others.append(shown)
        return others

    def _without_verdict(self, failure: str) -> str:
        for gate in self._results.gates if self._results else ():
            if failure.startswith(gates.verdict_line(gate) + "\n"):
                lines = ["The gate did not pass. Its verdict is below.", *gates.worst_lines(gate)]
                return printable("\n".join(lines))
        return failure

    def _show_results(self, terminalreporter: Any) -> None:
        writer, verbosity = self._config.get_terminal_writer(), self._config.option.verbose
        results, run = self._results, self._run
        if results or self._unwritten:
            terminalreporter.write_sep("=", "gin-eval")
        if results and run:
            width, colour, shown = writer.fullwidth, writer.hasmarkup, run.warnings_shown
            writer.write(
                leaderboard_text(
                    results, width=width, colour=colour, verbosity=verbosity, shown=shown
                )
            )
            labels = run.files_not_asked_for
            if labels and verbosity >= 0:
                writer.line(
                    printable(f"Not played: {', '.join(labels)}. Name an opt-in file to play it.")
                )
        if self._unwritten:
            if run and not results:
                self._say(run.spending_line)
            self._say(
                f"The reports could not be written: {self._unwritten}. The last report is as it "
                "was. Make room or fix the folder, and run again: recorded replies are free."
            )
        elif results:
            writer.line(printable(f"Report: {relative_path(self._page.path, os.curdir)}"))
        # Those that did not pass come last, where the eye lands.
        for gate in sorted(results.gates if results else [], key=lambda g: g.verdict != "pass"):
            passed = gate.verdict == "pass"
            writer.line(gates.verdict_line(gate, results), green=passed, red=not passed, bold=True)
            for line in gates.aligned_lines(gate, writer.fullwidth):
                writer.line(line)

    def _commands(self) -> Commands:
        config, options, flags = self._config, self._suite.options, []
        here = config.invocation_params.dir
        workers = config.getoption("numprocesses", None)
        if workers:
            flags += ["-n", str(workers)]
        for name in ("cassettes", "reports"):
            folder = config.getoption(f"gin_{name}")
            if folder:
                flags.append(f"--gin-{name}={folder}")
        paths = [relative_path(path, here) for path in named_paths(config)]
        selection = ["-k", config.option.keyword] if config.option.keyword else []
        selection += [f"--deselect={prefix}" for prefix in config.option.deselect or ()]
        if options.shard != (1, 1):
            selection.append("--gin-shard={}/{}".format(*options.shard))
        selected = config.args if any("::" in arg for arg in config.args) else paths
        return Commands(
            shlex.join(["pytest", *portable(list(map(str, config.invocation_params.args)))]),
            pytest_command([*paths, *self._suite.begun_opt_in_files(here)], options, flags),
            pytest_command(selected, options, [*flags, *selection]),
        )

    def _say(self, *lines: str) -> None:
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        if terminal:
            for line in lines:
                terminal.write_line(printable(line))
