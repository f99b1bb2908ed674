"""Telling the secrets among free-form settings from the settings that decide how a player plays."""

import os
import re
from collections.abc import Callable
from typing import Any

from gin_eval.common.json_values import texts_in
from gin_eval.common.naming import digest
from gin_eval.common.secrets import (
    HIDDEN,
    is_opaque,
    is_secret_name,
    looks_like_a_key,
    secrets_in_url,
    snake_case,
    url_without_secrets,
)

ENVIRONMENT_PREFIX = "os.environ/"
# These say where a model is reached and on whose account, which may move while it stays the same.
_COUNTED_BY_NAME = ("api_base", "base_url", "vertex_project", "user", "safety_identifier")
# `sort_key: deadwood` is a setting. Left out of the identity, a change to it would go unnoticed.
_PLAIN_SETTING = re.compile(
    r"(?!.*(?:api|access|auth|secret|private|service|session|client|bearer|refresh|licen[sc]e))"
    r"[\w-]*(?:key|token): [a-z_ ]{1,16}",
    re.IGNORECASE,
)
_SEVERAL = re.compile(r"(?:^|_)(?:keys|tokens)$")
_SHOWN_VALUE = re.compile(r"[\w .,+-]{1,32}")


def peek(value: str) -> str:
    """The value of the variable that `os.environ/X` names, or empty. Other text stays as it is."""
    if value.startswith(ENVIRONMENT_PREFIX):
        return os.environ.get(value.removeprefix(ENVIRONMENT_PREFIX), "").strip()
    return value


def counted_value(written: str) -> str:
    """What stands in an identity for `os.environ/X`. That is itself if X is unset or a secret."""
    value = peek(written)
    if not value or not is_counted_variable(written) or looks_like_a_key(value):
        return written
    if _SHOWN_VALUE.fullmatch(value) and not is_opaque(value):
        return value
    # It may be private, so it counts without being stored.
    return f"[value {digest(url_without_secrets(value) if '://' in value else value)}]"


def is_counted_variable(written: str) -> bool:
    name = written.removeprefix(ENVIRONMENT_PREFIX)
    return name != written and not is_secret_name(name)


def with_variables(config: dict[str, Any], value_of: Callable[[str], str]) -> dict[str, Any]:
    """An `llm_config` in which each variable that counts by its value is replaced."""

    def replaced(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: replaced(item) for key, item in value.items()}
        if isinstance(value, list):
            return [replaced(item) for item in value]
        return value_of(value) if isinstance(value, str) and is_counted_variable(value) else value

    return {k: v if k in _COUNTED_BY_NAME else replaced(v) for k, v in config.items()}


def config_without_secrets(config: dict[str, Any], found: set[str]) -> dict[str, Any]:
    """An `llm_config`, less the secrets in its addresses and nested settings."""
    kept = {}
    for key, value in config.items():
        if key in ("api_base", "base_url") and isinstance(value, str):
            found |= secrets_in_url(peek(value))
            is_variable = value.startswith(ENVIRONMENT_PREFIX)
            kept[key] = value if is_variable else url_without_secrets(value)
        elif isinstance(value, dict | list):
            kept[key] = _without_secrets(value, found, in_request=True)
        else:
            kept[key] = value
    return kept


def options_without_secrets(options: Any, found: set[str]) -> Any:
    """An agent's options, less its keys and passwords. Those are added to `found`."""
    return _without_secrets(options, found, in_request=False)


def _without_secrets(value: Any, found: set[str], *, in_request: bool, under: str = "") -> Any:
    if isinstance(value, str):
        return _text_without_secrets(value, found)
    if isinstance(value, list):
        return [_without_secrets(item, found, in_request=in_request) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, item in value.items():
        is_schema = in_request and under == "properties" and isinstance(item, dict)
        if not is_schema and _is_secret(str(key), item, in_request):
            for text in texts_in(item):
                found.update(_forms_of(peek(text)))
        else:
            kept[key] = _without_secrets(item, found, in_request=in_request, under=str(key))
    return kept


def _is_secret(name: str, value: Any, in_request: bool) -> bool:
    if not is_secret_name(name):
        # `stop_tokens` and `sort_keys` are settings, so the values decide.
        return bool(_SEVERAL.search(snake_case(name))) and any(map(is_opaque, texts_in(value)))
    if not isinstance(value, str):
        return isinstance(value, dict | list)
    # In a request, `key`, `x_key` and `x_token` have never counted, whatever their value.
    if in_request and re.search(r"(?:^|[_-])(?:key|token)$", name, re.IGNORECASE):
        return True
    return not _PLAIN_SETTING.fullmatch(f"{name}: {value}")


def _text_without_secrets(text: str, found: set[str]) -> str:
    value = peek(text)
    is_variable = text.startswith(ENVIRONMENT_PREFIX)
    if looks_like_a_key(value) or (is_variable and not is_counted_variable(text)):
        found.update(_forms_of(value))
        return text if is_variable else HIDDEN
    if "://" in value:
        found |= secrets_in_url(value)
        return text if is_variable else url_without_secrets(text)
    if is_variable and is_opaque(value) and value.split() == [value]:
        found.add(value)  # It counts, by its digest, but it may be a key under an unusual name.
    return text


def _forms_of(secret: str) -> list[str]:
    return [secret, secret.removeprefix("Bearer ").removeprefix("Basic ")]
