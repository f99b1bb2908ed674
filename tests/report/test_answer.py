"""What the page tells a reader who must choose, and how it is scaled."""

import re

import pytest

from gin_eval.report import answer, scales, wording
from gin_eval.report.scales import cost_chart
from gin_eval.stats.results import summarise
from tests.builders import matchup_records, run_summary


def board_of(*matchups, **costs):
    """A player with a cost is a model."""
    seats = {name: {"type": "llm", "calls": 1, "cost_usd": usd} for name, usd in costs.items()}
    records = [game for each in matchups for game in matchup_records(*each, seats=seats)]
    return summarise(records, run_summary()).leaderboards[0]


@pytest.mark.parametrize(
    ("played", "cost", "offered", "ruled_out"),
    [
        ("WW WL", 0.5, True, False),
        ("WW " * 12, 0.5, False, True),
        ("WW WL", 3, False, False),
        ("WW WL", None, False, False),
    ],
)
def test_a_cheaper_model_is_offered_until_it_is_shown_to_be_weaker(
    played, cost, offered, ruled_out
):
    choice = answer.choice(board_of(("A", "B", played), A=2, B=cost))
    assert re.findall(r"\$[\d.]+", choice) == (["$2.00", "$0.50"] if offered else ["$2.00"])
    assert ("not yet shown" in choice) == offered
    assert ("is shown to be weaker" in choice) == ruled_out


def test_a_newcomer_is_not_called_a_rival_for_first():
    board = board_of(("A", "B", "WW WW WL " * 10), ("B", "New", "WW"))
    assert re.search("New .*too few games", wording.headline(board))


def test_a_person_is_neither_a_bot_nor_a_model():
    seats = {"A": {"type": "human"}, "B": {"type": "ensemble"}}
    records = matchup_records("A", "B", "WW", seats=seats) + matchup_records(
        "B", "C", "WW", seats=seats
    )
    rows = summarise(records, run_summary()).leaderboards[0].rows
    assert [row.name for row in rows if row.is_person] == ["A"]
    assert [row.name for row in rows if row.is_model] == ["B"]
    assert [row.name for row in rows if row.is_bot] == ["C"]


def test_the_cost_chart_marks_best_value_and_keeps_unknown_apart_from_free():
    beats_bot = {"Top": "WW WW WW WL", "Dear": "WW WL WL WL", "Cheap": "WW WW WL WL", "Odd": "WL"}
    matchups = [(name, "Bot", played) for name, played in beats_bot.items()]
    chart = cost_chart(board_of(*matchups, Top=1, Dear=10, Cheap=0.1, Odd=None).rows)
    across = [dot.row.name for dot in sorted(chart.dots, key=lambda dot: dot.x)]
    assert across == ["Bot", "Cheap", "Top", "Dear", "Odd"]
    assert {dot.row.name for dot in chart.dots if dot.best_value} == {"Top", "Cheap"}


def test_equal_models_do_not_hide_each_other():
    chart = cost_chart(board_of(("A", "Bot", "WW WL"), ("B", "Bot", "WW WL"), A=1, B=1).rows)
    assert len({(dot.x, dot.y) for dot in chart.dots}) == 3


@pytest.mark.parametrize(("costs", "on_the_scale"), [({}, False), ({"Z": 1}, True)])
def test_only_a_hopeless_bot_is_left_off_the_scale(costs, on_the_scale):
    close = [(a, b, "WW LL WL " * 20) for a, b in ("AB", "BC", "AC")]
    rows = board_of(*close, ("A", "Z", "WW " * 60), **costs).rows
    scale, _ = scales.of_ratings(rows)
    assert (scale.start < rows[-1].rating) == on_the_scale
