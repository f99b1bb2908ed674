"""Puts the leaderboard on top of pytest-html's report."""

import html
import json
import os
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import pytest
from pytest_html.basereport import BaseReport

from gin_eval.common.files import write_atomically
from gin_eval.report.links import case_links, with_viewer_in
from gin_eval.report.page import TITLE, leaderboard_html
from gin_eval.results.records import GameRecord
from gin_eval.stats.results import Results
from pytest_gin_eval.worker import RESULT_ATTRIBUTE

LINKS_CELL = '<td class="col-links">'


class Page:
    def __init__(self, config: pytest.Config, reports: Path) -> None:
        self._config = config
        self._path = reports / "report.html"
        self._users_own = config.getoption("htmlpath", None)
        self._leaderboard: str | None = None
        self._games: dict[str, list[str]] = {}

    def ask_pytest_html(self) -> None:
        self._config.option.htmlpath = self._users_own or str(self._path)
        self._config.option.self_contained_html = True

    def show(self, results: Results, records: Sequence[GameRecord]) -> None:
        self._leaderboard = leaderboard_html(results, records)

    def withdraw(self) -> None:
        """A run that played no eval leaves the last report as it is."""
        plugins = self._config.pluginmanager
        for plugin in plugins.get_plugins():
            if isinstance(plugin, BaseReport) and not self._users_own:
                plugins.unregister(plugin)

    # First, because the controller takes the result off the report.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if result := getattr(report, RESULT_ATTRIBUTE, None):
            self._games[report.nodeid] = [game["id"] for game in json.loads(result)["records"]]

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_report_title(self, report: Any) -> None:
        report.title = TITLE
        # An opt-in file skips hundreds of cases, whose open logs would bury the others.
        report.set_data("renderCollapsed", [*report.data["renderCollapsed"], "skipped"])

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_summary(self, prefix: list[str]) -> None:
        if self._leaderboard:
            prefix.insert(0, self._leaderboard)

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_table_row(self, report: pytest.TestReport, cells: list[str]) -> None:
        # pytest-html writes ids as they are, and an eval file's path is part of one.
        cells[:] = [cell.replace(report.nodeid, html.escape(report.nodeid)) for cell in cells]
        if report.when == "call" and (games := self._games.pop(report.nodeid, None)):
            cells[:] = [cell.replace(LINKS_CELL, LINKS_CELL + case_links(games)) for cell in cells]

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self) -> Generator[None, None, None]:
        yield
        if self._leaderboard and self._users_own:
            named = Path(os.path.expandvars(self._users_own)).expanduser()
            written = self._config.invocation_params.dir / named
            page = written.read_text("utf-8")
            write_atomically(self._path, page.encode())
            folder = Path(os.path.relpath(self._path.parent, written.parent))
            if folder.parts:
                write_atomically(written, with_viewer_in(folder.as_posix(), page).encode())
