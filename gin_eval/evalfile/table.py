"""The game, rules and prompts that an eval file asks for."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gin_eval.common.settings import SettingError, problems
from gin_eval.evalfile.schema import FileSchema, PromptChoice
from gin_eval.evalfile.source import Source
from gin_eval.games.in_files import is_in_a_file, load_game
from gin_eval.games.protocol import Game
from gin_eval.games.registry import game_type
from gin_eval.jobs.table import Table
from gin_eval.players.prompts import Prompts, built_in_prompts, check_version, read_templates
from gin_eval.results.records import DEFAULT_HISTORY_LEVEL, Conditions


def with_its_game(values: dict[str, Any], source: Source) -> dict[str, Any]:
    """A game in a file is loaded, and gets the name that it has in results."""
    written = values.get("game")
    if isinstance(written, str) and is_in_a_file(written):
        return values | {"game": load_game(written, source.path.parent)}
    return values


def read_table(schema: FileSchema, source: Source) -> Table:
    try:
        return table_of(schema, source.path.parent)
    except ValidationError as error:
        raise source.error(*problems(error, "rules")) from None


def table_of(schema: FileSchema, folder: Path) -> Table:
    """Raises ValidationError for its rules, and SettingError for any other key."""
    game = game_type(schema.game)
    if schema.history_level != DEFAULT_HISTORY_LEVEL and not game.uses_history_level:
        raise SettingError(f"{game.title} has no history levels", "history_level")
    rules = game.rules_type.model_validate(schema.rules)
    prompts = _prompts(schema.prompts, game, folder)
    conditions = Conditions(
        rules=rules.changed(), history_level=schema.history_level, prompts=prompts.label
    )
    return Table(schema.game, conditions, prompts, prompts_name(schema.prompts))


def prompts_name(choice: PromptChoice) -> str:
    files = [file for file in (choice.system, choice.turn, choice.feedback) if file]
    return " ".join(files) or f"v{choice.version}"


def _prompts(choice: PromptChoice, game: type[Game[Any]], folder: Path) -> Prompts:
    check_version(game, choice.version)
    built_in, own = built_in_prompts(game, choice.version), read_templates(choice, folder)
    return built_in.replacing(own) if own else built_in
