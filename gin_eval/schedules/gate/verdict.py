"""From a gate's evidence to its verdict. No verdict is green on bad evidence."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from gin_eval.common.errors import BudgetSpentError, GinEvalError
from gin_eval.common.phrases import dollars
from gin_eval.games.metrics import Tally
from gin_eval.report.warnings import mixed_readers
from gin_eval.results.gate import GateResult, SideFigures, Verdict
from gin_eval.results.usage import Usage, total_usage
from gin_eval.results.work import Observation, date_range
from gin_eval.schedules.gate.evidence import Evidence, Line
from gin_eval.schedules.gate.steps import Baseline
from gin_eval.stats.intervals import pooled


class Ruling(NamedTuple):
    verdict: Verdict
    headline: str
    causes: Sequence[str] = ()
    next_step: str | None = None


def result_of(
    evidence: Evidence,
    stopped: GinEvalError | None,
    warnings: Sequence[str],
    baseline: Baseline,
) -> GateResult:
    """`stopped` says why the next step could not be had."""
    settings, observations = evidence.settings, evidence.candidate + evidence.baseline
    ruling = _rule(evidence, stopped, baseline)
    usage = _usage(observations)
    first, last = date_range(observations)
    lines: list[Line] = [("Cause", cause) for cause in ruling.causes]
    lines += [("Changed", line) for line in baseline.changes.lines]
    if evidence.candidate:
        facts = [evidence.amount()]
        if first:
            facts.append(dollars(usage.cost_usd))
            facts.append(f"recorded {first}" + ("" if first == last else f" to {last}"))
        lines += [*evidence.lines(), ("Evidence", ", ".join(facts))]
    if ruling.next_step:
        lines.append(("Next", ruling.next_step))
    return GateResult(
        candidate=settings.candidate,
        baseline=settings.baseline_name,
        verdict=ruling.verdict,
        evidence=settings.evidence,
        headline=ruling.headline,
        lines=lines,
        summary="\n".join([ruling.headline, *(f"{label}: {text}" for label, text in lines)]),
        warnings=[
            *warnings,
            *_changed_models(evidence),
            *mixed_readers(usage),
            *evidence.warnings(),
        ],
        game=evidence.table.game_name,
        fake=usage.fake,
        sides=_sides(evidence),
        skill_labels=evidence.skill_labels(),
        better=None if ruling.verdict == "error" else _better(evidence),
        log_likelihood_ratios=evidence.rule.ratios,
        bounds=evidence.rule.bounds,
        first_recorded=first,
        last_recorded=last,
        changed=baseline.changes.lines,
        prompt_diff=list(baseline.changes.prompt),
        baseline_commit=baseline.commit,
        conditions=evidence.table.conditions,
        baseline_conditions=evidence.baseline[0].conditions if evidence.baseline else None,
        **{"settings": settings} | evidence.figures(),
    )


def _rule(evidence: Evidence, stopped: GinEvalError | None, baseline: Baseline) -> Ruling:
    """The one ladder. Flaws come first, since they make a pass and a fail alike worthless."""
    settings = evidence.settings
    candidate, other = settings.candidate, settings.baseline_in_words
    no_verdict = f"There is no verdict on whether {candidate} is worse than {other}."
    if baseline.is_unchanged:
        return Ruling("pass", f"{candidate} is the same as {other}, so no call was needed.")
    if stopped and not isinstance(stopped, BudgetSpentError):
        return Ruling("error", no_verdict, [str(stopped)])
    flaw = too_old(evidence) or _baseline_forfeits(evidence) or _unknown_cost(evidence)
    if flaw:
        return Ruling("error", no_verdict, [flaw])
    broken = _broken_limits(evidence)
    if broken:
        advice = "Mend that, or raise the limit in the eval file."
        return Ruling("fail", f"{candidate} is over a limit that you set.", broken, advice)
    wants_better = settings.require == "better"
    if evidence.rule.decision == "pass":
        claim = f"better than {other}" if wants_better else f"not worse than {other} by the margin"
        return Ruling("pass", f"{candidate} is {claim}.")
    if evidence.rule.decision == "fail":
        claim = f"not better than {other} by the margin" if wants_better else f"worse than {other}"
        advice = "Read in the report where it goes wrong, mend that, and run the gate again."
        return Ruling("fail", f"{candidate} is {claim}.", next_step=advice)
    claim = f"{'better' if wants_better else 'worse'} than {other}"
    headline = f"The {settings.evidence} do not yet show whether {candidate} is {claim}."
    return Ruling("inconclusive", headline, (), str(stopped) if stopped else evidence.how_to_add())


def too_old(evidence: Evidence) -> str | None:
    """A bot's play cannot go out of date."""
    limit = evidence.settings.max_age_days
    if limit is None:
        return None
    oldest = min((each.times[0] for each in evidence.candidate if each.usage.calls), default=None)
    if oldest is None:
        return None
    if (datetime.now(UTC) - datetime.fromisoformat(oldest)).total_seconds() <= limit * 86_400:
        return None
    return (
        f"The candidate's recordings go back to {oldest[:10]}, which is past max_age_days "
        f"({limit:g}). Play afresh under a new --gin-run name."
    )


def _baseline_forfeits(evidence: Evidence) -> str | None:
    baseline, limit = evidence.baseline, evidence.settings.max_baseline_forfeits
    # With `on_failure: forfeit_game`, a tiny share of decisions can be most of the games.
    counts = {
        "decisions": (sum(e.given_up for e in baseline), sum(e.decisions for e in baseline)),
        "games": (sum(each.values.get("forfeited", 0) for each in baseline), len(baseline)),
    }
    for unit, (forfeited, total) in counts.items():
        if forfeited > limit * total:
            return (
                f"The baseline forfeited {forfeited / total:.1%} of its {unit}, more than "
                f"max_baseline_forfeits ({limit:.1%}), so a comparison with it says little. See "
                "its failed replies in the report, and mend its settings."
            )
    return None


def _unknown_cost(evidence: Evidence) -> str | None:
    is_limited = evidence.settings.max_cost_per_game_usd is not None
    if not is_limited or _usage(evidence.candidate).cost_usd is not None:
        return None
    return (
        "max_cost_per_game_usd cannot be checked, because the candidate's cost is unknown. "
        "Give it a `price`, and play under a new --gin-run name."
    )


def _broken_limits(evidence: Evidence) -> list[str]:
    settings, usage = evidence.settings, _usage(evidence.candidate)
    if not usage.calls:
        return []
    measured = {"max_failed_replies": usage.failed_share, "max_latency_ms": usage.mean_latency_ms}
    if settings.max_cost_per_game_usd is not None:
        games = len(evidence.candidate) / evidence.observations_a_game()
        measured["max_cost_per_game_usd"] = (usage.cost_usd or 0) / games
    broken = []
    for key, value in measured.items():
        limit = getattr(settings, key)
        if limit is not None and value > limit:
            broken.append(f"{settings.candidate} is over {key}: {value:.4g} against {limit:g}.")
    return broken


def _better(evidence: Evidence) -> str | None:
    worsening, settings = evidence.worsening(), evidence.settings
    if (evidence.rule.decision, settings.require) == ("fail", "not_worse"):
        return settings.baseline_name
    if (evidence.rule.decision, settings.require) == ("pass", "better"):
        return settings.candidate
    if worsening is None or worsening.interval is None:
        return None
    low, high = worsening.interval
    if low > 0:
        return settings.baseline_name
    return settings.candidate if high < 0 else None


def _sides(evidence: Evidence) -> dict[str, SideFigures]:
    if not evidence.candidate:
        return {}
    sides = {}
    observations = {"candidate": evidence.candidate, "baseline": evidence.baseline}
    for (side, own), score in zip(observations.items(), evidence.scores(), strict=True):
        skills = {}
        for key in evidence.skill_labels():
            total, opportunities = pooled([each.skills.get(key, Tally(0, 0)) for each in own])
            if opportunities:
                skills[key] = total / opportunities
        usage = _usage(own)
        sides[side] = SideFigures(
            score=score,
            cost_usd=usage.cost_usd,
            failed_replies=usage.failed_share,
            latency_ms=usage.mean_latency_ms,
            skills=skills,
        )
    return sides


def _changed_models(evidence: Evidence) -> list[str]:
    """A warning for each player for which the provider did not always report the same model."""
    reported: dict[str, list[str]] = {}
    for each in evidence.baseline + evidence.candidate:
        seats = [(each.player, each.usage), *([each.opponent] if each.opponent else [])]
        for name, usage in seats:
            models = reported.setdefault(name, [])
            models += [model for model in usage.reported_models if model not in models]
    warnings = []
    for name, models in reported.items():
        if len(models) > 1:
            warnings.append(f"The model reported for {name} changed: {', then '.join(models)}.")
    return warnings


def _usage(observations: Sequence[Observation]) -> Usage:
    return total_usage(each.usage for each in observations)
