"""Each player's row of a leaderboard: its results, costs, metrics, grades and style."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence, Set

from gin_eval.games.metrics import Metric, Tally, Trait
from gin_eval.results.models import Grades, MetricValue, Row, WorstMove
from gin_eval.results.records import GameRecord, SeatGrades, SeatRecord
from gin_eval.results.usage import total_usage
from gin_eval.stats.intervals import measured, pooled, wilson
from gin_eval.stats.ratings import Rating

Appearances = Sequence[tuple[GameRecord, int]]
"""One player's games, each with its seat."""

WORST_MOVES_SHOWN = 3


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
    rows = []
    for name, rating in ratings.items():
        fake = name in fakes
        rows.append(
            _row(name, counted[name], played[name], metrics, traits, fake, elo[name], rating)
        )
    return rows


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
    usage = total_usage(seats)
    values = {metric.key: _measured(metric, seats_by_seed) for metric in metrics}
    return Row(
        **usage.for_a_row() | {"fake": fake},
        name=name,
        id=seats[0].id,
        type=seats[0].type,
        group=rating.group,
        rank=rating.rank,
        better_than=rating.better_than,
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
        cost_per_game_usd=None if usage.cost_usd is None else usage.cost_usd / len(seats),
        decisions=sum(seat.decisions for seat in seats),
        given_up=sum(seat.given_up for seat in seats),
        metrics=values,
        grades=player_grades(games),
        metrics_by_opponent=_by_opponent([m for m in metrics if m.by_opponent], games),
        style=style_words(traits, values),
    )


def _seats_by_seed(games: Appearances) -> list[list[SeatRecord]]:
    """Games on one seed share their luck, so an interval counts them as one observation."""
    seats = defaultdict(list)
    for record, seat in games:
        seats[record.seed].append(record.seats[seat])
    return list(seats.values())


def _by_opponent(
    metrics: Sequence[Metric], games: Appearances
) -> dict[str, dict[str, MetricValue]]:
    against = defaultdict(list)
    for record, seat in games:
        against[record.players[1 - seat]].append((record, seat))
    values: dict[str, dict[str, MetricValue]] = {metric.key: {} for metric in metrics}
    for opponent in sorted(against):
        seats_by_seed = _seats_by_seed(against[opponent])
        for metric in metrics:
            values[metric.key][opponent] = _measured(metric, seats_by_seed)
    return values


def _measured(metric: Metric, seats_by_seed: Sequence[Sequence[SeatRecord]]) -> MetricValue:
    by_seed = []
    for seats in seats_by_seed:
        tallies = []
        for seat in seats:
            if metric.key in seat.tallies:
                tallies.append(seat.tallies[metric.key])
        by_seed.append(pooled(tallies))
    return measured(by_seed, metric.kind)


def player_grades(games: Appearances) -> Grades | None:
    """None if none of the player's games was graded."""
    graded = []
    phases: set[str] = set()
    moves = []
    for record, seat in games:
        grades = record.seats[seat].grades
        if grades is None:
            continue
        graded.append((record, grades))
        phases.update(grades.by_phase)
        for move in grades.worst:
            moves.append((record, move))
    if not graded:
        return None
    moves.sort(key=lambda found: -found[1].loss)
    worst = []
    for record, move in moves[:WORST_MOVES_SHOWN]:
        worst.append(WorstMove(id=record.id, seed=record.seed, **dict(move)))
    return Grades(
        games=len(graded),
        loss=_loss(graded, phases),
        by_phase={phase: _loss(graded, [phase]) for phase in sorted(phases)},
        worst=worst,
    )


def _loss(graded: Sequence[tuple[GameRecord, SeatGrades]], phases: Collection[str]) -> MetricValue:
    by_seed: dict[int, list[Tally]] = defaultdict(list)
    for record, grades in graded:
        by_seed[record.seed] += [t for phase, t in grades.by_phase.items() if phase in phases]
    return measured([pooled(tallies) for tallies in by_seed.values()], "mean")


def style_words(traits: Sequence[Trait], values: Mapping[str, MetricValue]) -> list[str]:
    """The words for a player's style that its measurements bear out."""
    return [trait.words for trait in traits if _is_shown(trait, values[trait.metric])]


def _is_shown(trait: Trait, found: MetricValue) -> bool:
    if found.interval is None:
        return False
    low, high = found.interval
    return low > trait.threshold if trait.side == "above" else high < trait.threshold
