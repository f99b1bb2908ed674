"""The adaptive schedule and frozen players, through real runs."""

import shutil
from zlib import crc32

import pytest

from gin_eval.fake_provider import Answer
from gin_eval.stats.allocation import Allocation
from tests.project import PATIENT, RANDOM, SIMPLE, model

SHORT = {"max_hands": 1, "max_turns": 2}
BLUNDERS = {"Good": 0, "Fair": 30}
"""The percentage of its replies that lose the game."""
ADAPTIVE = {"schedule": "adaptive", "rules": SHORT}


def player(fake, name, **settings):
    def script(request):
        chance = crc32(f"{request.model}{request.prompt}".encode()) % 100
        return Answer("No idea.") if chance < BLUNDERS[request.model] else None

    fake.script = script
    harness = {"max_retries": 1, "on_failure": "forfeit_game"}
    return model(fake.url, name, harness_config=harness, **settings)


def board(project):
    return project.results()["leaderboards"][0]


def ids(project):
    return {game["id"] for game in project.games()}


def test_it_stops_once_settled_and_a_rebuilt_report_knows_how_it_was_played(project):
    rules = {"max_hands": 2}
    keys = {"schedule": "adaptive", "resolution": 400, "anchor": "Patient"}
    project.eval_file(PATIENT, SIMPLE, RANDOM, seeds={"count": 200}, rules=rules, **keys)
    assert "1 passed" in project.pytest("evals").text
    found = board(project)
    assert (found["schedule"], found["anchor"]) == ("adaptive", "Patient")
    assert "open" not in [each["status"] for each in found["neighbours"]]
    assert found["games"] < 200
    project.cli("report")
    assert board(project) == found


def test_a_stopped_run_ends_with_the_same_games_and_replays(project, fake):
    project.eval_file(
        SIMPLE, player(fake, "Good"), player(fake, "Fair"), seeds=range(5), **ADAPTIVE
    )
    assert "Add seeds" in project.pytest("evals").text
    whole = ids(project)
    assert len(whole) == len(project.cassettes()) == 20

    # As a kill leaves it: the first batch is whole, and only a part of the second is recorded.
    for path in sorted(project.root.rglob("seed4-*.json.gz"))[1:]:
        path.unlink()
    assert "No recording" in project.pytest("evals", "--gin-offline", expect=1).text
    project.pytest("evals", "--gin-concurrency", 3)
    assert ids(project) == whole
    recorded = project.repeatable()
    project.pytest("evals", "--gin-offline")
    assert project.repeatable() == recorded


def test_a_spent_budget_keeps_what_counted(project, fake):
    dear = player(fake, "Good", price={"input_per_million": 1000, "output_per_million": 0})
    project.eval_file(dear, SIMPLE, seeds={"count": 110}, **ADAPTIVE)
    assert "adaptive schedule" in project.pytest("evals", "--gin-estimate").text
    run = project.pytest("evals", "--gin-budget", 12, expect=1)
    assert "is spent" in run.text
    assert f"counts its {board(project)['games']} games" in run.text


def test_games_against_bots_are_preferred_where_they_tell_as_much():
    known = Allocation(["A", "B", "C"], [], 50)
    for dear in [("A", "B"), ("B", "C"), ("A", "C")]:
        costs = {("A", "B"): 1, ("B", "C"): 1, ("A", "C"): 1} | {dear: 2}
        assert set(known.next_matchups(costs, 8)) == costs.keys() - {dear}


@pytest.mark.parametrize("schedule", ["all", "adaptive"])
def test_a_frozen_revision_stays_on_the_board_and_is_never_called(project, fake, schedule):
    old = player(fake, "Good", revision="may")
    project.eval_file(old, SIMPLE, seeds=[1, 2], rules=SHORT, positions={"count": 3})
    project.pytest("evals")
    fake.requests.clear()
    old |= {"name": "Good in May", "id": "Good", "frozen": True}
    old["llm_config"]["api_key"] = "${GONE_API_KEY}"
    new = player(fake, "Fair", revision="june")
    keys = {"rules": SHORT, "positions": {"count": 5}, "schedule": schedule}
    project.eval_file(old, new, SIMPLE, seeds=[1, 2, 3], **keys)
    project.pytest("evals")
    assert {request.model for request in fake.requests} == {"Fair"}
    assert project.rows()["Good in May"]["games"] == 4
    results = project.results()
    assert results["run"]["cases_counted"] == results["run"]["cases_in_study"]
    answered = {row["name"]: row["answered"] for row in results["positions"][0]["rows"]}
    assert (answered["Good in May"], answered["Fair"]) == (3, 5)


def test_a_frozen_baseline_serves_a_gate_on_positions_from_its_recordings(project, fake):
    old, new = player(fake, "Good"), player(fake, "Fair")
    project.eval_file(old, SIMPLE, positions={"count": 4})
    project.pytest("evals", "-k", "positions")
    fake.requests.clear()
    gate = {"candidate": "Fair", "baseline": "Good", "evidence": "positions"}
    project.eval_file(new, old | {"frozen": True}, positions={"count": 500}, gate=gate)
    project.pytest("evals", expect=1)
    assert project.results()["gates"][0]["positions_used"] == 4
    assert {request.model for request in fake.requests} == {"Fair"}
    shutil.rmtree(project.root / "cassettes")
    assert "holds nothing of it" in project.pytest("evals", expect=2).text


def test_two_revisions_that_played_under_one_id_share_a_board(project, fake):
    may, june = (player(fake, "Good", revision=month) for month in ("may", "june"))
    for revision in (may, june):
        project.eval_file(revision, SIMPLE, rules=SHORT, positions={"count": 2})
        project.pytest("evals")
    may |= {"name": "Good in May", "id": "Good", "frozen": True}
    project.eval_file(may, june, SIMPLE, rules=SHORT, positions={"count": 2})
    project.pytest("evals", "--gin-offline")
    assert [project.rows()[name]["games"] for name in ("Good", "Good in May")] == [2, 2]
    assert len(project.results()["positions"][0]["rows"]) == 3
    assert (
        "frozen"
        in project.cli("play", "evals/study.yaml", "--against", "Good in May", expect=1).text
    )


def test_ensembles_and_agents_can_be_frozen(project, fake):
    project.write(
        "evals/agent.py",
        "async def decide(turn):\n    return (await turn.ask('main', turn.messages)).text\n",
    )
    good = player(fake, "Good")
    main = {key: good[key] for key in ("llm_config", "price")}
    agent = {"type": "agent", "name": "Agent", "agent": "agent.py:decide", "models": {"main": main}}
    team = {"type": "ensemble", "name": "Team", "members": [good, PATIENT]}
    project.eval_file(agent, team, rules=SHORT)
    project.pytest("evals")
    recorded, frozen = ids(project), {"frozen": True}
    fake.requests.clear()
    project.eval_file(agent | frozen, team | frozen, SIMPLE, seeds=[1, 2], rules=SHORT)
    project.pytest("evals")
    assert (ids(project), fake.requests) == (recorded, [])


def test_a_frozen_player_with_no_recording_is_pointed_out(project, fake):
    project.eval_file(player(fake, "Good", frozen=True), SIMPLE, RANDOM, **ADAPTIVE)
    assert "Good is frozen, but nothing" in project.pytest("evals").text
    assert not fake.requests


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"resolution": 30}, "needs `schedule: adaptive`"),
        ({"anchor": "Simpel"}, "Did you mean 'Simple'"),
        (ADAPTIVE | {"sweep": {"history_level": ["none"]}}, "cannot be adaptive"),
        (ADAPTIVE | {"gate": {"candidate": "Simple", "baseline": "Random"}}, "another file"),
        ({"opponents": [PATIENT | {"frozen": True}]}, "calls a model"),
    ],
)
def test_keys_that_do_not_fit_are_refused(project, keys, words):
    project.eval_file(SIMPLE, RANDOM, **keys)
    assert words in project.cli("check", expect=None).text
