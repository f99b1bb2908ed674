"""The jobs of a gate, step by step: a seed of games at a time, or a block of positions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from gin_eval.common.phrases import counted
from gin_eval.jobs.game.plan import pair_of_games
from gin_eval.jobs.positions.block import blocks_of
from gin_eval.jobs.positions.sets import BLOCK_SIZE
from gin_eval.jobs.table import Table
from gin_eval.players.protocol import PlayerSpec
from gin_eval.report.changes import NO_CHANGES, Changes
from gin_eval.results.gate import GateSettings
from gin_eval.schedules.schedule import Group

if TYPE_CHECKING:
    from gin_eval.schedules.gate.evidence import Evidence

Step = Sequence[Group]
"""What a gate buys between two looks at its evidence."""


class Side(NamedTuple):
    player: PlayerSpec
    table: Table


class Baseline(NamedTuple):
    """What is known of a gate's baseline before anything is played."""

    changes: Changes = NO_CHANGES
    commit: str | None = None
    is_unchanged: bool = False
    """The candidate is the same player, so the gate passes at once."""
    flaw: str | None = None
    """Why the gate can give no verdict."""
    is_absent: str | None = None
    """Why there is nothing yet to compare with, so that the test is skipped."""


@dataclass(frozen=True)
class Steps(ABC):
    unit: ClassVar[str]
    """What a file gives the gate a number of."""
    default_lookahead: ClassVar[int]

    table: Table

    @abstractmethod
    def for_sides(self, sides: Sequence[Side]) -> list[Step]:
        """The candidate comes first. A baseline that is an earlier run is not among them."""

    @abstractmethod
    def for_a_trial(self, strong: PlayerSpec) -> Self:
        """Enough steps to tell two bots apart, with no opponent that costs money."""

    @abstractmethod
    def evidence(self, settings: GateSettings) -> "Evidence":
        """With nothing counted yet. It loads SciPy, which is slow."""

    @abstractmethod
    def ahead(self, lookahead: int) -> str: ...


@dataclass(frozen=True)
class SeedSteps(Steps):
    unit = "seed"
    default_lookahead = 10

    seeds: Sequence[int]
    mirror: bool
    opponents: Sequence[PlayerSpec]
    """With none, the two sides play each other."""

    def for_sides(self, sides: Sequence[Side]) -> list[Step]:
        matchups = []
        for opponent in self.opponents:
            matchups += [(side.table, side.player, opponent) for side in sides]
        if not self.opponents:
            matchups.append((self.table, sides[0].player, sides[1].player))
        steps: list[Step] = []
        for seed in sorted(self.seeds):
            pairs = []
            for table, first, second in matchups:
                pairs.append(pair_of_games(table, seed, first, second, mirror=self.mirror))
            steps.append(pairs)
        return steps

    def for_a_trial(self, strong: PlayerSpec) -> Self:
        opponents = []
        for each in self.opponents:
            stand_in = strong.model_copy(update={"name": each.name, "id": each.id})
            opponents.append(stand_in if each.is_recorded else each)
        return replace(self, seeds=range(1, 41), opponents=opponents)

    def evidence(self, settings: GateSettings) -> "Evidence":
        from gin_eval.schedules.gate.on_games import GamesEvidence

        return GamesEvidence(settings, self.table, head_to_head=not self.opponents)

    def ahead(self, lookahead: int) -> str:
        return counted(lookahead, "pair")


@dataclass(frozen=True)
class BlockSteps(Steps):
    unit = "position"
    default_lookahead = 3
    """With the block that it waits for, each player can have 100 calls in flight."""

    seed: int
    count: int

    def for_sides(self, sides: Sequence[Side]) -> list[Step]:
        blocks = [blocks_of(side.table, self.seed, self.count, side.player) for side in sides]
        return [[group] for group in zip(*blocks, strict=True)]

    def for_a_trial(self, strong: PlayerSpec) -> Self:
        return replace(self, count=8 * BLOCK_SIZE)

    def evidence(self, settings: GateSettings) -> "Evidence":
        from gin_eval.schedules.gate.on_positions import PositionsEvidence

        return PositionsEvidence(settings, self.table, self.seed)

    def ahead(self, lookahead: int) -> str:
        return counted(lookahead * BLOCK_SIZE, "position")
