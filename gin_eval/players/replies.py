"""Reading a model's reply, by one rule.

A move that the model rejected is never played, and a final answer that any reader would
understand is. Where it is unclear, the model is asked again.

So hidden reasoning is dropped, and each action that is left is judged by the words around it. The
last one that was chosen is played, unless the reply goes on to withdraw it or to favour another.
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
from gin_eval.players import stance
from gin_eval.players.loose_json import DECODER, OBJECT_START, written_objects
from gin_eval.players.stance import CHOSEN, Stance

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
    stance: Stance
    before: str
    after: str


def read_reply(game: Game[Any], view: View, text: str | None, finish_reason: str | None) -> Reading:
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
        ending = mentions[-1].after if mentions else stance.plain(text)
        if action := self._named(stance.answer_in_words(ending) or ""):
            return Reading(action)
        return self._choice(mentions)

    def read_unfinished(self, text: str) -> Reading | None:
        """It counts if it opens with its action or calls it final, and then only explains it."""
        mentions = self._mentions(text)
        finals = [index for index, each in enumerate(mentions) if each.stance is Stance.FINAL]
        if not mentions or (not finals and stance.has_words(mentions[0].before)):
            return None
        mentions = mentions[finals[-1] :] if finals else mentions
        for each in mentions:
            if each.action not in (mentions[0].action, None) or stance.wavers(each.after):
                return None
        reading = self._choice(mentions)
        return reading if reading.action else None

    def _choice(self, mentions: list[_Mention]) -> Reading:
        held: _Mention | None = None
        contested = False
        for mention in mentions:
            agrees = held is not None and mention.action == held.action
            if mention.stance in CHOSEN:
                if held is None or held.action is None or _overrules(mention, held):
                    held, contested = mention, False
                elif not agrees:
                    contested = True
            elif agrees and mention.stance is Stance.REJECTED:
                held = None
            elif not agrees and mention.stance is Stance.UNCLEAR:
                contested = True
            if held and self._withdraws(mention, held):
                held = None
        if held and held.action and not contested:
            return Reading(held.action)
        return _AMBIGUOUS if mentions and mentions[-1].action else _MALFORMED

    def _withdraws(self, mention: _Mention, held: _Mention) -> bool:
        """Whether the prose after `mention` goes back on the choice that is held."""
        if not stance.has_words(mention.after):
            return False
        # After another action, "no, that loses" is about that one.
        if mention.action == held.action and stance.takes_back(mention.after):
            return True
        chosen = map(self._first_named, stance.phrases_chosen(mention.after))
        refused = map(self._first_named, stance.phrases_refused(mention.after))
        return any(action not in (None, held.action) for action in chosen) or held.action in refused

    def _mentions(self, text: str) -> list[_Mention]:
        actions: list[Action | None] = []
        prose, position = [""], 0
        for start, end, fields in written_objects(text):
            prose[-1] += stance.plain(text[position:start])
            position = end
            for action in [None] if fields is None else self._actions_in(fields):
                actions.append(action)
                prose.append("")
        prose[-1] += stance.plain(text[position:])
        mentions: list[_Mention] = []
        for index, action in enumerate(actions[:MAX_OBJECTS]):
            before, after = prose[index : index + 2]
            # What follows the brace of a broken object is its own inside.
            tail = after if action else ""
            is_last = index == len(actions) - 1
            taken = stance.stance_of(before, tail, is_first=index == 0, is_last=is_last)
            if mentions and taken is Stance.GIVEN and _continues_a_list(mentions[-1], before):
                taken = Stance.UNCLEAR
            mentions.append(_Mention(action, taken, before, after))
        return mentions if len(actions) <= MAX_OBJECTS else []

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
        """Keys are read as labels, so that an action under "rejected" is not played."""
        answers: list[Action | None] = []
        others: list[Action | None] = []
        for key, value in fields.items():
            found = self._actions_in(value, depth + 1)
            if _ANSWER_KEY.fullmatch(re.sub(r"[\s_-]", "", key.lower())):
                named = self._named(value) if isinstance(value, str) else None
                answers += [named] if named else found
            elif found and stance.labels_a_choice(key):
                others += found
        return answers or others

    def _first_named(self, phrases: list[str]) -> Action | None:
        return next(filter(None, map(self._named, dict.fromkeys(phrases))), None)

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


def _overrules(later: _Mention, earlier: _Mention) -> bool:
    """Two actions that are merely given may be a list, so replacing one takes words."""
    if later.stance is Stance.DECLARED:
        return earlier.stance is not Stance.FINAL
    return later.stance is Stance.FINAL


def _continues_a_list(previous: _Mention, between: str) -> bool:
    """Whether an action is one more item after one that was not chosen, as under "My options:"."""
    if previous.action is None or previous.stance in CHOSEN or between.startswith("~~"):
        return False
    starts_its_line = not stance.has_words(previous.before.rpartition("\n")[2])
    if not stance.has_words(between):
        return starts_its_line or not (stance.ends_a_sentence(between) or "\n" in between)
    is_described = previous.stance is not Stance.REJECTED and "\n" in between
    is_label = between.rstrip().endswith(":")
    return starts_its_line and is_described and not (is_label or stance.ends_a_sentence(between))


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
