"""A played game as its record and its move log."""

import gzip
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from gin_eval.cassettes.calls import Call, replies_digest, usage_of
from gin_eval.common.files import write_atomically
from gin_eval.common.naming import digest
from gin_eval.games.protocol import Forfeit, Game
from gin_eval.jobs.game.grading import blunders, seat_grades
from gin_eval.jobs.game.play import Move, PlayedGame
from gin_eval.jobs.game.reasons import reason_keys, reason_tallies, seat_judge
from gin_eval.players.protocol import Decision, Vote
from gin_eval.results.records import GameRecord, SeatRecord, Versions


def save_game(played: PlayedGame, reports: Path) -> GameRecord:
    """Write the game's move log under `reports`, and return its record."""
    record = record_of(played)
    log = bytearray()
    for line in _log_lines(played):
        log += to_json(line)
        log += b"\n"
    write_atomically(reports / record.moves_file, gzip.compress(log, compresslevel=3, mtime=0))
    return record


def record_of(played: PlayedGame) -> GameRecord:
    plan, outcome, game = played.plan, played.outcome, played.plan.table.game
    names = (plan.players[0].name, plan.players[1].name)
    calls = _calls(played.moves)
    times = [call.at for call in calls]
    steps = played.steps
    seats = (_seat_record(played, 0), _seat_record(played, 1))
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
        played_at=min(times, default=None),
        finished_at=max(times, default=None),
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


def _seat_record(played: PlayedGame, seat: int) -> SeatRecord:
    spec = played.plan.players[seat]
    moves = [move for move in played.moves if move.seat == seat]
    calls = _calls(moves)
    usage = dict(usage_of(calls))
    if spec.is_person:
        usage["readers"] = []
    return SeatRecord(
        **usage,
        id=spec.id,
        type=spec.type,
        settings=spec.behaviour(),
        fingerprints=_distinct(call.fingerprint for call in calls),
        decisions=sum(len(move.view.legal_actions) > 1 for move in moves),
        given_up=sum(move.decision.given_up for move in moves),
        tallies={
            **played.plan.table.game.measure(played.steps, played.outcome, seat),
            **reason_tallies(played, seat),
        },
        grades=seat_grades(played, seat),
        judge=seat_judge(played, seat),
    )


def _log_lines(played: PlayedGame) -> Iterator[dict[str, Any]]:
    game = played.plan.table.game
    grades = played.grades or {}
    systems: tuple[dict[str | None, str], ...] = ({}, {})
    for index, step in enumerate(played.steps):
        view, decision = step.view, played.moves[index].decision
        line = {
            "index": index,
            **game.locate(view),
            "seat": step.seat,
            "phase": view.phase,
            "view": view.to_json(),
            "legal_actions": view.legal_actions,
            "action": step.action,
            "words": None if step.action is None else game.describe(step.action),
            "forced": len(view.legal_actions) == 1,
            "given_up": decision.given_up,
            "attempts": _without_repeats(attempts_of(decision), systems[step.seat]),
        }
        if decision.calls:
            line["prompt"] = decision.calls[0].sent[-1]["content"]
        if decision.votes:
            line["votes"] = [_vote(game, vote) for vote in decision.votes]
        line |= reason_keys(played, index)
        if mistake := game.mistake(step):
            line["mistake"] = mistake
            line["mistake_keys"] = game.mistake_keys(step)
        if grade := grades.get(index):
            line["grade"] = {**grade._asdict(), "best_words": game.describe(grade.best)}
        yield line


def _without_repeats(
    attempts: list[dict[str, Any]], systems: dict[str | None, str]
) -> list[dict[str, Any]]:
    """Keep a system prompt only where it changes. `systems` has each member's last in this seat."""
    for attempt in attempts:
        if "system" in attempt:
            member = attempt.get("player")
            if systems.get(member) == attempt["system"]:
                del attempt["system"]
            else:
                systems[member] = attempt["system"]
    return attempts


def _vote(game: Game[Any], vote: Vote) -> dict[str, Any]:
    move = vote.decision.move
    action = None if vote.decision.given_up or isinstance(move, Forfeit) else move
    words = None if action is None else game.describe(action)
    return {"player": vote.player, "action": action, "words": words}


def attempts_of(decision: Decision) -> list[dict[str, Any]]:
    """Each call of a decision, as a move log holds it."""
    askers = []
    for vote in decision.votes:
        askers += [vote.player] * len(vote.decision.calls)
    attempts = []
    for call, asker in zip_longest(decision.calls, askers):
        attempt = _attempt(call)
        first, last = call.sent[0], call.sent[-1]
        if asker:
            attempt["player"] = asker
        if first["role"] == "system" and first["content"]:
            attempt["system"] = first["content"]
        # The first call's prompt stands once, in the move's own line.
        if last != decision.calls[0].sent[-1] and last["content"]:
            attempt["prompt"] = last["content"]
        attempts.append(attempt | (call.details or {}))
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


def _calls(moves: list[Move]) -> list[Call]:
    calls: list[Call] = []
    for move in moves:
        calls += move.decision.calls
    return calls


def _distinct(values: Iterable[str | None]) -> list[str]:
    return sorted({value for value in values if value})
