"""The journal of a game in progress: JSON Lines, a header and then a line for each call."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from threading import Lock
from typing import Any

from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.format import (
    FORMAT_VERSION,
    Identity,
    Interaction,
    Recording,
    check_call,
    checked_recording,
    reporting_damage,
    write_cassette,
    write_in_pieces,
)
from gin_eval.common.errors import check_format
from gin_eval.common.files import naming_the_file, write_atomically
from gin_eval.migrations.journals import upgrade_journal


def read_journal(path: Path) -> tuple[Recording, Iterator[Interaction]]:
    """Everything up to the last whole line. The interactions are read only when asked for."""
    with reporting_damage(path):
        fields = read_header(path)
        check_format(path, fields["format_version"], FORMAT_VERSION)
        fields["calls"] = [entry["call"] for entry in _entries(path)]
        return checked_recording(fields), _interactions(path)


def read_header(path: Path) -> dict[str, Any]:
    with reporting_damage(path), path.open("rb") as file:
        return dict(json.loads(file.readline()))


def _entries(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as file:
        file.readline()
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):  # A crash may have left part of a line.
                return
            try:
                entry = json.loads(line)
            except ValueError:
                raise ValueError(f"call {number} (line {number + 1}) is not JSON") from None
            # Found out now, before more is bought, and not when the game is sealed.
            if not isinstance(entry["interactions"], list):
                raise ValueError(f"call {number} has no list of interactions")
            yield entry


def _calls(path: Path, format_version: int) -> Iterator[Call]:
    with reporting_damage(path):
        for number, entry in enumerate(_entries(path), 1):
            call = Call.model_validate(entry["call"])
            check_call(call, number, format_version)
            yield call


def _interactions(path: Path) -> Iterator[Interaction]:
    with reporting_damage(path):
        for entry in _entries(path):
            yield from entry["interactions"]


def _length_of_whole_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(len(line) for line in file if line.endswith(b"\n"))


class Journal:
    """Appends to one game's journal. Whoever makes one must hold that game's lock."""

    def __init__(self, path: Path, identity: Identity) -> None:
        self._path = path
        self._identity = identity
        self._writing = Lock()
        self._end = 0
        self.recording = Recording(identity=identity, calls=[])
        """What it held when it was opened."""
        if os.path.lexists(path):  # A dangling link stands for replies that were paid for.
            self.recording = read_journal(path)[0]
            self._end = _length_of_whole_lines(path)
        # One rule for checksums holds for all of a game's calls, so version 1 ends as version 1.
        self._version = self.recording.format_version
        self._channels = {call.channel for call in self.recording.calls if not call.is_inner}

    def begin(self) -> None:
        """Put the game on disk before its first call."""
        if not self._end:
            write_atomically(self._path, self._header(), durable=True)
            self._end = len(self._header())

    def append(self, call: Call, interactions: list[Interaction]) -> None:
        """Returns once the call is on disk."""
        with self._writing:
            if self._version == 2:
                self._upgrade()
            if call.channel in self._channels and not call.is_inner:
                call = call.model_copy(update={"sent": call.sent[-1:]})
            if self._version != FORMAT_VERSION:
                call = call.model_copy(update={"checksum": call.checksum_in(self._version)})
            if not call.is_inner:
                self._channels.add(call.channel)
            line = _line({"call": call.model_dump(mode="json"), "interactions": interactions})
            if self._end:
                with naming_the_file(self._path), self._path.open("r+b") as file:
                    # Drops the torn line that a crash or a full disk may have left.
                    file.truncate(self._end)
                    file.seek(self._end)
                    file.write(line)
                    file.flush()
                    os.fsync(file.fileno())
            else:
                line = self._header() + line
                write_atomically(self._path, line, durable=True)
            self._end += len(line)

    def seal(self, cassette: Path) -> None:
        """Turn the journal of a finished game into its cassette."""
        if self._end:
            calls = _calls(self._path, self._version)
            write_in_pieces(cassette, self.recording, calls, _interactions(self._path))
            self._path.unlink()
        else:
            write_cassette(cassette, self.recording, [])

    def _upgrade(self) -> None:
        header = _line({"format_version": FORMAT_VERSION, "identity": self.recording.identity})
        upgrade_journal(self._path, header)
        self._end = _length_of_whole_lines(self._path)
        self._version = FORMAT_VERSION
        self.recording = self.recording.model_copy(update={"format_version": FORMAT_VERSION})

    def _header(self) -> bytes:
        return _line({"format_version": self._version, "identity": self._identity})


def _line(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields).encode() + b"\n"
