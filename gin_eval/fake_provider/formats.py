"""Reading requests and writing errors as OpenAI, Anthropic and Gemini do."""

import re
from collections.abc import Mapping
from typing import Any

from gin_eval.fake_provider.behaviour import Body, Request, WireFormat

_GEMINI_PATH = re.compile(r"/models/(.+):(generate|streamGenerate)Content$")
# By status: OpenAI's code, Anthropic's type and Gemini's status.
_ERROR_NAMES = {
    400: (None, "invalid_request_error", "INVALID_ARGUMENT"),
    401: ("invalid_api_key", "authentication_error", "UNAUTHENTICATED"),
    402: ("insufficient_quota", "billing_error", "FAILED_PRECONDITION"),
    403: (None, "permission_error", "PERMISSION_DENIED"),
    404: ("model_not_found", "not_found_error", "NOT_FOUND"),
    413: (None, "request_too_large", "INVALID_ARGUMENT"),
    429: ("rate_limit_exceeded", "rate_limit_error", "RESOURCE_EXHAUSTED"),
    500: (None, "api_error", "INTERNAL"),
    503: (None, "api_error", "UNAVAILABLE"),
    529: (None, "overloaded_error", "UNAVAILABLE"),
}


def format_of(path: str) -> WireFormat | None:
    """Only the end of the path counts, so any prefix will do."""
    if path.endswith("/chat/completions"):
        return "openai"
    if path.endswith("/responses"):
        return "responses"
    if path.endswith("/messages"):
        return "anthropic"
    return "gemini" if _GEMINI_PATH.search(path) else None


def key_in(headers: Mapping[str, str], query: Mapping[str, str]) -> str | None:
    bearer = headers.get("authorization", "").removeprefix("Bearer ")
    return headers.get("x-api-key") or headers.get("x-goog-api-key") or query.get("key") or bearer


def read_request(wire_format: WireFormat, path: str, key: str | None, body: Body) -> Request:
    stream = bool(body.get("stream"))
    gemini = _GEMINI_PATH.search(path)
    if gemini:
        model, stream = gemini[1], gemini[2] == "streamGenerate"
        system = (_first(body, "system_instruction", "systemInstruction") or {}).get("parts")
        turns = [(turn.get("role", "user"), turn["parts"]) for turn in body["contents"]]
    elif wire_format == "responses":
        model, system, items = body["model"], body.get("instructions"), body["input"]
        if isinstance(items, str):
            items = [{"role": "user", "content": items}]
        turns = [(item["role"], item.get("content")) for item in items if "role" in item]
    else:
        model, system = body["model"], body.get("system")
        turns = [(turn["role"], turn.get("content")) for turn in body["messages"]]
    roles = {"model": "assistant", "developer": "system"}
    if system:
        turns.insert(0, ("system", system))
    messages = [{"role": roles.get(role, role), "content": _text(text)} for role, text in turns]
    return Request(str(model), messages, wire_format, key or None, body, *_shape(body), stream)


def _shape(body: Body) -> tuple[Body | None, str | None]:
    """The schema that the reply is held to, and the name of its tool if it has one."""
    tools = body.get("tools")
    if tools:
        declared = _first(tools[0], "function_declarations", "functionDeclarations")
        tool = declared[0] if declared else tools[0].get("function", tools[0])
        return _first(tool, "parameters", "input_schema", "parametersJsonSchema"), tool["name"]
    holder = (
        body.get("response_format", {}).get("json_schema")  # OpenAI
        or body.get("text", {}).get("format")  # OpenAI's Responses API
        or body.get("output_format")  # Anthropic, in either spelling
        or body.get("output_config", {}).get("format")
        or body.get("generationConfig", {})  # Gemini
    )
    keys = ("response_json_schema", "responseJsonSchema", "response_schema", "responseSchema")
    return _first(holder, "schema", *keys), None


def _first(fields: Body, *keys: str) -> Any:
    return next(filter(None, map(fields.get, keys)), None)


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text", "") for part in content or [])


def error(wire_format: WireFormat, status: int, message: str) -> Body:
    code, kind, name = _ERROR_NAMES.get(status, _ERROR_NAMES[500 if status >= 500 else 400])
    if wire_format == "anthropic":
        return {"type": "error", "error": {"type": kind, "message": message}}
    if wire_format == "gemini":
        return {"error": {"code": status, "message": message, "status": name}}
    kind = "server_error" if status >= 500 else "invalid_request_error"
    kind = "requests" if status == 429 else kind
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}
