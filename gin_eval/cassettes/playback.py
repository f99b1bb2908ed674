"""Hands a recording's calls back in order, and checks that each answers the same request."""

from collections import defaultdict, deque
from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice
from pathlib import Path
from typing import Any

from gin_eval.cassettes.calls import Call, Message, ModelRequest
from gin_eval.cassettes.format import Identity, Recording, current_identity
from gin_eval.cassettes.leaks import without_leaks
from gin_eval.cassettes.questions import HUMAN, Question
from gin_eval.common.errors import RecordingError

_DIFF_LINES = 30
_UNDO = "Undo the change, or record afresh under another --gin-run name."
_OUR_TYPES = ("llm", "bot", "agent", "ensemble", HUMAN)


class MismatchError(RecordingError):
    """A sound recording, which the game did not follow."""


class Playback:
    def __init__(
        self, path: Path, recording: Recording, identity: Identity, *, any_request: bool = False
    ) -> None:
        """With `any_request`, calls are handed back as stored even if the prompts have changed."""
        self._any_request = any_request
        self._path = path
        self._identity = identity
        recorded = current_identity(recording.identity, path)
        # Another package's player may have settings that only look like a model's.
        is_as_stored = recording.identity == identity and outside_players(identity)
        if recorded != identity and not is_as_stored:
            found = "; ".join(differences(recorded, identity))
            raise RecordingError(self._explain(f"it holds another game: {found}", _UNDO))
        self._waiting: dict[str, deque[tuple[int, Call]]] = defaultdict(deque)
        calls = without_leaks(recording)
        if calls is not recording.calls:  # A later prompt may quote a reply that is now hidden.
            self._any_request = True
        for number, call in enumerate(calls, 1):
            self._waiting[call.channel].append((number, call))
        self._length = len(recording.calls)

    def has_call_for(self, request: ModelRequest | Question) -> bool:
        if isinstance(request, ModelRequest) and request.inner_model:
            return self._inner_call_for(request) is not None
        return any(not call.is_inner for _, call in self._waiting[request.channel])

    async def ask(self, request: ModelRequest | Question) -> Call:
        waiting = self._waiting[request.channel]
        if isinstance(request, Question):
            inner_calls = []
            while waiting and waiting[0][1].is_inner:
                inner_calls.append(waiting.popleft()[1])
            return self._next(request).model_copy(update={"inner_calls": inner_calls})
        found = self._inner_call_for(request) if request.inner_model else None
        if found:
            waiting.remove(found)
            return found[1]
        call = self._next(request)
        if call.action is None and call.failure is None:
            # The game's reader crashed on this reply, which was kept all the same.
            return call.model_copy(update=request.read(call.text, call.finish_reason)._asdict())
        return call

    def _inner_call_for(self, request: ModelRequest) -> tuple[int, Call] | None:
        """An agent that resumes a decision may ask in another order, or ask something else."""
        for number, call in self._waiting[request.channel]:
            if call.is_inner and call.request_hash == request.hash:
                return number, call
        return None

    def _next(self, request: ModelRequest | Question) -> Call:
        if not self._waiting[request.channel]:
            more = f"{request.asker} has more to play"
            raise self._mismatch(f"it ends after call {self._length}, but {more}")
        number, call = self._waiting[request.channel].popleft()
        if self._any_request and call.request_hash != request.hash:
            return call
        asked = request.messages[-len(call.sent) :]
        if call.request_hash != request.hash or call.sent != asked:
            raise self._mismatch(f"call {number} had another request.\n{_diff(call.sent, asked)}\n")
        # A journal keeps only the last message of later calls. The hash vouches for the others.
        call.sent[:] = request.messages
        return call

    def finish(self) -> None:
        """Check, at the game's end, that every recorded call was used."""
        unused = []
        for waiting in self._waiting.values():
            # An inner call that a resumed agent did not repeat stays with its decision.
            unused += [number for number, call in waiting if not call.is_inner]
        if unused:
            raise self._mismatch(f"the game ended before call {min(unused)} of {self._length}")

    def _mismatch(self, detail: str) -> MismatchError:
        suspects = outside_players(self._identity)
        return MismatchError(self._explain(detail, must_repeat(suspects) if suspects else _UNDO))

    def _explain(self, detail: str, advice: str) -> str:
        ending = "" if detail.endswith("\n") else ". "
        return (
            f"{self._path} does not match this game: {detail}{ending}The file was left as it is. "
            + advice
        )


def outside_players(identity: Identity) -> list[str]:
    """The ids of those whose type is another package's. Replay trusts them to repeat their play."""
    found = []
    for seat in identity.get("seats", ()):
        for player in seat["members"] if seat["type"] == "ensemble" else [seat]:
            if player["type"] not in _OUR_TYPES:
                found.append(player["id"])
    return found


def must_repeat(players: list[str]) -> str:
    return (
        f"{' or '.join(players)} seems to play differently each time, and its moves are not "
        "recorded. Make it a `type: agent`, whose moves are. If its code or the game has changed, "
        "undo that, or record afresh under another --gin-run name."
    )


def _diff(recorded: list[Message], asked: list[Message]) -> str:
    old = "\n".join(message["content"] for message in recorded).splitlines()
    new = "\n".join(message["content"] for message in asked).splitlines()
    lines = unified_diff(old, new, "recorded", "now", n=1, lineterm="")
    return "\n".join(islice(lines, _DIFF_LINES)) or (
        "Its last message is the same, so an earlier message, the schema or the hash differs."
    )


def differences(recorded: Identity, wanted: Identity) -> list[str]:
    """Each setting in which two games differ, in words."""
    old, new = dict(_settings(recorded)), dict(_settings(wanted))
    found = []
    for key in sorted(old.keys() | new.keys()):
        there, here = old.get(key, "not set"), new.get(key, "not set")
        if there != here:
            found.append(f"{key} is {there} there and {here} here")
    return found


def _settings(value: Any, *keys: str) -> Iterator[tuple[str, str]]:
    if keys == ("seats",):
        for seat, player in enumerate(value):
            yield from _settings(player, f"seat{seat}")
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _settings(inner, *keys, key)
    else:
        yield ".".join(keys), repr(value)
