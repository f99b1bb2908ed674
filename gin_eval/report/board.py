"""A ranking as rows, columns and sentences. The terminal, Markdown and the page only lay it out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gin_eval.common.phrases import counted, dollars, labelled, percent
from gin_eval.report.charts import Axis, Label
from gin_eval.results.models import Row
from gin_eval.results.positions import PositionsRow

ROWS_IN_BRIEF = 12


class Cell(NamedTuple):
    text: str
    key: float | None = None
    """What the page sorts it by."""
    under: str = ""
    """A lesser figure, for which only the page has room."""
    link: str | None = None


class Column(NamedTuple):
    heading: str
    cells: Sequence[Cell]
    in_brief: bool = False
    """The terminal and Markdown show it too."""
    smallest_first: bool = False
    under: str = ""


class TextColumn(NamedTuple):
    heading: str
    cells: Sequence[str]


TextTable = Sequence[TextColumn]
"""Names come first."""


class Score(NamedTuple):
    text: str
    interval_text: str
    value: float | None
    interval: tuple[float, float] | None


class Entry(NamedTuple):
    """One player on a board."""

    name: str
    score: Score
    rank: tuple[int, int] | None = None
    fake: bool = False
    type: str = "bot"
    may_be_hidden: bool = False
    """Where there is no room for every row."""

    @property
    def label(self) -> str:
        return labelled(self.name, self.fake)

    def rank_text(self, between: str = "-") -> str:
        return between.join(map(str, dict.fromkeys(self.rank or ())))


@dataclass
class Board:
    title: str
    size: str
    headline: str
    leader: str | None
    score_heading: str
    smallest_first: bool
    entries: list[Entry]
    scale: tuple[Axis, list[Label]]
    columns: list[Column] = field(default_factory=list)
    references: list[Entry] = field(default_factory=list)
    """For scale. They have no rank."""
    remarks: list[str] = field(default_factory=list)
    """What follows the headline wherever it is shown."""
    settled: list[str] = field(default_factory=list)
    unsettled: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """How to read it."""
    warnings: list[str] = field(default_factory=list)
    recorded: str | None = None
    link: str | None = None
    """To its games or positions in the viewer."""
    details: list[TextTable | str] = field(default_factory=list)
    """What the terminal adds under -v."""
    sections: Sequence[str] = ()
    """The page's templates that show more of `result`."""
    result: Any = None
    in_brief: bool = True
    """False if another board sums it up, so that the terminal shows it only under -v."""

    @property
    def only_bots(self) -> bool:
        return all(entry.type == "bot" for entry in self.entries)

    def table(self, *, in_brief: bool, order: Sequence[str] = ()) -> TextTable:
        """In brief, the lowest rows that may be hidden make way. `order` overrides the ranking."""
        shown = self._rows_in_brief() if in_brief else range(len(self.entries))
        places = {name: place for place, name in enumerate(order)}
        shown = sorted(shown, key=lambda index: places.get(self.entries[index].name, len(order)))
        entries = [self.entries[index] for index in shown]
        table = [
            TextColumn(self.title, [entry.label for entry in entries]),
            TextColumn("Rank", [entry.rank_text() for entry in entries]),
            TextColumn(self.score_heading, [entry.score.text for entry in entries]),
            TextColumn("95% interval", [entry.score.interval_text for entry in entries]),
        ]
        for column in self.columns:
            if column.in_brief or not in_brief:
                table.append(TextColumn(column.heading, [column.cells[i].text for i in shown]))
        return table

    def sentences(self) -> list[str]:
        """Those that go with the table in brief."""
        hidden = len(self.entries) - len(self._rows_in_brief())
        rest = [f"The report has {counted(hidden, 'more bot')}."] if hidden else []
        return [self.headline, *self.remarks, *rest]

    def _rows_in_brief(self) -> list[int]:
        rows = range(len(self.entries))
        spare = [index for index in rows if self.entries[index].may_be_hidden]
        room = max(ROWS_IN_BRIEF - (len(rows) - len(spare)), 1)
        return [index for index in rows if index not in spare[room:]]


def usage_columns(rows: Sequence[Row | PositionsRow], links: Sequence[str]) -> list[Column]:
    """None between bots. Each link leads to a row's failed replies."""
    if not any(row.calls for row in rows):
        return []
    failed, costs = [], []
    for row, link in zip(rows, links, strict=True):
        count = sum(row.failures.values())
        if row.calls:
            under = f"{count:,} of {row.calls:,}"
            failed.append(
                Cell(percent(count / row.calls), count / row.calls, under, link if count else None)
            )
        else:
            failed.append(Cell("n/a"))
        costs.append(Cell(dollars(row.cost_usd), row.cost_usd))
    return [
        Column("Failed", failed, in_brief=True, smallest_first=True, under="replies"),
        Column("Cost", costs, in_brief=True, smallest_first=True),
    ]
