"""Finds the calls that an earlier release counted against a model, but were a provider's fault."""

from pathlib import Path

from gin_eval.cassettes.calls import TIMED_OUT, Call
from gin_eval.cassettes.format import (
    Interaction,
    read_cassette,
    read_interactions,
    reporting_damage,
)
from gin_eval.common.json_values import json_object
from gin_eval.providers.faults import ProviderError
from gin_eval.providers.outcome import Diagnosis, diagnose_error, diagnose_success


def provider_faults_counted_as_losses(path: Path) -> list[str]:
    """One line for each such call. Raises RecordingError if the cassette is damaged."""
    calls = read_cassette(path).calls
    answered = {}
    for number, call in enumerate(calls, 1):
        # Each call left one exchange, unless it timed out or a person or an agent answered it.
        if call.litellm and call.failure != TIMED_OUT.failure:
            answered[number] = call
    if not any(call.failure for call in answered.values()):
        return []
    found = []
    with reporting_damage(path):
        traffic: list[Interaction | None] = list(read_interactions(path))
        if len(traffic) != len(answered):  # It cannot be told which call each belongs to.
            traffic = [None] * len(answered)
        for (number, call), interaction in zip(answered.items(), traffic, strict=True):
            diagnosis = _diagnose(call, interaction) if call.failure else None
            if isinstance(diagnosis, ProviderError):
                found.append(f"call {number} was counted as `{call.failure}`: {diagnosis}")
    return found


def _diagnose(call: Call, interaction: Interaction | None) -> Diagnosis:
    body = {}
    if interaction:
        status = interaction["response"]["status"]["code"]
        text = interaction["response"]["body"]["string"]
        if status >= 300:
            return diagnose_error(status, text, {}, ())
        body = json_object(text)
    if not body and call.finish_reason == "content_filter":
        return None  # Only the body tells the model's own refusal from a filter's block.
    # Without a body to read, as for a stream, the call's own fields say what they can.
    body = body or {"finish_reason": call.finish_reason or "stop"}
    return diagnose_success(
        body, {}, (), has_text=bool(call.text), output_tokens=call.tokens.output
    )
