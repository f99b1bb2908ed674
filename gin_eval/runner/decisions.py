"""Asks a person or an agent. What an agent says that it spent comes out of the budget too."""

import asyncio
from collections import defaultdict

from gin_eval.cassettes.calls import TIMED_OUT, Call
from gin_eval.cassettes.journal import Journal
from gin_eval.cassettes.questions import Question
from gin_eval.results.usage import Tokens
from gin_eval.runner.account import Account
from gin_eval.runner.budget import Budget, Reservation
from gin_eval.runner.queue import QueuedJob
from gin_eval.runner.state import SharedState


class Decisions:
    def __init__(self, state: SharedState) -> None:
        self._state = state
        self._accounts: dict[str, Account] = defaultdict(Account)
        self._queue_locks: dict[tuple[str, Budget], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._reported: dict[tuple[str, str], float] = {}
        """What each decision in flight has cost so far, by its job and channel."""

    @property
    def in_flight(self) -> int:
        """The decisions of agents that may be spending through a client of their own."""
        return len(self._reported)

    async def ask(self, question: Question, queued: QueuedJob, journal: Journal) -> Call:
        if question.is_receipt:
            key = queued.job.id, question.channel
            call = await question.answer(question)
            self._accounts[question.asker].charge(queued.budget, call.cost_usd or 0.0)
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

    async def _ask_agent(self, question: Question, queued: QueuedJob) -> Call:
        state, account = self._state, self._accounts[question.asker]
        reservation = await self._take_turn(question, queued, account)
        key = queued.job.id, question.channel
        self._reported[key] = 0.0
        has_ended = False
        try:
            call = await question.answer(question)
            has_ended = call.failure != TIMED_OUT.failure
        finally:
            reported = self._reported.pop(key)
            if not (has_ended or reported):  # Its own call may still be billed.
                account.charge(queued.budget, reservation.usd, confirmed=False)
            account.release(reservation)
            account.learn(reported, Tokens())
            state.notify()
        account.calls += 1
        if call.cost_usd is None and not account.costs_money:
            state.has_unknown_cost = True
            state.warn(
                f"The cost of {question.asker} is unknown, so no budget caps it. An agent can "
                "report its costs with turn.spend(usd), or turn.spend(0) if it has none."
            )
        if not has_ended:
            state.warn(
                f"{question.asker} hangs or is slow, which counts against it. {call.message}"
            )
        return call

    async def _take_turn(
        self, question: Question, queued: QueuedJob, account: Account
    ) -> Reservation:
        budget = queued.budget
        async with self._queue_locks[question.asker, budget]:
            while True:
                queued.check(self._state, ())
                if account.costs_money and budget.left <= 0:
                    raise budget.spent_error()
                has_room = budget.has_room() or not account.costs_money
                if has_room and not account.must_learn_first:
                    return account.reserve(budget, account.dearest_call, is_decision=True)
                await self._state.wait_for_change(None)
