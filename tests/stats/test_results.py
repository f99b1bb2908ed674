import random

import pytest
from scipy import stats

from gin_eval.report.summarise import summarise
from gin_eval.results.records import Conditions
from gin_eval.results.usage import Tokens
from tests.builders import game_record, matchup_records, run_summary


def board_of(records):
    (board,) = summarise(records, run_summary()).leaderboards
    return board


def test_no_games_give_no_leaderboard():
    results = summarise([], run_summary())
    assert (results.leaderboards, results.gates, results.format_version) == ([], [], 1)


def test_rows_are_ranked_and_counted():
    top, bottom = board_of(matchup_records("Zed", "Ann", "WW " * 30 + "WL " * 9 + "LD")).rows
    assert (top.name, top.games, top.wins, top.losses, top.draws) == ("Zed", 80, 69, 10, 1)
    assert (top.win_rate, bottom.win_rate) == (69 / 80, 10 / 80)
    assert top.wilson == pytest.approx((0.770, 0.921), abs=5e-4)
    assert top.points_per_game == (69 * 100 + 11 * 40) / 80


def test_a_matchup_is_tested_by_game_and_by_pair():
    (matchup,) = board_of(matchup_records("A", "B", "WW WW WW WL WD LL")).matchups
    assert (matchup.players, matchup.pairs, matchup.games) == (("A", "B"), 6, 12)
    assert (matchup.wins, matchup.losses, matchup.draws) == (8, 3, 1)
    assert matchup.score == pytest.approx(8.5 / 12)
    scores = [1, 1, 1, 0.5, 0.75, 0]
    assert matchup.standard_error == pytest.approx(stats.sem(scores))
    assert matchup.binomial_p_value == pytest.approx(stats.binomtest(8, 11).pvalue)
    paired = stats.permutation_test(([x - 0.5 for x in scores],), sum, permutation_type="samples")
    assert matchup.p_value == pytest.approx(paired.pvalue)


@pytest.mark.parametrize(
    ("results", "pairs", "score", "p_value", "binomial"),
    [
        ("WW", 1, 1, 1, 0.5),
        ("WW WW WW", 3, 1, 1 / 4, 1 / 32),
        ("DD DD", 2, 0.5, 1, 1),
        ("L L L L", 4, 0, 1 / 8, 1 / 8),
    ],
)
def test_matchups_with_no_spread(results, pairs, score, p_value, binomial):
    board = board_of(matchup_records("A", "B", results))
    (matchup,) = board.matchups
    assert (matchup.pairs, matchup.score, matchup.standard_error) == (pairs, score, None)
    assert (matchup.p_value, matchup.binomial_p_value) == (p_value, binomial)
    assert all(0 <= row.wilson[0] < row.wilson[1] <= 1 for row in board.rows)


def test_chi_square_needs_two_matchups_with_a_decisive_game():
    records = matchup_records("A", "B", "WW " * 5) + matchup_records("A", "C", "DD")
    assert board_of(records).chi_square is None
    assert "fewer than two" in board_of(records).chi_square_reason
    for pairs, small in [(4, True), (5, False)]:
        board = board_of(records + matchup_records("B", "C", "WL " * pairs))
        test = board.chi_square
        assert (test.statistic, test.degrees_of_freedom) == (10, 2)
        assert (test.small_expected_counts, board.chi_square_reason) == (small, None)


def test_usage_adds_up():
    seat = {
        "type": "llm",
        "calls": 4,
        "latency_ms": 1000,
        "cost_usd": 0.1,
        "given_up": 1,
        "failures": {"timeout": 1, "empty": 2},
        "tokens": Tokens(input=10, output=5, cached=2, reasoning=1),
        "reported_models": ["m-2", "m-1"],
    }
    model, bot = board_of(matchup_records("A", "B", "WW W", seats={"A": seat})).rows
    assert (model.cost_usd, model.cost_per_game_usd) == (0.3, 0.1)
    assert (model.calls, model.mean_latency_ms, model.given_up) == (12, 250, 3)
    assert model.failures == {"empty": 6, "timeout": 3}
    assert model.tokens == Tokens(input=30, output=15, cached=6, reasoning=3)
    assert model.reported_models == ["m-1", "m-2"]
    assert (bot.cost_usd, bot.mean_latency_ms) == (0, None)


def test_one_unknown_price_makes_the_cost_unknown():
    row = board_of(
        game_record("A", "B", "A", seed=seed, seats={"A": {"cost_usd": cost}})
        for seed, cost in enumerate([1.5, None])
    ).rows[0]
    assert (row.cost_usd, row.cost_per_game_usd) == (None, None)


def test_a_seed_is_one_unit_of_a_metric_however_many_games_share_it():
    def bulls(opponents):
        return (
            board_of(
                game_record(
                    "A", other, "A", seed=seed, seats={"A": {"tallies": {"bulls": (hits, 9)}}}
                )
                for seed, hits in enumerate([0, 9, 9, 0])
                for other in opponents
            )
            .rows[0]
            .metrics["bulls"]
        )

    once, thrice = bulls("B"), bulls("BCD")
    assert (thrice.total, thrice.opportunities, thrice.value) == (54, 108, 0.5)
    assert once.interval == thrice.interval


def test_a_metric_without_evidence_is_null():
    seats = {"A": {"tallies": {"visit": (90, 2), "bulls": (0, 0)}}}
    metrics = board_of(matchup_records("A", "B", "WW", seats=seats)).rows[0].metrics
    assert (metrics["bulls"].value, metrics["bulls"].interval) == (None, None)
    assert (metrics["visit"].value, metrics["visit"].interval) == (45, None)


def test_conditions_split_leaderboards_but_a_fake_is_fake_on_all():
    records = [
        game_record("A", "B", "A", conditions=Conditions(rules={"legs": 1, "double_out": True})),
        game_record("B", "A", "A", conditions=Conditions(rules={"double_out": True, "legs": 1})),
        game_record("A", "B", "A", seats={"B": {"fake": True}}),
    ]
    boards = summarise(records, run_summary()).leaderboards
    assert [(board.games, len(board.conditions.rules)) for board in boards] == [(1, 0), (2, 2)]
    for board in boards:
        assert [row.fake for row in board.rows] == [False, True]
        assert board.matchups[0].fake == (False, True)


def test_dates_span_the_recordings():
    times = {"played_at": "2026-01-02T23:59:00Z", "finished_at": "2026-01-04T00:01:00Z"}
    board = board_of([game_record("A", "B", "A", **times), game_record("B", "C", "B")])
    assert (board.first_recorded, board.last_recorded) == ("2026-01-02", "2026-01-04")


def test_order_and_repeats_change_no_byte():
    rng = random.Random(1)
    records = [
        game_record(
            a,
            b,
            rng.choice([a, b, None]),
            seed=seed,
            conditions=Conditions(history_level=rng.choice(["none", "full"])),
            seats={a: {"cost_usd": rng.random(), "tallies": {"visit": (rng.random(), 3)}}},
        )
        for seed in range(12)
        for a, b in ["AB", "BA", "AC", "CB"]
    ]
    expected = summarise(records, run_summary()).model_dump_json()
    for _ in range(5):
        mixed = rng.sample(records + records[:9], len(records) + 9)
        assert summarise(iter(mixed), run_summary()).model_dump_json() == expected
