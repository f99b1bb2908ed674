import re
from html.parser import HTMLParser
from urllib.parse import quote

import pytest

from gin_eval.games.metrics import Metric, Spotlight
from gin_eval.report import wording
from gin_eval.report.page import leaderboard_html
from gin_eval.report.summarise import summarise
from gin_eval.results.run_summary import LeftOut
from tests.browser.study import GATE, SWEEP
from tests.builders import Darts, lucky_records, matchup_records, run_summary

MODEL = {"type": "llm", "calls": 9, "failures": {"empty": 2}, "tallies": {"bulls": (3, 10)}}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        if self.tags[-1:] not in (["style"], ["script"]):
            self.texts.append(data)


def html_of(records, gates=(), sweeps=(), **run):
    results = summarise(records, run_summary(**run), gates=gates)
    return leaderboard_html(results.model_copy(update={"sweeps": sweeps}), records)


def page(records, **run):
    """What a reader sees, with white space collapsed."""
    return " ".join("".join(Page(html_of(records, **run)).texts).split())


def test_the_figures_are_shown_with_one_rating_and_one_interval_for_the_share():
    records = matchup_records("Zed", "Ann", "WW " * 29 + "WL " * 11, seats={"Zed": MODEL})
    zed = summarise(records, run_summary()).leaderboards[0].rows[0]
    text = page(records)
    low, high = map(round, zed.anchored_interval)
    assert f"{zed.anchored_rating:.0f} {low} to {high}" in text
    assert "from Ann, the anchor" in text
    assert f"{zed.rating:.0f}" not in text
    assert len(re.findall(r"86\.2% ?\d\d\.\d\D{1,5}\d\d\.\d%", text)) == 1
    assert re.search(r"Zed vs Ann.* 69.11.0", text)
    assert "empty 160" in text
    assert "Partial" not in text


def test_a_partial_run_says_first_who_is_missing_what_it_spent_and_how_to_go_on():
    left_out = [LeftOut(case=f"x[seed{n}]", reason=why) for n, why in enumerate("bab")]
    text = page(
        matchup_records("A", "B", "WW " * 9, seats={"A": MODEL | {"cost_usd": 0.115}}),
        cases_counted=1,
        left_out=left_out,
        missing_players=["Big"],
        unplayed_matchups=9,
        new_spending_usd=3.01,
        continue_command="pytest evals --gin-budget=3",
    )
    top = text.partition("Darts")[0]
    assert re.search(r"Partial.*\$3\.01.*Big has no results.*1 of its 10.*9 planned", top)
    assert re.findall(r"pytest \S+ \S+", top) == ["pytest evals --gin-budget=3"]
    assert "$2.07" not in top
    assert re.search(r"2 cases[a-z ]*: b x\[seed0\] ?x\[seed2\] 1 case[a-z ]*: a x\[seed1\]", top)
    assert "6 cases: not selected" in top


def test_a_replay_says_what_the_recordings_cost():
    text = page(matchup_records("A", "B", "WW", seats={"A": MODEL | {"cost_usd": 2}}))
    assert re.search(r"Spent in this run ?\$0 Cost to record ?\$4\.00", text)


@pytest.mark.parametrize("flag", ["--gin-reports=/home/ann/out", "'--gin-reports=/home/ann/a b'"])
def test_the_page_holds_nothing_of_the_machine(flag):
    command = f"pytest evals {flag} --gin-offline"
    text = page([], command=command, replay_command=command, host="anns-laptop")
    assert "pytest evals --gin-offline" in text
    assert not re.search("/home|laptop", text)


def test_a_gate_has_the_only_interval_for_its_games_and_explains_its_words():
    records = matchup_records("A", "B", "WW WW WL " * 5)
    interval = re.compile(r"\d% to [\d.]+%")
    assert interval.search(page(records))
    text = page(records, gates=[GATE]).partition("Stability")[0]
    assert interval.findall(text) == ["1% to 92.2%"]
    assert re.search("10 wins in 100.*The margin is the smallest drop", text.partition("Darts")[0])
    assert re.search("A seed.*a pair is", text)
    assert "-Be bold.+Be <b>calm." in text


def test_a_share_with_luck_taken_out_is_labelled_and_never_past_all():
    text = page(lucky_records("A", "B", [(1, 1.1), (1, 1.0), (0.5, 1.02), (0, 1.05)] * 5))
    assert "With luck taken out" in text
    assert max(map(float, re.findall(r"([\d.]+)%", text))) == 100
    assert wording.held(0.99, (0.7, 0.9)) == 0.9


def test_a_draw_with_unequal_scores_is_explained():
    assert "counts as a draw" in page(matchup_records("A", "B", "DD", scores=(8, 10)))
    assert "counts as a draw" not in page(matchup_records("A", "B", "DD"))


def test_mistakes_show_their_counts_and_link_to_their_moves(monkeypatch):
    bust = Metric("bust", "Bust", "Certain mistakes", "Busts per visit.")
    monkeypatch.setattr(Darts, "metrics", lambda self: [bust])
    seats = {"A b": {"tallies": {"bust": (3, 8)}}, "C": {"tallies": {"bust": (0, 8)}}}
    html = html_of(matchup_records("A b", "C", "W", seats=seats))
    link = r"viewer.html#board=\w+&amp;player=A%20b&amp;show=mistake%3Abust"
    assert re.search(f'href="{link}">3 of 8</a>', html)
    assert "<small>0 of 8</small>" in html


@pytest.mark.parametrize(("scores", "is_close"), [((108, 0), False), ((108, 90), True)])
def test_a_rout_is_never_the_closest_game(scores, is_close):
    spotlights = [Spotlight("Closest game", 1, "Close.")]
    records = matchup_records("A", "B", "W", scores=scores, spotlights=spotlights)
    assert ("Closest game" in page(records)) == is_close


def test_worst_moves_name_the_opponent():
    move = {"move": 3, "phase": "throw", "played": "low", "better": "high", "loss": 2}
    seats = {"A": {"grades": {"by_phase": {"throw": (2, 1)}, "worst": [move]}}}
    records = [game for other in "BC" for game in matchup_records("A", other, "W", seats=seats)]
    assert re.search(r"A bot B 2\.0 low.*A bot C 2\.0 low", page(records))


def test_a_sweep_has_a_table_in_order_and_its_tests():
    text = page([], sweeps=[SWEEP])
    assert re.search(r"Player ?0 ?0\.1 ?0\.2 ?0\.5 ?0\.7 ?1 A 60\.0% 50\.0.70\.0% 9 seeds", text)
    assert f"Settled {SWEEP.tests[0].summary}" in text


def test_elo_is_charted_for_a_game_that_charts_change_over_time(monkeypatch):
    records = matchup_records("A", "B", "W")
    assert re.search(r"A .*1516.*B .*1484", page(records))
    monkeypatch.setattr(Darts, "metrics", lambda self: [])
    assert "Elo" not in page(records)


@pytest.mark.parametrize("played", ["W", "WL", "WW WW", "DD DD"])
def test_thin_evidence_shows_no_false_figure(played):
    text = page(matchup_records("A", "B", played))
    assert "n/a" in text
    assert not re.search(r"\b(nan|inf)\b|is better than|ranks first", text)


def test_no_games():
    assert "No games or positions were counted" in page([])


def test_a_fake_is_labelled_wherever_it_is_named():
    seats = {"Sham": MODEL | {"fake": True}}
    text = page(matchup_records("Sham", "Ann", "WW WL", seats=seats))
    assert text.count("Sham") == text.count("Sham (fake)") >= 3
    assert "Ann (fake)" not in text


def test_an_unknown_cost_is_never_shown_as_zero():
    seats = {name: MODEL | {"cost_usd": None} for name in "AB"}
    text = page(matchup_records("A", "B", "WW", seats=seats), new_spending_usd=None)
    assert "unknown" in text
    assert "$" not in text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("[red]x[/red]", "[red]x[/red]"),
        (":smile:", ":smile:"),
        ("{{7*7}}", "{{7*7}}"),
        ("\x1b[2J\x9b\r", r"\x1b[2J\x9b\r"),
        ("a\u202eb", r"a\u202eb"),
    ],
)
def test_names_and_messages_stay_text(name, expected):
    seats = {name: MODEL | {"failures": {name: 1}, "reported_models": [name]}}
    text = page(
        matchup_records(name, "B", "WW", seats=seats),
        cases_counted=1,
        whole_command=name,
        left_out=[LeftOut(case=name, reason=name)],
        warnings=[name],
    )
    assert text.count(expected) >= 6
    assert text.isprintable()


def test_a_name_adds_no_element_to_the_page_and_nothing_is_loaded():
    name = '"></style></script><img src=x onerror=alert(1)>'

    def records(name):
        seats = {name: MODEL | {"reported_models": [name], "settings": {"model": name}}}
        return matchup_records(name, "B", "WW", seats=seats)

    html = html_of(records(name), warnings=[name], host=name)
    parsed = Page(html)
    assert name in parsed.texts
    harmless = Page(html_of(records("A" * len(name)), warnings=["A"]))
    assert parsed.tags == harmless.tags
    assert not {"src", "onerror"} & parsed.attributes
    assert all(link.startswith(("#", "viewer.html")) for link in re.findall('href="(.*?)"', html))
    assert not re.search(r"url\(|@import", html)


def test_the_page_has_a_table_per_group_and_ends_with_the_replay_command():
    seats = {"A": {"tallies": {"bulls": (1, 2), "visit": (60, 1)}}}
    text = page(matchup_records("A", "B", "WW", seats=seats, played_at="2026-02-03T04:05:06Z"))
    order = ["Head to head", "Aim", "Scoring", "pytest evals --gin-offline", "2026-02-03"]
    assert sorted(order, key=text.index) == order


def test_small_figures_do_not_round_to_nothing():
    assert list(map(wording.dollars, [0, 0.000042, 1234.5])) == ["$0", "$0.000042", "$1,234.50"]
    assert list(map(wording.percent, [0, 1e-5, 1 - 1e-5])) == ["0.0%", "<0.1%", ">99.9%"]


def test_raw_and_adjusted_scores_are_shown_from_the_leaders_side():
    text = page(lucky_records("Ann", "Zed", [(1, 0.2), (0, 0.4)] * 10))
    assert re.search(r"Zed vs Ann 50\.0% 70\.0% 65\.2% to 74\.8%", text)
    assert "Zed is better than Ann" in text


def test_players_that_no_game_connects_are_ranked_apart():
    text = page(matchup_records("A", "B", "WW " * 9) + matchup_records("C", "D", "WL"))
    assert re.search(r"Group ?W-L-D.*1 18-0-0.*1 0-18-0.*2 1-1-0.*2 1-1-0", text)
    assert "cannot be compared between groups" in text
    assert "ranks first" not in text


@pytest.mark.parametrize("seats", [{}, {"A": MODEL}])
def test_repeats_are_a_warning_only_for_a_model(seats):
    text = page(matchup_records("A", "B", "WW WW WW", transcript="same", seats=seats))
    assert "Left out: 4 games" in text
    assert ("Warning: A against B: 2 of 3 pairs repeated" in text) == bool(seats)


def test_the_page_tells_of_seats_and_seeds():
    records = matchup_records("A", "B", "WL " * 9 + "WW")
    assert "seat 0 has an advantage" in page(records)
    assert "seed 10 changes" in page(records)


def test_only_metrics_with_an_opportunity_are_on_the_page():
    text = page(matchup_records("A", "B", "WW", seats={"A": {"tallies": {"hits": (0, 4)}}}))
    assert "Hits chance: 25.0%" in text
    assert not re.search("Bulls|Scoring|By leg|Finishing", text)


def test_a_metric_by_opponent_puts_each_value_under_its_opponent():
    records = [
        *matchup_records("A", "B", "WW", seats={"A": {"tallies": {"hits": (9, 10)}}}),
        *matchup_records("A", "C", "WW", seats={"A": {"tallies": {"hits": (1, 10)}}}),
    ]
    grid = " ".join(page(records).split()).partition("Hits, by opponent")[2]
    assert re.search(r"vs B ?vs C A 90\.0% \S+ 10\.0% \S+ Each figure", grid)


def test_a_series_is_a_chart_with_its_chance_and_its_figures():
    seats = {"A": {"tallies": {"leg1": (1, 10), "leg3": (7, 10)}}}
    html = html_of(matchup_records("A", "B", "WW WL", seats=seats))
    assert 'aria-label="By leg. A: from 10% to 70%, lowest 10%, highest 70%."' in html
    assert ">chance, 20.0%</span>" in html
    assert "70.0%" in html.partition("By leg, in figures")[2]


def test_a_featured_game_says_where_to_look():
    spotlights = [Spotlight("Best <leg>", 1, "{0} beat {1}.", 0)]
    records = matchup_records("<i>", "B", "W", spotlights=spotlights, seats={"B": {"fake": True}})
    text = " ".join(page(records).split())
    assert re.search(r"Best <leg> <i> 100.40 B \(fake\) <i> beat B \(fake\)\.", text)
    link = f'href="viewer.html#game={quote(records[0].id)}&amp;move=0">Replay seed 1, move 0<'
    assert link in html_of(records)
    assert "Featured" not in page(matchup_records("A", "B", "W"))


def test_a_headline_is_a_total_unless_it_has_a_chance_level():
    seats = {"A": {"tallies": {"bulls": (7, 10), "hits": (3, 8)}}}
    assert re.search(r" 14 ?37\.5%", page(matchup_records("A", "B", "WW", seats=seats)))


@pytest.mark.parametrize(
    ("pairings", "tables", "empty"), [("AX AY BX BY", 2, 0), ("AB AX BX", 1, 3)]
)
def test_a_gauntlet_gets_a_table_by_opponent_for_each_side(pairings, tables, empty):
    seats = {name: {"tallies": {"hits": (1, 2)}} for name in "ABXY"}
    html = html_of(
        [r for a, b in pairings.split() for r in matchup_records(a, b, "W", seats=seats)]
    )
    assert html.count('aria-label="Hits, by opponent"') == tables
    assert html.count("<td></td>") == empty
