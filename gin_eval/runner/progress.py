"""Shows a run's progress: on a terminal below the current line, and in a log now and then."""

import shutil
import time
from collections import Counter
from contextlib import suppress
from threading import Event, Thread
from typing import TextIO

from gin_eval.common.naming import printable
from gin_eval.runner.recorder import Recorder

_REFRESH_SECONDS = 0.5
_FIRST_LOG_LINE_SECONDS = 10
_LOG_LINE_SECONDS = 60
_NEWS_SECONDS = 60
"""A shorter run leaves its warnings and faults to the summary, so that each is printed once."""
_BAR_WIDTH = 20
# Makes room for a line below, draws on it, and puts the cursor back where it was.
_BELOW = "\x1bD\x1bM\x1b7\x1bD\r\x1b[2K{}\x1b8"


class Progress:
    def __init__(self, output: TextIO, recorder: Recorder | None, to_grade: int) -> None:
        """`to_grade` is the number of tests whose games may be graded."""
        self._output = output
        self._width = shutil.get_terminal_size().columns
        self._recorder = recorder
        self._to_grade = to_grade
        self.tests_done = 0
        self._units: Counter[str] = Counter()
        for job, _ in recorder.purchases if recorder else ():
            self._units[job.unit.noun] += job.size
        self._began = time.monotonic()
        self._next_log_line = _FIRST_LOG_LINE_SECONDS
        # The warnings from before the first call have been shown already.
        self.told = set(self._news())
        self._over = Event()
        self._thread = Thread(target=self._watch, name="gin-eval-progress", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._over.set()
        self._thread.join()
        self.clear()

    def clear(self) -> None:
        """Call before anything else is printed."""
        self._draw("")

    def _watch(self) -> None:
        while not self._over.wait(_REFRESH_SECONDS):
            with suppress(OSError):
                self._show(time.monotonic() - self._began)

    def _show(self, seconds: float) -> None:
        for news in self._news():
            if news not in self.told and seconds >= _NEWS_SECONDS:
                self.told.add(news)
                self._write_line(printable(news))
        parts = []
        if self._recorder:
            parts.append(self._recording(self._recorder, seconds))
        if self._to_grade:
            bar = "#" * (_BAR_WIDTH * self.tests_done // self._to_grade)
            parts.append(
                f"grading [{bar:.<{_BAR_WIDTH}}] {self.tests_done:,}/{self._to_grade:,} cases"
            )
        line = f"gin-eval: {'; '.join(parts)}"
        if self._output.isatty():
            self._draw(line[: self._width - 1])
        elif seconds >= self._next_log_line:
            self._next_log_line += _LOG_LINE_SECONDS
            self._write_line(line)

    def _news(self) -> list[str]:
        if self._recorder is None:
            return []
        state = self._recorder.state
        return [*(f"Warning: {w}" for w in state.warnings), *list(state.stopped_players.values())]

    def _recording(self, recorder: Recorder, seconds: float) -> str:
        state, parts = recorder.state, []
        for noun, count in self._units.items():
            parts.append(f"{recorder.recorded[noun]:,}/{count:,} {noun}s")
        calls = sum(account.calls for account in state.accounts.values())
        parts += [
            f"{state.calls_in_flight} in flight",
            f"{calls:,} calls",
            "cost unknown" if state.spent is None else f"${state.spent:,.2f}",
            f"{state.retries:,} retries",
            self._time_left(recorder, seconds),
        ]
        return ", ".join(parts)

    def _time_left(self, recorder: Recorder, seconds: float) -> str:
        if recorder.state.stop_reason:
            return "stopping once the paid replies are in"
        done = float(sum(recorder.recorded[noun] for noun in self._units))
        for queued in list(recorder.queue.running.values()):
            done += queued.share_done * queued.job.size
        if done <= 0:
            return "time left unknown"
        minutes = round(seconds * max(self._units.total() - done, 0) / done / 60)
        if minutes < 1:
            return "under a minute left"
        hours = f"{minutes // 60} h " if minutes >= 60 else ""
        return f"about {hours}{minutes % 60} min left"

    def _write_line(self, line: str) -> None:
        self.clear()
        print(f"\n{line}", file=self._output, flush=True)

    def _draw(self, line: str) -> None:
        with suppress(OSError):
            if self._output.isatty():
                print(_BELOW.format(line), end="", file=self._output, flush=True)
