"""Links from the report to the replay viewer, which lies beside it."""

import re
from collections.abc import Sequence
from urllib.parse import quote, urlencode

from markupsafe import Markup

from gin_eval.common.naming import digest
from gin_eval.results.positions import PositionsResult

VIEWER = "viewer.html"
MOST_UNFOLDED = 4


def replay_link(game: str, move: int | None = None) -> str:
    return f"{VIEWER}#game={quote(game, safe='')}" + ("" if move is None else f"&move={move}")


def player_link(player: str, show: str) -> str:
    """To the list of its games with `failures` or `mistakes`, each of which opens at the move."""
    return f"{VIEWER}#{urlencode({'player': player, 'show': show}, quote_via=quote)}"


def set_key(result: PositionsResult) -> str:
    return digest([result.game, result.conditions.model_dump(), result.seed])


def positions_link(where: str, **filters: str) -> str:
    """To a set's list. `where` is its `set_key`, or a game's name for any of its sets that fits."""
    return f"{VIEWER}#{urlencode({'set': where, **filters})}"


def position_link(where: str, position: str, player: str | None = None) -> str:
    """To one position, with that player's answer first."""
    return positions_link(where, position=position, **({"player": player} if player else {}))


def case_links(games: Sequence[str]) -> str:
    """As HTML. A gate has many games, so those fold."""
    link = Markup('<a href="{}">game&nbsp;{}</a>')
    links = " ".join(link.format(replay_link(game), n) for n, game in enumerate(games, start=1))
    if len(games) <= MOST_UNFOLDED:
        return links
    return f"<details><summary>{len(games):,}&nbsp;games</summary>{links}</details>"


def with_viewer_in(folder: str, page: str) -> str:
    """For a page that lies elsewhere. The second spelling is of pytest-html's rows, in JSON."""
    before_link = rf'(href=(?:"|\\&#34;))(?={re.escape(VIEWER)})'
    return re.sub(before_link, lambda found: f"{found[0]}{quote(folder)}/", page)
