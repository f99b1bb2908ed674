"""What every output says of a whole run: its boards, its warnings and its spending."""

from gin_eval.common.phrases import counted, spending
from gin_eval.report.board import Board
from gin_eval.report.games_board import games_board
from gin_eval.report.overall_board import overall_board, shows_all_of
from gin_eval.report.positions_board import positions_board
from gin_eval.results.models import Results


def boards_of(results: Results) -> list[Board]:
    """The overall score leads. Those of bots alone come last, since they were not the question."""
    boards = [games_board(each, results) for each in results.leaderboards]
    for result in results.positions:
        board = positions_board(result, results)
        board.in_brief = not shows_all_of(results.overall, result)
        boards.append(board)
    boards.sort(key=lambda board: board.only_bots)
    return [overall_board(results.overall), *boards] if results.overall else boards


def spent(results: Results) -> str:
    run = results.run
    games = sum(board.games + board.repeated_games for board in results.leaderboards)
    by_bots = 0
    for result in results.positions:
        by_bots += sum(row.answered for row in result.rows if row.type == "bot")
    work = [
        (run.games_live, "game", "played live"),
        (run.games_replayed, "game", "replayed"),
        (games - run.games_live - run.games_replayed, "game", "between bots"),
        (run.positions_live, "answer", "asked live"),
        (run.positions_replayed, "answer", "replayed"),
        (by_bots, "answer", "by bots"),
    ]
    done = ", ".join(f"{counted(count, noun)} {how}" for count, noun, how in work if count > 0)
    amount = spending(run.new_spending_usd, run.unconfirmed_spending_usd)
    return f"This run spent {amount}{': ' if done else ''}{done}."


def has_fakes(boards: list[Board]) -> bool:
    for board in boards:
        if any(entry.fake for entry in board.entries):
            return True
    return False


def warnings(results: Results) -> list[str]:
    found = list(results.run.warnings)
    for board in results.leaderboards:
        found += board.warnings
    for gate in results.gates:
        found += gate.warnings
    return list(dict.fromkeys(found))
