"""The reasons in a played game: their checked statements, and a judge's scores."""

from collections.abc import Sequence
from typing import Any

from gin_eval.engine.play import PlayedGame
from gin_eval.games.metrics import Tally
from gin_eval.games.protocol import Claim
from gin_eval.results import explanations
from gin_eval.results.records import Judging, total_cost


def reason_keys(played: PlayedGame, index: int) -> dict[str, Any]:
    """For a move's line in the move log."""
    move = played.moves[index]
    if not move.decision.reason:
        return {}
    claims = [claim._asdict() for claim in _claims(played, index)]
    keys: dict[str, Any] = {"reason": move.decision.reason, "claims": claims}
    if (judged := played.judged.get(move.seat)) and (call := judged.calls.get(index)):
        score = call.action or {"score": None, "comment": call.message}
        keys["judge"] = {**score, "label": "model-labelled"}
    return keys


def reason_tallies(played: PlayedGame, seat: int) -> dict[str, Tally]:
    if not played.plan.players[seat].explains:
        return {}
    asked = {
        index: move.decision.reason
        for index, move in enumerate(played.moves)
        if move.seat == seat and move.decision.reason is not None
    }
    given = [_claims(played, index) for index, reason in asked.items() if reason]
    verdicts = [claim.true for claims in given for claim in claims]
    tallies = {
        explanations.GIVEN.key: Tally(len(given), len(asked)),
        explanations.CHECKED.key: Tally(sum(map(bool, given)), len(given)),
        explanations.FALSE.key: Tally(verdicts.count(False), len(verdicts)),
    }
    if judged := played.judged.get(seat):
        scores = [call.action["score"] for call in judged.calls.values() if call.action]
        tallies[explanations.SCORE.key] = Tally(sum(scores), len(scores))
        tallies[explanations.SCORED.key] = Tally(len(scores), len(given))
    return tallies


def seat_judge(played: PlayedGame, seat: int) -> Judging | None:
    if not (judged := played.judged.get(seat)):
        return None
    calls = judged.calls.values()
    return Judging(
        name=judged.judge,
        settings=judged.settings,
        fake=any(call.fake for call in calls),
        calls=len(calls),
        cost_usd=total_cost(call.cost_usd for call in calls),
    )


def _claims(played: PlayedGame, index: int) -> Sequence[Claim]:
    move = played.moves[index]
    assert move.action is not None and move.decision.reason
    return played.plan.table.game.check_reason(move.decision.reason, move.view, move.action)
