"""The reference pages against the code: every key, option, command and public name."""

import inspect
import re
import tomllib
from pathlib import Path

import pytest
import typer
import yaml
from pydantic import TypeAdapter

import gin_eval
from gin_eval import cli, fake_provider
from gin_eval.evalfile.schema import Defaults, FileSchema
from gin_eval.jobs.judge import JudgeSpec
from gin_eval.players.bot import BotSpec
from gin_eval.players.chances import HarnessConfig
from gin_eval.players.model import ModelSpec
from gin_eval.players.protocol import PlayerSpec
from gin_eval.results.gate import GateResult, GateSettings
from gin_eval.results.models import Leaderboard, Matchup, Row
from gin_eval.results.overall import Overall
from gin_eval.results.positions import Answer, PositionsResult
from gin_eval.results.run_summary import RunSummary
from gin_eval.results.sweeps import SweepResult
from gin_eval.runner.budget import DEFAULT_BUDGET_USD
from gin_eval.runner.suite import DEFAULT_CONCURRENCY
from pytest_gin_eval.options import add_options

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
    arguments = list(inspect.signature(gin_eval.evaluate).parameters)[1:]
    assert missing_from("python.md", [*arguments, *fake_provider.__all__]) == []
    assert missing_from("extending.md", public_names(gin_eval.Game)) == []


def test_the_manual_names_every_key_of_an_eval_file():
    keys = [*FileSchema.model_fields, *Defaults.model_fields, *ModelSpec.model_fields]
    for name, inner in FileSchema.model_json_schema()["$defs"].items():
        # Other pages have a gate's and a judge's keys, and LiteLLM documents its own.
        if name not in ("GateSettings", "JudgeSpec", "LlmConfig"):
            keys += inner.get("properties", ())
    assert missing_from("eval-files.md", keys) == []


def test_the_manual_names_every_key_of_the_results():
    keys = set()
    for model in (gin_eval.Results, gin_eval.GameRecord, Answer):
        keys |= keys_of(model.model_json_schema())
    # A gate's settings are the keys of its eval file, which the gate's own page lists.
    assert missing_from("output.md", keys - set(GateSettings.model_fields)) == []


def table(page, heading):
    """The first table under a heading. Each cell is the list of its spans in backticks."""
    text = (ROOT / "docs/reference" / page).read_text()
    section = re.split(rf"^#+ {re.escape(heading)}\n", text, flags=re.M)[1].split("\n#")[0]
    rows = []
    for line in re.search(r"(^\|.*\n)+", section, re.M)[0].splitlines()[2:]:
        rows.append([CODE_SPAN.findall(cell) for cell in line.split("|")[1:-1]])
    return rows


def first_column(page, heading):
    names = []
    for row in table(page, heading):
        names += row[0]
    return sorted(names)


def own_keys(spec):
    return spec.model_fields.keys() - PlayerSpec.model_fields.keys()


@pytest.mark.parametrize(
    ("page", "heading", "model"),
    [
        ("eval-files.md", "Top level", FileSchema),
        ("eval-files.md", "Players", PlayerSpec),
        ("eval-files.md", "`type: llm`", ModelSpec),
        ("eval-files.md", "`type: bot`", BotSpec),
        ("players.md", "Chances and time", HarnessConfig),
        ("players.md", "The judge", JudgeSpec),
    ],
)
def test_a_table_of_settings_has_the_keys_and_defaults_of_the_code(page, heading, model):
    keys = own_keys(model) if heading.startswith("`type") else model.model_fields
    assert first_column(page, heading) == sorted(keys)
    for names, shown, _ in table(page, heading):
        for name in names:
            field = model.model_fields[name]
            if shown:
                written = TypeAdapter(field.annotation).validate_python(yaml.safe_load(shown[0]))
                assert written == field.default, name
            else:
                assert not isinstance(field.default, str | int | float), f"{name} has a default"


@pytest.mark.parametrize(
    ("heading", "model"),
    [
        ("The run", RunSummary),
        ("Leaderboards", Leaderboard),
        ("Rows", Row),
        ("Matchups", Matchup),
        ("Positions", PositionsResult),
        ("Overall", Overall),
        ("Gates", GateResult),
        ("Sweeps", SweepResult),
        ("games.jsonl", gin_eval.GameRecord),
        ("positions.jsonl", Answer),
    ],
)
def test_a_table_of_results_has_the_keys_of_the_code(heading, model):
    assert first_column("output.md", heading) == sorted(model.model_json_schema()["properties"])


def default_of(value, help_text):
    """As text. An option that is settled later holds None, and its help gives the default."""
    if value is None:
        found = re.search(r"Default: (?:.*or else )?(\w+)(?:\.|, which.*)$", help_text or "")
        return found[1] if found else None
    if isinstance(value, bool):
        return None
    if isinstance(value, tuple):
        return "/".join(map(str, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def test_the_table_of_pytest_s_options_has_the_options_and_defaults_of_the_code():
    parser = pytest.Parser(_ispytest=True)
    add_options(parser)
    in_code = {}
    for option in parser.getgroup("gin-eval").options:
        attributes = option.attrs()
        in_code[option.names()[0]] = default_of(attributes.get("default"), attributes["help"])
    in_table = {}
    for names, shown, _ in table("options.md", "pytest's options"):
        for name in names:
            in_table[name.split()[0]] = shown[0] if shown else None
    assert in_table == in_code
    assert (in_table["--gin-budget"], in_table["--gin-concurrency"]) == (
        f"{DEFAULT_BUDGET_USD:g}",
        str(DEFAULT_CONCURRENCY),
    )


def commands():
    """Each command's options, by its whole name."""
    found = {}
    for name in cli._COMMANDS:
        command = typer.main.get_command(cli._app(name)).commands[name]
        for inner_name, inner in getattr(command, "commands", {"": command}).items():
            options = [each for each in inner.params if each.opts[0].startswith("--")]
            found[f"{name} {inner_name}".strip()] = options
    return found


def test_the_table_of_commands_has_the_options_and_defaults_of_the_code():
    shared = ("--cassettes", "--reports", "--run")  # The table of pytest's options has these.
    in_code = {}
    for name, options in commands().items():
        in_code[name] = set()
        for option in options:
            flag, default = option.opts[0], default_of(option.default, option.help)
            in_code[name].add(flag if default is None or flag in shared else f"{flag} {default}")
    in_table = {}
    for (usage,), options, _ in table("options.md", "Commands"):
        name = " ".join(word for word in usage.split() if word.islower())
        in_table[name] = set(options)
    assert in_table == in_code


def test_the_manual_names_every_other_spelling_of_an_option():
    spellings = set()
    for options in commands().values():
        for option in options:
            spellings.update(option.opts)
    assert missing_from("options.md", spellings) == []


def test_the_table_of_a_game_s_members_names_only_real_ones():
    members = {*public_names(gin_eval.Game), *gin_eval.Game.__annotations__}
    named = {name.split("(")[0] for name in first_column("extending.md", "The game")}
    assert named <= members
    assert missing_from("extending.md", members) == []


def test_the_table_of_packages_has_the_layers_that_are_enforced():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    enforced = [set(layer.split(" | ")) for layer in layers if layer != "__main__"]
    assert [set(row[0]) for row in table("how-it-works.md", "The packages")] == enforced


@pytest.mark.parametrize("page", ["how-it-works.md", "providers.md"])
def test_the_paths_that_a_page_names_exist(page):
    spans = CODE_SPAN.findall((ROOT / "docs/reference" / page).read_text())
    paths = [span for span in spans if re.fullmatch(r"\w+/[\w/]*(/|\.py|\.yaml)", span)]
    assert paths
    for path in paths:
        assert (ROOT / path).exists() or (ROOT / "gin_eval" / path).exists(), path
