import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gin_eval.games.gin_rummy import GinRummy, Rules
from gin_eval.players.replies import MAX_CHARACTERS, read_reply
from tests.gin_rummy.positions import discard_position, draw_position, view_of

GAME = GinRummy(Rules())
VIEWS = {"draw": view_of(draw_position()), "discard": view_of(discard_position())}
CASES = json.loads(Path(__file__).with_name("replies.json").read_text(encoding="utf-8"))
STOCK = '{"type": "draw", "source": "stock"}'
PILE = '{"type": "draw", "source": "discard"}'


def read(text, finish_reason="stop", phase="draw"):
    reading = read_reply(GAME, VIEWS[phase], text, finish_reason)
    return reading.failure or reading.action


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_known_replies(case):
    assert read(case["reply"], case["finish_reason"], case["phase"]) == case["expect"]


@pytest.mark.parametrize(
    "text",
    [
        f'{{"action": {STOCK}}}',
        f"[{STOCK}]",
        f"{PILE} takes the queen\n{STOCK}",
        STOCK.replace('"', "'"),
        json.dumps(json.loads(STOCK), indent=2),
        f"{PILE} is tempting. Final answer:\n```json\n{STOCK}\n```",
        f"{PILE} looks risky, so I choose **{STOCK}**.",
        f"{PILE}\nNo, that shows my run.\n{STOCK}\n{STOCK}",
        f"<thinking>{PILE}</thinking>{STOCK}<think>or {PILE}",
        f'The form is {{"type": "draw", "source": "<where>"}}, so: {STOCK}',
    ],
)
def test_a_clear_choice_is_read(text):
    assert read(text) == json.loads(STOCK)


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        (f"Option 1: {PILE}\nOption 2: {STOCK}", "ambiguous"),
        (f"I could play {PILE} or I could play {STOCK}", "ambiguous"),
        (f"My options are:\n{PILE}\n{STOCK}", "ambiguous"),
        (f"{PILE} is one way. Another is {STOCK}, though I am unsure.", "ambiguous"),
        (f"{PILE} No, rather: {STOCK[:-1]}", "malformed"),
        (f'{PILE} No, rather: {{"type": "draw", "source": "sleeve"}}', "malformed"),
        ('{"type": "draw", "source": "stock", "source": "discard"}', "malformed"),
        (f"<think>{STOCK}</think>", "empty"),
        (" \n", "empty"),
        pytest.param('{"a":' * 4000, "malformed", id="deep"),
        pytest.param(STOCK + " " * MAX_CHARACTERS, "malformed", id="too long"),
    ],
)
def test_nothing_is_guessed(text, failure):
    assert read(text) == failure


def test_a_cut_off_reply_that_changes_its_mind_does_not_count():
    assert read(f"{STOCK} Or maybe {PILE}, since", "length") == "truncated"
    assert read(f"```json\n{STOCK}\n```\nSince", "length") == json.loads(STOCK)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([STOCK, PILE, "</think>", '{"', "}", '"type":']) | st.text()))
def test_any_text_gives_a_legal_action_or_an_explained_failure(pieces):
    reading = read_reply(GAME, VIEWS["draw"], "".join(pieces), "stop")
    assert reading.action in VIEWS["draw"].legal_actions or (reading.failure and reading.message)


@pytest.mark.parametrize("text", [None, STOCK])
def test_a_call_that_the_provider_found_malformed_is_the_models_mistake(text):
    assert read(text, "malformed_function_call") == "malformed"
