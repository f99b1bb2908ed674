"""A played game as its record and its move log."""

import gzip
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from gin_eval.cassettes.calls import Call, replies_digest
from gin_eval.common.files import write_atomically
from gin_eval.common.naming import digest
from gin_eval.engine.claims import reason_keys, reason_tallies, seat_judge
from gin_eval.engine.grading import blunders, seat_grades
from gin_eval.engine.play import Move, PlayedGame
from gin_eval.games.protocol import Forfeit, Game, Step
from gin_eval.players.prompts import PARTS
from gin_eval.players.protocol import Decision, Vote
from gin_eval.results.records import GameRecord, SeatRecord, Tokens, Versions, total_cost


def save_game(played: PlayedGame, reports: Path) -> GameRecord:
    """Write the game's move log under `reports`, and return its record."""
    record = record_of(played)
    lines = b"".join(to_json(line) + b"\n" for line in _log_lines(played))
    write_atomically(reports / record.moves_file, gzip.compress(lines, compresslevel=3, mtime=0))
    if (prompts := played.plan.table.prompts).is_custom:
        texts = {part: getattr(prompts, part).text for part in PARTS}
        write_atomically(reports / prompts_file(prompts.label), to_json(texts))
    return record


def prompts_file(label: str) -> str:
    """Where the reports keep a user's own templates, which may since have been edited."""
    return f"prompts/{label}.json"


def record_of(played: PlayedGame) -> GameRecord:
    plan, outcome, game = played.plan, played.outcome, played.plan.table.game
    names = (plan.players[0].name, plan.players[1].name)
    calls = _calls(played.moves)
    steps = [_step(move) for move in played.moves]
    seats = (_seat_record(played, steps, 0), _seat_record(played, steps, 1))
    return GameRecord(
        id=plan.id,
        game=plan.table.game_name,
        conditions=plan.table.conditions,
        seed=plan.seed,
        players=names,
        scores=outcome.scores,
        winner=None if outcome.winner is None else names[outcome.winner],
        forfeited_by=[names[seat] for seat in played.forfeited_by],
        luck=game.luck(steps, outcome),
        transcript=digest([outcome.details, outcome.scores, [step.action for step in steps]]),
        moves_file=f"games/{plan.id}.jsonl.gz",
        played_at=min((call.at for call in calls), default=None),
        finished_at=max((call.at for call in calls), default=None),
        replies=replies_digest(calls) if plan.is_recorded else None,
        seats=seats,
        spotlights=[*game.spotlights(steps, outcome), *blunders([seat.grades for seat in seats])],
        versions=Versions(
            engine=game.version,
            prompt=plan.table.prompts.label,
            luck=game.luck_version,
            grades=None if played.grades is None else game.grade_version,
            litellm=", ".join(_distinct(call.litellm for call in calls)) or None,
        ),
        **outcome.details,
    )


def _seat_record(played: PlayedGame, steps: list[Step], seat: int) -> SeatRecord:
    spec = played.plan.players[seat]
    moves = [move for move in played.moves if move.seat == seat]
    calls = _calls(moves)
    tokens = {kind: sum(getattr(c.tokens, kind) for c in calls) for kind in Tokens.model_fields}
    return SeatRecord(
        id=spec.id,
        type=spec.type,
        settings=spec.behaviour(),
        fake=any(call.fake for call in calls),
        reported_models=_distinct(call.model for call in calls),
        fingerprints=_distinct(call.fingerprint for call in calls),
        decisions=sum(len(move.view.legal_actions) > 1 for move in moves),
        given_up=sum(move.decision.given_up for move in moves),
        calls=len(calls),
        failures=dict(sorted(Counter(call.failure for call in calls if call.failure).items())),
        tokens=Tokens(**tokens),
        cost_usd=total_cost(call.cost_usd for call in calls),
        latency_ms=sum(call.latency_ms for call in calls),
        tallies={
            **played.plan.table.game.measure(steps, played.outcome, seat),
            **reason_tallies(played, seat),
        },
        grades=seat_grades(played, seat),
        judge=seat_judge(played, seat),
    )


def _log_lines(played: PlayedGame) -> Iterator[dict[str, Any]]:
    game = played.plan.table.game
    for index, move in enumerate(played.moves):
        view, calls = move.view, move.decision.calls
        line = {
            "index": index,
            **game.locate(view),
            "seat": move.seat,
            "phase": view.phase,
            "view": view.to_json(),
            "legal_actions": view.legal_actions,
            "action": move.action,
            "words": None if move.action is None else game.describe(move.action),
            "forced": len(view.legal_actions) == 1,
            "given_up": move.decision.given_up,
            "attempts": attempts_of(move.decision),
        }
        if calls:
            line["prompt"] = calls[0].sent[-1]["content"]
        if votes := move.decision.votes:
            line["votes"] = [_vote(game, vote) for vote in votes]
        line |= reason_keys(played, index)
        if mistake := game.mistake(_step(move)):
            line["mistake"] = mistake
        if grade := (played.grades or {}).get(index):
            line["grade"] = {**grade._asdict(), "best_words": game.describe(grade.best)}
        yield line


def _vote(game: Game[Any], vote: Vote) -> dict[str, Any]:
    move = vote.decision.move
    action = None if vote.decision.given_up or isinstance(move, Forfeit) else move
    words = None if action is None else game.describe(action)
    return {"player": vote.player, "action": action, "words": words}


def attempts_of(decision: Decision) -> list[dict[str, Any]]:
    """Each call of a decision, as a move log holds it."""
    askers = [vote.player for vote in decision.votes for _ in vote.decision.calls]
    attempts = []
    for call, asker in zip_longest(decision.calls, askers):
        first, last = call.sent[0], call.sent[-1]
        extras = {
            "player": asker,
            "system": first["role"] == "system" and first["content"],
            "prompt": last != decision.calls[0].sent[-1] and last["content"],
        }
        attempts.append(_attempt(call) | {key: text for key, text in extras.items() if text})
    return attempts


def _attempt(call: Call) -> dict[str, Any]:
    return {
        "reply": call.text,
        "failure": call.failure,
        "message": call.message,
        "latency_ms": call.latency_ms,
        "tokens": call.tokens,
        "cost_usd": call.cost_usd,
    }


def _step(move: Move) -> Step:
    failures = tuple(call.failure for call in move.decision.calls if call.failure)
    return Step(move.seat, move.view, move.action, failures, move.decision.given_up)


def _calls(moves: list[Move]) -> list[Call]:
    return [call for move in moves for call in move.decision.calls]


def _distinct(values: Iterable[str | None]) -> list[str]:
    return sorted({value for value in values if value})
