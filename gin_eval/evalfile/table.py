"""The game, rules and prompts that an eval file asks for."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gin_eval.common.settings import SettingError, problems
from gin_eval.engine.table import Table
from gin_eval.evalfile.schema import FileSchema, PromptChoice
from gin_eval.evalfile.source import MAX_BYTES, Source
from gin_eval.games.protocol import Game
from gin_eval.games.registry import game_type
from gin_eval.players.prompts import PARTS, Prompts, built_in_prompts, prompt_versions
from gin_eval.results.records import DEFAULT_HISTORY_LEVEL, Conditions


def read_table(schema: FileSchema, source: Source) -> Table:
    game = game_type(schema.game)
    if schema.history_level != DEFAULT_HISTORY_LEVEL and not game.uses_history_level:
        raise SettingError(f"{game.title} has no history levels", "history_level")
    try:
        rules = game.rules_type.model_validate(schema.rules)
    except ValidationError as error:
        raise source.error(*problems(error, "rules")) from None
    prompts = _prompts(schema.prompts, game, source.path.parent)
    conditions = Conditions(
        rules=rules.changed(), history_level=schema.history_level, prompts=prompts.label
    )
    return Table(schema.game, conditions, prompts)


def _prompts(choice: PromptChoice, game: type[Game[Any]], folder: Path) -> Prompts:
    versions = prompt_versions(game)
    if choice.version not in versions:
        message = f"no such version; {game.title} has {', '.join(map(str, versions))}"
        raise SettingError(message, "prompts", "version")
    built_in = built_in_prompts(game, choice.version)
    own = {}
    for part in PARTS:
        if file := getattr(choice, part):
            own[part] = _template(folder / file, part)
    return built_in.replacing(own) if own else built_in


def _template(path: Path, part: str) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            problem = f"it is larger than the limit of {MAX_BYTES:,} bytes"
        elif (text := path.read_text(encoding="utf-8-sig")).strip():
            return text
        else:
            problem = "it is empty"
    except OSError as error:
        problem = f"{error.strerror}. Paths start from the eval file's folder"
    except UnicodeError:
        problem = "save it as UTF-8"
    raise SettingError(f"cannot use {path}: {problem}", "prompts", part)
