"""A game that is to be played: everything that decides it, short of the models' replies."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from gin_eval.cassettes.format import Identity
from gin_eval.cassettes.spellings import earlier_spelling
from gin_eval.cassettes.store import CassetteStore, stem_of
from gin_eval.common.naming import digest
from gin_eval.games.protocol import Game
from gin_eval.players.prompts import Prompts
from gin_eval.players.protocol import PlayerSpec
from gin_eval.providers.endpoint import Endpoint
from gin_eval.results.records import Conditions


@dataclass(frozen=True, eq=False)
class Table:
    """A game under fixed conditions, which any two players can sit down to."""

    game_name: str
    conditions: Conditions
    prompts: Prompts

    @cached_property
    def key(self) -> str:
        """Equal for tables whose games are comparable."""
        return digest([self.game_name, self.conditions.model_dump()])

    @cached_property
    def game(self) -> Game[Any]:
        return self.conditions.set_up(self.game_name)


@dataclass(frozen=True, eq=False)
class GamePlan:
    table: Table
    seed: int
    players: tuple[PlayerSpec, PlayerSpec]
    recorded_id: str | None = None
    """Set by `as_recorded`."""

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
        return stem_of(self.identity, earlier_spelling(self.identity, self.endpoints))

    @cached_property
    def pair(self) -> str:
        """Equal for a game and its mirror."""
        return digest([self.table.game_name, self.seed, sorted(p.id for p in self.players)])

    @cached_property
    def endpoints(self) -> list[Endpoint]:
        return [endpoint for player in self.players for endpoint in player.endpoints()]

    @cached_property
    def has_person(self) -> bool:
        return any(player.is_person for player in self.players)

    @cached_property
    def is_recorded(self) -> bool:
        """It has a cassette once it is played, unlike a game between bots."""
        return any(player.is_recorded for player in self.players)

    def as_recorded(self, store: CassetteStore) -> "GamePlan":
        """With the `id` of its record: a game under an earlier spelling keeps the id it had."""
        if not self.is_recorded:
            return self
        stored_id = store.stored(self.stem).name.rpartition("-")[2]
        return self if stored_id == self.id else replace(self, recorded_id=stored_id)

    def needs_recording(self, store: CassetteStore) -> bool:
        return self.is_recorded and not store.cassette(self.stem).exists()
