"""Each player's row of a leaderboard."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set

from gin_eval.games.metrics import Metric, Tally, Trait
from gin_eval.results.models import MetricValue, Row
from gin_eval.results.records import GameRecord, SeatRecord, Tokens
from gin_eval.stats.grades import player_grades
from gin_eval.stats.intervals import pooled, wilson
from gin_eval.stats.measures import measured
from gin_eval.stats.ratings import Rating
from gin_eval.stats.style import style_words

Appearances = Sequence[tuple[GameRecord, int]]
"""One player's games, each with its seat."""


def ranked_rows(
    records: Sequence[GameRecord],
    repeats: Sequence[GameRecord],
    metrics: Sequence[Metric],
    traits: Sequence[Trait],
    fakes: Set[str],
    elo: Mapping[str, float],
    ratings: Mapping[str, Rating],
) -> list[Row]:
    """In the order of `ratings`. `repeats` count only towards calls and what they cost."""
    counted, played = _appearances(records), _appearances([*records, *repeats])
    return [
        _row(name, counted[name], played[name], metrics, traits, name in fakes, elo[name], rating)
        for name, rating in ratings.items()
    ]


def _appearances(records: Sequence[GameRecord]) -> Mapping[str, Appearances]:
    appearances = defaultdict(list)
    for record in records:
        for seat, name in enumerate(record.players):
            appearances[name].append((record, seat))
    return appearances


def _row(
    name: str,
    games: Appearances,
    with_repeats: Appearances,
    metrics: Sequence[Metric],
    traits: Sequence[Trait],
    fake: bool,
    elo: float,
    rating: Rating,
) -> Row:
    seats = [record.seats[seat] for record, seat in with_repeats]
    seats_by_seed = _seats_by_seed(games)
    shares = Counter(record.share(name) for record, _ in games)
    win_rate = shares[1] / len(games)
    costs = [seat.cost_usd for seat in seats if seat.cost_usd is not None]
    cost = math.fsum(costs) if len(costs) == len(seats) else None
    calls = sum(seat.calls for seat in seats)
    failures: Counter[str] = Counter()
    for played in seats:
        failures.update(played.failures)
    measured = {metric.key: _measured(metric, seats_by_seed) for metric in metrics}
    return Row(
        name=name,
        id=seats[0].id,
        type=seats[0].type,
        fake=fake,
        group=rating.group,
        rank=rating.rank,
        rating=rating.value,
        rating_interval=rating.interval,
        games=len(games),
        wins=shares[1],
        losses=shares[0],
        draws=shares[0.5],
        win_rate=win_rate,
        wilson=wilson(win_rate, len(games)),
        elo=elo,
        points_per_game=sum(record.scores[seat] for record, seat in games) / len(games),
        cost_usd=cost,
        cost_per_game_usd=None if cost is None else cost / len(seats),
        calls=calls,
        tokens=Tokens(
            **{kind: sum(getattr(s.tokens, kind) for s in seats) for kind in Tokens.model_fields}
        ),
        mean_latency_ms=sum(seat.latency_ms for seat in seats) / calls if calls else None,
        decisions=sum(seat.decisions for seat in seats),
        given_up=sum(seat.given_up for seat in seats),
        failures=dict(sorted(failures.items())),
        reported_models=sorted({model for seat in seats for model in seat.reported_models}),
        metrics=measured,
        grades=player_grades(games),
        metrics_by_opponent=_by_opponent([m for m in metrics if m.by_opponent], games),
        style=style_words(traits, measured),
    )


def _seats_by_seed(games: Appearances) -> list[list[SeatRecord]]:
    seats = defaultdict(list)
    for record, seat in games:
        seats[record.seed].append(record.seats[seat])
    return list(seats.values())


def _by_opponent(
    metrics: Sequence[Metric], games: Appearances
) -> dict[str, dict[str, MetricValue]]:
    meetings = defaultdict(list)
    for record, seat in games:
        meetings[record.players[1 - seat]].append((record, seat))
    against = {opponent: _seats_by_seed(meetings[opponent]) for opponent in sorted(meetings)}
    return {
        metric.key: {opponent: _measured(metric, seats) for opponent, seats in against.items()}
        for metric in metrics
    }


def _measured(metric: Metric, seats_by_seed: Sequence[Sequence[SeatRecord]]) -> MetricValue:
    tallies: list[Tally] = [
        pooled([seat.tallies[metric.key] for seat in seats if metric.key in seat.tallies])
        for seats in seats_by_seed
    ]
    return measured(tallies, metric.kind)
