"""An eval file's `gate`: who the two sides are, and how they differ."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from gin_eval.common.errors import EvalFileError, UnfitGateError
from gin_eval.common.naming import slug
from gin_eval.common.settings import SettingError, problems
from gin_eval.evalfile.git import NothingToCompareError, Revision
from gin_eval.evalfile.roster import Listed, read_roster
from gin_eval.evalfile.schedules import named
from gin_eval.evalfile.schema import DEFAULT_GAME, FileSchema
from gin_eval.evalfile.source import Source
from gin_eval.evalfile.table import read_table
from gin_eval.evalfile.unseen import headers_of, unseen_change
from gin_eval.jobs.table import Table
from gin_eval.players.bot import BotSpec
from gin_eval.players.protocol import PlayerSpec
from gin_eval.report.changes import Changes, changes_between
from gin_eval.results.gate import GateSettings
from gin_eval.schedules.gate.schedule import Gate
from gin_eval.schedules.gate.steps import Baseline, BlockSteps, SeedSteps, Side, Steps


class GateOptions(NamedTuple):
    """What a command says of the files' gates."""

    baseline_ref: str | None = None
    baseline_run: str | None = None
    no_gate: bool = False

    def applied_to(self, values: dict[str, Any]) -> dict[str, Any]:
        gate = values.get("gate")
        if not isinstance(gate, dict):
            return values
        if self.no_gate:
            return values | {"gate": None}
        if self.baseline_run:
            gate = gate | {
                "baseline": None,
                "baseline_ref": None,
                "baseline_run": self.baseline_run,
            }
        # A gate between two players of the file, or against a run, stays one.
        has_another_baseline = gate.get("baseline") or gate.get("baseline_run")
        if self.baseline_ref and (gate.get("baseline_ref") or not has_another_baseline):
            gate = gate | {"baseline_ref": self.baseline_ref}
        return values | {"gate": gate}


def read_gate(
    settings: GateSettings,
    schema: FileSchema,
    source: Source,
    roster: Sequence[Listed],
    table: Table,
) -> Gate:
    specs = [listed.spec for listed in roster]
    candidate = named(settings.candidate, specs, "gate", "candidate")
    settings = settings.model_copy(update={"candidate": candidate.name})
    sides, baseline = [Side(candidate, table)], Baseline()
    against = settings.baseline_ref or settings.baseline_name
    if settings.baseline_ref:
        other, baseline = _at_a_revision(settings, schema, source, sides[0])
        sides += [other] if other else []
    elif settings.baseline:
        player = named(settings.baseline, specs, "gate", "baseline")
        if player is candidate:
            raise SettingError("the candidate cannot be compared with itself", "gate", "candidate")
        settings, against = settings.model_copy(update={"baseline": player.name}), player.id
        sides.append(Side(player, table))
        baseline = _in_the_file(sides[1], sides[0])
    elif not candidate.is_recorded:
        message = "this needs a model as the candidate, and on games `opponents` for it to play"
        raise SettingError(message, "gate", "baseline_run")
    if any(side.player.is_person for side in sides):
        raise SettingError("a gate cannot wait for a person to play", "gate")
    kind: Steps
    if settings.evidence == "positions" and schema.positions:
        kind = BlockSteps(table, schema.positions.seed, schema.positions.count)
    else:
        opponents = _opponents(settings, roster, sides[0])
        kind = SeedSteps(table, schema.seeds, schema.mirror, opponents)
    if "lookahead" not in settings.model_fields_set:
        settings = settings.model_copy(update={"lookahead": kind.default_lookahead})
    name = f"gate[{slug(candidate.id)}-vs-{slug(against)}]"
    return Gate(name, settings, kind, kind.for_sides(sides), baseline)


def _opponents(
    settings: GateSettings, roster: Sequence[Listed], candidate: Side
) -> list[PlayerSpec]:
    """None between two players of the file, which play each other.

    Two versions of one player do not, so that the games of each serve again as a later baseline.
    """
    if settings.baseline and not settings.baseline_ref:
        return []
    opponents = [listed.spec for listed in roster if listed.is_opponent]
    if any(player.is_person for player in opponents):
        raise SettingError("a gate cannot wait for a person to play", "gate")
    if candidate.player in opponents:
        raise SettingError("the candidate cannot be compared with itself", "gate", "candidate")
    game = candidate.table.game
    if not opponents and settings.baseline_ref and game.reference_bot in game.bots:
        return [BotSpec(type="bot", name=f"{game.reference_bot} bot", bot=game.reference_bot)]
    if not opponents:
        raise SettingError("a gate on games against an earlier state needs `opponents`", "gate")
    return opponents


def _in_the_file(baseline: Side, candidate: Side) -> Baseline:
    changes = changes_between(*baseline, *candidate)
    if changes.lines or not candidate.player.is_recorded:
        return Baseline(changes)
    if headers_of(baseline.player) != headers_of(candidate.player):
        return Baseline(Changes(["its headers"]))
    return Baseline(
        flaw=(
            f"{candidate.player.name} and {baseline.player.name} have the same behaviour, so this "
            "gate tests nothing. An edit to `defaults` or to a shared prompt reaches both. To test "
            "an edit, keep one player and write `baseline_ref: main` in place of `baseline`."
        )
    )


def _at_a_revision(
    settings: GateSettings, schema: FileSchema, source: Source, candidate: Side
) -> tuple[Side | None, Baseline]:
    """The baseline is given only if it is to be played."""
    assert settings.baseline_ref
    try:
        revision = Revision(source.path, settings.baseline_ref)
        old = _read_side(revision.file(), settings, schema, source, candidate.player)
        changes = changes_between(*old, *candidate)
        flaw = unseen_change(old.player, candidate.player, changes, revision)
    except NothingToCompareError as reason:
        return None, Baseline(is_absent=str(reason))
    except UnfitGateError as error:
        return None, Baseline(flaw=str(error))
    is_same_history = old.table.conditions.history_level == schema.history_level
    if settings.evidence == "positions" and not is_same_history:
        flaw = (
            "Each `history_level` has positions of its own, so the two cannot be asked the same "
            "ones. Gate this change on games: remove `evidence`, and give the file `seeds`."
        )
    baseline = Baseline(changes, revision.commit, not changes.lines and not flaw, flaw)
    return old if changes.lines and not flaw else None, baseline


def _read_side(
    file: Path, settings: GateSettings, today: FileSchema, source: Source, candidate: PlayerSpec
) -> Side:
    """The player and its prompts are those of `file`, and the game's rules are today's."""
    ref = settings.baseline_ref
    try:
        then = Source(file, f"{source.label} on {ref}")
        _refuse_absolute_paths(then.values)
        try:
            if then.values.get("game", DEFAULT_GAME) != source.values.get("game", DEFAULT_GAME):
                raise SettingError(f"it is for another game than {today.game}", "game")
            schema = FileSchema.model_validate(then.values | {"game": today.game, "gate": None})
            table = read_table(schema.model_copy(update={"rules": today.rules}), then)
            specs = [listed.spec for listed in read_roster(schema, table.game, then)]
        except ValidationError as error:
            raise then.error(*problems(error)) from None
        except SettingError as problem:
            raise then.error(problem) from None
    except EvalFileError as error:
        cause = str(error).replace(f"{file.parent}/", "")
        raise UnfitGateError(f"The baseline cannot be read. {cause}") from None
    own = {"name": settings.baseline_name, "frozen": False}
    wanted = [settings.baseline] if settings.baseline else [candidate.name, candidate.id]
    for name in wanted:
        for spec in sorted(specs, key=lambda spec: spec.frozen):
            if name in (spec.name, spec.id):
                return Side(spec.model_copy(update=own), table)
    raise UnfitGateError(
        f"{source.label} has no player {wanted[0]} on {ref}. If you renamed it, give it its old "
        f"`id`. Or name one of these with `baseline`: {', '.join(spec.id for spec in specs)}."
    )


def _refuse_absolute_paths(value: Any, key: str = "") -> None:
    """Such a file would be read as it is today, and an edit to it would go unseen."""
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            _refuse_absolute_paths(inner, inner_key)
    elif isinstance(value, list):
        for inner in value:
            _refuse_absolute_paths(inner, key)
    elif key in ("system", "turn", "feedback", "agent") and Path(str(value)).is_absolute():
        raise EvalFileError(f"Write `{key}` as a path from the eval file's folder.")
