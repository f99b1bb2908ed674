"""How much a leaderboard depends on its seeds, and on the seats."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from gin_eval.games.metrics import Tally
from gin_eval.results.models import SeatAdvantage, Spread, Stability
from gin_eval.stats.intervals import pairs_interval, pooled
from gin_eval.stats.meetings import Meeting
from gin_eval.stats.ratings import FITS_AT_ONCE, Array, Rating, SeedTable

TIE_DECIMALS = 7


def stability(
    meetings: Sequence[Meeting], table: SeedTable, ratings: Mapping[str, Rating]
) -> Stability:
    shares: dict[str, dict[int, list[float]]] = {name: defaultdict(list) for name in ratings}
    for meeting in meetings:
        for pair in meeting.pairs:
            for name in meeting.players:
                shares[name][pair[0].seed] += [game.share(name) for game in pair]
    return Stability(
        spread={name: _spread(by_seed) for name, by_seed in shares.items()},
        seat_advantage=_seat_advantage(meetings),
        order_changing_seeds=_order_changing_seeds(table, list(ratings)),
    )


def _spread(shares_by_seed: Mapping[int, Sequence[float]]) -> Spread:
    scores = np.array([sum(shares) / len(shares) for shares in shares_by_seed.values()])
    return Spread(
        seeds=len(scores),
        lowest=scores.min(),
        highest=scores.max(),
        # The shift makes equal scores give exactly zero.
        standard_deviation=float((scores - scores[0]).std(ddof=1)) if len(scores) > 1 else None,
    )


def _seat_advantage(meetings: Sequence[Meeting]) -> SeatAdvantage | None:
    """Without the mirrored game, a seat's advantage cannot be told from its player's."""
    shares: dict[int, list[float]] = defaultdict(list)
    for meeting in meetings:
        for pair in meeting.pairs:
            if len({game.players for game in pair}) == 2:
                shares[pair[0].seed] += [game.share(game.players[0]) for game in pair]
    if not shares:
        return None
    seeds = [Tally(sum(each), len(each)) for each in shares.values()]
    total, games = pooled(seeds)
    return SeatAdvantage(seeds=len(seeds), score=total / games, interval=pairs_interval(seeds))


def _order_changing_seeds(table: SeedTable, order: Sequence[str]) -> list[int] | None:
    """Fits the ratings again without each seed. Making or breaking a tie is a change."""
    if len(table.seeds) < 2:
        return None
    places = [table.names.index(name) for name in order]
    same_group = np.diff(table.groups[places]) == 0

    def steps_down(strengths: Array) -> Array:
        steps: Array = np.sign(np.diff(strengths[:, places]).round(TIE_DECIMALS))
        return steps[:, same_group]

    won, games = table.totals
    whole = table.strengths[None]
    changed: list[bool] = []
    for start in range(0, len(table.seeds), FITS_AT_ONCE):
        rows = slice(start, start + FITS_AT_ONCE)
        without = table.fit(won - table.won[rows], games - table.games[rows], whole)
        changed += (steps_down(without) != steps_down(whole)).any(axis=1).tolist()
    return [seed for seed, changes in zip(table.seeds, changed, strict=True) if changes]
