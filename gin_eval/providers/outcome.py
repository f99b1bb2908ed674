"""What a call came to: the model's Reply or the provider's fault. Either way it is billed."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, cast, get_args

from gin_eval.common.json_values import at
from gin_eval.common.secrets import hide
from gin_eval.providers.billing import Bill, bill_for, charge
from gin_eval.providers.config import LlmConfig
from gin_eval.providers.faults import (
    CutShortError,
    ProviderError,
    classify,
    kind_of,
    message_in,
    one_line,
)
from gin_eval.providers.prices import Price
from gin_eval.providers.reply import Reply
from gin_eval.providers.signs import (
    ERROR_STATUSES,
    ERRORS,
    FILTER_FINISH_REASONS,
    ORDINARY_ENDS,
    OWN_FINISH_REASONS,
    Ending,
    Kind,
    meaning_of,
)
from gin_eval.providers.wire import PASSWORD_BESIDE_A_KEY, Exchange

FAKE_HEADER = "x-gin-eval-fake"

# aiohttp prints its TLS settings in every connection error, even for plain HTTP.
_TLS = re.compile(r" ssl:(<.*?>|\w+)")
# A status before any response has come is a proxy's refusal to open a tunnel.
_REFUSED_BY_PROXY = re.compile(r"40[37]\b")
# The most telling first: a gateway's `native_finish_reason` is what the model's own host said.
_FINISH_REASON_PATHS = (
    "choices.0.native_finish_reason",
    "choices.0.finish_reason",
    "candidates.0.finishReason",  # Gemini
    "stop_reason",  # Anthropic
    "stopReason",  # Bedrock
    "done_reason",  # Ollama
    "finish_reason",  # Cohere
    "incomplete_details.reason",  # OpenAI's Responses API
    "status",
)
_REFUSAL_PATHS = ("choices.0.message.refusal", "output.-1.content.0.refusal")
_REASONING_PATHS = (
    "choices.0.message.reasoning_content",
    "choices.0.message.reasoning",
    "message.thinking",  # Ollama
)

Diagnosis = ProviderError | Ending | None
"""Whose doing a response is: the provider's, the model's, or None for an ordinary reply."""


def read_response(
    response: Any, exchange: Exchange, price: Price | None, own_price: bool, config: LlmConfig
) -> Reply | ProviderError:
    """`response` is LiteLLM's reading of the exchange, or None if it made none."""
    if exchange.failed:  # LiteLLM makes up a response for some errors.
        response = None
    text, finish_reason = _answer(response, exchange.json())
    bill = bill_for(exchange, response, price, own_price, config, has_written=bool(text))
    if exchange.failed and not bill.itemised:
        # As with a timeout, one call without usage must not make a player's whole cost unknown.
        bill = replace(bill, usd=0.0)
    outcome = _outcome(response, exchange, text, finish_reason, bill, price, config.secrets())
    # Last, so that a response which is read again after an exception is billed once.
    if bill.itemised or isinstance(outcome, Reply):
        charge(bill)
    return outcome


def read_failure(
    error: Exception, exchange: Exchange, price: Price | None, config: LlmConfig
) -> Reply | ProviderError:
    if exchange.status is None and not exchange.broken:
        return _unsent(error, config.secrets())
    return read_response(None, exchange, price, True, config)


def _outcome(
    response: Any,
    exchange: Exchange,
    text: Any,
    finish_reason: str | None,
    bill: Bill,
    price: Price | None,
    secrets: frozenset[str],
) -> Reply | ProviderError:
    if exchange.broken:
        return _broken(exchange.broken, secrets)
    body, headers = exchange.json(), exchange.headers
    diagnosis: Diagnosis
    if exchange.status and exchange.status >= 300:
        diagnosis = diagnose_error(exchange.status, exchange.body, headers, secrets)
    else:
        diagnosis = diagnose_success(
            body, headers, secrets, has_text=bool(text), output_tokens=bill.tokens.output
        )
    fault_if_unplayable: ProviderError | None = None
    # Only LiteLLM knows where some other formats keep theirs.
    has_finish_reason = bool(finish_reasons_in(body)) or "choices" not in body
    if isinstance(diagnosis, CutShortError) and isinstance(text, str) and text.strip():
        # With this finish reason the text is read as unfinished.
        fault_if_unplayable, diagnosis = diagnosis, "content_filter"
    elif diagnosis is None and not has_finish_reason:
        fault_if_unplayable = unfinished(body, secrets)
    if isinstance(diagnosis, ProviderError):
        return diagnosis
    if not (diagnosis or finish_reason):
        return unfinished(body, secrets)
    return Reply(
        text=_clean(text, secrets),
        finish_reason=diagnosis or finish_reason,
        tokens=bill.tokens,
        model=_clean(body.get("model") or body.get("modelVersion"), secrets),
        fingerprint=_clean(body.get("system_fingerprint"), secrets),
        fake=FAKE_HEADER in headers,
        price=price.changed() if price else None,
        cost_usd=bill.usd,
        whole=_whole_message(response, body, text, secrets),
        fault_if_unplayable=fault_if_unplayable,
        has_finish_reason=has_finish_reason,
    )


def _whole_message(
    response: Any, body: dict[str, Any], text: Any, secrets: frozenset[str]
) -> dict[str, Any]:
    message = {"role": "assistant", "content": text}
    if response is not None and response.choices:
        message = response.choices[0].message.model_dump(exclude_none=True, warnings=False)
    details = at(body, "choices.0.message.reasoning_details")
    if details:
        # OpenRouter wants these back where it put them, and LiteLLM moves them.
        message.get("provider_specific_fields", {}).pop("reasoning_details", None)
        message["reasoning_details"] = details
    cleaned = _clean(json.dumps(message, default=str, ensure_ascii=False), secrets)
    return {"content": None, **json.loads(cleaned or "{}")}


def _answer(response: Any, body: dict[str, Any]) -> tuple[Any, str | None]:
    """The text and the finish reason. Without the second, there is no answer."""
    message = at(body, "choices.0.message")
    if response is not None and response.choices:
        choice = response.choices[0]
        calls = [call.function.arguments or "" for call in choice.message.tool_calls or ()]
        content, finish_reason = choice.message.content, choice.finish_reason
        if finish_reason == "content_filter" and not (content or calls):
            content, calls = _geminis_parts(body)
    elif isinstance(message, dict):
        # LiteLLM rejects some replies that are paid for and plain to read.
        calls = [at(call, "function.arguments") for call in _listed(message.get("tool_calls"))]
        content = message.get("content")
        finish_reason = str(at(body, "choices.0.finish_reason") or "stop")
    else:
        return None, None
    # A tool call's arguments are the answer, whatever was said beside them.
    if calls:
        return "\n".join(call for call in calls if isinstance(call, str)), finish_reason
    if isinstance(content, list):
        content = "".join(map(_text_of_part, content))
    return content, finish_reason


def _geminis_parts(body: dict[str, Any]) -> tuple[str | None, list[str]]:
    """The text and the calls' arguments. LiteLLM drops those that came before a filter's stop."""
    text, calls = "", []
    for part in _listed(at(body, "candidates.0.content.parts")):
        arguments = at(part, "functionCall.args")
        if arguments:
            calls.append(json.dumps(arguments))
        elif isinstance(at(part, "text"), str) and not part.get("thought"):
            text += part["text"]
    return text or None, calls


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _text_of_part(part: Any) -> str:
    """Nothing for a part that holds reasoning."""
    if at(part, "type") in ("text", "output_text"):
        part = part.get("text")
    return part if isinstance(part, str) else ""


def _broken(error: Exception, secrets: frozenset[str]) -> ProviderError:
    if PASSWORD_BESIDE_A_KEY in str(error):
        advice = "A password in `api_base` cannot be sent beside a key. Take it out of the address."
        return _fault("bad_request", advice, secrets)
    message = f"No complete answer ({type(error).__name__}): {_TLS.sub('', str(error))}"
    by_proxy = _REFUSED_BY_PROXY.match(str(error))
    return _fault("proxy" if by_proxy else "connection", message, secrets)


def _unsent(error: Exception, secrets: frozenset[str]) -> ProviderError:
    """No request left, so the fault lies in the settings or in signing in."""
    status = getattr(error, "status_code", None)
    kind = kind_of(status if status in (401, 403, 404, 408, 429) else 400, str(error))
    text = str(error).split("\nTraceback")[0]
    if "drop_params" in text:  # LiteLLM goes on to advise a setting that is not allowed here.
        text = text.split("To drop")[0]
    return _fault(kind, text or type(error).__name__, secrets)


def _clean(text: object, secrets: frozenset[str]) -> str | None:
    if not isinstance(text, str):
        return None
    # By way of UTF-16, so that each lone surrogate becomes U+FFFD.
    return hide(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), secrets)


def diagnose_error(
    status: int, body: str, headers: Mapping[str, str], secrets: Iterable[str]
) -> ProviderError | Ending:
    meaning = meaning_of(f"{status} {' '.join(body.split())}", ERRORS)
    if status < 500 and meaning in get_args(Ending):
        return cast(Ending, meaning)
    return classify(status, body, headers, secrets)


def diagnose_success(
    body: Mapping[str, Any],
    headers: Mapping[str, str],
    secrets: Iterable[str],
    *,
    has_text: bool,
    output_tokens: int,
) -> Diagnosis:
    """An HTTP 200 can hold a fault too."""
    reasons = finish_reasons_in(body)
    meanings = [OWN_FINISH_REASONS.get(reason.lower()) for reason in reasons]
    if "malformed_function_call" in meanings:
        return "malformed_function_call"
    error = body.get("error") or at(body, "choices.0.error")
    if error:
        return _diagnose_late_error(error, headers, secrets)
    blocked = at(body, "promptFeedback.blockReason")
    if blocked:
        return _fault("blocked_prompt", f"The prompt was blocked ({blocked}).", secrets)
    if "guardrail_intervened" in reasons and not output_tokens:
        return _fault("blocked_prompt", "A guardrail blocked the prompt.", secrets)
    if any(reason.lower() not in OWN_FINISH_REASONS for reason in reasons):
        return _cut_short(body, secrets)
    if any(at(body, path) for path in _REFUSAL_PATHS):
        return "content_filter"
    if not (has_text or reasons):
        return unfinished(body, secrets)
    has_reasoning = any(str(at(body, path) or "").strip() for path in _REASONING_PATHS)
    counts_nothing = at(body, "usage.completion_tokens") == 0 and not output_tokens
    if "length" in meanings and counts_nothing and not (has_text or has_reasoning):
        return _fault("server", "The reply was cut off before its first token.", secrets)
    for meaning in meanings:
        if meaning:
            return meaning
    if has_text or reasons[-1].lower() not in ORDINARY_ENDS:
        return None
    if has_reasoning:
        return _fault("reasoning_only", "The reply has reasoning, but no content.", secrets)
    if not output_tokens:  # A model that chooses to say nothing still writes its end token.
        return _fault("server", "The reply is empty, and has no output tokens.", secrets)
    return None


def finish_reasons_in(body: Mapping[str, Any]) -> list[str]:
    reasons: list[str] = []
    for path in _FINISH_REASON_PATHS:
        said = at(body, path)
        # The Responses API's `incomplete` adds nothing to the reason that comes with it.
        if said and not (said == "incomplete" and reasons):
            reasons.append(str(said))
    return reasons


def _cut_short(body: Mapping[str, Any], secrets: Iterable[str]) -> CutShortError:
    said = ", ".join(dict.fromkeys(finish_reasons_in(body)))
    kind: Kind = "blocked_reply" if FILTER_FINISH_REASONS.search(said) else "server"
    category = at(body, "stop_details.category")
    if category:  # Anthropic
        said += f"; category: {category}"
    message = f"The provider ended the reply (finish reason: {said})."
    return CutShortError(kind, one_line(message, secrets))


def unfinished(body: Mapping[str, Any], secrets: Iterable[str]) -> ProviderError:
    said = ", ".join(dict.fromkeys(finish_reasons_in(body))) or "none"
    message = f"The reply is not a finished completion (finish reason: {said})."
    return _fault("server", message, secrets)


def _diagnose_late_error(
    error: Any, headers: Mapping[str, str], secrets: Iterable[str]
) -> ProviderError | Ending:
    """Streams and gateways send HTTP 200 at once, and put a later failure in the body."""
    # The error alone, so that nothing which the model wrote is taken for a sign.
    text = json.dumps({"error": error})
    status = _status_of(error)
    if status:
        return diagnose_error(status, text, headers, secrets)
    meaning = meaning_of(text, ERRORS) or "server"
    if meaning in get_args(Ending):
        return cast(Ending, meaning)
    return _fault(cast(Kind, meaning), f"The reply broke off: {message_in(text)}", secrets)


def _status_of(error: Any) -> int | None:
    """The status that this error would have had, if it had come before the response began."""
    for key in ("code", "type"):
        code = str(at(error, key))
        if re.fullmatch("[45][0-9][0-9]", code):
            return int(code)
        if code in ERROR_STATUSES:
            return ERROR_STATUSES[code]
    return None


def _fault(kind: Kind, message: str, secrets: Iterable[str]) -> ProviderError:
    return ProviderError(kind, one_line(message, secrets))
