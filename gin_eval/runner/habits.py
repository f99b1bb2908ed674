"""What one game takes of one player: measured if it can be, else as stated, else assumed."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import fmean, stdev

import numpy as np

from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.format import read_cassette
from gin_eval.cassettes.journal import read_journal
from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import GinEvalError
from gin_eval.common.phrases import counted
from gin_eval.engine.plan import GamePlan, Table
from gin_eval.evalfile.schema import CallSize
from gin_eval.evalfile.study import Study
from gin_eval.judge.job import Review
from gin_eval.providers.endpoint import Endpoint
from gin_eval.results.records import Tokens
from gin_eval.runner.preflight import reply_cap
from gin_eval.runner.rehearsal import guess_tokens, rehearse

Span = np.ndarray
"""A low, a likely and a high figure."""

_RECORDINGS_READ = 12
_LEAST_CALLS_MEASURED = 3
# Without whole games. A weak player loses in far fewer moves; bad replies add calls.
_GAME_LENGTH = (0.3, 1.0, 1.4)
_REPLY_TOKENS = (20, 400, 3000)
_SECONDS_PER_CALL = (1.0, 10.0, 40.0)
_SECONDS_PER_FLEX_CALL = (10.0, 120.0, 900.0)
# With measurements: other opponents, later moves and other days still differ.
_LEAST_SPREAD = 0.2
_LATENCY_DRIFT = (0.7, 1.0, 1.5)


@dataclass
class Clues:
    """What is known of one player at one table."""

    games: list[list[Call]] = field(default_factory=list)
    """Its calls in each of some finished games."""
    begun: list[list[Call]] = field(default_factory=list)
    """The same, of unfinished ones."""
    stated: CallSize = field(default_factory=CallSize)


@dataclass(frozen=True)
class Habits:
    calls_per_game: Span
    tokens: list[Tokens]
    """Of one call: low, likely and high."""
    seconds_per_call: Span
    basis: str
    billed_per_call: float | None = None
    """What its measured calls cost on average, if that is known of them all."""
    is_guess: bool = False
    """Nothing tells how much it writes."""


def gather_clues(study: Study, store: CassetteStore) -> dict[tuple[str, str], Clues]:
    """By the player's name and the table's key."""
    clues: dict[tuple[str, str], Clues] = defaultdict(Clues)
    for file in study.files.values():
        if file.estimate:
            for table in {rival.table.key for rival in file.rivals}:
                for endpoint in file.endpoints():
                    clues[endpoint.player, table].stated = file.estimate.of(endpoint.player)
    for plan in {plan.id: plan for plan in study.recordable() if plan.endpoints}.values():
        by_id = {e.id: clues[e.player, plan.table.key] for e in plan.endpoints}
        if all(len(known.games) >= _RECORDINGS_READ for known in by_id.values()):
            continue
        finished = not plan.needs_recording(store)
        calls = _recorded_calls(plan, store) if finished else journalled_calls(plan, store)
        if calls:
            for id, known in by_id.items():
                sample = known.games if finished else known.begun
                sample.append([call for call in calls if call.player == id])
    return clues


def journalled_calls(plan: GamePlan | Review, store: CassetteStore) -> list[Call]:
    with suppress(FileNotFoundError, GinEvalError):
        return read_journal(store.journal(plan.stem))[0].calls
    return []


def _recorded_calls(plan: GamePlan | Review, store: CassetteStore) -> list[Call]:
    with suppress(GinEvalError):  # Its own case reports a damaged recording.
        return read_cassette(store.cassette(plan.stem)).calls
    return []


def habits_of(endpoint: Endpoint, table: Table, clues: Clues) -> Habits:
    if any(clues.games):
        return _from_games(clues.games)
    # A call without usage, such as one that timed out, would make the player look cheap.
    calls = [call for game in clues.begun for call in game if call.tokens.input]
    if len(calls) >= _LEAST_CALLS_MEASURED:
        return _from_calls(endpoint, table, calls)
    return _unmeasured(endpoint, table, clues.stated)


def _from_games(games: list[list[Call]]) -> Habits:
    calls = [call for game in games for call in game]
    lengths = _around([len(game) for game in games])
    tokens = _mean_tokens(calls)
    seconds = fmean(call.latency_ms for call in calls) / 1000
    return Habits(
        lengths,
        [tokens] * 3,
        seconds * np.array(_LATENCY_DRIFT),
        f"From {counted(len(games), 'recorded game')}: {lengths[1]:.0f} calls a game, "
        f"{tokens.input:,} tokens in and {tokens.output:,} out, and {seconds:.1f} s a call.",
        _mean_cost(calls),
    )


def _from_calls(endpoint: Endpoint, table: Table, calls: list[Call]) -> Habits:
    decisions, prompt = rehearse(table, endpoint)
    # A game's first prompts are its shortest, so they only tell how this model counts tokens.
    if whole := [call for call in calls if len(call.sent) > 1]:
        prompt *= fmean(call.tokens.input / guess_tokens(call.sent) for call in whole)
    prompt = max(prompt, _mean_tokens(calls).input)
    cached = _mean_tokens(calls).cached
    replies = _around([call.tokens.output for call in calls])
    seconds = fmean(call.latency_ms for call in calls) / 1000
    return Habits(
        decisions * np.array(_GAME_LENGTH),
        [Tokens(input=round(prompt), cached=cached, output=round(reply)) for reply in replies],
        seconds * np.array(_LATENCY_DRIFT),
        f"From {len(calls):,} calls in unfinished games: {prompt:,.0f} tokens in and "
        f"{replies[1]:,.0f} out, and {seconds:.1f} s a call. "
        f"Assumed: {decisions:.0f} calls a game as between bots.",
        _mean_cost(calls),
    )


def _unmeasured(endpoint: Endpoint, table: Table, stated: CallSize) -> Habits:
    decisions, prompt = rehearse(table, endpoint)
    assumed = [f"{decisions:.0f} calls a game as between bots", f"{prompt:,.0f} tokens in"]
    given = []
    if stated.reply_tokens is None:
        replies = [min(tokens, reply_cap(endpoint)) for tokens in _REPLY_TOKENS]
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
    return Habits(
        decisions * np.array(_GAME_LENGTH),
        [Tokens(input=round(prompt), output=reply) for reply in replies],
        np.array(seconds),
        f"As the file says: {', '.join(given)}. {basis}" if given else basis,
        is_guess=stated.reply_tokens is None,
    )


def _mean_tokens(calls: list[Call]) -> Tokens:
    return Tokens(
        **{k: round(fmean(getattr(c.tokens, k) for c in calls)) for k in Tokens.model_fields}
    )


def _mean_cost(calls: list[Call]) -> float | None:
    costs = [call.cost_usd for call in calls if call.cost_usd is not None]
    return fmean(costs) if len(costs) == len(calls) else None


def _around(sample: Sequence[int]) -> Span:
    """The mean, with two standard errors either side."""
    mean = fmean(sample)
    error = stdev(sample) / math.sqrt(len(sample)) / mean if mean and len(sample) > 2 else 0.25
    spread = min(max(2 * error, _LEAST_SPREAD), 0.9)
    return np.array([mean * (1 - spread), mean, mean * (1 + spread)])
