"""A whole completion, cut into the events that each format streams.

Working from the finished body means that every quirk can be streamed as well.
"""

import json
from typing import NamedTuple

from gin_eval.fake_provider.behaviour import Body, Request

_THOUGHT = "Let me think. "


class Stream(NamedTuple):
    opening: list[Body]
    thought: Body
    """Sent again and again after the opening, for as long as the model thinks."""
    rest: list[Body]


def stream_of(request: Request, body: Body) -> Stream:
    return _CUTTERS[request.wire_format](request, body)


def _halves(text: str) -> list[str]:
    """More than one piece, so that a client has to join them."""
    middle = len(text) // 2
    return [half for half in (text[:middle], text[middle:]) if half]


def _without(fields: Body, *names: str) -> Body:
    return {name: value for name, value in fields.items() if name not in names}


def _openai(request: Request, body: Body) -> Stream:
    common = _without(body, "choices", "usage") | {"object": "chat.completion.chunk"}

    def chunk(delta: Body, **ending: object) -> Body:
        return common | {"choices": [{"index": 0, "delta": delta, "finish_reason": None, **ending}]}

    opening, rest = [], []
    for choice in body["choices"]:
        message = choice["message"]
        opening.append(chunk({"role": "assistant", "content": ""}))
        for field in ("reasoning_content", "content", "refusal"):
            value = message.get(field) or ""
            pieces = _halves(value) if isinstance(value, str) else [value]
            rest += [chunk({field: piece}) for piece in pieces]
        for call in message.get("tool_calls", []):
            named = call | {"index": 0, "function": call["function"] | {"arguments": ""}}
            rest.append(chunk({"tool_calls": [named]}))
            for half in _halves(call["function"]["arguments"]):
                rest.append(chunk({"tool_calls": [{"index": 0, "function": {"arguments": half}}]}))
        rest.append(chunk({}, **_without(choice, "message")))
    if (request.body.get("stream_options") or {}).get("include_usage"):
        rest.append(common | {"choices": [], "usage": body["usage"]})
    return Stream(opening, chunk({"reasoning_content": _THOUGHT}), rest)


def _responses(_: Request, body: Body) -> Stream:
    begun = body | {"status": "in_progress", "incomplete_details": None}
    begun |= {"output": [], "usage": None}
    opening = [{"type": f"response.{s}", "response": begun} for s in ("created", "in_progress")]
    rest: list[Body] = []
    for index, item in enumerate(body["output"]):
        events = _item_events(index, item)
        if item["type"] == "reasoning":
            opening.append(events.pop(0))
        rest += events
    rest.append({"type": f"response.{body['status']}", "response": body})
    thought = {"type": "response.reasoning_summary_text.delta", "delta": _THOUGHT}
    place = {"item_id": "rs_fake", "output_index": 0, "summary_index": 0}
    return Stream(opening, thought | place, rest)


def _item_events(index: int, item: Body) -> list[Body]:
    def event(kind: str, **fields: object) -> Body:
        return {"type": f"response.{kind}", "item_id": item["id"], "output_index": index, **fields}

    empty = item
    inner: list[Body] = []
    if item["type"] == "function_call":
        empty = item | {"status": "in_progress", "arguments": ""}
        for half in _halves(item["arguments"]):
            inner.append(event("function_call_arguments.delta", delta=half))
        inner.append(event("function_call_arguments.done", arguments=item["arguments"]))
    elif item["type"] == "message":
        empty = item | {"status": "in_progress", "content": []}
        part = item["content"][0]
        inner.append(event("content_part.added", content_index=0, part=part | {"text": ""}))
        for half in _halves(part["text"]):
            inner.append(event("output_text.delta", content_index=0, delta=half, logprobs=[]))
        inner.append(event("output_text.done", content_index=0, text=part["text"], logprobs=[]))
        inner.append(event("content_part.done", content_index=0, part=part))
    added, done = event("output_item.added", item=empty), event("output_item.done", item=item)
    return [_without(added, "item_id"), *inner, _without(done, "item_id")]


def _anthropic(_: Request, body: Body) -> Stream:
    def delta(index: int, kind: str, **fields: str) -> Body:
        return {"type": "content_block_delta", "index": index, "delta": {"type": kind, **fields}}

    # The input is counted in the first event, and the output in the last but one.
    usage = body["usage"]
    begun: Body = body | {"content": [], "stop_reason": None}
    begun["usage"] = usage | {"output_tokens": 1}
    opening: list[Body] = [{"type": "message_start", "message": begun}]
    rest: list[Body] = []
    for index, block in enumerate(body["content"]):
        start = {"type": "content_block_start", "index": index}
        if block["type"] == "thinking":
            opening.append(start | {"content_block": block | {"signature": ""}})
            rest.append(delta(index, "signature_delta", signature=block["signature"]))
        elif block["type"] == "tool_use":
            rest.append(start | {"content_block": block | {"input": {}}})
            for half in _halves(json.dumps(block["input"])):
                rest.append(delta(index, "input_json_delta", partial_json=half))
        else:
            rest.append(start | {"content_block": block | {"text": ""}})
            rest += [delta(index, "text_delta", text=half) for half in _halves(block["text"])]
        rest.append({"type": "content_block_stop", "index": index})
    ending = {"stop_reason": body["stop_reason"], "stop_sequence": None}
    written = {"output_tokens": usage["output_tokens"]}
    rest += [{"type": "message_delta", "delta": ending, "usage": written}, {"type": "message_stop"}]
    return Stream(opening, delta(0, "thinking_delta", thinking=_THOUGHT), rest)


def _gemini(_: Request, body: Body) -> Stream:
    def chunk(part: Body, **ending: object) -> Body:
        candidate = {"index": 0, **ending, "content": {"role": "model", "parts": [part]}}
        return _without(body, "usageMetadata") | {"candidates": [candidate]}

    thought = chunk({"text": _THOUGHT, "thought": True})
    candidate = body.get("candidates", [{}])[0]
    pieces = _halves(candidate.get("content", {}).get("parts", [{}])[0].get("text", ""))
    if len(pieces) < 2:  # A tool call comes whole.
        return Stream([], thought, [body])
    last = chunk({"text": pieces[1]}, **candidate) | {"usageMetadata": body["usageMetadata"]}
    return Stream([], thought, [chunk({"text": pieces[0]}), last])


_CUTTERS = {"openai": _openai, "responses": _responses, "anthropic": _anthropic, "gemini": _gemini}
