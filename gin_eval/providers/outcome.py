"""Turning what came back from a call into a Reply or a ProviderError, and billing it."""

import re
from dataclasses import replace
from typing import Any

from gin_eval.common.secrets import hide
from gin_eval.providers.billing import Bill, bill_for, charge
from gin_eval.providers.faults import ProviderError, kind_of, one_line
from gin_eval.providers.prices import Price
from gin_eval.providers.reply import Reply
from gin_eval.providers.usage import at
from gin_eval.providers.verdict import unfinished, verdict_on_error, verdict_on_success
from gin_eval.providers.wire import Exchange

FAKE_HEADER = "x-gin-eval-fake"

# aiohttp prints its TLS settings in every connection error, even for plain HTTP.
_TLS = re.compile(r" ssl:(<.*?>|\w+)")
# A status before any response has come is a proxy's refusal to open a tunnel.
_REFUSED_BY_PROXY = re.compile(r"40[37]\b")


def read_response(
    response: Any, exchange: Exchange, price: Price | None, own_price: bool, secrets: frozenset[str]
) -> Reply | ProviderError:
    """`response` is LiteLLM's reading of the exchange, or None if it made none."""
    if exchange.failed:  # LiteLLM makes up a response for some errors.
        response = None
    bill = bill_for(exchange, response, price, own_price)
    if exchange.failed and not bill.itemised:
        # As with a timeout, one call without usage must not make a player's whole cost unknown.
        bill = replace(bill, usd=0.0)
    outcome = _outcome(response, exchange, bill, price, secrets)
    # Last, so that a response which is read again after an exception is billed once.
    if bill.itemised or isinstance(outcome, Reply):
        charge(bill)
    return outcome


def read_failure(
    error: Exception, exchange: Exchange, price: Price | None, secrets: frozenset[str]
) -> Reply | ProviderError:
    if exchange.status is None and not exchange.broken:
        return _unsent(error, secrets)
    return read_response(None, exchange, price, True, secrets)


def _outcome(
    response: Any, exchange: Exchange, bill: Bill, price: Price | None, secrets: frozenset[str]
) -> Reply | ProviderError:
    if exchange.broken:
        return _broken(exchange.broken, secrets)
    body, headers = exchange.json(), exchange.headers
    text, finish_reason = _answer(response, body)
    verdict = (
        verdict_on_error(exchange.status, exchange.body, headers, secrets)
        if exchange.status and exchange.status >= 300
        else verdict_on_success(
            body, headers, secrets, has_text=bool(text), output_tokens=bill.tokens.output
        )
    )
    if isinstance(verdict, ProviderError):
        return verdict
    if not (verdict or finish_reason):
        return unfinished(body, secrets)
    return Reply(
        text=_clean(text, secrets),
        finish_reason=verdict or finish_reason,
        tokens=bill.tokens,
        model=_clean(body.get("model") or body.get("modelVersion"), secrets),
        fingerprint=_clean(body.get("system_fingerprint"), secrets),
        fake=FAKE_HEADER in headers,
        price=price.changed() if price else None,
        cost_usd=bill.usd,
    )


def _answer(response: Any, body: dict[str, Any]) -> tuple[Any, str | None]:
    """The text and the finish reason. Without the second, there is no answer."""
    if response is not None and response.choices:
        choice = response.choices[0]
        calls = [call.function.arguments or "" for call in choice.message.tool_calls or ()]
        content, finish_reason = choice.message.content, choice.finish_reason
    elif isinstance(message := at(body, "choices.0.message"), dict):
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


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _text_of_part(part: Any) -> str:
    """Nothing for a part that holds reasoning."""
    if at(part, "type") in ("text", "output_text"):
        part = part.get("text")
    return part if isinstance(part, str) else ""


def _broken(error: Exception, secrets: frozenset[str]) -> ProviderError:
    message = f"No complete answer ({type(error).__name__}): {_TLS.sub('', str(error))}"
    by_proxy = _REFUSED_BY_PROXY.match(str(error))
    return ProviderError("proxy" if by_proxy else "connection", one_line(message, secrets))


def _unsent(error: Exception, secrets: frozenset[str]) -> ProviderError:
    """No request left, so the fault lies in the settings or in signing in."""
    status = getattr(error, "status_code", None)
    kind = kind_of(status if status in (401, 403, 404, 408, 429) else 400, str(error))
    text = str(error).split("\nTraceback")[0]
    if "drop_params" in text:  # LiteLLM goes on to advise a setting that is not allowed here.
        text = text.split("To drop")[0]
    return ProviderError(kind, one_line(text or type(error).__name__, secrets))


def _clean(text: object, secrets: frozenset[str]) -> str | None:
    if not isinstance(text, str):
        return None
    # By way of UTF-16, so that each lone surrogate becomes U+FFFD.
    return hide(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), secrets)
