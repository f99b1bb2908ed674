"""Metrics by opponent, and featured games."""

from gin_eval.games.metrics import Spotlight
from gin_eval.report.summarise import summarise
from tests.builders import game_record, matchup_records, run_summary


def board_of(records):
    return summarise(records, run_summary()).leaderboards[0]


def test_a_value_by_opponent_is_that_of_the_matchup_alone():
    easy = matchup_records("A", "B", "WW WW", seats={"A": {"tallies": {"hits": (9, 10)}}})
    hard = matchup_records("A", "C", "WL WL", seats={"A": {"tallies": {"hits": (1, 10)}}})
    rows = {row.name: row for row in board_of(easy + hard).rows}
    assert list(rows["A"].metrics_by_opponent) == ["hits"]
    against = rows["A"].metrics_by_opponent["hits"]
    assert {name: found.value for name, found in against.items()} == {"B": 0.9, "C": 0.1}
    assert against["B"] == board_of(easy).rows[0].metrics["hits"]
    assert against["B"].interval[0] < 0.9 < against["B"].interval[1]
    assert rows["B"].metrics_by_opponent["hits"]["A"].value is None


def test_the_heaviest_game_is_featured_and_the_first_among_equals():
    records = [
        game_record("A", "B", "B", seed=seed, spotlights=[Spotlight(title, weight, "Why.", seed)])
        for seed, (title, weight) in enumerate([("X", -3), ("X", -1), ("X", -1), ("Y", 0)])
    ]
    first, second = board_of(records[::-1]).featured
    assert (first.title, first.id, first.seed, first.move) == ("X", records[1].id, 1, 1)
    assert (first.players, first.scores) == (("A", "B"), (40, 100))
    assert (second.title, second.seed, second.moves_file) == ("Y", 3, records[3].moves_file)


def test_names_fill_a_reason_as_text_and_a_fake_is_labelled():
    spotlights = [Spotlight("X", 1, "{1} beat {0} {2} {0.real} {")]
    record = game_record("{1}", r"\1{0}", None, spotlights=spotlights, seats={"{1}": {"fake": 1}})
    (game,) = board_of([record]).featured
    assert game.reason == r"\1{0} beat {1} (fake) {2} {0.real} {"
    assert game.fake == (True, False)
