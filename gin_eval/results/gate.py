"""A gate's settings, as an eval file gives them, and its result, as results.json does."""

from collections.abc import Collection
from typing import Literal

from pydantic import BaseModel, Field, model_validator

from gin_eval.common.settings import RunName, SettingError, Settings
from gin_eval.results.positions import SkillChange
from gin_eval.results.records import Conditions, Figure

Verdict = Literal["pass", "fail", "inconclusive", "error"]
Evidence = Literal["games", "positions"]


class GateSettings(Settings):
    candidate: str
    baseline: str | None = None
    baseline_run: RunName | None = None
    baseline_ref: str | None = Field(None, pattern=r"^[^\s-]\S{0,199}$")
    """A git revision. The baseline is the candidate as it is there, or else `baseline` there."""
    evidence: Evidence = "games"
    margin: float = Field(0.10, gt=0, lt=0.5)
    """With games, as a share of them."""
    margin_points: float | None = Field(None, gt=0, le=1_000_000)
    """With positions, in points lost a decision. A result fills in the game's default."""
    margin_given_up: float = Field(0.003, gt=0, lt=1)
    """With positions, the share of decisions that it may give up beyond twice the baseline's."""
    alpha: float = Field(0.05, gt=0, lt=0.5)
    """The chance of passing a candidate that should fail."""
    beta: float = Field(0.05, gt=0, lt=0.5)
    """The chance of failing one that should pass."""
    require: Literal["not_worse", "better"] = "not_worse"
    lookahead: int = Field(10, ge=0, le=1000)
    """In pairs of games, or in blocks of positions, where the default is lower."""
    max_age_days: float | None = Field(None, ge=0)
    max_baseline_forfeits: float = Field(0.01, ge=0, le=1)
    """A share of its decisions, and of its games. 1% of decisions is about a hand in eight."""
    max_failed_replies: float | None = Field(None, ge=0, le=1)
    max_cost_per_game_usd: float | None = Field(None, ge=0)
    max_latency_ms: float | None = Field(None, gt=0)

    @model_validator(mode="after")
    def _one_baseline(self) -> "GateSettings":
        if bool(self.baseline or self.baseline_ref) == bool(self.baseline_run):
            raise SettingError("give one of `baseline_ref`, `baseline` and `baseline_run`")
        return self

    @property
    def baseline_name(self) -> str:
        if self.baseline_ref:
            return f"{self.baseline or self.candidate} on {self.baseline_ref}"
        return self.baseline or self.baseline_run or ""

    @property
    def baseline_player(self) -> str:
        """The name on the baseline's answers."""
        if self.baseline_run:
            return f"{self.candidate} in the run {self.baseline_run}"
        return self.baseline_name

    @property
    def baseline_in_words(self) -> str:
        """To follow "worse than"."""
        if self.baseline:
            return self.baseline_name
        if self.baseline_ref:
            return f"it is on {self.baseline_ref}"
        return f"it was in the run {self.baseline_run}"


class WorseAnswer(BaseModel, frozen=True):
    """A position in which the candidate lost more than the baseline."""

    position: str
    phase: str
    played: str | None
    """None if the candidate gave up, and likewise `baseline_played`."""
    baseline_played: str | None
    better: str
    """The best move."""
    loss: Figure
    baseline_loss: Figure


class SideFigures(BaseModel, frozen=True):
    """The candidate or the baseline, in the work that the gate counted."""

    score: Figure | None
    """Its share of games, or the points that it loses a decision."""
    cost_usd: Figure | None
    failed_replies: Figure | None
    latency_ms: Figure | None
    skills: dict[str, Figure]


class GateResult(BaseModel, frozen=True):
    candidate: str
    baseline: str
    """A player's name, or with `baseline_run` that run's name."""
    verdict: Verdict
    evidence: Evidence = "games"
    pairs_used: int = 0
    positions_used: int = 0
    headline: str
    """The verdict in one sentence."""
    lines: list[tuple[str, str]] = []
    """What follows it, each with a label such as "Evidence" or "Next"."""
    changed: list[str] = []
    """How the candidate differs from the baseline. Empty if they are the same player."""
    baseline_commit: str | None = None
    """What `baseline_ref` stood for."""
    summary: str
    """The headline and the lines as one text."""
    warnings: list[str]
    game: str
    conditions: Conditions | None = None
    baseline_conditions: Conditions | None = None
    """Those on the baseline's work, whose prompts may be others. None until any has counted."""
    settings: GateSettings
    fake: bool
    sides: dict[str, SideFigures] = {}
    """Under `candidate` and `baseline`, once anything has counted."""
    skill_labels: dict[str, str] = {}
    """By key, for the skills in `sides`."""
    better: str | None = None
    """The side that the gate's interval shows to be better, by name. None after an `error`."""
    score: Figure | None = None
    """The candidate's adjusted share; with `baseline_run`, 0.5 plus the change in it.

    It is None with positions, as is `interval`."""
    interval: tuple[Figure, Figure] | None = None
    log_likelihood_ratios: list[Figure]
    """After each seed, or each block of positions, that counted."""
    bounds: tuple[Figure, Figure]
    first_recorded: str | None
    last_recorded: str | None
    difference: Figure | None = None
    """With positions, the candidate's loss less the baseline's, in points a decision."""
    difference_interval: tuple[Figure, Figure] | None = None
    changed_skills: list[SkillChange] = []
    """Those that are shown to differ, either way, with the clearest first."""
    worst_answers: list[WorseAnswer] = []
    """Every position in which the candidate lost more than the baseline, with the worst first."""
    prompt_diff: list[str] = []
    """The lines of `changed` that only the baseline was sent (-), or only the candidate (+)."""

    def owns(self, game: str, conditions: Conditions, players: Collection[str], count: int) -> bool:
        """Whether the `count` pairs or positions that two players share are all this gate's."""
        is_its_board = self.game == game and self.conditions in (None, conditions)
        is_between_them = set(players) == {self.candidate, self.baseline}
        return is_its_board and is_between_them and count == self.pairs_used + self.positions_used
