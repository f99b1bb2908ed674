import math
import random

import pytest

from gin_eval.report.summarise import summarise
from tests.builders import game_record, matchup_records, run_summary


def board_of(records):
    return summarise(records, run_summary()).leaderboards[0]


def study(**results):
    return [game for (a, b), played in results.items() for game in matchup_records(a, b, played)]


def test_two_ratings_differ_by_the_odds_with_one_imagined_draw():
    top, bottom = board_of(study(AB="LL WL " * 10)).rows
    assert top.rating - bottom.rating == pytest.approx(400 * math.log10(30.5 / 10.5))
    assert (top.name, top.rating + bottom.rating) == ("B", pytest.approx(3000))


def test_ratings_allow_for_the_opponents_met():
    rows = board_of(study(AB="WW WL WL WL WL " * 9, BC="WW WW WL " * 40)).rows
    assert [row.name for row in rows] == ["A", "B", "C"]
    assert rows[0].win_rate < rows[1].win_rate


def test_ranks_are_ranges_only_where_the_games_leave_doubt():
    rows = board_of(study(AB="WW WL LL WW " * 5, AC="WW " * 20, BC="WW " * 20)).rows
    assert [(row.name, row.rank) for row in rows] == [("A", (1, 2)), ("B", (1, 2)), ("C", (3, 3))]


def test_an_unbeaten_player_is_finite_and_first():
    results = {"A" + other: "WW " * 12 for other in "CDEFGH"}
    results |= {"B" + other: "WW WL LL " * 4 for other in "CDEFGH"}
    top = board_of(study(**results)).rows[0]
    assert (top.name, top.rank) == ("A", (1, 1))
    assert 1500 < top.rating_interval[0] < top.rating < top.rating_interval[1] < 4000


def test_unconnected_players_are_rated_in_their_own_groups():
    alone = board_of(study(AB="WW WL " * 9)).rows
    rows = board_of(study(AB="WW WL " * 9, CD="WW", DE="WL")).rows
    assert [row.group for row in rows] == [1, 1, 1, 2, 2]
    for row, expected in zip(rows[3:], alone, strict=True):
        assert row.rank == expected.rank
        assert row.rating_interval == pytest.approx(expected.rating_interval)


def test_form_that_a_seed_shares_widens_the_interval():
    def width(shuffle):
        rng, words = random.Random(1), ["WW", "LL"] * 15
        results = {"A" + b: " ".join(rng.sample(words, 30) if shuffle else words) for b in "BCDEF"}
        low, high = next(
            r for r in board_of(study(**results)).rows if r.name == "A"
        ).rating_interval
        return high - low

    assert width(shuffle=False) > 1.7 * width(shuffle=True)


def test_the_seeds_that_change_the_order_are_those_found_by_leaving_each_out():
    rng = random.Random(2)
    records = [
        game_record(a, b, rng.choice([a, b]), seed=seed)
        for seed in range(9)
        for a, b in ["AB", "BA", "AC", "CA", "BC", "CB"]
    ]

    def order(games):
        ratings = {row.name: row.rating for row in board_of(games).rows}
        return [ratings[a] > ratings[b] for a in "ABC" for b in "ABC"]

    expected = [s for s in range(9) if order([r for r in records if r.seed != s]) != order(records)]
    assert 0 < len(expected) < 9
    assert board_of(records).stability.order_changing_seeds == expected


def test_spread_and_seat_advantage():
    found = board_of(study(AB="WL WW LL", AC="W")).stability
    assert (found.seat_advantage.seeds, found.seat_advantage.score) == (3, pytest.approx(2 / 3))
    assert tuple(dict(found.spread["B"]).values()) == (3, 0, 1, 0.5)
    single = board_of(study(AB="W")).stability
    assert (single.seat_advantage, single.order_changing_seeds) == (None, None)
