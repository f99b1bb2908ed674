"""Turns a game string into a game, or refuses it with the reason."""

import importlib
import re
from typing import Any

import pyspiel

from gin_eval.common.errors import GinEvalError
from gin_eval.common.settings import unknown
from gin_eval.games.openspiel.any_game import AnyGame
from gin_eval.games.openspiel.game import NoRules
from gin_eval.games.protocol import Rng

MOST_TURNS = 25_000
"""Each may be a paid call. Chess, at its very longest, is within this."""

_GAME_STRING = re.compile(r"\w+(\([\w\s=,;.+/()-]*\))?", re.ASCII)
_TRIAL_GAMES = 3
# What OpenSpiel's own checks and C++'s exceptions arrive as.
_FAULTS = (RuntimeError, ValueError, IndexError, OverflowError, MemoryError, TypeError)


class _RefusalError(Exception):
    """The reason why a game cannot be played."""


def game_named(written: str) -> type[AnyGame]:
    """Raises GinEvalError unless OpenSpiel has this game and it can be played here."""
    # OpenSpiel would take the space after a comma for part of a parameter's name.
    game_string = re.sub(r"\s*([(),=])\s*", r"\1", written.strip())
    members = {"game_string": game_string, "title": f"OpenSpiel {game_string}"}
    kind: type[AnyGame] = type("AnyGame", (AnyGame,), members)
    try:
        _check_spelling(game_string)
        _check_type(kind.engine())
        _check_play(kind(NoRules()))
    except (_RefusalError, *_FAULTS) as error:
        reason = " ".join(str(error).split())
        if not isinstance(error, _RefusalError):
            reason = f"OpenSpiel says: {reason}"
        raise GinEvalError(f"OpenSpiel's {written!r} cannot be played: {reason}") from None
    # Where both seats move at once, a random move is often the best defence.
    dynamics = kind.engine().get_type().dynamics
    kind.allows_random_move = dynamics == pyspiel.GameType.Dynamics.SEQUENTIAL
    return kind


def _check_spelling(game_string: str) -> None:
    if not _GAME_STRING.fullmatch(game_string) or game_string.count("(") != game_string.count(")"):
        raise _RefusalError("write a game as in openspiel:breakthrough(rows=6,columns=6).")
    if "python_" in game_string:
        importlib.import_module("open_spiel.python.games")  # Slow, and only these need it.
    _check_parameters(pyspiel.game_parameters_from_string(game_string))


def _check_parameters(parameters: dict[str, Any]) -> None:
    """OpenSpiel would answer a slip by printing all that it has."""
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    name = parameters["name"]
    if name not in kinds:
        raise _RefusalError(unknown("game", name, kinds))
    for key, value in parameters.items():
        if key != "name" and key not in kinds[name].parameter_specification:
            raise _RefusalError(unknown("parameter", key, kinds[name].parameter_specification))
        if "file" in key:
            raise _RefusalError("it reads a file, whose changes no recording would notice.")
        if isinstance(value, dict):
            _check_parameters(value)


def _check_type(engine: Any) -> None:
    kind, kinds = engine.get_type(), pyspiel.GameType
    if kind.dynamics not in (kinds.Dynamics.SEQUENTIAL, kinds.Dynamics.SIMULTANEOUS):
        raise _RefusalError("it is for a crowd, and not for two players.")
    if engine.num_players() != 2:
        reason = f"it needs two players, and has {engine.num_players()}."
        allows_two = kind.min_num_players <= 2 <= kind.max_num_players
        if allows_two and "players" in kind.parameter_specification:
            reason += " Give it the parameter players=2."
        raise _RefusalError(reason)
    if not (kind.provides_observation_string or kind.provides_information_state_string):
        raise _RefusalError("OpenSpiel cannot put in words what a player sees.")
    if kind.chance_mode == kinds.ChanceMode.SAMPLED_STOCHASTIC:
        raise _RefusalError("it draws its own random numbers, so a seed would not repeat it.")
    if not 0 < engine.max_game_length() <= MOST_TURNS:
        raise _RefusalError(f"it may never end, or only after more than {MOST_TURNS:,} turns.")


def _check_play(game: AnyGame) -> None:
    """Some games promise strings or an end that they lack. Find out before any call is paid for."""
    texts = set()
    for seed in range(_TRIAL_GAMES):
        state: Any = game.start(seed)
        rng = Rng("openspiel", "trial", seed)
        while seats := state.to_move():
            moves = {}
            for seat in seats:
                view = state.view(seat)
                if not view.legal_actions:
                    raise _RefusalError("it reaches a turn with no legal move.")
                texts.add(view.text)
                moves[seat] = rng.choice(view.legal_actions)
            state.play(moves)
        if not state.spiel.is_terminal():
            raise _RefusalError("it may never end: a trial outlasted the length that it states.")
    if not any(texts):
        raise _RefusalError("OpenSpiel cannot put in words what a player sees.")
