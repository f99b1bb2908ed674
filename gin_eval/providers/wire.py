"""What the provider really answered.

LiteLLM rewrites statuses, turns error finish reasons into `stop`, replaces the reported model and
retries by itself, each differently by provider. So each call watches its own HTTP exchange.
"""

import functools
import importlib
import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from gin_eval.common.json_values import json_object
from gin_eval.providers.streams import StreamFormat, events_in, stream_format
from gin_eval.providers.written import MODEL_PATHS, change_in

T = TypeVar("T")

PASSWORD_BESIDE_A_KEY = "credentials encoded in URL"
"""In the words with which aiohttp refuses to send such a request."""
_FAILURES_TO_CONNECT = ("ConnectError", "ConnectTimeout", "ProxyError")


@dataclass
class Exchange:
    stream: bool = False
    """The reply is to be asked for as a stream."""
    cannot_stream: bool = False
    """Nothing was sent, because this provider's streams cannot be read."""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """What LiteLLM was given, to which the request is held."""
    refusal: str | None = None
    """Nothing was sent, because LiteLLM departed from those in this way."""
    request_body: dict[str, Any] = field(default_factory=dict)
    """The JSON that was sent."""
    status: int | None = None
    """None until a whole response has arrived."""
    headers: Mapping[str, str] = field(default_factory=dict)
    body: str = ""
    """For a stream, the body that would have been sent whole."""
    broken: Exception | None = None
    """Why no whole response arrived."""

    @property
    def failed(self) -> bool:
        return self.broken is not None or (self.status or 0) >= 400

    def json(self) -> dict[str, Any]:
        return json_object(self.body)


@dataclass
class Transfer:
    """How far a call has come, for whoever is waiting for it."""

    may_send: Callable[[], bool] = lambda: True
    """Asked at the last moment, since a run may stop while LiteLLM prepares the request."""
    sent: bool = False
    """The request may have reached the provider."""
    connected: bool = False
    status: int | None = None
    """Of the whole response."""
    seconds: float = 0.0
    """From the request to the whole response."""
    began: bool = False
    """Its status has arrived."""
    received: int = 0
    """Bytes of its body, with those that only keep the connection open."""
    events: int = 0
    """A stream's events, which show that the model is at work."""
    first_event_at: float | None = None
    """On the monotonic clock."""
    _part_of_a_line: bytes = b""

    def add(self, data: bytes) -> None:
        self.received += len(data)
        lines, _, self._part_of_a_line = (self._part_of_a_line + data).rpartition(b"\n")
        self.events += len(events_in(lines.decode(errors="replace")))
        if self.events and self.first_event_at is None:
            self.first_event_at = time.monotonic()


class NotSentError(Exception):
    """Stops a library from sending a request, such as one that has just failed."""


_current: ContextVar[Exchange | None] = ContextVar("exchange", default=None)
_progress: ContextVar[Transfer | None] = ContextVar("progress", default=None)


@contextmanager
def setting(variable: ContextVar[T | None], value: T) -> Iterator[T]:
    """For the block, and for the tasks that it starts."""
    token = variable.set(value)
    try:
        yield value
    finally:
        variable.reset(token)


def watch(*, stream: bool = False) -> AbstractContextManager[Exchange]:
    return setting(_current, Exchange(stream=stream))


def follow(may_send: Callable[[], bool] = lambda: True) -> AbstractContextManager[Transfer]:
    """The progress of the call that is started inside."""
    return setting(_progress, Transfer(may_send))


def install() -> None:
    """Call once, after LiteLLM's import. OpenAI's SDK may use either HTTP client."""
    for name in {"httpx", "httpx2"} & sys.modules.keys():
        httpx = importlib.import_module(name)
        httpx.AsyncClient.send = _watched(httpx.AsyncClient.send, httpx)
    # vcrpy holds a response back until it is whole, so progress shows only beneath it.
    aiohttp = importlib.import_module("aiohttp")
    aiohttp.ClientResponse.start = _noting_the_start(aiohttp.ClientResponse.start)
    aiohttp.StreamReader.readany = _noting_the_data(aiohttp.StreamReader.readany)


def _watched(send: Any, httpx: Any) -> Any:
    @functools.wraps(send)
    async def watched_send(client: Any, request: Any, **options: Any) -> Any:
        exchange = _current.get()
        if exchange is None or request.method != "POST":
            return await send(client, request, **options)
        progress = _progress.get() or Transfer()
        body = json_object(await request.aread())
        if request.url.path.endswith(MODEL_PATHS):
            exchange.refusal = change_in(body, exchange.arguments)
        if exchange.refusal or exchange.failed or not progress.may_send():
            raise NotSentError
        exchange.request_body = body
        streamed = _format_to_stream(request, exchange)
        if streamed:
            exchange.request_body |= streamed.fields
            request = _streamed_request(request, exchange.request_body, streamed, httpx)
        progress.sent, sent_at = True, time.monotonic()
        try:
            response = await send(client, request, **options)
            await response.aread()
        except Exception as error:
            exchange.broken = error
            # LiteLLM gives these names to some later breaks too.
            if type(error).__name__ in _FAILURES_TO_CONNECT and not progress.connected:
                progress.sent = False
            if PASSWORD_BESIDE_A_KEY in str(error):
                progress.sent = False
            raise
        progress.status, progress.seconds = response.status_code, time.monotonic() - sent_at
        # An error comes as one body, and so does the reply of a server that does not stream.
        if streamed and response.is_success and not json_object(response.content):
            response = _whole_response(response, streamed, httpx)
        exchange.status, exchange.headers = response.status_code, response.headers
        exchange.body = response.content.decode(errors="replace")
        return response

    return watched_send


def _format_to_stream(request: Any, exchange: Exchange) -> StreamFormat | None:
    # A request without a JSON body signs in, and asks no model.
    if not exchange.stream or not exchange.request_body:
        return None
    found = stream_format(request.url.path)
    # Amazon's signature covers the body, which therefore cannot be changed.
    if found is None or request.headers.get("authorization", "").startswith("AWS4"):
        exchange.cannot_stream = True
        raise NotSentError
    return found


def _streamed_request(request: Any, body: Any, streamed: StreamFormat, httpx: Any) -> Any:
    path = request.url.path.removesuffix(streamed.path) + streamed.streamed_path
    return httpx.Request(
        "POST",
        request.url.copy_with(path=path).copy_merge_params(streamed.query),
        headers=_without(request.headers, "content-length"),
        content=json.dumps(body).encode(),
        extensions=request.extensions,
    )


def _whole_response(response: Any, streamed: StreamFormat, httpx: Any) -> Any:
    body = streamed.whole_body(response.content.decode(errors="replace"))
    headers = _without(response.headers, "content-length", "content-encoding", "content-type")
    whole = httpx.Response(
        response.status_code,
        headers=[*headers, (b"content-type", b"application/json")],
        content=json.dumps(body).encode(),
        request=response.request,
    )
    whole.elapsed = response.elapsed
    return whole


def _without(headers: Any, *names: str) -> list[tuple[bytes, bytes]]:
    return [(name, value) for name, value in headers.raw if name.decode().lower() not in names]


def _noting_the_start(start: Any) -> Any:
    @functools.wraps(start)
    async def noting_start(response: Any, connection: Any) -> Any:
        progress = _progress.get()
        # A proxy's answer to CONNECT is not the provider's.
        if progress is None or response.method != "POST":
            return await start(response, connection)
        progress.connected = True
        started = await start(response, connection)
        progress.began = True
        return started

    return noting_start


def _noting_the_data(readany: Any) -> Any:
    @functools.wraps(readany)
    async def noting_readany(reader: Any) -> bytes:
        data: bytes = await readany(reader)
        progress = _progress.get()
        if progress:
            progress.add(data)
        return data

    return noting_readany
