"""Where one run's recordings are kept: `<run>/<game>/<a>-vs-<b>/seed<n>-<digest>.json.gz`."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path, PurePosixPath

from filelock import BaseFileLock, FileLock

from gin_eval.cassettes.format import (
    Identity,
    Recording,
    current_identity,
    read_cassette,
    read_identity,
    reporting_damage,
    stored_identity,
)
from gin_eval.cassettes.journal import read_header, read_journal
from gin_eval.cassettes.playback import differences
from gin_eval.cassettes.questions import HUMAN
from gin_eval.common.errors import GinEvalError, RecordingError
from gin_eval.common.files import private_folder
from gin_eval.common.naming import digest, slug
from gin_eval.migrations.identities import earlier_spelling
from gin_eval.migrations.spellings import FolderSpellings
from gin_eval.providers.endpoint import Endpoint

DEFAULT_RUN = "default"
CASSETTE_SUFFIX = ".json.gz"
JOURNAL_SUFFIX = ".journal"
REVIEW_PREFIX = "judge-"
"""Of a judge's recording, which lies beside its game's."""
_NEIGHBOURS_READ = 6
_PERSON_MARK = "@"
"""No slug holds it, so people's games are found without opening any other."""


class Stem(PurePosixPath):
    """A recording's path without its suffix, below a run's folder."""

    earlier: str | None = None
    """The name that the first release gave it, given the same eval file."""


def stem_of(identity: Identity, endpoints: Sequence[Endpoint] = ()) -> Stem:
    matchup = "-vs-".join(
        _PERSON_MARK * (seat["type"] == HUMAN) + slug(seat["id"]).lower()
        for seat in identity["seats"]
    )
    prefix = REVIEW_PREFIX if "judge" in identity else ""
    name = f"{prefix}seed{identity['seed']}-{digest(identity)}"
    stem = Stem(slug(identity["game"]), matchup, name)
    deliveries = [endpoint.config.delivery() for endpoint in endpoints]
    if any(deliveries):
        stem.earlier = stem_of(earlier_spelling(identity, deliveries)).name
    return stem


def read_recording(path: Path) -> Recording:
    """With its identity in the current spelling, so that it can be compared with a plan's."""
    stored = read_journal(path)[0] if path.suffix == JOURNAL_SUFFIX else read_cassette(path)
    return stored.model_copy(update={"identity": current_identity(stored.identity, path)})


@dataclass(frozen=True)
class CassetteStore:
    root: Path
    run: str
    _spellings: dict[PurePosixPath, FolderSpellings] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    @property
    def folder(self) -> Path:
        return self.root / self.run

    def cassette(self, stem: PurePosixPath) -> Path:
        return Path(self._file(self.stored(stem), CASSETTE_SUFFIX))

    def journal(self, stem: PurePosixPath) -> Path:
        return Path(self._file(self.stored(stem), JOURNAL_SUFFIX))

    def has_cassette(self, stem: PurePosixPath) -> bool:
        """True also for a link whose target is not there: that recording has been paid for."""
        return os.path.lexists(self._file(self.stored(stem), CASSETTE_SUFFIX))

    def check_run_name(self) -> None:
        """Refuse a name that would share another run's folder on macOS and Windows."""
        for other in self.runs():
            if other != self.run and other.casefold() == self.run.casefold():
                raise GinEvalError(
                    f"The run {self.run!r} differs only in case from the run {other!r} in "
                    f"{self.root}, and macOS and Windows would mix their recordings. "
                    f"Write {other!r} to go on with that run, or choose another name."
                )

    def stored(self, stem: PurePosixPath) -> PurePosixPath:
        """The stem that this recording has here, which differs if an earlier spelling names it."""
        folder = stem.parent
        if folder not in self._spellings:
            self._spellings[folder] = _spellings_in(self.folder / folder)
        name = self._spellings[folder].stored(stem.name, getattr(stem, "earlier", None))
        return stem if name == stem.name else folder / name

    def _file(self, stem: PurePosixPath, suffix: str) -> str:
        """As text, because building a Path takes longer than asking the disk."""
        return f"{self.root}/{self.run}/{stem}{suffix}"

    def runs(self) -> list[str]:
        return sorted(folder.name for folder in self.root.glob("[!.]*/"))

    def recordings(self) -> list[Path]:
        return self._matching("*/*/seed*") + self._matching(f"*/*/{REVIEW_PREFIX}seed*")

    def peoples_recordings(self) -> list[Path]:
        return self._matching(f"*/*{_PERSON_MARK}*/seed*")

    def _matching(self, pattern: str) -> list[Path]:
        found = self.folder.glob(pattern)
        return sorted(p for p in found if p.name.endswith((CASSETTE_SUFFIX, JOURNAL_SUFFIX)))

    def stem(self, recording: Path) -> PurePosixPath:
        """The stem by which a plan asks for this recording."""
        with suppress(RecordingError, OSError):  # Whoever reads the whole file reports damage.
            respelt = _respelt_stem(recording)
            if respelt:
                return respelt
        name = recording.relative_to(self.folder).as_posix()
        return PurePosixPath(name.removesuffix(CASSETTE_SUFFIX).removesuffix(JOURNAL_SUFFIX))

    def lock(self, stem: PurePosixPath) -> BaseFileLock:
        """Held while a game is played live, so that no other process pays for it too."""
        folder = private_folder(self.root / ".locks")
        return FileLock(folder / f"{self.run}-{stem.name}", timeout=0, thread_local=False)

    def missing(self, identity: Identity) -> RecordingError:
        """The error for a game that has no cassette, with the likeliest reason."""
        stem = stem_of(identity)
        if self.has_cassette(stem):
            try:
                read_identity(self.cassette(stem))
            except RecordingError as error:
                return error
        nearest = self._nearest(identity, stem)
        others = [run for run in self.runs() if run != self.run]
        if self.journal(stem).exists():
            clue = f"The game is unfinished; its replies so far are in {self.journal(stem)}."
        elif nearest:
            clue = f"The nearest is {nearest[0]}: {'; '.join(nearest[1])}."
        elif others:
            clue = f"Other runs (--gin-run) in that folder: {', '.join(others)}."
        else:
            clue = f"{self.root} holds no recording of this game."
        advice = "Run without --gin-offline to play it."
        return RecordingError(f"No recording at {self.cassette(stem)}. {clue} {advice}")

    def _nearest(self, identity: Identity, stem: PurePosixPath) -> tuple[Path, list[str]] | None:
        game = self.folder / stem.parts[0]
        neighbours = [
            *sorted(game.glob(f"*/seed{identity['seed']}-*{CASSETTE_SUFFIX}")),
            *sorted((game / stem.parts[1]).glob(f"seed*{CASSETTE_SUFFIX}")),
        ]
        neighbours.sort(key=lambda p: -SequenceMatcher(None, p.parent.name, stem.parts[1]).ratio())
        compared = []
        for path in neighbours[:_NEIGHBOURS_READ]:
            with suppress(GinEvalError):
                compared.append((path, differences(identity_in(path), identity)))
        return min(compared, key=lambda found: len(found[1]), default=None)


def identity_in(cassette: Path) -> Identity:
    return current_identity(_stored_identity(cassette), cassette)


def _spellings_in(folder: Path) -> FolderSpellings:
    cassettes, journals = set(), set()
    for path in folder.glob("*seed*"):
        if path.name.endswith(CASSETTE_SUFFIX):
            cassettes.add(path.name.removesuffix(CASSETTE_SUFFIX))
        elif path.suffix == JOURNAL_SUFFIX:
            journals.add(path.stem)

    def current_name(name: str) -> str:
        # The cassette comes again last, because another process may just have sealed the journal.
        for suffix in (CASSETTE_SUFFIX, JOURNAL_SUFFIX, CASSETTE_SUFFIX):
            with suppress(FileNotFoundError):
                respelt = _respelt_stem(folder / f"{name}{suffix}")
                return respelt.name if respelt else name
        return name

    return FolderSpellings(cassettes, journals, current_name)


def _respelt_stem(recording: Path) -> PurePosixPath | None:
    """None unless it is under an earlier spelling. Raises RecordingError if that cannot be told."""
    current = identity_in(recording)
    if current == _stored_identity(recording):
        return None
    place = recording.name.rpartition("-")[0]
    return PurePosixPath(*recording.absolute().parts[-3:-1], f"{place}-{digest(current)}")


@cache  # A file's name holds the digest of its identity, so the answer cannot change.
def _stored_identity(recording: Path) -> Identity:
    with reporting_damage(recording):
        if recording.suffix == JOURNAL_SUFFIX:
            return dict(read_header(recording)["identity"])
        return stored_identity(recording)
