"""What the provider really answered.

LiteLLM rewrites statuses, turns error finish reasons into `stop`, replaces the reported model and
retries by itself, each differently by provider. So each call watches its own HTTP exchange.
"""

import functools
import importlib
import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Exchange:
    request_body: dict[str, Any] = field(default_factory=dict)
    """The JSON that was sent."""
    status: int | None = None
    """None until a whole response has arrived."""
    headers: Mapping[str, str] = field(default_factory=dict)
    body: str = ""
    broken: Exception | None = None
    """Why no whole response arrived."""

    @property
    def failed(self) -> bool:
        return self.broken is not None or (self.status or 0) >= 400

    def json(self) -> dict[str, Any]:
        return _json_object(self.body)


def _json_object(text: str | bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


class SecondAttemptError(Exception):
    """Stops a library from repeating a request that failed."""


_current: ContextVar[Exchange | None] = ContextVar("exchange", default=None)


@contextmanager
def watch() -> Iterator[Exchange]:
    exchange = Exchange()
    token = _current.set(exchange)
    try:
        yield exchange
    finally:
        _current.reset(token)


def install() -> None:
    """Call once, after LiteLLM's import. OpenAI's SDK may use either HTTP client."""
    for name in {"httpx", "httpx2"} & sys.modules.keys():
        client = importlib.import_module(name).AsyncClient
        client.send = _watched(client.send)


def _watched(send: Any) -> Any:
    @functools.wraps(send)
    async def watched_send(client: Any, request: Any, **options: Any) -> Any:
        exchange = _current.get()
        if exchange is None or request.method != "POST":
            return await send(client, request, **options)
        if exchange.failed:
            raise SecondAttemptError
        exchange.request_body = _json_object(await request.aread())
        try:
            response = await send(client, request, **options)
            await response.aread()
        except Exception as error:
            exchange.broken = error
            raise
        exchange.status, exchange.headers = response.status_code, response.headers
        exchange.body = response.content.decode(errors="replace")
        return response

    return watched_send
