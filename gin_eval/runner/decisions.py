"""Asks a person or an agent. What an agent says that it spent comes out of the budget too."""

import asyncio
import time
from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

from gin_eval.cassettes.calls import TIMED_OUT, Call
from gin_eval.cassettes.journal import Journal
from gin_eval.cassettes.questions import AgentFaultError, Question
from gin_eval.common.errors import UnfinishedError
from gin_eval.jobs.table import guess_tokens
from gin_eval.providers.endpoint import Limits
from gin_eval.results.usage import Tokens
from gin_eval.runner.account import Account
from gin_eval.runner.budget import Budget, Reservation
from gin_eval.runner.queue import QueuedJob
from gin_eval.runner.state import SharedState
from gin_eval.runner.throttle import MOST_PURCHASES, Throttle, back_off

# With no cost reported after this many, the agent hangs, and is not merely slow to report one.
_LATE_DECISIONS_TO_HANG = 10


class _Fault(NamedTuple):
    error: AgentFaultError
    may_have_cost: bool


class Decisions:
    def __init__(self, state: SharedState) -> None:
        self._state = state
        self._accounts: dict[str, Account] = defaultdict(Account)
        self._queue_locks: dict[tuple[str, Budget], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._reported: dict[tuple[str, str], float] = {}
        """What each decision in flight has cost so far, by its job and channel."""
        self._late: Counter[str] = Counter()

    @property
    def in_flight(self) -> int:
        """The decisions of agents that may be spending through a client of their own."""
        return len(self._reported)

    async def ask(self, question: Question, queued: QueuedJob, journal: Journal) -> Call:
        if question.is_receipt:
            key = queued.job.id, question.channel
            call = await question.answer(question)
            self._charge(question.asker, queued.budget, call.cost_usd or 0.0)
            if key in self._reported:  # Or else the decision was abandoned.
                self._reported[key] += call.cost_usd or 0.0
        elif question.may_spend:
            call = await self._ask_agent(question, queued)
        else:
            queued.check(self._state, ())
            # A person has seen the position, even if no answer ever comes.
            await self._state.write(journal.begin)
            call = await question.answer(question)
        await self._state.write(journal.append, call, [])
        return call

    def _charge(self, agent: str, budget: Budget, usd: float) -> None:
        self._accounts[agent].charge(budget, usd)
        self._state.unknown_costs.discard(agent)

    async def _ask_agent(self, question: Question, queued: QueuedJob) -> Call:
        """Rides out the faults that it reports, as a provider's are ridden out."""
        state, account = self._state, self._accounts[question.asker]
        throttle = state.agent_throttles.setdefault(question.asker, Throttle(Limits()))
        faults = purchases = 0
        while True:
            outcome = await self._try_once(question, queued, account, throttle)
            if isinstance(outcome, Call):
                return outcome
            purchases += outcome.may_have_cost
            if purchases >= MOST_PURCHASES:
                raise UnfinishedError(
                    f"One decision was paid for {purchases} times with no move. "
                    + _explain(question, outcome.error)
                )
            until = time.monotonic() + back_off(faults, outcome.error.retry_after)
            while time.monotonic() < until:
                self._check(question, queued)
                await state.wait_for_change(until - time.monotonic())
            faults += 1

    async def _try_once(
        self, question: Question, queued: QueuedJob, account: Account, throttle: Throttle
    ) -> Call | _Fault:
        state = self._state
        reservation = await self._take_turn(question, queued, account, throttle)
        key, sent_at = (queued.job.id, question.channel), time.time()
        self._reported[key] = 0.0
        has_ended, reported = False, 0.0

        def charge_late(usd: float) -> None:
            nonlocal reported
            reported += usd
            self._charge(question.asker, queued.budget, usd)
            account.learn(reported, Tokens())

        live = replace(question, costs_money=account.costs_money, charge_late=charge_late)
        try:
            call = await question.answer(live)
            has_ended = call.failure != TIMED_OUT.failure
        except AgentFaultError as error:
            has_ended = error.cost_is_known
            self._slow_down(question, throttle, error, sent_at)
            is_unbilled = not error.cost_is_known and account.costs_money
            return _Fault(error, is_unbilled or self._reported[key] > 0)
        finally:
            reported += self._reported.pop(key)
            if not (has_ended or reported):  # Its own call may still be billed.
                account.charge(queued.budget, reservation.usd, confirmed=False)
            account.release(reservation)
            account.learn(reported, Tokens())
            throttle.in_flight -= 1
            state.notify()
        throttle.answered()
        self._learn_from(call, question.asker, account)
        return call

    def _learn_from(self, call: Call, agent: str, account: Account) -> None:
        state, is_late = self._state, call.failure == TIMED_OUT.failure
        cost_is_unknown = call.cost_usd is None and not account.costs_money
        if cost_is_unknown:
            state.unknown_costs.add(agent)
        if is_late:
            state.warn(f"{agent} hangs or is slow, which counts against it. {call.message}")
            self._late[agent] += 1
        elif cost_is_unknown:
            state.warn(
                f"The cost of {agent} is unknown, so no budget caps it. An agent can "
                "report its costs with turn.spend(usd), or turn.spend(0) if it has none."
            )
        # A cost may yet be reported, so such a decision lets no more of them go at once.
        if not (is_late and cost_is_unknown and self._late[agent] <= _LATE_DECISIONS_TO_HANG):
            account.calls += 1

    def _slow_down(
        self, question: Question, throttle: Throttle, error: AgentFaultError, sent_at: float
    ) -> None:
        now = time.time()
        throttle.narrow(sent_at, now)  # Any of its faults may be a rate limit, or a queue.
        throttle.failed(now)
        if throttle.is_too_long(error.retry_after) or throttle.is_down(now, "server"):
            self._state.stopped_agents.setdefault(question.asker, _explain(question, error))
        else:
            self._state.retries += 1
            throttle.pause(now + error.retry_after)

    def _check(self, question: Question, queued: QueuedJob) -> None:
        # A type of player from another package may hold an agent that its job does not list.
        if question.asker in self._state.stopped_agents:
            raise UnfinishedError(self._state.stopped_agents[question.asker])
        queued.check(self._state, ())

    async def _take_turn(
        self, question: Question, queued: QueuedJob, account: Account, throttle: Throttle
    ) -> Reservation:
        budget = queued.budget
        async with self._queue_locks[question.asker, budget]:
            while True:
                self._check(question, queued)
                if account.costs_money and budget.left <= 0:
                    raise budget.spent_error()
                has_room = budget.has_room() or not account.costs_money
                now = time.time()
                if not has_room or account.must_learn_first or throttle.is_full:
                    await self._state.wait_for_change(None)
                elif throttle.pacing(now):
                    await self._state.wait_for_change(throttle.pacing(now))
                else:
                    throttle.send(now, guess_tokens(question.messages))
                    return account.reserve(budget, account.dearest_call, is_decision=True)


def _explain(question: Question, error: AgentFaultError) -> str:
    return (
        f"The agent {question.asker} could not go on: {str(error).rstrip('.')}. Check the service "
        "that it calls, or give it `limits`. No score is affected, and the same command resumes "
        "its games."
    )
