"""The reasons in a played game: their checked statements, and a judge's scores."""

from typing import Any

from gin_eval.cassettes.calls import usage_of
from gin_eval.games.metrics import Tally
from gin_eval.jobs.game.play import PlayedGame
from gin_eval.results import explanations
from gin_eval.results.records import Judging


def reason_keys(played: PlayedGame, index: int) -> dict[str, Any]:
    """For a move's line in the move log."""
    move = played.moves[index]
    if not move.decision.reason:
        return {}
    claims = [claim._asdict() for claim in played.claims[index]]
    keys: dict[str, Any] = {"reason": move.decision.reason, "claims": claims}
    judged = played.judged.get(move.seat)
    if judged and index in judged.calls:
        call = judged.calls[index]
        score = call.action or {"score": None, "comment": call.message}
        keys["judge"] = {**score, "label": "model-labelled"}
    return keys


def reason_tallies(played: PlayedGame, seat: int) -> dict[str, Tally]:
    if not played.plan.players[seat].explains:
        return {}
    asked = given = checked = 0
    verdicts = []
    for index, move in enumerate(played.moves):
        # An empty reason was asked for and not given.
        if move.seat != seat or move.decision.reason is None:
            continue
        asked += 1
        if move.decision.reason:
            claims = played.claims[index]
            given += 1
            checked += bool(claims)
            verdicts += [claim.true for claim in claims]
    tallies = {
        explanations.GIVEN.key: Tally(given, asked),
        explanations.CHECKED.key: Tally(checked, given),
        explanations.FALSE.key: Tally(verdicts.count(False), len(verdicts)),
    }
    if judged := played.judged.get(seat):
        scores = [call.action["score"] for call in judged.calls.values() if call.action]
        tallies[explanations.SCORE.key] = Tally(sum(scores), len(scores))
        tallies[explanations.SCORED.key] = Tally(len(scores), given)
    return tallies


def seat_judge(played: PlayedGame, seat: int) -> Judging | None:
    judged = played.judged.get(seat)
    if judged is None:
        return None
    usage = usage_of(list(judged.calls.values()))
    return Judging(
        name=judged.judge,
        settings=judged.settings,
        fake=usage.fake,
        calls=usage.calls,
        cost_usd=usage.cost_usd,
    )
