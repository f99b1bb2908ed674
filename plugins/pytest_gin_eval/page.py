"""All that reaches into pytest-html: the leaderboard goes on top of its report."""

import html
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest

from gin_eval.common.files import write_atomically
from gin_eval.evalfile.discovery import relative_path
from gin_eval.report.links import case_links, link_to_history, with_viewer_in
from gin_eval.report.page import TITLE, leaderboard_html
from gin_eval.results.models import Results
from gin_eval.results.records import GameRecord

LINKS_CELL = '<td class="col-links">'


class Page:
    def __init__(self, config: pytest.Config, reports: Path) -> None:
        self.path = reports / "report.html"
        self._config = config
        self._users_own = config.getoption("htmlpath", None)
        self._leaderboard: str | None = None
        self._games: dict[str, list[str]] = {}

    def ask_pytest_html(self) -> None:
        """It writes a draft, so that a run which fails or plays no eval keeps the last report."""
        if not self._users_own:
            drafts = TemporaryDirectory()
            self._config.add_cleanup(drafts.cleanup)
            self._config.option.htmlpath = str(Path(drafts.name, self.path.name))
        self._config.option.self_contained_html = True
        self._config.pluginmanager.register(self, "gin-eval-page")

    def link_games(self, nodeid: str, records: Sequence[GameRecord]) -> None:
        self._games[nodeid] = [record.id for record in records]

    def show(self, results: Results, records: Sequence[GameRecord]) -> None:
        self._leaderboard = leaderboard_html(results, records)

    def save(self) -> None:
        if self._leaderboard is None or not self._config.pluginmanager.has_plugin("html"):
            return
        named = Path(os.path.expandvars(self._config.option.htmlpath)).expanduser()
        written = self._config.invocation_params.dir / named
        page = written.read_text("utf-8")
        write_atomically(self.path, page.encode())
        link_to_history(self.path)
        folder = relative_path(self.path.parent, written.parent)
        if self._users_own and folder != os.curdir:
            write_atomically(written, with_viewer_in(folder, page).encode())

    def close(self) -> None:
        """pytest-html would go on to print the draft's path."""
        plugins = self._config.pluginmanager
        for plugin in plugins.get_plugins():
            if type(plugin).__module__.startswith("pytest_html.") and not self._users_own:
                plugins.unregister(plugin)

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_report_title(self, report: Any) -> None:
        report.title = TITLE
        # A run that ends early skips hundreds of cases, whose open logs would bury the others.
        report.set_data("renderCollapsed", [*report.data["renderCollapsed"], "skipped"])

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_summary(self, prefix: list[str]) -> None:
        if self._leaderboard:
            prefix.insert(0, self._leaderboard)

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_table_row(self, report: pytest.TestReport, cells: list[str]) -> None:
        # pytest-html writes ids as they are, and an eval file's path is part of one.
        cells[:] = [cell.replace(report.nodeid, html.escape(report.nodeid)) for cell in cells]
        games = self._games.pop(report.nodeid, None) if report.when == "call" else None
        if games:
            cells[:] = [cell.replace(LINKS_CELL, LINKS_CELL + case_links(games)) for cell in cells]
