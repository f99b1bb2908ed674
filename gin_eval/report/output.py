"""results.json, games.jsonl and the viewer."""

from collections.abc import Iterable
from pathlib import Path

from gin_eval.common.files import write_atomically
from gin_eval.report.viewer import write_viewer
from gin_eval.results.models import Results
from gin_eval.results.records import GameRecord, in_stable_order, write_records
from gin_eval.results.saved_run import GAMES_FILE, RESULTS_FILE


def write_results(reports: Path, records: Iterable[GameRecord], results: Results) -> None:
    """Replace each file in one step. The games go first, since the results follow from them."""
    games = in_stable_order(records)
    write_records(reports / GAMES_FILE, games)
    write_atomically(reports / RESULTS_FILE, (results.model_dump_json(indent=2) + "\n").encode())
    write_viewer(reports, games)
