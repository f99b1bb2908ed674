import re

import pytest
from rich.cells import cell_len

from gin_eval.report.markdown import summary_markdown
from gin_eval.report.summarise import summarise
from gin_eval.report.terminal import leaderboard_text
from gin_eval.results.run_summary import LeftOut
from tests.builders import lucky_records, matchup_records, run_summary

MODEL = {"type": "llm", "calls": 9, "failures": {"empty": 2}, "tallies": {"bulls": (3, 10)}}
LOPSIDED = "WW " * 29 + "WL " * 11
either_length = pytest.mark.parametrize("verbosity", [0, 1])


def terminal(records, verbosity=0, width=80, colour=False, **run):
    results = summarise(records, run_summary(**run))
    return leaderboard_text(results, width=width, colour=colour, verbosity=verbosity)


def words(records, verbosity=0, **run):
    return " ".join(terminal(records, verbosity, **run).split())


def test_the_short_table_has_the_anchored_rating_alone():
    records = matchup_records("Zed", "Ann", LOPSIDED, seats={"Zed": MODEL})
    board = summarise(records, run_summary()).leaderboards[0]
    (row,) = (row for row in board.rows if row.name != board.anchor)
    text, (low, high) = words(records), row.anchored_interval
    assert f"{row.anchored_rating:.0f} {low:.0f} to {high:.0f}" in text
    assert f"{row.rating:.0f}" not in text
    assert "69-11-0 22.2% $0" in text and "Zed ranks first" in text


def test_v_adds_the_matchups_the_metrics_and_the_failures():
    text = words(matchup_records("Zed", "Ann", LOPSIDED, seats={"Zed": MODEL}), 1)
    assert re.findall(r"86\.2% [\d.]+-[\d.]+%", text) == ["86.2% 79.0-93.5%"]
    assert "empty 160" in text and re.search(r"Elo: Zed \d+, Ann \d+", text)
    assert re.search(r"Bulls.* 240.*Zed vs Ann.* 69-11-0", text)


@either_length
@pytest.mark.parametrize("played", ["W", "WL", "WW WW", "DD DD"])
def test_thin_evidence_shows_no_false_figure(played, verbosity):
    text = words(matchup_records("A", "B", played), verbosity)
    assert not re.search(r"\b(nan|inf)\b|is better than|ranks first", text)


def test_no_share_is_over_the_whole():
    text = words(lucky_records("Ann", "Zed", [(1, 1.1), (1, 0.96)] * 10), 1)
    assert max(map(float, re.findall(r"([\d.]+)%", text))) == 100


def test_a_partial_run_says_so_first_and_ends_with_one_whole_command():
    command = "pytest " + "evals/some_file.yaml " * 8 + "--gin-budget=3"
    left_out = [LeftOut(case=f"x[seed{n}]", reason=why) for n, why in enumerate("bab")]
    run = {"cases_counted": 1, "left_out": left_out, "continue_command": command}
    text = terminal([], missing_players=["Zed"], **run)
    assert text.startswith("Partial results: 1 of 10 cases.") and "Zed has no results" in text
    assert text.endswith(f"{command}\n") and text.count("pytest") == 1
    assert "2 cases: b x[seed0] x[seed2] 1 case: a x[seed1] 6 cases: not" in words([], 1, **run)


def test_the_comparison_with_an_earlier_revision_is_printed():
    assert "A is worse than it was." in terminal([], revisions=["A is worse than it was."])


@either_length
def test_a_fake_is_labelled_and_an_unknown_cost_is_never_zero(verbosity):
    seats = {"Sham": MODEL | {"fake": True, "cost_usd": None}, "Ann": MODEL | {"cost_usd": None}}
    records = matchup_records("Sham", "Ann", LOPSIDED, seats=seats)
    text = words(records, verbosity, new_spending_usd=None)
    assert text.count("Sham") == text.count("Sham (fake)") >= 2
    assert "unknown" in text and "$" not in text


@either_length
@pytest.mark.parametrize(
    ("name", "expected"),
    [("[red]x[/red]", "[red]x[/red]"), (":smile:", ":smile:"), ("\x1b[2J\u202e", r"\x1b[2J\u202e")],
)
def test_names_and_messages_stay_text(name, expected, verbosity):
    run = {"cases_counted": 1, "continue_command": name, "warnings": [name]}
    text = words(matchup_records(name, "B", LOPSIDED), verbosity, missing_players=[name], **run)
    assert text.count(expected) >= 5 and text.isprintable()


def test_a_name_adds_no_cell_link_or_mention_to_the_summary():
    records = matchup_records("a|[b](c) @d <e> www.f.example", "B", LOPSIDED)
    text = summary_markdown(summarise(records, run_summary()))
    assert {line.count("|") for line in text.splitlines()} == {0, 6}
    assert not re.search(r"[\[@<]|www\.", text)


@either_length
@pytest.mark.parametrize("width", [40, 80, 120])
def test_it_fits_and_cuts_no_figure(width, verbosity):
    name = "模型" * 30
    text = terminal(matchup_records(name, "B", LOPSIDED, seats={name: MODEL}), verbosity, width)
    assert max(map(cell_len, text.splitlines())) <= width
    assert "69-11-0" in text and "22.2%" in text and "…" not in text
    assert text.count("模") == text.count("型") >= 60


def test_colour_only_when_asked():
    records = matchup_records("A", "B", "WW")
    assert "\x1b[" in terminal(records, colour=True)
    assert "\x1b" not in terminal(records, colour=False)


def test_a_long_board_is_cut_to_its_models_and_best_bots():
    records = [game for n in range(30) for game in matchup_records("Top", f"Bot{n}", "WW")]
    records += matchup_records("Model", "Bot29", "LL", seats={"Model": MODEL})
    text = terminal(records)
    assert "  Model " in text and "20 more bots" in text and len(text.splitlines()) < 20
    text = terminal(records, 1)
    assert text.count(" vs ") == 15 and "Bot29 vs Model" in text and "16 more matchups" in text
