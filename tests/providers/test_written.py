"""A model gets the settings that were written, or no request at all."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from gin_eval.providers import client
from gin_eval.providers.config import LlmConfig
from gin_eval.providers.faults import ProviderError
from tests.providers.calls import MESSAGES, served_by

GEMINI = "gemini/gemini-3.1-pro-preview"
BUDGET = {"type": "enabled", "budget_tokens": 2000}
MODELS = [
    "gpt-5.2",
    "openai/responses/gpt-5.2",
    "claude-opus-4-6",
    "claude-haiku-4-5",
    GEMINI,
    "gemini/gemini-2.5-pro",
    "deepseek/deepseek-flash",
    "xai/grok-4.3",
    "openrouter/a/m",
]
BEHAVIOUR = [
    {"temperature": 0.3},
    {"top_p": 0.7},
    {"top_k": 7},
    {"max_tokens": 777},
    {"max_completion_tokens": 777},
    {"stop": "END"},
    {"seed": 7},
    {"presence_penalty": 0.3},
    {"frequency_penalty": 0.3},
    {"logit_bias": {7: 2.5}},
    {"response_format": {"type": "json_object"}},
    {"safety_settings": [{"category": "HARM_CATEGORY_HARASSMENT", "threshold": "BLOCK_NONE"}]},
    {"reasoning_effort": "high"},
    {"thinking": BUDGET},
    {"thinking": {"type": "adaptive"}},
    {"thinking": {"type": "disabled"}},
    {"verbosity": "low"},
    {"store": False},
]


@pytest.mark.parametrize(
    ("model", "settings", "named"),
    [
        (GEMINI, {"reasoning_effort": "none"}, "as `low`"),
        (GEMINI, {"reasoning_effort": "minimal"}, "as `low`"),
        (GEMINI, {"presence_penalty": 0.2}, "`presence_penalty`"),
        (GEMINI, {"thinking": BUDGET}, "`thinking.budget_tokens`"),
        ("gemini/gemini-2.5-pro", {"thinking": {"type": "disabled"}}, "`thinking.type`"),
        ("claude-haiku-4-5", {"thinking": {"type": "adaptive"}}, "`thinking.type`"),
        ("claude-opus-4-6", {"response_format": {"type": "json_object"}}, "`response_format.type`"),
        ("claude-opus-4-6", {"reasoning_effort": "minimal"}, "as `low`"),
        ("openrouter/a/m", {"reasoning_effort": "max"}, "as `xhigh`"),
        ("deepseek/deepseek-v3.2", {"thinking": BUDGET}, "`thinking.budget_tokens`"),
        ("openai/responses/gpt-5.2", {"top_k": 7}, "`top_k`"),
        ("openai/responses/gpt-5.2", {"extra_body": {"own": 1}}, "`extra_body.own`"),
        ("openai/m", {"temperature": 0, "extra_body": {"temperature": 0.5}}, "`temperature`"),
        (GEMINI, {"extra_body": {"generationConfig": {"candidateCount": 8}}}, "`candidateCount`"),
        ("ollama_chat/qwen3", {"reasoning_effort": "max"}, "`think: false`"),
    ],
)
def test_a_setting_that_would_be_changed_is_refused_unsent(run, fake, model, settings, named):
    with pytest.raises(ProviderError) as caught:
        run(client.complete(served_by(fake, model, **settings), MESSAGES, None))
    assert named in caught.value.message
    assert caught.value.permanent and not fake.requests


@pytest.mark.parametrize("model", MODELS)
def test_each_setting_changes_the_request_or_is_refused(run, fake, model):
    run(client.complete(served_by(fake, model), MESSAGES, None))
    for setting in BEHAVIOUR:
        with suppress(ProviderError):
            run(client.complete(served_by(fake, model, **setting), MESSAGES, None))
            assert fake.requests[-1].body != fake.requests[0].body, setting
    assert len(fake.requests) > 5


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("gemini/gemini-2.5-flash", {"thinking": {"type": "disabled", "budget_tokens": 0}}),
        ("claude-opus-4-6", {"thinking": {"type": "adaptive"}}),
        ("claude-opus-4-6", {"thinking": {"type": "disabled"}}),
        ("deepseek/deepseek-flash", {"thinking": {"type": "disabled"}}),
        ("gpt-5.2", {"response_format": {"type": "json_object"}}),
        ("openai/responses/gpt-5.2", {"response_format": {"type": "json_object"}}),
        (GEMINI, {"response_format": {"type": "json_object"}}),
    ],
)
def test_a_setting_in_the_providers_own_form_is_sent(run, fake, model, settings):
    assert run(client.complete(served_by(fake, model, **settings), MESSAGES, None)).text


def test_an_agents_keywords_are_checked_too(run, fake):
    config = served_by(fake, GEMINI, reasoning_effort="none")
    assert run(client.complete(config, MESSAGES, None, keywords={"reasoning_effort": "low"})).text
    with pytest.raises(ProviderError, match="minimal"):
        run(client.complete(config, MESSAGES, None, keywords={"reasoning_effort": "minimal"}))
    with pytest.raises(ProviderError, match="one reply"):
        run(client.complete(served_by(fake), MESSAGES, None, keywords={"extra_body": {"n": 8}}))


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("model", MODELS)
def test_usual_settings_pass(run, fake, model, stream):
    settings = {"temperature": 1.0, "reasoning_effort": "high", "max_tokens": 32768}
    config = served_by(fake, model, stream=stream, **settings)
    assert run(client.complete(config, MESSAGES, None)).text
    assert run(client.probe(config, None)).finish_reason


@pytest.mark.parametrize(("tier", "sent"), [("auto", None), ("priority", "priority")])
def test_gemini_is_asked_for_priority_only_if_that_is_written(run, fake, tier, sent):
    run(client.complete(served_by(fake, GEMINI, service_tier=tier), MESSAGES, None))
    assert fake.requests[0].body.get("serviceTier") == sent


def test_ollamas_own_options_are_added_to_the_others(run):
    chats = []

    class Ollama(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if self.path == "/api/chat":
                chats.append(body)
            self.send_error(500)

    with HTTPServer(("127.0.0.1", 0), Ollama) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        config = LlmConfig(
            model="ollama_chat/qwen3",
            api_base=f"http://127.0.0.1:{server.server_port}",
            temperature=0.3,
            max_tokens=77,
            extra_body={"options": {"num_ctx": 9}, "think": True},
        )
        with suppress(ProviderError):
            run(client.complete(config, MESSAGES, None))
        server.shutdown()
    assert chats[0]["options"] == {"temperature": 0.3, "num_predict": 77, "num_ctx": 9}
    assert chats[0]["think"] is True
