"""Signals that stop a run, and how long it may then wait for the replies that are paid for."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

# Docker and most CI systems kill a process 10 s after SIGTERM, and the report takes a moment.
SECONDS_AFTER_SIGTERM = 7

_was_terminated = threading.Event()


def seconds_to_wait() -> float | None:
    """None for as long as the calls take."""
    return SECONDS_AFTER_SIGTERM if _was_terminated.is_set() else None


@contextmanager
def stopping_as_ctrl_c() -> Iterator[None]:
    """CI cancels a job with SIGTERM, and a terminal that is closed sends SIGHUP."""
    _was_terminated.clear()
    before = {}
    if threading.current_thread() is threading.main_thread():
        for each in signal.Signals:
            # One that is ignored, as under nohup, or that the program handles, stays so.
            if each.name in ("SIGTERM", "SIGHUP") and signal.getsignal(each) == signal.SIG_DFL:
                before[each] = signal.signal(each, _interrupt)
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def _interrupt(number: int, _: FrameType | None) -> None:
    if number == signal.SIGTERM:
        _was_terminated.set()
    raise KeyboardInterrupt
