"""A run's results for a terminal. Text reaches Rich only as Text, so none is read as markup."""

import io
from collections.abc import Collection, Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from gin_eval.report import summary, wording
from gin_eval.report.board import Board, TextColumn, TextTable
from gin_eval.results.models import Results
from gin_eval.results.run_summary import RunSummary

NARROWEST = 40
# Names wrap between words to keep the figures in one table, but only down to the first width.
# A single word is broken only past the second.
NAME_WIDTHS = (16, 24)
# The page and results.json list them all.
REASONS_SHOWN = 5
CASES_SHOWN = 3
SENTENCES_SHOWN = 15


def leaderboard_text(
    results: Results,
    *,
    width: int,
    colour: bool,
    verbosity: int = 1,
    shown: Collection[str] = (),
    order: Sequence[str] = (),
) -> str:
    """All but the gates' verdicts. `verbosity` is pytest's; `shown` are warnings already printed.

    Brief tables list the players in `order`, if it is given.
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
    run, boards = results.run, summary.boards_of(results)
    if run.partial:
        _say(console, wording.partial(run), "bold yellow")
        if verbosity > 0:
            _left_out(console, run)
    for warning in summary.warnings(results):
        if warning not in shown:
            _say(console, f"Warning: {warning}", "yellow")
    for board in boards:
        if verbosity > 0:
            _in_full(console, board)
        elif not board.in_brief:
            continue
        elif verbosity == 0:
            _in_brief(console, board, order)
        elif not results.gates:
            _say(console, f"{board.title}: {board.headline}")
    for sweep in results.sweeps:
        for test in sweep.tests:
            if verbosity > 0 or test.better or len(sweep.tests) == 1:
                _say(console, test.summary)
    if verbosity > 0 and results.digest:
        _say(console, f"Digest of the recorded games: {results.digest}")
    if not boards and not results.gates:
        _say(console, wording.NO_GAMES)
    if summary.has_fakes(boards):
        _say(console, wording.FAKE_NOTE, "yellow")
    for sentence in run.revisions:
        _say(console, sentence)
    _say(console, summary.spent(results))
    command = wording.visible(wording.next_command(run))
    if command:
        console.print(Text(f"{wording.how_to_go_on(run)}: {command}", "bold"), soft_wrap=True)
    return "\n".join(line.rstrip() for line in text.getvalue().split("\n"))


def _say(console: Console, text: str, style: str = "", indent: int = 0) -> None:
    console.print(Padding.indent(Text(wording.printable(text), style), indent))


def _in_brief(console: Console, board: Board, order: Sequence[str]) -> None:
    """The title heads the column of names, unless it would push a figure off the line."""
    names, *figures = board.table(in_brief=True, order=order)
    names = TextColumn(wording.visible(names.heading), [f"  {name}" for name in names.cells])
    if _width(names) + sum(_width(column) + 1 for column in figures) > console.width:
        _say(console, names.heading, "bold")
        names = names._replace(heading="")
    _print_table(console, [names, *figures])
    for sentence in board.sentences():
        _say(console, sentence, indent=2)


def _in_full(console: Console, board: Board) -> None:
    _say(console, f"{board.title}: {board.size}", "bold")
    if board.recorded:
        _say(console, f"Recorded {board.recorded}", "dim")
    _say(console, " ".join([board.headline, *board.remarks]))
    names, *figures = board.table(in_brief=False)
    _print_table(console, [names._replace(heading="Player"), *figures])
    order = board.settled + board.unsettled
    for sentence in order[:SENTENCES_SHOWN]:
        _say(console, sentence)
    if order[SENTENCES_SHOWN:]:
        _say(console, f"The report compares {len(order) - SENTENCES_SHOWN:,} more pairs.")
    _say(console, " ".join(board.notes), "dim")
    for detail in board.details:
        if isinstance(detail, str):
            _say(console, detail)
        else:
            console.line()
            _print_table(console, detail)
    console.line()


def _left_out(console: Console, run: RunSummary) -> None:
    _say(console, "Left out:")
    groups = wording.left_out_by_reason(run)
    for reason, cases in groups[:REASONS_SHOWN]:
        _say(console, f"{wording.counted(len(cases), 'case')}: {reason}", indent=2)
        for case in cases[:CASES_SHOWN]:
            _say(console, wording.visible(case), "dim", indent=4)
        if len(cases) > CASES_SHOWN:
            _say(console, f"and {len(cases) - CASES_SHOWN:,} more", "dim", indent=4)
    rest = sum(len(cases) for _, cases in groups[REASONS_SHOWN:])
    if rest:
        _say(console, f"{wording.counted(rest, 'case')}: see the report.", indent=2)
    not_run = wording.not_run(run)
    if not_run:
        _say(console, not_run, indent=2)
    console.line()


def _width(column: TextColumn) -> int:
    return max(map(cell_len, [*column.heading.split("\n"), *column.cells]))


def _print_table(console: Console, whole: TextTable) -> None:
    """A figure is never cut short: columns that do not fit go into a further table."""
    names, *figures = whole
    least, most = NAME_WIDTHS
    longest_word = max(map(cell_len, " ".join(names.cells).split(" ")))
    room = console.width - min(_width(names), max(least, longest_word), most)
    for index, columns in enumerate(_fitting(figures, room)):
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


def _fitting(columns: Sequence[TextColumn], room: int) -> Iterator[list[TextColumn]]:
    batch: list[TextColumn] = []
    for column in columns:
        if batch and sum(_width(each) + 1 for each in [*batch, column]) > room:
            yield batch
            batch = []
        batch.append(column)
    yield batch
