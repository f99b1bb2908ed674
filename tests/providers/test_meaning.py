"""What each kind of response means and costs, read through the real LiteLLM."""

import math
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from gin_eval.fake_provider import Answer
from gin_eval.providers import billing, client
from gin_eval.providers.config import LlmConfig
from gin_eval.providers.faults import ProviderError
from gin_eval.providers.prices import Price
from gin_eval.results.usage import Tokens
from tests.providers.calls import MESSAGES, served_by

PRICE = Price(input_per_million=1e6, output_per_million=2e6, cached_input_per_million=1e5)
"""A dollar for each token read, and two for each written."""
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
NO_OUTPUT = {"prompt_tokens": 100, "completion_tokens": 0, "total_tokens": 100}
PAPER = '{"move": "paper"}'
OPENAI, ROUTER, GEMINI = "openai/m", "openrouter/a/m", "gemini/g"
RESPONSES, CLAUDE = "openai/responses/gpt-5.2", "claude-opus-4-6"


def chat(content=PAPER, finish_reason="stop", usage=USAGE, message=None, choice=None, **fields):
    message = {"role": "assistant", "content": content, **(message or {})}
    choices = [{"index": 0, "message": message, "finish_reason": finish_reason, **(choice or {})}]
    body = {"id": "1", "object": "chat.completion", "model": "m", "choices": choices}
    return body | {"usage": usage} | fields


def gemini(finish_reason, **usage):
    usage = {"promptTokenCount": 100, "thoughtsTokenCount": 10, "totalTokenCount": 110, **usage}
    return {"candidates": [{"finishReason": finish_reason}], "usageMetadata": usage}


def only_reasoning(**fields):
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": "gpt-5.2",
        "output": [{"type": "reasoning", "id": "rs_1", "summary": []}],
        "usage": {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110},
        **fields,
    }


def claude(**usage):
    usage = {"input_tokens": 100, "output_tokens": 10, **usage}
    content = [{"type": "text", "text": PAPER}]
    return {"id": "1", "model": "m", "content": content, "stop_reason": "end_turn", "usage": usage}


@pytest.fixture
def send(run, fake):
    """Gives the reply or the fault, and the dollars that were metered."""

    async def metered(config, price):
        with billing.meter() as bills:
            try:
                outcome = await client.complete(config, MESSAGES, price)
            except ProviderError as fault:
                outcome = fault
        return outcome, [bill.usd for bill in bills]

    def send(model, body, status=200, price=PRICE, **settings):
        fake.script = lambda request: Answer(body=body, status=status)
        return run(metered(served_by(fake, model, **settings), price))

    return send


@pytest.mark.parametrize(
    ("model", "body", "kind", "dollars"),
    [
        (GEMINI, gemini("OTHER"), "server", 120),
        (GEMINI, gemini("MALFORMED_RESPONSE"), "server", 120),
        (GEMINI, gemini("STOP", thoughtsTokenCount=0), "server", 100),
        (RESPONSES, only_reasoning(status="completed"), "server", 120),
        (OPENAI, chat(choices=[]), "server", 120),
        (ROUTER, chat("", usage=NO_OUTPUT), "server", 100),
        (ROUTER, chat("", choice={"native_finish_reason": "network_error"}), "server", 120),
        (ROUTER, chat("half", choice={"error": {"code": 502, "message": "x"}}), "server", 120),
        (OPENAI, chat("half", choice={"error": {"code": 429, "message": "x"}}), "rate_limit", 120),
        (OPENAI, chat(None, message={"reasoning_content": PAPER}), "reasoning_only", 120),
        (
            GEMINI,
            {"promptFeedback": {"blockReason": "OTHER"}, "usageMetadata": {"promptTokenCount": 7}},
            "blocked_prompt",
            7,
        ),
        (
            RESPONSES,
            only_reasoning(status="failed", error={"code": "invalid_prompt", "message": "x"}),
            "blocked_prompt",
            120,
        ),
    ],
)
def test_a_fault_inside_a_success_is_retried_and_billed(send, model, body, kind, dollars):
    fault, bills = send(model, body)
    assert (fault.kind, fault.permanent, bills) == (kind, False, [pytest.approx(dollars)])


@pytest.mark.parametrize(
    ("model", "body", "finish_reason", "text"),
    [
        (GEMINI, gemini("MALFORMED_FUNCTION_CALL"), "malformed_function_call", ""),
        (
            ROUTER,
            chat("", "error", choice={"native_finish_reason": "MALFORMED_FUNCTION_CALL"}),
            "malformed_function_call",
            "",
        ),
        (
            RESPONSES,
            only_reasoning(status="incomplete", incomplete_details={"reason": "max_output_tokens"}),
            "length",
            "",
        ),
        (OPENAI, chat(None, "length", message={"reasoning_content": PAPER}), "length", ""),
        (OPENAI, chat(""), "stop", ""),
        (OPENAI, chat("invalid_prompt"), "stop", "invalid_prompt"),
        (
            OPENAI,
            chat(
                [
                    {"type": "reasoning", "text": "Rock?"},
                    {"type": "text", "text": PAPER[:5]},
                    {"type": "text", "text": PAPER[5:]},
                ]
            ),
            "stop",
            PAPER,
        ),
    ],
)
def test_the_models_own_doing_is_a_reply(send, model, body, finish_reason, text):
    reply, bills = send(model, body)
    assert (reply.finish_reason, reply.text or "") == (finish_reason, text)
    assert bills == [reply.cost_usd] == [pytest.approx(120)]


def test_a_blocked_prompt_is_free_and_no_reply(send):
    error = {"code": "invalid_prompt", "message": "flagged as violating our usage policy"}
    fault, bills = send(OPENAI, {"error": error}, status=400)
    assert (fault.kind, fault.permanent, bills) == ("blocked_prompt", False, [])


def test_a_tool_call_that_groq_could_not_read_is_the_models_mistake(send):
    error = {"code": "tool_use_failed", "message": "x", "failed_generation": "<function"}
    reply, _ = send("groq/m", {"error": error}, status=400)
    assert reply.finish_reason == "malformed_function_call"


BYOK = {"cost": 0.5, "is_byok": True, "cost_details": {"upstream_inference_cost": 10}}
AN_HOUR = {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 40}


@pytest.mark.parametrize(
    ("model", "body", "dollars"),
    [
        (CLAUDE, claude(cache_creation_input_tokens=40, cache_read_input_tokens=30), 173),
        (CLAUDE, claude(cache_creation_input_tokens=40, cache_creation=AN_HOUR), 200),
        (OPENAI, chat(service_tier="flex"), 60),
        (OPENAI, chat(service_tier="priority"), 240),
        (OPENAI, chat(service_tier="flex", x_groq={}), 120),
        (GEMINI, gemini("MAX_TOKENS", trafficType="ON_DEMAND_FLEX"), 60),
        (ROUTER, chat(usage=USAGE | {"cost": 0.25}), 0.25),
        (ROUTER, chat(usage=USAGE | {"cost": 0}), 0),
        (ROUTER, chat(usage=USAGE | BYOK), 10.5),
        ("xai/m", chat(usage=USAGE | {"cost_in_usd_ticks": 3 * 10**9}), 0.3),
        (OPENAI, chat(usage=USAGE | {"cost": -1}), 120),
    ],
)
def test_the_cost_with_a_price_of_ones_own(send, model, body, dollars):
    assert send(model, body)[1] == [pytest.approx(dollars)]


@pytest.mark.parametrize(("served", "factor"), [("flex", 0.5), ("default", 1)])
@pytest.mark.parametrize("price", [None, Price(input_per_million=1.75, output_per_million=14)])
def test_the_tier_that_answered_sets_the_cost(send, served, factor, price):
    body = chat(service_tier=served, model="gpt-5.2")
    _, bills = send("gpt-5.2", body, price=price, service_tier="flex")
    assert bills == [pytest.approx(factor * (100 * 1.75 + 10 * 14) / 1e6)]


@pytest.mark.parametrize(
    ("model", "tier", "factor"),
    [
        ("gpt-5.5", "priority", 2.5),
        ("gpt-4.1", "priority", 1.75),
        ("gpt-6.2-astra", "ultrafast", 3),
    ],
)
@pytest.mark.parametrize("price", [None, PRICE])
def test_a_tier_costs_its_models_own_multiple(send, model, tier, factor, price):
    dollars = []
    for served in ("default", tier):
        body = chat(service_tier=served, model=model)
        dollars += send(model, body, price=price, service_tier=tier)[1]
    assert dollars[1] == pytest.approx(factor * dollars[0])


@pytest.mark.parametrize("model", [OPENAI, "xai/m"])
@pytest.mark.parametrize(
    "counts",
    [
        {"total_tokens": 2110},
        {"total_tokens": 2110, "completion_tokens_details": {"reasoning_tokens": 2000}},
        {"completion_tokens_details": {"reasoning_tokens": 2000}},
    ],
)
def test_reasoning_outside_the_completion_is_output(send, model, counts):
    reply, bills = send(model, chat(usage=USAGE | counts))
    assert reply.tokens == Tokens(input=100, output=2010, reasoning=2000)
    assert bills == [pytest.approx(100 + 2 * 2010)]


@pytest.mark.parametrize("odd", [None, 7, "x", [], [None], {"a": 1}, math.inf])
def test_odd_values_give_a_reply_or_a_fault_and_one_bill(send, odd):
    for body in (chat(odd), chat(usage=odd), chat(choices=odd), chat(message={"tool_calls": odd})):
        outcome, bills = send(OPENAI, body)
        assert len(bills) == 1
        assert isinstance(outcome, ProviderError) or outcome.text in (None, "", "x", PAPER)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_refuses_is_named(run, scheme):
    class Refusing(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            self.send_error(403)

        do_CONNECT = do_POST

    async def call(url):
        try:
            await client.complete(LlmConfig(model=OPENAI, api_base=url), MESSAGES, None)
        finally:
            await client.close()

    with HTTPServer(("127.0.0.1", 0), Refusing) as proxy, pytest.MonkeyPatch.context() as patch:
        Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        address = f"127.0.0.1:{proxy.server_port}"
        for name in ("no_proxy", "NO_PROXY", f"{scheme}_proxy"):
            patch.delenv(name, raising=False)
        patch.setenv(f"{scheme.upper()}_PROXY", f"http://{address}")
        with pytest.raises(ProviderError) as caught:
            run(call(f"{scheme}://{address}/v1"))
        proxy.shutdown()
    assert caught.value.kind == "proxy", caught.value


@pytest.mark.parametrize(
    ("model", "body", "settings", "dollars"),
    [
        (OPENAI, chat(), {"service_tier": "priority"}, 240),
        (OPENAI, chat(), {"service_tier": "flex"}, 120),
        (OPENAI, chat(service_tier="default"), {"service_tier": "priority"}, 120),
        ("claude-opus-5-5", claude(), {"extra_body": {"speed": "fast"}}, 240),
        ("anthropic/unlisted", claude(), {"extra_body": {"inference_geo": "us"}}, 132),
    ],
)
def test_a_dearer_tier_that_was_asked_for_is_counted(send, model, body, settings, dollars):
    assert send(model, body, **settings)[1] == [pytest.approx(dollars)]
