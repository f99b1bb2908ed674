import json
import time
from email.utils import formatdate

import pytest

from gin_eval.common.secrets import hide, scrub
from gin_eval.providers.faults import LONGEST_MESSAGE, classify
from tests.providers.calls import KEY

QUOTA = "You exceeded your current quota, please check your plan and billing details."


def gemini_quota(period):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel"}
    return {"message": QUOTA, "details": [{"violations": [violation]}, {"retryDelay": "44s"}]}


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        (429, {"message": QUOTA, "code": "insufficient_quota"}, "no_credit"),
        (429, {"code": "credit_balance_exhausted"}, "no_credit"),
        (429, {"code": "enforced_spend_limit_reached"}, "no_credit"),
        (400, "Your credit balance is too low to access the Anthropic API.", "no_credit"),
        (400, "You have reached your specified API usage limits.", "no_credit"),
        (402, "Insufficient Balance", "no_credit"),
        (403, "Your team has used all available credits", "no_credit"),
        (429, gemini_quota("Day"), "no_credit"),
        (429, gemini_quota("Minute"), "rate_limit"),
        (429, "Rate limit reached. Add a payment method under billing.", "rate_limit"),
        (429, "Request too large for gpt-5.2 on tokens per min", "bad_request"),
        (400, "API key not valid. Please pass a valid API key.", "bad_key"),
        (403, "Forbidden", "bad_key"),
        (400, "Model Not Exist", "unknown_model"),
        (400, "prompt is too long: 9 tokens > 8 maximum", "context_length"),
        (400, "the request exceeds the available context size", "context_length"),
        (400, "Unsupported parameter: top_k", "bad_request"),
        (408, "Timed out", "server"),
        (529, "Overloaded", "server"),
        (402, {"metadata": {"reason": "in_flight_budget_exhausted"}}, "rate_limit"),
        (498, {"code": "capacity_exceeded"}, "rate_limit"),
        (424, "The model failed to process the request.", "server"),
        (400, "Grammar compilation rate limit exceeded.", "rate_limit"),
        (400, {"code": "invalid_prompt"}, "blocked_prompt"),
        (400, {"code": "content_filter", "param": "prompt"}, "blocked_prompt"),
        (400, {"code": "content_policy_violation"}, "blocked_prompt"),
        (400, "Content Exists Risk", "blocked_prompt"),
        (403, {"metadata": {"reasons": ["x"], "flagged_input": "y"}}, "blocked_prompt"),
        (403, "Key limit exceeded (total limit)", "no_credit"),
    ],
)
def test_each_providers_wording(status, error, kind):
    fault = classify(status, json.dumps({"error": error}), {}, [])
    temporary = kind in ("rate_limit", "server", "blocked_prompt")
    assert (fault.kind, fault.permanent) == (kind, not temporary)


@pytest.mark.parametrize(("status", "body"), [(403, "<h1>Denied</h1>"), (403, ""), (407, "")])
def test_a_proxys_refusal_is_no_bad_key(status, body):
    assert "HTTP_PROXY" in classify(status, body, {}, []).advice


@pytest.mark.parametrize("raw", ["No such tool", '{"error": {"message": "No such tool"}}'])
def test_a_gateways_error_gives_its_cause(raw):
    error = {"message": "Provider returned error", "metadata": {"raw": raw}}
    assert str(classify(400, json.dumps({"error": error}), {}, [])).endswith(": No such tool")


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"retry-after-ms": "250", "retry-after": "1"}, "", 0.25),
        ({"retry-after": "nan"}, "", None),
        ({"retry-after": formatdate(0, usegmt=True)}, "", 0),
        ({}, json.dumps(gemini_quota("Minute")), 44),
        ({}, "Please try again in 7m12s. Need more tokens?", 432),
        ({}, "Try again in 1h2m3.5s", 3723.5),
        ({}, "Please try again in 250ms.", 0.25),
        ({}, "Please retry after 6 seconds.", 6),
    ],
)
def test_retry_after(headers, body, seconds):
    assert classify(429, body, headers, []).retry_after == seconds


def test_retry_after_as_a_date():
    headers = {"retry-after": formatdate(time.time() + 1000, usegmt=True)}
    assert 900 < classify(429, "", headers, []).retry_after <= 1000


def test_a_message_is_one_short_line_with_no_part_of_a_key():
    message = str(classify(500, "a\n\x1b" + "b " * 135 + KEY + " c" * 500, {}, [KEY]))
    assert message.isprintable() and len(message) <= LONGEST_MESSAGE
    assert KEY[:6] not in message


@pytest.mark.parametrize(
    "secret",
    [
        "sk-proj-" + "a1" * 20,
        "sk-ab*********wxyz",
        "****wxyz",
        "AIza" + "b" * 35,
        "org-" + "C3" * 12,
        "01234567-0123-0123-0123-0123456789ab",
    ],
)
def test_what_looks_like_a_key_is_scrubbed_from_errors_only(secret):
    text = f"Bad key: {secret}. Ask the risk-assessment-department."
    assert scrub(text) == "Bad key: [hidden]. Ask the risk-assessment-department."
    assert hide(text, []) == text


def test_a_secret_is_hidden_in_json_and_in_urls():
    assert hide('a/b"cdefg a/b\\"cdefg a%2Fb%22cdefg', ['a/b"cdefg']).split() == ["[hidden]"] * 3
