"""An agent that forwards each turn to an HTTP service, which may be written in any language.

The service answers {"action": ..., "memory": {...}, "cost_usd": 0.002}. Only `action` is required.
"""

import json
from typing import Any
from urllib.request import Request, urlopen

from gin_eval import Turn


def decide(turn: Turn) -> Any:
    body = {
        "view": turn.view,
        "legal_actions": turn.legal_actions,
        "messages": turn.messages,
        "memory": turn.memory,
    }
    headers = {"Content-Type": "application/json"}
    # If the service is down this raises, which fails the case and is no loss.
    with urlopen(Request(turn.options["url"], json.dumps(body).encode(), headers)) as response:
        answer = json.load(response)
    turn.memory = answer.get("memory", turn.memory)
    if "cost_usd" in answer:
        turn.spend(answer["cost_usd"])
    return answer["action"]
