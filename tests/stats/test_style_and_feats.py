"""Words for style, spreads, and the games that are featured by rating."""

import re

import pytest

from gin_eval import Metric, Spotlight, Trait
from gin_eval.report.summarise import summarise
from tests.builders import Darts, game_record, matchup_records, run_summary


def board_of(records):
    return summarise(records, run_summary()).leaderboards[0]


def featured(records):
    return {game.title: game for game in board_of(records).featured}


def row_with(key, tallies):
    records = [
        game_record("A", "B", "A", seed=seed, seats={"A": {"tallies": {key: tally}}})
        for seed, tally in enumerate(tallies)
    ]
    return board_of(records).rows[0]


@pytest.mark.parametrize(
    ("hits", "words"),
    [([8, 9] * 10, ["sharp"]), ([1, 2] * 10, ["wild"]), ([8, 9], []), ([1, 2], []), ([], [])],
)
def test_words_need_the_whole_interval_past_the_threshold(monkeypatch, hits, words):
    traits = [Trait("sharp", "hits", "above", 0.7), Trait("wild", "hits", "below", 0.3)]
    monkeypatch.setattr(Darts, "traits", lambda self: traits)
    assert row_with("hits", [(count, 10) for count in hits] or [(0, 0)]).style == words


def test_a_spread_is_the_root_of_a_mean(monkeypatch):
    metrics = [Metric(kind, kind, "Aim", "", kind=kind) for kind in ("mean", "spread")]
    monkeypatch.setattr(Darts, "metrics", lambda self: metrics)
    tallies = [(40, 2), (50, 2), (60, 2)]
    mean, spread = (row_with(kind, tallies).metrics[kind] for kind in ("mean", "spread"))
    assert (mean.value, spread.value) == (25, 5)
    assert [end**2 for end in spread.interval] == pytest.approx(mean.interval)


def test_the_upset_is_the_widest_win_over_the_most_rating_points():
    records = matchup_records("A", "B", "WW WW WW WL") + matchup_records("B", "C", "WW WW WW WL")
    records += matchup_records("A", "C", "WW WW WW WW WW WL")
    records.append(game_record("A", "C", "C", seed=9, scores=(0, 100)))
    records.append(game_record("A", "C", "C", seed=10, scores=(0, 120), forfeited_by=["A"]))
    ratings = {row.name: row.rating for row in board_of(records).rows}
    upset = featured(records)["Biggest upset"]
    assert upset.seed == 9
    gap = ratings["A"] - ratings["C"]
    assert re.search(f"C beat A.* {gap:.0f} points", upset.reason)


def test_a_win_between_near_equals_is_no_upset():
    assert "Biggest upset" not in featured(matchup_records("A", "B", "WW WL WL WL WL WL"))


def test_the_pair_won_from_both_seats_is_the_least_expected(monkeypatch):
    records = matchup_records("A", "B", "WW WW WL LL DD")
    pair = featured(records)["Won from both seats"]
    assert (pair.id, pair.paired_id) == (records[6].id, records[7].id)
    assert re.search("B beat A.*100-40.*100-40", pair.reason)
    assert "Won from both seats" not in featured(matchup_records("A", "B", "WL W WD"))
    monkeypatch.setattr(Darts, "seats_differ", False)
    assert "Won from both seats" not in featured(records)


def test_a_bots_deed_gives_way_to_a_models():
    spotlights = [Spotlight("Miss", 9, "{0}", seat=0), Spotlight("Miss", 1, "{1}", seat=1)]
    for kind, chosen in (("llm", "B"), ("bot", "A")):
        record = game_record("A", "B", "A", spotlights=spotlights, seats={"B": {"type": kind}})
        assert featured([record])["Miss"].reason == chosen
