"""Matchups: the games between two players, who is better, and what it would take to know."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from gin_eval.common.phrases import counted, dollars, labelled, percent
from gin_eval.games.metrics import Tally
from gin_eval.results.models import ChiSquare, Matchup, Status
from gin_eval.results.records import GameRecord, total_cost
from gin_eval.stats.evidence import (
    MeasuredShare,
    RawAndAdjusted,
    binomial_p_value,
    chi_square_of_even_splits,
    holm,
    weigh,
)
from gin_eval.stats.intervals import SIGNIFICANCE

Pair = list[GameRecord]
"""The games of two players on one seed."""

# The usual rule for when the chi-square distribution is a fair approximation.
LEAST_EXPECTED_COUNT = 5
TOO_FEW_MATCHUPS = "fewer than two matchups have a decisive game"

POWER = 0.8
# The cost of finding a gap grows without limit as it shrinks, so none smaller is planned for.
SMALLEST_GAP = 0.05


class Scores(NamedTuple):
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
        return weigh(raw, adjusted if has_luck else None)

    @cached_property
    def scores(self) -> Scores:
        seeds = [pair[0].seed for pair in self.pairs]
        return Scores(self.players, seeds, np.array(self.evidence.chosen.seeds))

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


def repeat_warnings(played: Sequence[MatchupGames], fakes: Set[str]) -> list[str]:
    warnings = []
    for matchup in played:
        # Bots cost nothing and are often meant to repeat themselves.
        if not matchup.repeats or matchup.between_bots:
            continue
        first, second = (labelled(name, name in fakes) for name in matchup.players)
        pairs = counted(len(matchup.pairs) + len(matchup.repeats), "pair")
        warnings.append(
            f"{first} against {second}: {len(matchup.repeats):,} of {pairs} repeated an earlier "
            "one move for move. Identical transcripts count once, though all were paid for. "
            "Raise the temperature, or choose an opponent that varies."
        )
    return warnings


def head_to_head(played: Sequence[MatchupGames], fakes: Set[str]) -> list[Matchup]:
    # Every matchup is one more chance of a false claim, so they are corrected together.
    corrected = holm([matchup.evidence.chosen.p_value for matchup in played])
    matchups = []
    for matchup, p_value in zip(played, corrected, strict=True):
        matchups.append(_matchup(matchup, p_value, len(played), fakes))
    return matchups


def _matchup(
    matchup: MatchupGames, holm_p_value: float, matchup_count: int, fakes: Set[str]
) -> Matchup:
    first, second = matchup.players
    raw, adjusted = matchup.evidence.raw, matchup.evidence.adjusted
    shares = Counter(game.share(first) for pair in matchup.pairs for game in pair)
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
        **_conclude(matchup, holm_p_value, matchup_count, fakes)._asdict(),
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


class Finding(NamedTuple):
    sentence: str
    status: Status = "open"
    better: str | None = None
    more_pairs: int | None = None
    more_cost_usd: float | None = None


def _conclude(
    matchup: MatchupGames, holm_p_value: float, matchup_count: int, fakes: Set[str]
) -> Finding:
    found = matchup.evidence.chosen
    players, (low, high) = matchup.players, found.interval
    if found.score < 0.5:
        players, low, high = players[::-1], 1 - high, 1 - low
    leader, other = (labelled(name, name in fakes) for name in players)
    share = f"{percent(low)} to {percent(high)} of their games"
    if matchup.evidence.shows_a_gap(holm_p_value):
        sentence = f"{leader} is better than {other}, and would take {share}."
        return Finding(sentence, "settled", players[0])
    if len(matchup.pairs) == 1 and matchup.repeats:
        return Finding(
            f"{leader} and {other} played all {len(matchup.repeats) + 1:,} pairs alike, so they "
            "count as one, and more seeds are unlikely to add evidence."
        )
    if low > 0.5 - SMALLEST_GAP and high < 0.5 + SMALLEST_GAP:
        return Finding(f"{leader} and {other} are close: {leader} would take {share}.", "close")
    gap, more = still_needed(found, matchup_count)
    cost = _cost_of(more, matchup)
    price = ""
    if cost is None:
        price = " (cost unknown)"
    elif cost:
        price = f" ({dollars(cost)})"
    return Finding(
        f"Too early to say whether {leader} or {other} is better: it would take about "
        f"{counted(more, 'more pair')}{price} if the true split is "
        f"{50 + 100 * gap:.0f} to {50 - 100 * gap:.0f}. Add them with `schedule: adaptive`.",
        more_pairs=more,
        more_cost_usd=cost,
    )


def still_needed(found: MeasuredShare, matchup_count: int) -> tuple[float, int]:
    """The gap from one half that is planned for, and the further pairs likely to show it."""
    pairs = len(found.seeds)
    # Two imagined pairs of even, independent games keep a small sample from promising too much.
    gap = max(SMALLEST_GAP, round(min(abs(found.score - 0.5), 0.5) * pairs / (pairs + 2), 2))
    squares = (found.standard_error or 0.0) ** 2 * pairs * (pairs - 1)
    variance = (squares + 2 * 0.125) / (pairs + 1)
    level = SIGNIFICANCE / matchup_count
    by_power = variance * (float(ndtri(1 - level / 2) + ndtri(POWER)) / gap) ** 2
    # Even if one player took every pair, the exact test would need this many.
    by_exact_test = math.log2(2 / level)
    more = max(1, math.ceil(max(by_power, by_exact_test)) - pairs)
    # Two significant digits, since it is only a forecast.
    return gap, round(more, 2 - len(str(more)))


def _cost_of(more: int, matchup: MatchupGames) -> float | None:
    """Repeats are paid for too, so they raise the price of a pair that counts."""
    costs = []
    for pair in matchup.pairs + matchup.repeats:
        for game in pair:
            costs += [seat.cost_usd for seat in game.seats]
    spent = total_cost(costs)
    return None if spent is None else spent / len(matchup.pairs) * more
