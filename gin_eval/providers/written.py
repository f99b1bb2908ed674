"""A model gets the settings as they were written, or is not called.

LiteLLM drops or replaces some settings without a word, differently for each provider and release.
So the request itself is checked, just before it leaves.
"""

import json
from collections.abc import Mapping
from typing import Any

from gin_eval.common.json_values import at, flattened, texts_in
from gin_eval.providers.routes import Route

# How the address of a request to a model ends. Others sign in, or fill a cache.
MODEL_PATHS = (
    "/chat/completions",
    "/responses",
    "/messages",
    ":generateContent",
    ":rawPredict",
    "/converse",
    "/invoke",
    "/chat",
)
# The parts of a request that hold the prompt and the reply's shape, and no settings.
_PROMPT_KEYS = ("messages", "contents", "input", "system", "tools", "response_format")
# Providers name these in many ways, so each is looked for by its value.
_NUMBERS = (
    "temperature",
    "top_p",
    "top_k",
    "seed",
    "presence_penalty",
    "frequency_penalty",
    "max_tokens",
    "max_completion_tokens",
    "thinking.budget_tokens",
)
# These leave the model's own distribution as it is, so nothing is lost with them.
_NEUTRAL = {"temperature": 1, "top_p": 1, "presence_penalty": 0, "frequency_penalty": 0}
# A setting and its value, then each key and value by which some provider is told of it.
_MODES = (
    ("thinking.type", "adaptive", [("type", "adaptive")]),
    ("thinking.type", "disabled", [("type", "disabled"), ("thinkingBudget", 0)]),
    (
        "response_format.type",
        "json_object",
        [("type", "json_object"), ("response_mime_type", "application/json"), ("format", "json")],
    ),
)
_REPLY_COUNTS = ("n", "best_of", "candidateCount", "candidate_count")
_EFFORT_KEYS = ("effort", "reasoning_effort", "thinkingLevel")
_OLLAMA_OPTIONS = {
    "temperature": "temperature",
    "top_p": "top_p",
    "top_k": "top_k",
    "seed": "seed",
    "stop": "stop",
    "max_tokens": "num_predict",
    "max_completion_tokens": "num_predict",
}


def corrected(arguments: Mapping[str, Any], route: Route) -> dict[str, Any]:
    """LiteLLM's arguments, changed where that makes it send what was meant."""
    result = dict(arguments)
    # LiteLLM would ask Gemini for `priority`, which costs more. No tier leaves it to Gemini.
    if route.provider.startswith(("gemini", "vertex_ai")) and result.get("service_tier") == "auto":
        del result["service_tier"]
    own_options = at(result, "extra_body.options")
    if route.provider == "ollama_chat" and isinstance(own_options, dict):
        # These replace the options that LiteLLM makes, and are not added to them.
        options = {}
        for name, option in _OLLAMA_OPTIONS.items():
            if name in result:
                options[option] = result[name]
        result["extra_body"] = result["extra_body"] | {"options": options | own_options}
    return result


def change_in(body: Mapping[str, Any], arguments: Mapping[str, Any]) -> str | None:
    """How a request's body departs from the settings in `arguments`, if it does."""
    sent: list[tuple[str, Any]] = []
    for key, value in body.items():
        if key not in _PROMPT_KEYS:
            sent += flattened(key, value)
    for key, value in sent:
        if key in _REPLY_COUNTS and value not in (None, 1):
            return f"`{key}` is not allowed: each call takes one reply, and a budget expects one."
    name = _left_out(sent, arguments) or _changed_mode(body, arguments)
    if name:
        return (
            f"LiteLLM would not send `{name}` to this model as it is written, so nothing was sent."
        )
    effort = arguments.get("reasoning_effort")
    return _changed_effort(sent, effort) if isinstance(effort, str) else None


def _left_out(sent: list[tuple[str, Any]], arguments: Mapping[str, Any]) -> str | None:
    numbers = [value for _, value in sent if type(value) in (int, float)]
    for name in _NUMBERS:
        number = at(arguments, name)
        if number is None or number == _NEUTRAL.get(name):
            continue
        if number not in numbers:
            return name
        numbers.remove(number)  # One value cannot stand for two settings.
    values = [value for _, value in sent]
    for word in texts_in(arguments.get("stop")):
        if word not in values:
            return "stop"
    keys = [key for key, _ in sent]
    for key, value in (arguments.get("extra_body") or {}).items():
        if value is not None and key not in (*keys, *_PROMPT_KEYS):
            return f"extra_body.{key}"
    return None


def _changed_mode(body: Mapping[str, Any], arguments: Mapping[str, Any]) -> str | None:
    for name, value, forms in _MODES:
        if at(arguments, name) != value:
            continue
        sent = flattened("", dict(body))
        if not any(form in sent for form in forms):
            return name
    if arguments.get("safety_settings") and not {"safety_settings", "safetySettings"} & set(body):
        return "safety_settings"
    return None


def _changed_effort(sent: list[tuple[str, Any]], effort: str) -> str | None:
    """A budget of tokens may stand for an effort, since some models take nothing else."""
    start = f"LiteLLM would send `reasoning_effort: {effort}` to this model as"
    is_sent = effort in ("none", "default")  # Sending nothing can mean either.
    for key, value in sent:
        if key in (*_EFFORT_KEYS, "think") and isinstance(value, str) and value.lower() != effort:
            return f"{start} `{value}`. Write that, or another effort that the model has."
        if key == "think" and isinstance(value, bool) and (value or effort != "none"):
            return (
                f"{start} `think: {json.dumps(value)}`. It has no levels, so set `think` in "
                "`extra_body` instead."
            )
        if any(word in key.lower() for word in ("think", "reason", "effort")):
            is_sent = True
    return None if is_sent else "LiteLLM would not send `reasoning_effort` to this model."
