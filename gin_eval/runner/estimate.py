"""What the unrecorded jobs should take in calls, dollars and time. It calls nobody."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.phrases import counted
from gin_eval.jobs.job import Job, Unit
from gin_eval.providers.endpoint import AnyEndpoint, Endpoint
from gin_eval.providers.prices import tier_factor
from gin_eval.runner.account import price_of
from gin_eval.runner.profiles import (
    CallProfile,
    Measurements,
    Span,
    callees,
    calls_of,
    paid_calls,
    profile_of,
)


@dataclass
class Need:
    """Of one player."""

    units: Counter[Unit] = field(default_factory=Counter)
    calls: Span = field(default_factory=lambda: np.zeros(3))
    tokens: Span = field(default_factory=lambda: np.zeros(3))
    seconds: Span = field(default_factory=lambda: np.zeros(3))
    dollars: Span | None = field(default_factory=lambda: np.zeros(3))
    bases: dict[str, None] = field(default_factory=dict)


@dataclass(frozen=True)
class CostEstimate:
    units: Counter[Unit]
    in_flight: int
    """The most calls at once."""
    needs: dict[str, Need]
    """By player."""
    seconds: Span
    is_guess: bool
    """Of some player, nothing tells how much it writes."""

    @property
    def dollars(self) -> Span | None:
        """Of the players whose price is known."""
        priced = [need.dollars for need in self.needs.values() if need.dollars is not None]
        return sum(priced, np.zeros(3)) if priced else None

    def amount(self) -> str:
        return _amount(self.units)

    def cost(self) -> str:
        unpriced = any(need.dollars is None for need in self.needs.values())
        more = " plus an unknown amount" if unpriced and self.dollars is not None else ""
        return _dollars(self.dollars) + more

    def summary(self) -> str:
        calls = sum((need.calls for need in self.needs.values()), np.zeros(3))
        hours = _span(self.seconds / 3600, "{:,.2f}" if self.seconds[1] < 3600 else "{:,.1f}")
        parts: list[str] = []
        for unit, count in self.units.items():
            still = "" if parts else f"{'is' if count == 1 else 'are'} still "
            parts.append(f"{counted(count, unit.noun)} {still}to be {unit.verb}")
        return (
            f"{', and '.join(parts)}. "
            f"Calls: {_span(calls, '{:,.0f}')}. Cost: {self.cost()}. "
            f"Hours, with {self.in_flight} in flight: {hours}."
        )

    def details(self) -> list[str]:
        return [
            f"{player}: {_amount(need.units)}; calls {_span(need.calls, '{:,.0f}')}; "
            f"cost {_dollars(need.dollars)}.\n    {' '.join(need.bases)}"
            for player, need in self.needs.items()
        ]


def estimate(
    jobs: Sequence[Job[Any]],
    measurements: Mapping[tuple[str, str], Measurements],
    store: CassetteStore,
    concurrency: int,
) -> CostEstimate:
    profiles: dict[tuple[str, str], CallProfile] = {}
    needs: dict[str, Need] = defaultdict(Need)
    endpoints: dict[str, AnyEndpoint] = {}
    units: Counter[Unit] = Counter()
    longest_job, all_jobs = np.zeros(3), np.zeros(3)
    at_once = 1
    for job in jobs:
        units[job.unit] += job.size
        paid, job_seconds = paid_calls(job, store), np.zeros(3)
        for endpoint in callees(job):
            key, workload = (endpoint.player, job.kind), job.workload(endpoint)
            if key not in profiles:
                profiles[key] = profile_of(endpoint, job, measurements.get(key, Measurements()))
            made = len(calls_of(endpoint.id, paid))
            need = needs[endpoint.player]
            need.units[job.unit] += job.size
            job_seconds += _add_job(need, endpoint, profiles[key], made) / workload.at_once
            endpoints[endpoint.player] = endpoint
            at_once = max(at_once, workload.at_once)
        longest_job = np.maximum(longest_job, job_seconds)
        all_jobs += job_seconds
    floors = [_least_seconds(needs[player], endpoint) for player, endpoint in endpoints.items()]
    seconds = np.max([all_jobs / concurrency, longest_job, *floors], axis=0)
    is_guess = any(each.is_guess for each in profiles.values())
    return CostEstimate(units, concurrency * at_once, dict(needs), seconds, is_guess)


def _add_job(need: Need, endpoint: AnyEndpoint, profile: CallProfile, calls_made: int) -> Span:
    """Returns the seconds of all its calls together."""
    calls = np.maximum(profile.calls_per_job - calls_made, 1)
    seconds: Span = calls * profile.seconds_per_call
    need.calls += calls
    need.seconds += seconds
    need.tokens += calls * [tokens.input + tokens.output for tokens in profile.tokens]
    need.bases[profile.basis] = None
    per_call = _dollars_per_call(endpoint, profile)
    if per_call is not None and need.dollars is not None:
        need.dollars += calls * per_call
    else:
        need.dollars = None
    return seconds


def _dollars_per_call(endpoint: AnyEndpoint, profile: CallProfile) -> Span | None:
    if isinstance(endpoint, Endpoint):
        price = price_of(endpoint)
        if price is not None:
            factor = tier_factor(endpoint.config)
            return np.array([price.cost(tokens) * factor for tokens in profile.tokens])
    # Agents, and some providers, report each call's cost themselves.
    return None if profile.billed_per_call is None else np.full(3, profile.billed_per_call)


def _amount(units: Counter[Unit]) -> str:
    return " and ".join(counted(count, unit.noun) for unit, count in units.items())


def _least_seconds(need: Need, endpoint: AnyEndpoint) -> Span:
    limits = endpoint.limits
    floors = (
        60 * need.calls / (limits.requests_per_minute or math.inf),
        60 * need.tokens / (limits.tokens_per_minute or math.inf),
        need.seconds / (limits.max_in_flight or math.inf),
    )
    least: Span = np.max(floors, axis=0)
    return least


def _span(span: Span, form: str) -> str:
    low, likely, high = map(form.format, span)
    return likely if low == high else f"about {likely} ({low} to {high})"


def _dollars(span: Span | None) -> str:
    if span is None:
        return "unknown"
    return _span(span, "${:,.4f}" if 0 < span[0] < 0.01 else "${:,.2f}")
