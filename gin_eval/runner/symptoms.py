"""Signs in a player's replies that its settings are wrong, told before a study is paid for."""

from gin_eval.cassettes.calls import Call
from gin_eval.providers.endpoint import Endpoint
from gin_eval.providers.faults import ProviderError, one_line
from gin_eval.providers.reply import Reply

_FIRST_REPLIES = 8
_NEARLY_ALL = 7
_REPLIES_TO_SHOW_A_HABIT = 3
# Servers count tokens in slightly different ways, so a reply near the cap did reach it.
_FAR_BELOW_THE_CAP = 0.75

_LIKELY_CAUSES = {
    "truncated": "The token limit is too low for its reasoning: raise `max_tokens`.",
    "timeout": "The time limit is too short for it: raise `turn_timeout_ms`.",
    "empty": "The server's chat template or a `stop` setting may not suit this model.",
    "refused": "The model objects to the prompt.",
    "malformed": "It does not write the JSON that is asked for: try `reply_format: json_schema`.",
    "ambiguous": "It names several actions: try `reply_format: json_schema`.",
    "illegal": "It does not follow the rules, or the server cuts the prompt to fit its context.",
}


class Symptoms:
    """Of one player. Each warning is given once."""

    def __init__(self) -> None:
        self._cut_by_the_server = False
        self._first_failures: list[str] = []
        """How each of its first replies failed, with an empty string for one that did not."""
        self._replies = 0
        self._gives_finish_reasons = False

    def fault_if_unplayable(self, reply: Reply) -> ProviderError | None:
        """A missing finish reason shows a broken reply, but not from a server that gives none."""
        self._replies += 1
        self._gives_finish_reasons |= reply.has_finish_reason
        if not self._gives_finish_reasons and self._replies >= _REPLIES_TO_SHOW_A_HABIT:
            return None
        return reply.fault_if_unplayable

    def warnings_after(self, call: Call, endpoint: Endpoint) -> list[str]:
        found = (self._check_length(call, endpoint), self._check_failure(call, endpoint))
        return [warning for warning in found if warning]

    def _check_length(self, call: Call, endpoint: Endpoint) -> str | None:
        cap = endpoint.config.max_completion_tokens or endpoint.config.max_tokens
        if self._cut_by_the_server or call.finish_reason != "length" or not cap:
            return None
        if not 0 < call.tokens.output < cap * _FAR_BELOW_THE_CAP:
            return None
        self._cut_by_the_server = True
        return (
            f"A reply of {endpoint.player} was cut off at {call.tokens.output:,} tokens, though "
            f"`max_tokens` allows {cap:,}. The server's own limit cut it, and such replies count "
            "as truncated. Raise the server's context length or output limit."
        )

    def _check_failure(self, call: Call, endpoint: Endpoint) -> str | None:
        failures = self._first_failures
        if len(failures) >= _FIRST_REPLIES:
            return None
        failure = (call.failure or "").partition(":")[0]
        failures.append(failure)
        if not failure or failures.count(failure) != _NEARLY_ALL:
            return None
        sample = f' One was: "{one_line(call.text, ())}"' if call.text else ""
        cause = _LIKELY_CAUSES.get(failure, "")
        if failure == "truncated" and self._cut_by_the_server:
            cause = "The server's own limit is too low."
        return (
            f"{_NEARLY_ALL} of the first {len(failures)} replies of {endpoint.player} failed "
            f"as `{failure}`, and count against it. {cause}{sample}"
        )
