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


@lru_cache(maxsize=32)
def _game(setup: _Setup) -> Game[Any]:
    return Conditions(**json.loads(setup.conditions)).set_up(setup.name)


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
    _position: Position = field(repr=False, compare=False)
    _setup: _Setup = field(repr=False, compare=False)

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
        position = self._position
        action = read_reply(_game(self._setup), position.view, text, finish_reason).action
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

    The keywords are an eval file's keys, with templates found from the working directory.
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
        schema = FileSchema.model_validate(written)
    except ValidationError as error:
        raise _refusal(problems(error)) from None
    try:
        table = table_of(schema, Path())
    except ValidationError as error:
        raise _refusal(problems(error, "rules")) from None
    except SettingError as problem:
        raise _refusal([problem]) from None
    if not sets.has_positions(table.game):
        raise GinEvalError(f"{table.game.title} has no positions, since it has no `action_values`.")
    setup = _Setup(table.game_name, table.conditions.model_dump_json())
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
        self._waiting: deque[Position] = deque()

    def __next__(self) -> Task:
        if self._given == self._count:
            raise StopIteration
        game = _game(self._setup)
        while not self._waiting:
            for position in sets.block(game, FIRST_TRAINING_SEED + self._seed, self._next_block):
                if position.twin is None:  # A twin repeats a position, to measure consistency.
                    self._waiting.append(position)
            self._next_block += 1
        position = self._waiting.popleft()
        self._given += 1
        return Task(
            f"{self._setup.name}-train-{self._seed}-{self._given}",
            Conversation(game, self._prompts, position.view).messages,
            json.loads(json.dumps(position.view.legal_actions)),
            list(position.losses),
            position.weight,
            position,
            self._setup,
        )
