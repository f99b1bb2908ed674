"""Each player's score at each value of a swept setting."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from gin_eval.results.records import GameRecord, fake_players
from gin_eval.results.sweeps import SweepCell, SweepLine, SweepPoint, SweepResult
from gin_eval.stats.intervals import score_interval


def summarise_sweep(
    setting: str, cells: Sequence[SweepCell], records: Iterable[GameRecord]
) -> SweepResult | None:
    """None if none of its games was counted."""
    by_id = {record.id: record for record in records}
    lines: dict[str, list[SweepPoint]] = defaultdict(list)
    fakes, game = set(), None
    for cell in cells:
        games = [by_id[id] for id in cell.games if id in by_id]
        if not games:
            continue
        lines[cell.line].append(_point(cell, games))
        game = games[0].game
        if cell.player in fake_players(games):
            fakes.add(cell.line)
    if game is None:
        return None
    return SweepResult(
        game=game,
        setting=setting,
        values=list(dict.fromkeys(cell.value for cell in cells)),
        lines=[SweepLine(player=n, fake=n in fakes, points=p) for n, p in lines.items()],
    )


def _point(cell: SweepCell, games: Sequence[GameRecord]) -> SweepPoint:
    by_seed = defaultdict(list)
    for game in games:
        by_seed[game.seed].append(game)
    # Seeds that went exactly alike, as at temperature 0, count once.
    by_course = {}
    for pair in by_seed.values():
        course = tuple(game.transcript or game.id for game in pair)
        by_course[course] = fmean(game.share(cell.player) for game in pair)
    scores = list(by_course.values())
    return SweepPoint(
        value=cell.value, seeds=len(scores), score=fmean(scores), interval=score_interval(scores)
    )
