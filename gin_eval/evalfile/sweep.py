"""`sweep:` plays a file under every combination of some settings' values."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from gin_eval.common.naming import slug
from gin_eval.common.settings import SettingError
from gin_eval.evalfile.cases import Case
from gin_eval.evalfile.roster import Entry
from gin_eval.evalfile.schema import FileSchema, PromptChoice
from gin_eval.players.model import ModelSpec
from gin_eval.results.sweeps import SweepCell

_OF_PLAYERS = "temperature"


@dataclass(frozen=True)
class Variant:
    """One combination of values. A file without `sweep` has one, of none."""

    values: Mapping[str, Any]

    def label(self, setting: str) -> str:
        value = self.values[setting]
        if isinstance(value, PromptChoice):
            return " ".join(filter(None, (value.system, value.turn, value.feedback))) or (
                f"v{value.version}"
            )
        return f"{value:g}" if setting == _OF_PLAYERS else str(value)

    @property
    def tag(self) -> str:
        """For case ids. A temperature is in its player's id already."""
        return "".join(f"-{slug(self.label(s))}" for s in self.values if s != _OF_PLAYERS)

    def schema(self, schema: FileSchema) -> FileSchema:
        return schema.model_copy(update={s: v for s, v in self.values.items() if s != _OF_PLAYERS})

    def roster(self, roster: Sequence[Entry]) -> list[Entry]:
        """Each temperature makes a player of its own. Opponents stay fixed, as the yardstick."""
        if _OF_PLAYERS not in self.values:
            return list(roster)
        if not any(map(_is_swept_model, roster)):
            raise SettingError("`players` has no model", "sweep", _OF_PLAYERS)
        return [self._warmed(entry) if _is_swept_model(entry) else entry for entry in roster]

    def _warmed(self, entry: Entry) -> Entry:
        fields = {key: getattr(entry.spec, key) for key in ModelSpec.model_fields}
        label = self.label(_OF_PLAYERS)
        config = fields["llm_config"].model_copy(update={_OF_PLAYERS: self.values[_OF_PLAYERS]})
        own = {
            "name": f"{entry.spec.name} (temperature {label})",
            "id": f"{entry.spec.id}-t{label}",
            "llm_config": config,
        }
        return Entry(entry.place, ModelSpec.model_construct(**fields | own))


def variants_of(schema: FileSchema) -> list[Variant]:
    swept = {setting: values for setting, values in schema.sweep or () if values}
    return [Variant(dict(zip(swept, values, strict=True))) for values in product(*swept.values())]


@dataclass(frozen=True)
class Sweep:
    roster: Sequence[Entry]
    cases: Sequence[tuple[Variant, Sequence[Case]]]

    def charts(self) -> Iterator[tuple[str, list[SweepCell]]]:
        """For each setting, a line for each player and each value of the other settings."""
        for setting in self.cases[0][0].values:
            yield setting, [cell for each in self.cases for cell in self._cells(setting, *each)]

    def _cells(self, setting: str, variant: Variant, cases: Sequence[Case]) -> Iterator[SweepCell]:
        games: dict[str, list[str]] = defaultdict(list)
        for case in cases:
            for player in case.players:
                games[player.name] += [plan.id for plan in case.plans]
        others = "".join(f", {s} {variant.label(s)}" for s in variant.values if s != setting)
        has_models = any(map(_is_swept_model, self.roster))
        for written, played in zip(self.roster, variant.roster(self.roster), strict=True):
            if _is_swept_model(written) or not (
                has_models or written.is_opponent or written.spec.is_person
            ):
                name = played.spec.name
                yield SweepCell(
                    written.spec.name + others, variant.label(setting), name, games[name]
                )


def _is_swept_model(entry: Entry) -> bool:
    return isinstance(entry.spec, ModelSpec) and not entry.is_opponent
