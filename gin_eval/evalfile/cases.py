"""The tests that an eval file becomes: its cases, and its gate."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.naming import digest, slug
from gin_eval.common.settings import SettingError, unknown
from gin_eval.engine.plan import GamePlan, Table
from gin_eval.evalfile.roster import Entry
from gin_eval.players.protocol import PlayerSpec
from gin_eval.results.gate import GateSettings

Matchup = tuple[PlayerSpec, PlayerSpec]


@dataclass(frozen=True, eq=False)
class Case:
    """One matchup on one seed."""

    name: str
    table: Table
    seed: int
    players: Matchup
    mirror: bool

    @cached_property
    def plans(self) -> list[GamePlan]:
        first, second = self.players
        seatings = [(first, second), (second, first)] if self.mirror else [(first, second)]
        return [GamePlan(self.table, self.seed, seating) for seating in seatings]

    @property
    def has_person(self) -> bool:
        return any(player.is_person for player in self.players)

    def is_recorded(self, store: CassetteStore) -> bool:
        return not any(plan.needs_recording(store) for plan in self.plans)


@dataclass(frozen=True, eq=False)
class Gate:
    """One test that owns the candidate's pairs."""

    name: str
    settings: GateSettings
    """With players by name, even if the file gave their ids."""
    table: Table
    by_seed: list[list[Case]]
    """In seed order. The candidate comes first in each case."""


@dataclass(frozen=True, eq=False)
class Rival:
    """A bot or a model at a table, where a person may sit down against it."""

    spec: PlayerSpec
    table: Table
    tag: str
    """The table's values in a sweep."""

    def against(self, person: PlayerSpec, seed: int, seat: int) -> GamePlan:
        return GamePlan(self.table, seed, (self.spec, person) if seat else (person, self.spec))


def matchups_of(roster: Sequence[Entry]) -> list[Matchup]:
    """A gauntlet if there are opponents, and otherwise a round robin. People pick their own."""
    if all(entry.spec.is_person for entry in roster):
        raise SettingError("a person needs a bot or a model to play against", "players")
    return [(a, b) for a, b in _pairings(roster) if not (a.is_person or b.is_person)]


def _pairings(roster: Sequence[Entry]) -> list[Matchup]:
    players = [entry.spec for entry in roster if not entry.is_opponent]
    if opponents := [entry.spec for entry in roster if entry.is_opponent]:
        return list(product(players, opponents))
    if len(players) < 2:
        raise SettingError("list at least two players, or add `opponents`", "players")
    return list(combinations(players, 2))


def cases_by_seed(
    matchups: Sequence[Matchup], table: Table, seeds: Sequence[int], mirror: bool, tag: str = ""
) -> list[list[Case]]:
    plain = [f"{slug(a.id)}-vs-{slug(b.id)}" for a, b in matchups]
    uses = Counter(plain)
    titles = [
        title if uses[title] == 1 else f"{title}-{digest([a.id, b.id])[:6]}"
        for title, (a, b) in zip(plain, matchups, strict=True)
    ]
    return [
        [
            Case(f"{title}[seed{seed}{tag}]", table, seed, matchup, mirror)
            for title, matchup in zip(titles, matchups, strict=True)
        ]
        for seed in seeds
    ]


def read_gate(
    settings: GateSettings, roster: Sequence[Entry], table: Table, seeds: list[int], mirror: bool
) -> Gate:
    candidate = _named(settings.candidate, roster, "candidate")
    names = {"candidate": candidate.name}
    if settings.baseline is not None:
        others = [_named(settings.baseline, roster, "baseline")]
        names["baseline"], against = others[0].name, others[0].id
    else:
        others = [entry.spec for entry in roster if entry.is_opponent]
        against = str(settings.baseline_run)
        if not others or not candidate.endpoints():
            message = "this needs a model as the candidate, and `opponents` for it to play"
            raise SettingError(message, "gate", "baseline_run")
    if any(player.is_person for player in (candidate, *others)):
        raise SettingError("a gate cannot wait for a person to play", "gate")
    if candidate in others:
        raise SettingError("the candidate cannot be compared with itself", "gate", "candidate")
    by_seed = cases_by_seed([(candidate, other) for other in others], table, sorted(seeds), mirror)
    name = f"gate[{slug(candidate.id)}-vs-{slug(against)}]"
    return Gate(name, settings.model_copy(update=names), table, by_seed)


def _named(name: str, roster: Sequence[Entry], key: str) -> PlayerSpec:
    specs = [entry.spec for entry in roster]
    known = {spec.id: spec for spec in specs} | {spec.name: spec for spec in specs}
    if name not in known:
        raise SettingError(unknown("player", name, known), "gate", key)
    return known[name]
