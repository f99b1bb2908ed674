import asyncio
import subprocess
import sys
import traceback

import pytest

from gin_eval.fake_provider import Answer, Behaviour, FakeProvider
from gin_eval.providers import client
from gin_eval.providers.config import LlmConfig
from gin_eval.providers.faults import ProviderError
from gin_eval.providers.prices import Price, listed_price
from gin_eval.results.usage import Tokens
from tests.providers.calls import ACTIONS, KEY, MESSAGES, each_format, each_model, served_by


@pytest.fixture
def ask(run, fake):
    def ask(model="gpt-5.2", answer=None, price=None, **settings):
        fake.script = lambda request: answer
        return run(client.complete(served_by(fake, model, **settings), MESSAGES, price))

    return ask


def fault(call, *arguments, **settings):
    with pytest.raises(ProviderError) as caught:
        call(*arguments, **settings)
    return caught.value


def openai_body(message=None, finish_reason="stop", **fields):
    message = {"role": "assistant", **(message or {"content": "x"})}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return {"id": "1", "object": "chat.completion", "model": "m", "choices": [choice], **fields}


@each_model
def test_a_model_needs_only_an_address(ask, fake, model):
    reply = ask(model, temperature=1.0, max_tokens=16384)
    assert reply.text in ACTIONS
    assert (reply.finish_reason, reply.fake, reply.model) == ("stop", True, model.split("/")[-1])
    assert reply.tokens.input > reply.tokens.output > 0
    assert [request.messages for request in fake.requests] == [MESSAGES]


@each_model
def test_settings_for_reasoning_and_the_probe_without_them(ask, run, fake, model):
    settings = {"reasoning_effort": "high", "allowed_openai_params": ["reasoning_effort"]}
    if "claude" in model:
        settings = {"thinking": {"type": "enabled", "budget_tokens": 2048}}
    assert ask(model, max_tokens=4096, **settings).text in ACTIONS
    reply = run(client.probe(served_by(fake, model, max_tokens=4096, **settings), None))
    sent = fake.requests[-1]
    assert reply.text == "OK"
    assert sent.messages == [{"role": "user", "content": "Reply with OK."}]
    assert not any(word in str(sent.body) for word in ("2048", "4096", "high"))


def test_only_what_is_set_is_sent(ask, fake):
    ask("openai/local", top_k=5, extra_body={"min_p": 0.1})
    assert fake.requests[0].body == {
        "model": "local",
        "messages": MESSAGES,
        "top_k": 5,
        "min_p": 0.1,
    }


@each_format
def test_top_k_reaches_each_format(ask, fake, model):
    ask(model, top_k=37)
    assert "'top_k': 37" in str(fake.requests[0].body)


def test_cache_points_reach_anthropic(ask, fake):
    points = [{"location": "message", "role": "system"}]
    ask("claude-opus-4-6", cache_control_injection_points=points)
    assert "cache_control" in fake.requests[0].body["system"][0]


def test_the_address_may_come_from_the_providers_variable(run, fake, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_BASE", fake.url)
    assert run(client.complete(LlmConfig(model="claude-opus-4-6"), MESSAGES, None)).fake


@each_model
def test_a_provider_gets_its_own_key_and_no_other(ask, fake, monkeypatch, model):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ask(model)
    assert (fake.requests[0].key == KEY) == (model == "gpt-5.2")


@each_format
@pytest.mark.parametrize("reason", ["length", "content_filter"])
def test_finish_reasons(ask, model, reason):
    assert ask(model, Answer("So", reason)).finish_reason == reason


@each_format
def test_an_empty_reply_is_the_models_own(ask, model):
    reply = ask(model, Answer("", reasoning_tokens=5))
    assert (reply.text or "", reply.finish_reason) == ("", "stop")


def test_the_token_cap_as_an_error_is_a_reply(ask):
    said = "Could not finish the message because max_tokens or model output limit was reached."
    assert ask(answer=Answer(said, status=400)).finish_reason == "length"


@each_model
@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (Answer(status=429, retry_after=7), "rate_limit"),
        (Answer(status=500), "server"),
        (Answer(status=404), "unknown_model"),
        (Answer(status=422), "bad_request"),
        (Answer(fault="drop"), "connection"),
        (Answer(fault="cut_off"), "connection"),
        (Answer(body={}), "server"),
        (Answer(body={"choices": [], "candidates": [], "content": []}), "server"),
        (Answer(body="<html>Welcome</html>"), "server"),
        (Answer("", finish_reason="error"), "server"),
        (Answer(body={"error": {"code": 429, "message": "Slow down"}}), "rate_limit"),
    ],
)
def test_a_fault_is_classified_after_one_attempt(ask, fake, model, answer, kind):
    error = fault(ask, model, answer)
    assert (error.kind, error.retry_after, len(fake.requests)) == (kind, answer.retry_after, 1)


def test_a_stopped_server_is_a_connection_fault(ask, fake):
    fake.stop()
    error = fault(ask, "claude-opus-4-6")
    assert error.kind == "connection"
    assert "127.0.0.1" in str(error) and "ssl" not in str(error)


def test_faults_found_before_sending(ask, fake):
    assert fault(ask, "no-such-family").kind == "unknown_model"
    assert "UNSET_KEY" in str(fault(ask, api_key="os.environ/UNSET_KEY"))
    refused = fault(ask, "claude-opus-4-6", presence_penalty=1)
    assert refused.kind == "bad_request"
    assert "presence_penalty" in str(refused) and "drop_params" not in str(refused)
    assert fake.requests == []


@each_format
def test_an_echoed_key_is_nowhere(run, model, capfd, caplog):
    caplog.set_level("DEBUG")
    with FakeProvider(behaviour=Behaviour(key="another-key")) as fake:
        error = fault(run, client.complete(served_by(fake, model, api_key=KEY), MESSAGES, None))
    assert fake.requests[0].key == KEY
    assert (error.kind, error.permanent, error.__context__) == ("bad_key", True, None)
    assert KEY not in "".join(traceback.format_exception(error)) + caplog.text
    assert capfd.readouterr() == ("", "")


@each_format
def test_text_is_storable(ask, model):
    assert ask(model, Answer(f"a\ud83d {KEY} 🂡"), api_key=KEY).text == "a\ufffd [hidden] 🂡"


def test_cost_follows_the_users_price_or_else_the_providers(ask):
    usage = {
        "prompt_tokens": 1000,
        "completion_tokens": 100,
        "total_tokens": 1100,
        "prompt_tokens_details": {"cached_tokens": 400},
        "completion_tokens_details": {"reasoning_tokens": 60},
    }
    answer = Answer(body=openai_body(usage=usage))
    listed = ask(answer=answer)
    assert listed.tokens == Tokens(input=1000, output=100, cached=400, reasoning=60)
    assert listed.cost_usd == pytest.approx((600 * 1.75 + 400 * 0.175 + 100 * 14) / 1e6)
    own = ask(answer=answer, price=Price(input_per_million=1, output_per_million=2))
    assert own.cost_usd == pytest.approx(1200 / 1e6)
    assert own.price == {"input_per_million": 1, "output_per_million": 2}


def test_writing_to_anthropics_cache_costs_more(ask):
    body = {
        "id": "1",
        "model": "claude-opus-4-6-20260101",
        "content": [{"type": "text", "text": "x"}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 10, "output_tokens": 2, "cache_creation_input_tokens": 1000},
    }
    reply = ask("claude-opus-4-6", Answer(body=body))
    assert reply.cost_usd == pytest.approx((10 * 5 + 1000 * 6.25 + 2 * 25) / 1e6)
    assert reply.model == "claude-opus-4-6-20260101"


def test_an_unknown_cost_is_never_zero(ask):
    assert listed_price(LlmConfig(model="openai/local")) is None
    assert listed_price(LlmConfig(model="claude-opus-4-6")).output_per_million == 25
    assert ask("openai/local").cost_usd is None
    assert ask(answer=Answer(body=openai_body())).cost_usd is None


@each_format
def test_a_call_can_be_cancelled(run, fake, model):
    fake.script = lambda request: Answer(delay=60)
    with pytest.raises(TimeoutError):
        run(asyncio.wait_for(client.complete(served_by(fake, model), MESSAGES, None), 0.1))


def test_calls_do_not_queue_for_a_connection(run, fake):
    count = 110  # aiohttp allows 100 by default.

    async def fill():
        config = served_by(fake, "claude-opus-4-6")
        calls = asyncio.gather(*(client.complete(config, MESSAGES, None) for _ in range(count)))
        async with asyncio.timeout(30):
            while fake.stats()["in_flight"] < count:
                await asyncio.sleep(0.05)
        calls.cancel()
        await asyncio.gather(calls, return_exceptions=True)

    fake.script = lambda request: Answer(delay=60)
    run(fill())
    assert fake.stats()["peak_in_flight"] == count


def test_close_leaves_no_task_and_calls_work_after_it(ask, run):
    async def tasks_after_closing():
        await client.complete(served_by(fake), MESSAGES, None)
        await client.close()
        return asyncio.all_tasks() - {asyncio.current_task()}

    with FakeProvider() as fake:
        assert run(tasks_after_closing()) == set()
    assert ask().text in ACTIONS


@pytest.mark.parametrize(
    ("settings", "missing"),
    [
        ({"model": "claude-opus-4-6"}, ["ANTHROPIC_API_KEY"]),
        ({"model": "xai/grok"}, ["XAI_API_KEY"]),
        ({"model": "groq/llama"}, ["GROQ_API_KEY"]),
        ({"model": "gpt-5.2", "api_base": "https://api.openai.com/v1"}, ["OPENAI_API_KEY"]),
        ({"model": "openai/m", "api_base": "http://127.0.0.1:1/v1"}, []),
        ({"model": "gpt-5.2", "api_key": KEY}, []),
        ({"model": "gpt-5.2", "api_key": "os.environ/UNSET_KEY"}, ["UNSET_KEY"]),
    ],
)
def test_missing_variables(settings, missing):
    assert client.missing_variables(LlmConfig(**settings)) == missing


def test_plain_questions_import_nothing_slow():
    program = """
import sys
from gin_eval.cassettes import traffic
from gin_eval.providers import client, config
client.litellm_version()
client.missing_variables(config.LlmConfig(model="claude-opus-4-6"))
sys.exit(bool({"litellm", "vcr", "aiohttp", "httpx"} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
