"""A gate's settings, as an eval file gives them, and its result, as results.json does."""

from typing import Literal

from pydantic import BaseModel, Field, model_validator

from gin_eval.common.settings import RunName, SettingError, Settings
from gin_eval.results.records import Figure

Verdict = Literal["pass", "fail", "inconclusive", "error"]


class GateSettings(Settings):
    candidate: str
    baseline: str | None = None
    baseline_run: RunName | None = None
    margin: float = Field(0.10, gt=0, lt=0.5)
    alpha: float = Field(0.05, gt=0, lt=0.5)
    """The chance of passing a candidate that should fail."""
    beta: float = Field(0.05, gt=0, lt=0.5)
    """The chance of failing one that should pass."""
    require: Literal["not_worse", "better"] = "not_worse"
    lookahead: int = Field(10, ge=0, le=1000)
    max_age_days: float | None = Field(None, ge=0)
    max_baseline_forfeits: float = Field(0.01, ge=0, le=1)
    """A share of its decisions, and of its games. 1% of decisions is about a hand in eight."""
    max_failed_replies: float | None = Field(None, ge=0, le=1)
    max_cost_per_game_usd: float | None = Field(None, ge=0)
    max_latency_ms: float | None = Field(None, gt=0)

    @model_validator(mode="after")
    def _one_baseline(self) -> "GateSettings":
        if (self.baseline is None) == (self.baseline_run is None):
            raise SettingError("give either `baseline` or `baseline_run`")
        return self


class GateResult(BaseModel, frozen=True):
    candidate: str
    baseline: str
    """A player's name, or with `baseline_run` that run's name."""
    verdict: Verdict
    pairs_used: int
    summary: str
    """The verdict in words, with what to do about it."""
    warnings: list[str]
    game: str
    settings: GateSettings
    fake: bool
    score: Figure | None
    """The candidate's adjusted share; with `baseline_run`, 0.5 plus the change in it."""
    interval: tuple[Figure, Figure] | None
    log_likelihood_ratios: list[Figure]
    """After each seed that counted."""
    bounds: tuple[Figure, Figure]
    first_recorded: str | None
    last_recorded: str | None
