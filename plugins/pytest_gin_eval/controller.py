"""The role that runs once for the whole run: checks before the first call, and the report."""

import shutil
import time
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytest

from gin_eval.common.errors import GinEvalError
from gin_eval.common.files import private_folder
from gin_eval.common.naming import printable
from gin_eval.report.gates import gate_text, write_summary
from gin_eval.report.output import write_results
from gin_eval.report.terminal import leaderboard_text
from gin_eval.results.records import in_stable_order
from gin_eval.runner.orders import Order
from gin_eval.runner.preflight import preflight
from gin_eval.stats.results import Results
from pytest_gin_eval import gateways
from pytest_gin_eval.catalogue import Catalogue, Entry
from pytest_gin_eval.options import WORKER_INPUT
from pytest_gin_eval.page import Page
from pytest_gin_eval.progress import Progress
from pytest_gin_eval.tally import RunTally
from pytest_gin_eval.worker import GRACE_SECONDS


class Controller:
    def __init__(self, config: pytest.Config, catalogue: Catalogue) -> None:
        self._config = config
        self._catalogue = catalogue
        self._options = catalogue.options
        self._page = Page(config, Path(self._options.reports))
        self._tally = RunTally(config, catalogue)
        self._prepared = False
        self._live = False
        self._results: Results | None = None
        self._progress: Progress | None = None
        self._paths_for_workers = gateways.hide_paths_from_xdist(config)
        if catalogue.study.errors or self._options.estimate:
            # Neither needs workers, and without them a collection error stops pytest at once.
            config.option.dist = "no"
        elif not config.option.collectonly:
            self._page.ask_pytest_html()
            config.pluginmanager.register(self._page, "gin-eval-page")

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[WORKER_INPUT] = asdict(self._options)
        node.workerinput[gateways.WORKER_INPUT] = self._paths_for_workers

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._prepare(ids)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if self._live:
            with suppress(OSError), self._catalogue.shared.edit() as board:
                board.forget(node.gateway.id)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        distributed = self._config.pluginmanager.has_plugin("dsession")
        blocked = session.testsfailed and not self._config.option.continue_on_collection_errors
        try:
            if not (distributed or blocked or self._config.option.collectonly):
                self._prepare([item.nodeid for item in session.items])
            if self._options.estimate:
                session.items = []
            return (yield)
        except KeyboardInterrupt:
            if self._live and distributed:
                self._let_calls_land()
            raise
        finally:
            if self._progress:
                self._progress.close()
            if not self._tally.selected:
                self._page.withdraw()

    def _prepare(self, nodeids: Sequence[str]) -> None:
        if self._prepared:
            return
        self._prepared = True
        catalogue = self._catalogue
        selected = [catalogue.entries[id] for id in nodeids if id in catalogue.entries]
        if self._options.estimate:
            self._print_estimate(selected)
            return
        orders = [] if self._options.offline else catalogue.orders_to_record(selected)
        if orders:
            self._go_live(orders)
        to_grade = {
            entry.nodeid
            for entry in selected
            if catalogue.is_graded(entry.cases[0].plans[0])
            and not entry.is_skipped(catalogue.store)
        }
        if orders or to_grade:
            self._progress = Progress(catalogue.shared, len(orders), to_grade)
            self._config.pluginmanager.register(self._progress, "gin-eval-progress")
        self._tally.selected = selected

    def _print_estimate(self, selected: list[Entry]) -> None:
        catalogue = self._catalogue
        self._say(*catalogue.estimate(catalogue.orders_to_record(selected)).lines())
        skipped = (e for e in selected if e.is_skipped(catalogue.store) and not e.has_person)
        for label in {entry.file.label: None for entry in skipped}:
            self._say(f"{label} is opt-in and not counted. Name it to see its estimate.")

    def _go_live(self, orders: list[Order]) -> None:
        shared = self._catalogue.shared
        try:
            checked = preflight(orders, self._catalogue.caps, self._options.concurrency)
            private_folder(Path(self._options.scratch).parent)
            shared.create(checked.board)
        except (GinEvalError, OSError) as error:
            raise pytest.UsageError(printable(str(error))) from None
        self._live = True
        self._tally.warnings += checked.warnings
        warnings = [*checked.warnings, *self._catalogue.estimate(orders).warnings()]
        self._say(*(f"Warning: {warning}" for warning in warnings))

    def _let_calls_land(self) -> None:
        """xdist is about to end its workers, and their calls in flight are already paid for."""
        with suppress(OSError), self._catalogue.shared.edit() as board:
            board.stopping = True
        deadline = time.monotonic() + GRACE_SECONDS
        while self._catalogue.shared.read().calls_in_flight and time.monotonic() < deadline:
            time.sleep(0.1)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._tally.add(report)

    # First, so that the results are there when pytest-html asks for its summary.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        if self._tally.selected:
            board = self._catalogue.shared.read() if self._live else None
            records = in_stable_order(self._tally.records)
            self._results = self._tally.results(board)
            write_results(Path(self._options.reports), records, self._results)
            write_summary(Path(self._options.reports), self._results.gates)
            self._page.show(self._results, records)

    def pytest_unconfigure(self) -> None:
        shutil.rmtree(self._options.scratch, ignore_errors=True)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._results:
            writer = self._config.get_terminal_writer()
            terminalreporter.section("gin-eval")
            writer.write(
                leaderboard_text(self._results, width=writer.fullwidth, colour=writer.hasmarkup)
            )
            for gate in self._results.gates:
                passed = gate.verdict == "pass"
                writer.line(f"\n{gate_text(gate)}", green=passed, red=not passed)

    def _say(self, *lines: str) -> None:
        if terminal := self._config.pluginmanager.get_plugin("terminalreporter"):
            for line in lines:
                terminal.write_line(printable(line))
