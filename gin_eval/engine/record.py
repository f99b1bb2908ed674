"""A played game as its record and its move log."""

import gzip
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from gin_eval.cassettes.calls import Call, reader_versions, replies_digest
from gin_eval.common.files import write_atomically
from gin_eval.common.naming import digest
from gin_eval.engine.claims import reason_keys, reason_tallies, seat_judge
from gin_eval.engine.grading import blunders, seat_grades
from gin_eval.engine.play import Move, PlayedGame
from gin_eval.engine.table import Table
from gin_eval.games.protocol import Forfeit, Game
from gin_eval.games.registry import game_type
from gin_eval.players.prompts import PARTS, Prompts, built_in_prompts, text_id, with_own_prompts
from gin_eval.players.protocol import Decision, PlayerSpec, Vote
from gin_eval.results.records import GameRecord, SeatRecord, Tokens, Versions, total_cost
from gin_eval.results.saved_run import reading


def save_game(played: PlayedGame, reports: Path) -> GameRecord:
    """Write the game's move log under `reports`, and return its record."""
    record = record_of(played)
    log = bytearray()
    for line in _log_lines(played):
        log += to_json(line)
        log += b"\n"
    write_atomically(reports / record.moves_file, gzip.compress(log, compresslevel=3, mtime=0))
    for name, text in own_templates(played.plan.table, played.plan.players).items():
        write_atomically(reports / name, text)
    return record


def own_templates(table: Table, players: Iterable[PlayerSpec]) -> dict[str, bytes]:
    """The user's templates that these players are asked with, by their file under the reports."""
    files = {}
    if table.prompts.is_custom:
        files[prompts_file(table.prompts.label)] = to_json(table.prompts.texts)
    for player in players:
        for each in with_own_prompts(player):
            for text in each.own_texts.values():
                files[prompts_file(text_id(text))] = to_json(text)
    return files


def prompts_file(label: str) -> str:
    """Where the reports keep a user's own templates, which may since have been edited."""
    return f"prompts/{label}.json"


def saved_prompts(reports: Path, game: str, label: str, settings: Mapping[str, Any]) -> Prompts:
    """Those that a player with these `settings` was sent, at a table whose prompts had `label`.

    Raises GinEvalError if the reports do not hold them.
    """
    kind = game_type(game)
    if label.startswith("v"):
        shared = built_in_prompts(kind, int(label[1:]))
    else:
        with reading(path := reports / prompts_file(label)):
            shared = built_in_prompts(kind).replacing(json.loads(path.read_bytes()))
            if shared.label != label:
                raise ValueError("it was changed")
    own, texts = settings.get("prompts", {}), {}
    for part in PARTS:
        if part in own:
            with reading(path := reports / prompts_file(own[part])):
                texts[part] = str(json.loads(path.read_bytes()))
                if text_id(texts[part]) != own[part]:
                    raise ValueError("it was changed")
    return shared.under(kind, own.get("version"), texts)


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
    failures = Counter(call.failure for call in calls if call.failure)
    return SeatRecord(
        id=spec.id,
        type=spec.type,
        settings=spec.behaviour(),
        fake=any(call.fake for call in calls),
        reported_models=_distinct(call.model for call in calls),
        fingerprints=_distinct(call.fingerprint for call in calls),
        readers=[] if spec.is_person else reader_versions(calls),
        decisions=sum(len(move.view.legal_actions) > 1 for move in moves),
        given_up=sum(move.decision.given_up for move in moves),
        calls=len(calls),
        failures=dict(sorted(failures.items())),
        tokens=_total_tokens(calls),
        cost_usd=total_cost(call.cost_usd for call in calls),
        latency_ms=sum(call.latency_ms for call in calls),
        tallies={
            **played.plan.table.game.measure(played.steps, played.outcome, seat),
            **reason_tallies(played, seat),
        },
        grades=seat_grades(played, seat),
        judge=seat_judge(played, seat),
    )


def _total_tokens(calls: list[Call]) -> Tokens:
    input = output = cached = reasoning = 0
    for call in calls:
        tokens = call.tokens
        input += tokens.input
        output += tokens.output
        cached += tokens.cached
        reasoning += tokens.reasoning
    return Tokens(input=input, output=output, cached=cached, reasoning=reasoning)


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
