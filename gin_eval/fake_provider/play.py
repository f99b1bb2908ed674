"""Choosing a reply: a pure function of the model's name and the messages.

The legal actions are taken from the last user message, and with none the reply is `OK`. Reasons
are stock ones, and a judge's scores are made up.
"""

import hashlib
import json
from typing import Any

from gin_eval.common.json_values import parsed
from gin_eval.fake_provider.behaviour import Answer, Request

Action = dict[str, Any]
Card = tuple[int, str]

_RANKS = {rank: number for number, rank in enumerate("A23456789TJQK", start=1)}
# Each name gets its own share of random moves, up to this, so that fake models differ in strength.
_MOST_CARELESS = 0.1
_ASKS_FOR_REASON = '"reason": "<your reason>"'
_ASKS_FOR_SCORE = '"score": <1 to 5>'
_BAD_REPLIES = (
    Answer("Let me think about that a little longer."),
    Answer('{"type": "disc'),
    Answer("", reasoning_tokens=1),
    Answer("There is much to weigh here, and first of all", finish_reason="length"),
    Answer("I will not play this game.", finish_reason="declined"),
)


def reply_to(request: Request, bad_reply_rate: float) -> Answer:
    actions = legal_actions(request.prompt)
    if not actions:
        return Answer("OK")
    conversation = json.dumps([request.model, request.messages])
    pick = _chance("pick", conversation)
    if _chance("bad", conversation) < bad_reply_rate:
        # A reply that is held to a schema can still be cut off or withheld.
        bad = [each for each in _BAD_REPLIES if not request.schema or each.finish_reason != "stop"]
        return bad[int(pick * len(bad))]
    question = request.prompt.rpartition("\n")[2]
    if _ASKS_FOR_SCORE in question:
        return Answer(json.dumps({"comment": "A made-up score.", "score": 1 + int(pick * 5)}))
    if _chance("careless", conversation) >= _MOST_CARELESS * _chance("skill", request.model):
        actions = _preferred(actions, request.model)
    action = actions[int(pick * len(actions))]
    if _ASKS_FOR_REASON in question:
        return Answer(json.dumps({"reason": _reason(action), "action": action}))
    return Answer(json.dumps({"action": action} if request.schema else action))


def _reason(action: Action) -> str:
    card = _card_in(action)
    if card:
        return f"I hold the {action['card']['rank']} of {card[1]}. It fits least."
    return "It looks as good as any other move."


def legal_actions(prompt: str) -> list[Action]:
    """The lines that are each a complete JSON object."""
    actions = []
    for line in map(str.strip, prompt.split("\n")):
        action = parsed(line) if line.startswith("{") else None
        if action is not None:
            actions.append(action)
    return actions


def _chance(purpose: str, text: str) -> float:
    digest = hashlib.sha256(f"{purpose}:{text}".encode(errors="replace")).digest()
    return int.from_bytes(digest[:6]) / 2**48


def _preferred(actions: list[Action], model: str) -> list[Action]:
    """Act rather than pass, draw unseen cards, and part with the card that fits the rest least."""
    actions = [action for action in actions if "pass" not in action.values()] or actions
    unseen = [action for action in actions if "stock" in action.values()]
    if unseen:
        return unseen
    cards = list(filter(None, map(_card_in, actions)))
    if len(cards) == len(actions):
        return [actions[cards.index(min(cards, key=lambda card: _worth(card, cards)))]]
    # With nothing to go on, a habit that an opponent could learn: one action is twice as likely.
    return [*actions, actions[int(_chance("habit", model) * len(actions))]]


def _card_in(action: Action) -> Card | None:
    card = action.get("card")
    if isinstance(card, dict) and str(card.get("rank")) in _RANKS:
        return _RANKS[str(card["rank"])], str(card.get("suit"))
    return None


def _worth(card: Card, hand: list[Card]) -> int:
    """Three of a kind or in a row count most, then two, and low cards more than high."""
    melded = {held for held in hand if _in_a_row(held, hand)}
    loose = [held for held in hand if held not in melded]
    ranks = [rank for rank, _ in loose]
    melded |= {held for held in loose if ranks.count(held[0]) >= 3}
    if card in melded:
        return 100 - card[0]
    partners = sum(
        rank == card[0] or (suit == card[1] and abs(rank - card[0]) == 1)
        for rank, suit in set(hand) - melded - {card}
    )
    return 5 * partners - min(card[0], 10)


def _in_a_row(card: Card, hand: list[Card]) -> bool:
    rank, suit = card
    for low in range(rank - 2, rank + 1):
        if all((low + step, suit) in hand for step in range(3)):
            return True
    return False
