"""The leaderboard as a fragment of HTML, for the top of pytest-html's report.

To add a section, write templates/sections/NAME.html and name it in a Board's `sections`.
"""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gin_eval.common.files import write_atomically
from gin_eval.report import charts, figures, gates, links, positions_board, scales, summary, wording
from gin_eval.report.diff import diff_lines
from gin_eval.results.models import Results
from gin_eval.results.records import GameRecord, fake_players, in_stable_order

TITLE = "gin-eval report"
START, END = "<!-- gin-eval -->", "<!-- /gin-eval -->"
# Where one machine kept its reports is no part of reproducing them.
_REPORTS_ELSEWHERE = re.compile(r" (--gin-reports=(/|\.\.)\S*|'--gin-reports=(/|\.\.|\w:)[^']*')")


def leaderboard_html(results: Results, records: Iterable[GameRecord]) -> str:
    """The fragment carries its own styles and script, and loads nothing."""
    counted = in_stable_order(records)
    page = templates().get_template("page.html")
    fragment = page.render(
        results=results,
        run=results.run,
        boards=summary.boards_of(results),
        games={record.id: record for record in counted},
        small_leads_draw={record.game for record in counted if _is_uneven_draw(record)},
        costs=_costs(results),
        replay_command=_REPORTS_ELSEWHERE.sub("", results.run.replay_command),
        recorded_with=_recorded_with(counted),
        settings=_settings(counted),
    )
    return f"{START}{fragment}{END}"


def write_new_page(path: Path, results: Results, records: Iterable[GameRecord]) -> None:
    """The leaderboard alone, with no list of pytest's cases."""
    alone = templates().get_template("standalone.html")
    page = alone.render(title=TITLE, leaderboard=Markup(leaderboard_html(results, records)))
    write_atomically(path, page.encode())
    links.link_to_history(path)


def write_page(path: Path, results: Results, records: Iterable[GameRecord]) -> None:
    """Replace the leaderboard of the page at `path`, so keeping its cases, or else write one."""
    earlier = path.read_text("utf-8", errors="replace") if path.exists() else ""
    before, _, rest = earlier.partition(START)
    _, found, after = rest.partition(END)
    if found:
        write_atomically(path, (before + leaderboard_html(results, records) + after).encode())
        links.link_to_history(path)
    else:
        write_new_page(path, results, records)


@cache
def templates() -> Environment:
    """Shared, because compiling the templates takes far longer than filling them."""
    environment = Environment(
        loader=PackageLoader("gin_eval.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_without_control_characters,
        trim_blocks=True,
        lstrip_blocks=True,
        # Folding constants takes longer than it saves in a template that is filled once.
        optimized=False,
    )
    environment.filters.update(
        thousands="{:,}".format,
        elo=wording.elo,
        held=wording.held,
        percent=wording.percent,
    )
    environment.globals.update(
        say=wording,
        figures=figures,
        gates=gates,
        positions=positions_board,
        scales=scales,
        lay_out=charts.lay_out,
        diff_lines=diff_lines,
        games_link=links.games_link,
        history_mark=links.history_mark,
        replay_link=links.replay_link,
        position_link=links.position_link,
        positions_link=links.positions_link,
        set_key=links.set_key,
        VIEWER=links.VIEWER,
    )
    return environment


def _without_control_characters(value: object) -> object:
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return wording.printable(str(value)) if is_text else value


def _is_uneven_draw(record: GameRecord) -> bool:
    return record.winner is None and not record.forfeited_by and len(set(record.scores)) > 1


def _costs(results: Results) -> list[float | None]:
    """What each part of the results cost when it was recorded, in this run or an earlier one."""
    costs = []
    for result in results.positions:
        costs += [row.cost_usd for row in result.rows]
    for board in results.leaderboards:
        costs += [row.cost_usd for row in board.rows]
        if board.judge:
            costs.append(board.judge.cost_usd)
    return costs


def _recorded_with(records: Sequence[GameRecord]) -> list[str]:
    engines = {f"{record.game} engine {record.versions.engine}" for record in records}
    prompts = {f"prompts {record.versions.prompt}" for record in records}
    litellm = {f"LiteLLM {r.versions.litellm}" for r in records if r.versions.litellm}
    return [*sorted(engines), *sorted(prompts), *sorted(litellm)]


def _settings(records: Sequence[GameRecord]) -> list[tuple[str, str]]:
    """Each player's labelled name, with its behaviour as JSON."""
    fakes = fake_players(records)
    found = set()
    for record in records:
        for name, seat in zip(record.players, record.seats, strict=True):
            found.add((name, json.dumps(seat.settings, sort_keys=True)))
    return [(wording.labelled(name, name in fakes), settings) for name, settings in sorted(found)]
