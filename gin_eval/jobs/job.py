"""A job is something to record and replay, such as a game or a judge's scores."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.format import Identity, Recording, read_cassette
from gin_eval.cassettes.playback import Playback, outside_players
from gin_eval.cassettes.questions import Ask
from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import GinEvalError, RecordingError
from gin_eval.common.naming import digest
from gin_eval.games.protocol import IllegalActionError
from gin_eval.jobs.table import Table, Workload
from gin_eval.players.protocol import PlayerSpec
from gin_eval.providers.endpoint import AgentEndpoint, AnyEndpoint, Endpoint
from gin_eval.results.work import Work

Result = TypeVar("Result", covariant=True)


class Unit(NamedTuple):
    """How progress and estimates speak of jobs, as in "3 games are still to be played"."""

    noun: str
    verb: str
    bundle: str | None = None
    """The word for a job that holds several units."""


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

    @property
    def agents(self) -> Sequence[AgentEndpoint]:
        """The agents' functions that it calls."""
        return ()

    @abstractmethod
    def workload(self, endpoint: AnyEndpoint) -> Workload: ...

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

    def related_stems(self, store: CassetteStore) -> list[PurePosixPath]:
        """Other recordings from which it would take its replies."""
        return []

    def needs_recording(self, store: CassetteStore) -> bool:
        return self.is_recorded and not store.has_cassette(self.stem)

    def missing(self, store: CassetteStore) -> GinEvalError:
        """The error for replaying it without its cassette."""
        path = store.cassette(self.stem)
        return RecordingError(f"No recording at {path}. Run without --gin-offline to make it.")


class PlayerJob(Job[Result]):
    """A job that players do at a table: a game, or a block of positions."""

    table: Table
    seed: int
    players: tuple[PlayerSpec, ...]

    @classmethod
    @abstractmethod
    def from_identity(cls, identity: Identity, table: Table, players: Sequence[PlayerSpec]) -> Self:
        """The job at that identity's seed or place, for these players at this table."""

    @abstractmethod
    def work(self, result: Any, replayer: "Replayer") -> Work:
        """The records of a result of it."""

    @abstractmethod
    def cassettes_in_its_place(self, store: CassetteStore) -> list[Path]:
        """Those of the same ids on the same seed or block, whatever their settings."""

    @cached_property
    def endpoints(self) -> list[Endpoint]:
        endpoints: list[Endpoint] = []
        for player in self.players:
            endpoints += player.endpoints()
        return endpoints

    @cached_property
    def agents(self) -> list[AgentEndpoint]:
        agents: list[AgentEndpoint] = []
        for player in self.players:
            agents += player.agents()
        return agents

    @cached_property
    def is_recorded(self) -> bool:
        return any(player.is_recorded for player in self.players)

    @property
    def is_frozen(self) -> bool:
        return any(player.frozen for player in self.players)

    def with_players(self, table: Table, players: Sequence[PlayerSpec]) -> Self:
        return self.from_identity(self.identity, table, players)

    def as_recorded(self, store: CassetteStore) -> Self:
        """The job whose recording answers this one."""
        return self

    def recorded_size(self, store: CassetteStore) -> int:
        """How many of its units need no call."""
        return 0 if self.needs_recording(store) else self.size

    def cut_to(self, size: int) -> Self:
        return self

    def reference_work(self, replayer: "Replayer") -> Work:
        """What a bot makes of the same task, to give the players' figures a scale."""
        return Work()

    def warning(self) -> str | None:
        """If the rules leave it nothing to test."""
        return None


def recorded_part(jobs: Sequence[PlayerJob[Any]], store: CassetteStore) -> list[PlayerJob[Any]]:
    """Jobs that count only together, cut to what needs no call of a frozen player."""
    size = min(job.recorded_size(store) if job.is_frozen else job.size for job in jobs)
    return [job.cut_to(size) for job in jobs] if size else []


@dataclass(frozen=True)
class Replayer:
    """How a schedule gets the results of its jobs."""

    store: CassetteStore
    problems: dict[str, GinEvalError] = field(default_factory=dict)
    """By a job's id, why this run could not record it."""
    reports: Path | None = None
    """Where move logs go. None while a schedule only chooses its next jobs."""
    additions: Sequence[Callable[[Any], Any]] = ()
    """Each adds something to a played game before its record is made, such as grades."""

    def replay(self, job: Job[Result]) -> Result:
        """Raises GinEvalError if the job's recording is missing or does not fit it."""
        if job.id in self.problems and job.needs_recording(self.store):
            raise self.problems[job.id]
        return replay(job, self.store)

    def work(self, jobs: Sequence[PlayerJob[Any]]) -> Work:
        """All are replayed before any is saved, since half a pair is of no use."""
        results = [self.replay(job.as_recorded(self.store)) for job in jobs]
        work = Work()
        for job, result in zip(jobs, results, strict=True):
            work.add(job.work(result, self))
        return work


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
