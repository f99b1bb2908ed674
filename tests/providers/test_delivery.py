"""How a call is sent and waited for: streams, flex, caching, keys and routes."""

import asyncio
import json
import warnings

import pytest
from aiohttp import web

from gin_eval.cassettes.calls import ModelRequest, Reading
from gin_eval.cli import check
from gin_eval.fake_provider import Answer
from gin_eval.players.registry import player_spec
from gin_eval.providers import client
from gin_eval.providers.config import LlmConfig
from gin_eval.providers.endpoint import Endpoint, Limits
from gin_eval.providers.faults import ProviderError
from gin_eval.providers.reply import Shape
from gin_eval.providers.streams import stream_format
from gin_eval.runner.attempt import Attempt, attempt
from tests.project import model
from tests.providers.calls import KEY, MESSAGES, MODELS, served_by
from tests.providers.test_meaning import PRICE

each_stream = pytest.mark.parametrize("name", [*MODELS.values(), "openai/responses/gpt-5.2"])
TOOL = Shape("tool", {"type": "object", "properties": {"move": {"enum": ["left", "right"]}}})
LIMIT = 0.25


def endpoint(config):
    return Endpoint("Model", "Model", config, None, Limits())


@pytest.fixture
def timed(run, fake):
    """An attempt under a short limit. Only the game's own request gets the planted answer."""

    def timed(answer, config):
        run(client.complete(served_by(fake, config.model), MESSAGES, None))  # Warms the route up.
        fake.script = lambda request: answer if request.prompt != client.PROBE_PROMPT else None
        request = ModelRequest("0", endpoint(config), MESSAGES, LIMIT * 1000, lambda *_: Reading())
        result = Attempt()
        run(attempt(request, result, lambda: 0, lambda: True))
        return result

    return timed


def refusal(run, config):
    with pytest.raises(ProviderError) as caught:
        run(client.complete(config, MESSAGES, None))
    return caught.value


@each_stream
def test_a_streamed_reply_equals_the_whole_one(run, fake, name):
    cases = [
        (Answer("One ♥\u2028two\n\nthree", reasoning_tokens=7, cached_tokens=2), None),
        (Answer("Cut sh", finish_reason="length"), None),
        (Answer('{"move": "left"}'), TOOL),
    ]
    for answer, shape in cases:
        fake.script = lambda _, answer=answer: answer
        whole, streamed = (
            run(client.complete(served_by(fake, name, stream=stream), MESSAGES, None, shape))
            for stream in (False, True)
        )
        assert [request.stream for request in fake.requests[-2:]] == [False, True]
        assert streamed == whole and whole.text == answer.text and whole.tokens.output
    fake.script = lambda _: Answer("After thought", thinking=0.02)
    reply = run(client.complete(served_by(fake, name, stream=True), MESSAGES, None))
    assert reply.text == "After thought"


@each_stream
def test_a_stream_that_ends_early_is_the_providers_fault(run, fake, timed, name):
    config = served_by(fake, name, stream=True, api_key=KEY)
    [interaction] = timed(Answer("Several words of a reply"), config).interactions
    assert KEY not in json.dumps(interaction)
    events = interaction["response"]["body"]["string"].replace("\r", "").split("\n\n")
    fake.script = lambda _: Answer(body="\n\n".join(events[:1]) + "\n\n")
    assert refusal(run, config).kind == "server"


@pytest.mark.parametrize(
    "last", ['{"type": "error", "error": {"message": "Overloaded"}}', '{"type": "content_bl']
)
def test_an_error_or_damage_in_a_stream_keeps_its_usage(last):
    start = '{"type": "message_start", "message": {"usage": {"input_tokens": 9}}}'
    end = '{"type": "message_delta", "delta": {"stop_reason": "end_turn"}}'
    stream = "".join(f"data: {event}\n\n" for event in (start, last, end))
    body = stream_format("/v1/messages").whole_body(stream)
    assert body["error"] and body["usage"] == {"input_tokens": 9}


@each_stream
def test_a_stream_still_thinking_is_the_models_timeout(fake, timed, name):
    result = timed(Answer(thinking=30), served_by(fake, name, stream=True))
    assert (result.reply, result.fault, result.charged_seconds) == (None, None, LIMIT)
    assert all(request.prompt != client.PROBE_PROMPT for request in fake.requests)


@pytest.mark.parametrize("stream", [False, True])
def test_a_body_that_stalls_is_the_providers_fault(fake, timed, stream):
    result = timed(Answer(fault="stall"), served_by(fake, stream=stream))
    assert "stalled" in result.fault.message and not result.fault.permanent
    assert result.charged_seconds == 0


def test_a_stream_that_only_pings_is_not_thinking(run, timed):
    async def only_ping(request):
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        await response.write(b'data: {"type": "message_start", "message": {}}\n\n')
        while True:
            await response.write(b'event: ping\ndata: {"type": "ping"}\n\n: waiting\n\n')
            await asyncio.sleep(0.02)

    app = web.Application()
    app.router.add_post("/v1/messages", only_ping)
    server = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01)
    run(server.setup())
    run(web.TCPSite(server, "127.0.0.1", 0).start())
    address = f"http://127.0.0.1:{server.addresses[0][1]}"
    try:
        result = timed(None, LlmConfig(model=MODELS["anthropic"], api_base=address, stream=True))
    finally:
        run(server.cleanup())
    assert "stalled" in result.fault.message


def test_a_provider_whose_streams_cannot_be_read_is_sent_nothing(run, fake):
    error = refusal(run, served_by(fake, "ollama_chat/small", stream=True))
    assert error.permanent and "`stream`" in error.message and not fake.requests


@pytest.mark.parametrize("delay", [LIMIT / 2, LIMIT * 2.5])
def test_the_wait_for_flex_is_not_charged(fake, timed, delay):
    result = timed(Answer(delay=delay), served_by(fake, service_tier="flex"))
    assert result.reply and result.charged_seconds == 0 and not result.queued
    assert fake.requests[-1].body["service_tier"] == "flex"


def test_flex_that_never_answers_is_the_providers_fault(fake, timed, monkeypatch):
    monkeypatch.setattr(client, "FLEX_QUEUE_SECONDS", 0)
    result = timed(Answer(delay=30), served_by(fake, service_tier="flex"))
    assert "flex" in result.fault.message and result.charged_seconds == 0


@pytest.mark.parametrize("name", MODELS.values())
def test_only_claude_is_asked_to_cache(run, fake, name):
    for caching in (None, True):
        run(client.complete(served_by(fake, name, prompt_caching=caching), MESSAGES, None))
    plain, asked = (request.body for request in fake.requests)
    assert "cache_control" in asked["system"][0] if "claude" in name else asked == plain


def test_a_key_may_end_in_a_line_break(run, fake, monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", f"{KEY}\n")
    for config in (served_by(fake, "groq/small"), served_by(fake, api_key=f"{KEY}\r\n")):
        run(client.complete(config, MESSAGES, PRICE))
    assert [request.key for request in fake.requests] == [KEY, KEY]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"api_key": "${MY_KEY}"}, "os.environ/MY_KEY"),
        ({"api_key": "$MY_KEY"}, "os.environ/MY_KEY"),
        ({"extra_headers": {"x-key": "${{ secrets.MY_KEY }}"}}, "os.environ/MY_KEY"),
        ({"api_key": f"{KEY}\n{KEY}"}, "line break"),
        ({"model": "ollama/small"}, "ollama_chat/small"),
        ({"model": "aiohttp_openai/small"}, "model: openai/small"),
    ],
)
def test_what_cannot_work_is_named_and_not_sent(run, fake, settings, named):
    error = refusal(run, served_by(fake, **settings))
    assert error.permanent and named in error.message and KEY not in error.message
    assert not fake.requests


def test_limits_are_shared_by_address_however_it_is_written():
    def key(**address):
        return endpoint(LlmConfig(model="openai/m", **address)).key

    first, second = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"
    assert key(api_base=first) == key(base_url=f"{first}/") != key(base_url=second)


def test_a_trial_sends_a_games_settings(fake):
    config = {"temperature": 0.5, "max_tokens": 999, "stream": True}
    spec = player_spec(model(fake.url, reply_format="tool", llm_config=config))
    [tried] = check.try_models(spec.endpoints())
    [sent] = fake.requests
    assert config.items() <= sent.body.items() and sent.tool
    assert json.loads(tried.outcome.text)["action"]["move"] in ("left", "right")


def test_no_library_warns_when_pytest_has_swapped_the_filters(run, fake):
    def swap_filters(_):
        warnings.simplefilter("always")
        return Answer(quirk="content_parts")

    async def call_and_log():
        await client.complete(served_by(fake), MESSAGES, None)
        await asyncio.sleep(0.05)

    fake.script = swap_filters
    with warnings.catch_warnings(record=True) as caught:
        run(call_and_log())
    assert [str(each.message) for each in caught if each.category is not ResourceWarning] == []
