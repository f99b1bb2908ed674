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
from gin_eval.cassettes.store import (
    CASSETTE_SUFFIX,
    DEFAULT_RUN,
    JOURNAL_SUFFIX,
    REVIEW_PREFIX,
    CassetteStore,
    read_recording,
)
from gin_eval.common.errors import GinEvalError, RecordingError
from gin_eval.common.naming import digest
from gin_eval.games.registry import game_type, why_unplayable
from gin_eval.jobs.game.plan import GamePlan
from gin_eval.jobs.job import Job, PlayerJob, Replayer
from gin_eval.jobs.judge import JudgeSpec
from gin_eval.jobs.positions.block import Block
from gin_eval.jobs.review import Review
from gin_eval.jobs.table import Table
from gin_eval.jobs.templates import kept_file, saved_prompts, saved_text
from gin_eval.migrations.identities import current_spelling
from gin_eval.players.prompts import PARTS, built_in_prompts, prompt_versions, with_own_prompts
from gin_eval.players.protocol import PlayerSpec
from gin_eval.players.registry import installed_player_types, player_spec
from gin_eval.results.records import Conditions, GameRecord
from gin_eval.results.work import Observation, Work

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
    observations: list[Observation] = field(default_factory=list)

    @property
    def revision(self) -> str | None:
        return self.settings.get("revision")

    @property
    def times(self) -> list[str]:
        """When each game or answer began, in order."""
        return sorted(each.times[0] for each in self.observations)

    @property
    def order(self) -> tuple[str, str, float]:
        times = self.times
        return times[0], times[-1], self.written


@dataclass
class Stored:
    """Recordings of one run, replayed."""

    run: str
    work: Work = field(default_factory=Work)
    skipped: Counter[str] = field(default_factory=Counter)
    """How many recordings were left out, by the reason."""
    written: dict[str, float] = field(default_factory=dict)
    """By the digest of a player's settings."""

    def versions(self) -> list[Version]:
        """In the order in which they were first recorded."""
        found: dict[Key, Version] = {}
        for each in self.work.observations():
            if not each.is_model or not each.times:
                continue
            key = key_of(self.run, each)
            if key not in found:
                written = self.written.get(key.settings, 0)
                found[key] = Version(key, each.conditions, each.settings, written)
            # Blocks of different counts hold the same answers, which `observations` gives once.
            found[key].observations.append(each)
        return sorted(found.values(), key=lambda version: version.order)


def key_of(run: str, of: Observation) -> Key:
    conditions = json.dumps(of.conditions.model_dump(mode="json"), sort_keys=True)
    return Key(of.game, conditions, of.id, run, digest(of.settings))


def _settings_digest(seat: dict[str, Any]) -> str:
    """From a seat of an identity."""
    return digest({key: seat[key] for key in seat if key not in ("id", "type")})


def reports_of(reports: Path, run: str) -> Path:
    return reports if run == DEFAULT_RUN else reports / run


def job_from(identity: Identity, folders: Sequence[Path]) -> Job[Any] | None:
    """The job that an identity describes. None if it needs templates that `folders` lack."""
    conditions = Conditions.model_validate(identity)
    game = game_type(identity["game"])
    versions = {f"v{version}": version for version in prompt_versions(game)}
    if conditions.prompts in versions:
        prompts = built_in_prompts(game, versions[conditions.prompts])
    elif kept_file(folders, conditions.prompts).is_file():
        prompts = saved_prompts(folders, identity["game"], conditions.prompts, {})
    else:
        return None
    table = Table(identity["game"], conditions, prompts)
    players = [player_spec({"name": seat["id"], **seat}) for seat in identity["seats"]]
    if not all(_restore_templates(player, folders) for player in players):
        return None
    if "positions" in identity:
        return Block.from_identity(identity, table, players)
    plan = GamePlan.from_identity(identity, table, players)
    if "judge" in identity:
        return Review(plan, identity["judged_seat"], JudgeSpec.model_validate(identity["judge"]))
    return plan


def _restore_templates(player: PlayerSpec, folders: Sequence[Path]) -> bool:
    """An identity only names a player's own templates. False if their texts are not kept."""
    for each in with_own_prompts(player):
        for part in PARTS:
            if name := getattr(each.prompts, part):
                if not kept_file(folders, name).is_file():
                    return False
                each._texts[part] = saved_text(folders, name)
    return True


def companions_of(recording: Path) -> list[Path]:
    """What must go with a recording that is set aside.

    Those are a game's scores, which would not fit new moves, or a block under its other counts,
    from which the same replies would be taken again.
    """

    def subject(path: Path) -> Identity:
        identity = dict(read_recording(path).identity)
        identity.pop("judge", None)
        identity.pop("judged_seat", None)
        if "positions" in identity:
            identity["positions"] = identity["positions"] | {"count": None}
        return identity

    place = recording.name.rpartition("-")[0].removeprefix(REVIEW_PREFIX)
    is_review = recording.name.startswith(REVIEW_PREFIX)
    found = []
    for path in sorted(recording.parent.glob(f"*{place}-*")):
        is_recording = path.name.endswith((CASSETTE_SUFFIX, JOURNAL_SUFFIX))
        if is_recording and path != recording and not is_review:
            with suppress(RecordingError):  # A damaged neighbour is set aside by its own name.
                if subject(path) == subject(recording):
                    found.append(path)
    return found


def finished(store: CassetteStore) -> list[Path]:
    """The cassettes of games and of positions."""
    paths = [path for path in store.recordings() if path.name.endswith(CASSETTE_SUFFIX)]
    return [path for path in paths if not path.name.startswith(REVIEW_PREFIX)]


def replay_all(store: CassetteStore, paths: Iterable[Path], folders: Sequence[Path]) -> Stored:
    """`folders` keep the templates. A recording that cannot be used is only counted."""
    stored = Stored(store.run)
    for path in paths:
        try:
            reason = _add(stored, store, path, folders)
        except (GinEvalError, OSError, LookupError, TypeError, ValueError):
            reason = DAMAGED
        if reason:
            stored.skipped[reason] += 1
    return stored


def _add(stored: Stored, store: CassetteStore, path: Path, folders: Sequence[Path]) -> str | None:
    """Returns why the recording was not added."""
    identity = current_spelling(read_identity(path))
    types = {seat["type"] for seat in identity["seats"]}
    if why_unplayable(identity["game"]) or types - set(installed_player_types()):
        return NOT_INSTALLED
    job = job_from(identity, folders)
    if not isinstance(job, PlayerJob):
        return NO_TEMPLATES
    if store.cassette(job.stem) != path:
        # A second copy of a game must not count twice.
        return None if store.has_cassette(job.stem) else DAMAGED
    work = Replayer(store).work([job])
    for seat in identity["seats"]:
        stored.written[_settings_digest(seat)] = path.stat().st_mtime
    work.answers = [answer.model_copy(update=_WITHOUT_TEXT) for answer in work.answers]
    stored.work.add(work)
    return None


def play_again(
    store: CassetteStore, games: Iterable[Identity], folders: Sequence[Path]
) -> list[GameRecord]:
    """Games between bots, but for those whose game, bot or templates are no longer here."""
    records = []
    for identity in games:
        with suppress(GinEvalError, LookupError, ValueError):
            job = job_from(identity, folders)
            if isinstance(job, PlayerJob):
                records += Replayer(store).work([job]).records
    return records


def work_of_revision(
    store: CassetteStore, revision: str | None, folders: Sequence[Path]
) -> tuple[Work, set[str], Counter[str]]:
    """What the models with this `revision` did, their ids, and the recordings left out."""
    paths = []
    for path, identity in identities(finished(store)):
        revisions = [seat.get("revision") for seat in identity.get("seats", ())]
        if revision in revisions:
            paths.append(path)
    stored = replay_all(store, paths, folders)
    latest = {}
    for version in stored.versions():
        if version.revision == revision:
            latest[version.key[:3]] = version
    last = {}
    for version in latest.values():
        # An opponent may have played the same game in several revisions. Its last one counts.
        for each in sorted(version.observations, key=lambda each: each.times):
            last[version.key, each.key] = id(each.record)
    kept, work = set(last.values()), stored.work
    work.records = [record for record in work.records if id(record) in kept]
    work.answers = [answer for answer in work.answers if id(answer) in kept]
    return work, {version.key.id for version in latest.values()}, stored.skipped


def with_earlier(
    store: CassetteStore, jobs: Iterable[Job[Any]], work: Work, folders: Sequence[Path]
) -> Iterator[tuple[Version, Version]]:
    """The version before each model of a run's `work`, where the store has one, and its own.

    It opens no file unless a folder holds recordings that none of the run's `jobs` names.
    """
    others: dict[tuple[str, str], dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path, identity in identities(_unused(store, jobs)):
        with suppress(LookupError, TypeError, ValueError):
            table = digest([identity["game"], Conditions.model_validate(identity).model_dump()])
            for seat in identity["seats"]:
                others[table, seat["id"]][_settings_digest(seat)].append(path)
    if not others:
        return
    for now in Stored(store.run, work).versions():
        table = digest([now.key.game, now.conditions.model_dump()])
        began = []
        for settings, paths in others[table, now.key.id].items():
            time = "" if settings == now.key.settings else _began(paths)
            if time and time <= now.times[0]:
                began.append((time, paths[0].stat().st_mtime, settings))
        if not began:
            continue
        key = now.key._replace(settings=max(began)[2])
        for old in replay_all(store, others[table, key.id][key.settings], folders).versions():
            if old.key == key:
                yield old, now


def _unused(store: CassetteStore, jobs: Iterable[Job[Any]]) -> Iterator[Path]:
    """The other cassettes in the folders of these jobs."""
    named = defaultdict(set)
    for job in jobs:
        if job.is_recorded:
            named[job.stem.parent].add(job.stem.name + CASSETTE_SUFFIX)
    for folder, names in sorted(named.items()):
        for path in sorted((store.folder / folder).glob(f"seed*{CASSETTE_SUFFIX}")):
            if path.name not in names:
                yield path


def _began(paths: Sequence[Path]) -> str:
    """The time of a reply in the first readable one, which is enough to order versions."""
    for path in paths:
        with suppress(GinEvalError, OSError, IndexError):
            return read_cassette(path).calls[0].at
    return ""


def identities(paths: Iterable[Path]) -> Iterator[tuple[Path, Identity]]:
    for path in paths:
        try:
            identity = current_spelling(read_identity(path))
        except (GinEvalError, OSError):
            continue  # `gin-eval history` counts these, and `cassettes verify` names them.
        yield path, identity
