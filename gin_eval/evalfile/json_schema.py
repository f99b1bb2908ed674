"""A JSON Schema of eval files, for editors. It accepts every file that gin-eval does."""

import json
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from gin_eval.evalfile.schema import DEFAULT_GAME, OPTIONAL_SECTIONS, FileSchema, SeedRange
from gin_eval.evalfile.source import TEXT_KEYS
from gin_eval.games.registry import OPENSPIEL_PREFIX, game_type, installed_games
from gin_eval.players.registry import installed_player_types

Schema = dict[str, Any]
PLAYER: Schema = {"$ref": "#/$defs/Player"}


def schema_text() -> str:
    """With the games and types of player that are installed."""
    return json.dumps(_schema(), indent=1) + "\n"


def _schema() -> Schema:
    players = {name: entry.load() for name, entry in sorted(installed_player_types().items())}
    rules = {name: game_type(name).rules_type for name in sorted(installed_games())}
    models: list[type[BaseModel]] = [FileSchema, SeedRange, *players.values(), *rules.values()]
    found, document = models_json_schema([(model, "validation") for model in models])
    refs = {model: ref for (model, _), ref in found.items()}
    definitions = document["$defs"]
    for definition in definitions.values():
        _as_people_write_it(definition)

    definitions["Player"] = {
        "type": "object",
        "required": ["type"],
        "properties": {"type": {"enum": list(players)}},
        "allOf": [_when("type", name, refs[spec]) for name, spec in players.items()],
    }
    model = definitions["ModelSpec"]
    shared = definitions["Defaults"]["properties"]
    for key in shared:
        shared[key] = model["properties"][key]
    # Any of these may come, wholly or in part, from `defaults`.
    model["required"].remove("llm_config")
    for name in ("LlmConfig", "Price", "AgentModel"):
        del definitions[name]["required"]

    file = definitions.pop("FileSchema")
    keys = file["properties"]
    keys["game"]["anyOf"] = [{"enum": list(rules)}, {"pattern": rf"^{OPENSPIEL_PREFIX}|\.py:"}]
    file["anyOf"] = [{"required": ["seeds"]}, {"required": ["positions"]}]
    keys["seeds"] = {"anyOf": [keys["seeds"], refs[SeedRange]]}
    keys["player0"] = keys["player1"] = PLAYER
    keys["players"] = keys["opponents"] = _or_empty({"type": "array", "items": PLAYER})
    for section in OPTIONAL_SECTIONS:
        keys[section] = _or_empty(keys[section])
    games = []
    for name, kind in rules.items():
        its_rules = {"properties": {"rules": _or_empty(refs[kind])}}
        games.append(_when("game", name, its_rules, is_default=name == DEFAULT_GAME))
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **file,
        "title": "gin-eval eval file",
        "allOf": games,
        "$defs": definitions,
    }


def _as_people_write_it(definition: Schema) -> None:
    """An editor reads `revision: 1200` as a number, where gin-eval keeps it as text."""
    for key in TEXT_KEYS & definition.get("properties", {}).keys():
        definition["properties"][key] = {"type": ["string", "number", "boolean", "null"]}


def _when(key: str, value: str, then: Schema, is_default: bool = False) -> Schema:
    required = [] if is_default else [key]
    return {"if": {"properties": {key: {"const": value}}, "required": required}, "then": then}


def _or_empty(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}
