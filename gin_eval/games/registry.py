"""Finds games by name: through the `gin_eval.games` entry points, in OpenSpiel and in files."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from typing import Any

from gin_eval.common.errors import GinEvalError
from gin_eval.common.settings import unknown
from gin_eval.games.in_files import game_in_file, is_in_a_file
from gin_eval.games.protocol import Game

OPENSPIEL_PREFIX = "openspiel:"
"""Before one of OpenSpiel's own game strings."""

_GROUP = "gin_eval.games"
# These are no entry points, since those would be listed even without the extra that they need.
_BUILT_ON_OPENSPIEL: dict[str, str] = {
    "leduc_poker": "gin_eval.games.leduc_poker:LeducPoker",
    "liars_dice": "gin_eval.games.liars_dice:LiarsDice",
    "connect_four": "gin_eval.games.connect_four:ConnectFour",
}


@cache
def installed_games() -> dict[str, EntryPoint]:
    """The games that have a name of their own and can be loaded."""
    games = {entry.name: entry for entry in entry_points(group=_GROUP)}
    if _has_openspiel():
        for name, target in _BUILT_ON_OPENSPIEL.items():
            games.setdefault(name, EntryPoint(name, target, _GROUP))
    return games


def game_type(name: str) -> type[Game[Any]]:
    return game_in_file(name) if is_in_a_file(name) else _in_a_package(name)


@cache
def _in_a_package(name: str) -> type[Game[Any]]:
    if name in installed_games():
        found: type[Game[Any]] = installed_games()[name].load()
        return found
    if not _needs_openspiel(name):
        raise GinEvalError(f"The game {name!r} is not installed. Install the package that has it.")
    if not _has_openspiel():
        raise GinEvalError(
            f'The game {name!r} needs OpenSpiel. Install it with: pip install "gin-eval[games]"'
        )
    from gin_eval.games.openspiel.loading import game_named

    return game_named(name.removeprefix(OPENSPIEL_PREFIX))


def why_unplayable(name: str) -> str | None:
    """What to tell someone who asks for this game. None if `game_type` finds it."""
    if name in installed_games():
        return None
    if not _needs_openspiel(name) and not is_in_a_file(name):
        return unknown("game", name, installed_games())
    try:
        game_type(name)
    except GinEvalError as error:
        return str(error)
    return None


def _needs_openspiel(name: str) -> bool:
    return name in _BUILT_ON_OPENSPIEL or name.startswith(OPENSPIEL_PREFIX)


def _has_openspiel() -> bool:
    return find_spec("pyspiel") is not None
