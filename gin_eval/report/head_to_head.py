"""The grid of who took what share of the games from whom."""

from typing import NamedTuple

from gin_eval.report import wording
from gin_eval.results.models import Leaderboard, Matchup, Row


class HeadToHead(NamedTuple):
    players: list[Row]
    opponents: list[Row]
    cells: dict[tuple[str, str], Matchup]
    """From the side of the first name. Two who did not meet have no entry."""


def head_to_head(board: Leaderboard) -> HeadToHead:
    sides = [*board.matchups, *map(wording.from_other_side, board.matchups)]
    cells = {matchup.players: matchup for matchup in sides}
    players = board.rows
    if len(cells) <= len(players) * (len(players) - 1) / 2:
        players = _challengers(board)
    met = [row for row in board.rows if any((p.name, row.name) in cells for p in players)]
    return HeadToHead(players, met, cells)


def _challengers(board: Leaderboard) -> list[Row]:
    """A few players whose rows hold every matchup, since a gauntlet's square is mostly empty."""
    chosen = {row.name for row in board.rows if row.type != "bot"}
    while left := [p for m in board.matchups if chosen.isdisjoint(m.players) for p in m.players]:
        chosen.add(max(left, key=left.count))
    return [row for row in board.rows if row.name in chosen]
