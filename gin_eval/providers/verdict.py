"""Whose doing a response is: the model's or the provider's. It needs only what was sent."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, cast, get_args

from gin_eval.providers.faults import ProviderError, classify, message_in, one_line
from gin_eval.providers.signs import ERRORS, FINISH_REASONS, Ending, Kind, meaning_of
from gin_eval.providers.usage import at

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
_ORDINARY_ENDS = {"stop", "end_turn", "completed", "complete"}

Verdict = ProviderError | Ending | None
"""None is an ordinary reply."""


def verdict_on_error(
    status: int, body: str, headers: Mapping[str, str], secrets: Iterable[str]
) -> ProviderError | Ending:
    meaning = meaning_of(f"{status} {' '.join(body.split())}", ERRORS)
    if status < 500 and meaning in get_args(Ending):
        return cast(Ending, meaning)
    return classify(status, body, headers, secrets)


def verdict_on_success(
    body: Mapping[str, Any],
    headers: Mapping[str, str],
    secrets: Iterable[str],
    *,
    has_text: bool,
    output_tokens: int,
) -> Verdict:
    """An HTTP 200 can hold a fault too."""
    reasons = finish_reasons_in(body)
    meanings = [meaning_of(reason, FINISH_REASONS) for reason in reasons]
    if "malformed_function_call" in meanings:
        return "malformed_function_call"
    if error := body.get("error") or at(body, "choices.0.error"):
        return _verdict_on_late_error(error, headers, secrets)
    if blocked := at(body, "promptFeedback.blockReason"):
        return _fault("blocked_prompt", f"The prompt was blocked ({blocked}).", secrets)
    if "guardrail_intervened" in reasons and not output_tokens:
        return _fault("blocked_prompt", "A guardrail blocked the prompt.", secrets)
    if any(at(body, path) for path in _REFUSAL_PATHS):
        return "content_filter"
    if "server" in meanings or not (has_text or reasons):
        return unfinished(body, secrets)
    if ending := next(filter(None, meanings), None):
        return cast(Ending, ending)
    if has_text or reasons[-1].lower() not in _ORDINARY_ENDS:
        return None
    if any(str(at(body, path) or "").strip() for path in _REASONING_PATHS):
        return _fault("reasoning_only", "The reply has reasoning, but no content.", secrets)
    if not output_tokens:  # A model that chooses to say nothing still writes its end token.
        return _fault("server", "The reply is empty, and has no output tokens.", secrets)
    return None


def finish_reasons_in(body: Mapping[str, Any]) -> list[str]:
    return [str(said) for path in _FINISH_REASON_PATHS if (said := at(body, path))]


def unfinished(body: Mapping[str, Any], secrets: Iterable[str]) -> ProviderError:
    said = ", ".join(dict.fromkeys(finish_reasons_in(body))) or "none"
    message = f"The reply is not a finished completion (finish reason: {said})."
    return _fault("server", message, secrets)


def _verdict_on_late_error(
    error: Any, headers: Mapping[str, str], secrets: Iterable[str]
) -> ProviderError | Ending:
    """Gateways send HTTP 200 at once, and put a later failure's status in the body."""
    # The error alone, so that nothing which the model wrote is taken for a sign.
    text, code = json.dumps({"error": error}), at(error, "code")
    if isinstance(code, int) and 400 <= code < 600:
        return verdict_on_error(code, text, headers, secrets)
    meaning = meaning_of(text, ERRORS) or "server"
    if meaning in get_args(Ending):
        return cast(Ending, meaning)
    return _fault(cast(Kind, meaning), f"The reply broke off: {message_in(text)}", secrets)


def _fault(kind: Kind, message: str, secrets: Iterable[str]) -> ProviderError:
    return ProviderError(kind, one_line(message, secrets))
