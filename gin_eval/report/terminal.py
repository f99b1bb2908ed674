"""A run's results for a terminal. Text reaches Rich only as Text, so none is read as markup."""

import io
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from gin_eval.report import claims, positions, summary, wording
from gin_eval.report.summary import Column, ShortTable, gated
from gin_eval.results.models import Leaderboard, Matchup, Results
from gin_eval.results.positions import PositionsResult
from gin_eval.results.run_summary import RunSummary

NARROWEST = 40
# Names wrap between words to keep the figures in one table, but only down to the first width.
# A single word is broken only past the second.
NAME_WIDTHS = (16, 24)
# The page and results.json list them all.
REASONS_SHOWN = 5
CASES_SHOWN = 3
MATCHUPS_SHOWN = 15


def leaderboard_text(
    results: Results, *, width: int, colour: bool, verbosity: int = 1, shown: Collection[str] = ()
) -> str:
    """All but the gates' verdicts. `verbosity` is pytest's; `shown` are warnings already printed.

    No line is wider than `width`, except a command, which stays whole so it can be copied.
    """
    text = io.StringIO()
    console = Console(
        file=text,
        width=max(width, NARROWEST),
        height=25,  # Without one, Rich ignores the width when TERM is dumb.
        color_system="standard" if colour else None,
        no_color=not colour,
        force_jupyter=False,
        legacy_windows=False,
    )
    run = results.run
    if run.partial:
        _say(console, summary.partial(run), "bold yellow")
        if verbosity > 0:
            _left_out(console, run)
    for warning in summary.warnings(results):
        if warning not in shown:
            _say(console, f"Warning: {warning}", "yellow")
    if verbosity > 0:
        _in_full(console, results)
    else:
        _in_brief(console, results, with_tables=verbosity == 0)
    if not (results.leaderboards or results.positions):
        _say(console, wording.NO_GAMES)
    if summary.has_fakes(results):
        _say(console, wording.FAKE_NOTE, "yellow")
    for sentence in run.revisions:
        _say(console, sentence)
    _say(console, summary.spent(results))
    if run.partial or run.continue_command:
        command = wording.visible(run.continue_command or run.whole_command)
        console.print(Text(f"To go on, run: {command}", "bold"), soft_wrap=True)
    return "\n".join(line.rstrip() for line in text.getvalue().split("\n"))


def _say(console: Console, text: str, style: str = "", indent: int = 0) -> None:
    console.print(Padding.indent(Text(wording.printable(text), style), indent))


def _in_brief(console: Console, results: Results, *, with_tables: bool) -> None:
    if with_tables:
        for table in summary.short_tables(results):
            _short_table(console, table)
    elif not results.gates:
        for table in summary.short_tables(results):
            _say(console, f"{table.names.heading}: {table.sentences[0]}")
    for sweep in results.sweeps:
        for test in sweep.tests:
            if test.better or len(sweep.tests) == 1:
                _say(console, test.summary)


def _short_table(console: Console, table: ShortTable) -> None:
    """The title heads the column of names, unless it would push a figure off the line."""
    names, figures = table.names, table.figures
    if _width(names) + 2 + sum(_width(column) + 1 for column in figures) > console.width:
        _say(console, names.heading, "bold")
        names = names._replace(heading="")
    _tables(console, names._replace(cells=[f"  {name}" for name in names.cells]), *figures)
    for sentence in table.sentences:
        _say(console, sentence, indent=2)


def _in_full(console: Console, results: Results) -> None:
    for board in results.leaderboards:
        _standings(console, board, results.run)
        _matchups(console, board, gated(results.gates, board.game, "games"))
        _grades(console, board)
        _styles(console, board)
        _failures(console, board)
    for result in results.positions:
        _positions(console, result, results, gated(results.gates, result.game, "positions"))
    if results.positions:
        _say(console, positions.SCORE_NOTE, "dim")
    for sweep in results.sweeps:
        for test in sweep.tests:
            _say(console, test.summary)
    if results.digest:
        _say(console, f"Digest of the recorded games: {results.digest}")


def _left_out(console: Console, run: RunSummary) -> None:
    _say(console, "Left out:")
    groups = wording.left_out_by_reason(run)
    for reason, cases in groups[:REASONS_SHOWN]:
        _say(console, f"{wording.counted(len(cases), 'case')}: {reason}", indent=2)
        for case in cases[:CASES_SHOWN]:
            _say(console, wording.visible(case), "dim", indent=4)
        if len(cases) > CASES_SHOWN:
            _say(console, f"and {len(cases) - CASES_SHOWN:,} more", "dim", indent=4)
    if rest := sum(len(cases) for _, cases in groups[REASONS_SHOWN:]):
        _say(console, f"{wording.counted(rest, 'case')}: see the report.", indent=2)
    if not_run := wording.not_run(run):
        _say(console, not_run, indent=2)
    console.line()


def _standings(console: Console, board: Leaderboard, run: RunSummary) -> None:
    size = f"{wording.counted(board.games, 'game')} on {wording.counted(board.seeds, 'seed')}"
    _say(console, f"{claims.board_title(board)}: {size}", "bold")
    if dates := wording.recording_dates(board):
        _say(console, f"Recorded {dates}", "dim")
    _say(console, claims.headline(board, run, name_missing=False))
    groups = wording.groups(board)
    if len(groups) > 1:
        _say(console, "Ratings and ranks cannot be compared between groups.")
    for rows in groups:
        heading = "Player" if len(groups) == 1 else f"Group {rows[0].group}"
        columns = [each for each in summary.board_columns(board, rows) if each.heading != "Group"]
        _tables(console, Column(heading, list(map(claims.name, rows))), *columns)
        console.line()
    _totals(console, board)
    for note in (wording.RANK_NOTE, wording.OPPONENTS_NOTE, wording.ELO_NOTE):
        _say(console, note, "dim")
    _say(console, wording.order_stability(board), "dim")
    if board.repeated_games:
        _say(console, wording.quiet_repeats(board), "dim")
    console.line()


def _totals(console: Console, board: Leaderboard) -> None:
    rows = board.rows
    _tables(
        console,
        Column("Player", [wording.labelled(row.name, row.fake) for row in rows]),
        Column("Win\nrate", [wording.percent(row.win_rate) for row in rows]),
        Column("95%\ninterval", [wording.span(row.wilson) for row in rows]),
        Column("Elo", [wording.elo(row.elo) for row in rows]),
        Column("Points\n/game", [f"{row.points_per_game:,.1f}" for row in rows]),
        Column("Cost\n/game", [wording.dollars(row.cost_per_game_usd) for row in rows]),
        together=[
            Column(
                wording.visible(metric.label).replace(" ", "\n", 1),
                [wording.headline_figure(row, metric) for row in rows],
            )
            for metric in board.metrics
            if metric.headline
        ],
    )


def _matchups(console: Console, board: Leaderboard, in_gates: list[set[str]]) -> None:
    # When some must go, those between bots go first: they cost nothing and were not the question.
    bots = {row.name for row in board.rows if row.is_bot}
    ungated = [m for m in wording.leaders_first(board) if set(m.players) not in in_gates]
    matchups = ungated
    if not matchups:
        return
    if len(matchups) > MATCHUPS_SHOWN:
        matchups = sorted(matchups, key=lambda m: bots.issuperset(m.players))[:MATCHUPS_SHOWN]
    names = [" vs ".join(map(wording.labelled, m.players, m.fake)) for m in matchups]
    adjusted = [
        Column("Luck\nout", [_or_na(wording.percent, _without_luck(m)) for m in matchups]),
        Column("95%\ninterval", [_or_na(wording.span, m.adjusted_interval) for m in matchups]),
    ]
    _tables(
        console,
        Column("Matchup", names),
        Column("W-L-D", [f"{m.wins}-{m.losses}-{m.draws}" for m in matchups]),
        Column("Score", [wording.percent(m.score) for m in matchups]),
        Column("95%\ninterval", [wording.span(m.interval) for m in matchups]),
        *(adjusted if any(m.adjusted_interval for m in matchups) else []),
        Column("Holm\np", [wording.p_value(m.holm_p_value) for m in matchups]),
    )
    console.line()
    for matchup in matchups:
        if matchup.better or len(matchups) == 1:
            _say(console, matchup.sentence)
    unsettled = sum(not matchup.better for matchup in matchups)
    if unsettled and len(matchups) > 1:
        _say(console, f"Not settled: {wording.counted(unsettled, 'matchup')}.")
    if rest := len(ungated) - len(matchups):
        _say(console, f"and {wording.counted(rest, 'more matchup')}: see the report.")
    if len(matchups) > 1:
        _say(console, wording.chi_square(board), "dim")
    console.line()


def _without_luck(matchup: Matchup) -> float | None:
    """Taking luck out can carry an estimate past what a share can be."""
    score = matchup.adjusted_score
    return None if score is None else min(max(score, 0), 1)


def _or_na(write: Callable[[Any], str], figure: object) -> str:
    return "n/a" if figure is None else write(figure)


def _grades(console: Console, board: Leaderboard) -> None:
    graded = [(row, row.grades.loss) for row in board.rows if row.grades]
    if not graded:
        return
    _tables(
        console,
        Column("Player", [wording.labelled(row.name, row.fake) for row, _ in graded]),
        Column("Graded\ndecisions", [f"{loss.opportunities:,.0f}" for _, loss in graded]),
        Column(
            "Points lost\n(estimate)", [_or_na("{:.2f}".format, loss.value) for _, loss in graded]
        ),
        Column(
            "95%\ninterval",
            [_or_na("{0[0]:.2f} to {0[1]:.2f}".format, loss.interval) for _, loss in graded],
        ),
    )
    console.line()


def _styles(console: Console, board: Leaderboard) -> None:
    rows = [row for row in board.rows if row.style]
    if not rows:
        return
    _say(console, "Style, where a whole 95% interval is past the threshold for the words:")
    for row in rows:
        _say(console, f"{wording.labelled(row.name, row.fake)}: {', '.join(row.style)}", indent=2)
    console.line()


def _failures(console: Console, board: Leaderboard) -> None:
    rows = [row for row in board.rows if row.failures or row.given_up]
    for row in rows:
        _say(
            console,
            f"{wording.labelled(row.name, row.fake)}: {sum(row.failures.values()):,} of "
            f"{wording.counted(row.calls, 'call')} failed; "
            f"{wording.counted(row.given_up, 'decision')} given up",
        )
        if classes := ", ".join(f"{kind} {count:,}" for kind, count in wording.failures(row)):
            _say(console, classes, "dim", indent=2)
    if rows:
        console.line()


def _positions(
    console: Console, result: PositionsResult, results: Results, in_gates: list[set[str]]
) -> None:
    table = summary.positions_table(result, results)
    sentences = dict.fromkeys([*table.sentences, summary.for_scale(result)])
    _short_table(console, table._replace(sentences=list(sentences)))
    if len(result.differences) == 1:
        if set(result.differences[0].players) not in in_gates:
            _say(console, positions.finding(result, result.differences[0]))
    elif result.differences:
        settled = sum(each.better is not None for each in result.differences)
        count = len(result.differences)
        _say(console, f"Differences settled: {settled:,} of {count:,}. The report has each one.")
    for row in result.rows:
        _say(console, positions.weakest_skills(result, row))
    console.line()


def _width(column: Column) -> int:
    return max(map(cell_len, [*column.heading.split("\n"), *column.cells]))


def _tables(
    console: Console, names: Column, *figures: Column, together: Sequence[Column] = ()
) -> None:
    """A figure is never cut short: columns that do not fit go into a further table.

    The columns of `together` come last, and all move on if one has to.
    """
    least, most = NAME_WIDTHS
    longest_word = max(cell_len(word) for cell in names.cells for word in cell.split(" "))
    room = console.width - min(_width(names), max(least, longest_word), most)
    tables = list(_fitting([*figures, *together], room))
    if together and len(tables) > 1:
        tables = [*_fitting(figures, room), *_fitting(together, room)]
    for index, columns in enumerate(tables):
        if index:
            console.line()
        used = sum(_width(column) for column in columns)
        gap = 2 if _width(names) + used + 2 * len(columns) <= console.width else 1
        table = Table(box=None, padding=(0, 0, 0, gap), pad_edge=False, header_style="bold")
        name_width = min(_width(names), console.width - used - gap * len(columns))
        table.add_column(Text(names.heading), max_width=name_width, overflow="fold")
        for column in columns:
            table.add_column(Text(column.heading), justify="right", no_wrap=True)
        for cells in zip(names.cells, *(column.cells for column in columns), strict=True):
            table.add_row(*map(Text, cells))
        console.print(table)


def _fitting(columns: Sequence[Column], room: int) -> Iterator[list[Column]]:
    batch: list[Column] = []
    for column in columns:
        if batch and sum(_width(each) + 1 for each in [*batch, column]) > room:
            yield batch
            batch = []
        batch.append(column)
    yield batch
