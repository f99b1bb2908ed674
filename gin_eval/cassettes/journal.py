"""The journal of a game in progress: JSON Lines, a header and then a line for each call."""

import json
import os
from pathlib import Path
from threading import Lock
from typing import Any

from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.format import (
    FORMAT_VERSION,
    Identity,
    Interaction,
    Recording,
    checked_recording,
    reporting_damage,
    write_cassette,
)
from gin_eval.common.errors import check_format
from gin_eval.common.files import write_atomically


def read_journal(path: Path) -> tuple[Recording, list[Interaction]]:
    """Everything up to the last whole line. A crash may have left part of one after it."""
    with reporting_damage(path):
        header, _, rest = path.read_bytes().partition(b"\n")
        fields, lines = json.loads(header), rest.split(b"\n")[:-1]
        check_format(path, fields["format_version"], FORMAT_VERSION)
        entries = [_entry(line, number) for number, line in enumerate(lines, 1)]
        recording = checked_recording(fields | {"calls": [entry["call"] for entry in entries]})
        return recording, [exchange for entry in entries for exchange in entry["interactions"]]


def _entry(line: bytes, number: int) -> Any:
    try:
        return json.loads(line)
    except ValueError:
        raise ValueError(f"call {number} (line {number + 1}) is not JSON") from None


class Journal:
    """Appends to one game's journal. Whoever makes one must hold that game's lock."""

    def __init__(self, path: Path, identity: Identity) -> None:
        self._path = path
        self._identity = identity
        self._end = path.read_bytes().rfind(b"\n") + 1 if path.exists() else 0
        self._writing = Lock()
        self.recording = (
            read_journal(path)[0] if path.exists() else Recording(identity=identity, calls=[])
        )
        """What it held when it was opened."""
        self._channels = {call.channel for call in self.recording.calls}

    def begin(self) -> None:
        """Put the game on disk before its first call."""
        if not self._end:
            write_atomically(self._path, self._header(), durable=True)
            self._end = len(self._header())

    def append(self, call: Call, interactions: list[Interaction]) -> None:
        """Returns once the call is on disk."""
        with self._writing:
            if call.channel in self._channels:
                call = call.model_copy(update={"sent": call.sent[-1:]})
            self._channels.add(call.channel)
            line = _line({"call": call.model_dump(mode="json"), "interactions": interactions})
            if self._end:
                with self._path.open("r+b") as file:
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
            write_cassette(cassette, *read_journal(self._path))
            self._path.unlink()
        else:
            write_cassette(cassette, self.recording, [])

    def _header(self) -> bytes:
        return _line({"format_version": FORMAT_VERSION, "identity": self._identity})


def _line(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields).encode() + b"\n"
