import gzip
import json
import re

import pytest

from gin_eval.fake_provider import Answer
from tests.project import PATIENT, SIMPLE, edit_cassette, model

# Each process leaves a file, since xdist loses an assertion that fails at a worker's end.
NOTE_IMPORTS = """
import os, pathlib, sys

def pytest_sessionfinish():
    loaded = {"litellm", "vcr"} & {*sys.modules}
    pathlib.Path(f"{os.getpid()}.imports").write_text(" ".join(loaded))
"""


@pytest.fixture
def recorded(project, fake):
    """A project with one recorded game."""
    project.eval_file(model(fake.url), SIMPLE, mirror=False)
    project.pytest("evals")
    fake.requests.clear()
    return project


def test_three_wire_formats_record_under_xdist_and_replay_with_the_server_stopped(project, fake):
    names = {"GPT": "gpt-5.2", "Claude": "claude-opus-4-6", "Gemini": "gemini/gemini-3-pro-preview"}
    project.eval_file(*(model(fake.url, *player) for player in names.items()), seeds=[1, 2])
    run = project.spawn("evals", "-n", 2)
    assert {request.wire_format for request in fake.requests} == {"openai", "anthropic", "gemini"}
    assert "Claude (fake)" in run.output
    assert "Warning" not in run.output
    assert project.results()["run"]["games_live"] == len(project.cassettes()) == 12
    assert len(project.calls()) == len(fake.requests)
    for cassette in project.cassettes():
        content = json.loads(gzip.decompress(cassette.read_bytes()))
        assert len(content["interactions"]) == len(content["metadata"]["calls"])
    recording = project.repeatable()
    fake.stop()
    project.write("conftest.py", NOTE_IMPORTS)
    project.spawn("evals", "-n", 1)
    assert project.repeatable() == recording
    assert project.results()["run"]["games_replayed"] == 12
    assert [path.read_text() for path in project.root.glob("*.imports")] == ["", ""]
    project.pytest("evals", "--gin-offline")
    assert project.repeatable() == recording


def test_the_two_player_form(project, fake):
    project.write(
        "evals/gamelab.yaml",
        f"""
player0:
  type: llm
  name: "Candidate"
  llm_config: {{model: claude-opus-4-6, temperature: 1.0, max_tokens: 16384, api_base: {fake.url}}}
  harness_config:
    max_retries: 3
    turn_timeout_ms: 120000
    retry_timeout_ms: 120000
    total_turn_timeout_ms: 200000
player1: {{type: bot, name: Simple, bot: simple}}
seeds: [201]
history_level: last3
""",
    )
    assert "evals/gamelab.yaml::Candidate-vs-Simple[seed201]" in project.pytest("evals", "-v").text
    games = project.games()
    assert [game["players"] for game in games] == [["Candidate", "Simple"], ["Simple", "Candidate"]]
    assert games[0]["hands"][0]["deck"] == games[1]["hands"][0]["deck"]
    assert all(max(game["scores"]) >= 100 for game in games)
    assert project.rows()["Candidate"]["cost_usd"] > 0


def test_each_reply_is_on_disk_before_the_next_request(project, fake):
    on_disk = []
    fake.script = lambda request: on_disk.append(
        sum(len(journal.read_bytes().splitlines()) - 1 for journal in project.journals())
    )
    project.eval_file(model(fake.url), SIMPLE, mirror=False)
    project.pytest("evals")
    assert on_disk == list(range(len(project.calls())))
    assert not project.journals()


def test_what_does_not_decide_a_game_buys_nothing(recorded, fake):
    renamed = model(
        fake.url,
        id="Model",
        price={"input_per_million": 9, "output_per_million": 9},
        limits={"max_in_flight": 1},
        harness_config={"max_retries": 3},
        llm_config={"api_key": "another-key"},
    ) | {"name": "Renamed"}
    cost = recorded.rows()["Model"]["cost_usd"]
    for file in ("evals/study.yaml", "evals/twice.yaml"):
        recorded.eval_file(renamed, SIMPLE, mirror=False, file=file)
    recorded.pytest("evals")
    assert not fake.requests
    assert (recorded.rows()["Renamed"]["games"], recorded.rows()["Renamed"]["cost_usd"]) == (
        1,
        cost,
    )


def test_a_game_that_two_files_ask_for_is_bought_once(project, fake):
    project.eval_file(model(fake.url), SIMPLE)
    project.eval_file(SIMPLE, model(fake.url), PATIENT, file="evals/more.yaml")
    project.pytest("evals")
    assert (len(project.games()), len(project.cassettes())) == (6, 4)
    assert len(fake.requests) == len(project.calls())


def test_a_changed_setting_is_named_offline_and_recorded_beside_the_old(recorded, fake):
    (old,) = recorded.cassettes()
    content = old.read_bytes()
    recorded.eval_file(model(fake.url, llm_config={"temperature": 0.5}), SIMPLE, mirror=False)
    run = recorded.pytest("evals", "--gin-offline", expect=1)
    assert re.search(f"{re.escape(str(old))}.*temperature.* 0.5", run.text)
    assert not fake.requests
    recorded.pytest("evals")
    assert (len(recorded.cassettes()), old.read_bytes()) == (2, content)


def test_a_revision_counts_by_its_value(project, fake, monkeypatch):
    project.eval_file(model(fake.url, revision="os.environ/CHECKPOINT"), SIMPLE, mirror=False)
    for value in ("a", "b", "a"):
        monkeypatch.setenv("CHECKPOINT", value)
        project.pytest("evals")
    assert len(project.cassettes()) == 2


def test_a_new_run_name_plays_afresh_and_reports_apart(recorded, fake):
    before = recorded.repeatable()
    recorded.pytest("evals", "--gin-run", "march")
    assert fake.requests
    assert [path.parts[-4] for path in recorded.cassettes()] == ["default", "march"]
    assert recorded.repeatable() == before
    assert (recorded.root / "reports/march/report.html").exists()


def test_own_prompts_are_sent_and_a_change_to_them_is_a_new_game(project, fake):
    project.eval_file(model(fake.url), SIMPLE, mirror=False, prompts={"turn": "turn.txt"})
    for text in ('Say {"type": 1}. {hand}\n{available_actions}', "{hand}\n{available_actions}"):
        project.write("evals/turn.txt", text)
        project.pytest("evals")
    assert re.match(r'Say \{"type": 1\}\. \w[♠♣♦♥] ', fake.requests[0].prompt)
    assert len(project.cassettes()) == 2


def change_prompt(metadata):
    message = metadata["calls"][1]["sent"][-1]
    message["content"] = message["content"].replace("Your deadwood", "Your firewood")


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (change_prompt, r"call 2 had another request.* -Your firewood.* \+Your deadwood"),
        (lambda m: m["calls"][1].update(request_hash="0"), "call 2 was changed"),
        (lambda m: m["calls"][1].update(text="edited"), "call 2 was changed"),
        (lambda m: m["calls"][2].pop("latency_ms"), "call 3, latency_ms"),
        (lambda m: m["calls"].pop(), "it ends after call"),
        (lambda m: m["calls"].append(m["calls"][-1]), "the game ended before call"),
        (lambda m: m["identity"].update(seed=9), "seed is 9 there and 1 here"),
        (lambda m: m.update(format_version=99), "format version 99.*Upgrade"),
        (lambda m: m.clear(), "is damaged"),
    ],
)
def test_a_changed_cassette_fails_and_is_neither_bought_nor_replaced(recorded, fake, damage, words):
    (cassette,) = recorded.cassettes()
    edit_cassette(cassette, damage)
    content = cassette.read_bytes()
    run = recorded.pytest("evals", expect=1)
    assert re.search(f"{re.escape(str(cassette))}.*{words}", run.text)
    assert (cassette.read_bytes(), fake.requests, recorded.games()) == (content, [], [])


@pytest.mark.parametrize("kept", [0, 200])
def test_a_cut_off_cassette_is_reported_as_damaged(recorded, fake, kept):
    (cassette,) = recorded.cassettes()
    cassette.write_bytes(cassette.read_bytes()[:kept])
    assert f"{cassette} is damaged" in recorded.pytest("evals", expect=1).text
    assert not fake.requests


def interrupt(project, fake, after=2):
    """Leaves the journal of a game that was stopped after some calls."""
    project.eval_file(model(fake.url), SIMPLE, mirror=False)
    fake.script = lambda request: Answer(status=401) if len(fake.requests) > after else None
    project.pytest("evals", expect=1)
    fake.script = None
    fake.requests.clear()
    (journal,) = project.journals()
    return journal


def test_a_game_resumes_from_its_journal_despite_a_torn_last_line(project, fake):
    journal = interrupt(project, fake)
    journal.write_bytes(journal.read_bytes() + b'{"call": {"chann')
    assert "The game is unfinished" in project.pytest("evals", "--gin-offline", expect=1).text
    project.pytest("evals")
    assert len(fake.requests) == len(project.calls()) - 2


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b'{"call": {', b'{"call" {', "call 1 (line 2) is not JSON"),
        (b'"format_version": ', b'"format_version": 7', "format version 7"),
        (b"Your deadwood", b"Your firewood", "call 1 had another request"),
    ],
)
def test_a_damaged_journal_fails_and_is_left_alone(project, fake, old, new, words):
    journal = interrupt(project, fake)
    journal.write_bytes(content := journal.read_bytes().replace(old, new, 1))
    assert words in project.pytest("evals", expect=1).text
    assert (journal.read_bytes(), fake.requests) == (content, [])
