"""One line on how far a live run has come."""

from gin_eval.runner.board import Board


def progress_line(board: Board, games: int, seconds: float) -> str:
    """`games` includes a judge's reviews."""
    spent = board.spent
    parts = [
        f"{board.games_bought + board.reviews_bought:,}/{games:,} games",
        f"{len(board.games)} in flight",
        f"{sum(account.calls for account in board.accounts.values()):,} calls",
        "cost unknown" if spent is None else f"${spent:,.2f}",
        f"{board.retries:,} retries",
        _time_left(board, games, seconds),
    ]
    return ", ".join(parts)


def _time_left(board: Board, games: int, seconds: float) -> str:
    if board.stopping:
        return f"stopping once {board.calls_in_flight} paid calls are in"
    done = (
        board.games_bought
        + board.reviews_bought
        + sum(load.games_done for load in board.workers.values())
    )
    if done <= 0:
        return "time left unknown"
    minutes = round(seconds * max(games - done, 0) / done / 60)
    if minutes < 1:
        return "under a minute left"
    return f"about {f'{minutes // 60} h ' if minutes >= 60 else ''}{minutes % 60} min left"
