"""What providers send when a call goes wrong, what each thing means, and how we know."""

import re
from typing import Literal, NamedTuple

Kind = Literal[
    "rate_limit",
    "server",
    "connection",
    "blocked_prompt",
    "blocked_reply",
    "reasoning_only",
    "bad_key",
    "proxy",
    "no_credit",
    "unknown_model",
    "bad_request",
    "context_length",
    "reply_format",
]
"""A fault that is not the model's."""
Ending = Literal["length", "content_filter", "malformed_function_call"]
"""The model's own doing, as the finish reason of its reply."""


class Sign(NamedTuple):
    provider: str
    sends: str
    """A regular expression, in which case is ignored."""
    means: Kind | Ending
    source: str


def meaning_of(text: str, signs: tuple[Sign, ...]) -> Kind | Ending | None:
    """The first sign that matches decides."""
    for sign in signs:
        if re.search(sign.sends, text, re.IGNORECASE):
            return sign.means
    return None


# Matched against an error's status and body, as in `402 {"error": ...}`.
ERRORS = (
    # The model wrote something that the provider could not pass on.
    Sign("Groq", r"^400 .*\bfailed_generation\b", "malformed_function_call", "its tool-use guide"),
    Sign("OpenAI", "max_tokens or model output limit was reached", "length", "users' reports"),
    # The provider's filter withheld the reply.
    Sign("Anthropic", "Output blocked by content filtering", "blocked_reply", "users' reports"),
    # The model never saw the prompt.
    Sign("OpenAI", "invalid_prompt|violating our usage policy", "blocked_prompt", "codex #39745"),
    Sign("OpenAI", "bio_policy|misalignment_policy", "blocked_prompt", "its SDK's ResponseError"),
    Sign("OpenAI", "content_?policy_?violation", "blocked_prompt", "LiteLLM's source"),
    Sign(
        "Azure",
        r"ResponsibleAIPolicyViolation|content (management|filtering) policy|code\W+content_filter",
        "blocked_prompt",
        "LiteLLM's source",
    ),
    Sign("OpenRouter", "requires moderation|flagged_input", "blocked_prompt", "its list of errors"),
    Sign("DeepSeek", "Content Exists Risk", "blocked_prompt", "users' reports"),
    Sign("xAI", "Content violates usage guidelines", "blocked_prompt", "users' reports"),
    # These pass, though their status says otherwise.
    Sign("OpenRouter", "in_flight_budget_exhausted", "rate_limit", "its list of errors"),
    Sign("Groq", "^498 ", "rate_limit", "its guide to flex processing"),
    Sign("Anthropic", "compilation rate limit", "rate_limit", "users' reports"),
    Sign(
        "Bedrock", "^424 ", "server", "botocore's ModelErrorException; that it passes is inferred"
    ),
    # These do not pass.
    Sign("OpenRouter", "^403 .*(key|budget) limit exceeded", "no_credit", "its list of errors"),
    Sign("Any proxy", "^407 ", "proxy", "RFC 9110"),
)

# An error inside a stream has no status, but a `code` or a `type` in words. Any other is taken to
# be the server's. They come from OpenAI's SDK and from LiteLLM's source.
ERROR_STATUSES = {
    "server_error": 500,
    "insufficient_quota": 402,
    "billing_not_active": 402,
    "billing_hard_limit_reached": 402,
    "credit_balance_exhausted": 402,
    "usage_limit_exceeded": 402,
    "billing_error": 402,
    "rate_limit_exceeded": 429,
    "rate_limit_error": 429,
    "context_length_exceeded": 400,
    "request_too_large": 413,
    "invalid_api_key": 401,
    "authentication_error": 401,
    "permission_error": 403,
    "model_not_found": 404,
    "not_found_error": 404,
    "data_residency_mismatch": 400,
    "invalid_request_error": 400,
}

# The finish reasons that are the model's own, in lower case, as providers send them. Under any
# other the provider ended the reply, though LiteLLM reports most of those as `stop`.
ORDINARY_ENDS = frozenset({"stop", "end_turn", "completed", "complete"})
OWN_FINISH_REASONS: dict[str, Ending | None] = {
    **dict.fromkeys(ORDINARY_ENDS),
    "stop_sequence": None,
    "eos": None,
    "eos_token": None,
    "tool_calls": None,
    "tool_call": None,
    "tool_use": None,
    "function_call": None,
    "length": "length",
    "max_tokens": "length",
    "max_output_tokens": "length",
    "model_length": "length",
    "model_context_window_exceeded": "length",
    "malformed_function_call": "malformed_function_call",
    "unexpected_tool_call": "malformed_function_call",
    "too_many_tool_calls": "malformed_function_call",
}

# Of the others, those that name a filter. This decides only the advice.
FILTER_FINISH_REASONS = re.compile(
    "refusal|content_filter|safety|recitation|blocklist|prohibited|spii|sensitive|guardrail|toxic",
    re.IGNORECASE,
)
