"""Reading a model's reply, by its shape.

The action that ends a reply is the move, if it is a line or a sentence of its own or follows an
allowed label. So is a reply's only action, if it comes first and the rest only explains it.
For anything else the model is asked again, since a wrong move is worse than another call.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice
from typing import Any, NamedTuple

from gin_eval.cassettes.calls import Reading
from gin_eval.games.protocol import Action, Game, UnreadableActionError, View
from gin_eval.players import layout
from gin_eval.players.loose_json import DECODER, OBJECT_START, written_objects
from gin_eval.players.remarks import only_explains

READER_VERSION = 2
"""Stamped on each reading. Raise it with any change that reads some reply differently."""
MAX_CHARACTERS = 1_000_000
MAX_OBJECTS = 5_000
_DEEPEST_WRAPPER = 8

_REASONING_TAG = re.compile(r"[<\[](/?)(?:think|thinking|thought|reasoning)[>\]]", re.IGNORECASE)
_STRICT_OBJECT_START = re.compile(r'\{\s*"')

_OTHER_TAG = r"(?:\w{1,9}:think|scratchpad|analysis|inner_monologue)>"
_RESPELLINGS = (
    # Other templates' marks for reasoning. Without their special tokens, harmony's channels
    # arrive as "analysis...assistantfinal...".
    (rf"<{_OTHER_TAG}|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>|<\|channel>", "<think>"),
    (r"<\|channel\|>(?:analysis|commentary(?! to=))|\Aanalysis(?=[A-Z{])", "<think>"),
    (rf"</{_OTHER_TAG}|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>|<channel\|>", "</think>"),
    (r"<\|channel\|>(?:final|commentary)[^{]{0,80}?<\|message\|>|assistantfinal", "</think>"),
    (r"<(?:s|del)>([^<]{1,300})</(?:s|del)>(?=\s*\S)", r"~~\1~~"),  # Not the end token </s>.
    (r"\[TOOL_CALLS\]\w*(?:\[ARGS\])?", "\n"),
    (r"\\(?=[{}])", ""),  # LaTeX escapes braces.
)
_END_OF_TURN = re.compile(
    r"<\|(?:im_end|eot_id|eom_id|endoftext|end_of_text|end|return|call)\|>|</s>|<end_of_turn>|<eos>"
)
_SPECIAL_TOKEN = re.compile(r"<[|\uff5c][^<>\s]{1,40}>(?:assistant\b)?")
_ANSWER_KEY = re.compile(r"(?:final|my|best|chosen|selected)?(?:action|answer|move|choice)|final")
_WRAPPER_KEY = re.compile(
    r"arguments|args|parameters|input|function|functioncall|toolcalls?|play|decision|response"
    r"|reply|result|output|json"
)
_LONGEST_PHRASE = 80

_EMPTY = Reading(None, "empty", "Your reply was empty.")
_TOO_LONG = Reading(None, "malformed", "Your reply was too long to read.")
_MALFORMED = Reading(None, "malformed", "Your reply did not give an action as valid JSON.")
_AMBIGUOUS = Reading(
    None, "ambiguous", "Your reply did not clearly choose one action. Give your action alone."
)
_CUT_OFF = {
    "length": Reading(None, "truncated", "Your reply was cut off. Start with your action."),
    "content_filter": Reading(None, "refused", "Your reply was withheld or was a refusal."),
}


class _Mention(NamedTuple):
    action: Action | None
    """None for an attempt at an action that cannot be read."""
    before: str
    after: str


def read_reply(game: Game[Any], view: View, text: str | None, finish_reason: str | None) -> Reading:
    return _read(game, view, text, finish_reason)._replace(reader=READER_VERSION)


def _read(game: Game[Any], view: View, text: str | None, finish_reason: str | None) -> Reading:
    if finish_reason == "malformed_function_call":
        return _MALFORMED
    text = text or ""
    if len(text) > MAX_CHARACTERS:
        return _TOO_LONG
    text = _answer_part(text)
    if len(OBJECT_START.findall(text)) > MAX_OBJECTS:
        return _TOO_LONG
    reader = _Reader(game, view)
    if finish_reason in _CUT_OFF:
        reading = reader.read_unfinished(text) or _CUT_OFF[finish_reason]
    else:
        reading = reader.read(text) if text else _EMPTY
    if reading.action is None or reading.action in view.legal_actions:
        return reading
    error = game.why_illegal(reading.action, view)
    # The message may quote the reply, whose JSON can spell a lone surrogate.
    return Reading(None, f"illegal:{error.kind}", str(error).encode(errors="replace").decode())


def _answer_part(text: str) -> str:
    """The reply without its reasoning, and without any turns that the model made up after it."""
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)
    turns = [
        _SPECIAL_TOKEN.sub("\n", turn).strip()
        for turn in _END_OF_TURN.split(without_reasoning(text))
    ]
    text = next(filter(None, turns), "")
    if text.startswith('"{'):
        with suppress(ValueError):
            return str(json.loads(text))
    return text


class _Reader:
    def __init__(self, game: Game[Any], view: View) -> None:
        self._game = game
        self._view = view
        self._named = cache(self._action_named)

    def read(self, text: str) -> Reading:
        mentions = self._mentions(text)
        ending = mentions[-1].after if mentions else layout.plain(text)
        action = (
            self._named(layout.answer_in_words(ending))
            or _closing_action(mentions)
            or self._opening_action(mentions)
        )
        if action:
            return Reading(action)
        return _AMBIGUOUS if mentions and mentions[-1].action else _MALFORMED

    def read_unfinished(self, text: str) -> Reading | None:
        """Where it stops is not where it would have ended, so only its opening can count."""
        action = self._opening_action(self._mentions(text))
        return Reading(action) if action else None

    def _opening_action(self, mentions: list[_Mention]) -> Action | None:
        if not mentions or not layout.starts_the_reply(mentions[0].before):
            return None
        action = mentions[0].action
        for mention in mentions:
            if mention.action != action or not layout.ends_a_sentence(mention.after):
                return None

        def names_another_move(phrase: str) -> bool:
            return self._named(phrase) not in (None, action)

        remark = "\n".join(mention.after for mention in mentions).strip()
        if remark and not only_explains(remark, self._game_words(), names_another_move):
            return None
        return action

    def _game_words(self) -> set[str]:
        return set(" ".join(self._described).split())

    def _mentions(self, text: str) -> list[_Mention]:
        """Each action with the prose on either side. An object that holds none is prose too."""
        actions: list[Action | None] = []
        prose, position = [], 0
        for start, end, fields in written_objects(text):
            for action in [None] if fields is None else self._actions_in(fields):
                actions.append(action)
                prose.append(layout.plain(text[position:start]))
                position = end
        prose.append(layout.plain(text[position:]))
        if len(actions) > MAX_OBJECTS:
            return []
        mentions = []
        for index, action in enumerate(actions):
            mentions.append(_Mention(action, prose[index], prose[index + 1]))
        return mentions

    def _actions_in(self, value: Any, depth: int = 0) -> list[Action | None]:
        """The action that a JSON value is, or those that it wraps. None is a failed attempt."""
        if depth > _DEEPEST_WRAPPER:
            return []
        if isinstance(value, str) and value.lstrip().startswith(("{", "```")):
            value = [written.fields for written in islice(written_objects(value), MAX_OBJECTS)]
        if isinstance(value, list):
            return [action for item in value for action in self._actions_in(item, depth + 1)]
        if not isinstance(value, dict) or value.get("rejected") is True:
            return []
        try:
            own = self._game.read_action(value, self._view)
        except UnreadableActionError:
            return self._wrapped(value, depth) or [None]
        if own is None:
            return self._wrapped(value, depth)
        finals = {key: inner for key, inner in value.items() if key.lower().startswith("final")}
        return [own, *self._wrapped(finals, depth)]

    def _wrapped(self, fields: dict[str, Any], depth: int) -> list[Action | None]:
        """Only listed keys are opened, so that an action under "rejected" is not played."""
        answers: list[Action | None] = []
        others: list[Action | None] = []
        for key, value in fields.items():
            found = self._actions_in(value, depth + 1)
            label = re.sub(r"[\s_-]", "", key.lower())
            if _ANSWER_KEY.fullmatch(label):
                named = self._named(value) if isinstance(value, str) else None
                answers += [named] if named else found
            elif _WRAPPER_KEY.fullmatch(label):
                others += found
        return answers or others

    def _action_named(self, phrase: str) -> Action | None:
        """The legal action that a few words name, and nothing else."""
        phrase = phrase.lower()
        # A person's short forms, such as "as" for the ace of spades, are ordinary words here.
        if not 1 < len(phrase) <= _LONGEST_PHRASE or phrase in ("as", "no", "yes", "done", "up"):
            return None
        action = self._game.read_typed(phrase, self._view) or self._described.get(phrase)
        return action if action in self._view.legal_actions else None

    @cached_property
    def _described(self) -> dict[str, Action]:
        return {
            self._game.describe(action).lower().replace("_", " "): action
            for action in self._view.legal_actions
        }


def _closing_action(mentions: list[_Mention]) -> Action | None:
    if not mentions or not layout.ends_the_reply(mentions[-1].after):
        return None
    last = mentions[-1]
    # Different actions with nothing between them are a list, such as the legal actions echoed.
    for mention in reversed(mentions[:-1]):
        if mention.after.strip(" \n,"):
            break
        if mention.action != last.action:
            return None
    # An earlier action is part of the sentence that it stands in.
    before = last.before if len(mentions) == 1 else "{action}" + last.before
    return last.action if layout.starts_a_sentence(before) else None


# What a judge is sent, and what is read from its reply, come from the two functions below.
# Recordings depend on that, so what they find must never change.


def without_reasoning(text: str) -> str:
    kept: list[str] = []
    position, inside = 0, False
    for tag in _REASONING_TAG.finditer(text):
        closes = bool(tag[1])
        if not inside:
            # Some chat templates write the opening tag themselves, so only the closing one arrives.
            kept.clear() if closes else kept.append(text[position : tag.start()])
        position, inside = tag.end(), not closes
    return "\n".join(kept if inside else [*kept, text[position:]])


def json_objects(text: str) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each outermost object that is valid JSON, after its start and its end."""
    end = 0
    for match in islice(_STRICT_OBJECT_START.finditer(text), MAX_OBJECTS):
        if match.start() >= end:
            with suppress(ValueError, RecursionError):
                fields, end = DECODER.raw_decode(text, match.start())
                yield match.start(), end, fields
