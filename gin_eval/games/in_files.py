"""Games that are a class in one of the project's files, such as `kuhn.py:Kuhn`.

Results name such a game by its path from the project's root, so that any command finds it again.
"""

from pathlib import Path
from typing import Any, NamedTuple

from gin_eval.common.errors import GinEvalError
from gin_eval.common.naming import digest
from gin_eval.common.project import absolute, project_root, relative_path
from gin_eval.common.project_importer import Importer
from gin_eval.common.project_modules import ProjectModules
from gin_eval.common.settings import SettingError, unknown
from gin_eval.games.protocol import Game

_REQUIRED = ("title", "rules_type", "bots", "prompts")


class _Loaded(NamedTuple):
    game: type[Game[Any]]
    code: str
    """A digest of its file, and of the project's modules which that imports."""


_loaded: dict[str, _Loaded] = {}


def is_in_a_file(name: str) -> bool:
    return name.rpartition(":")[0].lower().endswith(".py")


def load_game(written: str, folder: Path) -> str:
    """Load the game as it is now, and give its name in results. Raises SettingError."""
    file, _, class_name = written.strip().rpartition(":")
    root, path = project_root(folder), absolute(folder / file.replace("\\", "/"))
    if not path.is_relative_to(root):
        raise SettingError(f"{file} is outside the project, where no replay would find it", "game")
    project = ProjectModules(root, path.parent)
    try:
        project.add(path)
    except SettingError as problem:
        raise SettingError(str(problem), "game") from None
    name = f"{relative_path(path, root)}:{class_name}"
    code = digest([str(path), *project.texts.values()])
    if name not in _loaded or _loaded[name].code != code:
        _loaded[name] = _Loaded(_import(project, path, class_name), code)
    return name


def game_in_file(name: str) -> type[Game[Any]]:
    if name not in _loaded:
        try:
            name = load_game(name, project_root(Path.cwd()))
        except SettingError as problem:
            raise GinEvalError(f"The game {name!r} cannot be loaded: {problem}.") from None
    return _loaded[name].game


def code_of(name: str) -> str | None:
    """It changes with every edit to a loaded game. None for a game that is in a package."""
    return _loaded[name].code if name in _loaded else None


def _import(project: ProjectModules, path: Path, class_name: str) -> type[Game[Any]]:
    try:
        module = Importer(project, path).load(path)
    except Exception as error:
        raise SettingError(f"{path.name} raised {error!r} as it was imported", "game") from error
    games: dict[str, type[Game[Any]]] = {}
    for name, value in vars(module).items():
        if isinstance(value, type) and Game in value.__mro__[1:]:
            games[name] = value
    if class_name not in games:
        raise SettingError(f"{path.name}: {unknown('Game', class_name, games)}", "game")
    missing = [member for member in _REQUIRED if not hasattr(games[class_name], member)]
    if missing:
        raise SettingError(f"{class_name} lacks {', '.join(missing)}", "game")
    return games[class_name]
