import re

import pytest

from gin_eval.results.records import Conditions, write_records
from tests.builders import lucky_records, matchup_records


def model(temperature=1, reported="m-1"):
    settings = {"llm_config": {"model": "m", "temperature": temperature}}
    return {"M": {"type": "llm", "settings": settings, "reported_models": [reported]}}


@pytest.fixture
def compared(project):
    def run(first, second, expect=0):
        write_records(project.root / "reports/games.jsonl", first)
        write_records(project.root / "reports/june/games.jsonl", second)
        return project.cli("compare", "default", "june", expect=expect).text

    return run


def test_a_model_that_got_worse(compared):
    before = matchup_records("M", "Bot", "WW " * 12, seats=model(), played_at="2026-03-01T00:00Z")
    after = matchup_records("M", "Bot", "WL LL " * 5, seats=model(0.5, "m-2"))
    text = compared(before, after)
    assert re.search(r"M \(darts.*worse in june", text)
    assert re.search(r"default: .*100\.0%.*2026-03-01.*m-1", text)
    assert "Change in share of games -75.0 percentage points" in text
    assert "llm_config.temperature, from 1 to 0.5" in text
    assert "different model" in text
    assert re.findall(r"(\w+): .*; (\d+) games left out", text) == [("default", "4")]
    assert "Bot (" not in text


def test_equal_results_do_not_prove_that_nothing_changed(compared):
    records = matchup_records("M", "Bot", "WW LL WL", seats=model())
    text = compared(records, records)
    assert "no evidence of change" in text
    assert "+0.0 percentage points (95% interval -63.2 to +63.2)" in text
    assert "does not mean unchanged" in text


def test_luck_is_taken_out_of_the_difference(compared):
    before = lucky_records("M", "Bot", [(1, 0.5), (0, 0.4)] * 6, seats=model())
    after = lucky_records("M", "Bot", [(0, 0.6), (1, 0.7)] * 6, seats=model())
    text = compared(before, after)
    assert "did better in june" in text
    assert re.search(r"\+20\.0 percentage points .*, with luck taken out", text)


def test_repeats_are_no_evidence(compared):
    runs = [matchup_records("M", "Bot", w * 20, seats=model(), transcript=w) for w in ("W ", "L ")]
    text = compared(*runs)
    assert "no evidence of change" in text
    assert "exact repeats: 19 games" in text


def test_runs_with_nothing_in_common_are_an_error(compared):
    other = matchup_records("M", "Bot", "WW", conditions=Conditions(history_level="none"))
    assert "No game in" in compared(matchup_records("M", "Bot", "WW"), other, expect=1)


def test_folders_files_and_mistakes(project):
    for folder in ("out", "out/b"):
        write_records(project.root / folder / "games.jsonl", matchup_records("A", "B", "WW"))
    project.write("junk.jsonl", "[1]")
    for arguments in [("out", "out/b/games.jsonl"), ("default", "b", "--reports", "out")]:
        assert "A (darts" in project.cli("compare", *arguments).text
    for other, error in [
        ("x", "No report for x"),
        ("junk.jsonl", "cannot be used"),
        ("out", "both"),
    ]:
        assert error in project.cli("compare", "out", other, expect=1).text
