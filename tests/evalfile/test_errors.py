"""A bad eval file is refused with its name, the line, the key and what to write."""

import pytest

from gin_eval.evalfile.study import load_study

GOOD = """\
players:
  - type: llm
    name: Model
    llm_config:
      model: gpt-5.2
      temperature: 1.0
    harness_config: {max_retries: 3}
  - {type: bot, name: Simple, bot: simple}
seeds: [1, 2]
"""


def errors(tmp_path, *texts):
    labels = {tmp_path / f"{name}.yaml": f"{name}.yaml" for name in "ab"[: len(texts)]}
    for path, text in zip(labels, texts, strict=True):
        path.write_text(text)
    return "\n".join(load_study(labels).errors.values())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("temperature", "temprature", "6: players[0].llm_config.temprature: unknown key 'temprature'. Did you mean 'temperature'?"),
        ("max_retries", "retries", "7: players[0].harness_config.retries: unknown key 'retries'. Did you mean 'max_retries'?"),
        ("      temperature", "    temperature", "6: players[0].temperature: 'temperature' belongs under 'llm_config'."),
        ("seeds", "budget_usd: $10\nseeds", "9: budget_usd: should be a valid number, with no $"),
        ("bot: simple", "bot: Simpel", "8: players[1].bot: unknown bot 'Simpel'. Did you mean 'simple'?"),
        ("type: bot", "type: robot", "8: players[1].type: unknown player type 'robot'. Did you mean 'bot'?"),
        ("type: bot, ", "", "8: players[1]: a player needs a type"),
        ("name: Simple, ", "", "8: players[1].name: this key is required"),
        ("name: Simple", "name: Model", "8: players[1].name: duplicate name 'Model'"),
        ("name: Simple", "name: S, id: Model", "8: players[1].id: duplicate id 'Model'"),
        ("name: Simple", r'name: "a\e[31m"', "8: players[1].name: a name cannot hold"),
        ("simple}", "simple, noise: 10}", "8: players[1].noise: should be less than or equal to 1"),
        ("simple}", "simple, noise: yes}", "8: players[1].noise: should be a number"),
        ("simple}", "simple, options: {x: 1}}", "8: players[1].options.x: unknown key 'x'"),
        ("1.0", "0,7", "6: players[0].llm_config.temperature: should be a valid number"),
        ("temperature: 1.0", "n: 2", "6: players[0].llm_config.n: `n` is not allowed"),
        ("temperature: 1.0", "model: other", "6: players[0].llm_config.model: duplicate key; it is also on line 5"),
        ("      temperature", "\ttemperature", "6: not valid YAML: found character '\\t'"),
        ("[1, 2]", "[1, 2, 1]", "9: seeds[2]: duplicate seed 1"),
        ("[1, 2]", "25", "9: seeds: write a list such as"),
        ("[1, 2]", "[]", "9: seeds: List should have at least 1 item"),
        ("[1, 2]", "{start: 1, cont: 2}", "9: seeds.cont: unknown key 'cont'. Did you mean 'count'?"),
        ("seeds", "game: gin-rummy\nseeds", "9: game: unknown game 'gin-rummy'. Did you mean 'gin_rummy'?"),
        ("seeds", "rules: {target: 50}\nseeds", "9: rules.target: unknown key 'target'. Did you mean 'target_score'?"),
        ("seeds", "history_level: last 3\nseeds", "9: history_level: unknown history level 'last 3'. Did you mean 'last3'?"),
        ("seeds", "prompts: {version: 99}\nseeds", "9: prompts.version: no such version"),
        ("seeds", "prompts: {turn: no.txt}\nseeds", "9: prompts.turn: cannot use"),
        ("seeds", "player0: {}\nseeds", "9: player0: use either `players`"),
        ("seeds", "defaults:\n  llm_config: {top_q: 1}\nseeds", "10: defaults.llm_config.top_q: unknown key"),
        ("    harness", "    revision: os.environ/UNSET_X\n    harness", "7: players[0].revision: The environment variable UNSET_X is unset"),
        (GOOD, "prompts: [a, b]", "1: an eval file needs `players` and `seeds`. If this is another tool's"),
        (GOOD, "", "1: an eval file is a mapping"),
    ],
)  # fmt: skip
def test_mistakes(tmp_path, old, new, message):
    assert errors(tmp_path, GOOD.replace(old, new)).startswith(f"a.yaml:{message}")


def test_files_may_share_a_player_but_not_disagree_on_it(tmp_path):
    assert errors(tmp_path, GOOD, GOOD.replace("1.0", "1")) == ""
    assert errors(tmp_path, GOOD, GOOD.replace("1.0", "0.5")).startswith(
        "b.yaml:3: players[0].name: 'Model' is another player in a.yaml: "
        "llm_config.temperature is 1.0 there and 0.5 here."
    )
    assert "the id 'Model' belongs to 'Model' in a.yaml" in errors(
        tmp_path, GOOD, GOOD.replace("name: Model", "name: New\n    id: Model")
    )


@pytest.mark.parametrize(
    "line", ["api_key: [KEY]", "api_key: 'KEY", "apikey: KEY", "extra_headers: {api_key:KEY}"]
)
def test_an_error_never_repeats_a_key(tmp_path, line):
    key = "sk-planted0123456789abcdef"
    message = errors(tmp_path, GOOD.replace("temperature: 1.0", line.replace("KEY", key)))
    assert message
    assert key not in message
