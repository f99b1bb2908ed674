"""A person's game in the terminal. The runner records it, and this thread answers its questions."""

import asyncio
from concurrent.futures import Future
from dataclasses import replace
from queue import SimpleQueue
from typing import Any

from filelock import Timeout
from pydantic import PrivateAttr

from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.questions import Question
from gin_eval.cassettes.store import CassetteStore
from gin_eval.cli.screen import LeftError, Screen
from gin_eval.common.errors import GinEvalError, RunStoppedError
from gin_eval.games.protocol import View
from gin_eval.jobs.game.plan import GamePlan
from gin_eval.jobs.game.play import PlayedGame
from gin_eval.jobs.job import Replayer, replay
from gin_eval.players.human import HumanPlayer, HumanSpec
from gin_eval.players.protocol import Decision, Player, Seat
from gin_eval.runner.budget import Budget
from gin_eval.runner.recorder import Recorder, open_schedule
from gin_eval.runner.signals import stopping_as_ctrl_c
from gin_eval.schedules.schedule import Case


class _Keyboard:
    """Hands questions from the recorder's thread to the main one, which has the terminal."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self._questions: SimpleQueue[Question | None] = SimpleQueue()
        self._answer: Future[Call] = Future()
        self._left: Future[Call] = Future()

    async def ask(self, question: Question) -> Call:
        self._answer = Future()
        self._questions.put(question)
        either = [asyncio.wrap_future(self._answer), asyncio.wrap_future(self._left)]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not self._answer.done():
            raise RunStoppedError("The person has left.")
        return self._answer.result()

    def end(self, *_: object) -> None:
        self._questions.put(None)

    def leave(self) -> None:
        self._left.cancel()

    def answer_until_the_end(self, waiting_for: str | None) -> None:
        while True:
            if waiting_for:
                self.screen.wait_for(waiting_for)
            question = self._questions.get()
            if question is None:
                return
            self._answer.set_result(self.screen.ask(question))


class _PlayerAtKeyboard(HumanPlayer):
    def __init__(self, id: str, seat: Seat, keyboard: _Keyboard) -> None:
        super().__init__(id, replace(seat, ask_person=keyboard.ask))
        self._screen = keyboard.screen

    async def decide(self, view: View) -> Decision:
        decision = await super().decide(view)
        self._screen.recall(view)  # Also when the answer came from an earlier sitting's journal.
        return decision


class _PersonAtKeyboard(HumanSpec):
    _keyboard: Any = PrivateAttr()

    def sit(self, seat: Seat) -> Player:
        return _PlayerAtKeyboard(self.id, seat, self._keyboard)


def play_in_terminal(
    plan: GamePlan, seat: int, budget: Budget, store: CassetteStore, screen: Screen
) -> PlayedGame | None:
    """The finished game, or None if the person, who has `seat`, left."""
    try:
        with store.lock(plan.stem):
            pass
    except Timeout:
        raise GinEvalError("This game is open in another terminal. Quit it there.") from None
    keyboard, rival = _Keyboard(screen), plan.players[1 - seat]
    person = _PersonAtKeyboard(**dict(plan.players[seat]))
    person._keyboard = keyboard
    players = (rival, person) if seat else (person, rival)
    replayer = Replayer(store)
    opened = open_schedule(Case("play", [plan.with_players(plan.table, players)]), budget, replayer)
    if opened is None:
        raise GinEvalError("This game has just been finished in another terminal.")
    recorder = Recorder([opened], replayer, concurrency=1)
    for warning in recorder.state.warnings:
        screen.say(f"Warning: {warning}")
    has_left = False
    with stopping_as_ctrl_c():
        try:
            recorder.start(keyboard.end)
            keyboard.answer_until_the_end(rival.name if plan.endpoints else None)
        except (LeftError, KeyboardInterrupt):
            has_left = True
        finally:
            keyboard.leave()
            _close(recorder, screen, has_left)
    if has_left:
        return None
    problem = replayer.problems.get(plan.id)
    if problem:
        raise problem
    return replay(plan, store)


def _close(recorder: Recorder, screen: Screen, has_left: bool) -> None:
    try:
        recorder.close(lambda line: screen.say(f"\n{line}"), interrupted=has_left)
    except KeyboardInterrupt:
        screen.say("\nThe reply was abandoned.")
    if recorder.state.accounts:
        screen.say(f"\nThis sitting cost {recorder.spending}.")
