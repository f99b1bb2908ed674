"""Buys one reply: waits its turn, rides out the provider's faults, and journals the result."""

import asyncio
import random
import time
from collections import defaultdict
from datetime import UTC, datetime

from gin_eval.cassettes.calls import TIMED_OUT, Call, Reading, Request
from gin_eval.cassettes.journal import Journal
from gin_eval.cassettes.questions import Question
from gin_eval.common.errors import UnfinishedError
from gin_eval.engine.table import guess_tokens
from gin_eval.providers import billing, client
from gin_eval.providers.faults import ProviderError
from gin_eval.results.records import Tokens
from gin_eval.runner.attempt import Attempt, attempt
from gin_eval.runner.budget import Budget, unknown_price
from gin_eval.runner.queue import QueuedJob
from gin_eval.runner.state import SharedState
from gin_eval.runner.symptoms import Symptoms

_FIRST_BACK_OFF = 0.25
_LONGEST_BACK_OFF = 20.0
_LONGEST_RETRY_AFTER = 300.0


class NotWantedError(UnfinishedError):
    """No schedule wants this job any more. Its journal stays."""


class Caller:
    def __init__(self, state: SharedState, most_in_flight: int) -> None:
        self._state = state
        self._most_in_flight = most_in_flight
        self._lines: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._symptoms: dict[str, Symptoms] = defaultdict(Symptoms)
        self._spenders: set[str] = set()
        """Agents that have reported a cost of their own."""
        self._in_flight: dict[Budget, list[str]] = defaultdict(list)
        """The player of each call that a budget is about to be charged for."""

    async def buy(self, request: Request, queued: QueuedJob, journal: Journal) -> Call:
        """Raises UnfinishedError if the reply cannot be had in this run."""
        endpoint, budget = request.endpoint, queued.budget
        throttle = self._state.throttles[endpoint.key]
        faults = 0
        while True:
            sent_at = await self._take_turn(request, queued)
            try:
                with billing.meter() as bills:
                    result = await attempt(request, lambda: throttle.answers)
                try:
                    if result.fault is None:
                        return await self._keep(request, result, journal)
                finally:
                    self._pay(request, budget, result, bills)
                    self._adjust_throttle(request, result, sent_at)
            finally:
                # Only now, since a stop waits for the calls in flight. And whatever went wrong,
                # since other calls wait for this one's place.
                self._in_flight[budget].remove(endpoint.player)
                throttle.in_flight -= 1
                self._state.notify()
            if result.fault.kind == "context_length":  # It concerns this job alone.
                raise UnfinishedError(_explain(request, result.fault))
            await self._back_off(request, queued, faults, result.fault)
            faults += 1

    async def put(self, question: Question, queued: QueuedJob, journal: Journal) -> Call:
        """Ask a person or an agent. What it says that it spent comes out of the budget too."""
        state, budget = self._state, queued.budget
        if not question.is_receipt:
            self._check_question(question, queued)
        if not question.may_spend:
            # A person has seen the position, even if no answer ever comes.
            await asyncio.to_thread(journal.begin)
        call = await question.answer(question)
        budget.spent += call.cost_usd or 0.0
        if call.cost_usd:
            self._spenders.add(question.asker)
        if call.cost_usd is None:
            state.has_unknown_cost = True
            state.warn(
                f"The cost of {question.asker} is unknown, so no budget caps it. An agent can "
                "report its costs with turn.spend(usd), or turn.spend(0) if it has none."
            )
        if call.failure == TIMED_OUT.failure:
            state.warn(
                f"{question.asker} hangs or is slow, which counts against it. {call.message}"
            )
        await asyncio.to_thread(journal.append, call, [])
        return call

    def _check_question(self, question: Question, queued: QueuedJob) -> None:
        if error := self._state.refusal(queued.job, queued.budget, ()):
            raise error
        if question.asker in self._spenders and queued.budget.left <= 0:
            raise queued.budget.spent_error()
        if not queued.wanted_by:
            raise NotWantedError

    def _check(self, request: Request, queued: QueuedJob) -> None:
        if error := self._state.refusal(queued.job, queued.budget, [request.endpoint]):
            raise error
        if not queued.wanted_by:
            raise NotWantedError

    async def _take_turn(self, request: Request, queued: QueuedJob) -> float:
        endpoint = request.endpoint
        throttle = self._state.throttles[endpoint.key]
        # Calls to one model go in the order in which they came.
        async with self._lines[endpoint.key]:
            while True:
                self._check(request, queued)
                now = time.time()
                if throttle.is_full or self._too_many_in_flight(request, queued.budget):
                    await self._state.wait_for_change(None)
                elif throttle.pacing(now):
                    await self._state.wait_for_change(throttle.pacing(now))
                else:
                    throttle.send(now, guess_tokens(request.messages))
                    self._in_flight[queued.budget].append(endpoint.player)
                    return now

    def _too_many_in_flight(self, request: Request, budget: Budget) -> bool:
        state = self._state
        if state.calls_in_flight >= self._most_in_flight:
            return True
        # Calls that may use up the budget are awaited, so that it is passed by little.
        expected = 0.0
        for player in self._in_flight[budget]:
            expected += state.accounts[player].dollars_per_call
        return expected >= budget.left and state.cost_money([request.endpoint])

    async def _back_off(
        self, request: Request, queued: QueuedJob, faults: int, fault: ProviderError
    ) -> None:
        ceiling = min(_FIRST_BACK_OFF * 2 ** min(faults, 16), _LONGEST_BACK_OFF)
        until = time.monotonic() + (fault.retry_after or 0) + random.uniform(ceiling / 2, ceiling)
        while time.monotonic() < until:
            self._check(request, queued)
            await self._state.wait_for_change(until - time.monotonic())

    async def _keep(self, request: Request, result: Attempt, journal: Journal) -> Call:
        call = await _journal(request, result, journal)
        symptoms = self._symptoms[request.endpoint.player]
        for warning in symptoms.warnings_after(call, request.endpoint):
            self._state.warn(warning)
        return call

    def _pay(
        self, request: Request, budget: Budget, result: Attempt, bills: list[billing.Bill]
    ) -> None:
        state, player, reply = self._state, request.endpoint.player, result.reply
        account = state.accounts[player]
        if result.abandoned:
            account.presume(budget)
        account.charge(budget, bills)
        if reply is None:
            return
        account.calls += 1
        account.priced_calls += reply.cost_usd is not None and reply.tokens != Tokens()
        # It was let in without a price, because its provider was expected to give each call's cost.
        expected_a_cost = account.reports_cost and account.dearest_call is None
        if expected_a_cost and not account.priced_calls and reply.cost_usd is None:
            problem = unknown_price(request.endpoint, budget)
            if budget.is_users_own:
                state.stopped_players.setdefault(player, problem)
            else:
                state.warn(problem)

    def _adjust_throttle(self, request: Request, result: Attempt, sent_at: float) -> None:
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
        too_long = wait > max(_LONGEST_RETRY_AFTER, throttle.limits.outage_seconds)
        if fault.permanent or too_long or throttle.is_down(now, fault.kind):
            state.stopped_players.setdefault(request.endpoint.player, _explain(request, fault))
        else:
            state.retries += 1
            throttle.pause(now + wait)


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
