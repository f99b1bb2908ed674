import json
import re

import pytest

from gin_eval.report.summarise import summarise
from gin_eval.report.warnings import record_warnings
from gin_eval.results.saved_run import SavedRun
from gin_eval.results.work import Work
from tests.builders import game_record, run_summary


def warnings_of(records):
    return record_warnings(Work(records=records))


def played(asked, *reported, seed=1, **fields):
    seat = {"calls": 9, "settings": {"llm_config": {"model": asked}}, "reported_models": reported}
    return game_record("Model", "Bot", "Bot", seed=seed, seats={"Model": seat | fields})


@pytest.mark.parametrize(
    ("asked", "reported"),
    [
        ("gpt-5.2", "gpt-5.2-2025-12-11"),
        ("openai/A", "A-0201"),
        ("claude-opus-4-6", "claude-opus-4-6-20260205"),
        ("vertex_ai/claude-opus-4-5@20251101", "claude-opus-4-5-20251101"),
        ("openrouter/anthropic/claude-opus-4.6:nitro", "anthropic/claude-4.6-opus-20260205"),
        ("bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-sonnet-4-5-20250929"),
        ("gemini/gemini-2.5-pro", "models/gemini-2.5-pro-preview-05-06"),
        ("gemini/gemini-pro-latest", "gemini-3.1-pro-preview"),
        ("xai/grok-4.3-latest", "grok-4.3"),
        ("ollama_chat/llama3", "llama3:latest"),
        ("openai/SmolLM2-360M", "/models/smollm2-360m.gguf"),
        ("azure/production", "gpt-5.2"),
    ],
)
def test_a_snapshot_or_a_prefix_is_the_same_model(asked, reported):
    assert warnings_of([played(asked, reported)]) == []


@pytest.mark.parametrize(
    ("asked", "reported"),
    [
        ("xai/grok-4-1-fast-non-reasoning", "grok-4.3"),
        ("gpt-5", "gpt-5.2"),
        ("gpt-5.2", "gpt-5.2-mini-2025-12-11"),
        ("claude-opus-4-5", "claude-opus-5-4"),
        ("ollama_chat/llama3:8b", "llama3:70b"),
        ("gemini/gemini-pro-latest", "gemini-3.5-flash"),
    ],
)
def test_another_model_than_the_one_asked_for(asked, reported):
    [warning] = warnings_of([played(asked, reported)])
    assert re.search(f"asked for {re.escape(asked)}.*reported {re.escape(reported)}", warning)


def test_a_change_under_one_name_is_in_the_runs_warnings_once():
    records = [played("openai/A", "A", "openai/A"), played("openai/A", "A-0201", seed=2)]
    assert warnings_of(records[:1]) == []
    run = summarise(records, run_summary(warnings=["Earlier."])).run
    earlier, warning = run.warnings
    assert earlier == "Earlier."
    assert "A and A-0201" in warning
    assert "`revision`" in warning
    assert summarise(records, run).run == run


def test_an_ensembles_members_are_no_change():
    members = [{"llm_config": {"model": name}} for name in ("openai/a", "openai/b")]
    settings = {"members": [*members, {"type": "bot"}]}
    assert warnings_of([played(None, "a", "b", settings=settings)]) == []
    [warning] = warnings_of([played(None, "a", "a-0201", "b", settings=settings)])
    assert "changed" in warning


def test_time_limits_are_warned_of_only_where_a_decision_was_lost():
    recovered = played("a", "a", failures={"timeout": 1})
    malformed = played("a", "a", seed=2, failures={"malformed": 3}, given_up=1)
    late = played("a", "a", seed=3, failures={"timeout": 4}, given_up=2)
    assert warnings_of([recovered, malformed]) == []
    [warning] = warnings_of([recovered, malformed, late])
    assert "1 of the 3 games of Model" in warning
    assert re.search("4 calls.*2 decisions", warning)


def test_a_record_that_names_no_reader_was_read_by_the_first(tmp_path):
    stored = played("a", "a").model_dump(mode="json")
    for seat in stored["seats"]:
        del seat["readers"]
    (tmp_path / "games.jsonl").write_text(json.dumps(stored) + "\n")
    (old,) = SavedRun(tmp_path).games()
    new = played("a", "a", seed=2, readers=[2])
    unread = played("a", "a", seed=3, readers=[])
    assert warnings_of([old, unread]) == warnings_of([new, unread]) == []
    [warning] = warnings_of([old, new])
    assert "versions 1 and 2" in warning
