"""A game as a job."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Self

from gin_eval.cassettes.format import Identity
from gin_eval.cassettes.questions import Ask
from gin_eval.cassettes.store import CASSETTE_SUFFIX, CassetteStore, stem_of
from gin_eval.common.errors import GinEvalError
from gin_eval.common.naming import digest
from gin_eval.jobs.game.play import PlayedGame, play
from gin_eval.jobs.game.record import record_of, save_game
from gin_eval.jobs.job import PlayerJob, Replayer, Unit
from gin_eval.jobs.table import Table, Workload
from gin_eval.jobs.templates import keep_templates
from gin_eval.players.protocol import PlayerSpec
from gin_eval.providers.endpoint import AnyEndpoint
from gin_eval.results.work import Work


@dataclass(frozen=True, eq=False)
class GamePlan(PlayerJob[PlayedGame]):
    """Everything that decides a game, short of the models' replies."""

    unit = Unit("game", "played")

    table: Table
    seed: int
    players: tuple[PlayerSpec, PlayerSpec]
    recorded_id: str | None = None
    """Set by `as_recorded`."""

    @classmethod
    def from_identity(cls, identity: Identity, table: Table, players: Sequence[PlayerSpec]) -> Self:
        first, second = players
        return cls(table, identity["seed"], (first, second))

    @cached_property
    def identity(self) -> Identity:
        return {
            "game": self.table.game_name,
            **self.table.conditions.model_dump(exclude_defaults=True),
            "seed": self.seed,
            "seats": [player.identity() for player in self.players],
        }

    @cached_property
    def id(self) -> str:
        return self.recorded_id or digest(self.identity)

    @cached_property
    def stem(self) -> PurePosixPath:
        return stem_of(self.identity, self.endpoints)

    @property
    def kind(self) -> str:
        return self.table.key

    def workload(self, endpoint: AnyEndpoint) -> Workload:
        return self.table.workload(endpoint)

    def missing(self, store: CassetteStore) -> GinEvalError:
        return store.missing(self.identity)

    def cassettes_in_its_place(self, store: CassetteStore) -> list[Path]:
        folder = store.folder / self.stem.parent
        return sorted(folder.glob(f"seed{self.seed}-*{CASSETTE_SUFFIX}"))

    def as_recorded(self, store: CassetteStore) -> Self:
        """With the `id` of its record: a game under an earlier spelling keeps the id it had."""
        if not self.is_recorded:
            return self
        stored_id = store.stored(self.stem).name.rpartition("-")[2]
        return self if stored_id == self.id else replace(self, recorded_id=stored_id)

    async def run(self, ask: Ask, store: CassetteStore) -> PlayedGame:
        return await play(self.as_recorded(store), ask)

    def work(self, result: PlayedGame, replayer: Replayer) -> Work:
        for add in replayer.additions:
            result = add(result)
        if replayer.reports:
            keep_templates(self.table, self.players, replayer.reports)
        record = save_game(result, replayer.reports) if replayer.reports else record_of(result)
        return Work(records=[record])


def pair_of_games(
    table: Table, seed: int, first: PlayerSpec, second: PlayerSpec, *, mirror: bool
) -> list[GamePlan]:
    """With `mirror`, the same deals are played again with the seats swapped."""
    games = [GamePlan(table, seed, (first, second))]
    if mirror:
        games.append(GamePlan(table, seed, (second, first)))
    return games
