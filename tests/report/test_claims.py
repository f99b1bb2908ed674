"""What may be claimed, and how the ratings are scaled."""

import re

import pytest

from gin_eval.report import scales
from gin_eval.report.page import leaderboard_html
from gin_eval.report.sentences import price_of_the_best
from gin_eval.report.summarise import summarise
from gin_eval.report.summary import boards_of
from gin_eval.report.terminal import leaderboard_text
from gin_eval.results.records import Conditions
from gin_eval.stats import claims
from tests.builders import matchup_records, run_summary

WHOLE = run_summary()
CUT = run_summary(cases_counted=2, missing_players=["Big", "Small"])


def results_of(*matchups, run=WHOLE, **costs):
    """A player with a cost is a model."""
    seats = {name: {"type": "llm", "calls": 1, "cost_usd": usd} for name, usd in costs.items()}
    records = [game for each in matchups for game in matchup_records(*each, seats=seats)]
    return summarise(records, run)


def board_of(*matchups, **costs):
    return results_of(*matchups, **costs).leaderboards[0]


def best_value(board):
    return claims.best_value(claims.models_to_choose_from(board))


@pytest.mark.parametrize(
    ("played", "expected"),
    [
        ("LL " * 6, "B ranks first"),
        ("LL " * 5, "B is rated highest, but is not shown to be better than A"),
        ("WL " * 5, "No player is ahead"),
        ("LL", "too few games to name a leader"),
    ],
)
def test_the_headline_claims_only_what_the_paired_test_supports(played, expected):
    board = board_of(("A", "B", played))
    assert expected in board.headline
    assert (board.leader is not None) == ("ranks first" in expected)


def test_a_partial_run_names_who_is_missing_and_recommends_nobody():
    matchups = [("A", "B", "WW " * 12), ("A", "Bot", "WW " * 12), ("B", "Bot", "WW WL " * 6)]
    whole, cut = (results_of(*matchups, run=run, A=2, B=1) for run in (WHOLE, CUT))
    text = leaderboard_text(cut, width=200, colour=False, verbosity=0)
    assert re.search(r"Big and Small have no.*first of 3 players so far", text, re.DOTALL)
    for results, recommends in ((whole, True), (cut, False)):
        assert bool(boards_of(results)[0].remarks) == recommends
        assert ("gin-rank gin-first" in leaderboard_html(results, [])) == recommends
        dots = scales.cost_chart(results.leaderboards[0], results.run).dots
        assert any(dot.best_value for dot in dots) == recommends


@pytest.mark.parametrize("played", ["WW", "LL"])
def test_two_games_place_nobody(played):
    board = board_of(("A", "Bot", "WW WW WL " * 10), ("New", "A", played), A=2, New=1)
    assert board.leader is None and "not shown to be better than" in board.headline
    assert price_of_the_best(board) is None
    assert best_value(board) == {"A"}
    assert {row.name: row.rank for row in board.rows} == {"A": (1, 2), "Bot": (2, 3), "New": (1, 3)}
    assert [each.better for each in board.matchups] == ["A", None]


@pytest.mark.parametrize(
    ("played", "cost", "ending"),
    [
        ("WW " * 4 + "WL WL", 0.5, "B costs $0.50 a game and lost 10 of their 12 games;"),
        ("WW " * 12, 0.5, "is shown to be weaker"),
        ("WW " * 4 + "WL WL", 3, None),
        ("WW " * 4 + "WL WL", None, None),
    ],
)
def test_a_cheaper_model_is_named_only_with_its_record(played, cost, ending):
    choice = price_of_the_best(board_of(("A", "B", played), A=2, B=cost))
    assert ending in choice if ending else choice.endswith("A, costs $2.00 a game.")


def test_the_price_is_that_of_the_cheapest_model_not_shown_to_be_weaker():
    close = "WW WL WL WL " * 3
    matchups = [("A", "Dear", close), ("A", "Cheap", close), ("A", "Weak", "WW " * 12)]
    choice = price_of_the_best(board_of(*matchups, A=4, Dear=3, Cheap=2, Weak=1))
    assert "Cheap costs $2.00" in choice and not re.search("Dear|Weak", choice)


def test_best_value_is_not_shared_with_a_dearer_equal():
    board = board_of(*((name, "Bot", "WW WL " * 5) for name in "AB"), A=1, B=20)
    assert best_value(board) == {"A"}


def test_boards_of_one_game_have_different_titles():
    variants = [{}, {"rules": {"legs": 5}}, {"history_level": "full"}, {"prompts": "custom-1"}]
    records = []
    for each in variants:
        records += matchup_records("A", "B", "WW", conditions=Conditions(**each))
    results = summarise(records, WHOLE).with_prompt_names({"custom-1": "terse.txt"})
    titles = {board.title for board in boards_of(results)}
    assert len(titles) == 4
    assert {"Darts", "Darts (legs: 5)", "Darts (prompts: terse.txt)"} < titles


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
    matchups = [(name, "Bot", f"{played} " * 5) for name, played in beats_bot.items()]
    chart = scales.cost_chart(board_of(*matchups, Top=1, Dear=10, Cheap=0.1, Odd=None), WHOLE)
    across = [dot.row.name for dot in sorted(chart.dots, key=lambda dot: dot.x)]
    assert across == ["Bot", "Cheap", "Top", "Dear", "Odd"]
    assert {dot.row.name for dot in chart.dots if dot.best_value} == {"Top", "Cheap"}


def test_equal_models_do_not_hide_each_other():
    board = board_of(*((name, "Bot", "WW WL " * 5) for name in "AB"), A=1, B=1)
    chart = scales.cost_chart(board, WHOLE)
    assert len({(dot.x, dot.y) for dot in chart.dots}) == 3


@pytest.mark.parametrize(("costs", "on_the_scale"), [({}, False), ({"Z": 1}, True)])
def test_only_a_hopeless_bot_is_left_off_the_scale(costs, on_the_scale):
    close = [(a, b, "WW LL WL " * 20) for a, b in ("AB", "BC", "AC")]
    rows = board_of(*close, ("A", "Z", "WW " * 60), **costs).rows
    scale, _ = scales.of_ratings(rows)
    assert (scale.start < rows[-1].anchored_rating) == on_the_scale
