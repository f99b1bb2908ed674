"""An agent that forwards each turn to an HTTP service, which may be written in any language.

The service answers {"action": ..., "memory": {...}, "cost_usd": 0.002}. Only `action` is required.
"""

import json
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from gin_eval import RetryableError, Turn


def decide(turn: Turn) -> Any:
    body = {
        "view": turn.view,
        "legal_actions": turn.legal_actions,
        "messages": turn.messages,
        "memory": turn.memory,
    }
    headers = {"Content-Type": "application/json"}
    request = Request(turn.options["url"], json.dumps(body).encode(), headers)
    try:
        with urlopen(request, timeout=100) as response:
            answer = json.load(response)
    except HTTPError as error:
        if error.code != 429 and error.code < 500:
            raise  # This fails the case, and is no loss.
        turn.spend(0)  # The service turned the call away.
        raise RetryableError(error) from error
    except OSError as error:  # A timeout, or no connection.
        raise RetryableError(error) from error
    turn.memory = answer.get("memory", turn.memory)
    if "cost_usd" in answer:
        turn.spend(answer["cost_usd"])
    return answer["action"]
