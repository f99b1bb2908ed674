"""viewer.html, which replays any game of the report and shows any position.

Each game is written beside it as a script, because a page on disk can load nothing else.
"""

import base64
import gzip
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from jinja2 import Environment

from gin_eval.common.files import write_atomically
from gin_eval.common.naming import digest
from gin_eval.games.protocol import Game
from gin_eval.report.figures import counts_mistakes
from gin_eval.report.links import board_key
from gin_eval.report.viewer.positions import write_set
from gin_eval.results.gate import GateResult
from gin_eval.results.positions import Answer, PositionsResult
from gin_eval.results.records import GameRecord, SeatRecord

_HERE = files("gin_eval.report.viewer")
_MAY_BE_FAULT = re.compile(rb'"mistake"|"action": ?null')


def write_viewer(
    reports: Path,
    records: Sequence[GameRecord],
    sets: Sequence[PositionsResult] = (),
    answers: Sequence[Answer] = (),
    gates: Sequence[GateResult] = (),
) -> None:
    """Write viewer.html and its folder. It holds one move log in memory at a time."""
    games: dict[str, Game[Any]] = {}
    boards: dict[str, dict[str, Any]] = {}
    listings = []
    for record in records:
        board = board_key(record)
        if board not in boards:
            games[record.game] = record.conditions.set_up(record.game)
            boards[board] = _describe(record, games[record.game])
        listing = _listing(record, board, boards[board]["mistakes"])
        log = _packed_log(reports, record)
        if log:
            listing |= {"script": _write_script(reports, record, log), **_faults(log)}
        listings.append(listing)
    _link_mirrors(listings)
    listed_sets = []
    for result in sets:
        games[result.game] = result.conditions.set_up(result.game)
        listed_sets.append(write_set(result, answers, gates, partial(_write, reports)))
    tables = {name: game.table_view for name, game in games.items() if game.table_view}
    template = Environment(autoescape=True).from_string(_text(_HERE / "viewer.html"))
    page = template.render(
        catalogue={"boards": boards, "games": listings, "sets": listed_sets},
        styles=[_joined(folder, ".css") for folder in (_HERE / "styles", *tables.values())],
        scripts=_joined(_HERE / "scripts", ".js"),
        tables={name: _joined(folder, ".js") for name, folder in tables.items()},
    )
    write_atomically(reports / "viewer.html", page.encode())


def _packed_log(reports: Path, record: GameRecord) -> bytes | None:
    """None if the game's move log is not under `reports`."""
    log = Path(record.moves_file)
    if log.anchor or ".." in log.parts or not (reports / log).is_file():
        return None
    return (reports / log).read_bytes()


def _faults(packed_log: bytes) -> dict[str, list[int]]:
    """Each seat's moves with a certain mistake, and its forfeited ones. No record counts these."""
    mistakes, forfeits = [0, 0], [0, 0]
    # The page reports a damaged log when its game is opened.
    with suppress(OSError, EOFError, zlib.error, ValueError, LookupError):
        for line in gzip.decompress(packed_log).split(b"\n"):
            if _MAY_BE_FAULT.search(line):  # Parsing every line would take far longer.
                move = json.loads(line)
                mistakes[move["seat"]] += "mistake" in move
                forfeits[move["seat"]] += move["action"] is None
    return {"mistakes": mistakes, "forfeits": forfeits}


def _write_script(reports: Path, record: GameRecord, packed_log: bytes) -> str:
    packed = base64.b64encode(packed_log).decode()
    # As a string: in a script's own object, a key such as `__proto__` would not be data.
    fields = json.dumps(record.model_dump_json())
    script = f'receiveGame({fields}, {json.dumps(list(record.details))}, "{packed}");\n'
    return _write(reports, digest(record.id), script)


def _write(reports: Path, name: str, script: str) -> str:
    address = f"viewer/{name}.js"
    path, content = reports / address, script.encode()
    # A replay leaves most scripts as they were, and comparing is far cheaper than replacing.
    if not path.is_file() or path.read_bytes() != content:
        write_atomically(path, content)
    return address


def _describe(record: GameRecord, game: Game[Any]) -> dict[str, Any]:
    changed = record.conditions.model_dump(exclude_defaults=True)
    settings = changed.pop("rules", {}) | changed
    conditions = ", ".join(f"{key}: {value}" for key, value in settings.items())
    rules = game.rules_type.model_validate(record.conditions.rules).model_dump(mode="json")
    return {
        "game": record.game,
        "title": game.title,
        "conditions": conditions,
        "rules": rules,
        "large_loss": game.large_loss,
        "mistakes": {each.key: each.label for each in game.metrics() if counts_mistakes(each)},
    }


def _link_mirrors(listings: Sequence[dict[str, Any]]) -> None:
    """Give each game the id of the one on the same seed with the seats swapped."""
    pairs = defaultdict(list)
    for game in listings:
        pairs[game["board"], game["seed"], frozenset(game["players"])].append(game)
    for pair in pairs.values():
        if len(pair) == 2:
            first, second = pair
            first["mirror"], second["mirror"] = second["id"], first["id"]


def _listing(record: GameRecord, board: str, mistakes: Iterable[str]) -> dict[str, Any]:
    return {
        "id": record.id,
        "board": board,
        "seed": str(record.seed),  # JavaScript would round a long one.
        "players": record.players,
        "fake": [seat.fake for seat in record.seats],
        "scores": record.scores,
        "winner": None if record.winner is None else record.players.index(record.winner),
        "forfeited": [name in record.forfeited_by for name in record.players],
        "failures": [sum(seat.failures.values()) for seat in record.seats],
        "mistakes": [0, 0],
        "forfeits": [0, 0],
        "kinds": [_kinds_of_fault(seat, mistakes) for seat in record.seats],
        "mirror": None,
        "script": None,
    }


def _kinds_of_fault(seat: SeatRecord, mistakes: Iterable[str]) -> list[str]:
    """Those that the seat committed, as the report's links name them under `show`."""
    kinds = [f"failure:{kind}" for kind in seat.failures]
    for key in mistakes:
        if key in seat.tallies and seat.tallies[key].total:
            kinds.append(f"mistake:{key}")
    return [*kinds, "given_up"] if seat.given_up else kinds


def _joined(folder: Traversable, suffix: str) -> str:
    found = sorted(folder.iterdir(), key=lambda file: file.name)
    return "\n".join(_text(file) for file in found if file.name.endswith(suffix))


def _text(file: Traversable) -> str:
    return file.read_text(encoding="utf-8")
