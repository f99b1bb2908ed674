"""viewer.html, which replays any game of the report and shows any position.

Each game is written beside it as a script, because a page on disk can load nothing else.
"""

import base64
import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Sequence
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
from gin_eval.report.viewer.positions import write_set
from gin_eval.results.positions import Answer, PositionsResult
from gin_eval.results.records import GameRecord

_HERE = files("gin_eval.report.viewer")


def write_viewer(
    reports: Path,
    records: Sequence[GameRecord],
    sets: Sequence[PositionsResult] = (),
    answers: Sequence[Answer] = (),
) -> None:
    """Write viewer.html and its folder. It holds one move log in memory at a time."""
    games: dict[str, Game[Any]] = {}
    boards: dict[str, dict[str, Any]] = {}
    listings = []
    for record in records:
        board = digest([record.game, record.conditions.model_dump()])
        if board not in boards:
            games[record.game] = record.conditions.set_up(record.game)
            boards[board] = _describe(record, games[record.game])
        listing = _listing(record, board)
        log = _packed_log(reports, record)
        if log:
            listing |= {"script": _write_script(reports, record, log), "mistakes": _mistakes(log)}
        listings.append(listing)
    _link_mirrors(listings)
    listed_sets = []
    for result in sets:
        games[result.game] = result.conditions.set_up(result.game)
        listed_sets.append(write_set(result, answers, partial(_write, reports)))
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


def _mistakes(packed_log: bytes) -> list[int]:
    """Each seat's moves with a certain mistake. A record counts them only in its game's terms."""
    counts = [0, 0]
    # The page reports a damaged log when its game is opened.
    with suppress(OSError, EOFError, zlib.error, ValueError, LookupError):
        for line in gzip.decompress(packed_log).split(b"\n"):
            if b'"mistake"' in line:  # Parsing every line would take far longer.
                move = json.loads(line)
                counts[move["seat"]] += "mistake" in move
    return counts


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
    return {"game": record.game, "title": game.title, "conditions": conditions, "rules": rules}


def _link_mirrors(listings: Sequence[dict[str, Any]]) -> None:
    """Give each game the id of the one on the same seed with the seats swapped."""
    pairs = defaultdict(list)
    for game in listings:
        pairs[game["board"], game["seed"], frozenset(game["players"])].append(game)
    for pair in pairs.values():
        if len(pair) == 2:
            first, second = pair
            first["mirror"], second["mirror"] = second["id"], first["id"]


def _listing(record: GameRecord, board: str) -> dict[str, Any]:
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
        "mirror": None,
        "script": None,
    }


def _joined(folder: Traversable, suffix: str) -> str:
    found = sorted(folder.iterdir(), key=lambda file: file.name)
    return "\n".join(_text(file) for file in found if file.name.endswith(suffix))


def _text(file: Traversable) -> str:
    return file.read_text(encoding="utf-8")
