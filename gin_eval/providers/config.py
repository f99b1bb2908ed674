"""`llm_config`: what an eval file may hand to LiteLLM."""

import re
from collections.abc import Iterator
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import (
    ConfigDict,
    Field,
    JsonValue,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_serializer,
    model_validator,
)
from pydantic_core import InitErrorDetails

from gin_eval.common.errors import GinEvalError
from gin_eval.common.secret_settings import ENVIRONMENT_PREFIX as ENVIRONMENT_PREFIX
from gin_eval.common.secret_settings import (
    config_without_secrets,
    counted_value,
    peek,
    with_variables,
)
from gin_eval.common.secrets import (
    SHORTEST_SECRET,
    environment_secrets,
    is_secret_name,
    worth_hiding,
)
from gin_eval.common.settings import Settings

_KEYS = (
    "api_key",
    "azure_ad_token",
    "aws_access_key_id",
    "aws_secret_access_key",
    "aws_session_token",
    "aws_profile_name",
    "vertex_credentials",
)
_HEADERS = ("extra_headers", "headers")
_CREDENTIALS = (*_KEYS, *_HEADERS, "organization")
_ADDRESSES = ("api_base", "base_url")

# How a call is delivered changes its price or its wait, and not its reply. So these settings are
# no part of a player's behaviour, and changing them buys no game again.
_OUR_OWN = ("stream", "prompt_caching")  # LiteLLM is not told of these.
_DELIVERY = (
    "service_tier",
    "prompt_cache_key",
    "prompt_cache_retention",
    "cache_control_injection_points",
    *_OUR_OWN,
)

# ${NAME}, ${{ secrets.NAME }} or $NAME, as a shell or a workflow would write a variable.
_SHELL_VARIABLE = re.compile(r"\$\{+ *(?:\w+[.:])?(\w+)[^}]*\}|(?:^| )\$([A-Z_][A-Z0-9_]*)$")

_REFUSED = {
    key: reason
    for keys, reason in {
        "messages": "the game writes the messages; use `prompts` to change them",
        "stream_options": "`stream: true` in `llm_config` sets all that a stream needs",
        "n best_of": "each decision takes one reply",
        "timeout request_timeout stream_timeout": "set time limits in `harness_config`",
        "num_retries max_retries retry_policy retry_strategy": (
            "a provider's faults are retried for you, and `harness_config.max_retries` "
            "sets a model's chances"
        ),
        "drop_params additional_drop_params modify_params": (
            "it would silently change the experiment; remove the parameter that the model refuses"
        ),
        "fallbacks context_window_fallback_dict model_list": (
            "another model would play under this one's name"
        ),
        "mock_response mock_tool_calls mock_timeout": (
            "made-up replies would pass for the model's; use `gin-eval fake-provider`"
        ),
        "caching cache": "equal prompts must be separate samples, and cassettes keep the replies",
        "tools tool_choice functions function_call parallel_tool_calls web_search_options": (
            "a model plays from the prompt alone; for an answer by tool, set `reply_format: tool`"
        ),
        "input_cost_per_token output_cost_per_token": "set the player's `price`",
    }.items()
    for key in keys.split()
}


class LlmConfig(Settings):
    """Only what is set is sent. Dumps and `repr` show `behaviour()`, so hold no credentials."""

    model_config = ConfigDict(hide_input_in_errors=True)

    model: str = Field(min_length=1)
    custom_llm_provider: str | None = None

    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, ge=0, le=1)
    top_k: int | None = None
    max_tokens: int | None = Field(default=None, gt=0)
    max_completion_tokens: int | None = Field(default=None, gt=0)
    stop: str | list[str] | None = None
    seed: int | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    logit_bias: dict[int, float] | None = None
    response_format: dict[str, JsonValue] | None = None
    safety_settings: list[dict[str, JsonValue]] | None = None

    reasoning_effort: (
        Literal["none", "minimal", "low", "medium", "high", "xhigh", "max", "default"] | None
    ) = None
    thinking: dict[str, JsonValue] | None = None
    verbosity: Literal["low", "medium", "high"] | None = None

    stream: bool | None = None
    prompt_caching: bool | None = None
    service_tier: str | None = None
    store: bool | None = None
    user: str | None = None
    safety_identifier: str | None = None
    prompt_cache_key: str | None = None
    prompt_cache_retention: str | None = None
    cache_control_injection_points: list[dict[str, JsonValue]] | None = None
    allowed_openai_params: list[str] | None = None
    extra_body: dict[str, JsonValue] | None = None

    api_base: str | None = None
    base_url: str | None = None
    api_version: str | None = None
    aws_region_name: str | None = None
    vertex_project: str | None = None
    vertex_location: str | None = None

    api_key: str | None = None
    organization: str | None = None
    azure_ad_token: str | None = None
    aws_access_key_id: str | None = None
    aws_secret_access_key: str | None = None
    aws_session_token: str | None = None
    aws_profile_name: str | None = None
    vertex_credentials: str | None = None
    extra_headers: dict[str, str] | None = None
    headers: dict[str, str] | None = None

    _model_variable: str | None = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _explain_refused_keys(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        refusals = [
            InitErrorDetails(
                type="value_error",
                loc=(key,),
                input=None,
                ctx={"error": ValueError(f"`{key}` is not allowed: {_REFUSED[key]}")},
            )
            for key in written
            if key in _REFUSED
        ]
        if refusals:
            raise ValidationError.from_exception_data(cls.__name__, refusals)
        return written

    @model_validator(mode="wrap")
    @classmethod
    def _note_the_models_variable(cls, written: Any, validate: Any) -> "LlmConfig":
        config: LlmConfig = validate(written)
        if isinstance(written, dict) and _is_variable(str(written.get("model"))):
            config._model_variable = written["model"].removeprefix(ENVIRONMENT_PREFIX)
        return config

    @field_validator("model")
    @classmethod
    def _count_by_value(cls, model: str) -> str:
        """Or another model could replay this one's recordings."""
        return by_value(model)

    @field_validator("extra_body")
    @classmethod
    def _keep_the_request_ours(cls, body: dict[str, JsonValue] | None) -> Any:
        if "stream" in (body or {}):
            raise ValueError("`stream` belongs in `llm_config` itself")
        for key in ("messages", "n"):
            if key in (body or {}):
                raise ValueError(f"`{key}` is not allowed: {_REFUSED[key]}")
        return body

    @field_validator(*_CREDENTIALS)
    @classmethod
    def _trim(cls, written: str | dict[str, str] | None) -> str | dict[str, str] | None:
        """A pasted key often ends in a line break, which no header may hold."""
        if isinstance(written, dict):
            return {name: value.strip() for name, value in written.items()}
        return written and written.strip()

    @field_validator(*_ADDRESSES)
    @classmethod
    def _check_address(cls, address: str | None) -> str | None:
        if address is None or address.startswith(ENVIRONMENT_PREFIX) or is_address(address):
            return address
        raise ValueError("write an address such as http://127.0.0.1:8000/v1, or os.environ/NAME")

    @model_serializer
    def behaviour(self) -> dict[str, Any]:
        """What is set, without credentials, headers or the way of delivery."""
        return with_variables(self._without_secrets(set()), counted_value)

    def counted_variables(self) -> list[str]:
        """Those that count by their value."""
        names = [self._model_variable] if self._model_variable else []

        def note(written: str) -> str:
            names.append(written.removeprefix(ENVIRONMENT_PREFIX))
            return written

        with_variables(self._without_secrets(set()), note)
        return names

    def unset_settings(self) -> list[str]:
        """The variables that count by their value and have none, so its recordings are unknown."""
        return [name for name in self.counted_variables() if not peek(ENVIRONMENT_PREFIX + name)]

    def _without_secrets(self, found: set[str]) -> dict[str, Any]:
        shown = {}
        for key, value in self._written().items():
            if key not in _CREDENTIALS and key not in _DELIVERY:
                shown[key] = _as_json(value, nested=False)
        return config_without_secrets(shown, found)

    def delivery(self) -> dict[str, Any]:
        """The settings that change how a call is delivered, and not its reply."""
        return {k: _as_json(v) for k, v in self._written().items() if k in _DELIVERY}

    @property
    def tier(self) -> str:
        """The service tier that is asked for, or an empty string. `extra_body` is sent last."""
        body = self.extra_body or {}
        tier = body.get("service_tier") or body.get("serviceTier") or self.service_tier
        return peek(tier).lower() if isinstance(tier, str) else ""

    @property
    def is_flex(self) -> bool:
        """Its calls wait in a queue, often for minutes, in return for a lower price."""
        return self.tier == "flex"

    def variables(self) -> list[str]:
        """The environment variables that `os.environ/X` values name."""
        names = []
        for _, value in _strings(self._written()):
            name = value.removeprefix(ENVIRONMENT_PREFIX)
            if _is_variable(value) and name not in names:
                names.append(name)
        return names

    def resolved(self) -> dict[str, Any]:
        """LiteLLM's arguments, credentials included."""
        return {k: _resolve(v) for k, v in self._written().items() if k not in _OUR_OWN}

    def unusable_credential(self) -> str | None:
        """Why a key or header cannot be sent. Only a live call asks, since a replay needs none."""
        for key in _CREDENTIALS:
            for _, text in _strings(getattr(self, key)):
                if found := _SHELL_VARIABLE.search(text):
                    return (
                        f"`{key}` names a variable as a shell does, which an eval file does not "
                        f"expand. Write {ENVIRONMENT_PREFIX}{found[1] or found[2]} as its value."
                    )
                # Vertex's credentials are a JSON file's text.
                if key != "vertex_credentials" and not peek(text).isprintable():
                    return f"`{key}` has a line break or another invisible character inside it."
        return None

    def secrets(self) -> frozenset[str]:
        """The values to hide. Unset variables are passed over."""
        found = set(environment_secrets())
        self._without_secrets(found)
        for key in _CREDENTIALS:
            for name, text in _strings(getattr(self, key), key):
                value = peek(text)
                # A short value of an ordinary header, such as a version, is no secret.
                if len(value) >= SHORTEST_SECRET or is_secret_name(name):
                    found |= {value, value.removeprefix("Bearer ").removeprefix("Basic ")}
        return worth_hiding(found)

    def address(self) -> str | None:
        return peek(self.api_base or self.base_url or "") or None

    def has_credentials(self) -> bool:
        headers = {**(self.headers or {}), **(self.extra_headers or {})}
        return any(getattr(self, key) for key in _KEYS) or any(map(is_secret_name, headers))

    def _written(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return list(self.behaviour().items())


def refused_keyword(keyword: str) -> str | None:
    """Why an agent may not give this to one call, if it may not."""
    if keyword in ("tools", "tool_choice", "parallel_tool_calls"):
        return None
    if keyword in ("model", "custom_llm_provider", *_CREDENTIALS, *_ADDRESSES, *_DELIVERY):
        return "set it in that model's `llm_config`"
    return _REFUSED.get(keyword)


def from_environment(value: str) -> str:
    """The value of the variable that `os.environ/X` names. Other text is returned as it is."""
    if not _is_variable(value):
        return value
    if found := peek(value):
        return found
    name = value.removeprefix(ENVIRONMENT_PREFIX)
    raise GinEvalError(f"The environment variable {name} is unset or empty. Set it and run again.")


def by_value(value: str) -> str:
    """`from_environment` for a validator, which resolves a setting as its file is read."""
    try:
        return from_environment(value)
    except GinEvalError as error:
        raise ValueError(str(error)) from None


def is_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _is_variable(value: str) -> bool:
    return value.startswith(ENVIRONMENT_PREFIX)


def _strings(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Every string inside, with the key that it stands under."""
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _strings(item, str(key))
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, name)


def _resolve(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _resolve(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_resolve(item) for item in value]
    return from_environment(value) if isinstance(value, str) else value


def _as_json(value: Any, nested: bool = True) -> Any:
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    # Nested numbers have no declared type to make 1 and 1.0 one spelling.
    return int(value) if nested and isinstance(value, float) and value.is_integer() else value
