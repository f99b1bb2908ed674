"""The reference pages against the code: every key, option, command and public name."""

import re
from pathlib import Path

import gin_eval
from gin_eval import cli
from gin_eval.evalfile.schema import Defaults, FileSchema
from gin_eval.players.model import ModelSpec
from gin_eval.results.gate import GateSettings
from gin_eval.results.positions import Answer

ROOT = Path(__file__).parents[1]
CODE_SPAN = re.compile(r"`([^`\n]+)`")


def missing_from(page, names):
    """Those that the page does not have in backticks, alone or as a word of a longer span."""
    spans = CODE_SPAN.findall((ROOT / "docs/reference" / page).read_text())
    return sorted(set(names) - set(re.findall(r"[\w-]+", " ".join(spans))))


def public_names(cls):
    return [name for name in dir(cls) if not name.startswith("_")]


def keys_of(schema):
    """Of a JSON Schema's object, and of every object inside it."""
    keys = set(schema["properties"])
    for inner in schema.get("$defs", {}).values():
        keys |= set(inner.get("properties", ()))
    return keys


def test_the_manual_names_the_whole_public_api():
    assert missing_from("python.md", [*gin_eval.__all__, *public_names(gin_eval.SavedRun)]) == []
    assert missing_from("extending.md", public_names(gin_eval.Game)) == []


def test_the_manual_names_every_key_of_an_eval_file():
    keys = [*FileSchema.model_fields, *Defaults.model_fields, *ModelSpec.model_fields]
    assert missing_from("eval-files.md", keys) == []


def test_the_manual_names_every_key_of_the_results():
    keys = set()
    for model in (gin_eval.Results, gin_eval.GameRecord, Answer):
        keys |= keys_of(model.model_json_schema())
    # A gate's settings are the keys of its eval file, which the gate's own page lists.
    assert missing_from("output.md", keys - set(GateSettings.model_fields)) == []


def test_the_manual_names_every_option_and_command():
    options = (ROOT / "plugins/pytest_gin_eval/options.py").read_text()
    names = [*re.findall(r'"(--gin-[a-z-]+)"', options), *cli._COMMANDS]
    assert missing_from("options.md", names) == []
