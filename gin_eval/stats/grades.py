"""One player's graded decisions, summed over its games."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from gin_eval.games.metrics import Tally
from gin_eval.results.models import Grades, MetricValue, WorstMove
from gin_eval.results.records import GameRecord, SeatGrades
from gin_eval.stats.intervals import pooled
from gin_eval.stats.measures import measured

WORST_MOVES_SHOWN = 3


def player_grades(games: Sequence[tuple[GameRecord, int]]) -> Grades | None:
    """`games` are the player's, each with its seat. None if none of them was graded."""
    graded = [(record, grades) for record, seat in games if (grades := record.seats[seat].grades)]
    if not graded:
        return None
    phases = sorted({phase for _, grades in graded for phase in grades.by_phase})
    moves = [(record, move) for record, grades in graded for move in grades.worst]
    moves.sort(key=lambda found: -found[1].loss)
    return Grades(
        games=len(graded),
        loss=_loss(graded, phases),
        by_phase={phase: _loss(graded, [phase]) for phase in phases},
        worst=[
            WorstMove(id=record.id, seed=record.seed, **dict(move))
            for record, move in moves[:WORST_MOVES_SHOWN]
        ],
    )


def _loss(graded: Sequence[tuple[GameRecord, SeatGrades]], phases: Collection[str]) -> MetricValue:
    by_seed: dict[int, list[Tally]] = defaultdict(list)
    for record, grades in graded:
        by_seed[record.seed] += [t for phase, t in grades.by_phase.items() if phase in phases]
    return measured([pooled(tallies) for tallies in by_seed.values()], "mean")
