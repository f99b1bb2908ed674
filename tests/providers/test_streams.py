"""Errors, tool calls and reasoning inside a stream, read through the real LiteLLM."""

import json

import pytest

from gin_eval.fake_provider import Answer
from gin_eval.providers import billing, client
from gin_eval.providers.faults import ProviderError
from tests.providers.calls import MESSAGES, served_by
from tests.providers.test_meaning import PRICE, chat


def chunk(finish_reason=None, **delta):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return {"id": "1", "model": "m", "created": 0, "choices": [choice]}


@pytest.fixture
def stream(run, fake):
    def stream(model, *events):
        body = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
        fake.script = lambda request: Answer(body=body)
        return run(client.complete(served_by(fake, model, stream=True), MESSAGES, None))

    return stream


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("insufficient_quota", "no_credit"),
        ("rate_limit_exceeded", "rate_limit"),
        ("context_length_exceeded", "context_length"),
        ("invalid_api_key", "bad_key"),
        ("bio_policy", "blocked_prompt"),
        ("misalignment_policy_violation", "blocked_prompt"),
        ("429", "rate_limit"),
        ("server_error", "server"),
        ("never_seen", "server"),
    ],
)
def test_an_error_in_a_stream_is_read_by_its_code(stream, code, kind):
    error = {"code": code, "message": "It went wrong."}
    failed = {"type": "response.failed", "response": {"status": "failed", "error": error}}
    for model, events in [
        ("openai/m", [chunk(content="I"), {"error": error}]),
        ("openai/responses/gpt-5.2", [{"type": "error", **error}]),
        ("openai/responses/gpt-5.2", [failed]),
    ]:
        with pytest.raises(ProviderError) as caught:
            stream(model, *events)
        assert caught.value.kind == kind, events


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("billing_error", "no_credit"),
        ("rate_limit_error", "rate_limit"),
        ("overloaded_error", "server"),
    ],
)
def test_an_error_in_anthropics_stream_is_read_by_its_type(stream, name, kind):
    with pytest.raises(ProviderError) as caught:
        stream("claude-opus-4-6", {"type": "error", "error": {"type": name, "message": "No."}})
    assert caught.value.kind == kind


def piece(index, id, name, arguments):
    function = {"name": name, "arguments": arguments}
    return chunk(tool_calls=[{"index": index, "id": id, "type": "function", "function": function}])


@pytest.mark.parametrize(
    "pieces",
    [
        [(0, "a", "f", "{"), (0, None, None, "}"), (0, "b", "g", "["), (0, None, None, "]")],
        [(None, "a", "f", "{}"), (None, "b", "g", "["), (None, "", "", "]")],
        [(0, "a", "f", "{"), (0, "b", "g", "["), (0, "a", "f", "}"), (0, "b", None, "]")],
        [(0, "a", "f", "{"), (1, "b", "g", "["), (0, None, None, "}"), (1, None, None, "]")],
        [(0, "a", "f", "{"), (0, "x", None, "}"), (1, "b", "g", "["), (1, "y", None, "]")],
    ],
)
def test_parallel_tool_calls_stay_apart(stream, pieces):
    reply = stream("openai/m", *(piece(*each) for each in pieces), chunk("tool_calls"))
    assert [(call["id"], call["function"]) for call in reply.whole["tool_calls"]] == [
        ("a", {"name": "f", "arguments": "{}"}),
        ("b", {"name": "g", "arguments": "[]"}),
    ]


THOUGHT = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
SEALED = {"type": "reasoning.encrypted", "index": 0}
BLOCKS = [
    THOUGHT | {"text": "Rock wins.", "signature": "s1"},
    THOUGHT | {"text": "Or not.", "signature": "s2"},
    SEALED | {"data": "one"},
    SEALED | {"data": "two"},
]


@pytest.mark.parametrize("streamed", [False, True])
def test_reasoning_details_go_back_whole_at_the_top_of_the_message(run, fake, stream, streamed):
    config = served_by(fake, "openrouter/a/m")
    if streamed:
        pieces = [THOUGHT | {"text": "Rock ", "signature": ""}, THOUGHT | {"text": "wins."}]
        pieces += [THOUGHT | {"signature": "s1"}, *BLOCKS[1:]]
        events = [chunk(reasoning_details=[each]) for each in pieces]
        reply = stream(config.model, *events, chunk("stop", content="Rock"))
    else:
        fake.script = lambda request: Answer(body=chat(message={"reasoning_details": BLOCKS}))
        reply = run(client.complete(config, MESSAGES, None))
    fake.script = None
    run(client.complete(config, [*MESSAGES, reply.whole, MESSAGES[-1]], None))
    sent = fake.requests[-1].body["messages"][-2]
    assert sent["reasoning_details"] == BLOCKS
    assert json.dumps(sent).count("reasoning_details") == 1


START = {"type": "message_start", "message": {"usage": {"input_tokens": 100, "output_tokens": 1}}}
BLOCK = {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": "I"}}
PART = {"content": {"parts": [{"text": "I"}]}}


@pytest.mark.parametrize("end", [[], [{"type": "error", "error": {"type": "overloaded_error"}}]])
@pytest.mark.parametrize(
    ("model", "events", "billed"),
    [
        ("claude-opus-4-6", [START], [102]),
        ("claude-opus-4-6", [START, BLOCK], []),
        ("gemini/g", [{"candidates": [PART], "usageMetadata": {"promptTokenCount": 100}}], []),
        ("openai/m", [chunk(content="I") | {"usage": {"prompt_tokens": 100}}], []),
    ],
)
def test_counts_from_before_a_streams_end_are_no_bill(run, fake, model, events, billed, end):
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events + end)
    fake.script = lambda request: Answer(body=body)

    async def metered():
        with billing.meter() as bills, pytest.raises(ProviderError):
            await client.complete(served_by(fake, model, stream=True), MESSAGES, PRICE)
        return [bill.usd for bill in bills]

    assert run(metered()) == pytest.approx(billed)
