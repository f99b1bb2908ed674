"""A study: the tests of all the eval files that are run together."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from pydantic import ValidationError

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import EvalFileError, RecordingError
from gin_eval.common.settings import SettingError, problems, unknown
from gin_eval.evalfile.gate import GateOptions, read_gate
from gin_eval.evalfile.roster import Listed, Names, read_roster
from gin_eval.evalfile.schedules import (
    block_cases,
    cases_by_seed,
    check_frozen,
    named,
    pairings_of,
)
from gin_eval.evalfile.schema import MAX_CASES, CallSize, EstimateSchema, FileSchema
from gin_eval.evalfile.source import Source
from gin_eval.evalfile.sweep import Sweep, variants_of
from gin_eval.evalfile.table import read_table, with_its_game
from gin_eval.jobs.job import Job, PlayerJob
from gin_eval.jobs.judge import JudgeSpec
from gin_eval.jobs.positions.sets import BLOCK_SIZE, has_positions
from gin_eval.jobs.review import Review, reviews_of
from gin_eval.jobs.table import Table
from gin_eval.players.protocol import PlayerSpec
from gin_eval.providers.endpoint import Endpoint
from gin_eval.results.models import Design
from gin_eval.schedules.adaptive import Adaptive
from gin_eval.schedules.gate.schedule import Gate
from gin_eval.schedules.schedule import Case, Schedule


class Seated(NamedTuple):
    """One of a file's players at one of its tables, of which a sweep may have several."""

    spec: PlayerSpec
    table: Table
    tag: str
    """The table's values in a sweep."""


@dataclass(frozen=True, eq=False)
class EvalFile:
    label: str
    """Its path as messages and test ids show it."""
    cases: list[Case]
    """All but those of the gate or the adaptive schedule."""
    gate: Gate | None
    sweep: Sweep
    opt_in: bool
    budget_usd: float | None
    seeds: list[int]
    """Those that a person is dealt first, so there is one even in a file of positions alone."""
    players: list[Seated]
    judge: JudgeSpec | None
    estimate: EstimateSchema | None
    adaptive: Adaptive | None
    designs: list[Design]
    """One for each of its leaderboards."""

    @property
    def schedules(self) -> list[Schedule]:
        schedules = [self.gate, self.adaptive, *self.cases]
        return [schedule for schedule in schedules if schedule]

    def player_jobs(self) -> list[PlayerJob[Any]]:
        """Every game and block that it could ask for."""
        jobs = self.gate.jobs() if self.gate else []
        jobs += self.adaptive.jobs() if self.adaptive else []
        for case in self.cases:
            jobs += case.jobs()
        return jobs

    def reviews(self) -> dict[PurePosixPath, list[Review]]:
        """By the stem of the job that is reviewed."""
        if self.judge is None:
            return {}
        return {job.stem: reviews_of(job, self.judge) for job in self.player_jobs()}

    def jobs(self) -> list[Job[Any]]:
        """Everything that it could ask to have recorded."""
        jobs: list[Job[Any]] = [*self.player_jobs()]
        for reviews in self.reviews().values():
            jobs += reviews
        return jobs

    def endpoints(self) -> list[Endpoint]:
        """The models that it may call."""
        endpoints: list[Endpoint] = []
        for player in self.players:
            if not player.spec.frozen:
                endpoints += player.spec.endpoints()
        return [*endpoints, self.judge.endpoint] if self.judge else endpoints

    def estimate_of(self, player: str) -> CallSize:
        return self.estimate.of(player) if self.estimate else CallSize()


@dataclass(frozen=True)
class Study:
    files: dict[Path, EvalFile] = field(default_factory=dict)
    errors: dict[Path, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def schedules(self) -> list[Schedule]:
        return [schedule for file in self.files.values() for schedule in file.schedules]

    def gates(self) -> list[Gate]:
        return [file.gate for file in self.files.values() if file.gate]

    def prompt_names(self) -> dict[str, str]:
        """By the label of each set of a user's own prompts, the files that it was read from."""
        names: dict[str, str] = {}
        for file in sorted(self.files.values(), key=lambda file: file.label):
            for table in file.sweep.tables.values():
                if table.prompts.is_custom and table.prompts_name:
                    names.setdefault(table.prompts.label, table.prompts_name)
        return names

    def jobs(self) -> list[Job[Any]]:
        return [job for file in self.files.values() for job in file.jobs()]


def load_study(labels: Mapping[Path, str], gates: GateOptions | None = None) -> Study:
    """Read eval files, given with the name to show for each. A bad one lands in `errors`."""
    study, names = Study(), Names()
    for path, label in labels.items():
        try:
            study.files[path] = _load_file(Source(path, label), names, gates or GateOptions())
        except EvalFileError as error:
            study.errors[path] = str(error)
    return study


def within_recordings(study: Study, store: CassetteStore) -> Study:
    """The study without the work for which a frozen player would have to be called."""
    kept = Study({}, dict(study.errors), list(study.warnings))
    for path, file in study.files.items():
        frozen = {player.spec.name for player in file.players if player.spec.frozen}
        try:
            kept.files[path] = _within_recordings(file, store) if frozen else file
        except RecordingError as error:
            kept.errors[path] = f"{file.label}: {error}"
            continue
        for name in sorted(frozen and frozen - _players_with_work(kept.files[path])):
            kept.warnings.append(
                f"{name} is frozen, but nothing of it is recorded for {file.label}, so it is "
                "left out. Check that its `id` and settings, and the file's, are as they were."
            )
    return kept


def _within_recordings(file: EvalFile, store: CassetteStore) -> EvalFile:
    cases = [case.within_recordings(store) for case in file.cases]
    return replace(
        file,
        cases=[case for case in cases if case],
        gate=file.gate and file.gate.within_recordings(store),
        adaptive=file.adaptive and file.adaptive.within_recordings(store),
    )


def _players_with_work(file: EvalFile) -> set[str]:
    names = set()
    for job in file.player_jobs():
        names |= {player.name for player in job.players}
    return names


def _load_file(source: Source, names: Names, gates: GateOptions) -> EvalFile:
    if not source.is_for_gin_eval():
        raise EvalFileError(
            f"{source.label}:1: an eval file needs `players` and `seeds`. If this is another "
            "tool's file, start its name with _, or name your eval files on the command line."
        )
    try:
        values = with_its_game(gates.applied_to(source.values), source)
        return _expand(FileSchema.model_validate(values), source, names)
    except ValidationError as error:
        raise source.error(*problems(error)) from None
    except SettingError as problem:
        raise source.error(problem) from None


def _expand(schema: FileSchema, source: Source, names: Names) -> EvalFile:
    table = read_table(schema, source)
    roster, variants = read_roster(schema, table.game, source), variants_of(schema)
    if schema.judge:
        names.add_judge(schema.judge, source.label)
    _refuse_too_many_cases(schema, roster, len(variants))
    check_frozen(roster)
    if schema.positions and not has_positions(table.game):
        message = f"{table.game.title} has no positions, since it has no `action_values`"
        raise SettingError(message, "positions")
    gate = read_gate(schema.gate, schema, source, roster, table) if schema.gate else None
    # The names of those who meet in a game of the gate, or answer its positions alone.
    gated = []
    for job in gate.first_jobs() if gate else ():
        gated.append({player.name for player in job.players})
    swept, adaptive = [], None
    tables: dict[str, Table] = {}
    seated: dict[tuple[str, str], Seated] = {}
    position_cases: dict[str, Case] = {}
    for variant in variants:
        its_roster = variant.roster(roster)
        its_table = read_table(variant.schema(schema), source) if variant.tag else table
        tables[variant.tag] = its_table
        for listed in its_roster:
            names.add(listed, source.label)
            seat = Seated(listed.spec, its_table, variant.tag)
            seated.setdefault((listed.spec.name, variant.tag), seat)
        pairings = pairings_of(its_roster) if _has_matchups(schema, roster) else []
        pairings = [(a, b) for a, b in pairings if {a.name, b.name} not in gated]
        by_seed = cases_by_seed(pairings, its_table, schema.seeds, schema.mirror, variant.tag)
        if schema.schedule == "adaptive" and pairings:
            adaptive, by_seed = Adaptive("adaptive", schema.resolution, by_seed), []
        swept.append((variant, [case for seed in by_seed for case in seed]))
        if schema.positions:
            asked = [each for each in _asked_positions(its_roster) if {each.name} not in gated]
            for each in block_cases(asked, its_table, schema.positions, variant.tag):
                position_cases.setdefault(each.name, each)
    # Seed by seed, so that a run which stops early has treated all pairings alike.
    order = {seed: index for index, seed in enumerate(schema.seeds)}
    distinct = {case.name: case for _, cases in swept for case in cases}
    cases = sorted(distinct.values(), key=lambda case: order[case.group[0].seed])
    file = EvalFile(
        source.label,
        [*position_cases.values(), *cases],
        gate,
        Sweep(roster, swept, tables, schema.positions.seed if schema.positions else None),
        schema.opt_in,
        schema.budget_usd,
        schema.seeds or [1],
        players=list(seated.values()),
        judge=schema.judge,
        estimate=schema.estimate,
        adaptive=adaptive,
        designs=_designs(schema, roster, list(seated.values())),
    )
    models = {endpoint.player for endpoint in file.endpoints()}
    for seat in file.players:  # Freezing a player must not make the file wrong.
        models |= {endpoint.player for endpoint in seat.spec.endpoints()}
        models |= {agent.player for agent in seat.spec.agents() if not agent.has_models}
    for name in schema.estimate.players if schema.estimate else ():
        if name not in models:
            raise SettingError(unknown("model", name, models), "estimate", "players", name)
    return file


def _has_matchups(schema: FileSchema, roster: list[Listed]) -> bool:
    """A gate finds its lone player an opponent."""
    return bool(schema.seeds) and not (schema.gate and len(roster) == 1)


def _designs(schema: FileSchema, roster: list[Listed], seated: list[Seated]) -> list[Design]:
    anchor = (
        named(schema.anchor, [s.spec for s in seated], "anchor").name if schema.anchor else None
    )
    resolution = schema.resolution if schema.schedule == "adaptive" else None
    # Opponents come first, since they are the yardstick.
    listed = [each.spec.name for each in roster if each.is_opponent]
    listed += [seat.spec.name for seat in seated]
    tables = {seat.tag: seat.table for seat in seated}.values()
    may_adapt = not (schema.gate or schema.sweep)
    designs = []
    for table in tables:
        conditions = table.conditions
        designs.append(Design(table.game_name, conditions, anchor, resolution, listed, may_adapt))
    return designs


def _asked_positions(roster: list[Listed]) -> list[PlayerSpec]:
    """Opponents are only a yardstick for games, and a person plays only by hand."""
    asked = [each.spec for each in roster if not each.is_opponent and not each.spec.is_person]
    if not asked:
        raise SettingError("`players` has no model or bot to answer them", "positions")
    return asked


def _refuse_too_many_cases(schema: FileSchema, roster: list[Listed], variants: int) -> None:
    counts = {}
    if _has_matchups(schema, roster):
        counts["seeds"] = len(pairings_of(roster)) * len(schema.seeds) * variants
    if schema.positions:
        counts["positions"] = len(roster) * (schema.positions.count // BLOCK_SIZE + 1) * variants
    for key, count in counts.items():
        if count > MAX_CASES:
            raise SettingError(f"{count:,} cases are more than the limit of {MAX_CASES:,}", key)
