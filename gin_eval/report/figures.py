"""Which charts and tables the page shows: of metrics, matchups, moves, gates and sweeps."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gin_eval.games.metrics import Metric
from gin_eval.report import wording
from gin_eval.report.charts import Chart, Line, Point, Reference
from gin_eval.results.gate import GateResult
from gin_eval.results.models import (
    LandmarkValues,
    Leaderboard,
    Matchup,
    MetricDefinition,
    Row,
    TraitDefinition,
    WorstMove,
)
from gin_eval.results.sweeps import SweepResult

LABELS_IN_GIST = 3
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")


class Series(NamedTuple):
    chart: Chart
    metrics: list[MetricDefinition]


class GridPart(NamedTuple):
    """A table's rows and columns, without those that would be empty."""

    players: list[Row]
    opponents: list[Row]


class Grid(NamedTuple):
    """One metric by player and opponent."""

    metric: MetricDefinition
    blocks: list[GridPart]


@dataclass
class MetricGroup:
    columns: list[MetricDefinition] = field(default_factory=list)
    series: list[Series] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    all_zero: bool = True

    @property
    def gist(self) -> str:
        if self.all_zero:
            return "Zero for every player."
        labels = [metric.label for metric in self.columns]
        if not labels:
            return self.series[0].metrics[0].meaning
        rest = len(labels) - LABELS_IN_GIST
        shown = labels if rest < 2 else [*labels[:LABELS_IN_GIST], f"{rest} more"]
        return " · ".join(shown)


def counts_mistakes(metric: Metric | MetricDefinition) -> bool:
    """Its group's name says so. The viewer can list the moves behind such a figure."""
    return metric.kind == "share" and bool(re.search("mistake|illegal", metric.group, re.I))


def elo_chart(board: Leaderboard) -> Chart | None:
    """Only for a game that charts how play changes over time. Others have just the one rating."""
    if not any(metric.series for metric in board.metrics):
        return None
    history = board.elo_history
    lines = []
    for row in sorted(board.rows, key=lambda row: -row.elo):
        points = list(map(Point, history.games, history.ratings[row.name]))
        lines.append(Line(wording.labelled(row.name, row.fake), points, wording.elo(row.elo)))
    return Chart(
        title="Ratings, game by game",
        lines=lines,
        x_title="games played on this leaderboard",
        y_text=wording.elo,
        references=[Reference(f"the start, {wording.elo(history.start)}", history.start)],
    )


def measured(board: Leaderboard) -> list[MetricDefinition]:
    """The metrics for which somebody had an opportunity."""
    return [metric for metric in board.metrics if measured_players(board, [metric])]


def measured_players(board: Leaderboard, metrics: Sequence[MetricDefinition]) -> list[Row]:
    rows = []
    for row in board.rows:
        if any(row.metrics[metric.key].opportunities for metric in metrics):
            rows.append(row)
    return rows


def styled_players(
    board: Leaderboard, traits: Sequence[TraitDefinition]
) -> list[tuple[Row, list[str]]]:
    """Those who earned any of these traits, with their words."""
    earned = []
    for row in board.rows:
        words = [trait.words for trait in traits if trait.words in row.style]
        if words:
            earned.append((row, words))
    return earned


def landmarks(board: Leaderboard, metrics: Sequence[MetricDefinition]) -> list[LandmarkValues]:
    """Those with a value for any of these metrics."""
    keys = {metric.key for metric in metrics}
    return [each for each in board.landmarks if not keys.isdisjoint(each.values)]


def metric_groups(board: Leaderboard) -> dict[str, MetricGroup]:
    """In the order in which the game lists them. A series goes in the group of its first metric."""
    groups: dict[str, MetricGroup] = defaultdict(MetricGroup)
    metrics = measured(board)
    for metric in metrics:
        if metric.series is None:
            groups[metric.group].columns.append(metric)
        else:
            steps = [each for each in metrics if each.series == metric.series]
            if metric is steps[0]:
                chart = _series_chart(metric.series, steps, board.rows)
                groups[metric.group].series.append(Series(chart, steps))
        if any(row.metrics[metric.key].total for row in board.rows):
            groups[metric.group].all_zero = False
        if metric.by_opponent:
            groups[metric.group].grids.append(_grid(metric, board.rows))
    listed = dict.fromkeys(metric.group for metric in board.metrics)
    return {title: groups[title] for title in listed if title in groups}


def _series_chart(title: str, steps: Sequence[MetricDefinition], rows: Sequence[Row]) -> Chart:
    lines = [Line(wording.labelled(row.name, row.fake), _points(row, steps)) for row in rows]
    chances = {metric.chance for metric in steps}
    # One level cannot stand for steps whose chances differ; the table gives each.
    chance = chances.pop() if len(chances) == 1 else None
    shares = all(metric.kind == "share" for metric in steps)
    return Chart(
        title=title,
        lines=[line for line in lines if line.points],
        categories=[metric.label for metric in steps],
        y_text=(lambda y: f"{wording.amount(100 * y)}%") if shares else Chart.y_text,
        references=[]
        if chance is None
        else [Reference(f"chance, {wording.metric_value(chance, steps[0])}", chance)],
    )


def _points(row: Row, steps: Sequence[MetricDefinition]) -> list[Point]:
    found = enumerate(row.metrics[metric.key] for metric in steps)
    return [Point(x, each.value, each.interval) for x, each in found if each.value is not None]


def _grid(metric: MetricDefinition, rows: Sequence[Row]) -> Grid:
    """A gauntlet's two sides get a block each, since one table of them would be half empty."""
    by_opponents_met = defaultdict(list)
    for row in rows:
        by_opponents_met[tuple(row.metrics_by_opponent[metric.key])].append(row)
    sides = list(by_opponents_met.values())
    if not len(rows) > len(sides) == 2:
        sides = [list(rows)]
    sides.sort(key=lambda side: (all(row.is_bot for row in side), len(side)))
    blocks = [_block(metric.key, side, rows) for side in sides]
    return Grid(metric, [block for block in blocks if block.players])


def _block(key: str, side: Sequence[Row], rows: Sequence[Row]) -> GridPart:
    faced = set()
    for row in side:
        for opponent, found in row.metrics_by_opponent[key].items():
            if found.opportunities:
                faced.add(opponent)
    return GridPart(
        players=[row for row in side if row.metrics[key].opportunities],
        opponents=[row for row in rows if row.name in faced],
    )


class HeadToHead(NamedTuple):
    players: list[Row]
    opponents: list[Row]
    cells: dict[tuple[str, str], Matchup]
    """From the side of the first name. Two who did not meet have no entry."""


def head_to_head(board: Leaderboard) -> HeadToHead:
    sides = [*board.matchups, *map(wording.from_other_side, board.matchups)]
    cells = {matchup.players: matchup for matchup in sides}
    players = board.rows
    if len(cells) <= len(players) * (len(players) - 1) / 2:
        players = _challengers(board)
    met = []
    for row in board.rows:
        if any((player.name, row.name) in cells for player in players):
            met.append(row)
    return HeadToHead(players, met, cells)


def _challengers(board: Leaderboard) -> list[Row]:
    """A few players whose rows hold every matchup, since a gauntlet's square is mostly empty."""
    chosen = {row.name for row in board.rows if not row.is_bot}
    while True:
        uncovered: Counter[str] = Counter()
        for matchup in board.matchups:
            if chosen.isdisjoint(matchup.players):
                uncovered.update(matchup.players)
        if not uncovered:
            break
        chosen.add(max(uncovered, key=uncovered.__getitem__))
    return [row for row in board.rows if row.name in chosen]


def worst_moves(rows: Sequence[Row]) -> list[tuple[Row, WorstMove]]:
    """The costliest first, but a bot's after everyone else's."""
    moves = []
    for row in rows:
        if row.grades:
            moves += [(row, move) for move in row.grades.worst]
    return sorted(moves, key=lambda found: (found[0].is_bot, -found[1].loss))


def evidence_chart(gate: GateResult) -> Chart:
    ratios = [0.0, *gate.log_likelihood_ratios]
    low, high = gate.bounds
    return Chart(
        "Evidence for passing",
        [Line("Evidence", [Point(step, ratio) for step, ratio in enumerate(ratios)])],
        x_title=f"looks at the {gate.evidence}",
        references=[
            Reference(f"fails at {low:.2f}", low),
            Reference(f"passes at {high:.2f}", high),
        ],
    )


def sweep_values(sweep: SweepResult) -> list[str]:
    """Numbers go from least to most, and other values stay in the file's order."""
    return sorted(sweep.values, key=float) if _is_numeric(sweep) else sweep.values


def _is_numeric(sweep: SweepResult) -> bool:
    return all(map(_NUMBER.fullmatch, sweep.values))


def sweep_chart(sweep: SweepResult) -> Chart:
    values = sweep_values(sweep)
    places = [float(value) for value in values] if _is_numeric(sweep) else []
    across = dict(zip(values, places or range(len(values)), strict=True))
    against = f" against {wording.listed(sweep.opponents, 'and')}" if sweep.opponents else ""
    lines = []
    for line in sweep.lines:
        points = [Point(across[p.value], p.score, p.interval) for p in line.points]
        lines.append(Line(wording.labelled(line.player, line.fake), sorted(points)))
    return Chart(
        f"Share of {sweep.title or sweep.game} games{against}, by {sweep.setting}",
        lines,
        x_title=sweep.setting,
        categories=values,
        y_text="{:.0%}".format,
        references=[Reference("even", 0.5)],
        intervals="bars",
        joined=bool(places),
        places=places,
    )
