"""Finding a project's root. Where it has pytest settings, the rules here are pytest's own."""

import os
import tomllib
from collections.abc import Sequence
from configparser import ConfigParser
from configparser import Error as IniError
from pathlib import Path
from typing import Any

from gin_eval.common.errors import GinEvalError

EVALS = "evals"
PYTEST_CONFIGS = (
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)
"""In the order in which pytest tries them."""


def project_root(start: Path, named: Sequence[Path] = ()) -> Path:
    """The folder that holds `cassettes` and `reports`, for a command run in `start`.

    `named` are the eval files and folders that the command names, which may be another project's.
    """
    for path in [*named, start]:
        if root := _root_by_settings(_folder_of(path)):
            return root
    root = _root_by_layout(_folder_of(start))
    if named and not (root / "cassettes").is_dir():
        theirs = _root_by_layout(_folder_of(named[0]))
        if (theirs / "cassettes").is_dir():
            return theirs
    return root


def absolute(path: Path) -> Path:
    """As pytest spells it: without `..`, and with symbolic links left in."""
    return Path(os.path.normpath(path.absolute()))


def relative_path(path: Path | str, start: Path | str) -> str:
    """With forward slashes. A path on another Windows drive has no such form, so stays whole."""
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:
        return Path(path).as_posix()


def _folder_of(path: Path) -> Path:
    return absolute(path).parent if path.is_file() else absolute(path)


def _root_by_settings(start: Path) -> Path | None:
    upwards = [start, *start.parents]
    for folder in upwards:
        if pytest_settings(folder) is not None:
            return folder
    for marker in ("pyproject.toml", "setup.py"):
        for folder in upwards:
            if (folder / marker).is_file():
                return folder
    return None


def _root_by_layout(start: Path) -> Path:
    """The folder that holds `evals`, where pytest would take whichever folder it was run in."""
    for folder in [start, *start.parents]:
        has_evals = (folder / EVALS).is_dir()
        if has_evals and folder == start:
            return folder
        # ~/evals is more likely a project, or a folder of projects, than a part of one.
        is_personal = folder in (Path.home(), folder.parent)
        if start.is_relative_to(folder / EVALS) and (_has_output(folder) or not is_personal):
            return folder
        # A neighbour's `evals` counts only if it is in use, and `start` is no project of its own.
        if has_evals and _has_output(folder) and not _has_output(start) and not is_personal:
            return folder
        if (folder / ".git").exists():
            break
    return start


def _has_output(folder: Path) -> bool:
    return (folder / "cassettes").is_dir() or (folder / "reports").is_dir()


def pytest_settings(folder: Path) -> dict[str, Any] | None:
    """None if no file in the folder has any. pytest's own files count even when empty."""
    for name in PYTEST_CONFIGS:
        path = folder / name
        if not path.is_file():
            continue
        try:
            settings = _pytest_section(name, path.read_text("utf-8-sig"))
        except (IniError, ValueError) as error:
            raise GinEvalError(f"Cannot read pytest's settings in {path}: {error}") from None
        if settings is not None or "pytest" in name:
            return settings or {}
    return None


def _pytest_section(name: str, text: str) -> dict[str, Any] | None:
    section: dict[str, Any] | None
    if name == "pyproject.toml":
        section = tomllib.loads(text).get("tool", {}).get("pytest")
        return section.get("ini_options", section) if section else None
    if name.endswith(".toml"):
        section = tomllib.loads(text).get("pytest")
        return section
    parser = ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    title = "tool:pytest" if name == "setup.cfg" else "pytest"
    return dict(parser[title]) if title in parser else None
