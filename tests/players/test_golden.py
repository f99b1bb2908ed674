"""Recordings replay only while requests, identities and noise stay the same, byte for byte."""

import asyncio

from gin_eval.common.naming import digest
from gin_eval.games.gin_rummy import GinRummy
from gin_eval.jobs.game.plan import GamePlan
from gin_eval.jobs.game.play import play
from gin_eval.jobs.table import Table
from gin_eval.players.conversation import Conversation
from gin_eval.players.prompts import Template, built_in_prompts
from gin_eval.players.registry import player_spec
from gin_eval.results.records import Conditions
from tests.project import SIMPLE, model

TABLE = Table("gin_rummy", Conditions(), built_in_prompts(GinRummy))
NOISY = player_spec({**SIMPLE, "name": "Noisy", "noise": 0.2})


def noisy_game():
    return asyncio.run(play(GamePlan(TABLE, 7, (NOISY, player_spec(SIMPLE))), ask=None))


def test_noise_and_the_bots_random_streams():
    assert digest([move.decision.move for move in noisy_game().moves]) == "d90d1a67b468f17f"


def test_the_bytes_of_every_message():
    sent = []
    for move, reply in zip(noisy_game().moves, [None, "two\nlines", "long " * 99] * 999):  # noqa: B905
        conversation = Conversation(TABLE.game, TABLE.prompts, move.view)
        conversation.add_feedback(reply, "What was wrong.")
        sent.append(conversation.messages)
    assert digest(sent) == "0e40826507363be3"


def test_a_games_identity_and_path():
    spec = player_spec(model("http://127.0.0.1:1", llm_config={"temperature": 1, "api_key": "k"}))
    plan = GamePlan(TABLE, 7, (spec, NOISY))
    config = {"model": "openai/Model", "api_base": "http://127.0.0.1:1", "temperature": 1.0}
    assert plan.identity == {
        "game": "gin_rummy",
        "seed": 7,
        "seats": [
            {"id": "Model", "type": "llm", "llm_config": config},
            {"id": "Noisy", "type": "bot", "bot": "simple", "noise": 0.2},
        ],
    }
    assert str(plan.stem) == "gin_rummy/model-vs-noisy/seed7-0dd92fd61bcc9917"


def test_only_known_names_are_replaced_and_only_once():
    template = Template('{"a": {b}} {hand} {other}')
    assert template.fill({"hand": "{b}", "b": "1"}) == '{"a": 1} {b} {other}'
