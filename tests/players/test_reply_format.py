import json

import pytest
from jsonschema import Draft202012Validator

from gin_eval.common.randomness import Rng
from gin_eval.fake_provider import Answer
from gin_eval.games.gin_rummy import actions
from gin_eval.players.schema import reply_schema
from tests.project import SIMPLE, model

# An older Claude takes a schema only as a tool.
MODELS = [
    "openai/local",
    "anthropic/claude-opus-4-6",
    "anthropic/claude-3-haiku-20240307",
    "gemini/gemini-2.5-flash",
]


def test_the_schema_admits_the_legal_actions_and_no_others():
    every = [actions.ACCEPT, actions.PASS, actions.KNOCK, actions.GIN, actions.DRAW_STOCK]
    every += [actions.DRAW_DISCARD, *actions.DISCARDS, *actions.LAYOFFS]
    rng = Rng("schema")
    for size in (2, 3, 5, 11, 30):
        legal = [rng.choice(every) for _ in range(size)]
        schema = Draft202012Validator(reply_schema(legal))
        assert all(schema.is_valid({"action": each}) == (each in legal) for each in every)


def test_the_schema_takes_any_json_that_a_game_uses():
    legal = [{"take": [1, 2], "final": True}, {"take": [], "final": False}, {"bid": None}]
    schema = Draft202012Validator(reply_schema(legal))
    assert all(schema.is_valid({"action": each}) for each in legal)
    assert not schema.is_valid({"action": {"take": [3], "final": True}})


def test_both_formats_are_recorded_in_every_wire_format_and_replay(project, fake):
    players = [
        model(fake.url, f"{form} {number}", served_as=name, reply_format=form)
        for form in ("json_schema", "tool")
        for number, name in enumerate(MODELS)
    ]
    project.eval_file(*players, opponents=[SIMPLE], mirror=False)
    project.pytest("evals")
    recorded = project.repeatable()
    for request in fake.requests:
        assert list(request.schema["properties"]) == ["action"], request.body
    by_tool = {request.wire_format for request in fake.requests if request.tool == "play"}
    assert by_tool == {"openai", "anthropic", "gemini"}
    assert {call["player"] for call in project.calls()} == {player["name"] for player in players}
    assert all(json.loads(call["text"]) == {"action": call["action"]} for call in project.calls())
    fake.stop()
    project.pytest("evals", "--gin-offline")
    assert project.repeatable() == recorded
    project.cli("cassettes", "verify")


def test_a_changed_schema_does_not_replay(project, fake, monkeypatch):
    rules = {"max_rounds": 2}
    project.eval_file(
        model(fake.url, reply_format="tool"), model(fake.url, "Plain"), game="rps", rules=rules
    )
    project.pytest("evals")
    assert not any(call["failure"] for call in project.calls())
    monkeypatch.setattr("gin_eval.players.model.reply_schema", lambda *_, **__: {})
    assert "had another request" in project.pytest("evals", expect=1).text


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "'response_format' of type 'json_schema' is not supported with this model."),
        (500, "tools param requires --jinja flag"),
    ],
)
def test_a_refused_format_stops_the_player_and_loses_no_game(project, fake, status, message):
    fake.script = lambda request: Answer(message, status=status)
    project.eval_file(model(fake.url, reply_format="tool"), SIMPLE, mirror=False)
    assert "does not take this `reply_format`" in project.pytest("evals", expect=1).text
    assert len(fake.requests) == 1
    assert not project.cassettes() and not project.journals()


def test_two_formats_at_once_are_refused(project):
    config = {"response_format": {"type": "json_object"}}
    player = model("http://127.0.0.1:1", reply_format="tool", llm_config=config)
    project.eval_file(player, SIMPLE)
    assert "Remove one of the two" in project.pytest("evals", "--gin-offline", expect=2).text
