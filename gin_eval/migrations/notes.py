"""What earlier releases kept only in a run's reports, and what now belongs beside its cassettes."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any


def reported_templates(reports: Path) -> dict[str, Path]:
    """By the label that identities know them by."""
    return {path.stem: path for path in sorted(reports.glob("prompts/*.json"))}


def adaptive_boards(reports: Path) -> list[dict[str, Any]]:
    boards = []
    with suppress(OSError, ValueError, LookupError, TypeError):
        for board in json.loads((reports / "results.json").read_bytes())["leaderboards"]:
            if board.get("resolution"):
                boards.append({key: board[key] for key in ("game", "conditions", "resolution")})
    return boards


def reported_players(reports: Path) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The id, the name and the settings of each model that answered positions."""
    path = reports / "positions.jsonl"
    with suppress(OSError, ValueError, LookupError, TypeError), path.open("rb") as lines:
        for answer in map(json.loads, lines):
            if answer["played_at"]:
                yield answer["player_id"], answer["player"], answer["settings"]
