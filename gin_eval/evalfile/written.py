"""Eval files that a command writes. Each carries a checksum, which tells if it has been edited."""

from pathlib import Path
from typing import Any

import yaml

from gin_eval.common.errors import GinEvalError
from gin_eval.common.files import read_saved_text, write_atomically
from gin_eval.common.naming import digest

_NOTICE = "# `gin-eval run` wrote this file, and replaces it only while it is unedited."


def as_text(name: str, values: dict[str, Any]) -> str:
    """`name` is shared by the files that one command writes."""
    body = yaml.safe_dump(values, sort_keys=False, default_flow_style=None, allow_unicode=True)
    return f"{_first_line(name, body)}\n{body}"


def check_replaceable(name: str, path: Path) -> None:
    if path.exists() and not _is_unedited(name, path):
        raise GinEvalError(
            f"{path} holds your own edits, so it was left as it is. Run it with `pytest {path}`, "
            "or choose another file with --name."
        )


def replace_files(name: str, texts: dict[Path, str]) -> list[Path]:
    """Gives the unedited files of that name which were removed, since they are not among these."""
    removed = []
    for path, text in texts.items():
        write_atomically(path, text.encode())
    for path in sorted(next(iter(texts)).parent.glob(f"{name}*.yaml")):
        if path not in texts and _is_unedited(name, path):
            path.unlink()
            removed.append(path)
    return removed


def _first_line(name: str, body: str) -> str:
    return f"{_NOTICE} Checksum: {digest([name, body.strip()])}"


def _is_unedited(name: str, path: Path) -> bool:
    try:
        first, _, body = "\n".join(read_saved_text(path).splitlines()).partition("\n")
    except ValueError:
        return False
    return first == _first_line(name, body)
