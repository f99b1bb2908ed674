import inspect
import json

import pytest
from pydantic import ValidationError

from gin_eval.common.errors import GinEvalError
from gin_eval.providers.config import LlmConfig, from_environment
from gin_eval.providers.library import litellm
from gin_eval.providers.prices import tier_factor
from tests.providers.calls import KEY


def test_every_key_is_one_that_litellm_takes():
    module = litellm()
    known = {*inspect.signature(module.acompletion).parameters, *module.all_litellm_params}
    known |= module.types.router.GenericLiteLLMParams.model_fields.keys()
    # LiteLLM hands these on to the provider's own code.
    passed_on = {"top_k", "safety_settings", "extra_body", "aws_profile_name"}
    read_by_hooks = {"cache_control_injection_points"}
    assert LlmConfig.model_fields.keys() - known <= passed_on | read_by_hooks | {"prompt_caching"}


@pytest.mark.parametrize("key", ["messages", "n", "timeout", "drop_params", "caching"])
def test_a_refused_key_says_why(key):
    with pytest.raises(ValidationError, match=f"`{key}` is not allowed: ") as caught:
        LlmConfig(model="m", api_key=KEY, **{key: 1})
    assert [error["loc"] for error in caught.value.errors()] == [(key,)]
    assert KEY not in str(caught.value)


@pytest.mark.parametrize(
    "settings",
    [{"temprature": 1}, {"api_key": [KEY]}, {"api_base": f"u:{KEY}@h"}, {"extra_body": {"n": 2}}],
)
def test_bad_settings_are_refused_without_echo(settings):
    with pytest.raises(ValidationError) as caught:
        LlmConfig(model="m", **settings)
    assert KEY not in str(caught.value)


def test_credentials_are_secrets_and_no_part_of_behaviour():
    config = LlmConfig(
        model="m",
        api_key=f"{KEY}1",
        api_base=f"http://me:{KEY}2@127.0.0.1:8000/v1?key={KEY}3&v=2",
        extra_headers={"Authorization": f"Bearer {KEY}4"},
        extra_body={"api_key": f"{KEY}5", "eos_token": "<|im_end|>"},
    )
    assert config.behaviour() == {
        "model": "m",
        "api_base": "http://127.0.0.1:8000/v1?v=2",
        "extra_body": {"eos_token": "<|im_end|>"},
    }
    assert {f"{KEY}{n}" for n in range(1, 6)} <= config.secrets()
    assert KEY not in f"{config} {config!r} {config.model_dump_json()} {config.changed()}"


def test_equal_numbers_are_one_behaviour():
    def written(number):
        config = LlmConfig(model="m", temperature=number, extra_body={"min_p": number})
        return json.dumps(config.behaviour())

    assert written(1) == written(1.0) != written(0.5)


def test_variables_are_resolved_at_any_depth(monkeypatch):
    monkeypatch.setenv("WHERE", "http://127.0.0.1:1")
    monkeypatch.setenv("TEAM", KEY)
    config = LlmConfig(model="m", api_base="os.environ/WHERE", headers={"x": "os.environ/TEAM"})
    assert config.variables() == ["WHERE", "TEAM"]
    assert config.behaviour() == {"model": "m", "api_base": "os.environ/WHERE"}
    assert config.resolved()["headers"] == {"x": KEY}
    assert KEY in config.secrets() and "http://127.0.0.1:1" not in config.secrets()
    monkeypatch.setenv("TEAM", "")
    with pytest.raises(GinEvalError, match="TEAM"):
        from_environment("os.environ/TEAM")


def test_keys_in_the_environment_are_secrets_unless_short(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", KEY)
    secrets = LlmConfig(model="m", api_key="none").secrets()
    assert KEY in secrets and "none" not in secrets


@pytest.mark.parametrize(
    ("model", "tier", "factor"),
    [
        ("openai/m", None, 1),
        ("openai/m", "flex", 0.5),
        ("gemini/m", "priority", 1.8),
        ("groq/m", "flex", 1),
        ("gpt-5.2", "priority", 2),
        ("gpt-5.5", "priority", 2.5),
        ("openai/responses/gpt-5.5", "priority", 2.5),
        ("gpt-6.2-astra", "ultrafast", 3),
        ("gemini/m", "auto", 1),
    ],
)
def test_a_service_tier_scales_the_price(model, tier, factor):
    assert tier_factor(LlmConfig(model=model, service_tier=tier)) == factor
    assert tier_factor(LlmConfig(model=model, extra_body={"service_tier": tier})) == factor
