"""Reading what a run wrote under reports/, with errors that say what to do."""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from gin_eval.common.errors import GinEvalError, check_format
from gin_eval.migrations.reports import upgrade_answer, upgrade_game, upgrade_results
from gin_eval.results import models, positions, records
from gin_eval.results.models import Results
from gin_eval.results.positions import Answer
from gin_eval.results.records import GameRecord

GAMES_FILE = "games.jsonl"
RESULTS_FILE = "results.json"
POSITIONS_FILE = "positions.jsonl"
REFERENCES_FILE = "positions-reference.jsonl"

Line = dict[str, Any]
"""A line of a move log."""


class SavedRun:
    """A folder of reports. Each method reads a file, and raises GinEvalError if it cannot."""

    def __init__(self, folder: str | PathLike[str] = "reports") -> None:
        self.folder = Path(folder)

    def results(self) -> Results:
        """results.json, with its keys as attributes."""
        path = self.folder / RESULTS_FILE
        with reading(path):
            fields = json.loads(path.read_bytes())
            check_format(path, fields["format_version"], models.FORMAT_VERSION)
            return Results.model_validate(upgrade_results(fields))

    def games(self) -> list[GameRecord]:
        return read_games(self.folder / GAMES_FILE)

    def answers(self, *, with_references: bool = False) -> list[Answer]:
        """The lines of positions.jsonl, which a run without positions does not have."""
        answers = []
        for name in [POSITIONS_FILE, REFERENCES_FILE] if with_references else [POSITIONS_FILE]:
            path = self.folder / name
            if not path.exists():
                continue
            with reading(path), path.open("rb") as lines:
                for fields in map(json.loads, lines):
                    check_format(path, fields["format_version"], positions.FORMAT_VERSION)
                    answers.append(Answer.model_validate(upgrade_answer(fields)))
        return answers

    def moves(self, game: GameRecord) -> list[Line]:
        path = self.folder / game.moves_file
        with reading(path):
            return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def read_games(path: Path) -> list[GameRecord]:
    games = []
    with reading(path), path.open("rb") as lines:
        for fields in map(json.loads, lines):
            check_format(path, fields["format_version"], records.FORMAT_VERSION)
            games.append(GameRecord.model_validate(upgrade_game(fields)))
    return games


@contextmanager
def reading(path: Path) -> Iterator[None]:
    advice = "Run the evals to write it. Recorded games are free: pytest evals --gin-offline."
    try:
        yield
    except FileNotFoundError:
        raise GinEvalError(f"There is no {path}. {advice}") from None
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        cause = str(error).partition("\n")[0]
        raise GinEvalError(f"{path} cannot be used ({cause}). {advice}") from None
