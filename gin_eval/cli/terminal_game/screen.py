"""What a person sees and types. All of it is made from that seat's views, as a prompt is."""

import re
import shutil
import textwrap
import time

from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.questions import Question
from gin_eval.cli.terminal_game.typed import read_typed
from gin_eval.common.naming import printable
from gin_eval.engine.table import Table
from gin_eval.games.protocol import View
from gin_eval.players.prompts import Template

_HELP = """\
Type a move's number, or enough of its words to tell it from the others. A slip costs nothing.
  rules    the rules
  look     the position again
  prompt   exactly what a model in your seat would be sent
  quit     leave; the same command resumes (so do Ctrl-C and Ctrl-D)"""
_ON_JSON = re.compile(r"^(?!.*\{\w+\}).*\bJSON\b.*$", re.MULTILINE)


class LeftError(Exception):
    """The person has left the game."""


class Screen:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._game = table.game
        self._before: View | None = None
        self._waiting = False

    def say(self, text: str) -> None:
        width = shutil.get_terminal_size().columns
        for line in printable(text).split("\n"):
            print(textwrap.fill(line, width, subsequent_indent="  "), flush=True)

    def wait_for(self, name: str) -> None:
        # Once a turn: how many decisions an opponent has can tell what it holds.
        if not self._waiting:
            self.say(f"Waiting for {name}...")
        self._waiting = True

    def recall(self, view: View) -> None:
        """Note the last view that was answered, so that the next can say what has changed."""
        self._before = view

    def ask(self, question: Question) -> Call:
        """Blocks until a legal move is typed. Raises LeftError if the person leaves instead."""
        view, game = question.view, self._game
        if self._before is None:
            self.say(f"\n{self._rules(view)}")
        elif recap := game.recap(self._before, view):
            self.say(f"\n{recap}")
        self._before, self._waiting = view, False
        self.say(self._position(view))
        began = time.monotonic()
        while True:
            typed = _read_line()
            if (answer := self._command(typed.lower(), question)) is not None:
                self.say(answer)
                continue
            reading = read_typed(game, view, typed)
            if reading.action is not None:
                self.say(f"You: {game.describe(reading.action)}")
                return question.answered(typed, reading.action, time.monotonic() - began)
            if typed.lower() in ("q", "quit", "exit"):
                raise LeftError
            self.say(reading.message or "")

    def _command(self, word: str, question: Question) -> str | None:
        match word:
            case "help" | "?":
                return _HELP
            case "rules":
                return self._rules(question.view)
            case "look":
                return self._position(question.view)
            case "prompt":
                return "\n\n".join(f"[{m['role']}]\n{m['content']}" for m in question.messages)
        return None

    def _rules(self, view: View) -> str:
        return self._filled(self._table.prompts.system, view)

    def _position(self, view: View) -> str:
        turn = self._table.prompts.turn
        menu = "" if "available_actions" in turn.names else f"\n\n{self._menu(view)}"
        return f"\n{'-' * 40}\n{self._filled(turn, view)}{menu}"

    def _filled(self, template: Template, view: View) -> str:
        """A built-in prompt's lines on replying in JSON are left out. A user's own stays whole."""
        if not self._table.prompts.is_custom:
            template = Template(_ON_JSON.sub("", template.text))
        names = {**self._game.prompt_names(view), "available_actions": self._menu(view)}
        return template.fill(names)

    def _menu(self, view: View) -> str:
        items = [f"{n:>3}. {self._game.describe(a)}" for n, a in enumerate(view.legal_actions, 1)]
        width = max(map(len, items)) + 2
        across = max(shutil.get_terminal_size().columns // width, 1)
        rows = (items[start : start + across] for start in range(0, len(items), across))
        return "\n".join("".join(item.ljust(width) for item in row).rstrip() for row in rows)


def _read_line() -> str:
    try:
        return input("> ").encode(errors="replace").decode().strip()
    except UnicodeDecodeError:
        return ""
    except EOFError:
        raise LeftError from None
