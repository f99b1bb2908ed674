"""The project's modules that an agent or a game imports, found without running any of them."""

import ast
import sys
from collections.abc import Iterator, Sequence
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from gin_eval.common.settings import SettingError

MAX_FILE_BYTES = 2_000_000
PACKAGE_FILE = "__init__.py"
NEVER_THE_PROJECTS = sys.stdlib_module_names | {"gin_eval", "pytest_gin_eval", "__main__"}


class Import(NamedTuple):
    """`from ..a.b import c` is `Import("a.b", ["c"], 2)`."""

    name: str
    members: Sequence[str] = ()
    level: int = 0


class ProjectModules:
    """A module is known by its path: a file, or the folder of a package without `__init__.py`."""

    def __init__(self, root: Path, folder: Path) -> None:
        self.root = root
        self._folders = [folder, root, root / "src"]
        self.texts: dict[Path, str] = {}
        """In the order in which they are reached, which does not depend on where they lie."""

    def add(self, path: Path) -> None:
        """Read a module and all that it imports. Raises SettingError."""
        waiting = [path]
        while waiting:
            path = waiting.pop(0)
            if path in self.texts or path.is_dir():
                continue
            self.texts[path], tree = read_module(path)
            for wanted in _imports_in(tree):
                along = self.find(wanted, path)
                waiting += along
                if along:
                    waiting += _submodules(along[-1], wanted.members)

    def find(self, wanted: Import, importer: Path | None = None) -> list[Path]:
        """The modules along a dotted name, as far as they exist. Empty if it is not ours."""
        parts = wanted.name.split(".") if wanted.name else []
        if wanted.level:
            if importer is None or wanted.level > len(importer.parents):
                return []
            return along_from(_package(importer.parents[wanted.level - 1]), parts)
        if not parts or parts[0] in NEVER_THE_PROJECTS:
            return []
        for folder in self._folders:
            top = _module_in(folder, parts[0])
            # A file called anthropic.py that imports `anthropic` means the library.
            if top is None or (top == importer and top.name != PACKAGE_FILE):
                continue
            along = along_from(top, parts[1:])
            # A folder of data must not hide an installed library of the same name.
            if any(path.is_file() for path in along + _submodules(along[-1], wanted.members)):
                return along
        return []


def along_from(module: Path, parts: Sequence[str]) -> list[Path]:
    along = [module]
    for part in parts:
        inner = submodule(along[-1], part)
        if inner is None:
            break
        along.append(inner)
    return along


def submodule(module: Path, name: str) -> Path | None:
    folder = package_folder(module)
    return _module_in(folder, name) if folder else None


def package_folder(module: Path) -> Path | None:
    """None if the module is no package."""
    if module.name == PACKAGE_FILE:
        return module.parent
    return module if module.is_dir() else None


def read_module(path: Path) -> tuple[str, ast.Module]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SettingError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes", "agent")
        content = path.read_bytes()
    except OSError as error:
        advice = "Paths start from the eval file's folder"
        raise SettingError(f"cannot read {path}: {error.strerror}. {advice}", "agent") from None
    try:
        # This reads every kind of line ending alike, so a checkout on Windows is the same player.
        text = decode_source(content)
    except (UnicodeError, SyntaxError):
        raise SettingError(f"cannot read {path}: save it as UTF-8", "agent") from None
    try:
        return text, ast.parse(text)
    except SyntaxError as error:
        message = f"{path} has a syntax error on line {error.lineno}: {error.msg}"
        raise SettingError(message, "agent") from None


def _package(folder: Path) -> Path:
    return folder / PACKAGE_FILE if (folder / PACKAGE_FILE).is_file() else folder


def _module_in(folder: Path, name: str) -> Path | None:
    """In Python's order: a package, a file, and then a plain folder."""
    if not name.isidentifier() or (folder / name / "pyvenv.cfg").exists():
        return None
    for path in (folder / name / PACKAGE_FILE, folder / f"{name}.py"):
        if path.is_file():
            return path
    return folder / name if (folder / name).is_dir() else None


def _submodules(module: Path, members: Sequence[str]) -> list[Path]:
    names = list(members)
    if "*" in names and module.name == PACKAGE_FILE:  # It also imports what `__all__` lists.
        for node in ast.walk(read_module(module)[1]):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                names.append(node.value)
    found = []
    for name in names:
        inner = submodule(module, name) if len(name) < 200 else None
        if inner:
            found.append(inner)
    return found


def _imports_in(tree: ast.Module) -> Iterator[Import]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield Import(alias.name)
        elif isinstance(node, ast.ImportFrom):
            yield Import(node.module or "", [alias.name for alias in node.names], node.level)
        elif isinstance(node, ast.Call) and node.args:
            function = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            name = node.args[0].value if isinstance(node.args[0], ast.Constant) else None
            if function in ("import_module", "__import__") and isinstance(name, str):
                yield Import(name.lstrip("."), (), len(name) - len(name.lstrip(".")))
