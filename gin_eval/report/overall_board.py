"""The one score over several games, as a Board."""

import textwrap
from collections.abc import Mapping

from gin_eval.common.phrases import counted, dollars
from gin_eval.report import scales, wording
from gin_eval.report.board import Board, Cell, Column, Entry, Score
from gin_eval.results.overall import Overall, OverallRow
from gin_eval.results.positions import PlayerPair, PositionsResult

SCALE = "Random moves score 0, and moves that lose nothing score 100."
METHOD = (
    "A game's score is the share of random play's loss that a player avoids, and the overall score "
    "is the mean of the games' scores. Players are compared on the positions that both answered."
)
_HEADING_WIDTH = 10


def overall_board(overall: Overall) -> Board:
    rows = overall.rows
    held = [0.0, 100.0]
    for row in rows:
        held += [row.score, *(row.interval or ())]
    board = Board(
        title="Overall",
        size=f"positions of {counted(len(overall.games), 'game')}",
        headline=overall.headline,
        leader=overall.leader,
        score_heading="Score",
        smallest_first=False,
        entries=[_entry(row) for row in rows],
        scale=scales.from_zero(held),
        columns=_columns(overall),
        remarks=[SCALE],
        notes=[METHOD],
        result=overall,
    )
    for row in rows:
        if row.given_up:
            board.remarks.append(
                f"{wording.name(row)} gave up {row.given_up:,} of {row.answered:,} decisions, "
                "which can take a score below 0."
            )
    if overall.left_out:
        names = wording.listed(overall.left_out, "and")
        board.remarks.append(f"{names} did not answer every game, and so cannot be placed here.")
    labels = {row.name: wording.name(row) for row in rows}
    for pair in overall.differences:
        (board.settled if pair.better else board.unsettled).append(_order(pair, labels))
    return board


def shows_all_of(overall: Overall | None, result: PositionsResult) -> bool:
    """True if the overall table has this set, and each of its players."""
    if overall is None or any(row.name in overall.left_out for row in result.rows):
        return False
    wanted = result.game, result.conditions, result.seed
    return any((each.game, each.conditions, each.seed) == wanted for each in overall.sets)


def _whole(score: float) -> str:
    return f"{round(score):,}"


def _entry(row: OverallRow) -> Entry:
    interval = " to ".join(map(_whole, row.interval)) if row.interval else "n/a"
    score = Score(_whole(row.score), interval, row.score, row.interval)
    return Entry(row.name, score, row.rank, row.fake, row.type)


def _columns(overall: Overall) -> list[Column]:
    columns = []
    for each in overall.sets:
        cells = [Cell(_whole(row.games[each.game]), row.games[each.game]) for row in overall.rows]
        # Two short lines let five games fit a terminal.
        words = each.title.split()
        lines = words if len(words) == 2 else textwrap.wrap(each.title, _HEADING_WIDTH)
        columns.append(Column("\n".join(map(wording.visible, lines)), cells, in_brief=True))
    if not all(row.is_bot for row in overall.rows):
        costs = [Cell(dollars(row.cost_usd), row.cost_usd) for row in overall.rows]
        columns.append(Column("Cost", costs, smallest_first=True))
    return columns


def _order(pair: PlayerPair, labels: Mapping[str, str]) -> str:
    ahead, behind = (labels[player] for player in pair.players)
    gap, interval = pair.difference, pair.interval
    if gap < 0:
        ahead, behind, gap = behind, ahead, -gap
        interval = interval and (-interval[1], -interval[0])
    evidence = f"95% interval {interval[0]:,.1f} to {interval[1]:,.1f}, " if interval else ""
    evidence += f"on {counted(pair.positions, 'position')}"
    if not gap:
        return f"{ahead} and {behind} scored the same ({evidence})."
    if pair.better:
        return f"{ahead} scores {gap:,.1f} more than {behind} ({evidence})."
    among = " among so many comparisons" if interval and interval[0] > 0 else ""
    lead = f"{ahead} scored {gap:,.1f} more than {behind}"
    return f"{lead} ({evidence}), which could be chance{among}."
