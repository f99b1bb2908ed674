"""Buys one reply: waits its turn, rides out the provider's faults, and journals the result."""

import asyncio
import time
from collections import defaultdict
from datetime import UTC, datetime

from gin_eval.cassettes.calls import TIMED_OUT, Call, ModelRequest, Reading
from gin_eval.cassettes.journal import Journal
from gin_eval.common.errors import UnfinishedError
from gin_eval.jobs.table import guess_tokens
from gin_eval.providers import client
from gin_eval.providers.faults import ProviderError
from gin_eval.providers.worst_case import most_prompt_tokens, most_reply_tokens
from gin_eval.results.usage import Tokens
from gin_eval.runner.account import slowed_by_reservations, unknown_price
from gin_eval.runner.attempt import Attempt, SentCall, attempt
from gin_eval.runner.budget import Budget, Reservation
from gin_eval.runner.queue import QueuedJob
from gin_eval.runner.state import SharedState
from gin_eval.runner.symptoms import Symptoms
from gin_eval.runner.throttle import MOST_PURCHASES, back_off

# Some servers count a few special tokens on top of it.
_TOKENS_BEYOND_A_CAP = 32


class Caller:
    def __init__(self, state: SharedState, most_in_flight: int, wanted_in_flight: int) -> None:
        self._state = state
        self._most_in_flight = most_in_flight
        self._wanted_in_flight = wanted_in_flight
        """What the jobs would keep in flight, if money were no object."""
        self._queue_locks: dict[tuple[str, Budget, bool], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._symptoms: dict[str, Symptoms] = defaultdict(Symptoms)
        self._has_said_it_is_slowed = False

    async def buy(self, request: ModelRequest, queued: QueuedJob, journal: Journal) -> Call:
        """Raises UnfinishedError if the reply cannot be had in this run."""
        faults = purchases = 0
        while True:
            result = Attempt()
            call = await self._try_once(request, queued, journal, result)
            if call:
                return call
            assert result.fault and result.call
            purchases += not result.call.is_free
            # These concern this job alone.
            if result.fault.kind == "context_length":
                raise UnfinishedError(_explain(request, result.fault))
            if purchases >= MOST_PURCHASES:
                raise UnfinishedError(
                    f"One prompt was bought {purchases} times with no usable reply. "
                    + _explain(request, result.fault)
                )
            await self._back_off(request, queued, faults, result.fault)
            faults += 1

    async def _try_once(
        self, request: ModelRequest, queued: QueuedJob, journal: Journal, result: Attempt
    ) -> Call | None:
        """None after a provider's fault."""
        state, endpoint = self._state, request.endpoint
        throttle = state.throttles[endpoint.key]
        reservation = await self._take_turn(request, queued)
        sent_at = time.time()
        try:
            await attempt(request, result, lambda: throttle.answers, lambda: not state.stop_reason)
            if state.stop_reason and result.fault:
                raise state.stop_reason
            try:
                return await self._keep(request, result, journal)
            finally:
                self._adjust_throttle(request, result, sent_at)
        finally:
            # Only now, since a stop waits for the calls in flight. And whatever went wrong,
            # since other calls wait for this one's place.
            self._pay(request, reservation, result)
            throttle.in_flight -= 1
            state.notify()

    async def _take_turn(self, request: ModelRequest, queued: QueuedJob) -> Reservation:
        state, endpoint, budget = self._state, request.endpoint, queued.budget
        throttle, account = state.throttles[endpoint.key], state.accounts[endpoint.player]
        most = Tokens(
            input=most_prompt_tokens(request.messages, request.shape, request.keywords),
            output=most_reply_tokens(endpoint.config, request.keywords),
        )
        is_inner = request.inner_model is not None
        # Calls to one model go in the order in which they came. Agents' calls queue apart, since
        # another call may be waiting for the money that their decisions hold.
        async with self._queue_locks[endpoint.key, budget, is_inner]:
            while True:
                queued.check(state, [endpoint])
                now = time.time()
                is_busy = throttle.is_full or state.calls_in_flight >= self._most_in_flight
                if is_busy or account.must_learn_first:
                    await state.wait_for_change(None)
                elif account.costs_money and not budget.has_room(within_a_decision=is_inner):
                    self._say_it_is_slowed(request, most, budget)
                    await state.wait_for_change(None)
                elif throttle.pacing(now):
                    await state.wait_for_change(throttle.pacing(now))
                else:
                    throttle.send(now, guess_tokens(request.messages))
                    return account.reserve(budget, account.worst_case(most))

    def _say_it_is_slowed(self, request: ModelRequest, most: Tokens, budget: Budget) -> None:
        endpoint = request.endpoint
        account = self._state.accounts[endpoint.player]
        price = account.known_price
        if self._has_said_it_is_slowed or price is None or account.ignores_its_cap:
            return
        warning = slowed_by_reservations(endpoint, price, most, budget, self._wanted_in_flight)
        if warning:
            self._has_said_it_is_slowed = True
            self._state.warn(warning)

    async def _back_off(
        self, request: ModelRequest, queued: QueuedJob, faults: int, fault: ProviderError
    ) -> None:
        until = time.monotonic() + back_off(faults, fault.retry_after or 0)
        while time.monotonic() < until:
            queued.check(self._state, [request.endpoint])
            await self._state.wait_for_change(until - time.monotonic())

    async def _keep(self, request: ModelRequest, result: Attempt, journal: Journal) -> Call | None:
        """Journals the model's reply, or its timeout. None for a provider's fault."""
        if result.fault:
            return None
        reply, reading = result.reply, TIMED_OUT
        symptoms = self._symptoms[request.endpoint.player]
        if reply:
            try:
                reading = request.read(reply.text, reply.finish_reason)
            except Exception:
                # Even if a game's reader crashes, the reply has been paid for.
                await self._journal(request, result, Reading(), journal)
                raise
            fault = symptoms.fault_if_unplayable(reply)
            if fault and reading.action is None:
                result.reply, result.fault = None, fault
                return None
        call = await self._journal(request, result, reading, journal)
        for warning in symptoms.warnings_after(call, request.endpoint):
            self._state.warn(warning)
        return call

    async def _journal(
        self, request: ModelRequest, result: Attempt, reading: Reading, journal: Journal
    ) -> Call:
        call = _call(request, result, reading)
        await self._state.write(journal.append, call, result.interactions or [])
        return call

    def _pay(self, request: ModelRequest, reservation: Reservation, result: Attempt) -> None:
        state, endpoint, budget = self._state, request.endpoint, reservation.budget
        account = state.accounts[endpoint.player]

        def pay_for(sent: SentCall, worst_case: float) -> None:
            if sent.bill:
                account.charge(budget, sent.bill.usd or 0.0)
            elif not sent.is_free:
                account.charge(budget, worst_case, confirmed=False)

        if result.call:
            pay_for(result.call, reservation.usd)
        if result.probe:
            most = Tokens(
                input=most_prompt_tokens(client.PROBE_PROMPT),
                output=most_reply_tokens(client.probe_config(endpoint.config)),
            )
            pay_for(result.probe, account.cost_of(most))
        account.release(reservation)
        bill = result.call.bill if result.call else None
        if bill:
            account.learn(bill.usd or 0.0, bill.tokens)
            self._check_the_cap(request, bill.tokens)
        if result.reply is None:
            return
        account.calls += 1
        if account.known_price or bill:
            return
        if account.reports_cost:  # It was let in with no price, in the hope of a cost each call.
            state.stopped_players.setdefault(endpoint.player, unknown_price(endpoint))
        else:
            state.unknown_costs.add(endpoint.player)

    def _check_the_cap(self, request: ModelRequest, used: Tokens) -> None:
        endpoint = request.endpoint
        account = self._state.accounts[endpoint.player]
        most = most_reply_tokens(endpoint.config, request.keywords)
        if account.ignores_its_cap or used.output <= most + _TOKENS_BEYOND_A_CAP:
            return
        account.ignores_its_cap = True
        self._state.warn(
            f"A reply of {endpoint.player} had {used.output:,} tokens, past its cap of {most:,}. "
            "The budget now sets a reply with no cap aside for each of its calls."
        )

    def _adjust_throttle(self, request: ModelRequest, result: Attempt, sent_at: float) -> None:
        state, fault, now = self._state, result.fault, time.time()
        throttle = state.throttles[request.endpoint.key]
        if result.reply:
            state.uncaptured += not result.interactions
            used = result.reply.tokens.input + result.reply.tokens.output
            throttle.count_tokens(used - guess_tokens(request.messages))
        if result.queued or (fault and fault.kind == "rate_limit"):
            throttle.narrow(sent_at, now)
        if fault is None:
            throttle.answered()
            return
        if fault.kind == "context_length":
            return
        throttle.failed(now)
        wait = fault.retry_after or 0.0
        if fault.permanent or throttle.is_too_long(wait) or throttle.is_down(now, fault.kind):
            state.stopped_players.setdefault(request.endpoint.player, _explain(request, fault))
        else:
            state.retries += 1
            throttle.pause(now + wait)


def _explain(request: ModelRequest, fault: ProviderError) -> str:
    return (
        f"{request.endpoint.player} could not go on ({fault.kind.replace('_', ' ')}): {fault} "
        f"{fault.advice} No score is affected, and the same command resumes its games."
    )


def _call(request: ModelRequest, result: Attempt, reading: Reading) -> Call:
    details = None
    if request.inner_model:
        details = {
            "model": request.inner_model,
            "message": result.reply.whole if result.reply else {},
        }
    call = Call(
        details=details,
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
