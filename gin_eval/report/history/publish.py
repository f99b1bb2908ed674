"""A folder that any static host serves, with nothing in it of the machine that made it.

The data is cleaned first and the pages are built from that, so no page can show what was removed.
"""

import gzip
import hashlib
import json
import os
import platform
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from urllib.parse import urlsplit

from markupsafe import Markup
from pydantic import BaseModel, TypeAdapter, ValidationError

from gin_eval.common.errors import GinEvalError
from gin_eval.common.files import write_atomically
from gin_eval.common.secrets import environment_secrets, is_secret_name, scrub
from gin_eval.providers.config import ENVIRONMENT_PREFIX
from gin_eval.report.history.page import DATA, own_templates, write_history
from gin_eval.report.history.timeline import History
from gin_eval.report.output import results_again, write_results
from gin_eval.report.page import leaderboard_html
from gin_eval.results.run_summary import LeftOut
from gin_eval.results.saved_run import (
    GAMES_FILE,
    POSITIONS_FILE,
    REFERENCES_FILE,
    RESULTS_FILE,
    SavedRun,
)

Model = TypeVar("Model", bound=BaseModel)

MANIFEST = ".gin-eval-published.json"
"""By name, the checksums of the files that were written. Only those are replaced or deleted."""
_DATA_FILES = {
    RESULTS_FILE: "Every figure of the leaderboard.",
    GAMES_FILE: "One line for each game. Its moves_file is the address of its moves and replies.",
    POSITIONS_FILE: "One line for each answer to a position.",
    REFERENCES_FILE: "A bot's answers to the same positions.",
    DATA: "Every figure of the history.",
}

# The game or gin-eval itself wrote the values of these keys, and the pages depend on them.
_OUR_OWN = {
    *("game", "phase", "type", "player_type", "view", "legal_actions", "action", "best"),
    *("moves_file", "versions", "measure", "verdict", "status", "basis", "kind", "side"),
    *("evidence", "require", "schedule"),
}
# Within these, a user or an agent chose the keys, so none of them is one of our own.
_FREE_FORM = frozenset({"settings", "memory", "calls"})
_PRIVATE_KEY = re.compile(
    r"(?:^|_)(?:api_base|url|uri|host|hostname|server|endpoint|address|proxy|path|dir|folder|file"
    r"|project|user|safety_identifier)s?$",
    re.IGNORECASE,
)
_TRACEBACK = re.compile(r'Traceback \(most recent call last\).*|File "[^"\n]+", line \d+.*', re.S)
_REST = r"""(?:[^\s"'<>`]*[^\s"'<>`.,;:)\]\\])?"""
_ADDRESSES_AND_PATHS = rf"""
      (?<![\w+.-]) [a-z][\w+.-]*:// {_REST}
    | (?<![\w.]) \d{{1,3}} (?:\.\d{{1,3}}){{3}} (?!\.?\d) (?::\d+)?
    | (?<![\w:.]) (?:[0-9a-f]{{1,4}}:){{1,7}} (?::[0-9a-f]{{1,4}}){{1,7}} (?![\w:])
    | (?<![\w:.]) (?:[0-9a-f]{{1,4}}:){{7}} [0-9a-f]{{1,4}}
    | (?<![\w.-]) [a-z][\w.-]* : (?:\d{{4,5}}|80|443) (?![\w-])
    | (?<![\w.-]) (?:[\w-]+\.)+
      (?:com|net|org|edu|gov|io|ai|dev|app|cloud|internal|local|lan|corp|test|example|invalid)
      (?![\w-]) (?:\.[a-z]{{2}}\b)? (?::\d+)?
    | (?<=["']) (?:/|[a-z]:\\) \w [^"'\n]* (?=["'])        # In quotes, a path may hold spaces.
    | (?<![\w.<>*)\]}}%-]) (?:~|\.\.)? / [\w.] {_REST}
    | (?<!\w) [a-z]:[\\/] [\w\\] {_REST} | (?<![\w\\]) \\\\ \w[\w.-]+ \\ {_REST}
"""


class Cleaner:
    """Replaces each private value with a numbered mark, so that different names stay different."""

    def __init__(self, root: Path, host: str, settings: Iterable[Any], names: Iterable[str]):
        """Hosts and paths in `settings` are hidden wherever else they turn up, in any form."""
        self._root = f"{root}{os.sep}" if root.name else None
        self._names = set(names)
        self._marks: dict[str, str] = {}
        self._secrets = environment_secrets()
        hosts = {host, platform.node()}
        known = {"localhost", *hosts, *(name.partition(".")[0] for name in hosts)}
        for each in settings:
            known |= _private_values(each)
        words = [re.escape(word) for word in sorted(known, key=lambda w: (-len(w), w)) if word]
        folders = [re.escape(str(folder)) for folder in (root, Path.home()) if folder.name]
        patterns = [rf"(?<![\w.]){folder}(?!\w){_REST}" for folder in folders]
        patterns += [_ADDRESSES_AND_PATHS, rf"(?<![a-z0-9])(?:{'|'.join(words)})(?![a-z0-9])"]
        self._private = re.compile("|".join(patterns), re.VERBOSE | re.IGNORECASE)
        self.text = lru_cache(maxsize=10_000)(self._text)  # Most prompts and names recur.

    def model(self, model: Model) -> Model:
        return type(model).model_validate(self.value(model.model_dump(mode="json")))

    def value(self, value: Any, *, free_form: bool = False, private: bool = False) -> Any:
        if isinstance(value, str):
            return self._mark(value) if private else self.text(value)
        if isinstance(value, list):
            return [self.value(item, free_form=free_form, private=private) for item in value]
        if not isinstance(value, dict):
            return value
        cleaned = {}
        for key, item in value.items():
            if free_form:
                # No pattern could tell a host or a password among an agent's options from a word.
                hidden = private or _is_private(key) or (key == "options" and "bot" not in value)
                item = self.value(item, free_form=True, private=hidden)
            elif key not in _OUR_OWN:
                item = self.value(item, free_form=key in _FREE_FORM)
            is_field = key.isidentifier() and key not in self._names and not private
            cleaned[key if is_field else self.text(key)] = item
        return cleaned

    def _text(self, text: str) -> str:
        text = _TRACEBACK.sub("[traceback hidden]", text)
        if self._root:
            # Commands and cases stay useful with paths that start in the project.
            text = re.sub(rf"(?<![\w./]){re.escape(self._root)}", "", text)
        return self._private.sub(lambda found: self._mark(found[0]), scrub(text, self._secrets))

    def _mark(self, private: str) -> str:
        return self._marks.setdefault(private, f"[hidden {len(self._marks) + 1}]")


def _is_private(key: str) -> bool:
    return is_secret_name(key) or bool(_PRIVATE_KEY.search(key))


def _private_values(value: Any, private: bool = False) -> set[str]:
    found: set[str] = set()
    if isinstance(value, dict):
        for key, item in value.items():
            found |= _private_values(item, private or _is_private(key))
    elif isinstance(value, list):
        for item in value:
            found |= _private_values(item, private)
    elif isinstance(value, str):
        if value.startswith(ENVIRONMENT_PREFIX):
            value = os.environ.get(value.removeprefix(ENVIRONMENT_PREFIX), "")
        if private and len(value) > 3:
            found.add(value)
        if "://" in value:
            with suppress(ValueError):
                found.add(urlsplit(value).hostname or "")
    return found


def publish(saved: SavedRun, history: History, folder: Path, root: Path) -> int:
    """Returns the number of files. `root` is the project's, and paths within it become relative."""
    with TemporaryDirectory() as draft:
        _build(saved, history, Path(draft), root)
        return _copy(Path(draft), folder)


def _build(saved: SavedRun, history: History, site: Path, root: Path) -> None:
    games, answers = saved.games(), saved.answers(with_references=True)
    results = results_again(saved, games, answers)
    names: list[str] = []
    settings = []
    for model in history.models:
        settings += [point.settings for point in model.points]
    settings += {(a.player, a.game): a.settings for a in answers}.values()
    for game in games:
        settings += [seat.settings for seat in game.seats]
        settings += [seat.judge.settings for seat in game.seats if seat.judge]
        names += game.players
    cleaner = Cleaner(root, results.run.host, settings, names)

    # These reasons are errors as providers and agents raised them, which could hold anything.
    reason = "The reason is in the publisher's own report."
    left_out = [LeftOut(case=each.case, reason=reason) for each in results.run.left_out]
    run = results.run.model_copy(update={"left_out": left_out})
    results = cleaner.model(results.model_copy(update={"run": run}))
    for game in games:
        log = Path(game.moves_file)
        if not log.anchor and ".." not in log.parts and (saved.folder / log).is_file():
            lines = "".join(json.dumps(cleaner.value(line)) + "\n" for line in saved.moves(game))
            write_atomically(site / log, gzip.compress(lines.encode(), compresslevel=6, mtime=0))
    games = [cleaner.model(game) for game in games]
    history = cleaner.model(history)

    write_results(site, games, results, [cleaner.model(answer) for answer in answers])
    write_history(site, history, back_to="index.html")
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
