"""A folder that any static host serves, with nothing in it of the machine that made it.

The data is cut to what is allowed, and the pages are built from that, so none can show more.
"""

import gzip
import hashlib
import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from markupsafe import Markup
from pydantic import TypeAdapter, ValidationError

from gin_eval.common.errors import GinEvalError
from gin_eval.common.files import write_atomically
from gin_eval.report.history.allowed import Allowed
from gin_eval.report.history.leaderboard import rating_remarks
from gin_eval.report.history.page import DATA, own_templates, write_history
from gin_eval.report.history.timeline import History
from gin_eval.report.output import results_again, write_results
from gin_eval.report.page import leaderboard_html
from gin_eval.results.saved_run import (
    GAMES_FILE,
    POSITIONS_FILE,
    REFERENCES_FILE,
    RESULTS_FILE,
    SavedRun,
)
from gin_eval.results.work import Work

MANIFEST = ".gin-eval-published.json"
"""By name, the checksums of the files that were written. Only those are replaced or deleted."""
_DATA_FILES = {
    RESULTS_FILE: "Every figure of the leaderboard.",
    GAMES_FILE: "One line for each game. Its moves_file is the address of its moves and replies.",
    POSITIONS_FILE: "One line for each answer to a position.",
    REFERENCES_FILE: "A bot's answers to the same positions.",
    DATA: "Every figure of the history.",
}


def publish(saved: SavedRun, history: History, folder: Path, allowed: Allowed) -> int:
    """Returns the number of files."""
    with TemporaryDirectory() as draft:
        _build(saved, history, Path(draft), allowed)
        return _copy(Path(draft), folder)


def _build(saved: SavedRun, history: History, site: Path, allowed: Allowed) -> None:
    games, answers = saved.games(), saved.answers(with_references=True)
    results = results_again(saved, games, answers)
    remarks = rating_remarks(history, results, games)
    for game in games:
        log = Path(game.moves_file)
        if not log.anchor and ".." not in log.parts and (saved.folder / log).is_file():
            moves = [allowed.move(game, line) for line in saved.moves(game)]
            lines = "".join(json.dumps(move) + "\n" for move in moves)
            write_atomically(site / log, gzip.compress(lines.encode(), compresslevel=6, mtime=0))
    games = [allowed.game(game) for game in games]
    answers = [allowed.answer(answer) for answer in answers]
    results = allowed.results(results, Work(records=games, answers=answers))
    history = allowed.history(history)

    write_results(site, games, results, answers)
    write_history(site, history, "index.html", remarks)
    index = own_templates().get_template("index.html")
    page = index.render(
        leaderboard=Markup(leaderboard_html(results, games)),
        history=history,
        run=results.run,
        data=[(name, meaning) for name, meaning in _DATA_FILES.items() if (site / name).exists()],
    )
    for name in ("index.html", "report.html"):  # The viewer links to the second.
        write_atomically(site / name, page.encode())


def _copy(site: Path, folder: Path) -> int:
    """Nothing is touched unless all can be done without harm to a file of someone else's."""
    before = _read_manifest(folder / MANIFEST)
    files = sorted(path for path in site.rglob("*") if path.is_file())
    new = {path.relative_to(site).as_posix(): _checksum(path) for path in files}
    for name in new:
        if not _is_inside(folder, name) or (
            os.path.lexists(folder / name) and not _is_ours(folder, name, before)
        ):
            raise GinEvalError(
                f"{folder / name} is in the way: gin-eval did not write it as it is now. Nothing "
                "was changed. Move it, or publish to another folder."
            )
    # Both checksums are listed first, so that a copy which is cut short can be run again.
    _write_manifest(folder, before | {n: [*before.get(n, []), new[n]] for n in new})
    for name in new:
        write_atomically(folder / name, (site / name).read_bytes())
    for name in before.keys() - new.keys():
        if _is_ours(folder, name, before):
            (folder / name).unlink()
    _write_manifest(folder, {name: [checksum] for name, checksum in new.items()})
    return len(new)


def _is_inside(folder: Path, name: str) -> bool:
    """False for a name that climbs out, or that leads through a link."""
    return (folder / name).resolve() == folder.resolve() / name and not Path(name).anchor


def _is_ours(folder: Path, name: str, manifest: dict[str, list[str]]) -> bool:
    path = folder / name
    return _is_inside(folder, name) and path.is_file() and _checksum(path) in manifest.get(name, [])


def _checksum(path: Path) -> str:
    # Git on Windows may have changed the line endings of a folder that is kept in a repository.
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def _read_manifest(path: Path) -> dict[str, list[str]]:
    if not path.exists():
        return {}
    try:
        return TypeAdapter(dict[str, list[str]]).validate_json(path.read_bytes())
    except ValidationError:
        raise GinEvalError(
            f"{path} is damaged, so gin-eval cannot tell which files are its own. Nothing was "
            "changed. Restore it, or publish to another folder."
        ) from None


def _write_manifest(folder: Path, manifest: dict[str, list[str]]) -> None:
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=1, sort_keys=True).encode())
