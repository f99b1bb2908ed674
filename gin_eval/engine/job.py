"""A job is something to record and replay, such as a game or a judge's scores."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import ClassVar, Generic, NamedTuple, TypeVar

from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.format import Identity, Recording, read_cassette
from gin_eval.cassettes.playback import Playback, outside_players
from gin_eval.cassettes.questions import Ask
from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import GinEvalError, RecordingError
from gin_eval.common.naming import digest
from gin_eval.games.protocol import IllegalActionError
from gin_eval.providers.endpoint import Endpoint

Result = TypeVar("Result", covariant=True)


class Unit(NamedTuple):
    """How progress and estimates speak of jobs, as in "3 games are still to be played"."""

    noun: str
    verb: str
    bundle: str | None = None
    """The word for a job that holds several units."""


class Workload(NamedTuple):
    """What a job is expected to ask of one model, before anything has been measured."""

    calls: float
    prompt_tokens: float
    at_once: int = 1
    """How many of the calls can be in flight together."""
    least_share: float = 1.0
    """Of those calls, if it ends early."""
    basis: str | None = None
    """The number of calls in words, with where it comes from."""


class Job(ABC, Generic[Result]):
    """Its result follows from its identity and the replies that it gets, and from nothing else."""

    unit: ClassVar[Unit]

    @property
    @abstractmethod
    def identity(self) -> Identity:
        """All that decides the job, short of the replies. It is stored, so it holds no secret."""

    @property
    @abstractmethod
    def stem(self) -> PurePosixPath:
        """Where a run keeps its recording, without the suffix."""

    @property
    @abstractmethod
    def endpoints(self) -> Sequence[Endpoint]:
        """The models that it asks."""

    @abstractmethod
    def workload(self, endpoint: Endpoint) -> Workload: ...

    @abstractmethod
    async def run(self, ask: Ask, store: CassetteStore) -> Result:
        """Do the job. It cannot tell whether `ask` reaches a provider or a recording."""

    @cached_property
    def id(self) -> str:
        return digest(self.identity)

    @cached_property
    def outside_players(self) -> list[str]:
        return outside_players(self.identity)

    @property
    def kind(self) -> str:
        """Equal for jobs that ask about as much of a model, so that one predicts another."""
        return self.unit.noun

    @property
    def size(self) -> int:
        """How many units it is."""
        return 1

    @property
    def is_recorded(self) -> bool:
        """It has a cassette once it is done. A game between bots is played again instead."""
        return True

    @property
    def family(self) -> str:
        """Equal for jobs that can inherit each other's calls, which are recorded one at a time."""
        return self.id

    def unit_of(self, channel: str) -> int:
        """Which of its units, from 0, a call on this channel is for."""
        return 0

    def inherited_calls(self, store: CassetteStore) -> Sequence[Call]:
        """Calls that another recording already paid for, and that answer this job too."""
        return ()

    def needs_recording(self, store: CassetteStore) -> bool:
        return self.is_recorded and not store.has_cassette(self.stem)

    def missing(self, store: CassetteStore) -> GinEvalError:
        """The error for replaying it without its cassette."""
        path = store.cassette(self.stem)
        return RecordingError(f"No recording at {path}. Run without --gin-offline to make it.")


def replay(job: Job[Result], store: CassetteStore) -> Result:
    """The job's result, without calling anyone."""
    if job.needs_recording(store):
        raise job.missing(store)
    path = store.cassette(job.stem)
    recording = Recording(identity=job.identity, calls=[])
    if job.is_recorded:
        recording = read_cassette(path)
    playback = Playback(path, recording, job.identity)
    try:
        result = asyncio.run(job.run(playback.ask, store))
    except IllegalActionError as error:
        if not job.is_recorded:
            raise
        raise RecordingError(f"{path} led to a move that is not legal: {error}") from None
    playback.finish()
    return result
