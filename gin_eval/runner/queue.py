"""The jobs that schedules want, and which of them may start next."""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from filelock import BaseFileLock, Timeout

from gin_eval.common.errors import GinEvalError, UnfinishedError
from gin_eval.jobs.job import Job, Replayer
from gin_eval.providers.endpoint import Endpoint
from gin_eval.runner.budget import Budget
from gin_eval.runner.state import SharedState
from gin_eval.schedules.schedule import Wanted

# A job that has outlasted its expected length still has some way to go.
_LEAST_LEFT = 0.1


class NotWantedError(UnfinishedError):
    """No schedule wants this job any more. Its journal stays."""


@dataclass(eq=False)
class QueuedJob:
    job: Job[Any]
    group: Sequence[Job[Any]]
    """It is of use only together with these."""
    budget: Budget
    can_wait: bool
    wanted_by: int = 0
    """How many schedules want it. At none, it buys no more replies."""
    calls_made: Counter[str] = field(default_factory=Counter)
    """By player."""
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    def check(self, state: SharedState, asking: Sequence[Endpoint]) -> None:
        """Raises if nothing more may be asked for it."""
        error = state.refusal(self.job, self.budget, asking)
        if error:
            raise error
        if not self.wanted_by:
            raise NotWantedError

    @cached_property
    def expected_calls(self) -> dict[str, float]:
        """By player."""
        return {e.player: max(self.job.workload(e).calls, 1) for e in self.job.endpoints}

    @cached_property
    def price_class(self) -> tuple[object, ...]:
        """Equal for jobs that a budget can afford either all or none of."""
        return (self.budget, self.job.kind, len(self.group), *sorted(self.expected_calls))

    @property
    def share_done(self) -> float:
        expected = sum(self.expected_calls.values()) or 1
        made = sum(self.calls_made[player] for player in self.expected_calls)
        return min(made / expected, 1 - _LEAST_LEFT)


class JobQueue:
    def __init__(self, state: SharedState, replayer: Replayer, concurrency: int) -> None:
        self._state = state
        self._store = replayer.store
        self._problems = replayer.problems
        self._concurrency = concurrency
        self._waiting: OrderedDict[str, QueuedJob] = OrderedDict()
        self._begun: set[str] = set()
        """Jobs of whose group something has been bought, in this run or an earlier one."""
        self.running: dict[str, QueuedJob] = {}

    def add(self, step: Wanted, budget: Budget) -> list[QueuedJob]:
        """Those of the step's jobs that are still to be recorded. Hand them back to `release`."""
        added = []
        for group in (step.now, *step.ahead):
            for job in group:
                if job.id in self._problems or not job.needs_recording(self._store):
                    continue
                queued = self.running.get(job.id) or self._waiting.get(job.id)
                if queued is None:
                    queued = self._waiting[job.id] = QueuedJob(job, group, budget, step.can_wait)
                    if self._has_recordings(group):
                        self._begun.add(job.id)
                queued.wanted_by += 1
                added.append(queued)
        self._state.notify()
        return added

    def release(self, jobs: Sequence[QueuedJob]) -> None:
        for queued in jobs:
            queued.wanted_by -= 1
            if not queued.wanted_by and self._waiting.get(queued.job.id) is queued:
                del self._waiting[queued.job.id]
        self._state.notify()

    def put_begun_jobs_first(self) -> None:
        """What an earlier run paid for is finished before anything new is begun."""
        for id in list(self._waiting):
            if id not in self._begun:
                self._waiting.move_to_end(id)

    def claim(self) -> tuple[QueuedJob, BaseFileLock] | None:
        """The first job that may start, with the lock that keeps other runs from buying it too."""
        if len(self.running) >= self._concurrency:
            return None
        refused: list[tuple[QueuedJob, GinEvalError]] = []
        claimed = self._first_to_start(refused)
        for queued, error in refused:
            self.end(queued, error)
        if claimed:
            queued = claimed[0]
            self.running[queued.job.id] = self._waiting.pop(queued.job.id)
            self._begun.update(job.id for job in queued.group)
        return claimed

    def end(self, queued: QueuedJob, problem: GinEvalError | None) -> None:
        self._waiting.pop(queued.job.id, None)
        self.running.pop(queued.job.id, None)
        if problem:
            self._problems[queued.job.id] = problem
        queued.ended.set()
        self._state.notify()

    def pause(self, queued: QueuedJob) -> None:
        """A job stopped because nobody wanted it. Somebody may have come to want it since."""
        del self.running[queued.job.id]
        queued.calls_made.clear()
        if queued.wanted_by:
            self._waiting[queued.job.id] = queued
        self._state.notify()

    def _first_to_start(
        self, refused: list[tuple[QueuedJob, GinEvalError]]
    ) -> tuple[QueuedJob, BaseFileLock] | None:
        too_dear: set[tuple[object, ...]] = set()
        urgent_job_lacks_money = False
        in_flight = {queued.job.family for queued in self.running.values()}
        for queued in self._waiting.values():
            job = queued.job
            error = self._state.refusal(job, queued.budget, job.endpoints)
            if error:
                refused.append((queued, error))
                continue
            if (queued.can_wait and urgent_job_lacks_money) or self._awaits_a_trial(job):
                continue
            if job.family in in_flight:
                continue  # It will inherit the calls that are being bought.
            is_new = job.id not in self._begun
            if is_new and (queued.price_class in too_dear or not self._can_afford(queued)):
                too_dear.add(queued.price_class)
                urgent_job_lacks_money |= not queued.can_wait
                continue
            lock = self._store.lock(job.stem)
            try:
                lock.acquire()
            except Timeout:
                continue  # Another run on the same folder is recording it.
            return queued, lock
        return None

    def _awaits_a_trial(self, job: Job[Any]) -> bool:
        """A player that may not repeat its play has one job at a time, until one has replayed."""
        for player in job.outside_players:
            is_untried = player not in self._state.repeats_its_play
            if is_untried and any(player in q.job.outside_players for q in self.running.values()):
                return True
        return False

    def _can_afford(self, new: QueuedJob) -> bool:
        """Whether the budget should still cover a new group after all the jobs in flight.

        With none in flight the answer is yes: what it buys is kept for the next run.
        """
        accounts = self._state.accounts
        if not self._state.cost_money(new.job.endpoints):
            return True
        promised, playing = 0.0, set()
        for queued in self.running.values():
            if queued.budget is not new.budget:
                continue
            for player, calls in queued.expected_calls.items():
                calls_left = max(calls - queued.calls_made[player], calls * _LEAST_LEFT)
                promised += calls_left * accounts[player].dollars_per_call
                playing.add(player)
        needed = 0.0
        for player, calls in new.expected_calls.items():
            # A player's first group always starts, since only its replies can tell what it costs.
            if accounts[player].calls or player in playing:
                needed += len(new.group) * calls * accounts[player].dollars_per_call
        return not promised or promised + needed <= new.budget.left

    def _has_recordings(self, group: Sequence[Job[Any]]) -> bool:
        store = self._store
        return any(store.has_cassette(j.stem) or store.journal(j.stem).exists() for j in group)
