"""What a history needs and no recording says, in small files beside a run's cassettes.

They hold users' templates, players' names, which boards were adaptive, and which games bots played
on the models' boards. Each file is named for what it tells, so folders can be copied together.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from gin_eval.cassettes.format import Identity
from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import GinEvalError
from gin_eval.common.files import write_atomically
from gin_eval.common.naming import digest, slug
from gin_eval.jobs.job import PlayerJob
from gin_eval.jobs.stored import finished, identities
from gin_eval.jobs.templates import prompts_file, template_files
from gin_eval.migrations.notes import adaptive_boards, reported_players, reported_templates
from gin_eval.results.models import Design
from gin_eval.results.records import Conditions, GameRecord
from gin_eval.results.saved_run import SavedRun

FOLDER = "notes"


class _Name(BaseModel):
    id: str
    name: str


class _AdaptiveBoard(BaseModel):
    game: str
    conditions: Conditions
    resolution: float


class _BotGames(BaseModel):
    identity: Identity
    """Without its seed."""
    seeds: list[int]


_KINDS: dict[str, type[BaseModel]] = {"name": _Name, "adaptive": _AdaptiveBoard, "bots": _BotGames}


class Notes:
    """Of one run. Opening them takes over what only its `reports` hold.

    Nothing is written twice. What a read-only folder refuses is still known to this object.
    """

    def __init__(self, store: CassetteStore, reports: Path) -> None:
        self._store = store
        self._notes: dict[str, BaseModel] = {}
        self.template_folders = [store.folder, reports]
        self.damaged: list[Path] = []
        for kind, shape in _KINDS.items():
            for path in sorted((store.folder / FOLDER).glob(f"{kind}-*.json")):
                try:
                    self._notes[path.stem] = shape.model_validate_json(path.read_bytes())
                except (OSError, ValueError):
                    self.damaged.append(path)
        self._migrate(reports)

    def name_of(self, id: str, settings: Mapping[str, Any]) -> str | None:
        """That of this version of a player, or else of any."""
        for note in (self._notes.get(_name_key(id, settings)), *self._notes.values()):
            if isinstance(note, _Name) and note.id == id:
                return note.name
        return None

    def designs(self) -> list[Design]:
        """Of the boards on which any games were chosen adaptively."""
        designs = []
        for note in self._notes.values():
            if isinstance(note, _AdaptiveBoard):
                designs.append(Design(note.game, note.conditions, resolution=note.resolution))
        return designs

    def bot_games(self) -> list[Identity]:
        """Each once. They have no cassettes, and may be all that links a model to the anchor."""
        found = {}
        for note in self._notes.values():
            if isinstance(note, _BotGames):
                for seed in note.seeds:
                    found[digest(note.identity), seed] = note.identity | {"seed": seed}
        return [found[key] for key in sorted(found)]

    def keep_players(self, jobs: Iterable[PlayerJob[Any]], *, rename: bool = False) -> None:
        """The templates and the names of jobs that are recorded, or are about to be."""
        seatings = {(id(job.table), *map(id, job.players)): job for job in jobs}
        for job in seatings.values():
            for file, content in template_files(job.table, job.players).items():
                if not (self._store.folder / file).exists():
                    self._write(file, content)
            for player in job.players:
                if player.is_recorded and not player.is_person:
                    self._keep_name(player.id, player.name, player.behaviour(), rename=rename)

    def keep_designs(self, designs: Iterable[Design]) -> None:
        for game, conditions, _, resolution, *_ in designs:
            if resolution:
                note = _AdaptiveBoard(game=game, conditions=conditions, resolution=resolution)
                self._keep(f"adaptive-{digest(note.model_dump(mode='json'))}", note)

    def keep_bot_games(self, records: Sequence[GameRecord]) -> None:
        """Those among `records` that share a board with a recorded one."""
        boards = {_board(record) for record in records if record.replies}
        known = set(map(digest, self.bot_games()))
        missing, seeds = {}, defaultdict(list)
        for record in records:
            if _board(record) in boards and all(seat.is_bot for seat in record.seats):
                identity = _without_seed(record)
                if digest(identity | {"seed": record.seed}) not in known:
                    missing[digest(identity)] = identity
                    seeds[digest(identity)].append(record.seed)
        for key, identity in missing.items():
            note = _BotGames(identity=identity, seeds=sorted(seeds[key]))
            self._keep(f"bots-{digest(note.model_dump(mode='json'))}", note)

    def _keep_name(
        self, id: str, name: str, settings: Mapping[str, Any], *, rename: bool = False
    ) -> None:
        key = _name_key(id, settings)
        if rename or key not in self._notes:
            self._keep(key, _Name(id=id, name=name))

    def _keep(self, key: str, note: BaseModel) -> None:
        if self._notes.get(key) != note:
            self._notes[key] = note
            self._write(f"{FOLDER}/{key}.json", note.model_dump_json().encode() + b"\n")

    def _write(self, file: str, content: bytes) -> None:
        with suppress(OSError):  # A read-only folder must still replay.
            write_atomically(self._store.folder / file, content, durable=True)

    def _migrate(self, reports: Path) -> None:
        """The reports may be of other cassettes, so only what concerns these is taken."""
        cassettes = finished(self._store)
        if not cassettes:
            return
        self._migrate_templates(reports, cassettes)
        folders = {path.parent.name for path in cassettes}
        answered = {(id, digest(own)): (name, own) for id, name, own in reported_players(reports)}
        for (id, _), (name, settings) in answered.items():
            if any(folder.startswith(slug(id).lower()) for folder in folders):
                self._keep_name(id, name, settings)
        ids = {path.name.rpartition("-")[2].partition(".")[0] for path in cassettes}
        games = []
        with suppress(GinEvalError, OSError):
            games = [g for g in SavedRun(reports).games() if g.id in ids or not g.replies]
        for game in games:
            for name, seat in zip(game.players, game.seats, strict=True):
                if seat.is_model and game.id in ids:
                    self._keep_name(seat.id, name, seat.settings)
        self.keep_bot_games(games)
        boards = {_board(game) for game in games if game.replies}
        for board in adaptive_boards(reports):
            conditions = Conditions.model_validate(board["conditions"])
            if (board["game"], conditions.order) in boards:
                self.keep_designs([Design(board["game"], conditions, None, board["resolution"])])

    def _migrate_templates(self, reports: Path, cassettes: list[Path]) -> None:
        missing = {}
        for label, path in reported_templates(reports).items():
            if not (self._store.folder / prompts_file(label)).exists():
                missing[label] = path
        if not missing:
            return
        named = json.dumps([identity for _, identity in identities(cassettes)])
        for label, path in missing.items():
            if json.dumps(label) in named:
                self._write(prompts_file(label), path.read_bytes())


def _name_key(id: str, settings: Mapping[str, Any]) -> str:
    return f"name-{digest([id, settings])}"


def _board(record: GameRecord) -> tuple[str, tuple[int, str]]:
    return record.game, record.conditions.order


def _without_seed(record: GameRecord) -> Identity:
    seats = [{"id": seat.id, "type": seat.type, **seat.settings} for seat in record.seats]
    conditions = record.conditions.model_dump(mode="json", exclude_defaults=True)
    return {"game": record.game, **conditions, "seats": seats}
