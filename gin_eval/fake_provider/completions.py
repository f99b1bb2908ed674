"""A whole completion, in each wire format."""

from gin_eval.common.json_values import json_object
from gin_eval.fake_provider.behaviour import Answer, Body, Request
from gin_eval.fake_provider.bill import Charge

_ANTHROPIC_REASONS = {
    "stop": "end_turn",
    "tool_calls": "tool_use",
    "length": "max_tokens",
    "content_filter": "refusal",
}
_GEMINI_REASONS = {
    "stop": "STOP",
    "tool_calls": "STOP",
    "length": "MAX_TOKENS",
    "content_filter": "SAFETY",
}


def completion(request: Request, answer: Answer, charge: Charge) -> Body:
    return _WRITERS[request.wire_format](request, answer, charge)


def _tool_arguments(request: Request, answer: Answer) -> Body:
    """Empty if the reply stays text, as when a model does not call its tool."""
    return json_object(answer.text or "") if request.tool else {}


def _finish_reason(request: Request, answer: Answer) -> str:
    if answer.finish_reason == "stop" and _tool_arguments(request, answer):
        return "tool_calls"
    # Only OpenAI's chat marks a model's own refusal. Elsewhere it is a reply like any other.
    return "stop" if answer.finish_reason == "declined" else answer.finish_reason


def _given(**fields: object) -> Body:
    """Only the fields that have something to say."""
    return {name: value for name, value in fields.items() if value}


def _reported_cost(charge: Charge) -> Body:
    return {} if charge.cost_usd is None else {"cost": charge.cost_usd}


def _openai(request: Request, answer: Answer, charge: Charge) -> Body:
    message: Body = {"role": "assistant", "content": answer.text or "", "refusal": None}
    if _tool_arguments(request, answer):
        function = {"name": request.tool, "arguments": answer.text}
        calls = [{"id": "call_fake", "type": "function", "function": function}]
        message |= {"content": None, "tool_calls": calls}
    elif answer.finish_reason == "declined":
        message |= {"content": None, "refusal": answer.text}
    details = _given(
        prompt_tokens_details=_given(
            cached_tokens=charge.cached, cache_write_tokens=charge.cache_write
        ),
        completion_tokens_details=_given(reasoning_tokens=charge.reasoning),
    )
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(request, answer)}
    return {
        "id": "chatcmpl-fake",
        "object": "chat.completion",
        "created": 0,
        "model": answer.model or request.model,
        "system_fingerprint": "fp_fake",
        **_given(service_tier=charge.service_tier),
        "choices": [choice],
        "usage": {
            "prompt_tokens": charge.input,
            "completion_tokens": charge.output,
            "total_tokens": charge.input + charge.output,
            **details,
            **_reported_cost(charge),
        },
    }


def _responses(request: Request, answer: Answer, charge: Charge) -> Body:
    finished = answer.finish_reason in ("stop", "declined")
    status = "completed" if finished else "incomplete"
    reason = "max_output_tokens" if answer.finish_reason == "length" else answer.finish_reason
    output: list[Body] = []
    if charge.reasoning or answer.thinking:
        output.append({"id": "rs_fake", "type": "reasoning", "summary": []})
    if _tool_arguments(request, answer):
        call = {"call_id": "call_fake", "name": request.tool, "arguments": answer.text}
        output.append({"id": "fc_fake", "type": "function_call", "status": status, **call})
    elif answer.text or not output:
        part = {"type": "output_text", "text": answer.text or "", "annotations": []}
        message = {"role": "assistant", "content": [part]}
        output.append({"id": "msg_fake", "type": "message", "status": status, **message})
    return {
        "id": "resp_fake",
        "object": "response",
        "created_at": 0,
        "model": answer.model or request.model,
        "status": status,
        "error": None,
        "incomplete_details": None if finished else {"reason": reason},
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": request.body.get("tool_choice", "auto"),
        "tools": request.body.get("tools", []),
        "service_tier": charge.service_tier or "default",
        "usage": {
            "input_tokens": charge.input,
            "input_tokens_details": {
                "cached_tokens": charge.cached,
                "cache_write_tokens": charge.cache_write,
            },
            "output_tokens": charge.output,
            "output_tokens_details": {"reasoning_tokens": charge.reasoning},
            "total_tokens": charge.input + charge.output,
            **_reported_cost(charge),
        },
    }


def _anthropic(request: Request, answer: Answer, charge: Charge) -> Body:
    content: list[Body] = []
    if answer.thinking:
        content.append({"type": "thinking", "thinking": "", "signature": "fake"})
    arguments = _tool_arguments(request, answer)
    if arguments:
        use = {"id": "toolu_fake", "name": request.tool, "input": arguments}
        content.append({"type": "tool_use", **use})
    elif answer.text:
        content.append({"type": "text", "text": answer.text})
    reason = _finish_reason(request, answer)
    return {
        "id": "msg_fake",
        "type": "message",
        "role": "assistant",
        "model": answer.model or request.model,
        "content": content,
        "stop_reason": _ANTHROPIC_REASONS.get(reason, reason),
        "stop_sequence": None,
        "usage": {
            "input_tokens": charge.uncached,  # Anthropic alone leaves the cache out of this count.
            "output_tokens": charge.output,
            **_given(
                cache_read_input_tokens=charge.cached,
                cache_creation_input_tokens=charge.cache_write,
                service_tier=charge.service_tier,
            ),
        },
    }


def _gemini(request: Request, answer: Answer, charge: Charge) -> Body:
    part: Body = {"text": answer.text or ""}
    arguments = _tool_arguments(request, answer)
    if arguments:
        part = {"functionCall": {"name": request.tool, "args": arguments}}
    reason = _finish_reason(request, answer)
    candidate = {
        "index": 0,
        "content": {"role": "model", "parts": [part]},
        "finishReason": _GEMINI_REASONS.get(reason, reason),
    }
    return {
        "responseId": "fake",
        "modelVersion": answer.model or request.model,
        "candidates": [candidate],
        "usageMetadata": {
            "promptTokenCount": charge.input,
            "candidatesTokenCount": charge.text,  # Gemini alone leaves reasoning out of this one.
            "totalTokenCount": charge.input + charge.output,
            **_given(
                cachedContentTokenCount=charge.cached,
                thoughtsTokenCount=charge.reasoning,
                serviceTier=charge.service_tier,
            ),
        },
    }


_WRITERS = {"openai": _openai, "responses": _responses, "anthropic": _anthropic, "gemini": _gemini}
