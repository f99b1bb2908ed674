"""Buys one reply: waits its turn, rides out the provider's faults, and journals the result."""

import asyncio
import random
import time
from collections import defaultdict
from datetime import UTC, datetime

from gin_eval.cassettes.calls import TIMED_OUT, Call, Reading, Request
from gin_eval.cassettes.journal import Journal
from gin_eval.common.errors import UnfinishedError
from gin_eval.providers import billing, client
from gin_eval.providers.faults import ProviderError
from gin_eval.results.records import Tokens
from gin_eval.runner.attempt import Attempt, attempt
from gin_eval.runner.board import Board, SharedBoard
from gin_eval.runner.orders import Order, refusal
from gin_eval.runner.preflight import DEFAULT_POT, unknown_price
from gin_eval.runner.rehearsal import guess_tokens
from gin_eval.runner.symptoms import warnings_after

_FIRST_BACK_OFF = 0.25
_LONGEST_BACK_OFF = 20.0
_LONGEST_RETRY_AFTER = 300.0
_NAP = 0.5  # No wait is longer, so that a stop is noticed.


class Buyer:
    def __init__(self, shared: SharedBoard, worker: str) -> None:
        self._shared = shared
        self._worker = worker
        self._queues: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def buy(self, request: Request, order: Order, journal: Journal) -> Call:
        key = request.endpoint.key
        faults = 0
        while True:
            sent_at = await self._take_turn(request, order)
            with billing.meter() as bills:
                result = await attempt(request, lambda: self._shared.read().throttles[key].answers)
            call = None
            try:
                if result.fault is None:
                    call = await _journal(request, result, journal)
                    return call
            finally:
                with self._shared.edit() as board:
                    _pay(board, request, order, result, bills)
                    self._settle(board, request, result, sent_at)
                    if call:
                        account = board.accounts[request.endpoint.player]
                        board.warn(*warnings_after(call, request.endpoint, account))
            if result.fault.kind == "context_length":
                raise UnfinishedError(_explain(request, result.fault))
            await self._back_off(request, order, faults, result.fault)
            faults += 1

    async def _take_turn(self, request: Request, order: Order) -> float:
        # Only the head of this worker's queue polls the board.
        async with self._queues[request.endpoint.key]:
            while True:
                with self._shared.edit() as board:
                    _raise_if_refused(board, request, order)
                    throttle, now = board.throttles[request.endpoint.key], time.time()
                    if not (wait := throttle.wait(now)):
                        throttle.send(self._worker, now, guess_tokens(request.messages))
                        return now
                await asyncio.sleep(min(wait, _NAP))

    async def _back_off(
        self, request: Request, order: Order, faults: int, fault: ProviderError
    ) -> None:
        ceiling = min(_FIRST_BACK_OFF * 2 ** min(faults, 16), _LONGEST_BACK_OFF)
        until = time.monotonic() + (fault.retry_after or 0) + random.uniform(ceiling / 2, ceiling)
        while (wait := until - time.monotonic()) > 0:
            _raise_if_refused(self._shared.read(), request, order)
            await asyncio.sleep(min(wait, _NAP))

    def _settle(self, board: Board, request: Request, result: Attempt, sent_at: float) -> None:
        throttle, now = board.throttles[request.endpoint.key], time.time()
        account, fault = board.accounts[request.endpoint.player], result.fault
        if reply := result.reply:
            board.uncaptured += not result.interactions
            used = reply.tokens.input + reply.tokens.output
            throttle.count_tokens(used - guess_tokens(request.messages))
        if result.queued or (fault and fault.kind == "rate_limit"):
            throttle.narrow(sent_at, now)
        throttle.land(self._worker)
        if fault is None:
            throttle.answered()
        elif fault.kind != "context_length":
            throttle.failed(now)
            wait = fault.retry_after or 0.0
            if (
                fault.permanent
                or wait > max(_LONGEST_RETRY_AFTER, throttle.limits.outage_seconds)
                or throttle.is_down(now, fault.kind)
            ):
                account.stopped = account.stopped or _explain(request, fault)
            else:
                board.retries += 1
                throttle.pause(now + wait)


def _pay(
    board: Board, request: Request, order: Order, result: Attempt, bills: list[billing.Bill]
) -> None:
    player, reply = request.endpoint.player, result.reply
    account = board.accounts[player]
    if result.abandoned:
        board.presume(player, order.pot)
    board.charge(player, order.pot, bills)
    if reply is None:
        return
    account.calls += 1
    account.priced_calls += reply.cost_usd is not None and reply.tokens != Tokens()
    # It was let in without a price, because its provider was expected to give each call's cost.
    expected_a_cost = account.reports_cost and account.dearest_call is None
    if expected_a_cost and not account.priced_calls and reply.cost_usd is None:
        problem = unknown_price(request.endpoint, order.pot)
        if order.pot == DEFAULT_POT:
            board.warn(problem)
        else:
            account.stopped = account.stopped or problem


def _raise_if_refused(board: Board, request: Request, order: Order) -> None:
    if error := refusal(board, order, [request.endpoint]):
        raise error


def _explain(request: Request, fault: ProviderError) -> str:
    return (
        f"{request.endpoint.player} could not go on ({fault.kind.replace('_', ' ')}): {fault} "
        f"{fault.advice} No score is affected, and the same command resumes its games."
    )


async def _journal(request: Request, result: Attempt, journal: Journal) -> Call:
    reply, reading = result.reply, Reading()
    try:
        reading = request.read(reply.text, reply.finish_reason) if reply else TIMED_OUT
    finally:
        # Even if a game's reader crashes, the reply has been paid for.
        call = _call(request, result, reading)
        await asyncio.to_thread(journal.append, call, result.interactions or [])
    return call


def _call(request: Request, result: Attempt, reading: Reading) -> Call:
    call = Call(
        channel=request.channel,
        player=request.endpoint.id,
        request_hash=request.hash,
        sent=request.messages,
        at=datetime.now(UTC).isoformat(timespec="seconds"),
        latency_ms=round(result.seconds * 1000),
        charged_ms=round(result.charged_seconds * 1000),
        litellm=client.litellm_version(),
        **reading._asdict(),
        **(vars(result.reply) if result.reply else {"cost_usd": 0.0}),
    )
    return call.model_copy(update={"checksum": call.expected_checksum()})
