"""Why a version's rating in the history is not the one on a run's leaderboard."""

from collections.abc import Sequence

from gin_eval.common.phrases import counted
from gin_eval.report import wording
from gin_eval.report.history.timeline import History, HistoryPoint, ModelHistory
from gin_eval.results.models import Leaderboard, Results, Row
from gin_eval.results.records import GameRecord, SeatRecord

Remarks = dict[tuple[int, int], str]
"""By the place of a model in the history, and of a version among that model's."""


def rating_remarks(history: History, results: Results, games: Sequence[GameRecord]) -> Remarks:
    remarks = {}
    for board in results.leaderboards:
        seats: dict[str, SeatRecord] = {}
        for game in games:
            if (game.game, game.conditions) == (board.game, board.conditions):
                seats.update(zip(game.players, game.seats, strict=True))
        for row in board.rows:
            place = _place_of(seats.get(row.name), board, results.run.name, history)
            if place is None or row.anchored_rating is None:
                continue
            model = history.models[place[0]]
            point = model.points[place[1]]
            shown = wording.elo(row.anchored_rating)
            if point.rating and wording.elo(point.rating.value) != shown:
                reason = _reason(model, point, board, row, seats.get(board.anchor or ""))
                remarks[place] = f"The leaderboard rates it {shown}. {reason}"
    return remarks


def _place_of(
    seat: SeatRecord | None, board: Leaderboard, run: str, history: History
) -> tuple[int, int] | None:
    for m, model in enumerate(history.models):
        if seat and (model.game, model.conditions) == (board.game, board.conditions):
            for p, point in enumerate(model.points):
                if (point.id, point.run, point.settings) == (seat.id, run, seat.settings):
                    return m, p
    return None


def _reason(
    model: ModelHistory,
    point: HistoryPoint,
    board: Leaderboard,
    row: Row,
    anchor: SeatRecord | None,
) -> str:
    reasons = []
    if anchor and anchor.settings != {"bot": model.anchor}:
        reasons.append(
            f"There {board.anchor} stands at 1500, and here the {model.anchor} bot does."
        )
    if point.games > row.games:
        reasons.append(
            f"It counts {row.games:,} of the {counted(point.games, 'game')} that are recorded "
            "for this version."
        )
    otherwise = (
        "The history also counts recorded games that the leaderboard does not, such as earlier "
        "versions', and those move its opponents' ratings."
    )
    return " ".join(reasons) or otherwise
