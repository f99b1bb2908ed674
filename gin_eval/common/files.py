"""Reading the files that people save, and writing ours so that nobody ever meets half of one."""

import codecs
import errno
import filecmp
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

# What network drives and the shared folders of containers answer when asked to sync a folder.
_CANNOT_SYNC = {errno.EINVAL, errno.ENOTSUP, errno.ENOSYS, errno.EBADF, errno.EACCES, errno.EPERM}
_PAUSES_BEFORE_REPLACING = (0.01, 0.05, 0.25)


def read_saved_text(path: Path) -> str:
    """As UTF-8, or as UTF-16 after a byte-order mark, which is what PowerShell's `>` writes.

    Every line ending becomes a line feed. Raises UnicodeDecodeError for any other encoding.
    """
    content = path.read_bytes()
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if is_utf16 else "utf-8-sig")
    if "\0" in text:  # UTF-32, and UTF-16 without its mark, decode to text that is full of these.
        place = text.index("\0")
        raise UnicodeDecodeError("utf-8", content, place, place + 1, "a null character")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: Path, content: bytes, *, durable: bool = False) -> None:
    """Replace `path` in one step. With `durable`, the content also survives a power cut."""
    with writing_atomically(path, durable=durable) as file:
        file.write(content)


@contextmanager
def writing_atomically(path: Path, *, durable: bool = False) -> Iterator[BinaryIO]:
    """As `write_atomically`, for content that is written piece by piece."""
    with replacing(path) as draft, draft.open("wb") as file:
        yield file
        if durable:
            file.flush()
            os.fsync(file.fileno())
    if durable:
        sync_folder(path.parent)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` unless the block fails."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with naming_the_file(path, draft):
            yield draft
            _replace(draft, path)
    finally:
        with suppress(OSError):  # A failure here would hide the one that matters.
            draft.unlink()


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while another process reads or replaces the file, which is soon over."""
    for pause in _PAUSES_BEFORE_REPLACING:
        with suppress(PermissionError):
            draft.replace(path)
            return
        with suppress(OSError):
            if filecmp.cmp(draft, path, shallow=False):
                return
        time.sleep(pause)
    draft.replace(path)


@contextmanager
def naming_the_file(path: Path, draft: Path | None = None) -> Iterator[None]:
    """Make a failed write name `path`. A full disk names no file, and a draft's name is no help."""
    try:
        yield
    except OSError as error:
        names_another_file = error.filename is not None and str(error.filename) != str(draft)
        if error.errno is None or names_another_file:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None


def sync_folder(folder: Path) -> None:
    """Make a new name in `folder` durable where that can be done. Windows does not allow it."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise


def private_folder(path: Path) -> Path:
    """A folder for working files, which keeps itself out of git."""
    if not (path / ".gitignore").exists():
        write_atomically(path / ".gitignore", b"*\n")
    return path
