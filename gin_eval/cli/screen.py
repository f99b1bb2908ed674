"""What a person sees and types. All of it is made from that seat's views, as a prompt is."""

import re
import shutil
import textwrap
import time
import unicodedata
from collections.abc import Callable
from typing import Any

from gin_eval.cassettes.calls import Call, Reading
from gin_eval.cassettes.questions import Question
from gin_eval.common.naming import printable
from gin_eval.games.protocol import Action, Game, View
from gin_eval.jobs.table import Table
from gin_eval.players.prompts import Template
from gin_eval.players.replies import read_reply

_HELP = """\
Type a move's number, or enough of its words to tell it from the others. A slip costs nothing.
  rules    the rules
  look     the position again
  prompt   exactly what a model in your seat would be sent
  quit     leave; the same command resumes (so do Ctrl-C and Ctrl-D)"""
_ON_JSON = re.compile(r"^(?!.*\{\w+\}).*\bJSON\b.*$", re.MULTILINE)
_WORD = re.compile(r"""[^\s,:;=_'"(){}\[\]]+""")
_CANDIDATES_NAMED = 4
_SHORTEST_TO_ABBREVIATE = 3
"""Letters. A shorter word is a symbol: `k` must not play the card `Ks`."""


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
        else:
            recap = game.recap(self._before, view)
            if recap:
                self.say(f"\n{recap}")
        self._before, self._waiting = view, False
        self.say(self._position(view))
        began = time.monotonic()
        while True:
            typed = _read_line()
            answer = self._command(typed.lower(), question)
            if answer is not None:
                self.say(answer)
                continue
            reading = read_typed(game, view, typed)
            if reading.action is not None:
                self.say(f"You: {game.describe(reading.action)}")
                return question.answered(typed, reading, time.monotonic() - began)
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
        rows = []
        for start in range(0, len(items), across):
            row = "".join(item.ljust(width) for item in items[start : start + across])
            rows.append(row.rstrip())
        return "\n".join(rows)


def _read_line() -> str:
    try:
        return input("> ").encode(errors="replace").decode().strip()
    except UnicodeDecodeError:
        return ""
    except EOFError:
        raise LeftError from None


def read_typed(game: Game[Any], view: View, typed: str) -> Reading:
    """It gives a move only when one legal move can be meant."""
    text = unicodedata.normalize("NFKC", typed).strip()
    actions = view.legal_actions
    number = re.fullmatch(r"([0-9]{1,9})[.)]?", text)
    # Where a game's own moves are numbers, 5 means that move and not the fifth in the list.
    if number and game.read_typed(number[1], view) is not None:
        text = number[1]
    elif number:
        if 1 <= int(number[1]) <= len(actions):
            return Reading(actions[int(number[1]) - 1])
        return _slip(f"The moves are numbered 1 to {len(actions)}.")
    if text.startswith("{"):
        return read_reply(game, view, text, None)
    action = game.read_typed(text, view)
    if action in actions:
        return Reading(action)
    if action is not None:
        return _slip(str(game.why_illegal(action, view)))
    match _meant(game, view, _words(text)):
        case [action]:
            return Reading(action)
        case []:
            return _slip("That is none of the moves. Type a move's number, or help.")
        case several:
            named = [game.describe(action) for action in several[:_CANDIDATES_NAMED]]
            more = " or another" if len(several) > _CANDIDATES_NAMED else ""
            return _slip(f"That could be {' or '.join(named)}{more}. Type more of it.")


def _meant(game: Game[Any], view: View, typed: list[str]) -> list[Action]:
    """The actions that fit best: by all their words, by some, or by the starts of some."""
    by_all, by_some, by_starts = [], [], []
    for action in view.legal_actions:
        words = _words(game.describe(action))
        if words == typed:
            by_all.append(action)
        elif _in_order(typed, words, str.__eq__):
            by_some.append(action)
        elif _in_order(typed, words, _abbreviates):
            by_starts.append(action)
    return by_all or by_some or by_starts


def _in_order(typed: list[str], words: list[str], fits: Callable[[str, str], bool]) -> bool:
    """Whether each typed part fits a word that comes after the last part's word."""
    matched = 0
    for word in words:
        if matched < len(typed) and fits(typed[matched], word):
            matched += 1
    return 0 < matched == len(typed)


def _abbreviates(part: str, word: str) -> bool:
    is_word = word.isalpha() and len(word) >= _SHORTEST_TO_ABBREVIATE
    return word.startswith(part) if is_word else word == part


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _slip(message: str) -> Reading:
    return Reading(None, "slip", message)
