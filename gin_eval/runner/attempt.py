"""One call under a time limit, and whose fault it is if the limit passes."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from gin_eval.cassettes import traffic
from gin_eval.cassettes.calls import ModelRequest
from gin_eval.cassettes.format import Interaction
from gin_eval.providers import billing, client, wire
from gin_eval.providers.faults import ProviderError
from gin_eval.providers.reply import Reply

PROMPT_PROBE_SECONDS = 10
_TICK_SECONDS = 1.0
_STALL_SECONDS = 1.0
_GLANCE_SECONDS = 0.05
# A call is free if it was turned away before the model wrote anything. Any other may be billed,
# such as one that a gateway gave up on with a 502 or 504.
_FREE_STATUSES = {*range(400, 499), 500, 503, 529} - {408}
# A 500 does not say what failed, so a later one may have followed the model's work.
_QUICK_500_SECONDS = 5.0
_OPENING = 4
"""The most events with which a stream opens and fails: the Responses API has two of each."""


class SentCall:
    """A request on its way, with the bills that it brings."""

    def __init__(self, call: Callable[[], Awaitable[Reply]], may_send: Callable[[], bool]) -> None:
        self.outcome: Reply | ProviderError | None = None
        with billing.meter() as self.bills, wire.follow(may_send) as self.progress:
            self.task = asyncio.create_task(self._run(call))

    async def _run(self, call: Callable[[], Awaitable[Reply]]) -> None:
        try:
            self.outcome = await call()
        except ProviderError as fault:
            self.outcome = fault

    @property
    def bill(self) -> billing.Bill | None:
        """None if nothing says what it cost."""
        for bill in self.bills:
            if bill.itemised and bill.usd is not None:
                return bill
        return None

    @property
    def is_free(self) -> bool:
        if self.bills or isinstance(self.outcome, Reply):
            return False
        if not self.progress.sent:
            return True
        if self.outcome is None:
            return False
        if self.outcome.kind in ("no_credit", "rate_limit") and self.progress.events <= _OPENING:
            return True  # A stream that was refused as it opened.
        if self.progress.status == 500 and self.progress.seconds > _QUICK_500_SECONDS:
            return False
        # A filter may stop a reply that is already written.
        return self.progress.status in _FREE_STATUSES and self.outcome.kind != "blocked_reply"


@dataclass
class Attempt:
    reply: Reply | None = None
    fault: ProviderError | None = None
    """With neither a reply nor a fault, the player ran out of time."""
    seconds: float = 0.0
    charged_seconds: float = 0.0
    """The part that was the player's."""
    queued: bool = False
    """The provider was hanging or queueing."""
    call: SentCall | None = None
    probe: SentCall | None = None
    interactions: list[Interaction] | None = None


class _Stopwatch:
    """Counts only the time that this process was awake for."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.slept = False

    async def wait_for_any(self, limit: float, *tasks: "asyncio.Task[Any]") -> None:
        end = self.seconds + limit
        while self.seconds < end and not any(task.done() for task in tasks):
            tick = min(end - self.seconds, _TICK_SECONDS)
            # The wall clock, because the monotonic one may stand still while a machine sleeps.
            began = time.time()
            await asyncio.wait(tasks, timeout=tick, return_when=asyncio.FIRST_COMPLETED)
            passed = time.time() - began
            self.slept |= passed > tick + _STALL_SECONDS
            self.seconds += min(max(passed, 0.0), tick)


async def attempt(
    request: ModelRequest,
    result: Attempt,
    answers_so_far: Callable[[], int],
    may_send: Callable[[], bool],
) -> None:
    """Fills in `result`, which tells what was sent even if this is cancelled.

    `answers_so_far` counts this model's replies to the whole run.
    """
    endpoint, limit = request.endpoint, request.time_limit_ms / 1000
    watch = _Stopwatch()
    arguments = request.messages, endpoint.price, request.shape, request.keywords
    with traffic.capture(endpoint.config.secrets()) as result.interactions:
        result.call = sent = SentCall(
            partial(client.complete, endpoint.config, *arguments), may_send
        )
    call, progress = sent.task, sent.progress

    def send_probe() -> SentCall:
        result.probe = SentCall(partial(client.probe, endpoint.config, endpoint.price), may_send)
        return result.probe

    def activity() -> int:
        return answers_so_far() + progress.events

    try:
        await watch.wait_for_any(limit, call)
        if endpoint.config.is_flex:
            # Its queue cannot be told from its thinking, so none of the time is the player's.
            await _wait_while_queue_moves(call, limit + client.FLEX_QUEUE_SECONDS, watch, activity)
            result.queued = not call.done()
        elif call.done() or await _model_is_slow(sent, limit, watch, send_probe):
            result.charged_seconds = min(watch.seconds, limit)
        else:
            result.queued = True
            await _wait_while_queue_moves(call, limit, watch, activity)
    finally:
        abandoned = call.cancel()
    result.seconds = watch.seconds
    if not abandoned:
        call.result()  # A crash of ours is not the provider's fault.
        if isinstance(sent.outcome, Reply):
            result.reply = sent.outcome
        else:
            result.fault = sent.outcome
    elif result.queued:
        result.fault = ProviderError("server", _why_given_up(request, progress, watch.seconds))


def _why_given_up(request: ModelRequest, progress: wire.Transfer, seconds: float) -> str:
    if request.endpoint.config.is_flex:
        return f"No reply in {seconds:.0f} s from the flex tier. Another tier may be less busy."
    if progress.began:
        cause = "the response began and then stalled"
    else:
        cause = "no prompt answer to a probe: the provider is hanging or queueing"
    return f"No reply in {seconds:.0f} s and {cause}, or turn_timeout_ms is too short for it."


async def _model_is_slow(
    sent: SentCall, limit: float, watch: _Stopwatch, send_probe: Callable[[], SentCall]
) -> bool:
    """Whether a call that has passed its limit is late through the model's own doing."""
    call, progress = sent.task, sent.progress
    patience = min(limit, PROMPT_PROBE_SECONDS)
    if progress.first_event_at is not None:
        # The model has its whole time from the stream's start: what came before was a queue.
        await watch.wait_for_any(progress.first_event_at + limit - time.monotonic(), call)
        return await _grows(lambda: progress.events, patience, call, watch)
    if progress.began and not await _grows(lambda: progress.received, patience, call, watch):
        return False
    # A stream that starts only now was in a queue.
    return await _probe_overtakes(call, patience, watch, send_probe) and not progress.events


async def _grows(
    count: Callable[[], int], patience: float, call: "asyncio.Task[Any]", watch: _Stopwatch
) -> bool:
    """Whether more of the response arrives, short of its end."""
    before, end = count(), watch.seconds + patience
    while count() == before and watch.seconds < end and not call.done():
        await watch.wait_for_any(_GLANCE_SECONDS, call)
    if count() > before:
        await watch.wait_for_any(_GLANCE_SECONDS, call)  # It may have been the last piece.
    return count() > before and not call.done() and not watch.slept


async def _probe_overtakes(
    call: "asyncio.Task[Any]",
    patience: float,
    watch: _Stopwatch,
    send_probe: Callable[[], SentCall],
) -> bool:
    """Whether a tiny request is answered promptly while the late call is still open.

    The call stays open because cancelling it could empty the very queue that delayed it.
    """
    if watch.slept:
        return False  # The connection may have died while the machine slept.
    probe = send_probe()
    try:
        await watch.wait_for_any(patience, call, probe.task)
    finally:
        probe.task.cancel()
    if not isinstance(probe.outcome, Reply):
        return False
    return not call.done() and not watch.slept


async def _wait_while_queue_moves(
    call: "asyncio.Task[Any]", limit: float, watch: _Stopwatch, activity: Callable[[], int]
) -> None:
    """A reply that is late through the provider's queue is paid for, so it is worth the wait."""
    seen = None
    while not call.done() and seen != activity():
        seen = activity()
        await watch.wait_for_any(limit, call)
