"""Ranks, and what may be said of who leads. Every output lays out what is decided here.

A rank follows from the settled pairs alone, so it is right however few games there are.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from gin_eval.results.models import Leaderboard, Row
from gin_eval.results.overall import OverallRow
from gin_eval.results.positions import PlayerPair, PositionsRow

FEW_GAMES = 10
"""With fewer, a rating is little more than a guess."""
WIDEST_INTERVAL = 800
"""In rating points. A wider one allows anything from losing ten games to one to winning them."""


class Lead(NamedTuple):
    kind: Literal["first", "ahead", "level", "alone", "too_few", "unconnected"]
    """Only `first` is a settled claim."""
    player: str
    rivals: Sequence[str] = ()
    """Those that it is not shown to be better than."""

    @property
    def leader(self) -> str | None:
        return self.player if self.kind == "first" else None


def weaker_players(names: Sequence[str], pairs: Sequence[PlayerPair]) -> dict[str, list[str]]:
    """For each name, those that it is shown to be better than."""
    better_than: dict[str, list[str]] = {name: [] for name in names}
    for pair in pairs:
        if pair.better:
            better_than[pair.better] += [name for name in pair.players if name != pair.better]
    return better_than


def rank_of(name: str, better_than: Mapping[str, Sequence[str]], field: int) -> tuple[int, int]:
    """The best and the worst place that the settled pairs allow, among `field` players."""
    best = 1 + sum(name in weaker for weaker in better_than.values())
    return best, field - len(better_than[name])


def lead_of(
    rows: Sequence[Row | PositionsRow | OverallRow], *, is_level: bool, has_too_few: bool
) -> Lead:
    """`rows` are in order. `is_level` says that the first two have the same figure."""
    top, *others = rows
    for row in rows:
        if others and row.rank == (1, 1):
            return Lead("first", row.name)
    if has_too_few:
        return Lead("too_few", top.name)
    if not others:
        return Lead("alone", top.name)
    rivals = [row.name for row in others if row.name not in top.better_than]
    return Lead("level" if is_level else "ahead", top.name, rivals)


def lead_in_games(rows: Sequence[Row]) -> Lead:
    top, second = rows[:2]
    if len({row.group for row in rows}) > 1:
        return Lead("unconnected", top.name)
    is_level = top.anchored_rating == second.anchored_rating
    has_too_few = top.games < FEW_GAMES and not any(row.better_than for row in rows)
    return lead_of(rows, is_level=is_level, has_too_few=has_too_few)


def has_enough_games(row: Row) -> bool:
    return row.games >= FEW_GAMES and not row.provisional


def models_to_choose_from(board: Leaderboard) -> list[Row]:
    if len({row.group for row in board.rows}) > 1:
        return []
    return [row for row in board.rows if row.is_model and has_enough_games(row)]


def cheaper_than(top: Row, models: Sequence[Row]) -> list[Row]:
    """The cheapest first. An unknown price is never taken for a low one."""
    cheaper = []
    for row in models:
        price = row.cost_per_game_usd
        if price is not None and price < (top.cost_per_game_usd or 0):
            cheaper.append(row)
    return sorted(cheaper, key=lambda row: row.cost_per_game_usd or 0)


def best_value(models: Sequence[Row]) -> set[str]:
    """The models that no other beats or equals in both rating and price, but for exact ties."""
    priced = {}
    for row in models:
        if row.cost_per_game_usd is not None and row.anchored_rating is not None:
            priced[row.name] = (round(row.anchored_rating), row.cost_per_game_usd)
    best = set()
    for player, (rating, cost) in priced.items():
        as_good = {each for each in priced.values() if each[0] >= rating and each[1] <= cost}
        if len(as_good) == 1:
            best.add(player)
    return best
