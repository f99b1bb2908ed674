"""A provider's faults, which are never the model's, and how each provider words them."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any, cast, get_args

from gin_eval.common.json_values import at, parsed
from gin_eval.common.secrets import scrub
from gin_eval.providers.signs import ERRORS, Kind, meaning_of

LONGEST_MESSAGE = 300
_LONGEST_BODY = 20_000
_TEMPORARY = (
    "rate_limit",
    "server",
    "connection",
    "blocked_prompt",
    "blocked_reply",
    "reasoning_only",
)

_ADVICE: dict[Kind, str] = {
    "rate_limit": "Run again later, give the player `limits`, or ask for a higher allowance.",
    "server": "Check the provider's status page or the server's log, and run again later.",
    "connection": "Check the network and `api_base`, and that the server is running.",
    "blocked_prompt": (
        "The provider's filter stopped the prompt before the model saw it. That often passes: "
        "run again later, or reach the model through another provider."
    ),
    "blocked_reply": (
        "The provider's filter withheld the reply, which can happen with a harmless prompt. If it "
        "repeats, reword `prompts` (asking for the reasoning in the reply can set it off), or "
        "reach the model through another provider."
    ),
    "reasoning_only": (
        "The server puts the whole answer in `reasoning_content`. Correct its reasoning parser or "
        "chat template, or turn the parser off."
    ),
    "proxy": (
        "A proxy or firewall refused the call. Check HTTP_PROXY and HTTPS_PROXY, or add the "
        "model's host to NO_PROXY."
    ),
    "bad_key": "Check the API key, and that its account may use this model.",
    "no_credit": "Add credit, raise the account's limit or wait for its quota, and run again.",
    "unknown_model": (
        "Check `model` and `api_base`. A server of your own takes a prefix, as in openai/my-model."
    ),
    "bad_request": "Correct or remove the `llm_config` setting that was refused.",
    "context_length": "Lower `max_tokens` or `history_level`, or serve a longer context.",
    "reply_format": (
        "The provider does not take this `reply_format` with this model and these settings. "
        "Try the other of json_schema and tool, or remove the key."
    ),
}


class ProviderError(Exception):
    """A call that gave no finished reply. The message is one short line, free of secrets."""

    def __init__(self, kind: Kind, message: str, retry_after: float | None = None) -> None:
        super().__init__(kind, message, retry_after)
        self.kind = kind
        self.message = message
        self.retry_after = retry_after
        """The seconds that the provider asked us to wait."""

    def __str__(self) -> str:
        return self.message

    @property
    def permanent(self) -> bool:
        """Asking again will not help until the user acts."""
        return self.kind not in _TEMPORARY

    @property
    def advice(self) -> str:
        return _ADVICE[self.kind]


class CutShortError(ProviderError):
    """The provider ended a reply. What the model had written by then may still hold a move."""


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


# "You exceeded your current quota" is absent: Gemini says it of per-minute limits too.
_NO_CREDIT = _any_of(
    "insufficient_quota|billing_not_active|billing_hard_limit|credit_balance_exhausted",  # OpenAI
    "credit balance is too low|billing_error|your specified.{0,11}API usage limits",  # Anthropic
    "spend(?:ing)?[ _](?:limit|cap)|usage_limit_exceeded",
    r"credits are depleted|quota_?Id\W+\w*PerDay|limit: 0\b|enable billing",  # Gemini
    "insufficient[ _](?:balance|credits|funds)",  # DeepSeek, OpenRouter
    "used all available credits|doesn't have any credits",  # xAI
)
_BAD_KEY = _any_of("API_KEY_INVALID|API key (?:not valid|expired)|(?:incorrect|invalid) API key")
_UNKNOWN_MODEL = _any_of(
    r"model[ _]not[ _](?:found|exist)|\bmodel \S+ does not exist|(?:unknown|invalid) model",
    "not a valid model|LLM Provider NOT provided",
)
_CONTEXT_LENGTH = _any_of(
    "context[ _](?:length|window|size|limit)|prompt is too long|maximum prompt length",
    "input token count.{0,40}exceeds|ContextWindowExceeded",
)
_ABOUT_THE_SHAPE = _any_of(
    r"schema|grammar|\btools?\b|tool[ _]?(?:choice|use|call|config)|function[ _]?(?:call|declar)",
    "(?:response|output)[ _]format|structured output|json mode|response[ _]?mime",
)
# llama.cpp refuses with an HTTP 500.
_SHAPE_UNSUPPORTED = _any_of("Unsupported param: tool|requires --jinja|schema conversion failed")
_DURATION = r"(\d{1,12}(?:\.\d+)?) ?(ms|milli|h|m|s)[a-z]*"
_WAIT_IN_BODY = _any_of(rf"(?:retryDelay\W+|(?:try again|retry) (?:in|after) )((?:{_DURATION} ?)+)")
_SECONDS_IN = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}


def classify(
    status: int, body: str, headers: Mapping[str, str], secrets: Iterable[str]
) -> ProviderError:
    """Read an HTTP error. The status alone misleads: an empty account is a 400, 402, 403 or 429."""
    message = one_line(f"HTTP {status}: {message_in(body)}", secrets)
    kind = kind_of(status, body)
    # Providers refuse in JSON. A page, or nothing at all, comes from something on the way.
    if status == 403 and not isinstance(parsed(body), dict | list) and not _BAD_KEY.search(body):
        kind = "proxy"
    return ProviderError(kind, message, _retry_after(headers, body))


def kind_of(status: int, body: str) -> Kind:
    meaning = meaning_of(f"{status} {' '.join(body.split())}", ERRORS)
    if meaning in get_args(Kind):
        return cast(Kind, meaning)
    if not 400 <= status < 500 or status in (408, 409, 425, 499):
        return "server"
    if status == 402 or _NO_CREDIT.search(body):
        return "no_credit"
    if status == 429:
        # One request above the whole per-minute allowance never gets through.
        return "bad_request" if "Request too large for" in body else "rate_limit"
    if status == 401 or _BAD_KEY.search(body):
        return "bad_key"
    if status == 413 or _CONTEXT_LENGTH.search(body):
        return "context_length"
    if status == 404 or _UNKNOWN_MODEL.search(body):
        return "unknown_model"
    return "bad_key" if status == 403 else "bad_request"


def blaming_the_shape(fault: ProviderError) -> ProviderError:
    """The fault of a request that had a `reply_format`, renamed if that is what was refused."""
    refused = fault.kind in ("bad_request", "unknown_model")
    if (_ABOUT_THE_SHAPE if refused else _SHAPE_UNSUPPORTED).search(fault.message):
        return ProviderError("reply_format", fault.message)
    return fault


def one_line(text: str, secrets: Iterable[str]) -> str:
    """Scrubbed before it is shortened, so that no part of a key survives the cut."""
    scrubbed = scrub(text, secrets)[:_LONGEST_BODY]
    line = " ".join("".join(c if c.isprintable() else " " for c in scrubbed).split())
    return line if len(line) <= LONGEST_MESSAGE else line[: LONGEST_MESSAGE - 3] + "..."


def message_in(body: str) -> str:
    """An error's own words, and those of the model's host if a gateway passes them on."""
    error = parsed(body)
    said = _words_in(error) or body
    raw = at(error, "error.metadata.raw")
    if raw:
        text = raw if isinstance(raw, str) else json.dumps(raw)
        return f"{said}: {_words_in(parsed(text)) or text}"
    return said


def _words_in(found: Any) -> str | None:
    for key in ("error", "message"):
        if isinstance(found, dict):
            found = found.get(key, found)
    return found if isinstance(found, str) else None


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        value = headers.get(name, "").strip()
        if re.fullmatch(r"\d{1,12}(?:\.\d+)?", value):
            return float(value) / per_second
    date = parsedate_tz(headers.get("retry-after", ""))
    if date:
        return max(0.0, mktime_tz(date) - time.time())
    wait = _WAIT_IN_BODY.search(body)
    if wait:
        parts = re.findall(_DURATION, wait[1].lower())
        return sum(float(number) * _SECONDS_IN[unit] for number, unit in parts)
    return None
