from itertools import pairwise

import pytest

from gin_eval.report.charts import LABEL_HEIGHT, Chart, Line, Point, Reference, lay_out, spread
from gin_eval.report.page import templates


def drawn(chart):
    return str(templates().get_template("chart.html").module.draw(chart))


def lines(count, label="Player"):
    return [Line(f"{label} {n}", [Point(0, 0), Point(1, n)]) for n in range(count)]


def test_points_intervals_and_references_are_placed_on_the_ticks():
    line = Line("A", [Point(0, 2, (0, 4)), Point(4, 6, (5, 10))])
    drawing = lay_out(Chart("T", [line], references=[Reference("even", 8)]))
    assert dict(drawing.y_ticks) == {"0": 100, "2": 80, "4": 60, "6": 40, "8": 20, "10": 0}
    assert dict(drawing.x_ticks) == {"0": 0, "1": 25, "2": 50, "3": 75, "4": 100}
    assert drawing.references == [("even", 20)]
    (trace,) = drawing.traces
    assert (trace.path, trace.band) == ("0,80 100,40", "0,100 100,50 100,0 0,60")
    (trace,) = lay_out(Chart("T", [line], intervals="bars")).traces
    assert (trace.band, trace.bars) == ("", "M0,100V60M100,50V0")


@pytest.mark.parametrize("y", [0, 1, -3, 1500, 1e-7, 0.1 + 0.2])
@pytest.mark.parametrize("categories", [(), ["only"]])
def test_a_lone_point_lies_inside_the_plot(y, categories):
    drawing = lay_out(Chart("T", [Line("A", [Point(0, y)])], categories=categories))
    (marker,) = drawing.traces[0].markers
    assert marker.x == 50
    assert 0 <= marker.y <= 100


@pytest.mark.parametrize("wanted", [[0] * 4, [100] * 4, [50, 49, 99, 98]])
def test_labels_do_not_overlap(wanted):
    placed = sorted(spread(wanted))
    assert placed[0] >= 0 and placed[-1] <= 100
    assert all(below - above >= LABEL_HEIGHT for above, below in pairwise(placed))


@pytest.mark.parametrize(
    ("shown", "plots"), [(lines(2), 1), (lines(4), 1), (lines(12), 12), (lines(2, "x" * 40), 2)]
)
def test_lines_that_would_crowd_get_a_plot_each(shown, plots):
    html = drawn(Chart("T", shown))
    assert html.count('role="img"') == plots
    assert all(f"<bdi>{line.label}</bdi>" in html for line in shown)
    assert f"{shown[1].label}: from 0 to 1" in html


def test_every_word_stays_text():
    name = '"><img>'
    line = Line(name, [Point(0, 1)], note=name)
    html = drawn(Chart(name, [line], name, [name], references=[Reference(name, 0)]))
    assert "<img" not in html
    assert html.count("&lt;img&gt;") == 8
