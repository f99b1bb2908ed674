"""What the unrecorded games should take in calls, dollars and time. It calls nobody."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gin_eval.cassettes.store import CassetteStore
from gin_eval.engine.plan import GamePlan
from gin_eval.judge.job import Review
from gin_eval.providers.endpoint import Endpoint
from gin_eval.providers.routes import route_of
from gin_eval.runner.habits import Clues, Habits, Span, habits_of, journalled_calls
from gin_eval.runner.preflight import price_of

# By provider and service tier, as a multiple of the standard price. Groq's flex is no cheaper.
_TIER_FACTORS = {
    ("openai", "flex"): 0.5,
    ("openai", "priority"): 2.0,
    ("gemini", "flex"): 0.5,
    ("gemini", "priority"): 1.8,
    ("vertex_ai", "flex"): 0.5,
    ("vertex_ai", "priority"): 1.8,
}


@dataclass
class Need:
    games: int = 0
    calls: Span = field(default_factory=lambda: np.zeros(3))
    tokens: Span = field(default_factory=lambda: np.zeros(3))
    seconds: Span = field(default_factory=lambda: np.zeros(3))
    dollars: Span | None = field(default_factory=lambda: np.zeros(3))
    bases: dict[str, None] = field(default_factory=dict)


@dataclass(frozen=True)
class Estimate:
    games: int
    games_to_judge: int
    concurrency: int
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

    def cost(self) -> str:
        unpriced = any(need.dollars is None for need in self.needs.values())
        more = " plus an unknown amount" if unpriced and self.dollars is not None else ""
        return _dollars(self.dollars) + more

    def summary(self) -> str:
        calls = sum((need.calls for need in self.needs.values()), np.zeros(3))
        hours = _span(self.seconds / 3600, "{:,.2f}" if self.seconds[1] < 3600 else "{:,.1f}")
        judged = f", and {self.games_to_judge:,} to be judged" if self.games_to_judge else ""
        return (
            f"{self.games:,} {'game is' if self.games == 1 else 'games are'} still to be "
            f"played{judged}. "
            f"Calls: {_span(calls, '{:,.0f}')}. Cost: {self.cost()}. "
            f"Hours, with {self.concurrency} games in flight: {hours}."
        )

    def details(self) -> list[str]:
        return [
            f"{player}: {need.games:,} games; calls {_span(need.calls, '{:,.0f}')}; "
            f"cost {_dollars(need.dollars)}.\n    {' '.join(need.bases)}"
            for player, need in self.needs.items()
        ]


def estimate(
    wanted: Sequence[GamePlan | Review],
    clues: Mapping[tuple[str, str], Clues],
    store: CassetteStore,
    concurrency: int,
) -> Estimate:
    habits: dict[tuple[str, str], Habits] = {}
    needs: dict[str, Need] = defaultdict(Need)
    endpoints: dict[str, Endpoint] = {}
    longest_game = np.zeros(3)
    for plan in wanted:
        journalled, game_seconds = journalled_calls(plan, store), np.zeros(3)
        for endpoint in plan.endpoints:
            key = (endpoint.player, plan.table.key)
            if key not in habits:
                habits[key] = habits_of(endpoint, plan.table, clues.get(key, Clues()))
            made = sum(call.player == endpoint.id for call in journalled)
            game_seconds += _add_game(needs[endpoint.player], endpoint, habits[key], made)
            endpoints[endpoint.player] = endpoint
        longest_game = np.maximum(longest_game, game_seconds)
    in_all = sum((need.seconds for need in needs.values()), np.zeros(3))
    floors = [_least_seconds(needs[player], endpoint) for player, endpoint in endpoints.items()]
    seconds = np.max([in_all / concurrency, longest_game, *floors], axis=0)
    reviewed = [plan.game.id for plan in wanted if isinstance(plan, Review)]
    games, is_guess = len(wanted) - len(reviewed), any(each.is_guess for each in habits.values())
    return Estimate(games, len(set(reviewed)), concurrency, dict(needs), seconds, is_guess)


def _add_game(need: Need, endpoint: Endpoint, habits: Habits, calls_made: int) -> Span:
    calls = np.maximum(habits.calls_per_game - calls_made, 1)
    seconds: Span = calls * habits.seconds_per_call
    need.games += 1
    need.calls += calls
    need.seconds += seconds
    need.tokens += calls * [tokens.input + tokens.output for tokens in habits.tokens]
    need.bases[habits.basis] = None
    per_call = _dollars_per_call(endpoint, habits)
    if per_call is not None and need.dollars is not None:
        need.dollars += calls * per_call
    else:
        need.dollars = None
    return seconds


def _dollars_per_call(endpoint: Endpoint, habits: Habits) -> Span | None:
    price, route = price_of(endpoint), route_of(endpoint.config)
    if price is None:  # Some providers report each call's cost themselves.
        return None if habits.billed_per_call is None else np.full(3, habits.billed_per_call)
    tier = (route.provider if route else "", endpoint.config.service_tier or "")
    return np.array([price.cost(tokens) * _TIER_FACTORS.get(tier, 1) for tokens in habits.tokens])


def _least_seconds(need: Need, endpoint: Endpoint) -> Span:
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
