"""The messages of one decision."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from pydantic_core import to_json

from gin_eval.cassettes.calls import Message
from gin_eval.games.protocol import Action, Game, View
from gin_eval.players.explanations import request_for
from gin_eval.players.prompts import Prompts

_ECHOED_CHARACTERS = 300
_NO_REPLY = "(no reply)"


class Conversation:
    def __init__(
        self,
        game: Game[Any],
        prompts: Prompts,
        view: View,
        explain: bool = False,
        note: str | None = None,
    ) -> None:
        """`note` is the one that the model last wrote, or None if it keeps none."""
        self._ending = request_for(explain, note)
        self._feedback = prompts.feedback
        actions = _one_on_each_line(view.legal_actions)
        self._names = {**game.prompt_names(view), "available_actions": actions}
        self.messages: list[Message] = [
            {"role": "system", "content": prompts.system.fill(self._names)},
            {"role": "user", "content": prompts.turn.fill(self._names) + self._ending},
        ]

    def add_feedback(self, reply: str | None, what_was_wrong: str) -> None:
        # Providers insist that roles alternate and that no message is empty.
        echo = _shortened(reply or "") or _NO_REPLY
        names = {**self._names, "error_message": what_was_wrong, "raw_response": echo}
        self.messages = [
            *self.messages,
            {"role": "assistant", "content": echo},
            {"role": "user", "content": self._feedback.fill(names) + self._ending},
        ]


def _one_on_each_line(actions: Sequence[Action]) -> str:
    return "\n".join(map(_as_in_prompts, map(to_json, actions)))


@lru_cache(maxsize=1024)
def _as_in_prompts(action: bytes) -> str:
    """Recordings depend on how `json` spells an action. It is slow, and the same few come again."""
    return json.dumps(json.loads(action))


def _shortened(reply: str) -> str:
    """On one line, so that it cannot be taken for a listed action. The answer is at either end."""
    line = " ".join(reply.split())
    half = _ECHOED_CHARACTERS // 2
    return line if len(line) <= _ECHOED_CHARACTERS else f"{line[:half]} [...] {line[-half:]}"
