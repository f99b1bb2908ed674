"""Finds the recordings that are named by an earlier spelling of their identity."""

from collections.abc import Callable
from functools import cached_property

from gin_eval.common.errors import RecordingError


class FolderSpellings:
    """Of one folder, by file name without suffix. It is listed once, since none is ever added."""

    def __init__(
        self, cassettes: set[str], journals: set[str], current_name: Callable[[str], str]
    ) -> None:
        """`current_name` reads a file's identity, and raises RecordingError if it cannot."""
        self._cassettes = cassettes
        self._journals = journals
        self._current_name = current_name

    def stored(self, name: str, earlier: str | None) -> str:
        """`earlier` is what version 1 made of the same eval file."""
        # One game may have been bought under several names. A finished one comes first, and then
        # the eval file's own spelling.
        for files in (self._cassettes, self._journals):
            if earlier in files:
                return earlier
            if name in files:
                return name
            if self._renamed.get(name) in files:
                return self._renamed[name]
        # A file that cannot be read may hold this game. Its error is better than paying twice.
        return self._renamed.get(_seed_of(name), name)

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """Files by their current name, and unreadable ones by their seed.

        It opens every file, so it waits for the first name that has no cassette.
        """
        renamed: dict[str, str] = {}
        for name in sorted(self._cassettes) + sorted(self._journals):
            try:
                renamed.setdefault(self._current_name(name), name)
            except RecordingError:
                renamed.setdefault(_seed_of(name), name)
        return renamed


def _seed_of(name: str) -> str:
    return name.rpartition("-")[0]
