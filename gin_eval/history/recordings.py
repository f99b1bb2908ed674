"""What the cassettes hold, found without the eval files that asked for it.

A new revision overwrites the report, and its eval file no longer names the old one. The cassettes
stay, and each says all that decides its job, so the job can be rebuilt and replayed.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from gin_eval.cassettes.format import Identity, read_cassette, read_identity
from gin_eval.cassettes.spellings import current_spelling
from gin_eval.cassettes.store import CASSETTE_SUFFIX, DEFAULT_RUN, REVIEW_PREFIX, CassetteStore
from gin_eval.common.errors import GinEvalError
from gin_eval.common.files import write_atomically
from gin_eval.common.naming import digest, slug
from gin_eval.engine.job import Job, replay
from gin_eval.engine.play import GamePlan, PlayedGame
from gin_eval.engine.record import own_templates, prompts_file, record_of, saved_prompts
from gin_eval.engine.table import Table
from gin_eval.games.registry import game_type, installed_games
from gin_eval.judge.job import Review
from gin_eval.judge.spec import JudgeSpec
from gin_eval.players.prompts import (
    PARTS,
    built_in_prompts,
    prompt_versions,
    with_own_prompts,
)
from gin_eval.players.protocol import PlayerSpec
from gin_eval.players.registry import installed_player_types, player_spec
from gin_eval.positions.block import Block
from gin_eval.positions.sets import BLOCK_SIZE
from gin_eval.results.positions import Answer
from gin_eval.results.records import Conditions, GameRecord, SeatRecord
from gin_eval.stats.comparison import Part

DAMAGED = "that cannot be replayed"
NO_TEMPLATES = "under templates that are no longer kept"
NOT_INSTALLED = "of a game or a type of player that is not installed"

# These are most of an answer's size, and no figure needs them.
_WITHOUT_TEXT: dict[str, Any] = {"view": {}, "legal_actions": [], "prompt": None, "attempts": []}


class Key(NamedTuple):
    """The first three parts say which model it is, and the last two which version."""

    game: str
    conditions: str
    id: str
    run: str
    settings: str


@dataclass
class Version:
    """All that one model did in one run with one set of settings."""

    key: Key
    conditions: Conditions
    settings: dict[str, Any]
    written: float
    """When a file of it was written. It only orders versions that began in the same second."""
    parts: list[Part] = field(default_factory=list)
    answers: dict[str, Answer] = field(default_factory=dict)
    """By the position's id, since blocks of different counts hold the same answers."""

    @property
    def revision(self) -> str | None:
        return self.settings.get("revision")

    @property
    def work(self) -> list[SeatRecord | Answer]:
        return [*(part.seat for part in self.parts), *self.answers.values()]

    @property
    def times(self) -> list[str]:
        """When each game or answer began, in order."""
        times = [part.game.played_at for part in self.parts]
        times += [answer.played_at for answer in self.answers.values()]
        return sorted(time for time in times if time)

    @property
    def order(self) -> tuple[str, str, float]:
        times = self.times
        return times[0], times[-1], self.written


@dataclass
class Stored:
    """Recordings of one run, replayed."""

    run: str
    games: list[GameRecord] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    """How many recordings were left out, by the reason."""
    written: dict[str, float] = field(default_factory=dict)
    """By the digest of a player's settings."""

    def versions(self) -> list[Version]:
        """In the order in which they were first recorded."""
        found: dict[Key, Version] = {}

        def version(of: GameRecord | Answer, id: str, settings: dict[str, Any]) -> Version:
            key = key_of(self.run, of, id, settings)
            written = self.written.get(key.settings, 0)
            return found.setdefault(key, Version(key, of.conditions, settings, written))

        for game in self.games:
            for side, seat in enumerate(game.seats):
                if seat.is_model and game.played_at:
                    version(game, seat.id, seat.settings).parts.append(Part(game, side))
        for answer in self.answers:
            if answer.played_at:
                version(answer, answer.player_id, answer.settings).answers[answer.position] = answer
        return sorted(found.values(), key=lambda each: each.order)


def key_of(run: str, of: GameRecord | Answer, id: str, settings: dict[str, Any]) -> Key:
    conditions = json.dumps(of.conditions.model_dump(mode="json"), sort_keys=True)
    return Key(of.game, conditions, id, run, digest(settings))


def _settings_digest(seat: dict[str, Any]) -> str:
    """From a seat of an identity."""
    return digest({key: seat[key] for key in seat if key not in ("id", "type")})


def reports_of(reports: Path, run: str) -> Path:
    return reports if run == DEFAULT_RUN else reports / run


def plan_from(identity: Identity, reports: Path | None = None) -> Job[Any] | None:
    """The job that an identity describes. None if it needs templates that `reports` lacks."""
    conditions = Conditions.model_validate(identity)
    game = game_type(identity["game"])
    versions = {f"v{version}": version for version in prompt_versions(game)}
    if conditions.prompts in versions:
        prompts = built_in_prompts(game, versions[conditions.prompts])
    elif reports and (reports / prompts_file(conditions.prompts)).is_file():
        prompts = saved_prompts(reports, identity["game"], conditions.prompts, {})
    else:
        return None
    table = Table(identity["game"], conditions, prompts)
    players = [player_spec({"name": seat["id"], **seat}) for seat in identity["seats"]]
    if not all(_restore_templates(player, reports) for player in players):
        return None
    if "positions" in identity:
        block, count = identity["positions"]["block"], identity["positions"]["count"]
        return Block(table, identity["seed"], block, count, players[0])
    first, second = players
    plan = GamePlan(table, identity["seed"], (first, second))
    if "judge" in identity:
        return Review(plan, identity["judged_seat"], JudgeSpec.model_validate(identity["judge"]))
    return plan


def _restore_templates(player: PlayerSpec, reports: Path | None) -> bool:
    """An identity only names a player's own templates. False if their texts are not kept."""
    for each in with_own_prompts(player):
        for part in PARTS:
            if name := getattr(each.prompts, part):
                if reports is None or not (reports / prompts_file(name)).is_file():
                    return False
                each._texts[part] = json.loads((reports / prompts_file(name)).read_bytes())
    return True


def keep_templates(jobs: Iterable[Job[Any]], reports: Path) -> None:
    """Those that positions were asked with. A game's are kept when its move log is saved."""
    files: dict[str, bytes] = {}
    for job in jobs:
        if isinstance(job, Block):
            files |= own_templates(job.table, [job.player])
    for name, text in files.items():
        write_atomically(reports / name, text)


def finished(store: CassetteStore) -> list[Path]:
    """The cassettes of games and of positions."""
    paths = [path for path in store.recordings() if path.name.endswith(CASSETTE_SUFFIX)]
    return [path for path in paths if not path.name.startswith(REVIEW_PREFIX)]


def replay_all(store: CassetteStore, paths: Iterable[Path], reports: Path) -> Stored:
    """`reports` is the run's own folder. A recording that cannot be used is only counted."""
    stored = Stored(store.run)
    for path in paths:
        try:
            reason = _add(stored, store, path, reports)
        except (GinEvalError, OSError, LookupError, TypeError, ValueError):
            reason = DAMAGED
        if reason:
            stored.skipped[reason] += 1
    return stored


def _add(stored: Stored, store: CassetteStore, path: Path, reports: Path) -> str | None:
    """Returns why the recording was not added."""
    identity = current_spelling(read_identity(path))
    types = {seat["type"] for seat in identity["seats"]}
    if identity["game"] not in installed_games() or types - set(installed_player_types()):
        return NOT_INSTALLED
    job = plan_from(identity, reports)
    if job is None:
        return NO_TEMPLATES
    if store.cassette(job.stem) != path:
        # A second copy of a game must not count twice.
        return None if store.has_cassette(job.stem) else DAMAGED
    result = replay(job, store)
    for seat in identity["seats"]:
        stored.written[_settings_digest(seat)] = path.stat().st_mtime
    if isinstance(result, PlayedGame):
        stored.games.append(record_of(result))
    else:
        stored.answers += [answer.model_copy(update=_WITHOUT_TEXT) for answer in result]
    return None


def work_of_revision(
    store: CassetteStore, revision: str | None, reports: Path
) -> tuple[Stored, set[str]]:
    """The games and answers of the models with this `revision`, and those models' ids."""
    paths = []
    for path, identity in _identities(finished(store)):
        revisions = [seat.get("revision") for seat in identity.get("seats", ())]
        if revision in revisions:
            paths.append(path)
    stored = replay_all(store, paths, reports)
    latest = {v.key[:3]: v for v in stored.versions() if v.revision == revision}
    games = [part.game for version in latest.values() for part in version.parts]
    # An opponent may have played the same game in several revisions. Its last one counts.
    last = {}
    for game in sorted(games, key=lambda game: game.played_at or ""):
        last[game.game, game.conditions.model_dump_json(), game.seed, game.players] = game
    stored.games = list(last.values())
    stored.answers = [answer for version in latest.values() for answer in version.answers.values()]
    return stored, {version.key.id for version in latest.values()}


def with_earlier(
    store: CassetteStore, games: Sequence[GameRecord], answers: Sequence[Answer], reports: Path
) -> Iterator[tuple[Version, Version]]:
    """The version before each of a run's models, where the store has one, and the model's own.

    Without one, this only lists the models' folders. It opens no file unless a folder holds
    recordings that the run did not use.
    """
    others: dict[tuple[str, str], dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path, identity in _identities(_unused(store, games, answers)):
        with suppress(LookupError, TypeError, ValueError):
            table = digest([identity["game"], Conditions.model_validate(identity).model_dump()])
            for seat in identity["seats"]:
                others[table, seat["id"]][_settings_digest(seat)].append(path)
    if not others:
        return
    for now in Stored(store.run, list(games), list(answers)).versions():
        table = digest([now.key.game, now.conditions.model_dump()])
        began = []
        for settings, paths_of in others[table, now.key.id].items():
            time = "" if settings == now.key.settings else _began(paths_of)
            if time and time <= now.times[0]:
                began.append((time, paths_of[0].stat().st_mtime, settings))
        if began:
            key = now.key._replace(settings=max(began)[2])
            stored = replay_all(store, others[table, key.id][key.settings], reports)
            yield from ((old, now) for old in stored.versions() if old.key == key)


def _unused(
    store: CassetteStore, games: Sequence[GameRecord], answers: Sequence[Answer]
) -> Iterator[Path]:
    """The cassettes of each folder that holds more than the run used."""
    used: dict[tuple[str, str], set[Any]] = defaultdict(set)
    for game in games:
        if game.replies:
            used[game.game, "-vs-".join(slug(seat.id).lower() for seat in game.seats)].add(game.id)
    for answer in answers:
        if answer.played_at:
            block = (repr(answer.conditions), answer.seed, answer.index // BLOCK_SIZE)
            used[answer.game, f"{slug(answer.player_id).lower()}.positions"].add(block)
    for (name, folder), jobs in sorted(used.items()):
        paths = sorted((store.folder / slug(name) / folder).glob(f"seed*{CASSETTE_SUFFIX}"))
        if len(paths) > len(jobs):
            ids = (path.name.removesuffix(CASSETTE_SUFFIX).rpartition("-")[2] for path in paths)
            yield from (path for path, id in zip(paths, ids, strict=True) if id not in jobs)


def _began(paths: Sequence[Path]) -> str:
    """The time of a reply in the first readable one, which is enough to order versions."""
    for path in paths:
        with suppress(GinEvalError, OSError, IndexError):
            return read_cassette(path).calls[0].at
    return ""


def _identities(paths: Iterable[Path]) -> Iterator[tuple[Path, Identity]]:
    for path in paths:
        try:
            identity = current_spelling(read_identity(path))
        except (GinEvalError, OSError):
            continue  # `gin-eval history` counts these, and `cassettes verify` names them.
        yield path, identity
