"""A matchup in one sentence: who is better, or what it would take to know."""

import math
from collections.abc import Set
from typing import NamedTuple

from scipy.special import ndtri

from gin_eval.common.phrases import counted, dollars, labelled, percent
from gin_eval.stats.evidence import Estimate
from gin_eval.stats.intervals import SIGNIFICANCE
from gin_eval.stats.meetings import Meeting

POWER = 0.8
# The cost of finding a gap grows without limit as it shrinks, so none smaller is planned for.
SMALLEST_GAP = 0.05


class Verdict(NamedTuple):
    sentence: str
    better: str | None = None
    more_pairs: int | None = None
    more_cost_usd: float | None = None


def verdict(meeting: Meeting, holm_p_value: float, matchups: int, fakes: Set[str]) -> Verdict:
    found = meeting.evidence.chosen
    players, (low, high) = meeting.players, found.interval
    if found.score < 0.5:
        players, low, high = players[::-1], 1 - high, 1 - low
    leader, other = (labelled(name, name in fakes) for name in players)
    share = f"{percent(low)} to {percent(high)} of their games"
    if meeting.evidence.shows_a_gap(holm_p_value):
        return Verdict(f"{leader} is better than {other}, and would take {share}.", players[0])
    if len(meeting.pairs) == 1 and meeting.repeats:
        return Verdict(
            f"{leader} and {other} played all {len(meeting.repeats) + 1:,} pairs alike, so they "
            "count as one, and more seeds are unlikely to add evidence."
        )
    if low > 0.5 - SMALLEST_GAP and high < 0.5 + SMALLEST_GAP:
        return Verdict(f"{leader} and {other} are close: {leader} would take {share}.")
    gap, more = still_needed(found, matchups)
    cost = _cost_of(more, meeting)
    price = " (cost unknown)" if cost is None else f" ({dollars(cost)})" if cost else ""
    return Verdict(
        f"Too early to say whether {leader} or {other} is better: it would take about "
        f"{counted(more, 'more pair')}{price} if the true split is "
        f"{50 + 100 * gap:.0f} to {50 - 100 * gap:.0f}.",
        more_pairs=more,
        more_cost_usd=cost,
    )


def still_needed(found: Estimate, matchups: int) -> tuple[float, int]:
    """The gap from one half that is planned for, and the further pairs likely to show it."""
    pairs = len(found.seeds)
    # Two imagined pairs of even, independent games keep a small sample from promising too much.
    gap = max(SMALLEST_GAP, round(min(abs(found.score - 0.5), 0.5) * pairs / (pairs + 2), 2))
    squares = (found.standard_error or 0.0) ** 2 * pairs * (pairs - 1)
    variance = (squares + 2 * 0.125) / (pairs + 1)
    level = SIGNIFICANCE / matchups
    by_power = variance * (float(ndtri(1 - level / 2) + ndtri(POWER)) / gap) ** 2
    by_exact_test = math.log2(2 / level)
    more = max(1, math.ceil(max(by_power, by_exact_test)) - pairs)
    return gap, round(more, 2 - len(str(more)))


def _cost_of(more: int, meeting: Meeting) -> float | None:
    """Repeats are paid for too, so they raise the price of a pair that counts."""
    games = [game for pair in meeting.pairs + meeting.repeats for game in pair]
    costs = [seat.cost_usd for game in games for seat in game.seats]
    if None in costs:
        return None
    return math.fsum(filter(None, costs)) / len(meeting.pairs) * more
