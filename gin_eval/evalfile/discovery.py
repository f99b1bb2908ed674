"""Finding eval files and the project's root, for pytest, the command line and `evaluate()`.

They must agree: one that looked in another folder would buy the same replies again. Where a
project has pytest settings, the rules here are pytest's own.
"""

import shlex
from collections.abc import Callable, Iterable
from fnmatch import fnmatch
from pathlib import Path

from gin_eval.common.naming import printable
from gin_eval.common.project import EVALS as EVALS
from gin_eval.common.project import PYTEST_CONFIGS as PYTEST_CONFIGS
from gin_eval.common.project import absolute as absolute
from gin_eval.common.project import project_root as project_root
from gin_eval.common.project import pytest_settings
from gin_eval.common.project import relative_path as relative_path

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
                if is_eval_file(file):
                    found.setdefault(absolute(file), file)
    return list(found.values())


def misnamed_files(paths: Iterable[Path]) -> list[str]:
    """A warning for each file below these folders that only a last `.txt` keeps from being run."""
    warnings = []
    for folder in filter(Path.is_dir, paths):
        for file in _walk(folder, _norecursedirs(project_root(folder))):
            if file.suffix.lower() == ".txt" and _is_eval_name(Path(file.stem)):
                warning = (
                    f"Warning: {relative_path(absolute(file), Path.cwd())} is left out, since its "
                    f"name ends in .txt, which Windows may hide. Rename it to {file.stem}, or "
                    "start its name with _ if it is no eval file."
                )
                warnings.append(printable(warning))
    return list(dict.fromkeys(warnings))


def is_eval_file(path: Path) -> bool:
    return _is_eval_name(path) and path.is_file()


def _is_eval_name(path: Path) -> bool:
    # A leading dot marks what editors and macOS leave beside a file.
    return path.suffix.lower() in (".yaml", ".yml") and path.name[0] not in "_."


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


def _walk(folder: Path, is_ignored: Callable[[Path], bool]) -> list[Path]:
    found = []
    for path in sorted(folder.iterdir()):
        if is_ignored(path):
            continue
        if path.is_dir():
            found += _walk(path, is_ignored)
        else:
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
    value = (pytest_settings(root) or {}).get(name, default)
    return list(map(str, value)) if isinstance(value, list) else shlex.split(str(value))
