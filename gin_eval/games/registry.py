"""Finds games by name, through the `gin_eval.games` entry points."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from gin_eval.common.errors import GinEvalError
from gin_eval.games.protocol import Game


@cache
def installed_games() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="gin_eval.games")}


@cache
def game_type(name: str) -> type[Game[Any]]:
    if name not in installed_games():
        raise GinEvalError(f"The game {name!r} is not installed. Install the package that has it.")
    found: type[Game[Any]] = installed_games()[name].load()
    return found
