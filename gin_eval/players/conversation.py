"""The messages of one decision."""

import json
from collections.abc import Sequence
from typing import Any

from gin_eval.cassettes.calls import Message
from gin_eval.games.protocol import Action, Game, View
from gin_eval.players.explanations import REQUEST_FOR_REASON
from gin_eval.players.prompts import Prompts

_ECHOED_CHARACTERS = 300
_NO_REPLY = "(no reply)"


class Conversation:
    def __init__(
        self, game: Game[Any], prompts: Prompts, view: View, explain: bool = False
    ) -> None:
        self._ending = f"\n\n{REQUEST_FOR_REASON}" if explain else ""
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
    # To encode the whole list at once is several times as fast as encoding each action.
    together = json.dumps(list(actions))[1:-1]
    if together.count("}, {") == len(actions) - 1:  # So none of them is inside an action.
        return together.replace("}, {", "}\n{")
    return "\n".join(map(json.dumps, actions))


def _shortened(reply: str) -> str:
    """On one line, so that it cannot be taken for a listed action. The answer is at either end."""
    line = " ".join(reply.split())
    half = _ECHOED_CHARACTERS // 2
    return line if len(line) <= _ECHOED_CHARACTERS else f"{line[:half]} [...] {line[-half:]}"
