"""What one job takes of one player: measured if it can be, else as stated, else assumed."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from statistics import fmean, stdev
from typing import Any

import numpy as np

from gin_eval.cassettes.calls import Call, usage_of
from gin_eval.cassettes.format import read_cassette
from gin_eval.cassettes.journal import read_journal
from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import GinEvalError
from gin_eval.common.phrases import counted
from gin_eval.evalfile.schema import CallSize
from gin_eval.evalfile.study import Study
from gin_eval.jobs.job import Job
from gin_eval.jobs.table import Workload, guess_tokens
from gin_eval.providers.endpoint import AgentEndpoint, AnyEndpoint, Endpoint
from gin_eval.providers.worst_case import most_reply_tokens
from gin_eval.results.usage import Tokens

Span = np.ndarray
"""A low, a likely and a high figure."""

_RECORDINGS_READ = 12
_LEAST_CALLS_MEASURED = 3
# Without whole jobs to measure.
_WITH_BAD_REPLIES = 1.4
_REPLY_TOKENS = (20, 400, 3000)
_SECONDS_PER_CALL = (1.0, 10.0, 40.0)
_SECONDS_PER_FLEX_CALL = (10.0, 120.0, 900.0)
# With measurements: other opponents, later moves and other days still differ.
_LEAST_SPREAD = 0.2
_LATENCY_DRIFT = (0.7, 1.0, 1.5)


@dataclass
class Measurements:
    """What is known of one player in one kind of job."""

    finished: list[list[Call]] = field(default_factory=list)
    """Its calls in each of some finished jobs."""
    begun: list[list[Call]] = field(default_factory=list)
    """The same, of unfinished ones."""
    stated: CallSize = field(default_factory=CallSize)


@dataclass(frozen=True)
class CallProfile:
    calls_per_job: Span
    tokens: list[Tokens]
    """Of one call: low, likely and high."""
    seconds_per_call: Span
    basis: str
    billed_per_call: float | None = None
    """What its measured calls cost on average, if that is known of them all."""
    is_guess: bool = False
    """Nothing tells how much it writes."""


def callees(job: Job[Any]) -> list[AnyEndpoint]:
    """Those whose calls an estimate counts: models, and agents that have none to ask."""
    return [*job.endpoints, *(agent for agent in job.agents if not agent.has_models)]


def calls_of(id: str, calls: Sequence[Call]) -> list[Call]:
    """Those of one callee. A cost that an agent reported is added to its next decision."""
    found, reported = [], 0.0
    for call in calls:
        if call.player != id:
            continue
        if call.is_receipt:
            reported += call.cost_usd or 0.0
        elif reported:
            found.append(call.model_copy(update={"cost_usd": reported + (call.cost_usd or 0.0)}))
            reported = 0.0
        else:
            found.append(call)
    return found


def gather_measurements(study: Study, store: CassetteStore) -> dict[tuple[str, str], Measurements]:
    """By the player's name and the kind of job."""
    measurements: dict[tuple[str, str], Measurements] = defaultdict(Measurements)
    seen = set()
    for file in study.files.values():
        for job in file.jobs():
            by_id = {e.id: measurements[e.player, job.kind] for e in callees(job)}
            for endpoint in callees(job) if file.estimate else ():
                by_id[endpoint.id].stated = file.estimate_of(endpoint.player)
            enough = all(len(known.finished) >= _RECORDINGS_READ for known in by_id.values())
            if not enough and job.id not in seen:
                seen.add(job.id)
                _add_calls(job, by_id, store)
    return measurements


def _add_calls(
    job: Job[Any], by_endpoint_id: dict[str, Measurements], store: CassetteStore
) -> None:
    is_finished = not job.needs_recording(store)
    calls = _recorded_calls(job, store) if is_finished else _journalled_calls(job, store)
    for id, known in by_endpoint_id.items() if calls else ():
        sample = known.finished if is_finished else known.begun
        sample.append(calls_of(id, calls))


def paid_calls(job: Job[Any], store: CassetteStore) -> Sequence[Call]:
    """Those of an unrecorded job that will not be bought again."""
    with suppress(GinEvalError):
        return _journalled_calls(job, store) or job.inherited_calls(store)
    return []


def _journalled_calls(job: Job[Any], store: CassetteStore) -> list[Call]:
    with suppress(FileNotFoundError, GinEvalError):
        return read_journal(store.journal(job.stem))[0].calls
    return []


def _recorded_calls(job: Job[Any], store: CassetteStore) -> list[Call]:
    with suppress(GinEvalError):  # Its own case reports a damaged recording.
        return read_cassette(store.cassette(job.stem)).calls
    return []


def profile_of(endpoint: AnyEndpoint, job: Job[Any], measurements: Measurements) -> CallProfile:
    if isinstance(endpoint, AgentEndpoint):
        return _of_an_agent(endpoint, job, measurements)
    if any(measurements.finished):
        return _from_recordings(job, measurements.finished)
    # A call without usage, such as one that timed out, would make the player look cheap.
    calls = [call for call in chain(*measurements.begun) if call.tokens.input]
    if len(calls) >= _LEAST_CALLS_MEASURED:
        return _from_calls(endpoint, job, calls)
    return _unmeasured(endpoint, job, measurements.stated)


def _of_an_agent(agent: AgentEndpoint, job: Job[Any], measurements: Measurements) -> CallProfile:
    """A call is one of its function. Only what it has reported tells the cost of one."""
    workload, stated = job.workload(agent), measurements.stated.seconds_per_call
    tokens = [Tokens(input=round(workload.prompt_tokens))] * 3  # All that its limits count.
    calls = list(chain(*measurements.finished, *measurements.begun))
    if not calls:
        seconds = (stated,) * 3 if stated else _SECONDS_PER_CALL
        pace = f"{stated:g}" if stated else f"{seconds[0]:g} to {seconds[2]:g}"
        basis = (
            f"Assumed, with no recording: {_assumption(workload)}, {pace} s a call. "
            "Its cost is known once it has reported some with turn.spend."
        )
        return CallProfile(_assumed_calls(workload), tokens, np.array(seconds), basis)
    if any(measurements.finished):
        lengths = _around([len(each) for each in measurements.finished])
    else:
        lengths = _assumed_calls(workload)
    each = usage_of(calls).latency_ms / len(calls) / 1000
    basis = (
        f"From {counted(len(calls), 'recorded call')} of its function: {each:.1f} s a call, and "
        f"about {lengths[1]:.0f} calls a {_whole(job)}."
    )
    return CallProfile(lengths, tokens, each * np.array(_LATENCY_DRIFT), basis, _mean_cost(calls))


def _from_recordings(job: Job[Any], games: list[list[Call]]) -> CallProfile:
    calls = list(chain(*games))
    lengths, whole = _around([len(game) for game in games]), _whole(job)
    tokens = _mean_tokens(calls)
    seconds = usage_of(calls).latency_ms / len(calls) / 1000
    return CallProfile(
        lengths,
        [tokens] * 3,
        seconds * np.array(_LATENCY_DRIFT),
        f"From {counted(len(games), f'recorded {whole}')}: {lengths[1]:.0f} calls a {whole}, "
        f"{tokens.input:,} tokens in and {tokens.output:,} out, and {seconds:.1f} s a call.",
        _mean_cost(calls),
    )


def _from_calls(endpoint: Endpoint, job: Job[Any], calls: list[Call]) -> CallProfile:
    workload = job.workload(endpoint)
    prompt = workload.prompt_tokens
    # A game's first prompts are its shortest, so they only tell how this model counts tokens.
    whole = [call for call in calls if len(call.sent) > 1]
    if whole:
        prompt *= fmean(call.tokens.input / guess_tokens(call.sent) for call in whole)
    prompt = max(prompt, _mean_tokens(calls).input)
    cached = _mean_tokens(calls).cached
    replies = _around([call.tokens.output for call in calls])
    seconds = usage_of(calls).latency_ms / len(calls) / 1000
    return CallProfile(
        _assumed_calls(workload),
        [Tokens(input=round(prompt), cached=cached, output=round(reply)) for reply in replies],
        seconds * np.array(_LATENCY_DRIFT),
        f"From {len(calls):,} calls in unfinished {_whole(job)}s: {prompt:,.0f} tokens in and "
        f"{replies[1]:,.0f} out, and {seconds:.1f} s a call. "
        f"Assumed: {_assumption(workload)}.",
        _mean_cost(calls),
    )


def _unmeasured(endpoint: Endpoint, job: Job[Any], stated: CallSize) -> CallProfile:
    workload = job.workload(endpoint)
    prompt = workload.prompt_tokens
    assumed = [_assumption(workload), f"{prompt:,.0f} tokens in"]
    given = []
    if stated.reply_tokens is None:
        replies = [min(tokens, most_reply_tokens(endpoint.config)) for tokens in _REPLY_TOKENS]
        assumed.append(f"{replies[0]} to {replies[2]:,} out")
    else:
        replies = [stated.reply_tokens] * 3
        given.append(f"{stated.reply_tokens:,} tokens out")
    if stated.seconds_per_call is None:
        seconds = _SECONDS_PER_FLEX_CALL if endpoint.config.is_flex else _SECONDS_PER_CALL
        assumed.append(f"{seconds[0]:g} to {seconds[2]:g} s a call")
    else:
        seconds = (stated.seconds_per_call,) * 3
        given.append(f"{stated.seconds_per_call:g} s a call")
    basis = f"Assumed, with no recording: {', '.join(assumed)}."
    return CallProfile(
        _assumed_calls(workload),
        [Tokens(input=round(prompt), output=reply) for reply in replies],
        np.array(seconds),
        f"As the file says: {', '.join(given)}. {basis}" if given else basis,
        is_guess=stated.reply_tokens is None,
    )


def _whole(job: Job[Any]) -> str:
    return job.unit.bundle or job.unit.noun


def _assumed_calls(workload: Workload) -> Span:
    shares = (workload.least_share, 1, _WITH_BAD_REPLIES)
    return np.array([workload.calls * share for share in shares])


def _assumption(workload: Workload) -> str:
    return workload.basis or f"{workload.calls:.0f} calls each"


def _mean_tokens(calls: list[Call]) -> Tokens:
    total = usage_of(calls).tokens
    return Tokens(**{kind: round(count / len(calls)) for kind, count in total})


def _mean_cost(calls: list[Call]) -> float | None:
    cost = usage_of(calls).cost_usd
    return None if cost is None else cost / len(calls)


def _around(sample: Sequence[int]) -> Span:
    """The mean, with two standard errors either side."""
    mean = fmean(sample)
    error = stdev(sample) / math.sqrt(len(sample)) / mean if mean and len(sample) > 2 else 0.25
    spread = min(max(2 * error, _LEAST_SPREAD), 0.9)
    return np.array([mean * (1 - spread), mean, mean * (1 + spread)])
