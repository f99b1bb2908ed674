import json

import pytest

from gin_eval.common.errors import GinEvalError, NewerFormatError
from gin_eval.report.output import write_results
from gin_eval.report.summarise import summarise
from gin_eval.results.saved_run import SavedRun
from tests.builders import matchup_records, run_summary


@pytest.mark.parametrize("played", ["", "WW WL DL"])
def test_files_read_back_with_each_game_once_and_in_order(tmp_path, played):
    records = matchup_records("A", "B", played)
    results = summarise(records, run_summary())
    reports = tmp_path / "new"
    write_results(reports, records[::-1] + records, results)
    assert SavedRun(reports).results() == results
    assert SavedRun(reports).games() == records
    written = {path.name for path in reports.iterdir()}
    assert written == {"results.json", "games.jsonl", "summary.md", "viewer.html"}


def test_a_newer_format_is_refused_whatever_its_shape(tmp_path):
    path = tmp_path / "results.json"
    path.write_text(json.dumps({"format_version": 2}))
    with pytest.raises(NewerFormatError, match="Upgrade gin-eval"):
        SavedRun(tmp_path).results()


@pytest.mark.parametrize("content", ["{", "[]", "{}", '{"format_version": 1}'])
def test_a_damaged_file_is_named(tmp_path, content):
    path = tmp_path / "results.json"
    path.write_text(content)
    with pytest.raises(GinEvalError, match=r"results\.json cannot be used"):
        SavedRun(tmp_path).results()
