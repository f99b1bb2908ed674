"""Follows schedules and records the jobs that they want, on an event loop in the background."""

import asyncio
import os
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from threading import Thread
from typing import Any

from filelock import BaseFileLock

from gin_eval.cassettes import traffic
from gin_eval.cassettes.calls import Call, ModelRequest
from gin_eval.cassettes.journal import Journal
from gin_eval.cassettes.playback import MismatchError, Playback
from gin_eval.cassettes.questions import Question
from gin_eval.common.errors import GinEvalError, RunStoppedError, UnfinishedError
from gin_eval.common.phrases import counted, spending
from gin_eval.jobs.job import Job, Replayer, replay
from gin_eval.providers import client
from gin_eval.runner.budget import Budget
from gin_eval.runner.caller import Caller
from gin_eval.runner.decisions import Decisions
from gin_eval.runner.queue import JobQueue, NotWantedError, QueuedJob
from gin_eval.runner.signals import seconds_to_wait
from gin_eval.runner.state import SharedState, unwritable
from gin_eval.schedules.schedule import Schedule, Wanted

_SECONDS_TO_ABANDON = 1
# Calls that all began together would be timed while they queue for the processor.
_STAGGER_SECONDS = 0.01
# Nothing tells us when another run lets go of a job.
_LOCK_POLL_SECONDS = 0.2
_ENOUGH_OPEN_FILES = 10_240  # The most that macOS grants.
_FILES_FOR_THE_REST = 80


@dataclass(eq=False)
class OpenSchedule:
    """A schedule, followed as far as its first job that is not recorded."""

    schedule: Schedule
    budget: Budget
    step: Wanted
    steps: Iterator[Wanted]
    jobs: list[Job[Any]]
    """All that it may still have recorded."""


def open_schedule(schedule: Schedule, budget: Budget, replayer: Replayer) -> OpenSchedule | None:
    """None if it wants nothing that is not recorded."""
    store = replayer.store
    if schedule.is_recorded(store):
        return None
    steps = schedule.wanted(replayer)
    while step := _next_step(steps):
        if any(job.needs_recording(store) for job in step.now):
            jobs = [job for job in chain(step.now, step.later) if job.needs_recording(store)]
            return OpenSchedule(schedule, budget, step, steps, jobs)
    return None


def purchases_of(schedules: Sequence[OpenSchedule]) -> list[tuple[Job[Any], Budget]]:
    """Each job once, with the budget of the first schedule that wants it."""
    by_id: dict[str, tuple[Job[Any], Budget]] = {}
    for each in schedules:
        for job in each.jobs:
            by_id.setdefault(job.id, (job, each.budget))
    return list(by_id.values())


def _next_step(steps: Iterator[Wanted]) -> Wanted | None:
    try:
        return next(steps, None)
    except Exception:
        return None  # Its conclusion meets the same error, and fails its own test alone.


class Recorder:
    """`replayer.problems` gains the reason for each job that could not be recorded."""

    def __init__(
        self, schedules: Sequence[OpenSchedule], replayer: Replayer, concurrency: int
    ) -> None:
        """Raises GinEvalError if a key or a price is missing."""
        self._schedules = schedules
        self._store = replayer.store
        self._problems = replayer.problems
        self.purchases = purchases_of(schedules)
        self.state = SharedState(self.purchases)
        most = _most_in_flight(len(self.state.throttles))
        if most < min(concurrency, len(self.purchases)):
            self.state.warn(
                f"The limit on open files allows {most} games in flight, and not {concurrency}. "
                "Raise it with `ulimit -n`."
            )
        self.queue = JobQueue(self.state, replayer, min(concurrency, most))
        self.recorded: Counter[str] = Counter()
        """The units that got their cassette in this run, by their noun."""
        self.bought: Counter[str] = Counter()
        """Those of them that needed a new call."""
        self.bought_jobs: set[str] = set()
        """The ids of the jobs, finished or not, for which anything was asked."""
        self._caller = Caller(self.state, most, _wanted_in_flight(self.purchases, concurrency))
        self._decisions = Decisions(self.state)
        self._loop = asyncio.new_event_loop()
        self._task: asyncio.Task[None] | None = None
        self._ended: Future[None] = Future()

    def start(self, on_ready: Callable[[Schedule], None]) -> None:
        """`on_ready` is called from another thread, once for each schedule that can conclude."""
        Thread(target=self._run, args=[on_ready], name="gin-eval", daemon=True).start()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the recorder has ended."""
        if not wait([self._ended], seconds).done:
            return False
        self._ended.result()
        return True

    def stop_buying(self) -> None:
        stopped = RunStoppedError("The run was stopped before this was finished.")
        self._in_the_loop(lambda: self.state.stop(stopped))

    def close(self, say: Callable[[str], None], *, interrupted: bool = False) -> None:
        """Buy nothing more, and wait until the replies that are paid for are on disk."""
        self.stop_buying()
        seconds = seconds_to_wait()
        in_flight = self.state.calls_in_flight or self._decisions.in_flight
        if interrupted and in_flight:
            how_long = f" up to {seconds:g} s" if seconds else ""
            say(
                f"Waiting{how_long} for the paid replies of {counted(in_flight, 'call')}. "
                f"A second Ctrl-C abandons them. So far this run spent {self.spending}."
            )
        try:
            self.wait(seconds)
        finally:
            self._in_the_loop(lambda: self._task and self._task.cancel())
            wait([self._ended], _SECONDS_TO_ABANDON)

    @property
    def spending(self) -> str:
        return spending(self.state.spent, self.state.unconfirmed)

    def _in_the_loop(self, action: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # The loop has already ended.
            self._loop.call_soon_threadsafe(action)

    def _run(self, on_ready: Callable[[Schedule], None]) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._follow_all(on_ready))
        except asyncio.CancelledError:
            self._ended.set_result(None)
        except BaseException as error:
            self._ended.set_exception(error)
        else:
            self._ended.set_result(None)

    async def _follow_all(self, on_ready: Callable[[Schedule], None]) -> None:
        self._task = asyncio.current_task()
        async with asyncio.TaskGroup() as tasks:
            following = set()
            for each in self._schedules:
                task = tasks.create_task(self._follow(each, on_ready))
                following.add(task)
                task.add_done_callback(following.discard)
                task.add_done_callback(lambda _: self.state.notify())
            await asyncio.sleep(0)  # Each of them queues its first step, in order.
            self.queue.put_begun_jobs_first()
            can_call = await self._load_libraries()
            try:
                while following or self.queue.running:
                    claimed = self._claim()
                    if claimed:
                        tasks.create_task(self._record_claimed(*claimed))
                        await asyncio.sleep(_STAGGER_SECONDS)
                    else:
                        await self.state.wait_for_change(_LOCK_POLL_SECONDS)
            finally:
                if can_call:
                    await client.close()
                    traffic.stop()

    async def _load_libraries(self) -> bool:
        """LiteLLM takes seconds to import, so a run that asks no model does without it."""
        if not self.state.throttles:
            return False
        try:
            await asyncio.to_thread(client.load)
            traffic.load()
        except Exception as error:
            self.state.stop(self._problem_from(error))
            return False
        return True

    async def _follow(self, opened: OpenSchedule, on_ready: Callable[[Schedule], None]) -> None:
        step: Wanted | None = opened.step
        held: list[QueuedJob] = []
        try:
            while step:
                # Added before the last step's are released, so that those in both go on.
                added = self.queue.add(step, opened.budget)
                self.queue.release(held)
                held = added
                needed = {job.id for job in step.now}
                for queued in held:
                    if queued.job.id in needed:
                        await queued.ended.wait()
                # In a thread, since a schedule replays jobs while calls are being timed here.
                step = await asyncio.to_thread(_next_step, opened.steps)
        except Exception as error:
            # Raised from here, it would cancel other schedules' calls, which are paid for.
            problem = self._problem_from(error)
            for job in opened.jobs:
                self._problems.setdefault(job.id, problem)
        finally:
            self.queue.release(held)
            on_ready(opened.schedule)

    def _claim(self) -> tuple[QueuedJob, BaseFileLock] | None:
        try:
            return self.queue.claim()
        except Exception as error:
            # Once the run is stopped, the next claim ends every job that waits.
            self.state.stop(self._problem_from(error))
            return None

    async def _record_claimed(self, queued: QueuedJob, lock: BaseFileLock) -> None:
        try:
            if queued.job.needs_recording(self._store):  # Another run may just have finished it.
                await self._record(queued)
                await self._try_replay(queued.job)
        except MismatchError as error:
            self.state.repeats_its_play |= dict.fromkeys(queued.job.outside_players, False)
            self.queue.end(queued, error)
        except NotWantedError:
            self.queue.pause(queued)
        except Exception as error:
            self.queue.end(queued, self._problem_from(error))
        except asyncio.CancelledError:
            # A job that never ended would keep its schedules waiting for ever.
            self.queue.end(queued, UnfinishedError("It was cancelled before it was finished."))
            raise
        else:
            self.queue.end(queued, None)
        finally:
            lock.release()

    async def _record(self, queued: QueuedJob) -> None:
        """Replay the journal, go on from its end, and seal it."""
        job = queued.job
        bought: set[int] = set()
        path = self._store.journal(job.stem)
        journal = await asyncio.to_thread(self._open_journal, job)
        playback = Playback(path, journal.recording, job.identity)

        async def ask(request: ModelRequest | Question) -> Call:
            if playback.has_call_for(request):
                await asyncio.sleep(0)  # Other jobs' calls are being timed on this loop.
                call = await playback.ask(request)
            elif isinstance(request, Question):
                if request.may_spend:
                    bought.add(job.unit_of(request.channel))
                call = await self._decisions.ask(request, queued, journal)
            else:
                bought.add(job.unit_of(request.channel))
                call = await self._caller.buy(request, queued, journal)
            if bought:
                self.bought_jobs.add(job.id)
            # Only now: until it is paid for, the budget must keep room for it.
            queued.calls_made[request.asker] += 1
            return call

        await job.run(ask, self._store)
        playback.finish()
        await self.state.write(journal.seal, self._store.cassette(job.stem))
        self.recorded[job.unit.noun] += job.size
        self.bought[job.unit.noun] += len(bought)

    async def _try_replay(self, job: Job[Any]) -> None:
        """A player that does not repeat its play would waste every reply of its opponents."""
        if job.outside_players:
            await asyncio.to_thread(replay, job, self._store)
            for player in job.outside_players:
                self.state.repeats_its_play.setdefault(player, True)

    def _open_journal(self, job: Job[Any]) -> Journal:
        path = self._store.journal(job.stem)
        journal = Journal(path, job.identity)
        if journal.recording.calls:
            return journal
        for call in job.inherited_calls(self._store):
            journal.append(call, [])
        # Opened again, since a journal's `recording` is what it held at its opening.
        return Journal(path, job.identity)

    def _problem_from(self, error: Exception) -> GinEvalError:
        """A fault of the disk also stops all buying, since replies could not be kept."""
        if isinstance(error, GinEvalError):
            return error
        if not isinstance(error, OSError):
            return UnfinishedError("".join(traceback.format_exception(error)))
        problem = unwritable(error)
        self.state.stop(problem)
        return problem


def _wanted_in_flight(purchases: Sequence[tuple[Job[Any], Budget]], concurrency: int) -> int:
    calls = []
    for job, _ in purchases:
        calls.append(max((job.workload(each).at_once for each in job.endpoints), default=0))
    return sum(sorted(calls, reverse=True)[:concurrency])


def _most_in_flight(models: int) -> int:
    """The jobs, and the calls, that the limit on open files allows once it is raised."""
    if os.name != "posix":
        return _ENOUGH_OPEN_FILES
    import resource

    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed == resource.RLIM_INFINITY:
        return _ENOUGH_OPEN_FILES
    wanted = _ENOUGH_OPEN_FILES
    if ceiling != resource.RLIM_INFINITY:
        wanted = min(wanted, ceiling)
    if allowed < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
        allowed = wanted
    # A lock and a probe's socket, and for each model a socket that stays open between calls.
    return max((allowed - _FILES_FOR_THE_REST) // (2 + min(models, 4)), 1)
