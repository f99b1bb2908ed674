"""What a reader who must choose a model is told first, and the line that sums up each section."""

from collections.abc import Sequence
from typing import NamedTuple

from gin_eval.report import wording
from gin_eval.results.models import Leaderboard, Matchup, Row, WorstMove
from gin_eval.results.positions import PositionsResult, PositionsRow
from gin_eval.results.records import total_cost


class Findings(NamedTuple):
    settled: list[Matchup]
    unsettled: list[Matchup]


class Bill(NamedTuple):
    known_usd: float
    unpriced: int
    """Players whose cost is unknown, and so is not in the sum."""


def name(row: Row) -> str:
    return wording.labelled(row.name, row.fake)


def only_bots(board: Leaderboard) -> bool:
    return all(row.is_bot for row in board.rows)


def models_first(boards: Sequence[Leaderboard]) -> list[Leaderboard]:
    return sorted(boards, key=only_bots)


def findings(board: Leaderboard) -> Findings:
    """The most useful first: those between models, from the top down."""
    place = {row.name: index for index, row in enumerate(board.rows)}
    bots = {row.name for row in board.rows if row.is_bot}

    def order(matchup: Matchup) -> tuple[int, int, int]:
        higher, lower = sorted(place[player] for player in matchup.players)
        return len(bots.intersection(matchup.players)), higher, lower

    matchups = sorted(board.matchups, key=order)
    return Findings([m for m in matchups if m.better], [m for m in matchups if not m.better])


def choice(board: Leaderboard) -> str | None:
    """The strongest model's price, and the cheapest that might be as strong."""
    models = [row for row in board.rows if row.is_model]
    if len(models) < 2 or len({row.group for row in models}) > 1:
        return None
    top, *others = models
    if top.rating == others[0].rating:
        return None
    if top.cost_per_game_usd is None:
        return f"The highest-rated model, {name(top)}, has no known price."
    lead = f"The highest-rated model, {name(top)}, costs {_price(top)}."
    beaten: set[str] = set()
    for matchup in board.matchups:
        if matchup.better == top.name:
            beaten.update(matchup.players)
    cheaper, rivals = [], []
    for row in others:
        # An unknown price is never taken for a low one.
        if row.cost_per_game_usd is None or row.cost_per_game_usd >= top.cost_per_game_usd:
            continue
        cheaper.append(row)
        if row.name not in beaten and row.rank[0] <= top.rank[1]:
            rivals.append(row)
    if rivals:
        rival = min(rivals, key=lambda row: row.cost_per_game_usd or 0)
        return f"{lead} {name(rival)} costs {_price(rival)}, and is not yet shown to be weaker."
    if not cheaper:
        return lead
    indirect = any(row.name not in beaten for row in cheaper)
    how = ", by the ratings if not head to head" if indirect else ""
    return f"{lead} Each model known to be cheaper is shown to be weaker{how}."


def _price(row: Row) -> str:
    return f"{wording.dollars(row.cost_per_game_usd)} a game"


def bill(boards: Sequence[Leaderboard | PositionsResult]) -> Bill:
    known = []
    unpriced = set()
    for board in boards:
        for row in board.rows:
            if row.cost_usd is None:
                unpriced.add(row.name)
            else:
                known.append(row.cost_usd)
    return Bill(total_cost(known) or 0.0, len(unpriced))


def failure_rate(row: Row | PositionsRow) -> float:
    return sum(row.failures.values()) / row.calls


def about_failures(callers: Sequence[Row]) -> str:
    worst = max(callers, key=failure_rate)
    if not worst.failures:
        return "No reply failed."
    share = f"{wording.percent(failure_rate(worst))} of the replies of {name(worst)} failed"
    return f"{share}." if len(callers) == 1 else f"{share}; no player has a higher share."


def about_stability(board: Leaderboard) -> str:
    seeds = board.stability.order_changing_seeds
    if seeds is None:
        return "There is only one seed."
    return "One seed can change the order." if seeds else "No one seed decides the order."


def can_be_graded(board: Leaderboard) -> bool:
    return board.conditions.set_up(board.game).grade_version is not None


def worst_moves(rows: Sequence[Row]) -> list[tuple[Row, WorstMove]]:
    """The costliest first, but a bot's after everyone else's."""
    moves = [(row, move) for row in rows if row.grades for move in row.grades.worst]
    return sorted(moves, key=lambda found: (found[0].is_bot, -found[1].loss))
