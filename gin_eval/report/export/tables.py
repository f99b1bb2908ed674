"""CSV files: games, each player's part in them, moves, answers, and a game's own lists."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, takewhile
from pathlib import Path
from typing import Any

from gin_eval.common.files import replacing
from gin_eval.common.naming import printable, slug
from gin_eval.results.positions import Answer
from gin_eval.results.records import GameRecord
from gin_eval.results.saved_run import RESULTS_FILE, Line, SavedRun, reading
from gin_eval.results.usage import total_cost
from gin_eval.results.work import skill_grades

Cells = dict[str, Any]

_FORMULA = re.compile(r"\s*[-=+@\uff0d\uff1d\uff0b\uff20]")
_OWN_FILES = ("games", "players", "moves", "positions")
_SEAT_KEYS = ("id", "type", "fake", "decisions", "given_up", "calls", "cost_usd", "latency_ms")
_ANSWER_KEYS = (
    *("position", "index", "source", "player", "player_id", "player_type", "fake", "phase"),
    *("words", "action", "best_words", "loss", "chance_loss", "weight", "given_up"),
    *("latency_ms", "cost_usd"),
)


def write_tables(run: SavedRun, games: Sequence[GameRecord], out: Path) -> dict[Path, int]:
    """Each file that was written, with its number of rows."""
    written = _write_games(run, games, out) if games else {}
    # A folder with games.jsonl alone does not say which run they are of.
    name = run.results().run.name if (run.folder / RESULTS_FILE).exists() else None
    players = []
    for game in games:
        players += [{"run": name} | _player_row(game, seat) for seat in (0, 1)]
    answers = [{"run": name} | row for row in _answer_rows(run.answers())]
    for path, rows in ((out / "players.csv", players), (out / "positions.csv", answers)):
        if rows:
            written[path] = _write(path, _columns(rows), rows)
    return dict(sorted(written.items()))


def _write_games(run: SavedRun, games: Sequence[GameRecord], out: Path) -> dict[Path, int]:
    tables: dict[str, list[Cells]] = {"games": [_game_row(game) for game in games]}
    for game in games:
        for key, items in game.details.items():
            if isinstance(items, list):
                name = slug(f"{game.game}-{key}" if key in _OWN_FILES else key)
                tables.setdefault(name, []).extend(_item_rows(game, items))
    # Moves are too many to hold, so their columns come from one log of each game.
    samples = {game.game: game for game in games}.values()
    columns = _columns(_all_moves(run, samples))
    moves = _all_moves(run, games)
    written = {out / "moves.csv": _write(out / "moves.csv", columns, moves)}
    for name, rows in tables.items():
        written[out / f"{name}.csv"] = _write(out / f"{name}.csv", _columns(rows), rows)
    return written


def _about(game: GameRecord) -> Cells:
    return {"game_id": game.id, "game": game.game, "seed": game.seed}


def _players(game: GameRecord) -> Cells:
    return _by_seat("player", game.players)


def _game_row(game: GameRecord) -> Cells:
    row = _about(game) | _players(game) | _by_seat("score", game.scores)
    row |= {"winner": game.winner, "forfeited_by": game.forfeited_by or None, "luck": game.luck}
    row |= game.conditions.model_dump() | {"played_at": game.played_at}
    for key in _SEAT_KEYS:
        row |= _by_seat(key, [getattr(seat, key) for seat in game.seats])
    row |= _by_seat("failed_replies", [sum(seat.failures.values()) for seat in game.seats])
    row |= _by_seat("input_tokens", [seat.tokens.input for seat in game.seats])
    row |= _by_seat("output_tokens", [seat.tokens.output for seat in game.seats])
    return _joined(row, {k: v for k, v in game.details.items() if not isinstance(v, list)})


def _player_row(game: GameRecord, index: int) -> Cells:
    name, seat = game.players[index], game.seats[index]
    return {
        **_about(game),
        **game.conditions.model_dump(),
        "seat": index,
        "player": name,
        "model": _model(seat.settings),
        "revision": seat.settings.get("revision"),
        "reported_model": " ".join(seat.reported_models) or None,
        "opponent": game.players[1 - index],
        "result": game.share(name),
        "adjusted_result": game.adjusted_share(name),
        "score": game.scores[index],
        "opponent_score": game.scores[1 - index],
        "forfeited": name in game.forfeited_by,
        **{key: getattr(seat, key) for key in _SEAT_KEYS},
        "failed_replies": sum(seat.failures.values()),
        "input_tokens": seat.tokens.input,
        "output_tokens": seat.tokens.output,
        "played_at": game.played_at,
    }


def _model(settings: dict[str, Any]) -> str | None:
    """The name that was asked for. An ensemble or an agent may have several, and a bot has none."""
    names = set()
    for each in [settings, *settings.get("members", ()), *settings.get("models", {}).values()]:
        if "llm_config" in each:
            names.add(each["llm_config"]["model"])
    return " ".join(sorted(names)) or None


def _item_rows(game: GameRecord, items: list[Any]) -> Iterator[Cells]:
    for index, item in enumerate(items):
        if isinstance(item, list):
            item = _by_seat("value", item)
        own: Cells = {}
        for key, value in item.items() if isinstance(item, dict) else [("value", item)]:
            own |= _by_seat(key, value) if _is_pair_of_numbers(value) else {key: value}
        yield _joined(_about(game) | _players(game) | {"index": index}, own)


def _move_rows(run: SavedRun, game: GameRecord) -> list[Cells]:
    with reading(run.folder / game.moves_file):
        return [_move_row(game, line) for line in run.moves(game)]


def _move_row(game: GameRecord, line: Line) -> Cells:
    attempts, grade = line["attempts"], line.get("grade", {})
    costs = [attempt["cost_usd"] for attempt in attempts]
    # The index, and what the game says of the move's place, such as its hand.
    place = {key: line[key] for key in takewhile(lambda key: key != "seat", line)}
    return {
        **_about(game),
        **place,
        "seat": line["seat"],
        "player": game.players[line["seat"]],
        "phase": line["phase"],
        "words": line["words"],
        "action": line["action"],
        "legal_actions": len(line["legal_actions"]),
        "forced": line["forced"],
        "given_up": line["given_up"],
        "attempts": len(attempts),
        "failures": " ".join(a["failure"] for a in attempts if a["failure"]) or None,
        "reply": attempts[-1]["reply"] if attempts else None,
        "latency_ms": sum(attempt["latency_ms"] for attempt in attempts),
        "input_tokens": sum(attempt["tokens"]["input"] for attempt in attempts),
        "output_tokens": sum(attempt["tokens"]["output"] for attempt in attempts),
        "cost_usd": total_cost(costs) if costs else 0,
        "loss": grade.get("loss"),
        "best_words": grade.get("best_words"),
        "mistake": line.get("mistake"),
        "reason": line.get("reason"),
        "model_labelled_score": line.get("judge", {}).get("score"),
        "view": line["view"],
    }


def _answer_rows(answers: Sequence[Answer]) -> list[Cells]:
    # Consistency takes two answers, so skills are graded for one player's set at a time.
    groups: dict[object, dict[str, Answer]] = defaultdict(dict)
    for answer in answers:
        key = answer.game, answer.conditions.model_dump_json(), answer.seed, answer.player
        groups[key][answer.position] = answer
    rows = []
    for own in groups.values():
        grades = {position: skill_grades(answer, own) for position, answer in own.items()}
        skills = sorted(set().union(*grades.values()))
        for position, answer in own.items():
            row = _answer_row(answer)
            for skill in skills:
                grade = grades[position].get(skill)
                row[f"skill_{skill}"] = int(grade.passed) if grade else None
            rows.append(row)
    return rows


def _answer_row(answer: Answer) -> Cells:
    attempts = answer.attempts
    return {
        "game": answer.game,
        "seed": answer.seed,
        **answer.conditions.model_dump(),
        **{key: getattr(answer, key) for key in _ANSWER_KEYS},
        "model": _model(answer.settings),
        "legal_actions": len(answer.legal_actions),
        "attempts": len(attempts),
        "failures": " ".join(a["failure"] for a in attempts if a["failure"]) or None,
        "reply": attempts[-1]["reply"] if attempts else None,
        "input_tokens": answer.tokens.input,
        "output_tokens": answer.tokens.output,
        "view": answer.view,
    }


def _by_seat(key: str, values: Iterable[Any]) -> Cells:
    return {f"{key}_{seat}": value for seat, value in enumerate(values)}


def _is_pair_of_numbers(value: Any) -> bool:
    is_pair = isinstance(value, list) and len(value) == 2
    return is_pair and all(isinstance(each, int | float) for each in value)


def _joined(row: Cells, own: Cells) -> Cells:
    """A game's own key never replaces one of the standard columns."""
    return row | {f"own_{key}" if key in row else key: value for key, value in own.items()}


def _all_moves(run: SavedRun, games: Iterable[GameRecord]) -> Iterator[Cells]:
    for game in games:
        yield from _move_rows(run, game)


def _columns(rows: Iterable[Cells]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(rows)))


def _write(path: Path, columns: list[str], rows: Iterable[Cells]) -> int:
    count = 0
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_cell, columns))
        for row in rows:
            writer.writerow(_cell(row.get(column)) for column in columns)
            count += 1
    return count


def _cell(value: Any) -> Any:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    text = printable(value.replace("\r\n", "\n").replace("\t", " "))
    return f"'{text}" if _FORMULA.match(text) else text
