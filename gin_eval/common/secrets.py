"""Keeping credentials out of everything that is stored or shown."""

import json
import os
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote, unquote_plus

from gin_eval.common.naming import digest

HIDDEN = "[hidden]"
# Anything shorter may be part of an ordinary word, so it is hidden only where it stands alone.
SHORTEST_SECRET = 8
_PLACEHOLDER = re.compile(
    r".{0,2}|none|null|empty|dummy|fake|unused|n/a|key|test|true|false|yes|off|ollama|local|bearer",
    re.IGNORECASE,
)

_SECRET_NAME = re.compile(
    r"(?:^|[_-])(?:key|token|auth|signature|sig|jwt|bearer|cookies?)$"
    r"|(?:api|access|auth|secret|private|service|session|bearer|refresh)[_-]?(?:key|token)s?$"
    r"|(?:secret|password|passwd|passphrase|credential|authorization)s?$"
    r"|(?:api_?key|access_key|secret|password)_(?:id|value|list|\d+)$"
)
# In a request's body these name pieces of text, not credentials.
_VOCABULARY = re.compile(r"(?:eos|bos|pad|stop|unk|sep|start|end)_token$|cache_key$")
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_KEY = re.compile(
    r"(?:sk|xai|gsk|pplx|nvapi|csk|ghp|xox[bp])[-_][\w-]{12,}|hf_[A-Za-z0-9]{20,}|AIza[\w-]{20,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}|ya29\.[\w.-]+|eyJ[\w-]{8,}\.[\w-]+\.[\w-]+|Bearer [\w.~+/=-]{8,}"
)
_DIGESTED = re.compile(r"\[hidden(?:-[0-9a-f]{16})?\]")
_USER_INFO = re.compile(r"^((?:[^/@]*//)?)([^/?#]*)@")
_SECRET_SHAPES = re.compile(
    r"""
      (?<![\w-]) [\w-]{2,40} (?:\*{3,}[\w*-]*)              # half-masked: sk-ab****wxyz
    | \*{4,} [\w-]+
    | \b (?:sk|xai|gsk|hf)[-_][\w-]* \.{3} [\w-]+
    | \b (?:sk|xai|gsk|hf|pplx|nvapi|csk)[-_][\w-]{12,}
    | \b AIza[\w-]{20,} | \b (?:AKIA|ASIA)[A-Z0-9]{16} | \b ya29\.[\w.-]+
    | \b eyJ[\w-]{8,}\.[\w-]+\.[\w-]+
    | (?<=Bearer\ ) [\w.~+/=-]{8,}
    | (?<=[?&]key=) [\w.%-]+
    | (?<=://) [^/\s@"]+ (?=@)
    | \b (?:org[-_]|proj_) [A-Za-z0-9]{8,} | (?<=project_number:) \d+ | (?<=projects/) \d+
    | \b [0-9a-f]{8} (?:-[0-9a-f]{4}){3} -[0-9a-f]{12} \b   # Anthropic's and xAI's account ids
    """,
    re.VERBOSE,
)


def hide(text: str, secrets: Iterable[str]) -> str:
    """Remove the known secrets, also as JSON or a URL would spell them, and nothing else.

    One that is a short word or number is left, since a reply may well hold it by chance.
    """
    return _hide(text, [secret for secret in worth_hiding(secrets) if _is_distinct(secret)])


def hide_in(value: Any, secrets: Iterable[str]) -> Any:
    """`hide` for each text in a JSON value."""
    if isinstance(value, dict):
        return {hide(key, secrets): hide_in(item, secrets) for key, item in value.items()}
    if isinstance(value, list):
        return [hide_in(item, secrets) for item in value]
    return hide(value, secrets) if isinstance(value, str) else value


def hide_all(text: str, secrets: Iterable[str]) -> str:
    """As `hide`, with the short words too, for text that no player or reader of moves is given."""
    return _hide(text, worth_hiding(secrets))


def _hide(text: str, secrets: Iterable[str]) -> str:
    # The longest go first, or a secret that holds a shorter one would be left half shown.
    for secret in sorted(secrets, key=lambda value: (-len(value), value)):
        for spelling in _spellings(secret):
            if len(secret) >= SHORTEST_SECRET:
                text = text.replace(spelling, HIDDEN)
            elif spelling in text:
                alone = rf"(?:(?<![^\W_])|(?<=\\[nrt])){re.escape(spelling)}(?![^\W_])"
                text = re.sub(alone, HIDDEN, text)
    return text


def _is_distinct(secret: str) -> bool:
    return len(secret) >= SHORTEST_SECRET or (len(secret) >= 5 and _mixes_digits_in(secret))


def _mixes_digits_in(text: str) -> bool:
    return any(map(str.isdigit, text)) and any(map(str.isalpha, text))


@lru_cache(maxsize=256)
def _spellings(secret: str) -> tuple[str, ...]:
    """Each once. Most keys have only one, and every prompt is searched for each."""
    return tuple(dict.fromkeys((secret, json.dumps(secret)[1:-1], quote(secret, safe=""))))


def scrub(text: str, secrets: Iterable[str] = ()) -> str:
    """For error text: remove the known secrets and whatever looks like a key or an account id."""
    return _SECRET_SHAPES.sub(HIDDEN, hide_all(text, secrets))


def worth_hiding(values: Iterable[str]) -> frozenset[str]:
    """Without the placeholders that are given to a server which needs no key."""
    return frozenset(v for v in map(str.strip, values) if not _PLACEHOLDER.fullmatch(v))


def snake_case(name: str) -> str:
    return _WORD_BREAK.sub("_", name).lower()


@lru_cache(maxsize=4096)  # Each live call asks about every variable in the environment.
def is_secret_name(name: str) -> bool:
    words = snake_case(name)
    is_secret = _SECRET_NAME.search(words) or _SECRET_NAME.search(name.lower())
    return bool(is_secret) and not _VOCABULARY.search(words)


def looks_like_a_key(text: str) -> bool:
    return bool(_KEY.fullmatch(text))


def is_opaque(text: str) -> bool:
    """It may be a token: a part of it is neither a word, a version nor a date."""
    if _DIGESTED.fullmatch(text):
        return False
    pieces = re.findall(r"[A-Za-z0-9]+", text)
    if len(pieces) > 1 and {"secret", "token"} & set(map(str.lower, pieces)) and text[0].isalnum():
        return True
    for piece in pieces:
        is_word = piece.isalpha() and len(_WORD_BREAK.findall(piece)) <= len(piece) // 5
        if len(piece) > (23 if is_word else 8 if piece.isdigit() else 7):
            return True
    return False


def environment_secrets() -> frozenset[str]:
    """The values of variables named like OPENAI_API_KEY or HF_TOKEN."""
    found = []
    for name in filter(is_secret_name, os.environ):
        value = os.environ[name].strip()
        # A short word in SORT_KEY or USE_AUTH is a setting.
        if _is_distinct(value) or name.upper().endswith(("API_KEY", "TOKEN", "SECRET", "PASSWORD")):
            found.append(value)
    return worth_hiding(found)


def url_without_secrets(url: str) -> str:
    """The address as written, less any `user:password@` and any key in its path or query."""
    return _split_url(url)[0]


def secrets_in_url(url: str) -> frozenset[str]:
    found = []
    for secret in _split_url(url)[1]:
        found += [secret, unquote(secret), unquote_plus(secret)]
    return worth_hiding(found) - {HIDDEN}


def _split_url(url: str) -> tuple[str, list[str]]:
    found = []
    user_info = _USER_INFO.match(url)
    if user_info:
        user, _, password = user_info[2].partition(":")
        found += [password, user] if is_opaque(user) else [password or user]
    address, _, query = _USER_INFO.sub(r"\1", url).partition("?")
    is_prose = any(map(str.isspace, url))

    def shown(part: str) -> str:
        if is_prose or not (looks_like_a_key(part) or is_opaque(part)):
            return part
        found.append(part)
        # It may instead name a deployment, so a change to it must make another player.
        return HIDDEN if looks_like_a_key(part) else f"[hidden-{digest(part)}]"

    steps = address.split("/")
    start = 3 if "://" in address else 1
    address = "/".join(steps[:start] + [shown(step) for step in steps[start:]])
    kept = []
    for part in query.split("&"):
        name, equals, value = part.partition("=")
        if is_secret_name(name):
            found.append(value)
        else:
            kept.append(f"{name}={shown(value)}" if equals else shown(name))
    query = "&".join(kept)
    return (f"{address}?{query}" if query else address), found
