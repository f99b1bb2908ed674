"""The odd responses that real providers send, by name.

They follow SDKs, documentation and users' reports. None was captured from a provider.

A script sends one as `Answer(quirk=NAME)`, and any other field that it sets replaces the quirk's
own value. Errors can be sent in any format. A completion asked for in a format that lacks it gets
a 400 that says so.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import get_args

from gin_eval.fake_provider.behaviour import Answer, Body, WireFormat

_ANY_FORMAT: tuple[WireFormat, ...] = get_args(WireFormat)
_TICKS_PER_DOLLAR = 10**10
_OWN_KEY_FEE = 0.05


@dataclass(frozen=True)
class Quirk:
    provider: str
    source: str
    answer: Answer
    formats: tuple[WireFormat, ...] = _ANY_FORMAT
    edit: Callable[[Body], None] | None = None
    """Changes the completion that `answer` gives."""

    def apply_to(self, planted: Answer) -> Answer:
        """Whatever the script set outranks the quirk's own value."""
        changes = {}
        for field in fields(Answer):
            if getattr(planted, field.name) != field.default:
                changes[field.name] = getattr(planted, field.name)
        return replace(self.answer, **changes)


def problem_with(name: str, wire_format: WireFormat) -> str | None:
    if name not in QUIRKS:
        return f"There is no quirk named {name!r}. The names are {', '.join(QUIRKS)}."
    if wire_format not in QUIRKS[name].formats:
        return f"The quirk {name!r} does not exist in the {wire_format} format."
    return None


def _error(status: int, message: str, retry_after: float | None = None, **more: object) -> Answer:
    body = {"error": {"message": message, **more}}
    return Answer(status=status, body=body, retry_after=retry_after)


def _no_choices(body: Body) -> None:
    body["choices"] = []


def _no_content(body: Body) -> None:
    del body["candidates"][0]["content"]


def _prompt_blocked(body: Body) -> None:
    del body["candidates"]
    body["promptFeedback"] = {"blockReason": "PROHIBITED_CONTENT"}


def _network_error(body: Body) -> None:
    body["choices"][0]["native_finish_reason"] = "network_error"


def _error_in_choice(body: Body) -> None:
    body["choices"][0]["error"] = {"code": 502, "message": "The upstream provider disconnected."}


def _content_parts(body: Body) -> None:
    message = body["choices"][0]["message"]
    if message["content"]:
        message["content"] = [{"type": "text", "text": message["content"]}]


def _answer_in_reasoning(body: Body) -> None:
    message = body["choices"][0]["message"]
    message |= {"content": None, "reasoning_content": message["content"]}


def _reasoning_outside_completion(body: Body) -> None:
    usage = body["usage"]
    usage["completion_tokens"] -= usage["completion_tokens_details"]["reasoning_tokens"]


def _reasoning_only_in_total(body: Body) -> None:
    _reasoning_outside_completion(body)
    del body["usage"]["completion_tokens_details"]


def _cost_in_ticks(body: Body) -> None:
    body["usage"]["cost_in_usd_ticks"] = round(body["usage"].pop("cost") * _TICKS_PER_DOLLAR)


def _own_key(body: Body) -> None:
    """The call's whole cost is split into OpenRouter's fee and the provider's charge."""
    usage = body["usage"]
    upstream = usage["cost"] / (1 + _OWN_KEY_FEE)
    usage |= {"cost": usage["cost"] - upstream, "is_byok": True}
    usage["cost_details"] = {"upstream_inference_cost": upstream}


_ERRORS = {
    "invalid_prompt": Quirk(
        "OpenAI",
        "openai/codex issue 7250",
        _error(
            400,
            "Invalid prompt: your prompt was flagged as potentially violating our usage policy.",
            type="invalid_request_error",
            code="invalid_prompt",
        ),
    ),
    "token_cap": Quirk(
        "OpenAI",
        "users' reports",
        _error(
            400,
            "Could not finish the message because max_tokens or model output limit was reached.",
            type="invalid_request_error",
            code=None,
        ),
    ),
    "resource_unavailable": Quirk(
        "OpenAI",
        "its guide to flex processing",
        _error(429, "Resource Unavailable", code="resource_unavailable"),
    ),
    "in_flight_budget_exhausted": Quirk(
        "OpenRouter",
        "macanderson/stella issue 4380",
        _error(
            402,
            "This request would exceed your available credits given your current in-flight "
            "requests. Retry after in-flight requests settle, or add credits.",
            retry_after=1,
            code=402,
            metadata={"reason": "in_flight_budget_exhausted"},
        ),
    ),
    "raw_error": Quirk(
        "OpenRouter",
        "its reference of errors",
        _error(
            400,
            "Provider returned error",
            code=400,
            metadata={
                "provider_name": "Example",
                "raw": '{"error": {"message": "temperature is not supported by this model"}}',
            },
        ),
    ),
    "moderation": Quirk(
        "OpenRouter",
        "its reference of errors",
        _error(
            403,
            'This model requires moderation. Your input was flagged for "violence".',
            code=403,
            metadata={"reasons": ["violence"], "flagged_input": "knock"},
        ),
    ),
    "flex_capacity": Quirk(
        "Groq",
        "its guide to flex processing",
        _error(498, "Flex tier capacity exceeded.", code="capacity_exceeded"),
    ),
    "try_again_in_minutes": Quirk(
        "Groq",
        "users' reports",
        _error(
            429,
            "Rate limit reached on tokens per day (TPD). Please try again in 7m12s.",
            type="tokens",
            code="rate_limit_exceeded",
        ),
    ),
    "model_error": Quirk(
        "Bedrock",
        "ModelErrorException in botocore",
        Answer(status=424, body={"message": "The model met an error while processing."}),
    ),
    "schema_limit": Quirk(
        "Anthropic",
        "users' reports",
        Answer("Grammar compilation rate limit exceeded. You can try again later.", status=400),
    ),
    "proxy_forbidden": Quirk(
        "A proxy",
        "Squid's error page",
        Answer(status=403, body="<html><body>Access Denied. Generated by squid</body></html>"),
    ),
}

# Each of these is an HTTP 200 with usage, and is billed.
_COMPLETIONS = {
    "malformed_function_call": Quirk(
        "Gemini",
        "FinishReason in its SDK",
        Answer("", "MALFORMED_FUNCTION_CALL", reasoning_tokens=200),
        ("gemini",),
        _no_content,
    ),
    "malformed_response": Quirk(
        "Gemini",
        "FinishReason in its SDK",
        Answer("", "MALFORMED_RESPONSE", reasoning_tokens=200),
        ("gemini",),
        _no_content,
    ),
    "finish_other": Quirk(
        "Gemini",
        "FinishReason in its SDK",
        Answer("", "OTHER", reasoning_tokens=200),
        ("gemini",),
        _no_content,
    ),
    "prompt_blocked": Quirk(
        "Gemini", "BlockedReason in its SDK", Answer(""), ("gemini",), _prompt_blocked
    ),
    "only_reasoning": Quirk(
        "OpenAI", "Response in its SDK", Answer("", reasoning_tokens=200), ("responses",)
    ),
    "no_choices": Quirk("Gateways", "users' reports", Answer(), ("openai",), _no_choices),
    "empty_stop": Quirk("Gemini, OpenRouter", "earendil-works/pi issue 8511", Answer("")),
    "network_error": Quirk(
        "OpenRouter", "ahmadrosid/nakama issue 1189", Answer(""), ("openai",), _network_error
    ),
    "error_in_choice": Quirk(
        "OpenRouter", "its API reference", Answer('{"ty'), ("openai",), _error_in_choice
    ),
    "content_parts": Quirk("Mistral", "users' reports", Answer(), ("openai",), _content_parts),
    "answer_in_reasoning": Quirk(
        "vLLM, llama.cpp", "users' reports", Answer(), ("openai",), _answer_in_reasoning
    ),
    "server_token_limit": Quirk(
        "Local servers", "users' reports", Answer("", "length", reasoning_tokens=3700)
    ),
    "reasoning_outside_completion": Quirk(
        "xAI",
        "LiteLLM's source",
        Answer(reasoning_tokens=2000),
        ("openai",),
        _reasoning_outside_completion,
    ),
    "reasoning_only_in_total": Quirk(
        "Gemini behind openai/",
        "users' reports",
        Answer(reasoning_tokens=2000),
        ("openai",),
        _reasoning_only_in_total,
    ),
    "cost_in_ticks": Quirk(
        "xAI", "LiteLLM's source", Answer(cost_usd=0.01), ("openai", "responses"), _cost_in_ticks
    ),
    "own_key": Quirk(
        "OpenRouter", "its guide to usage accounting", Answer(cost_usd=0.01), ("openai",), _own_key
    ),
}

QUIRKS = _ERRORS | _COMPLETIONS
