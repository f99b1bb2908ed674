"""A study: the tests of all the eval files that are run together."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import EvalFileError, RecordingError
from gin_eval.common.settings import SettingError, problems, unknown
from gin_eval.engine.job import Job
from gin_eval.engine.play import GamePlan
from gin_eval.engine.schedule import Case, Schedule
from gin_eval.engine.table import Table
from gin_eval.evalfile.adaptive import Adaptive
from gin_eval.evalfile.roster import Listed, Names, read_roster
from gin_eval.evalfile.schedules import (
    block_cases,
    cases_by_seed,
    check_frozen,
    named,
    pairings_of,
    read_gate,
    read_quick_gate,
    recorded_blocks,
    recorded_cases,
    recorded_gate,
)
from gin_eval.evalfile.schema import MAX_CASES, CallSize, EstimateSchema, FileSchema
from gin_eval.evalfile.source import Source
from gin_eval.evalfile.sweep import Sweep, variants_of
from gin_eval.evalfile.table import read_table
from gin_eval.gate.quick import QuickGate
from gin_eval.gate.schedule import Gate
from gin_eval.judge.job import Review, reviews_of
from gin_eval.judge.spec import JudgeSpec
from gin_eval.players.protocol import PlayerSpec
from gin_eval.positions.block import Block, BlockCase
from gin_eval.positions.sets import BLOCK_SIZE, has_positions
from gin_eval.providers.endpoint import Endpoint
from gin_eval.results.models import Design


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
    position_cases: list[BlockCase]
    gate: Gate | QuickGate | None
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
        schedules = [self.gate, *self.position_cases, self.adaptive, *self.cases]
        return [schedule for schedule in schedules if schedule]

    def plans(self) -> list[GamePlan]:
        """Every game that it could ask for."""
        plans = []
        for schedule in self.schedules:
            plans += [job for job in schedule.jobs() if isinstance(job, GamePlan)]
        return plans

    def reviews(self) -> dict[GamePlan, list[Review]]:
        if self.judge is None:
            return {}
        return {plan: reviews_of(plan, self.judge) for plan in self.plans()}

    def jobs(self) -> list[Job[Any]]:
        """Everything that it could ask to have recorded."""
        jobs: list[Job[Any]] = []
        for schedule in self.schedules:
            jobs += schedule.jobs()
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

    def gates(self) -> list[Gate | QuickGate]:
        return [file.gate for file in self.files.values() if file.gate]

    def prompt_names(self) -> dict[str, str]:
        """By the label of each set of a user's own prompts, the files that it was read from."""
        names: dict[str, str] = {}
        for file in sorted(self.files.values(), key=lambda file: file.label):
            for table in file.sweep.tables.values():
                if table.prompts.is_custom and table.prompts_name:
                    names.setdefault(table.prompts.label, table.prompts_name)
        return names

    def plans(self) -> list[GamePlan]:
        return [plan for file in self.files.values() for plan in file.plans()]

    def jobs(self) -> list[Job[Any]]:
        return [job for file in self.files.values() for job in file.jobs()]


def load_study(labels: Mapping[Path, str]) -> Study:
    """Read eval files, given with the name to show for each. A bad one lands in `errors`."""
    study, names = Study(), Names()
    for path, label in labels.items():
        try:
            study.files[path] = _load_file(Source(path, label), names)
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
    position_cases = []
    for case in file.position_cases:
        for block in recorded_blocks([case.block], store):
            position_cases.append(replace(case, block=block))
    if adaptive := file.adaptive:
        by_seed = [recorded_cases(cases, store) for cases in adaptive.by_seed]
        adaptive = replace(adaptive, by_seed=by_seed) if any(by_seed) else None
    return replace(
        file,
        cases=recorded_cases(file.cases, store),
        position_cases=position_cases,
        gate=file.gate and recorded_gate(file.gate, store),
        adaptive=adaptive,
    )


def _players_with_work(file: EvalFile) -> set[str]:
    names = set()
    for job in file.jobs():
        if isinstance(job, GamePlan):
            names |= {player.name for player in job.players}
        elif isinstance(job, Block):
            names.add(job.player.name)
    return names


def _load_file(source: Source, names: Names) -> EvalFile:
    if not source.is_for_gin_eval():
        raise EvalFileError(
            f"{source.label}:1: an eval file needs `players` and `seeds`. If this is another "
            "tool's file, start its name with _, or name your eval files on the command line."
        )
    try:
        return _expand(FileSchema.model_validate(source.values), source, names)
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
    gate: Gate | QuickGate | None = None
    gated_pairings, gated_players = [], set()
    if schema.gate and schema.positions and schema.gate.evidence == "positions":
        gate = read_quick_gate(schema.gate, roster, table, schema.positions)
        gated_players = {block.player.name for block in gate.steps[0]}
    elif schema.gate:
        gate = read_gate(schema.gate, roster, table, schema.seeds, schema.mirror)
        gated_pairings = [{player.name for player in case.players} for case in gate.by_seed[0]]
    swept, adaptive = [], None
    tables: dict[str, Table] = {}
    seated: dict[tuple[str, str], Seated] = {}
    position_cases: dict[str, BlockCase] = {}
    for variant in variants:
        its_roster = variant.roster(roster)
        its_table = read_table(variant.schema(schema), source) if variant.tag else table
        tables[variant.tag] = its_table
        for listed in its_roster:
            names.add(listed, source.label)
            seat = Seated(listed.spec, its_table, variant.tag)
            seated.setdefault((listed.spec.name, variant.tag), seat)
        pairings = pairings_of(its_roster) if schema.seeds else []
        pairings = [(a, b) for a, b in pairings if {a.name, b.name} not in gated_pairings]
        by_seed = cases_by_seed(pairings, its_table, schema.seeds, schema.mirror, variant.tag)
        if schema.schedule == "adaptive" and pairings:
            adaptive, by_seed = Adaptive("adaptive", schema.resolution, by_seed), []
        swept.append((variant, [case for seed in by_seed for case in seed]))
        if schema.positions:
            asked = [
                each for each in _asked_positions(its_roster) if each.name not in gated_players
            ]
            for each in block_cases(asked, its_table, schema.positions, variant.tag):
                position_cases.setdefault(each.name, each)
    # Seed by seed, so that a run which stops early has treated all pairings alike.
    order = {seed: index for index, seed in enumerate(schema.seeds)}
    distinct = {case.name: case for _, cases in swept for case in cases}
    cases = sorted(distinct.values(), key=lambda case: order[case.seed])
    file = EvalFile(
        source.label,
        cases,
        list(position_cases.values()),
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
    for name in schema.estimate.players if schema.estimate else ():
        if name not in models:
            raise SettingError(unknown("model", name, models), "estimate", "players", name)
    return file


def _designs(schema: FileSchema, roster: list[Listed], seated: list[Seated]) -> list[Design]:
    anchor = (
        named(schema.anchor, [s.spec for s in seated], "anchor").name if schema.anchor else None
    )
    resolution = schema.resolution if schema.schedule == "adaptive" else None
    # Opponents come first, since they are the yardstick.
    listed = [each.spec.name for each in roster if each.is_opponent]
    listed += [seat.spec.name for seat in seated]
    tables = {seat.tag: seat.table for seat in seated}.values()
    return [Design(t.game_name, t.conditions, anchor, resolution, listed) for t in tables]


def _asked_positions(roster: list[Listed]) -> list[PlayerSpec]:
    """Opponents are only a yardstick for games, and a person plays only by hand."""
    asked = [each.spec for each in roster if not each.is_opponent and not each.spec.is_person]
    if not asked:
        raise SettingError("`players` has no model or bot to answer them", "positions")
    return asked


def _refuse_too_many_cases(schema: FileSchema, roster: list[Listed], variants: int) -> None:
    counts = {}
    if schema.seeds:
        counts["seeds"] = len(pairings_of(roster)) * len(schema.seeds) * variants
    if schema.positions:
        counts["positions"] = len(roster) * (schema.positions.count // BLOCK_SIZE + 1) * variants
    for key, count in counts.items():
        if count > MAX_CASES:
            raise SettingError(f"{count:,} cases are more than the limit of {MAX_CASES:,}", key)
