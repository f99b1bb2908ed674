"""The top-level keys of an eval file. Players and rules are checked by their own types."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator, model_validator

from gin_eval.common.settings import SettingError, Settings, unknown
from gin_eval.games.registry import why_unplayable
from gin_eval.jobs.judge import JudgeSpec
from gin_eval.players.protocol import Name
from gin_eval.results.gate import GateSettings
from gin_eval.results.records import DEFAULT_HISTORY_LEVEL

MAX_PLAYERS = 100
MAX_SEEDS = 100_000
MAX_POSITIONS = 100_000
MAX_CASES = 200_000
MAX_SWEPT_VALUES = 20
DEFAULT_GAME = "gin_rummy"
DEFAULT_RESOLUTION = 50.0
OPTIONAL_SECTIONS = ("defaults", "rules", "prompts")
_GATE_AND_SWEEP = """\
a gate tests one setting: put `sweep` in another file. To gate a prompt, give it to a player:
  players:
    - {type: llm, name: New, llm_config: {model: gpt-5.2}, prompts: {system: new.txt}}
    - {type: llm, name: Current, llm_config: {model: gpt-5.2}}
  positions: {count: 4000}
  gate: {candidate: New, baseline: Current, evidence: positions}"""

# JSON readers keep integers exact up to here.
Seed = Annotated[int, Field(ge=0, lt=2**53)]


class SeedRange(Settings):
    start: Seed = 1
    count: int = Field(ge=1, le=MAX_SEEDS)


class PositionsSchema(Settings):
    """The same decisions for every player."""

    count: int = Field(ge=1, le=MAX_POSITIONS)
    seed: Seed = 1


class PromptChoice(Settings):
    """A built-in version, with any of its parts replaced by a file beside the eval file."""

    version: int = 1
    system: str | None = None
    turn: str | None = None
    feedback: str | None = None


def _known_history_level(level: str) -> str:
    if not re.fullmatch(r"none|full|last[1-9][0-9]{0,3}", level):
        raise ValueError(unknown("history level", level, ["none", "last3", "lastN", "full"]))
    return level


HistoryLevel = Annotated[str, AfterValidator(_known_history_level)]


class SweepSchema(Settings):
    temperature: list[Annotated[float, Field(ge=0)]] | None = None
    history_level: list[HistoryLevel] | None = None
    prompts: list[PromptChoice] | None = None

    @field_validator("*")
    @classmethod
    def _distinct(cls, values: list[Any] | None) -> list[Any] | None:
        if values is None:
            return None
        if not 1 <= len(values) <= MAX_SWEPT_VALUES or len(set(values)) < len(values):
            raise ValueError(f"list 1 to {MAX_SWEPT_VALUES} different values")
        return values


class Defaults(Settings):
    """Merged into every model player, key by key. The player's own value wins."""

    llm_config: dict[str, Any] | None = None
    harness_config: dict[str, Any] | None = None
    price: dict[str, Any] | None = None
    limits: dict[str, Any] | None = None
    revision: str | None = None
    reply_format: str | None = None
    explain: bool | None = None
    memory: str | None = None
    prompts: dict[str, Any] | None = None


class CallSize(Settings):
    reply_tokens: int | None = Field(None, ge=1, le=1_000_000)
    """In an average reply, reasoning included."""
    seconds_per_call: float | None = Field(None, gt=0, le=86_400)


class EstimateSchema(CallSize):
    """What you know of the models' calls. It changes estimates, and never a game."""

    players: dict[str, CallSize] = Field(default={})
    """By name. A player's own value wins."""

    def of(self, player: str) -> CallSize:
        own = self.players.get(player, CallSize())
        return CallSize(
            reply_tokens=own.reply_tokens or self.reply_tokens,
            seconds_per_call=own.seconds_per_call or self.seconds_per_call,
        )


class FileSchema(Settings):
    game: str = DEFAULT_GAME
    players: list[Any] | None = Field(None, min_length=1, max_length=MAX_PLAYERS)
    opponents: list[Any] | None = Field(None, min_length=1, max_length=MAX_PLAYERS)
    player0: Any = None
    player1: Any = None
    defaults: Defaults = Defaults()
    seeds: list[Seed] = Field(default=[], min_length=1, max_length=MAX_SEEDS)
    positions: PositionsSchema | None = None
    anchor: Name | None = None
    """The player whose rating is 1500."""
    schedule: Literal["all", "adaptive"] = "all"
    resolution: float = Field(DEFAULT_RESOLUTION, gt=0, le=1000)
    """In rating points. Neighbours known to be closer than this need no more games."""
    mirror: bool = True
    rules: dict[str, Any] = Field(default={})
    history_level: HistoryLevel = DEFAULT_HISTORY_LEVEL
    prompts: PromptChoice = PromptChoice()
    opt_in: bool = False
    budget_usd: float | None = Field(None, ge=0)
    estimate: EstimateSchema | None = None
    gate: GateSettings | None = None
    sweep: SweepSchema | None = None
    judge: JudgeSpec | None = None

    @model_validator(mode="before")
    @classmethod
    def _skip_empty_sections(cls, written: dict[str, Any]) -> dict[str, Any]:
        """A section whose lines are all commented out reads as null."""
        kept = dict(written)
        for section in OPTIONAL_SECTIONS:
            if section in kept and kept[section] is None:
                del kept[section]
        return kept

    @field_validator("game")
    @classmethod
    def _installed(cls, name: str) -> str:
        problem = why_unplayable(name)
        if problem:
            raise ValueError(problem)
        return name

    @field_validator("positions", mode="before")
    @classmethod
    def _a_mapping(cls, positions: Any) -> Any:
        if positions is not None and not isinstance(positions, dict):
            raise ValueError("write it as in {count: 1000}, or {count: 1000, seed: 2}")
        return positions

    @field_validator("seeds", mode="before")
    @classmethod
    def _expand_range(cls, seeds: Any) -> Any:
        if isinstance(seeds, dict):
            span = SeedRange.model_validate(seeds)
            return list(range(span.start, span.start + span.count))
        if not isinstance(seeds, list) or any(isinstance(seed, bool) for seed in seeds):
            raise ValueError("write a list such as [1, 2, 3], or {start: 1, count: 25}")
        return seeds

    @field_validator("seeds")
    @classmethod
    def _distinct(cls, seeds: list[int]) -> list[int]:
        seen = set()
        for index, seed in enumerate(seeds):
            if seed in seen:
                raise SettingError(f"duplicate seed {seed}", index)
            seen.add(seed)
        return seeds

    @model_validator(mode="after")
    def _one_form(self) -> "FileSchema":
        seats = [key for key in ("player0", "player1") if getattr(self, key) is not None]
        if self.players and seats:
            raise SettingError("use either `players`, or `player0` and `player1`", seats[0])
        if self.opponents and not self.players:
            raise SettingError("`opponents` goes with `players`", "opponents")
        if not self.players and len(seats) < 2:
            raise SettingError("list `players`, or give both `player0` and `player1`", *seats)
        return self

    @model_validator(mode="after")
    def _something_to_play(self) -> "FileSchema":
        is_quick_gate = self.gate and self.gate.evidence == "positions"  # It has its own message.
        if not self.seeds and not self.positions and not is_quick_gate:
            raise SettingError("this key is required, unless the file has `positions`", "seeds")
        return self

    @model_validator(mode="after")
    def _gate_has_its_evidence(self) -> "FileSchema":
        # Not in GateSettings, which must also read the keys that results.json writes in full.
        if self.gate is None:
            return self
        if self.gate.evidence == "games":
            if self.gate.margin_points is not None:
                message = "a gate on games takes `margin`. Or add `evidence: positions`"
                raise SettingError(message, "gate", "margin_points")
            if not self.seeds:
                message = "a gate on games needs `seeds`. Or add `evidence: positions`"
                raise SettingError(message, "gate")
        elif "margin" in self.gate.model_fields_set:
            message = "a gate on positions takes `margin_points`, in points lost a decision"
            raise SettingError(message, "gate", "margin")
        elif not self.positions:
            message = "this needs `positions` in the file, as in `positions: {count: 4000}`"
            raise SettingError(message, "gate", "evidence")
        return self

    @model_validator(mode="after")
    def _schedule_fits(self) -> "FileSchema":
        if self.anchor and not self.seeds:
            raise SettingError("ratings come from games, so this needs `seeds`", "anchor")
        if self.schedule == "all":
            if "resolution" in self.model_fields_set:
                raise SettingError("this needs `schedule: adaptive`", "resolution")
            return self
        if self.gate:
            message = "a gate chooses its own games: put `schedule: adaptive` in another file"
            raise SettingError(message, "schedule")
        if self.sweep:
            message = "a sweep needs the same games for every value, so it cannot be adaptive"
            raise SettingError(message, "schedule")
        if not self.seeds:
            raise SettingError("this needs `seeds`, the most that a matchup may use", "schedule")
        return self

    @model_validator(mode="after")
    def _gate_stands_alone(self) -> "FileSchema":
        if self.gate and self.opt_in:
            raise SettingError("a gate is never skipped, so its file cannot be `opt_in`", "gate")
        if self.gate and self.sweep:
            raise SettingError(_GATE_AND_SWEEP, "gate")
        return self
