"""Putting a response on the wire: whole, as a stream, or broken off."""

import asyncio
import gzip
import itertools
import json
import time
from typing import NamedTuple

from aiohttp import web

from gin_eval.fake_provider.behaviour import Answer, Body, Request
from gin_eval.fake_provider.bill import Charge
from gin_eval.fake_provider.streams import stream_of

MARK = {"x-gin-eval-fake": "1"}

_SECONDS_BETWEEN_THOUGHTS = 0.02


class Prepared(NamedTuple):
    answer: Answer
    body: Body | str
    charge: Charge | None = None
    """None for an error or a planted body, which are neither billed nor streamed."""


async def send(http: web.Request, request: Request, prepared: Prepared) -> web.StreamResponse:
    answer, body, charge = prepared
    headers = dict(MARK)
    if answer.retry_after is not None:
        headers["retry-after"] = f"{answer.retry_after:g}"
    if charge and charge.service_tier and request.wire_format == "gemini":
        headers["x-gemini-service-tier"] = charge.service_tier
    if answer.fault == "drop":
        await asyncio.sleep(answer.thinking)
        await _break_off(http, answer)
        return web.Response()
    if request.stream and charge and isinstance(body, dict):
        return await _send_stream(http, request, answer, body, headers)
    return await _send_whole(http, answer, body, headers)


async def _send_whole(
    http: web.Request, answer: Answer, body: Body | str, headers: dict[str, str]
) -> web.StreamResponse:
    await asyncio.sleep(answer.thinking)
    data = (body if isinstance(body, str) else json.dumps(body)).encode()
    headers["content-type"] = "application/json"
    if answer.gzip:
        data, headers["content-encoding"] = gzip.compress(data), "gzip"
    if answer.fault is None:
        return web.Response(body=data, status=answer.status, headers=headers)
    response = web.StreamResponse(status=answer.status, headers=headers)
    response.content_length = len(data)
    await response.prepare(http)
    await response.write(data[: len(data) // 2])
    await _break_off(http, answer)
    return response


async def _send_stream(
    http: web.Request, request: Request, answer: Answer, body: Body, headers: dict[str, str]
) -> web.StreamResponse:
    response = web.StreamResponse(headers=headers | {"content-type": "text/event-stream"})
    if answer.gzip:
        response.enable_compression(web.ContentCoding.gzip)
    numbers = itertools.count()

    async def write(*events: Body) -> None:
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            extra = {"sequence_number": next(numbers)} if request.wire_format == "responses" else {}
            await response.write(f"{name}data: {json.dumps(event | extra)}\n\n".encode())

    stream = stream_of(request, body)
    await response.prepare(http)
    await write(*stream.opening)
    until = time.monotonic() + answer.thinking
    while time.monotonic() < until:
        await write(stream.thought)
        await asyncio.sleep(_SECONDS_BETWEEN_THOUGHTS)
    if answer.fault:
        await write(*stream.rest[: len(stream.rest) // 3])  # Always short of the finish reason.
        await _break_off(http, answer)
        return response
    await write(*stream.rest)
    if request.wire_format == "openai":
        await response.write(b"data: [DONE]\n\n")
    return response


async def _break_off(http: web.Request, answer: Answer) -> None:
    if answer.fault == "stall":
        await asyncio.Event().wait()  # The handler is cancelled when the client hangs up.
    if http.transport:
        http.transport.close()
