import pytest

from gin_eval.report.summarise import summarise
from gin_eval.results.models import Design
from gin_eval.results.records import Conditions
from tests.builders import matchup_records, run_summary

FIELD = {"AB": "WW WL WL LL WW " * 5, "AC": "WW " * 25, "BC": "WW " * 25}
"""C lost every game, so its rating is the easiest to move."""


def board_of(results, seats=None, **design):
    records = []
    for (first, second), played in results.items():
        records += matchup_records(first, second, played, seats=seats)
    designs = [Design("darts", Conditions(), **design)]
    return summarise(records, run_summary(), designs).leaderboards[0]


def rows_of(board):
    return {row.name: row for row in board.rows}


def test_the_anchor_is_at_1500_and_the_gaps_are_those_of_the_ratings():
    rows = rows_of(board_of(FIELD, anchor="B"))
    assert (rows["B"].anchored_rating, rows["B"].anchored_interval) == (1500, (1500, 1500))
    assert rows["A"].anchored_rating - 1500 == pytest.approx(rows["A"].rating - rows["B"].rating)


def test_the_anchor_is_the_one_named_then_the_reference_bot_then_the_first_listed():
    seats = {
        "B": {"settings": {"bot": "random", "noise": 0.1}},
        "C": {"settings": {"bot": "random"}},
    }
    assert board_of(FIELD, seats, anchor="A", listed="BAC").anchor == "A"
    assert board_of(FIELD, seats, listed="BAC").anchor == "C"
    assert board_of(FIELD | {"AN": "WW LL"}, listed="NBAC").anchor == "B"
    absent = board_of(FIELD, anchor="Z", listed="BAC")
    assert absent.anchor == "B"
    assert "Z" in absent.warnings[0]


@pytest.mark.parametrize("resolution", [None, 50])
@pytest.mark.parametrize("played", ["WW WW", "LL LL", "WL WW"])
@pytest.mark.parametrize("opponents", ["A", "C", "ABCM"])
def test_a_newcomer_with_two_pairs_moves_nobody(opponents, played, resolution):
    field = FIELD | {"BM": "WW WW"}
    before = rows_of(board_of(field, anchor="B", resolution=resolution))
    field |= {name + "N": played for name in opponents}
    after = rows_of(board_of(field, anchor="B", resolution=resolution))
    for name, row in before.items():
        assert after[name].anchored_interval == pytest.approx(row.anchored_interval)
    low, high = after["N"].anchored_interval
    assert after["N"].provisional
    assert high - low > 400


def test_players_whom_no_games_connect_to_the_anchor_have_no_anchored_rating():
    board = board_of(FIELD | {"XY": "WW " * 9}, anchor="Y")
    assert [row.name for row in board.rows if row.anchored_rating is None] == ["A", "B", "C"]
    assert [each.players for each in board.neighbours] == [("A", "B"), ("B", "C"), ("X", "Y")]


@pytest.mark.parametrize("resolution", [None, 50])
def test_ranks_and_sentences_say_the_same(resolution):
    results = {"AB": "WW WL " * 8, "AC": "WW WW WL " * 20, "BC": "WL WW " * 30, "CD": "WW LL"}
    board = board_of(results, resolution=resolution)
    rows = rows_of(board)
    assert {matchup.status for matchup in board.matchups} == {"settled", "open"}
    for found in [*board.matchups, *board.neighbours]:
        first, second = found.players
        winners = [a for a, b in [(first, second), (second, first)] if b in rows[a].better_than]
        assert winners == ([found.better] if found.better else [])
        assert found.sentence.startswith(f"{found.better} is better") == (found.status == "settled")
    for name, row in rows.items():
        above = sum(name in other.better_than for other in board.rows)
        assert row.rank == (1 + above, 4 - len(row.better_than))


def test_an_adaptive_board_needs_more_evidence_and_has_wider_intervals():
    results = {"AB": "WW WL WL WW LL WW " * 6}
    fixed, adaptive = board_of(results), board_of(results, resolution=50)
    assert (fixed.matchups[0].better, adaptive.matchups[0].better) == ("A", None)
    assert adaptive.matchups[0].p_value < 0.05 < adaptive.matchups[0].holm_p_value
    assert adaptive.matchups[0].interval[0] < fixed.matchups[0].interval[0]
    for key in ("anchored_interval", "rating_interval", "wilson"):
        assert getattr(adaptive.rows[1], key)[0] < getattr(fixed.rows[1], key)[0]


def test_neighbours_are_close_only_once_the_whole_interval_is_within_the_resolution():
    def status(seeds):
        return board_of({"AB": "WW LL WL WL " * (seeds // 4)}, resolution=50).neighbours[0].status

    assert (status(100), status(300)) == ("open", "close")
