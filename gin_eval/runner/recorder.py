"""Records games on a background event loop, ahead of the tests that wait for them.

Every worker knows all the games that the run needs, and claims them in order through the board
and a lock for each game. A test then replays its cassettes, whichever process recorded them.
"""

import asyncio
import time
import traceback
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread

from filelock import BaseFileLock, Timeout

from gin_eval.cassettes import traffic
from gin_eval.cassettes.calls import Call, Request
from gin_eval.cassettes.journal import Journal
from gin_eval.cassettes.playback import Playback
from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import GinEvalError, UnfinishedError
from gin_eval.engine.loop import play
from gin_eval.engine.replay import replay
from gin_eval.judge.job import Review
from gin_eval.providers import client
from gin_eval.runner.board import Board, SharedBoard
from gin_eval.runner.buyer import Buyer
from gin_eval.runner.orders import Order, can_afford_new_pair, load_of, refusal

# LiteLLM costs each process seconds and 250 MB, so another worker joins in only at this load.
GAMES_PER_WORKER = 64
_STAGGER_SECONDS = 0.01
_POLL_SECONDS = 0.1


class _WithdrawnError(Exception):
    """Nobody waits for this game any more."""


class Recorder:
    def __init__(self, store: CassetteStore, shared: SharedBoard, worker: str) -> None:
        self._store = store
        self._shared = shared
        self._worker = worker
        self._buyer = Buyer(shared, worker)
        self._pending: dict[str, Order] = {}
        self._mine_alone: set[str] = set()
        self._playing: set[asyncio.Task[None]] = set()
        self._calls_made: dict[Order, Counter[str]] = {}
        self._closing = False
        self._halted: str | None = None
        self._loaded = False
        self._ended: Future[None] = Future()
        Thread(target=self._run, name="gin-eval", daemon=True).start()

    def add(self, orders: Iterable[Order], *, mine_alone: bool = False) -> None:
        """Queue games. `mine_alone` says that no other worker knows of them."""
        wanted = [order for order in orders if order.plan.needs_recording(self._store)]
        wanted.sort(key=lambda order: (order.is_review, not order.pair_is_begun(self._store)))
        for order in wanted:
            if mine_alone and order.plan.id not in self._pending:
                self._mine_alone.add(order.plan.id)
            self._pending.setdefault(order.plan.id, order)

    def withdraw_mine(self) -> None:
        """Buy no more of the games that only this worker asked for. Their journals stay."""
        while self._mine_alone:
            self._pending.pop(self._mine_alone.pop(), None)

    def wait_for(self, order: Order) -> None:
        """Block until the game has its cassette. Raises UnfinishedError if it will not."""
        plan = order.plan
        while plan.needs_recording(self._store):
            if self._halted:
                raise UnfinishedError(self._halted)
            if self._ended.done():
                self._ended.result()
            board = self._shared.read()
            error = None if plan.id in board.games else refusal(board, order, plan.endpoints)
            if error and plan.needs_recording(self._store):
                raise error
            time.sleep(_POLL_SECONDS)

    def close(self, timeout: float | None = None) -> None:
        """Wait for the games that are queued; if the run is stopping, only for calls in flight."""
        self._closing = True
        with suppress(TimeoutError):
            self._ended.result(timeout)

    def _run(self) -> None:
        try:
            asyncio.run(self._feed())
        except BaseException as error:
            self._ended.set_exception(error)
        else:
            self._ended.set_result(None)

    async def _feed(self) -> None:
        try:
            while self._playing or not (self._closing and self._nothing_to_start()):
                try:
                    await self._start_next_or_wait()
                except OSError as error:
                    self._halt(error)
        finally:
            if self._loaded:
                await client.close()
                traffic.stop()
            with suppress(OSError), self._shared.edit() as board:
                board.forget(self._worker)

    def _nothing_to_start(self) -> bool:
        return not self._pending or not self._loaded or self._halted is not None

    async def _start_next_or_wait(self) -> None:
        if (self._pending or self._playing) and not self._halted and (claim := self._claim()):
            if not self._loaded:
                await asyncio.to_thread(client.load)
                traffic.load()
                self._loaded = True
            task = asyncio.create_task(self._record_claimed(*claim))
            self._playing.add(task)
            task.add_done_callback(self._playing.discard)
            await asyncio.sleep(_STAGGER_SECONDS)
        elif self._playing:
            await asyncio.wait(self._playing, timeout=_POLL_SECONDS, return_when="FIRST_COMPLETED")
        else:
            await asyncio.sleep(_POLL_SECONDS)

    def _claim(self) -> tuple[Order, BaseFileLock] | None:
        with self._shared.edit() as board:
            if self._calls_made:
                self._publish(board)
            in_flight = board.games
            if len(in_flight) >= board.concurrency:
                return None
            helping = self._worker in board.workers or (
                len(in_flight) >= GAMES_PER_WORKER * len(board.workers)
            )
            unaffordable: dict[tuple[str, ...], Order] = {}
            for id, order in self._pending.copy().items():
                if id in in_flight or not (helping or id in self._mine_alone):
                    continue
                plan = order.plan
                if refusal(board, order, plan.endpoints) or not plan.needs_recording(self._store):
                    self._pending.pop(id, None)
                elif isinstance(plan, Review) and plan.game.needs_recording(self._store):
                    if plan.game.id not in self._pending and plan.game.id not in in_flight:
                        self._pending.pop(id, None)  # This run will not finish its game.
                elif order.is_review and any(not each.is_review for each in unaffordable.values()):
                    continue  # Games have the first call on the budget.
                elif (kind := (order.pot, *(e.player for e in plan.endpoints))) in unaffordable:
                    continue
                elif not self._is_begun(in_flight, order) and not can_afford_new_pair(board, order):
                    unaffordable[kind] = order
                elif lock := self._lock(order):
                    self._calls_made[order] = Counter()
                    self._publish(board)
                    return order, lock
        return None

    def _publish(self, board: Board) -> None:
        board.workers[self._worker] = load_of(self._calls_made)

    def _is_begun(self, in_flight: set[str], order: Order) -> bool:
        return any(plan.id in in_flight for plan in order.pair) or order.pair_is_begun(self._store)

    def _lock(self, order: Order) -> BaseFileLock | None:
        """None while another run on the same folder is playing the game."""
        lock = self._store.lock(order.plan.stem)
        try:
            lock.acquire()
        except Timeout:
            return None
        return lock

    async def _record_claimed(self, order: Order, lock: BaseFileLock) -> None:
        failure, bought = None, False
        try:
            bought = order.plan.needs_recording(self._store) and await self._record(order)
        except _WithdrawnError:
            pass
        except OSError as error:
            self._halt(error)
        except GinEvalError as error:
            failure = str(error)
        except Exception:
            failure = traceback.format_exc()
        del self._calls_made[order]
        try:
            with self._shared.edit() as board:
                self._publish(board)
                board.games_bought += bought and not order.is_review
                board.reviews_bought += bought and order.is_review
                if failure and not refusal(board, order, order.plan.endpoints):
                    board.failed[order.plan.id] = failure
        except OSError as error:
            self._halt(error)
        finally:
            lock.release()

    async def _record(self, order: Order) -> bool:
        """Replay the journal, play on from its end, and seal it. True if any call was made."""
        plan, bought = order.plan, False
        path = self._store.journal(plan.stem)
        journal = await asyncio.to_thread(Journal, path, plan.identity)
        playback = Playback(path, journal.recording, plan.identity)

        async def ask(request: Request) -> Call:
            call = await answer(request)
            # Only now: until it is paid for, the budget must keep room for it.
            self._calls_made[order][request.endpoint.player] += 1
            return call

        async def answer(request: Request) -> Call:
            nonlocal bought
            if playback.has_call_for(request):
                await asyncio.sleep(0)  # Other games' calls are being timed on this loop.
                return await playback.ask(request)
            if self._halted:
                raise UnfinishedError(self._halted)
            if plan.id not in self._pending:
                raise _WithdrawnError
            bought = True
            return await self._buyer.buy(request, order, journal)

        if isinstance(plan, Review):
            await plan.score(await asyncio.to_thread(replay, plan.game, self._store), ask)
        else:
            await play(plan, ask)
        playback.finish()
        await asyncio.to_thread(journal.seal, self._store.cassette(plan.stem))
        return bought

    def _halt(self, error: OSError) -> None:
        """Buy nothing more, in any worker: it could not be kept."""
        self._halted = self._halted or (
            f"Recordings cannot be written: {error}. Make room or fix the folder, then run the "
            "same command: it goes on from the last reply on disk."
        )
        with suppress(OSError), self._shared.edit() as board:
            board.halted = self._halted
