"""Asking for a reply as a stream of events, and putting the events together again.

The result is the body that the provider would have sent whole. So LiteLLM, and all that reads or
prices a reply, treats a streamed call like any other.
"""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from gin_eval.common.json_values import json_object

Json = dict[str, Any]

_DONE = "[DONE]"
# These show that the connection is alive, and not that the model is at work.
_KEEP_ALIVE = ("ping", "keepalive")
_UNFINISHED = {"message": "The stream ended before the reply did."}
_UNREADABLE = {"message": "The stream's events are not in this provider's format."}
# A chat's deltas give these whole, and some servers repeat them in each.
_WHOLE = ("role", "id", "type", "name")


class StreamFormat(NamedTuple):
    path: str
    """How the address of an ordinary request ends."""
    streamed_path: str
    query: Json
    fields: Json
    """Added to the request's body."""
    join: Callable[[list[Json]], tuple[Json, bool]]
    """The body that the events make, and whether they reached the reply's end."""

    def whole_body(self, stream: str) -> Json:
        """A stream that failed gives a body with an `error`."""
        events = events_in(stream)
        try:
            body, finished = self.join(events)
        except (LookupError, TypeError, AttributeError):
            return {"error": _UNREADABLE}
        # Counts from before the end leave out what the model wrote after them, so they are no
        # bill. Only Anthropic's empty `content` shows that it had not begun.
        if not finished and body.get("content") != []:
            body = _given(body, "usage", "usageMetadata")
        for event in events:
            if event.get("error") or event.get("type") == "error":
                return body | {"error": event.get("error") or event}
        return body if finished else body | {"error": _UNFINISHED}


def events_in(stream: str) -> list[Json]:
    """The JSON objects among server-sent events, without those that only keep a line open."""
    events = []
    # Not `splitlines`, which also splits at characters that JSON may hold unescaped.
    for line in re.split("[\r\n]", stream.removeprefix("\ufeff")):
        if not line.startswith("data:"):
            continue
        data = line.removeprefix("data:").strip()
        try:
            event = json.loads(data)
        except (ValueError, RecursionError):
            # To pass over a damaged event would drop words from the reply.
            event = None if data in ("", _DONE) else {"error": _UNREADABLE}
        if isinstance(event, dict) and event.get("type") not in _KEEP_ALIVE:
            events.append(event)
    return events


def _given(fields: Json, *but: str) -> Json:
    return {key: value for key, value in fields.items() if value is not None and key not in but}


def _add_delta(whole: Json, delta: Json) -> None:
    for key, value in _given(delta).items():
        if isinstance(value, dict):
            _add_delta(whole.setdefault(key, {}), value)
        elif key in _WHOLE:
            whole[key] = whole.get(key) or value
        elif isinstance(value, str | list) and whole.get(key):
            whole[key] = _joined(whole[key], value)
        else:
            whole[key] = value


def _joined(first: Any, second: Any) -> Any:
    """Mistral's content changes from a list of parts to plain text within one reply."""
    if type(first) is type(second):
        return first + second
    parts: list[Json] = []
    for piece in (first, second):
        parts += piece if isinstance(piece, list) else [{"type": "text", "text": piece}]
    return parts


def _join_chat(events: list[Json]) -> tuple[Json, bool]:
    body: Json = {}
    message: Json = {"role": "assistant", "content": None}
    choice: Json = {"index": 0, "message": message, "finish_reason": None}
    call_pieces: list[Json] = []
    reasoning_pieces: list[Json] = []
    for event in events:
        body |= _given(event, "choices")
        for piece in event.get("choices") or ():
            choice |= _given(piece, "delta", "message")
            delta = piece.get("delta") or {}
            _add_delta(message, _given(delta, "tool_calls", "reasoning_details"))
            call_pieces += delta.get("tool_calls") or ()
            reasoning_pieces += delta.get("reasoning_details") or ()
    if call_pieces:
        message["tool_calls"] = _join_tool_calls(call_pieces)
    if reasoning_pieces:
        message["reasoning_details"] = _join_reasoning(reasoning_pieces)
    body |= {"object": "chat.completion", "choices": [choice]}
    return body, bool(choice["finish_reason"] or choice.get("error"))


def _join_tool_calls(pieces: list[Json]) -> list[Json]:
    """Some servers give parallel calls one index, or none. Their ids tell them apart."""
    calls: list[Json] = []
    by_id: dict[tuple[int, str], Json] = {}
    latest: dict[int, Json] = {}
    for piece in pieces:
        index, id = piece.get("index") or 0, piece.get("id") or ""
        call = by_id.get((index, id))
        # A new id alone starts no call, since some servers make one up for each piece.
        starts_a_call = id and (piece.get("function") or {}).get("name")
        if call is None and not starts_a_call:
            call = latest.get(index)
        if call is None:
            call = {}
            calls.append(call)
        _add_delta(call, _given(piece, "index"))
        latest[index] = call
        if id:
            by_id[index, id] = call
    return calls


def _join_reasoning(pieces: list[Json]) -> list[Json]:
    """OpenRouter's blocks of reasoning. A signature holds only for a block's whole text."""
    blocks: list[Json] = []
    for piece in pieces:
        if not blocks or not _continues(blocks[-1], piece):
            blocks.append(dict(piece))
            continue
        block = blocks[-1]
        for key, value in _given(piece).items():
            if key in ("text", "summary"):
                block[key] = (block.get(key) or "") + value
            elif not block.get(key):
                block[key] = value
    return blocks


def _continues(block: Json, piece: Json) -> bool:
    # An encrypted block comes whole, and a signature ends a block of text.
    if piece.get("type") not in ("reasoning.text", "reasoning.summary"):
        return False
    if block.get("signature") and piece.get("text"):
        return False
    for key in ("type", "index", "id"):
        if None not in (block.get(key), piece.get(key)) and block[key] != piece[key]:
            return False
    return True


def _join_responses(events: list[Json]) -> tuple[Json, bool]:
    """The last event holds the whole response."""
    body: Json = {}
    for event in events:
        body = event.get("response") or body
    return body, body.get("status") in ("completed", "incomplete", "failed")


def _join_anthropic(events: list[Json]) -> tuple[Json, bool]:
    body: Json = {}
    blocks: dict[int, Json] = {}
    for event in events:
        match event.get("type"):
            case "message_start":
                body = event["message"]
            case "content_block_start":
                blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                _add_delta(blocks[event["index"]], _given(event["delta"], "type"))
            case "message_delta":
                body |= event["delta"]
                body["usage"] = body.get("usage", {}) | _given(event.get("usage") or {})
    for block in blocks.values():
        arguments = block.pop("partial_json", None)
        if arguments:
            # It is empty if the token cap cut the call short.
            block["input"] = json_object(arguments)
    return body | {"content": list(blocks.values())}, bool(body.get("stop_reason"))


def _join_gemini(events: list[Json]) -> tuple[Json, bool]:
    body: Json = {}
    candidate: Json = {}
    parts: list[Json] = []
    for event in events:
        body |= _given(event, "candidates")
        for piece in event.get("candidates") or ():
            candidate |= _given(piece, "content")
            for part in (piece.get("content") or {}).get("parts") or ():
                last = parts[-1] if parts else {}
                if "text" in part and "text" in last and part.get("thought") == last.get("thought"):
                    _add_delta(last, part)
                else:
                    parts.append(part)
    if parts:
        candidate["content"] = {"role": "model", "parts": parts}
    if candidate:
        body["candidates"] = [candidate]
    blocked = body.get("promptFeedback", {}).get("blockReason")
    return body, bool(candidate.get("finishReason") or blocked)


_STREAM = {"stream": True}
_WITH_USAGE = {"stream": True, "stream_options": {"include_usage": True}}
_FORMATS = (
    StreamFormat("/chat/completions", "/chat/completions", {}, _WITH_USAGE, _join_chat),
    StreamFormat("/responses", "/responses", {}, _STREAM, _join_responses),
    StreamFormat("/messages", "/messages", {}, _STREAM, _join_anthropic),
    StreamFormat(":generateContent", ":streamGenerateContent", {"alt": "sse"}, {}, _join_gemini),
)


def stream_format(path: str) -> StreamFormat | None:
    return next((each for each in _FORMATS if path.endswith(each.path)), None)
