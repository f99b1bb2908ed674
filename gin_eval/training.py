"""Positions as tasks for training: what a model would be sent, and a reward for its reply."""

import json
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gin_eval.cassettes.calls import Message
from gin_eval.common.errors import GinEvalError
from gin_eval.common.settings import SettingError, problems
from gin_eval.evalfile.schema import DEFAULT_GAME, FileSchema
from gin_eval.evalfile.table import table_of
from gin_eval.games.in_files import code_of, is_in_a_file, load_game
from gin_eval.games.positions import Position
from gin_eval.games.protocol import Action, Game
from gin_eval.games.sampling import FIRST_TRAINING_SEED
from gin_eval.jobs.positions import sets
from gin_eval.players.conversation import Conversation
from gin_eval.players.prompts import Prompts
from gin_eval.players.replies import read_reply
from gin_eval.results.records import DEFAULT_HISTORY_LEVEL, Conditions

_TIE_BREAK = 1.0
"""In points. It is added where giving up costs only as much as the worst legal action."""


@dataclass(frozen=True)
class _Setup:
    """What sets a game up again in another process, since a game may not be fit to pickle."""

    name: str
    conditions: str
    """As JSON."""
    code: str | None
    """Tells apart the versions of a game in a file."""


@lru_cache(maxsize=32)
def _game(setup: _Setup) -> Game[Any]:
    return Conditions(**json.loads(setup.conditions)).set_up(setup.name)


@dataclass(frozen=True)
class _Drawn:
    """A position, with where it comes from."""

    setup: _Setup
    seed: int
    block: int
    place: int
    position: Position

    def __reduce__(self) -> tuple[Any, ...]:
        origin = (self.setup, self.seed, self.block, self.place)
        if is_in_a_file(self.setup.name):
            # Pickle cannot import the class of its view, so the position is made again.
            return _drawn_again, origin
        return _Drawn, (*origin, self.position)


def _draw(setup: _Setup, seed: int, block: int) -> list[_Drawn]:
    drawn: list[_Drawn] = []
    for position in sets.block(_game(setup), FIRST_TRAINING_SEED + seed, block):
        if position.twin is None:  # A twin repeats a position, to measure consistency.
            drawn.append(_Drawn(setup, seed, block, len(drawn), position))
    return drawn


_recent_draw = lru_cache(maxsize=32)(_draw)


def _drawn_again(setup: _Setup, seed: int, block: int, place: int) -> _Drawn:
    drawn = _recent_draw(setup, seed, block)  # This loads the game.
    if code_of(setup.name) != setup.code:
        raise GinEvalError(f"{setup.name} was edited or moved after this task was made.")
    return drawn[place]


@dataclass(frozen=True)
class Task:
    """One position to train on. Its lists are its own, so changing them changes no reward."""

    id: str
    messages: list[Message]
    legal_actions: list[Action]
    losses: list[float]
    """For each legal action, the points that it loses against the best one."""
    weight: float
    """How many decisions of ordinary play it stands for, up to a common factor."""
    _drawn: _Drawn = field(repr=False, compare=False)

    @property
    def best_action(self) -> Action:
        """The first of those that lose least."""
        return self.legal_actions[self.losses.index(min(self.losses))]

    def reward(self, text: str | None, finish_reason: str = "stop") -> float:
        """Minus the points lost. A reply that cannot be played gets less than any legal action.

        `finish_reason` is `length` for a reply that was cut off, which a run reads more strictly.
        """
        if not isinstance(text, str | None):
            raise TypeError(f"reward takes the text of a reply, and not a {type(text).__name__}")
        game, position = _game(self._drawn.setup), self._drawn.position
        action = read_reply(game, position.view, text, finish_reason).action
        if action is not None:
            choice: int = position.view.legal_actions.index(action)
            # A subtraction, since negating a loss of 0 would give -0.0.
            return 0.0 - position.losses[choice]
        worst = max(position.losses)
        if position.forfeit_loss > worst:
            return -position.forfeit_loss
        return -(worst + _TIE_BREAK)


def tasks(
    game: str = DEFAULT_GAME,
    count: int = 1000,
    seed: int = 1,
    *,
    rules: Mapping[str, Any] | None = None,
    history_level: str = DEFAULT_HISTORY_LEVEL,
    prompts: Mapping[str, Any] | None = None,
) -> Iterator[Task]:
    """Tasks that are made as they are asked for, from games that no evaluation can use.

    The keywords are an eval file's keys, with files found from the working directory.
    Raises GinEvalError at once if an argument is wrong.
    """
    if type(count) is not int or count < 1:
        raise GinEvalError("`count` is a whole number, 1 or more.")
    if type(seed) is not int or not 0 <= seed < FIRST_TRAINING_SEED:
        raise GinEvalError("`seed` is a whole number, from 0 to below 2**53.")
    # Checked as an eval file is, so that the two accept the same and mean the same by it.
    written = {
        "game": game,
        "rules": rules or {},
        "history_level": history_level,
        "prompts": _with_paths_as_text(prompts or {}),
        "players": [None],
        "positions": {"count": 1},
    }
    try:
        if is_in_a_file(str(game)):
            written["game"] = load_game(game, Path.cwd())
        schema = FileSchema.model_validate(written)
    except ValidationError as error:
        raise _refusal(problems(error)) from None
    except SettingError as problem:
        raise _refusal([problem]) from None
    try:
        table = table_of(schema, Path())
    except ValidationError as error:
        raise _refusal(problems(error, "rules")) from None
    except SettingError as problem:
        raise _refusal([problem]) from None
    if not sets.has_positions(table.game):
        raise GinEvalError(f"{table.game.title} has no positions, since it has no `action_values`.")
    setup = _Setup(table.game_name, table.conditions.model_dump_json(), code_of(table.game_name))
    return _Tasks(setup, table.prompts, seed, count)


def _with_paths_as_text(prompts: Any) -> Any:
    if not isinstance(prompts, Mapping):
        return prompts
    return {key: str(value) if isinstance(value, Path) else value for key, value in prompts.items()}


def _refusal(found: list[SettingError]) -> GinEvalError:
    lines = [f"{'.'.join(map(str, problem.at))}: {problem}" for problem in found]
    return GinEvalError("\n".join(lines))


class _Tasks(Iterator[Task]):
    """It holds one block at a time. It is no generator, since those cannot be pickled."""

    def __init__(self, setup: _Setup, prompts: Prompts, seed: int, count: int) -> None:
        self._setup = setup
        self._prompts = prompts
        self._seed = seed
        self._count = count
        self._given = 0
        self._next_block = 0
        self._waiting: deque[_Drawn] = deque()

    def __next__(self) -> Task:
        if self._given == self._count:
            raise StopIteration
        game = _game(self._setup)
        while not self._waiting:
            self._waiting += _draw(self._setup, self._seed, self._next_block)
            self._next_block += 1
        drawn = self._waiting.popleft()
        position = drawn.position
        self._given += 1
        return Task(
            f"{self._setup.name}-train-{self._seed}-{self._given}",
            Conversation(game, self._prompts, position.view).messages,
            json.loads(json.dumps(position.view.legal_actions)),
            list(position.losses),
            position.weight,
            drawn,
        )
