"""Each call's HTTP traffic, in vcrpy's cassette form. The only importer of vcrpy.

vcrpy patches the whole process, so several open cassettes would mix their traffic. One stays open
instead, keeps nothing, and hands each interaction to the call whose context it happened in.
"""

import json
import logging
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from gin_eval.common.secrets import HIDDEN, hide, hide_all, scrub, url_without_secrets

Interaction = dict[str, Any]

_KEPT_HEADERS = {
    "anthropic-version",
    "content-type",
    "request-id",
    "retry-after",
    "retry-after-ms",
    "x-gin-eval-fake",
    "x-request-id",
}
# LiteLLM's calls use none of these, and clouds sign in through them.
_UNPATCHED = ("httplib", "requests", "boto3", "urllib3", "httplib2", "tornado")


@dataclass
class _Capture:
    secrets: frozenset[str]
    interactions: list[Interaction] = field(default_factory=list)


_current: ContextVar[_Capture | None] = ContextVar("capture", default=None)
_lock = threading.Lock()
_patches: ExitStack | None = None


@contextmanager
def capture(secrets: Iterable[str]) -> Iterator[list[Interaction]]:
    """Collect the scrubbed interactions of this task, and of those that it starts."""
    load()
    collected = _Capture(frozenset(secrets))
    token = _current.set(collected)
    try:
        yield collected.interactions
    finally:
        _current.reset(token)


def load() -> None:
    """Import vcrpy and patch the HTTP clients, unless that is done. Safe from any thread."""
    global _patches
    with _lock:
        if _patches is None:
            _patches = _patch()


def stop() -> None:
    global _patches
    with _lock:
        if _patches is not None:
            _patches.close()
            _patches = None


def _patch() -> ExitStack:
    from vcr.cassette import Cassette
    from vcr.filters import decode_response
    from vcr.patch import CassettePatcherBuilder

    class Switchboard(Cassette):  # type: ignore[misc]
        def can_play_response_for(self, request: Any) -> bool:
            return False

        def filter_request(self, request: Any) -> Any:
            return request if _current.get() and _asks_a_model(request) else None

        def append(self, request: Any, response: dict[str, Any]) -> None:
            collected = _current.get()
            # A response has no body at all when its connection was lost.
            if collected and _asks_a_model(request) and response["body"]:
                interaction = _interaction(request, decode_response(response), collected.secrets)
                collected.interactions.append(interaction)

    # vcrpy logs each address unscrubbed.
    logging.getLogger("vcr").setLevel(logging.WARNING)
    patches = ExitStack()
    for patcher in CassettePatcherBuilder(Switchboard("", skip_patchers=_UNPATCHED)).build():
        patches.enter_context(patcher)
    return patches


def _asks_a_model(request: Any) -> bool:
    """An exchange of credentials for a token does not, and must never be stored."""
    body = request.body
    return isinstance(body, bytes) and body.startswith(b"{") and not request.path.endswith("token")


def _interaction(request: Any, response: dict[str, Any], secrets: frozenset[str]) -> Interaction:
    status = response["status"]
    body = response["body"]["string"].decode(errors="replace")
    # What a model wrote stays as it is, even where it looks like a key.
    is_error = status["code"] >= 300 or '"error"' in body
    return {
        "request": {
            "method": request.method,
            "uri": url_without_secrets(hide_all(request.uri, secrets)),
            "body": _request_body(request.body.decode(errors="replace"), secrets),
            "headers": _headers(request.headers, secrets),
        },
        "response": {
            "status": {"code": status["code"], "message": _text(status["message"], secrets)},
            "headers": _headers(response["headers"], secrets),
            "body": {"string": scrub(body, secrets) if is_error else hide(body, secrets)},
        },
    }


def _request_body(body: str, secrets: frozenset[str]) -> str:
    """A short word is hidden where it is a setting's whole value, and left in the prompt."""
    for secret in secrets:
        body = body.replace(json.dumps(secret, ensure_ascii=False), json.dumps(HIDDEN))
    return hide(body, secrets)


def _headers(headers: Mapping[str, Any], secrets: frozenset[str]) -> dict[str, list[str]]:
    kept = {}
    for name, values in headers.items():
        if name.lower() in _KEPT_HEADERS:
            listed = [values] if isinstance(values, str) else values
            kept[name.lower()] = [_text(value, secrets) for value in listed]
    return kept


def _text(value: str | None, secrets: frozenset[str]) -> str:
    return hide_all((value or "").encode(errors="replace").decode(), secrets)
