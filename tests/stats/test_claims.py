import re

import pytest
from scipy import stats

from gin_eval.report.summarise import summarise
from gin_eval.stats.significance import holm
from tests.builders import lucky_records, matchup_records, run_summary


def board_of(records):
    return summarise(records, run_summary()).leaderboards[0]


def matchup_of(records):
    return board_of(records).matchups[0]


def test_holm_steps_down_and_never_reorders():
    assert holm([0.04, 0.01, 0.03, 0.6, 0.7]) == pytest.approx([0.12, 0.05, 0.12, 1, 1])


def test_a_claim_must_survive_the_number_of_matchups():
    records = matchup_records("A", "B", "LL " * 6)
    assert matchup_of(records).better == "B"
    among_two = matchup_of(records + matchup_records("A", "C", "WL"))
    assert (among_two.p_value, among_two.holm_p_value, among_two.better) == (1 / 32, 1 / 16, None)


def test_adjusted_scores_carry_the_claim_when_they_are_quieter():
    scores = [(1, 0.8), (0, 0.5), (1, 0.6), (0.5, 0.7)] * 3
    found, adjusted = matchup_of(lucky_records("A", "B", scores)), [x for _, x in scores]
    assert (found.basis, found.better, found.adjusted_score) == ("adjusted", "A", 0.65)
    assert found.adjusted_standard_error == pytest.approx(stats.sem(adjusted))
    assert found.holm_p_value == pytest.approx(stats.ttest_1samp(adjusted, 0.5).pvalue)
    assert found.p_value > 0.05


@pytest.mark.parametrize(
    "scores",
    [[(1, 0.7), (0, 0.71)] * 4, [(0.5, 0.7), (0.5, 0.8)] * 9, [(1, 0.6), (0, 0.6)] * 9],
    ids=["few", "louder", "no spread"],
)
def test_raw_scores_carry_it_otherwise_even_with_a_larger_p(scores):
    found = matchup_of(lucky_records("A", "B", scores))
    assert (found.basis, found.holm_p_value, found.better) == ("raw", 1, None)


def test_a_game_without_luck_has_no_adjusted_figures():
    found = matchup_of(matchup_records("A", "B", "WW WL"))
    assert (found.adjusted_score, found.adjusted_interval, found.basis) == (None, None, "raw")


@pytest.mark.parametrize(
    ("cost", "price"), [(0.25, r" \(\$\d+\.\d\d\)"), (None, " .cost unknown.")]
)
def test_an_open_matchup_says_what_it_would_take(cost, price):
    played = "WW WL WL WL WW LL WL WW WL WL "
    found = matchup_of(matchup_records("A", "B", played * 2, seats={"A": {"cost_usd": cost}}))
    assert re.search(f"about {found.more_pairs} more pairs{price} if", found.sentence)
    assert found.more_cost_usd == (cost and 2 * cost * found.more_pairs)
    enough = played * ((found.pairs + found.more_pairs) // 10)
    assert matchup_of(matchup_records("A", "B", enough)).better == "A"
    assert found.more_pairs < 100


@pytest.mark.parametrize(
    ("played", "words"),
    [
        ("W", "Too early"),
        ("WW " * 9, "A is better"),
        ("DD " * 9, "Too early"),
        ("D " * 99, "close"),
    ],
)
def test_extreme_results_give_words_and_intervals(played, words):
    board = board_of(matchup_records("A", "B", played))
    assert words in board.matchups[0].sentence
    intervals = [board.matchups[0].interval, *(row.rating_interval for row in board.rows)]
    assert all(-5000 < low < high < 5000 for low, high in intervals)


def test_identical_pairs_count_once_but_are_all_paid_for():
    seats = {"A": {"type": "llm", "cost_usd": 0.5, "calls": 3, "tallies": {"bulls": (1, 2)}}}
    board = board_of(matchup_records("A", "B", "WW " * 20, transcript="same", seats=seats))
    (found,), row = board.matchups, board.rows[0]
    assert (found.pairs, found.repeated_pairs, found.better, found.more_pairs) == (
        1,
        19,
        None,
        None,
    )
    assert (board.games, board.repeated_games, row.games, row.metrics["bulls"].total) == (
        2,
        38,
        2,
        2,
    )
    assert (row.cost_usd, row.cost_per_game_usd, row.calls) == (20, 0.5, 120)
    assert "19 of 20 pairs" in board.warnings[0]


def test_a_pair_counts_if_either_of_its_games_is_new():
    records = matchup_records("A", "B", "WW WW", transcript="same")
    records[-1] = records[-1].model_copy(update={"transcript": "other"})
    assert matchup_of(records).pairs == 2
