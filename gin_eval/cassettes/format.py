"""The cassette: a gzipped vcrpy JSON file whose `metadata` holds one game's calls in order."""

import codecs
import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from gin_eval.cassettes.calls import Call
from gin_eval.common.errors import RecordingError, check_format
from gin_eval.common.files import writing_atomically
from gin_eval.common.naming import digest
from gin_eval.migrations.bindings import bound
from gin_eval.migrations.identities import current_spelling

FORMAT_VERSION = 3
_VCRPY_FORMAT_VERSION = 1
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_ANNEX_POINTER = b"/annex/objects/"
_PIECE = 1 << 18
"""Bytes that are unpacked at a time."""
_NOT_WHITESPACE = re.compile(r"[^ \t\r\n]")
_decode_json = json.JSONDecoder().raw_decode

Identity = dict[str, Any]
"""All that decides a game, short of the replies."""
Interaction = dict[str, Any]
"""One HTTP exchange, in vcrpy's form."""


class Recording(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    identity: Identity
    calls: list[Call]

    @property
    def game_id(self) -> str:
        return digest(self.identity)


def read_cassette(path: Path, *, whole: bool = False) -> Recording:
    """Replay needs none of the HTTP traffic, which is most of a file, so only `whole` parses it."""
    fields: dict[str, Any] = {}
    with reporting_damage(path), gzip.open(path) as file:
        reader = _JsonReader(file)
        reader.go_to("metadata")
        for key in reader.keys_of_object():
            fields[key] = list(reader.items_of_array()) if key == "calls" else reader.value()
            if key == "format_version":
                check_format(path, fields[key], FORMAT_VERSION)
        # The checksum at a gzip file's end shows whether any part of it is cut off or corrupt.
        while file.read1(_PIECE):
            pass
        recording = checked_recording(fields)
    if whole:
        for _ in read_interactions(path):
            pass
    return recording


def read_identity(path: Path) -> Identity:
    """As a plan would spell it."""
    return current_identity(stored_identity(path), path)


def current_identity(stored: Identity, path: Path) -> Identity:
    with reporting_damage(path):
        return bound(current_spelling(stored), path)


def stored_identity(path: Path) -> Identity:
    """From the start of a cassette, whatever state the rest is in."""
    with reporting_damage(path), gzip.open(path) as file:
        reader = _JsonReader(file)
        reader.go_to("metadata")
        reader.go_to("identity")
        return dict(reader.value())


def read_interactions(path: Path) -> Iterator[Interaction]:
    with reporting_damage(path), gzip.open(path) as file:
        reader = _JsonReader(file)
        for key in reader.keys_of_object():
            if key == "interactions":
                yield from reader.items_of_array()
            else:
                reader.value()
        reader.expect_end()


def write_cassette(path: Path, recording: Recording, interactions: Iterable[Interaction]) -> None:
    write_in_pieces(path, recording, recording.calls, interactions)


def write_in_pieces(
    path: Path, header: Recording, calls: Iterable[Call], interactions: Iterable[Interaction]
) -> None:
    """Holds one call at a time, since a long game's prompts come to hundreds of megabytes."""
    with (
        writing_atomically(path, durable=True) as file,
        # With no name and no time in it, equal games give equal files.
        gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed,
    ):
        # `metadata` comes first, so that replay can stop parsing at its end.
        opening = (
            f'{{"version": {_VCRPY_FORMAT_VERSION}, "metadata": {{"format_version": '
            f'{header.format_version}, "identity": {json.dumps(header.identity)}, "calls": '
        )
        packed.write(opening.encode())
        _write_array(packed, (call.model_dump(mode="json") for call in calls))
        packed.write(b'}, "interactions": ')
        _write_array(packed, interactions)
        packed.write(b"}")


def _write_array(file: gzip.GzipFile, items: Iterable[Any]) -> None:
    file.write(b"[")
    separator = b""
    for item in items:
        file.write(separator + json.dumps(item).encode())
        separator = b", "
    file.write(b"]")


def checked_recording(fields: dict[str, Any]) -> Recording:
    if "format_version" not in fields:  # The model's default is for new recordings.
        raise KeyError("format_version")
    recording = Recording.model_validate(fields)
    for number, call in enumerate(recording.calls, 1):
        check_call(call, number, recording.format_version)
    return recording


def check_call(call: Call, number: int, format_version: int) -> None:
    if call.checksum != call.checksum_in(format_version):
        raise ValueError(f"call {number} was changed after it was recorded")


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    """Turn any failure to read a recording into an error that names the file and the cause."""
    try:
        yield
    except FileNotFoundError:
        if not path.is_symlink():
            raise
        raise RecordingError(
            f"{path} is a link to {path.readlink()}, which is not there. Fetch the recording, as "
            "with `git annex get` or `dvc pull`."
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        raise RecordingError(_damage_message(path, error)) from None


def _damage_message(path: Path, error: Exception) -> str:
    with path.open("rb") as file:
        start = file.read(len(_LFS_POINTER))
    if start == _LFS_POINTER:
        return (
            f"{path} is a Git LFS pointer: the recording itself has not been downloaded. "
            "Run `git lfs pull`. In GitHub Actions, give actions/checkout `lfs: true`."
        )
    if start.startswith(_ANNEX_POINTER):
        return f"{path} is a git-annex pointer. Run `git annex get` to fetch the recording."
    return (
        f"{path} is damaged: {_cause(error)}. It was left as it is. Restore it from a copy, "
        "or delete it to pay for this game again."
    )


def _cause(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"it has no {error}"
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    match first["loc"]:
        case ("calls", int(index), *keys):
            return f"call {index + 1}, {'.'.join(map(str, keys))}: {first['msg']}"
        case keys:
            return f"{'.'.join(map(str, keys))}: {first['msg']}"


class _JsonReader:
    """Walks through a JSON document, and holds little more than the value that it is at."""

    def __init__(self, file: gzip.GzipFile) -> None:
        self._file = file
        self._decode_utf8 = codecs.getincrementaldecoder("utf-8-sig")().decode
        self._text = ""
        self._position = 0

    def value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _decode_json(self._text, self._position)
            except json.JSONDecodeError as error:
                if self._read_on():
                    continue
                raise ValueError(f"it is not JSON ({error.msg})") from None
            # A number at the end of one piece may go on in the next.
            if end < len(self._text) or not self._read_on():
                self._position = end
                return value

    def keys_of_object(self) -> Iterator[str]:
        """The caller must read each key's value before it asks for the next key."""
        for _ in self._members("{", "}"):
            key = self.value()
            self._expect(":")
            yield key

    def items_of_array(self) -> Iterator[Any]:
        for _ in self._members("[", "]"):
            yield self.value()

    def go_to(self, wanted: str) -> None:
        """Enter an object, and stop before the value of one of its keys."""
        for key in self.keys_of_object():
            if key == wanted:
                return
            self.value()
        raise KeyError(wanted)

    def expect_end(self) -> None:
        if self._peek():
            raise ValueError("something follows its JSON")

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        if self._peek() != closing:
            yield
            while self._peek() == ",":
                self._position += 1
                yield
        self._expect(closing)

    def _expect(self, character: str) -> None:
        if self._peek() != character:
            raise ValueError(f"it is not a cassette's JSON (expected {character!r})")
        self._position += 1

    def _peek(self) -> str:
        """Move to the next character that is not whitespace. It is empty at the file's end."""
        while True:
            found = _NOT_WHITESPACE.search(self._text, self._position)
            if found:
                self._position = found.start()
                return found[0]
            if not self._read_on():
                return ""

    def _read_on(self) -> bool:
        """Returns False at the file's end."""
        unread = self._text[self._position :]
        # Doubling keeps a long value from being parsed again for every piece. `read1` gives
        # what it can of a file that is cut off, where `read` gives nothing.
        piece = self._file.read(len(unread)) if len(unread) > _PIECE else self._file.read1(_PIECE)
        if not piece:
            return False
        self._text = unread + self._decode_utf8(piece)
        self._position = 0
        return True
