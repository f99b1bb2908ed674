"""Links from the report to the replay viewer and the history, which lie beside it."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote, urlencode

from markupsafe import Markup

from gin_eval.common.files import write_atomically
from gin_eval.common.naming import digest
from gin_eval.results.gate import GateResult
from gin_eval.results.models import Leaderboard
from gin_eval.results.positions import PositionsResult
from gin_eval.results.records import GameRecord

VIEWER = "viewer.html"
MOST_UNFOLDED = 4
_HISTORY_MARK = re.compile(rb"<!-- history: ((?:\.\./)?history\.html) -->")


def replay_link(game: str, move: int | None = None) -> str:
    return f"{VIEWER}#game={quote(game, safe='')}" + ("" if move is None else f"&move={move}")


def board_key(of: Leaderboard | GameRecord | GateResult) -> str:
    return digest([of.game, of.conditions and of.conditions.model_dump()])


def games_link(board: Leaderboard | GateResult, **filters: str) -> str:
    """To the list of a board's games. With `show`, each opens at the first such move."""
    own = {"board": board_key(board)} if board.conditions else {}
    return f"{VIEWER}#{urlencode(own | filters, quote_via=quote)}"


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


def history_mark(run: str) -> Markup:
    """Where the link to the history goes, once there is one. It lies above a named run's report."""
    return Markup("<!-- history: {}history.html -->").format("" if run == "default" else "../")


def link_to_history(report: Path) -> None:
    """Either page may be written first, so the writers of both call this."""
    page = report.read_bytes()
    mark = _HISTORY_MARK.search(page)
    if mark and (report.parent / mark[1].decode()).is_file():
        link = b'<div><dt>Earlier versions</dt><dd><a href="%s">History</a></dd></div>' % mark[1]
        write_atomically(report, page.replace(mark[0], link))
