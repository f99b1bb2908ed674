"""The fake provider's streams, usage and quirks, as read by clients that we did not write."""

import json
import time
import urllib.error
import urllib.request

import pytest
from openai.types.chat import ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

from gin_eval.fake_provider import QUIRKS, Answer
from gin_eval.providers import client
from gin_eval.providers.library import litellm
from tests.providers.calls import ACTIONS, MESSAGES, MODELS

ROUTES = {**MODELS, "responses": "openai/responses/gpt-5.2"}
PATHS = {
    "openai": "/chat/completions",
    "responses": "/responses",
    "anthropic": "/messages",
    "gemini": "/models/m:generateContent",
}
SCHEMA = {"type": "object", "properties": {"move": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "play", "parameters": SCHEMA}}]
SHAPES = {
    "text": {},
    "tool": {"tools": TOOLS},
    "schema": {
        "response_format": {"type": "json_schema", "json_schema": {"name": "m", "schema": SCHEMA}}
    },
}


def post(fake, wire_format, stream=False, timeout=5):
    body = {"model": "m", "messages": MESSAGES, "input": MESSAGES, "stream": stream}
    body |= {"contents": [{"parts": [{"text": "Go."}]}], "stream_options": {"include_usage": True}}
    path = PATHS[wire_format].replace(":g", ":streamG" if stream else ":g")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        return opener.open(fake.url + path, json.dumps(body).encode(), timeout)
    except urllib.error.HTTPError as error:
        return error


def events(fake, wire_format):
    with post(fake, wire_format, stream=True) as response:
        return [json.loads(line[6:]) for line in response if line.startswith(b"data: {")]


async def through_litellm(fake, wire_format, stream, **settings):
    client.load()
    settings |= {"api_base": fake.url, "api_key": "key", "max_retries": 0}
    if not stream:
        return await litellm().acompletion(ROUTES[wire_format], MESSAGES, **settings)
    settings |= {"stream": True, "stream_options": {"include_usage": True}}
    chunks = await litellm().acompletion(ROUTES[wire_format], MESSAGES, **settings)
    return litellm().stream_chunk_builder([chunk async for chunk in chunks])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("wire_format", ROUTES)
def test_litellm_reads_the_reply_and_its_usage(run, fake, wire_format, stream, shape):
    fake.script = lambda _: Answer(ACTIONS[0], thinking=0.01, cached_tokens=5, reasoning_tokens=70)
    response = run(through_litellm(fake, wire_format, stream, **SHAPES[shape]))
    message, usage = response.choices[0].message, response.usage
    said = message.tool_calls[0].function.arguments if shape == "tool" else message.content
    assert said == ACTIONS[0]
    assert (usage.prompt_tokens, usage.completion_tokens) == (15, 74)
    assert usage.prompt_tokens_details.cached_tokens == 5
    [request] = fake.requests
    assert (request.wire_format, request.stream) == (wire_format, stream)
    assert request.messages == MESSAGES
    assert bool(request.schema) == (shape != "text")


def test_openais_own_types_accept_both_of_its_formats(fake):
    fake.script = lambda _: Answer(ACTIONS[0], thinking=0.01)
    with post(fake, "responses") as response:
        assert Response.model_validate_json(response.read()).output_text == ACTIONS[0]
    parsed = TypeAdapter(list[ResponseStreamEvent]).validate_python(events(fake, "responses"))
    assert [event.sequence_number for event in parsed] == list(range(len(parsed)))
    chunks = TypeAdapter(list[ChatCompletionChunk]).validate_python(events(fake, "openai"))
    assert chunks[-1].usage.completion_tokens == 4


@pytest.mark.parametrize("wire_format", PATHS)
def test_a_thinking_stream_keeps_talking(fake, wire_format):
    fake.script = lambda _: Answer(thinking=0.1)
    start = time.monotonic()
    assert "Let me think" in json.dumps(events(fake, wire_format))
    assert time.monotonic() - start >= 0.1


@pytest.mark.parametrize("stream", [False, True])
def test_a_stall_follows_a_200_and_is_billed(fake, stream):
    fake.script = lambda _: Answer(fault="stall")
    with post(fake, "openai", stream, timeout=0.3) as response, pytest.raises(TimeoutError):
        response.read()
    assert response.status == 200
    assert fake.bill(1, 1) > 0


def test_the_bill(fake):
    answers = [
        Answer("12345678", cached_tokens=5, cache_write_tokens=4, reasoning_tokens=10),
        Answer("1234", service_tier="flex"),
        Answer(quirk="own_key", cost_usd=0.25),
        Answer(status=500),
    ]
    for answer in answers:
        fake.script = lambda _, answer=answer: answer
        post(fake, "openai").close()
    first = 6 * 100 + 5 * 10 + 4 * 125 + 12 * 1000
    assert fake.bill(100, 1000, 10) == pytest.approx((first + (1500 + 1000) / 2) / 1e6 + 0.25)


def test_every_quirk_is_sent_whole_and_streamed_and_only_a_200_is_billed(fake):
    for name, quirk in QUIRKS.items():
        fake.script = lambda _, name=name: Answer(quirk=name)
        for wire_format in quirk.formats:
            for stream in (False, True):
                fake.charges.clear()
                with post(fake, wire_format, stream) as response:
                    assert response.read()
                assert response.status == quirk.answer.status, name
                assert len(fake.charges) == (response.status == 200), name


def test_every_quirk_says_whom_it_imitates_and_how_that_is_known():
    assert [name for name, quirk in QUIRKS.items() if not (quirk.provider and quirk.source)] == []


@pytest.mark.parametrize(
    ("name", "cause"), [("typo", b"no quirk named"), ("no_choices", b"in the gemini format")]
)
def test_a_quirk_that_cannot_be_sent_is_explained(fake, name, cause):
    fake.script = lambda _: Answer(quirk=name)
    with post(fake, "gemini") as response:
        assert cause in response.read()
    assert response.status == 400
