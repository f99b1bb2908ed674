"""What a chart shows, and where each part goes. templates/chart.html draws the result.

Positions are percentages of the plot, from its left and its top. So a chart stretches to any
width, while its text, strokes and markers keep their size.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

# With more lines, or longer labels, than one plot can tell apart, each line gets its own.
MOST_LINES = 4
LONGEST_LABEL = 26
MOST_MARKERS = 16
MOST_CATEGORY_LABELS = 5
# How far apart the bars of one category stand, as a share of the space between categories.
BAR_GAP = 0.12
# The same where categories stand at their own values, as a share of the plot's width.
PLACED_BAR_GAP = 0.02
# The width of a character of a label on a phone, as a percentage of the plot's.
CHARACTER_WIDTH = 2.6
# The height of a label of two lines, as a percentage of the plot's.
LABEL_HEIGHT = 14.0


class Point(NamedTuple):
    x: float
    y: float
    interval: tuple[float, float] | None = None


class Line(NamedTuple):
    label: str
    points: Sequence[Point]
    """At least one, from left to right."""
    note: str = ""
    """A figure to show beside the label."""


class Reference(NamedTuple):
    """A level to read the lines against."""

    label: str
    y: float


@dataclass(frozen=True)
class Chart:
    title: str
    lines: Sequence[Line]
    """At least one."""
    x_title: str = ""
    categories: Sequence[str] = ()
    """Names for x = 0, 1, 2 and so on. Without them, x is a count."""
    y_text: Callable[[float], str] = "{:,.6g}".format
    references: Sequence[Reference] = ()
    intervals: Literal["bands", "bars"] = "bands"
    """With bars, each category stands for itself, so every one is labelled."""
    joined: bool = True
    """False where the categories have no order."""
    places: Sequence[float] = ()
    """With bars, the x of each category, from least to most, where they are numbers."""


class Label(NamedTuple):
    text: str
    at: float


@dataclass(frozen=True)
class Trace:
    """A line, placed."""

    line: Line
    style: int
    """Chooses its colour, dashes and marker together."""
    path: str
    band: str
    bars: str
    markers: Sequence[Point]
    label_at: float
    alternative: str


@dataclass(frozen=True)
class Drawing:
    chart: Chart
    traces: Sequence[Trace]
    apart: bool
    """Each trace has a small plot of its own, and all have the same axes."""
    x_ticks: Sequence[Label]
    y_ticks: Sequence[Label]
    references: Sequence[Label]


class Axis(NamedTuple):
    start: float
    end: float

    def place(self, value: float) -> float:
        return round(100 * (value - self.start) / (self.end - self.start), 1) + 0.0  # Never -0.


def lay_out(chart: Chart) -> Drawing:
    apart = len(chart.lines) > MOST_LINES or any(
        len(line.label) > LONGEST_LABEL for line in chart.lines
    )
    points: list[Point] = []
    for line in chart.lines:
        points += line.points
    heights = [reference.y for reference in chart.references]
    for point in points:
        heights += [point.y, *(point.interval or ())]
    levels = round_ticks(min(heights), max(heights), 3 if apart else 5)
    down = Axis(levels[-1], levels[0])
    across, x_ticks = _x_axis(chart, points, apart)
    labels_at = spread([down.place(line.points[-1].y) for line in chart.lines])
    traces = []
    for index, line in enumerate(chart.lines):
        own = across
        if chart.categories and chart.intervals == "bars" and not apart:
            gap = PLACED_BAR_GAP * (across.end - across.start) if chart.places else BAR_GAP
            shift = gap * (index - (len(chart.lines) - 1) / 2)
            own = Axis(across.start - shift, across.end - shift)
        traces.append(_trace(chart, line, 0 if apart else index, own, down, labels_at[index]))
    return Drawing(
        chart=chart,
        traces=traces,
        apart=apart,
        x_ticks=x_ticks,
        y_ticks=[Label(chart.y_text(level), down.place(level)) for level in levels],
        references=[Label(label, down.place(y)) for label, y in chart.references],
    )


def round_ticks(low: float, high: float, steps: int, least_step: float = 0) -> list[float]:
    """Two or more round values that cover the range, in about that many steps."""
    rough = max((high - low) / steps, least_step) or abs(high) / 10 or 1
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough * 0.8)
    first, last = math.floor(round(low / step, 9)), math.ceil(round(high / step, 9))
    if first == last:
        first, last = (first - 1, last) if low > 0 else (first, last + 1)
    return [index * step for index in range(first, last + 1)]


def spread(wanted: Sequence[float], height: float = LABEL_HEIGHT) -> list[float]:
    """Heights for labels: near those wanted, in the same order, and clear of each other."""
    placed = list(wanted)
    order = sorted(range(len(wanted)), key=wanted.__getitem__)
    limit = 0.0
    for index in order:
        placed[index] = max(placed[index], limit)
        limit = placed[index] + height
    limit = 100.0
    for index in reversed(order):
        placed[index] = round(min(placed[index], limit), 1)
        limit = placed[index] - height
    return placed


def _x_axis(chart: Chart, points: Sequence[Point], ends_only: bool) -> tuple[Axis, list[Label]]:
    ticks: list[tuple[float, str]]
    if chart.places:
        return _placed_axis(chart)
    if chart.categories and chart.intervals == "bars":
        axis = Axis(-0.5, len(chart.categories) - 0.5)
        return axis, [Label(name, axis.place(x)) for x, name in enumerate(chart.categories)]
    if chart.categories:
        margin = 0.2 if ends_only else 0.5
        axis = Axis(-margin, len(chart.categories) - 1 + margin)
        every = 1 if ends_only else math.ceil(len(chart.categories) / MOST_CATEGORY_LABELS)
        ticks = [(x, name) for x, name in enumerate(chart.categories) if x % every == 0]
    else:
        low, high = min(point.x for point in points), max(point.x for point in points)
        axis = Axis(low, high) if low < high else Axis(low - 1, high + 1)
        values = axis if ends_only else round_ticks(*axis, steps=4, least_step=1)
        ticks = [(x, f"{x:,.0f}") for x in values if axis.start <= x <= axis.end]
    if ends_only:
        del ticks[1:-1]
    return axis, [Label(text, axis.place(x)) for x, text in ticks]


def _placed_axis(chart: Chart) -> tuple[Axis, list[Label]]:
    """A label that would run into the one before it is left out."""
    low, high = chart.places[0], chart.places[-1]
    margin = (high - low) / 16 or 1
    axis = Axis(low - margin, high + margin)
    labels, taken = [], -math.inf
    for name, x in zip(chart.categories, chart.places, strict=True):
        half = CHARACTER_WIDTH * len(name) / 2
        if axis.place(x) - half > taken:
            labels.append(Label(name, axis.place(x)))
            taken = axis.place(x) + half
    return axis, labels


def _trace(
    chart: Chart, line: Line, style: int, across: Axis, down: Axis, label_at: float
) -> Trace:
    placed = [Point(across.place(x), down.place(y)) for x, y, _ in line.points]
    spans = [(across.place(x), *map(down.place, span)) for x, _, span in line.points if span]
    outline = [(x, low) for x, low, _ in spans] + [(x, high) for x, _, high in reversed(spans)]
    banded = chart.intervals == "bands" and len(spans) > 1
    return Trace(
        line=line,
        style=style,
        path=" ".join(f"{x:g},{y:g}" for x, y, _ in placed) if chart.joined else "",
        band=" ".join(f"{x:g},{y:g}" for x, y in outline) if banded else "",
        bars="" if banded else "".join(f"M{x:g},{low:g}V{high:g}" for x, low, high in spans),
        markers=placed if len(placed) <= MOST_MARKERS or not chart.joined else placed[-1:],
        label_at=label_at,
        alternative=_in_words(chart, line),
    )


def _in_words(chart: Chart, line: Line) -> str:
    heights = [point.y for point in line.points]
    first, last, low, high = map(
        chart.y_text, (heights[0], heights[-1], min(heights), max(heights))
    )
    return f"{line.label}: from {first} to {last}, lowest {low}, highest {high}."
