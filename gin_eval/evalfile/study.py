"""A study: the tests of all the eval files that are run together."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from gin_eval.common.errors import EvalFileError
from gin_eval.common.settings import SettingError, problems, unknown
from gin_eval.engine.plan import GamePlan
from gin_eval.evalfile.cases import Case, Gate, Rival, cases_by_seed, matchups_of, read_gate
from gin_eval.evalfile.roster import Names, read_roster
from gin_eval.evalfile.schema import MAX_CASES, EstimateSchema, FileSchema
from gin_eval.evalfile.source import Source
from gin_eval.evalfile.sweep import Sweep, variants_of
from gin_eval.evalfile.table import read_table
from gin_eval.judge.job import Review, reviews_of
from gin_eval.judge.spec import JudgeSpec
from gin_eval.players.protocol import PlayerSpec
from gin_eval.providers.endpoint import Endpoint


@dataclass(frozen=True, eq=False)
class EvalFile:
    label: str
    """Its path as messages and test ids show it."""
    cases: list[Case]
    """All but the gate's."""
    gate: Gate | None
    sweep: Sweep
    opt_in: bool
    budget_usd: float | None
    seeds: list[int]
    people: list[PlayerSpec]
    rivals: list[Rival]
    judge: JudgeSpec | None
    estimate: EstimateSchema | None

    def plans(self) -> list[GamePlan]:
        gated = [case for seed in self.gate.by_seed for case in seed] if self.gate else []
        return [plan for case in self.cases + gated for plan in case.plans]

    def endpoints(self) -> list[Endpoint]:
        players = [endpoint for rival in self.rivals for endpoint in rival.spec.endpoints()]
        return [*players, self.judge.endpoint] if self.judge else players


@dataclass(frozen=True)
class Study:
    files: dict[Path, EvalFile] = field(default_factory=dict)
    errors: dict[Path, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def cases(self) -> list[Case]:
        return [case for file in self.files.values() for case in file.cases]

    def gates(self) -> list[Gate]:
        return [file.gate for file in self.files.values() if file.gate]

    def plans(self) -> list[GamePlan]:
        """Every game that the files could ask for."""
        return [plan for file in self.files.values() for plan in file.plans()]

    def recordable(self) -> list[GamePlan | Review]:
        """Those games, and every review of them that the files could ask for."""
        judged = ((plan, file.judge) for file in self.files.values() for plan in file.plans())
        return [*self.plans(), *(review for each in judged for review in reviews_of(*each))]


def load_study(labels: Mapping[Path, str]) -> Study:
    """Read eval files, given with the name to show for each. A bad one lands in `errors`."""
    study, names = Study(), Names()
    for path, label in labels.items():
        try:
            study.files[path] = _load_file(Source(path, label), names)
        except EvalFileError as error:
            study.errors[path] = str(error)
    return study


def _load_file(source: Source, names: Names) -> EvalFile:
    if not source.values.keys() & {"players", "player0", "player1", "seeds"}:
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
    if (count := len(matchups_of(roster)) * len(schema.seeds) * len(variants)) > MAX_CASES:
        raise SettingError(f"{count:,} cases are more than the limit of {MAX_CASES:,}", "seeds")
    gate = (
        read_gate(schema.gate, roster, table, schema.seeds, schema.mirror) if schema.gate else None
    )
    gated = [{player.id for player in case.players} for case in gate.by_seed[0]] if gate else []
    swept = []
    rivals: dict[tuple[str, str], Rival] = {}
    for variant in variants:
        entries = variant.roster(roster)
        for entry in entries:
            names.add(entry, source.label)
        matchups = [(a, b) for a, b in matchups_of(entries) if {a.id, b.id} not in gated]
        its_table = read_table(variant.schema(schema), source) if variant.tag else table
        by_seed = cases_by_seed(matchups, its_table, schema.seeds, schema.mirror, variant.tag)
        for _, spec in entries:
            if not spec.is_person:
                rivals.setdefault((spec.id, variant.tag), Rival(spec, its_table, variant.tag))
        swept.append((variant, [case for seed in by_seed for case in seed]))
    # Seed by seed, so that a run which stops early has treated all matchups alike.
    order = {seed: index for index, seed in enumerate(schema.seeds)}
    distinct = {case.name: case for _, cases in swept for case in cases}
    cases = sorted(distinct.values(), key=lambda case: order[case.seed])
    file = EvalFile(
        source.label,
        cases,
        gate,
        Sweep(roster, swept),
        schema.opt_in,
        schema.budget_usd,
        schema.seeds,
        people=[spec for _, spec in roster if spec.is_person],
        rivals=list(rivals.values()),
        judge=schema.judge,
        estimate=schema.estimate,
    )
    models = {endpoint.player for endpoint in file.endpoints()}
    for name in schema.estimate.players if schema.estimate else ():
        if name not in models:
            raise SettingError(unknown("model", name, models), "estimate", "players", name)
    return file
