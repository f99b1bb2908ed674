"""A Gin Rummy agent that gives its model a deadwood calculator as a tool."""

import json
from itertools import combinations
from typing import Any

from gin_eval import Turn

RANKS = "A23456789TJQK"
CARDS = {"type": "array", "items": {"type": "string"}, "description": "Such as Ah, Tc or 7s."}
TOOL = {
    "type": "function",
    "function": {
        "name": "deadwood",
        "description": "The deadwood of your hand, if you took and discarded these cards.",
        "parameters": {"type": "object", "properties": {"take": CARDS, "discard": CARDS}},
    },
}
ROUNDS_OF_TOOLS = 3


async def decide(turn: Turn) -> Any:
    messages = turn.messages
    for _ in range(ROUNDS_OF_TOOLS):
        reply = await turn.ask("main", messages, tools=[TOOL])
        if not reply.tool_calls:
            return reply.text
        messages.append(reply.message)
        for call in reply.tool_calls:
            result = calculate(turn.view, call["function"]["arguments"])
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    reply = await turn.ask("main", messages, tools=[TOOL], tool_choice="none")
    return reply.text


def calculate(view: dict[str, Any], arguments: str) -> str:
    """A bad request is the model's mistake, so it gets an answer and does not crash the agent."""
    try:
        asked = json.loads(arguments)
        taken, discarded = set(asked.get("take", [])), set(asked.get("discard", []))
    except (ValueError, TypeError, AttributeError):
        return "Give `take` and `discard` as lists of cards."
    hand = set(view["hand"]) | taken
    if not taken <= {view["discard_top"]} - {None} or not discarded <= hand:
        return f"You hold {view['hand']}, and can take only {view['discard_top']}."
    return str(deadwood(hand - discarded))


def deadwood(hand: set[str]) -> int:
    least = sum(min(RANKS.index(card[0]) + 1, 10) for card in hand)
    for size in (3, 4, 5):  # A longer run is two shorter ones.
        for cards in combinations(hand, size):
            if is_meld(cards):
                least = min(least, deadwood(hand - set(cards)))
    return least


def is_meld(cards: tuple[str, ...]) -> bool:
    ranks = [RANKS.index(card[0]) for card in cards]
    one_suit = len({card[1] for card in cards}) == 1
    return len(set(ranks)) == 1 or (one_suit and max(ranks) - min(ranks) == len(cards) - 1)
