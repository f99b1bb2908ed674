"""One sitting at a game: replay its journal, then play on until it ends or the person leaves."""

import asyncio
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import Timeout

from gin_eval.cassettes import traffic
from gin_eval.cassettes.calls import Call, Request
from gin_eval.cassettes.journal import Journal
from gin_eval.cassettes.playback import Playback
from gin_eval.cassettes.questions import Question
from gin_eval.cassettes.store import CassetteStore
from gin_eval.cli.terminal_game.screen import LeftError, Screen
from gin_eval.common.errors import GinEvalError, RunStoppedError
from gin_eval.engine.loop import PlayedGame, play
from gin_eval.engine.plan import GamePlan
from gin_eval.providers import client
from gin_eval.runner.board import SharedBoard
from gin_eval.runner.buyer import Buyer
from gin_eval.runner.orders import Order
from gin_eval.runner.preflight import preflight

_LEAVING_SIGNALS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def sit_down(
    plan: GamePlan, pot: str, cap: float, store: CassetteStore, screen: Screen
) -> PlayedGame | None:
    """The finished game, or None if the person left. `cap` limits this sitting's spending."""
    order = Order(plan, [plan], pot)
    checked = preflight([order], {pot: cap}, concurrency=1)
    for warning in checked.warnings:
        screen.say(f"Warning: {warning}")
    with ExitStack() as stack:
        try:
            stack.enter_context(store.lock(plan.stem))
        except Timeout:
            raise GinEvalError("This game is open in another terminal. Quit it there.") from None
        if not plan.needs_recording(store):
            raise GinEvalError("This game has just been finished in another terminal.")
        shared = SharedBoard(Path(stack.enter_context(TemporaryDirectory())) / "board")
        shared.create(checked.board)
        sitting = _Sitting(plan, order, store, shared, screen)
        try:
            with sitting.leaving_on_signals():
                return asyncio.run(sitting.play())
        except (LeftError, RunStoppedError, KeyboardInterrupt):
            return None
        finally:
            if plan.endpoints:
                spent = shared.read().spent
                cost = "an unknown amount" if spent is None else f"${spent:,.4f}"
                screen.say(f"\nThis sitting cost {cost}.")


class _Sitting:
    def __init__(
        self,
        plan: GamePlan,
        order: Order,
        store: CassetteStore,
        shared: SharedBoard,
        screen: Screen,
    ) -> None:
        path = store.journal(plan.stem)
        self._plan = plan
        self._order = order
        self._shared = shared
        self._screen = screen
        self._cassette = store.cassette(plan.stem)
        self._journal = Journal(path, plan.identity)
        self._playback = Playback(path, self._journal.recording, plan.identity)
        self._buyer = Buyer(shared, "person")
        self._opponent = next(player.name for player in plan.players if not player.is_person)
        self._at_keyboard = False
        self._calls_in_flight = 0
        self._leaving = False

    async def play(self) -> PlayedGame:
        plan = self._plan
        self._journal.begin()  # From here on, the deal counts as seen.
        if plan.endpoints:
            client.load()
            traffic.load()
        try:
            played = await play(plan, self._ask, self._ask_person)
        finally:
            if plan.endpoints:
                await client.close()
                traffic.stop()
        self._playback.finish()
        self._journal.seal(self._cassette)
        return played

    async def _ask(self, request: Request) -> Call:
        if self._playback.has_call_for(request):
            return await self._playback.ask(request)
        if self._leaving:
            raise LeftError
        self._screen.wait_for(self._opponent)
        self._calls_in_flight += 1
        try:
            return await self._buyer.buy(request, self._order, self._journal)
        finally:
            self._calls_in_flight -= 1

    async def _ask_person(self, question: Question) -> Call:
        if self._playback.has_call_for(question):
            self._screen.recall(question)
            return await self._playback.ask_person(question)
        try:
            self._at_keyboard = True
            if self._leaving:
                raise LeftError
            call = self._screen.ask(question)
        finally:
            self._at_keyboard = False
        # In a thread, so that the loop can notice connections that closed in the meantime.
        await asyncio.to_thread(self._journal.append, call, [])
        assert call.action is not None
        self._screen.say(f"You: {self._plan.table.game.describe(call.action)}")
        return call

    @contextmanager
    def leaving_on_signals(self) -> Iterator[None]:
        before = {number: signal.signal(number, self._leave) for number in _LEAVING_SIGNALS}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _leave(self, number: int, _: object) -> None:
        """At once from the keyboard; otherwise only when what was paid for is on disk."""
        if self._at_keyboard or (self._leaving and number == signal.SIGINT):
            raise KeyboardInterrupt
        self._leaving = True
        if self._calls_in_flight:
            asyncio.get_running_loop().call_soon_threadsafe(self._stop_buying)

    def _stop_buying(self) -> None:
        with self._shared.edit() as board:
            board.stopping = True
        self._screen.say("\nLeaving once the reply that is paid for is in. Ctrl-C abandons it.")
