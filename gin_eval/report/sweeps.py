"""The chart of a sweep."""

from gin_eval.report import wording
from gin_eval.report.charts import Chart, Line, Point, Reference
from gin_eval.results.sweeps import SweepResult


def sweep_chart(sweep: SweepResult) -> Chart:
    lines = [
        Line(
            wording.labelled(line.player, line.fake),
            [Point(sweep.values.index(p.value), p.score, p.interval) for p in line.points],
        )
        for line in sweep.lines
    ]
    return Chart(
        f"Share of games by {sweep.setting}",
        lines,
        x_title=sweep.setting,
        categories=sweep.values,
        y_text="{:.0%}".format,
        references=[Reference("even", 0.5)],
        intervals="bars",
    )
