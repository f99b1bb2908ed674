"""The cassette: a gzipped vcrpy JSON file whose `metadata` holds one game's calls in order."""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from gin_eval.cassettes.calls import Call
from gin_eval.common.errors import RecordingError, check_format
from gin_eval.common.files import write_atomically
from gin_eval.common.naming import digest

FORMAT_VERSION = 1
_VCRPY_FORMAT_VERSION = 1
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"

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


def read_cassette(path: Path) -> Recording:
    with reporting_damage(path):
        metadata = json.loads(gzip.decompress(path.read_bytes()))["metadata"]
        check_format(path, metadata["format_version"], FORMAT_VERSION)
        return checked_recording(metadata)


def write_cassette(path: Path, recording: Recording, interactions: list[Interaction]) -> None:
    cassette = {
        "version": _VCRPY_FORMAT_VERSION,
        "metadata": recording.model_dump(mode="json"),
        "interactions": interactions,
    }
    packed = gzip.compress(json.dumps(cassette).encode(), compresslevel=6, mtime=0)
    write_atomically(path, packed, durable=True)


def checked_recording(fields: dict[str, Any]) -> Recording:
    recording = Recording.model_validate(fields)
    for number, call in enumerate(recording.calls, 1):
        if call.checksum != call.expected_checksum():
            raise ValueError(f"call {number} was changed after it was recorded")
    return recording


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    """Turn any failure to read a recording into an error that names the file and the cause."""
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        if path.read_bytes().startswith(_LFS_POINTER):
            raise RecordingError(
                f"{path} is a Git LFS pointer: the recording itself has not been downloaded. "
                "Run `git lfs pull`. In GitHub Actions, give actions/checkout `lfs: true`."
            ) from None
        raise RecordingError(
            f"{path} is damaged: {_cause(error)}. It was left as it is. Restore it from a copy, "
            "or delete it to pay for this game again."
        ) from None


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
