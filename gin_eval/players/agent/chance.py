"""One live chance of an agent: the turn that it is given, its clock, and what it answers."""

import asyncio
import json
import math
import time
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

from gin_eval.cassettes.calls import TIMED_OUT, Call, ModelRequest, Reading
from gin_eval.cassettes.questions import AgentFaultError, Question
from gin_eval.common.errors import GinEvalError
from gin_eval.common.secrets import environment_secrets, hide, scrub
from gin_eval.common.settings import unknown
from gin_eval.players.agent.code import AgentCode, own_traceback
from gin_eval.players.agent.turn import AgentReply, RetryableError, Turn
from gin_eval.players.protocol import Seat
from gin_eval.players.replies import READER_VERSION, read_reply
from gin_eval.providers.config import refused_keyword
from gin_eval.providers.endpoint import Endpoint
from gin_eval.providers.faults import LONGEST_MESSAGE

MAX_MEMORY_BYTES = 65_536
MAX_CALLS = 100
"""In one chance, so that a loop without an end cannot spend a whole budget on one move."""
_LEAST_IMPORT_SECONDS = 30


class _Stop(BaseException):
    """Unwinds an agent whose chance is over. `except Exception` in its code does not catch it."""


class AgentChance:
    def __init__(
        self,
        name: str,
        endpoints: Mapping[str, Endpoint],
        seat: Seat,
        question: Question,
        limit_ms: int,
        secrets: frozenset[str],
        paid_for: Sequence[Call] = (),
    ) -> None:
        """`paid_for` are the replies of an earlier try at this same chance."""
        self.replies: list[Call] = []
        self._paid_for = list(paid_for)
        self._name = name
        self._endpoints = endpoints
        self._seat = seat
        self._question = question
        self._limit = limit_ms / 1000
        self._secrets = secrets
        for endpoint in endpoints.values():
            self._secrets |= endpoint.config.secrets()
        self._loop = asyncio.get_running_loop()
        self._changed = asyncio.Event()
        self._used = 0.0
        """The seconds that count against it: its own, and those that its models were charged."""
        self._queued = 0.0
        """The seconds of its calls that were a provider's queue, and do not count against it."""
        self._clock_started = time.monotonic()
        self._calls_begun = self._calls_open = 0
        self._reports_costs = False
        self._new_costs: deque[float] = deque()
        self._takes_receipts = True
        self._receipts: list[asyncio.Future[Call]] = []
        self._tasks: list[asyncio.Task[AgentReply | None]] = []
        self._problem: Exception | None = None
        self._is_over = False

    async def take(
        self, code: AgentCode, memory: dict[str, Any], options: dict[str, Any]
    ) -> Call | None:
        """None if another game held it up, so that it is to be tried again.

        Raises GinEvalError if the agent crashes or a reply cannot be had. Neither is a loss.
        Raises AgentFaultError if it asks to be called again.
        """
        if not code.is_loaded:
            await self._load(code)
        self._secrets |= environment_secrets()  # Only now, since its import may set some.
        view = self._question.view
        given = [view.to_json(), view.legal_actions, self._question.messages, memory, options]
        shown, actions, messages, own_memory, own_options = json.loads(json.dumps(given))
        ask = self._ask_and_await if code.is_async else self._ask_and_block
        turn = Turn(shown, actions, messages, own_memory, own_options, ask, self._spend)
        self._clock_started = time.monotonic()
        run = code.start(turn)
        try:
            await self._wait_for(run.result)
            in_time = run.result.done() and not self._is_over
        finally:
            self._is_over = True
        was_held_up = not run.result.done() and await code.abandon(run)
        if self._question.costs_money:
            await self._wait_for_late_costs(run.result)
        while self._calls_open:  # Their replies are paid for, and belong to this chance.
            self._changed.clear()
            await self._changed.wait()
        self._keep_receipts()
        self._takes_receipts = False  # The game goes on, and its journal may be sealed.
        for receipt in self._receipts:
            await receipt
        if self._problem:
            raise self._problem
        if was_held_up:
            return None
        # An agent with no model to ask may be calling one by itself, at a cost that we cannot see.
        cost_is_known = self._reports_costs or bool(self._endpoints)
        if in_time:
            fault = None if run.result.cancelled() else run.result.exception()
            if isinstance(fault, RetryableError):
                said = scrub(str(fault) or repr(fault.__context__ or fault), self._secrets)
                raise AgentFaultError(said[:LONGEST_MESSAGE], fault.retry_after or 0, cost_is_known)
            text, reading = self._read(self._result_of(run.result))
            memory = self._checked(turn.memory)
        else:
            message = f"The agent gave no move within its time limit of {self._limit:g} s."
            text, reading = None, TIMED_OUT._replace(message=message)
        return self._question.answered(
            text,
            reading,
            self._used + self._queued,
            charged_ms=round(min(self._used, self._limit) * 1000),
            cost_usd=0.0 if cost_is_known else None,
            details={"memory": memory},
        )

    async def _load(self, code: AgentCode) -> None:
        loading, began = code.load()
        loading.add_done_callback(self._wake)
        allowed = max(self._limit, _LEAST_IMPORT_SECONDS)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), began + allowed - time.monotonic())
        if not loading.done():
            raise self._error(
                f"hangs: it was not imported within {allowed:g} s. "
                "If it is only slow to load, raise its turn_timeout_ms."
            )
        self._secrets |= environment_secrets()
        self._result_of(loading)

    async def _wait_for(self, running: "Future[Any]") -> None:
        running.add_done_callback(self._wake)
        while True:
            self._changed.clear()
            self._read_clock()
            if running.done() or self._is_over or self._problem:
                return
            if self._used >= self._limit and not self._calls_open:
                self._is_over = True
                return
            with suppress(TimeoutError):
                async with asyncio.timeout(None if self._calls_open else self._limit - self._used):
                    await self._changed.wait()

    async def _wait_for_late_costs(self, running: "Future[Any]") -> None:
        """For one more time limit. While the decision stays open, the budget allows for it."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._limit):
                while not running.done():
                    self._changed.clear()
                    await self._changed.wait()

    def _read_clock(self) -> None:
        """It stands still during calls, whose waits for limits and faults are not the agent's."""
        now = time.monotonic()
        if not self._calls_open:
            self._used += now - self._clock_started
        self._clock_started = now

    def _wake(self, _: object) -> None:
        with suppress(RuntimeError):  # An agent that was abandoned may end after the run.
            self._loop.call_soon_threadsafe(self._changed.set)

    # The next five run on the agent's thread.

    def _ask_and_block(self, model: str, messages: Any, /, **keywords: Any) -> AgentReply:
        return _or_stop(self._send(model, messages, keywords).result())

    async def _ask_and_await(self, model: str, messages: Any, /, **keywords: Any) -> AgentReply:
        # Shielded, so that an agent which cancels its wait does not lose a paid reply.
        sent = asyncio.wrap_future(self._send(model, messages, keywords))
        return _or_stop(await asyncio.shield(sent))

    def _send(self, model: str, messages: Any, keywords: Any) -> "Future[AgentReply | None]":
        try:
            request = self._request(model, messages, keywords)
        except ValueError as error:
            # Kept here too, since the agent may catch it and would then play on without a model.
            self._problem = self._problem or self._error(f"misused turn.ask: {error}")
            raise
        reply: Future[AgentReply | None] = Future()
        try:
            self._loop.call_soon_threadsafe(self._begin_call, request, reply)
        except RuntimeError:  # An agent that was abandoned may ask after the run.
            reply.set_result(None)
        return reply

    def _spend(self, usd: float) -> None:
        if isinstance(usd, bool) or not isinstance(usd, int | float) or not 0 <= usd < math.inf:
            raise ValueError("turn.spend takes a number of US dollars, 0 or more")
        self._reports_costs = True
        if usd:
            self._new_costs.append(float(usd))
            self._loop.call_soon_threadsafe(self._keep_receipts)

    def _request(self, model: str, messages: Any, keywords: dict[str, Any]) -> ModelRequest:
        if str(model) not in self._endpoints:
            raise ValueError(unknown("model", str(model), self._endpoints))
        for keyword in keywords:
            reason = refused_keyword(keyword)
            if reason:
                raise ValueError(f"`{keyword}` is not allowed: {reason}.")
        if isinstance(messages, str):
            messages = [{"role": "user", "content": messages}]
        try:
            messages, keywords = self._as_stored([messages, keywords])
        except (TypeError, ValueError) as error:
            raise ValueError(f"its messages and keywords must be plain JSON ({error}).") from None
        is_chat = isinstance(messages, list) and all(isinstance(m, dict) for m in messages)
        if not is_chat or not messages or not all("role" in message for message in messages):
            raise ValueError("give a list of messages, each with a `role` and a `content`.")
        for message in messages:
            message.setdefault("content", None)  # A tool call may come without one.
        # The decision's own channel, which is how playback finds the calls that led to it.
        endpoint, channel = self._endpoints[model], str(self._seat.index)
        return ModelRequest(channel, endpoint, messages, 0, _unread, None, model, keywords)

    def _keep_receipts(self) -> None:
        """At once, so that a crash or a kill before the move does not hide a cost."""
        channel, asked = str(self._seat.index), self._question
        while self._new_costs:
            usd = self._new_costs.popleft()
            if not self._takes_receipts:
                assert asked.charge_late  # The runner gives it to each live decision.
                asked.charge_late(usd)
                continue
            answer = partial(_receipt_for, usd)
            receipt = Question(channel, asked.player, [], asked.view, answer, True, is_receipt=True)
            self._receipts.append(asyncio.ensure_future(self._seat.ask(receipt)))

    def _begin_call(self, request: ModelRequest, reply: "Future[AgentReply | None]") -> None:
        """The coroutine is made only here, since a loop that is closing would never run it."""
        if not reply.set_running_or_notify_cancel():
            return
        if self._is_over:
            reply.set_result(None)
            return

        def pass_on(task: "asyncio.Task[AgentReply | None]") -> None:
            reply.set_result(None if task.cancelled() else task.result())

        self._tasks.append(asyncio.create_task(self._call(request)))
        self._tasks[-1].add_done_callback(pass_on)

    async def _call(self, request: ModelRequest) -> AgentReply | None:
        """None if the chance is over."""
        self._read_clock()
        self._calls_begun += 1
        if self._calls_begun > MAX_CALLS and not self._problem:
            self._problem = self._error(f"made over {MAX_CALLS} calls for one move, the limit.")
        self._is_over |= self._used >= self._limit
        self._changed.set()
        if self._is_over or self._problem:
            return None
        used_before = self._used
        self._calls_open += 1
        try:
            call = await self._reply_to(request.within(self._limit - used_before))
        except Exception as error:
            self._problem = self._problem or error
            return None
        finally:
            self._read_clock()
            self._calls_open -= 1
            self._changed.set()
        # Calls that were made at once take as long as the slowest, and not as their sum.
        self._used = max(self._used, used_before + call.charged_ms / 1000)
        self._queued += (call.latency_ms - call.charged_ms) / 1000
        if call.failure == TIMED_OUT.failure:
            self._is_over = True
            return None
        message = json.loads(json.dumps((call.details or {})["message"]))
        return AgentReply(message.get("content") or "", message.get("tool_calls") or [], message)

    async def _reply_to(self, request: ModelRequest) -> Call:
        for call in self._paid_for:
            if call.request_hash == request.hash:
                self._paid_for.remove(call)
                return call
        call = await self._seat.ask(request)
        self.replies.append(call)
        return call

    def _result_of(self, running: "Future[Any]") -> Any:
        error = running.exception() if not running.cancelled() else asyncio.CancelledError()
        if error is None:
            return running.result()
        advice = "\nFor a passing fault, raise gin_eval.RetryableError to be called again."
        trace = scrub(own_traceback(error), self._secrets).rstrip()
        raise self._error(f"crashed.\n{trace}{advice}")

    def _read(self, answer: Any) -> tuple[str, Reading]:
        view = self._question.view
        if isinstance(answer, AgentReply):
            answer = answer.text
        if not isinstance(answer, str | dict):
            raise self._error(
                f"returned {type(answer).__name__}. Return text, or one of turn.legal_actions."
            )
        is_listed = isinstance(answer, dict) and answer in view.legal_actions
        text = self._as_stored(
            answer if isinstance(answer, str) else json.dumps(answer, default=str)
        )
        if is_listed:
            action = view.legal_actions[view.legal_actions.index(answer)]
            return text, Reading(action, reader=READER_VERSION)
        return text, read_reply(self._seat.game, view, text, "stop")

    def _checked(self, memory: Any) -> dict[str, Any]:
        if not isinstance(memory, dict):
            raise self._error("replaced turn.memory with something other than a dict.")
        try:
            stored: dict[str, Any] = self._as_stored(memory)
        except (TypeError, ValueError, RecursionError) as error:
            raise self._error(f"left something in turn.memory that is not JSON: {error}.") from None
        size = len(json.dumps(stored, ensure_ascii=False).encode())
        if size > MAX_MEMORY_BYTES:
            raise self._error(
                f"left {size:,} bytes in turn.memory, past the limit of {MAX_MEMORY_BYTES:,}."
            )
        return stored

    def _as_stored(self, value: Any) -> Any:
        """A copy through JSON, without any key that the agent put there."""
        text = json.dumps(value, allow_nan=False, ensure_ascii=False)
        return json.loads(hide(text, self._secrets).encode(errors="replace"))

    def _error(self, what_it_did: str) -> GinEvalError:
        return GinEvalError(
            hide(f"The agent {self._name} {what_it_did}".rstrip(), self._secrets)
            + "\nThat is no loss, and the replies so far are kept."
        )


async def _receipt_for(usd: float, question: Question) -> Call:
    return question.answered(None, Reading(), 0, cost_usd=usd, details={"model": None})


def _or_stop(reply: AgentReply | None) -> AgentReply:
    if reply is None:
        raise _Stop
    return reply


def _unread(text: str | None, finish_reason: str | None) -> Reading:
    return Reading()
