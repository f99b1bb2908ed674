"""Copies of a user's own templates, which an identity only names, and which may be edited."""

import json
from collections.abc import Iterable, Mapping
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
    """Keep the user's templates that these players are asked with."""
    files = {}
    if table.prompts.is_custom:
        files[prompts_file(table.prompts.label)] = to_json(table.prompts.texts)
    for player in players:
        for each in with_own_prompts(player):
            for text in each.own_texts.values():
                files[prompts_file(text_id(text))] = to_json(text)
    for name, content in files.items():
        write_atomically(reports / name, content)


def prompts_file(label: str) -> str:
    """Where the reports keep a user's own templates, which may since have been edited."""
    return f"prompts/{label}.json"


def saved_prompts(reports: Path, game: str, label: str, settings: Mapping[str, Any]) -> Prompts:
    """Those that a player with these `settings` was sent, at a table whose prompts had `label`.

    Raises GinEvalError if the reports do not hold them.
    """
    kind = game_type(game)
    if label.startswith("v"):
        shared = built_in_prompts(kind, int(label[1:]))
    else:
        with reading(path := reports / prompts_file(label)):
            shared = built_in_prompts(kind).replacing(json.loads(path.read_bytes()))
            if shared.label != label:
                raise ValueError("it was changed")
    own, texts = settings.get("prompts", {}), {}
    for part in PARTS:
        if part in own:
            with reading(path := reports / prompts_file(own[part])):
                texts[part] = str(json.loads(path.read_bytes()))
                if text_id(texts[part]) != own[part]:
                    raise ValueError("it was changed")
    return shared.under(kind, own.get("version"), texts)
