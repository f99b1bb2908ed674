import re
from html.parser import HTMLParser
from urllib.parse import quote

import pytest
from rich.cells import cell_len

from gin_eval.games.metrics import Spotlight
from gin_eval.report import wording
from gin_eval.report.page import leaderboard_html
from gin_eval.report.terminal import leaderboard_text
from gin_eval.results.run_summary import LeftOut
from gin_eval.stats.results import summarise
from tests.builders import lucky_records, matchup_records, run_summary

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


def html_of(records, **run):
    return leaderboard_html(summarise(records, run_summary(**run)), records)


def terminal(records, width=80, colour=False, **run):
    return leaderboard_text(summarise(records, run_summary(**run)), width=width, colour=colour)


def page(records, **run):
    return "".join(Page(html_of(records, **run)).texts)


@pytest.fixture(params=[terminal, page])
def shown(request):
    """What a reader sees, with white space collapsed."""
    return lambda records, **run: " ".join(request.param(records, **run).split())


def test_the_figures_are_shown(shown):
    text = shown(matchup_records("Zed", "Ann", "WW " * 29 + "WL " * 11, seats={"Zed": MODEL}))
    assert re.search(r"86\.2% 77\.0.92\.1%", text)
    assert re.search(r"Zed vs Ann.* 69.11.0", text)
    assert re.search(r"Bulls.* 240", text)
    assert "empty 160" in text
    assert "depend on the opponents" in text
    assert "Partial" not in text


@pytest.mark.parametrize("played", ["W", "WL", "WW WW", "DD DD"])
def test_thin_evidence_shows_no_false_figure(shown, played):
    text = shown(matchup_records("A", "B", played))
    assert "n/a" in text
    assert not re.search(r"\b(nan|inf)\b|is better than|ranks first", text)


def test_no_games(shown):
    assert "No games were counted" in shown([])


def test_a_partial_run_says_so_first(shown):
    left_out = [LeftOut(case=f"x[seed{n}]", reason=why) for n, why in enumerate("bab")]
    records = matchup_records("A", "B", "WW")
    text = shown(records, cases_counted=1, left_out=left_out, warnings=["Mind the gap."])
    assert re.match(r"Partial\D*1 of 10 cases\D*pytest evals", text)
    assert re.search(r"2 cases[a-z ]*: b x\[seed0\] ?x\[seed2\] 1 case[a-z ]*: a x\[seed1\]", text)
    assert "6 cases: not selected" in text
    assert text.index("Mind the gap.") < text.index("Darts")


def test_a_fake_is_labelled_wherever_it_is_named(shown):
    seats = {"Sham": MODEL | {"fake": True}}
    text = shown(matchup_records("Sham", "Ann", "WW WL", seats=seats))
    assert text.count("Sham") == text.count("Sham (fake)") >= 3
    assert "Ann (fake)" not in text


def test_an_unknown_cost_is_never_shown_as_zero(shown):
    seats = {name: MODEL | {"cost_usd": None} for name in "AB"}
    text = shown(matchup_records("A", "B", "WW", seats=seats), new_spending_usd=None)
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
def test_names_and_messages_stay_text(shown, name, expected):
    seats = {name: MODEL | {"failures": {name: 1}, "reported_models": [name]}}
    text = shown(
        matchup_records(name, "B", "WW", seats=seats),
        cases_counted=1,
        whole_command=name,
        left_out=[LeftOut(case=name, reason=name)],
        warnings=[name],
    )
    assert text.count(expected) >= 8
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


@pytest.mark.parametrize(
    ("played", "expected"),
    [
        ("LL " * 6, "B ranks first"),
        ("LL " * 5, "not rule out that A"),
        ("WL", "No player is ahead"),
    ],
)
def test_the_headline_claims_only_what_the_paired_test_supports(played, expected):
    assert expected in page(matchup_records("A", "B", played))


@pytest.mark.parametrize("width", [40, 60, 80, 120])
def test_the_terminal_fits_and_cuts_no_figure(width):
    name = "模型" * 30
    records = matchup_records(name, "B", "WW " * 29 + "WL " * 11, seats={name: MODEL})
    text = terminal(records, width=width)
    assert max(map(cell_len, text.splitlines())) <= width
    assert all(figure in text for figure in ["77.0-92.1%", "240", "69-11-0", "<0.001"])
    assert text.count("模") == text.count("型") >= 90
    assert "…" not in text


def test_a_long_command_stays_on_one_line():
    command = "pytest " + "evals/some_file.yaml " * 8 + "-n 8"
    assert command in terminal([], cases_counted=0, whole_command=command)


def test_colour_only_when_asked():
    records = matchup_records("A", "B", "WW")
    assert "\x1b[" in terminal(records, colour=True)
    assert "\x1b" not in terminal(records, colour=False)


def test_small_figures_do_not_round_to_nothing():
    assert list(map(wording.dollars, [0, 0.000042, 1234.5])) == ["$0", "$0.000042", "$1,234.50"]
    assert list(map(wording.percent, [0, 1e-5, 1 - 1e-5])) == ["0.0%", "<0.1%", ">99.9%"]


def test_raw_and_adjusted_scores_are_shown_from_the_leaders_side(shown):
    text = shown(lucky_records("Ann", "Zed", [(1, 0.2), (0, 0.4)] * 10))
    assert re.search(r"Zed vs Ann.* 50\.0% .* 70\.0% 65\.2(-|% to )74\.8%", text)
    assert re.search(r"Zed is better than Ann\D*65\.2% to 74\.8%", text)


def test_players_that_no_game_connects_are_ranked_apart(shown):
    text = shown(matchup_records("A", "B", "WW " * 9) + matchup_records("C", "D", "WL"))
    assert re.search(r"cannot be compared between groups.*Group 1.* B .*Group 2.* C .*1.2", text)
    assert "ranks first" not in text


@pytest.mark.parametrize("seats", [{}, {"A": MODEL}])
def test_repeats_are_a_warning_only_for_a_model(shown, seats):
    text = shown(matchup_records("A", "B", "WW WW WW", transcript="same", seats=seats))
    assert "Left out: 4 games" in text
    assert ("Warning: A against B: 2 of 3 pairs repeated" in text) == bool(seats)


def test_the_page_tells_of_seats_and_seeds():
    records = matchup_records("A", "B", "WL " * 9 + "WW")
    assert "seat 0 has an advantage" in page(records)
    assert "seed 10 changes" in page(records)


def test_elo_is_shown_with_its_limits(shown):
    text = shown(matchup_records("A", "B", "W"))
    assert re.search(r"A .*1516.*B .*1484", text)
    assert wording.ELO_NOTE in text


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
    assert "Dotted level: chance, 20.0%." in html
    assert "70.0%" in html.partition("By leg, in figures")[2]


def test_a_featured_game_says_where_to_look():
    spotlights = [Spotlight("Best <leg>", 1, "{0} beat {1}.", 0)]
    records = matchup_records("<i>", "B", "W", spotlights=spotlights, seats={"B": {"fake": True}})
    text = " ".join(page(records).split())
    assert re.search(r"Best <leg> <i> 100.40 B \(fake\) <i> beat B \(fake\)\.", text)
    link = f'href="viewer.html#game={quote(records[0].id)}&amp;move=0">Replay seed 1, move 0<'
    assert link in html_of(records)
    assert "Featured" not in page(matchup_records("A", "B", "W"))


def test_the_terminal_caps_a_gauntlet_and_keeps_the_models_matchups():
    records = [game for n in range(30) for game in matchup_records("Top", f"Bot{n}", "WW")]
    records += matchup_records("Model", "Bot29", "LL", seats={"Model": MODEL})
    text = terminal(records)
    assert text.count(" vs ") == 15
    assert "Bot29 vs Model" in text
    assert "16 more matchups" in text
    assert page(records).count("vs ") == 31


def test_a_headline_is_a_total_unless_it_has_a_chance_level(shown):
    seats = {"A": {"tallies": {"bulls": (7, 10), "hits": (3, 8)}}}
    assert re.search(r"\$0 14 ?37\.5%", shown(matchup_records("A", "B", "WW", seats=seats)))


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
