"""`sweep:` plays a file under every combination of some settings' values."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.naming import slug
from gin_eval.common.settings import SettingError
from gin_eval.evalfile.roster import Listed
from gin_eval.evalfile.schema import FileSchema, PromptChoice
from gin_eval.evalfile.table import prompts_name
from gin_eval.jobs.table import Table
from gin_eval.players.agent import AgentSpec
from gin_eval.players.model import ModelSpec
from gin_eval.results.sweeps import SweepCell
from gin_eval.schedules.schedule import Case

_OF_PLAYERS = "temperature"


@dataclass(frozen=True)
class Variant:
    """One combination of values. A file without `sweep` has one, of none."""

    values: Mapping[str, Any]
    mark: str = ""
    """Tells apart prompts whose files' names would make the same tag."""

    def label(self, setting: str) -> str:
        value = self.values[setting]
        if isinstance(value, PromptChoice):
            return prompts_name(value)
        return f"{value:g}" if setting == _OF_PLAYERS else str(value)

    @property
    def tag(self) -> str:
        """For case ids. A temperature is in its player's id already."""
        return (
            "".join(f"-{slug(self.label(setting))}" for setting in self._of_the_table) + self.mark
        )

    @property
    def _of_the_table(self) -> dict[str, Any]:
        return {setting: value for setting, value in self.values.items() if setting != _OF_PLAYERS}

    def schema(self, schema: FileSchema) -> FileSchema:
        return schema.model_copy(update=self._of_the_table)

    def roster(self, roster: Sequence[Listed]) -> list[Listed]:
        """Each temperature makes a player of its own. Opponents stay fixed, as the yardstick."""
        if _OF_PLAYERS not in self.values:
            return list(roster)
        if not any(map(_is_swept_model, roster)):
            raise SettingError("`players` has no model", "sweep", _OF_PLAYERS)
        varied = []
        for listed in roster:
            varied.append(self._at_temperature(listed) if _is_swept_model(listed) else listed)
        return varied

    def _at_temperature(self, listed: Listed) -> Listed:
        spec = listed.spec
        assert isinstance(spec, ModelSpec)
        label = self.label(_OF_PLAYERS)
        config = spec.llm_config.model_copy(update={_OF_PLAYERS: self.values[_OF_PLAYERS]})
        own = {
            "name": f"{listed.spec.name} (temperature {label})",
            "id": f"{listed.spec.id}-t{label}",
            "llm_config": config,
        }
        varied = spec.model_copy(update=own)
        vars(varied).pop("endpoint", None)  # A copy keeps what the original has cached.
        return Listed(listed.place, varied)


def variants_of(schema: FileSchema) -> list[Variant]:
    swept = {setting: values for setting, values in schema.sweep or () if values}
    variants = []
    for combination in product(*swept.values()):
        variant = Variant(dict(zip(swept, combination, strict=True)))
        if "prompts" in swept:
            names = [slug(prompts_name(choice)) for choice in swept["prompts"]]
            index = swept["prompts"].index(variant.values["prompts"])
            if names[index] in names[:index]:
                variant = replace(variant, mark=f"-{index + 1}")
        variants.append(variant)
    return variants


@dataclass(frozen=True)
class Sweep:
    roster: Sequence[Listed]
    cases: Sequence[tuple[Variant, Sequence[Case]]]
    tables: Mapping[str, Table]
    """By each variant's tag."""
    positions_seed: int | None

    def charts(self, store: CassetteStore) -> Iterator[tuple[str, list[SweepCell]]]:
        """For each setting, a line for each player and each value of the other settings."""
        for setting in self.cases[0][0].values:
            # An agent has the same line at every temperature, and its games there add up.
            cells: dict[tuple[str, str], SweepCell] = {}
            for variant, cases in self.cases:
                for cell in self._cells(setting, variant, _games_by_player(cases, store)):
                    if earlier := cells.get((cell.line, cell.value)):
                        cell = cell._replace(games={*earlier.games, *cell.games})
                    cells[cell.line, cell.value] = cell
            yield setting, list(cells.values())

    def _cells(
        self, setting: str, variant: Variant, games: Mapping[str, list[str]]
    ) -> Iterator[SweepCell]:
        for written, played in zip(self.roster, variant.roster(self.roster), strict=True):
            if self._has_a_line(written, setting):
                line, name = written.spec.name, played.spec.name
                for other in variant.values:
                    if other != setting and (other != _OF_PLAYERS or _is_swept_model(written)):
                        line += f", {other} {variant.label(other)}"
                value, conditions = variant.label(setting), self.tables[variant.tag].conditions
                yield SweepCell(
                    line, value, name, set(games[name]), conditions, self.positions_seed
                )

    def _has_a_line(self, listed: Listed, setting: str) -> bool:
        """A sweep is about its models and agents. Only in a file with none is it about the bots."""
        if isinstance(listed.spec, AgentSpec):
            return not listed.is_opponent and setting != _OF_PLAYERS
        if any(map(_is_swept_model, self.roster)):
            return _is_swept_model(listed)
        return not (listed.is_opponent or listed.spec.is_person)


def _games_by_player(cases: Sequence[Case], store: CassetteStore) -> dict[str, list[str]]:
    games: dict[str, list[str]] = defaultdict(list)
    for case in cases:
        for player in case.players:
            games[player.name] += [plan.as_recorded(store).id for plan in case.group]
    return games


def _is_swept_model(listed: Listed) -> bool:
    return isinstance(listed.spec, ModelSpec) and not listed.is_opponent
