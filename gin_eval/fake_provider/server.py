"""The HTTP server, in a thread for tests or in the foreground for the command line."""

import asyncio
import contextlib
import random
import socket
import threading
from collections import Counter
from dataclasses import replace
from http.client import responses
from typing import Any, Self

from aiohttp import web

from gin_eval.common.errors import GinEvalError
from gin_eval.fake_provider import formats, quirks
from gin_eval.fake_provider.behaviour import Answer, Behaviour, Request, Script, WireFormat
from gin_eval.fake_provider.bill import Charge, charge_for
from gin_eval.fake_provider.completions import completion
from gin_eval.fake_provider.play import reply_to
from gin_eval.fake_provider.sending import MARK, Prepared, send

HOST = "127.0.0.1"

_BACKLOG = 2048
_LARGEST_REQUEST = 32 * 2**20
_FAILURES = (
    Answer(status=429),
    Answer(status=500),
    Answer(status=503),
    Answer(fault="drop"),
    Answer(fault="cut_off"),
)


class FakeProvider:
    """Serves from a thread while its `with` block lasts. `script` may be changed meanwhile."""

    def __init__(
        self,
        port: int = 0,
        behaviour: Behaviour | None = None,
        script: Script | None = None,
        *,
        keep_requests: bool = True,
    ) -> None:
        self.port = port
        self.behaviour = behaviour or Behaviour()
        self.script = script
        self.requests: list[Request] = []
        self.charges: list[Charge] = []
        self._keep_requests = keep_requests
        self._random = random.Random(self.behaviour.seed)
        self._models: Counter[str] = Counter()
        self._failures = self._in_flight = self._peak = 0

    @property
    def url(self) -> str:
        """The `api_base` for every format."""
        return f"http://{HOST}:{self.port}"

    def stats(self) -> dict[str, Any]:
        """Also served at `GET /stats`. A queued request counts as in flight."""
        return {
            "requests": self._models.total(),
            "failures": self._failures,
            "in_flight": self._in_flight,
            "peak_in_flight": self._peak,
            "models": dict(self._models),
        }

    def bill(
        self,
        input_per_million: float,
        output_per_million: float,
        cached_input_per_million: float | None = None,
    ) -> float:
        """US dollars for every completion, delivered or not, at these standard rates."""
        rates = input_per_million, output_per_million, cached_input_per_million
        return sum(charge.dollars(*rates) for charge in self.charges)

    def __enter__(self) -> Self:
        try:
            listener = socket.create_server((HOST, self.port), backlog=_BACKLOG)
        except (OSError, OverflowError) as error:
            raise GinEvalError(f"Cannot listen on port {self.port}: {error}") from None
        self.port = listener.getsockname()[1]
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(listener), self._loop).result()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def stop(self) -> None:
        """Stop early, as to show that a replay needs no server."""
        if self._loop.is_closed():
            return
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self, listener: socket.socket) -> None:
        slots = self.behaviour.slots
        self._slot = asyncio.Semaphore(slots) if slots else contextlib.nullcontext()
        app = web.Application(client_max_size=_LARGEST_REQUEST)
        app.router.add_get("/stats", self._show_stats)
        app.router.add_post("/{path:.*}", self._handle)
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01
        )
        await self._runner.setup()
        await web.SockSite(self._runner, listener, backlog=_BACKLOG).start()

    async def _show_stats(self, _: web.Request) -> web.Response:
        return web.json_response(self.stats(), headers=MARK)

    async def _handle(self, http: web.Request) -> web.StreamResponse:
        wire_format = formats.format_of(http.path)
        if wire_format is None:
            return _refuse("openai", 404, f"Nothing is served at {http.path}.")
        key = formats.key_in(http.headers, http.query)
        try:
            request = formats.read_request(wire_format, http.path, key, await http.json())
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return _refuse(wire_format, 400, "The body is not a chat request in this format.")

        self._models[request.model] += 1
        if self._keep_requests:
            self.requests.append(request)
        prepared = self._prepare(request, self._answer(request))
        answer = prepared.answer
        self._failures += answer.status >= 400 or answer.fault is not None
        self._in_flight += 1
        self._peak = max(self._peak, self._in_flight)
        try:
            async with self._slot:
                # As at real providers, a reply that was begun is billed, whether it arrives or not.
                if prepared.charge and self._keep_requests:
                    self.charges.append(prepared.charge)
                await asyncio.sleep(
                    self.behaviour.latency if answer.delay is None else answer.delay
                )
                return await send(http, request, prepared)
        finally:
            self._in_flight -= 1

    def _answer(self, request: Request) -> Answer:
        if self.behaviour.key not in (None, request.key):
            if request.wire_format == "gemini":
                return Answer(f"API key not valid: {request.key}", status=400, delay=0)
            return Answer(f"Incorrect API key provided: {request.key}", status=401, delay=0)
        planted = self.script(request) if self.script else None
        if planted:
            return planted
        if self._random.random() < self.behaviour.failure_rate:
            failure = self._random.choice(_FAILURES)
            wait = self.behaviour.retry_after if failure.status == 429 else None
            return replace(failure, retry_after=wait)
        return Answer()

    def _prepare(self, request: Request, answer: Answer) -> Prepared:
        problem = answer.quirk and quirks.problem_with(answer.quirk, request.wire_format)
        if problem:
            answer = Answer(problem, status=400)
        quirk = quirks.QUIRKS[answer.quirk] if answer.quirk else None
        if quirk:
            answer = quirk.apply_to(answer)
        if answer.body is not None:
            return Prepared(answer, answer.body)
        if answer.status >= 400:
            message = answer.text or responses.get(answer.status, "Error")
            return Prepared(answer, formats.error(request.wire_format, answer.status, message))
        if answer.text is None and answer.finish_reason == "stop":
            played = reply_to(request, self.behaviour.bad_reply_rate)
            answer = replace(
                answer,
                reasoning_tokens=answer.reasoning_tokens or played.reasoning_tokens,
                text=played.text,
                finish_reason=played.finish_reason,
            )
        charge = charge_for(request, answer)
        body = completion(request, answer, charge)
        if quirk and quirk.edit:
            quirk.edit(body)
        return Prepared(answer, body, charge)


def _refuse(wire_format: WireFormat, status: int, message: str) -> web.Response:
    body = formats.error(wire_format, status, message)
    return web.json_response(body, status=status, headers=MARK)


def serve(port: int, behaviour: Behaviour) -> None:
    """Print the address, and serve until interrupted."""
    with FakeProvider(port, behaviour, keep_requests=False) as fake:
        print(f"The fake provider is at {fake.url}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            threading.Event().wait()
