"""Fills in the keys that earlier releases did not write to a folder of reports."""

from collections.abc import Sequence
from typing import Any

FIRST_READER = 1
"""The version of the reader behind calls and records that name none."""


def upgrade_results(results: dict[str, Any]) -> dict[str, Any]:
    for gate in results.get("gates", ()):
        gate.setdefault("headline", gate["summary"])
    for board in results["leaderboards"]:
        for matchup in board["matchups"]:
            if matchup.get("status") is None:
                matchup["status"] = "settled" if matchup["better"] else "open"
    return results


def upgrade_game(game: dict[str, Any]) -> dict[str, Any]:
    for seat in game["seats"]:
        _name_the_reader(seat, seat["type"])
    return game


def upgrade_answer(answer: dict[str, Any]) -> dict[str, Any]:
    _name_the_reader(answer, answer["player_type"])
    return answer


def _name_the_reader(usage: dict[str, Any], player_type: str) -> None:
    was_read = usage.get("calls") and player_type != "human"
    usage.setdefault("readers", [FIRST_READER] if was_read else [])


def scored_alike(answers: Sequence[Any], others: Sequence[Any]) -> list[Any]:
    """Answers that 0.1.0 scored, with the losses that later answers give the same positions."""
    losses = {}
    for other in others:
        losses[other.game, str(other.conditions.rules), other.position] = other.losses
    scored = []
    for answer in answers:
        today = losses.get((answer.game, str(answer.conditions.rules), answer.position))
        if today and not answer.losses and answer.choice is not None:
            answer = answer.model_copy(update={"loss": today[answer.choice]})
        scored.append(answer)
    return scored
