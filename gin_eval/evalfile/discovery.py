"""Finding eval files and the project's root, for pytest, the command line and `evaluate()`.

They must agree: one that looked in another folder would buy the same replies again. Where a
project has pytest settings, the rules here are pytest's own.
"""

import os
import shlex
import tomllib
from collections.abc import Callable, Iterable, Sequence
from configparser import ConfigParser
from configparser import Error as IniError
from fnmatch import fnmatch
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
_NORECURSEDIRS = "*.egg .* _darcs build CVS dist node_modules venv {arch}"
"""pytest's default for that setting."""


def eval_files(
    paths: Iterable[Path], is_ignored: Callable[[Path], bool] | None = None
) -> list[Path]:
    """The files among `paths` and the eval files below the folders, each once, spelt as given.

    Without `is_ignored`, a search leaves out the folders that pytest's `norecursedirs` does.
    """
    found: dict[Path, Path] = {}
    for path in paths:
        if path.is_file():
            found.setdefault(absolute(path), path)
        elif path.is_dir():
            for file in _walk(path, is_ignored or _norecursedirs(project_root(path))):
                found.setdefault(absolute(file), file)
    return list(found.values())


def is_eval_file(path: Path) -> bool:
    # A leading dot marks what editors and macOS leave beside a file.
    return path.suffix.lower() in (".yaml", ".yml") and path.name[0] not in "_." and path.is_file()


def default_eval_folders(root: Path) -> list[Path]:
    """Those that `gin_eval_paths` names. They need not exist."""
    return [absolute(root / folder) for folder in _setting(root, "gin_eval_paths", EVALS)]


def project_eval_files(root: Path) -> list[Path]:
    """All that the project's settings lead to: `testpaths` may name files outside its folders."""
    paths = default_eval_folders(root)
    for pattern in _setting(root, "testpaths", ""):
        if pattern.lower().endswith((".yaml", ".yml", "*")):
            matches = root.glob(relative_path(root / pattern, root))
            paths += filter(is_eval_file, sorted(matches))
    return eval_files(paths)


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
        if _pytest_settings(folder) is not None:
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


def _walk(folder: Path, is_ignored: Callable[[Path], bool]) -> list[Path]:
    found = []
    for path in sorted(folder.iterdir()):
        if is_ignored(path):
            continue
        if path.is_dir():
            found += _walk(path, is_ignored)
        elif is_eval_file(path):
            found.append(path)
    return found


def _norecursedirs(root: Path) -> Callable[[Path], bool]:
    patterns = _setting(root, "norecursedirs", _NORECURSEDIRS)

    def is_ignored(path: Path) -> bool:
        for pattern in patterns:
            if fnmatch(path.name, pattern) or ("/" in pattern and absolute(path).match(pattern)):
                return path.is_dir()
        return False

    return is_ignored


def _setting(root: Path, name: str, default: str) -> list[str]:
    value = (_pytest_settings(root) or {}).get(name, default)
    return list(map(str, value)) if isinstance(value, list) else shlex.split(str(value))


def _pytest_settings(folder: Path) -> dict[str, Any] | None:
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
