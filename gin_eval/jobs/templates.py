"""Copies of a user's own templates, which an identity only names, and which may be edited."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from gin_eval.common.files import write_atomically
from gin_eval.games.registry import game_type
from gin_eval.jobs.table import Table
from gin_eval.players.prompts import PARTS, Prompts, built_in_prompts, text_id, with_own_prompts
from gin_eval.players.protocol import PlayerSpec
from gin_eval.results.saved_run import reading


def keep_templates(table: Table, players: Iterable[PlayerSpec], reports: Path) -> None:
    """Copy them to the reports, from which `export chat` works without the cassettes."""
    for name, content in template_files(table, players).items():
        write_atomically(reports / name, content)


def template_files(table: Table, players: Iterable[PlayerSpec]) -> dict[str, bytes]:
    """By the file's name, the user's templates that these players are asked with."""
    files = {}
    if table.prompts.is_custom:
        files[prompts_file(table.prompts.label)] = to_json(table.prompts.texts)
    for player in players:
        for each in with_own_prompts(player):
            for text in each.own_texts.values():
                files[prompts_file(text_id(text))] = to_json(text)
    return files


def prompts_file(label: str) -> str:
    """Where a run's cassettes, and its reports, keep a user's own templates."""
    return f"prompts/{label}.json"


def kept_file(folders: Sequence[Path], label: str) -> Path:
    """In the first folder that has it. If none does, where it belongs."""
    paths = [folder / prompts_file(label) for folder in folders]
    return next((path for path in paths if path.is_file()), paths[0])


def saved_text(folders: Sequence[Path], label: str) -> str:
    """A player's own template. Raises GinEvalError if it is not kept."""
    path = kept_file(folders, label)
    with reading(path):
        text = str(json.loads(path.read_bytes()))
        if text_id(text) != label:
            raise ValueError("it was changed")
    return text


def saved_prompts(
    folders: Sequence[Path], game: str, label: str, settings: Mapping[str, Any]
) -> Prompts:
    """Those that a player with these `settings` was sent, at a table whose prompts had `label`.

    Raises GinEvalError if the folders do not hold them.
    """
    kind = game_type(game)
    if label.startswith("v"):
        shared = built_in_prompts(kind, int(label[1:]))
    else:
        path = kept_file(folders, label)
        with reading(path):
            shared = built_in_prompts(kind).replacing(json.loads(path.read_bytes()))
            if shared.label != label:
                raise ValueError("it was changed")
    own, texts = settings.get("prompts", {}), {}
    for part in PARTS:
        if part in own:
            texts[part] = saved_text(folders, own[part])
    return shared.under(kind, own.get("version"), texts)
