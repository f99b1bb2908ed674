"""What a gate says and checks whatever its evidence, be that games or positions."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from gin_eval.results.gate import GateSettings, Verdict
from gin_eval.results.positions import Answer
from gin_eval.results.records import SeatRecord, total_cost

Parts = Sequence[SeatRecord | Answer]
"""One player's part in each of some games or positions."""

Stopped = tuple[Verdict, str]
"""If a job could not be had, the best verdict that is left, and the reason."""

OVER_A_LIMIT = "Next: mend that, or raise the limit in the eval file."


def finding(settings: GateSettings, decision: Verdict, margin: str) -> str:
    other = settings.baseline or f"it was in the run {settings.baseline_run}"
    claim = {
        ("not_worse", "pass"): f"is not worse than {other} by the margin of {margin}",
        ("not_worse", "fail"): f"is worse than {other}",
        ("better", "pass"): f"is better than {other}",
        ("better", "fail"): f"is not better than {other} by the margin of {margin}",
    }[settings.require, str(decision)]
    return f"{settings.candidate} {claim}."


def after_failing(settings: GateSettings, margin: str) -> str:
    """The margin, unless `finding` has it, and what to do."""
    advice = (
        f"Next: keep {settings.baseline or 'the earlier version'}, or see in the report where "
        f"{settings.candidate} goes wrong, mend it and run the gate again."
    )
    return advice if settings.require == "better" else f"The margin is {margin}. {advice}"


def side_numbers(
    side: str, parts: Parts, score: float | None, skills: Mapping[str, float]
) -> dict[str, float]:
    """For JUnit and summary.md. A figure that is unknown is left out."""
    numbers = {"score": score, "cost_usd": total_cost(part.cost_usd for part in parts)}
    if calls := sum(part.calls for part in parts):
        numbers["failed_replies"] = sum(sum(part.failures.values()) for part in parts) / calls
        numbers["latency_ms"] = sum(part.latency_ms for part in parts) / calls
    numbers |= {f"skill_{key}": share for key, share in skills.items()}
    return {f"{side}_{key}": value for key, value in numbers.items() if value is not None}


def too_old(settings: GateSettings, dates: Sequence[str], now: datetime) -> str | None:
    """`dates` are those of the candidate's calls. A bot's play cannot go out of date."""
    limit = settings.max_age_days
    if limit is None or not dates:
        return None
    oldest = min(dates)
    if (now - datetime.fromisoformat(oldest)).total_seconds() <= limit * 86_400:
        return None
    return (
        f"The candidate's recordings go back to {oldest[:10]}, which is past max_age_days "
        f"({limit:g}). Play afresh under a new --gin-run name."
    )


def baseline_forfeits(settings: GateSettings, counts: Mapping[str, tuple[int, int]]) -> str | None:
    """`counts` gives, by a unit such as "games", how many it forfeited and out of how many."""
    for unit, (forfeited, total) in counts.items():
        if forfeited > settings.max_baseline_forfeits * total:
            return (
                f"The baseline forfeited {forfeited / total:.1%} of its {unit}, more than "
                f"max_baseline_forfeits ({settings.max_baseline_forfeits:.1%}), so a "
                "comparison with it says little. See its failed replies in the report, and "
                "mend its settings."
            )
    return None


def unknown_cost(settings: GateSettings, candidate: Parts) -> str | None:
    costs = [part.cost_usd for part in candidate]
    if settings.max_cost_per_game_usd is None or None not in costs:
        return None
    return (
        "max_cost_per_game_usd cannot be checked, because the candidate's cost is unknown. "
        "Give it a `price`, and play under a new --gin-run name."
    )


def broken_limits(settings: GateSettings, candidate: Parts, parts_a_game: float = 1) -> list[str]:
    calls = sum(part.calls for part in candidate)
    if not calls:
        return []
    cost = sum(part.cost_usd or 0 for part in candidate)
    measured = {
        "max_failed_replies": sum(sum(part.failures.values()) for part in candidate) / calls,
        "max_cost_per_game_usd": cost / len(candidate) * parts_a_game,
        "max_latency_ms": sum(part.latency_ms for part in candidate) / calls,
    }
    broken = []
    for key, value in measured.items():
        limit = getattr(settings, key)
        if limit is not None and value > limit:
            broken.append(f"{settings.candidate} is over {key}: {value:.4g} against {limit:g}.")
    return broken


def changed_model(name: str, in_this_run: Parts, in_baseline_run: Parts) -> list[str]:
    """A warning, if the provider did not always report the same model for this player."""
    now, before = _models(in_this_run), _models(in_baseline_run)
    if len({*now, *before}) < 2:
        return []
    then = f"{', '.join(before)} in the baseline run, then " if before else ""
    return [f"The model reported for {name} changed: {then}{', '.join(now) or 'none'}."]


def _models(parts: Parts) -> list[str]:
    models: set[str] = set()
    for part in parts:
        models.update(part.reported_models)
    return sorted(models)
