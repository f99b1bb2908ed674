"""Shows a run's progress: on a terminal below pytest's own line, and in a log now and then."""

import os
import shutil
import time
from collections.abc import Set
from contextlib import suppress
from threading import Event, Thread

import pytest

from gin_eval.common.naming import printable
from gin_eval.runner.board import Board, SharedBoard
from gin_eval.runner.progress import progress_line

_REFRESH_SECONDS = 0.5
_FIRST_LOG_LINE_SECONDS = 10
_LOG_LINE_SECONDS = 60
_BAR_WIDTH = 20
# Makes room for a line below, draws on it, and puts the cursor back where pytest left it.
_BELOW = "\x1bD\x1bM\x1b7\x1bD\r\x1b[2K{}\x1b8"


class Progress:
    def __init__(self, shared: SharedBoard, games: int, to_grade: Set[str]) -> None:
        """`games` are to be recorded. `to_grade` are the ids of tests whose games are graded."""
        # A copy of standard output, since pytest captures the original while a test runs.
        self._output = os.fdopen(os.dup(1), "w", errors="backslashreplace")
        self._width = shutil.get_terminal_size().columns
        self._shared = shared
        self._games = games
        self._to_grade = to_grade
        self._graded = 0
        self._began = time.monotonic()
        self._next_log_line = _FIRST_LOG_LINE_SECONDS
        self._told: set[str] = set()
        self._over = Event()
        self._thread = Thread(target=self._watch, name="gin-eval-progress", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._over.set()
        self._thread.join()
        with suppress(OSError), self._output:
            self._draw("")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._graded += report.when == "teardown" and report.nodeid in self._to_grade
        self._draw("")  # pytest may be about to move on to the next line.

    def _watch(self) -> None:
        while not self._over.wait(_REFRESH_SECONDS):
            with suppress(OSError):
                self._show(time.monotonic() - self._began)

    def _show(self, seconds: float) -> None:
        parts = [self._grading_bar()] if self._to_grade else []
        if self._games:
            board = self._shared.read()
            self._tell_news(board)
            parts.insert(0, progress_line(board, self._games, seconds))
        line = f"gin-eval: {'; '.join(parts)}"
        if self._output.isatty():
            self._draw(line[: self._width - 1])
        elif seconds >= self._next_log_line:
            self._next_log_line += _LOG_LINE_SECONDS
            self._write_line(line)

    def _grading_bar(self) -> str:
        done, wanted = self._graded, len(self._to_grade)
        bar = "#" * (_BAR_WIDTH * done // wanted)
        return f"grading [{bar:.<{_BAR_WIDTH}}] {done:,}/{wanted:,} cases"

    def _tell_news(self, board: Board) -> None:
        stops = [account.stopped for account in board.accounts.values() if account.stopped]
        for line in [*(f"Warning: {warning}" for warning in board.warnings), *stops]:
            if line not in self._told:
                self._told.add(line)
                self._write_line(printable(line))

    def _write_line(self, line: str) -> None:
        self._draw("")
        print(f"\n{line}", file=self._output, flush=True)

    def _draw(self, line: str) -> None:
        if self._output.isatty():
            print(_BELOW.format(line), end="", file=self._output, flush=True)
