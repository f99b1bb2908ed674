import random

import pytest

from gin_eval.report.summarise import summarise
from tests.builders import game_record, matchup_records, run_summary


def board_of(records):
    return summarise(records, run_summary()).leaderboards[0]


def test_ratings_equal_those_worked_by_hand():
    # Even: +16. A lead of 32 expects 0.545922, so the draw costs 1.4695.
    # The lead of 29.061 then expects 0.541725, so the loss costs 17.3352.
    board = board_of(matchup_records("A", "B", "WD L"))
    assert board.elo_history.games == [0, 1, 2, 3]
    by_hand = [1500, 1516, 1514.5305, 1497.1953]
    assert board.elo_history.ratings["A"] == pytest.approx(by_hand, abs=1e-3)
    final = {row.name: row.elo for row in board.rows}
    assert final == pytest.approx({"A": 1497.1953, "B": 1502.8047}, abs=1e-3)


def test_matchups_take_turns_seed_by_seed():
    records = matchup_records("A", "B", "W W") + matchup_records("C", "D", "W W")
    ratings = board_of(records).elo_history.ratings
    assert ratings["A"][:3] == [1500, 1516, 1516]
    assert ratings["C"][:3] == [1500, 1500, 1516]


def test_the_order_of_finishing_and_repeats_change_nothing():
    luck = random.Random(1)
    records = [
        game_record(a, b, luck.choice([a, b, None]), seed=seed)
        for seed in range(10)
        for a, b in ["AB", "BA", "AC", "CA", "BC", "CB"]
    ]
    board = board_of(records)
    assert sum(row.elo for row in board.rows) == pytest.approx(4500)
    for _ in range(5):
        assert board_of(luck.sample(records * 2, 120)) == board


def test_a_long_history_is_thinned_but_every_game_counts():
    board = board_of(matchup_records("A", "B", "DD " * 250 + "WD L"))
    history = board.elo_history
    assert (len(history.games), history.games[0], history.games[-1]) == (101, 0, 503)
    assert len(history.ratings["A"]) == 101
    assert history.ratings["A"][-1] == pytest.approx(1497.1953, abs=1e-3)
