"""Blocks of positions on disk, so that a replay does not solve them again.

A file here only saves time. If it is missing or damaged, the block is made again.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from gin_eval.common.files import private_folder, write_atomically
from gin_eval.common.naming import digest
from gin_eval.games.positions import Position, Twin
from gin_eval.games.protocol import Game


def read_block(path: Path, game: Game[Any]) -> list[Position] | None:
    try:
        stored = json.loads(path.read_bytes())
        if stored["digest"] != digest([path.name, stored["positions"]]):
            return None
    except (OSError, ValueError, KeyError, TypeError):
        return None
    positions = []
    for fields in stored["positions"]:
        view = game.read_position_view(fields["view"])
        twin = Twin(*fields["twin"]) if fields["twin"] else None
        positions.append(Position(**fields | {"view": view, "twin": twin}))
    return positions


def write_block(path: Path, game: Game[Any], positions: list[Position]) -> None:
    written = [vars(each) | {"view": game.position_view(each.view)} for each in positions]
    stored = {"digest": digest([path.name, written]), "positions": written}
    with suppress(OSError):  # A checkout may be read-only.
        private_folder(path.parent)
        write_atomically(path, json.dumps(stored).encode())
