"""Matchups: the games between two players, who is better, and what it would take to know."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from gin_eval.games.metrics import Tally
from gin_eval.results.models import ChiSquare, Matchup, Status
from gin_eval.results.records import GameRecord
from gin_eval.results.usage import total_cost
from gin_eval.stats.intervals import SIGNIFICANCE, Interval
from gin_eval.stats.significance import (
    MeasuredShare,
    RawAndAdjusted,
    binomial_p_value,
    chi_square_of_even_splits,
    estimate_share,
    holm,
)

Pair = list[GameRecord]
"""The games of two players on one seed."""

# The usual rule for when the chi-square distribution is a fair approximation.
LEAST_EXPECTED_COUNT = 5

POWER = 0.8
# The cost of finding a gap grows without limit as it shrinks, so none smaller is planned for.
SMALLEST_GAP = 0.05


class SeedScores(NamedTuple):
    """All that ratings need of a matchup."""

    players: tuple[str, str]
    seeds: Sequence[int]
    tallies: NDArray[np.float64]
    """A row for each seed: the first player's summed shares, and the games."""


@dataclass(frozen=True)
class MatchupGames:
    """The games behind one `Matchup`, with exact repeats set aside."""

    players: tuple[str, str]
    pairs: list[Pair]
    repeats: list[Pair]

    @cached_property
    def evidence(self) -> RawAndAdjusted:
        """From the side of the first player."""
        name = self.players[0]
        raw, adjusted = [], []
        has_luck = False
        for pair in self.pairs:
            raw.append(Tally(sum(game.share(name) for game in pair), len(pair)))
            adjusted.append(Tally(sum(game.adjusted_share(name) for game in pair), len(pair)))
            has_luck |= any(game.luck is not None for game in pair)
        return estimate_share(raw, adjusted if has_luck else None)

    @cached_property
    def scores(self) -> SeedScores:
        seeds = [pair[0].seed for pair in self.pairs]
        return SeedScores(self.players, seeds, np.array(self.evidence.chosen.seeds))

    @property
    def between_bots(self) -> bool:
        return all(seat.is_bot for seat in self.pairs[0][0].seats)


def games_by_matchup(records: Iterable[GameRecord]) -> list[MatchupGames]:
    """In order of name, so that a matchup keeps its place and its side when results change."""
    games: dict[tuple[str, str], dict[int, Pair]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        games[min(record.players), max(record.players)][record.seed].append(record)
    played = []
    for players in sorted(games):
        pairs, repeats = without_repeats(games[players].values())
        played.append(MatchupGames(players, pairs, repeats))
    return played


def without_repeats(pairs: Iterable[Pair]) -> tuple[list[Pair], list[Pair]]:
    """The pairs that count, and those that went exactly as an earlier one did."""
    seen = set()
    distinct: list[Pair] = []
    repeats: list[Pair] = []
    for pair in pairs:
        # A game without a transcript stands under its id, so it is never taken for a repeat.
        course = tuple((game.players, game.winner, game.transcript or game.id) for game in pair)
        if course in seen:
            repeats.append(pair)
        else:
            distinct.append(pair)
        seen.add(course)
    return distinct, repeats


class Finding(NamedTuple):
    """What is known of the order of two players, with the one that is ahead first."""

    players: tuple[str, str]
    status: Status = "open"
    share: Interval | None = None
    """Of their games, where those decide."""
    rating_gap: tuple[float, float] | None = None
    """With half its interval, where their ratings decide."""
    planned_gap: float | None = None
    """From one half. `more_pairs` should show a gap of this size."""
    more_pairs: int | None = None
    more_cost_usd: float | None = None
    in_a_gate: bool = False

    def claim(self) -> dict[str, Any]:
        """As keys of a Matchup."""
        return {
            "status": self.status,
            "better": self.players[0] if self.status == "settled" else None,
            "more_pairs": self.more_pairs,
            "more_cost_usd": self.more_cost_usd,
            "in_a_gate": self.in_a_gate,
        }


def head_to_head(played: Sequence[MatchupGames], fakes: Set[str]) -> list[tuple[Matchup, Finding]]:
    # Every matchup is one more chance of a false claim, so they are corrected together.
    corrected = holm([matchup.evidence.chosen.p_value for matchup in played])
    found = []
    for matchup, p_value in zip(played, corrected, strict=True):
        finding = _conclude(matchup, p_value, len(played))
        found.append((_matchup(matchup, p_value, finding, fakes), finding))
    return found


def _matchup(
    matchup: MatchupGames, holm_p_value: float, finding: Finding, fakes: Set[str]
) -> Matchup:
    first, second = matchup.players
    raw, adjusted = matchup.evidence.raw, matchup.evidence.adjusted
    shares: Counter[float] = Counter()
    for pair in matchup.pairs:
        shares.update(game.share(first) for game in pair)
    return Matchup(
        players=matchup.players,
        fake=(first in fakes, second in fakes),
        pairs=len(matchup.pairs),
        repeated_pairs=len(matchup.repeats),
        games=shares.total(),
        wins=shares[1],
        losses=shares[0],
        draws=shares[0.5],
        score=raw.score,
        standard_error=raw.standard_error,
        p_value=raw.p_value,
        binomial_p_value=binomial_p_value(shares[1], shares[0]),
        interval=raw.interval,
        adjusted_score=adjusted.score if adjusted else None,
        adjusted_standard_error=adjusted.standard_error if adjusted else None,
        adjusted_interval=adjusted.interval if adjusted else None,
        adjusted_p_value=adjusted.p_value if adjusted else None,
        basis=matchup.evidence.basis,
        holm_p_value=holm_p_value,
        **finding.claim(),
    )


def chi_square(matchups: Sequence[Matchup]) -> ChiSquare | None:
    """Whether any matchup is uneven. None for a single one, which has its own exact tests.

    A contingency table of the matchups would depend on which player of each is named first.
    """
    splits = [(m.wins, m.losses) for m in matchups if m.wins or m.losses]
    if len(splits) < 2:
        return None
    statistic, p_value = chi_square_of_even_splits(splits)
    return ChiSquare(
        statistic=statistic,
        degrees_of_freedom=len(splits),
        p_value=p_value,
        small_expected_counts=any(sum(split) / 2 < LEAST_EXPECTED_COUNT for split in splits),
    )


def _conclude(matchup: MatchupGames, holm_p_value: float, matchup_count: int) -> Finding:
    found = matchup.evidence.chosen
    players, (low, high) = matchup.players, found.interval
    if found.score < 0.5:
        players, low, high = players[::-1], 1 - high, 1 - low
    finding = Finding(players, share=(low, high))
    if matchup.evidence.shows_a_gap(holm_p_value):
        return finding._replace(status="settled")
    if len(matchup.pairs) == 1 and matchup.repeats:  # More seeds would go the same way.
        return finding
    if low > 0.5 - SMALLEST_GAP and high < 0.5 + SMALLEST_GAP:
        return finding._replace(status="close")
    gap, more = still_needed(found, matchup_count)
    return finding._replace(planned_gap=gap, more_pairs=more, more_cost_usd=_cost_of(more, matchup))


def errors_to_settle(comparisons: int) -> float:
    """How many standard errors a true gap must span to be shown, most of the time."""
    return float(ndtri(1 - SIGNIFICANCE / comparisons / 2) + ndtri(POWER))


def two_digits(count: int) -> int:
    """Enough for a forecast."""
    return round(count, 2 - len(str(count)))


def still_needed(found: MeasuredShare, matchup_count: int) -> tuple[float, int]:
    """The gap from one half that is planned for, and the further pairs likely to show it."""
    pairs = len(found.seeds)
    # Two imagined pairs of even, independent games keep a small sample from promising too much.
    gap = max(SMALLEST_GAP, round(min(abs(found.score - 0.5), 0.5) * pairs / (pairs + 2), 2))
    squares = (found.standard_error or 0.0) ** 2 * pairs * (pairs - 1)
    variance = (squares + 2 * 0.125) / (pairs + 1)
    by_power = variance * (errors_to_settle(matchup_count) / gap) ** 2
    # Even if one player took every pair, the exact test would need this many.
    by_exact_test = math.log2(2 * matchup_count / SIGNIFICANCE)
    return gap, two_digits(max(1, math.ceil(max(by_power, by_exact_test)) - pairs))


def _cost_of(more: int, matchup: MatchupGames) -> float | None:
    """Repeats are paid for too, so they raise the price of a pair that counts."""
    costs = []
    for pair in matchup.pairs + matchup.repeats:
        for game in pair:
            costs += [seat.cost_usd for seat in game.seats]
    spent = total_cost(costs)
    return None if spent is None else spent / len(matchup.pairs) * more
