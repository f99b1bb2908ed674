"""Keeping credentials out of everything that is stored or shown."""

import json
import os
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import parse_qsl, quote, unquote

HIDDEN = "[hidden]"
# Anything shorter is a placeholder such as "none", and hiding it would garble ordinary text.
SHORTEST_SECRET = 8

_SECRET_NAME = re.compile(
    r"(?:^|[_-])(?:(?:api|access|secret)?key|(?:access|auth)?token|secret|password|passwd"
    r"|credentials?|authorization|auth|signature|sig)$",
    re.IGNORECASE,
)
# In a request's body these name pieces of text, not credentials.
_VOCABULARY = re.compile(r"(?:eos|bos|pad|stop|unk|sep|start|end)_token$|cache_key$")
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
    """Remove the known secrets, also as JSON or a URL would spell them, and nothing else."""
    # The longest go first, or a secret that holds a shorter one would be left half shown.
    for secret in sorted(long_enough(secrets), key=lambda value: (-len(value), value)):
        for spelling in _spellings(secret):
            text = text.replace(spelling, HIDDEN)
    return text


@lru_cache(maxsize=256)
def _spellings(secret: str) -> tuple[str, ...]:
    """Each once. Most keys have only one, and every prompt is searched for each."""
    return tuple(dict.fromkeys((secret, json.dumps(secret)[1:-1], quote(secret, safe=""))))


def scrub(text: str, secrets: Iterable[str] = ()) -> str:
    """For error text: remove the known secrets and whatever looks like a key or an account id."""
    return _SECRET_SHAPES.sub(HIDDEN, hide(text, secrets))


def long_enough(values: Iterable[str]) -> frozenset[str]:
    return frozenset(v for v in map(str.strip, values) if len(v) >= SHORTEST_SECRET)


@lru_cache(maxsize=4096)  # Each live call asks about every variable in the environment.
def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _VOCABULARY.search(name)


def environment_secrets() -> frozenset[str]:
    """The values of variables named like OPENAI_API_KEY or HF_TOKEN."""
    return long_enough(os.environ[name] for name in os.environ if is_secret_name(name))


def url_without_secrets(url: str) -> str:
    """The address as written, less any `user:password@` and any key in its query."""
    address, _, query = _USER_INFO.sub(r"\1", url).partition("?")
    kept = "&".join(part for part in query.split("&") if not is_secret_name(part.split("=")[0]))
    return f"{address}?{kept}" if kept else address


def secrets_in_url(url: str) -> frozenset[str]:
    found = [value for name, value in parse_qsl(url.partition("?")[2]) if is_secret_name(name)]
    if user_info := _USER_INFO.match(url):
        password = user_info[2].split(":", 1)[-1]
        found += [password, unquote(password)]
    return long_enough(found)
