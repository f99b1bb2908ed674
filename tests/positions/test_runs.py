"""Positions through real runs. Those of Rock Paper Scissors are the quickest to make."""

import json
import shutil
import signal
from pathlib import Path

import pytest
import yaml

from gin_eval.fake_provider import Answer
from tests.forked import start_forked
from tests.project import RANDOM, SIMPLE, model, path_with, wait_until

EXPERT = {"type": "bot", "name": "Expert", "bot": "expert"}


def positions_file(project, *players, count=10, game="rps", **keys):
    fields = {"game": game, "players": list(players), "positions": {"count": count}, **keys}
    project.write("evals/study.yaml", yaml.safe_dump(fields))


def answers(project, reports="reports", player=None):
    lines = map(json.loads, (project.root / reports / "positions.jsonl").read_text().splitlines())
    return [a for a in lines if not a.get("reference") and player in (None, a["player"])]


def moves(project, reports="reports"):
    return [(a["player"], a["position"], a["action"], a["loss"]) for a in answers(project, reports)]


def rows(project):
    (result,) = project.results()["positions"]
    return {row["name"]: row for row in result["rows"]}


def test_a_recording_replays_offline_at_any_n_and_in_the_report_command(project, fake):
    positions_file(project, model(fake.url), EXPERT, count=55)
    assert "4 passed" in project.pytest("evals").text
    assert (len(fake.requests), len(project.cassettes())) == (55, 2)
    assert rows(project)["Expert"]["loss"] < rows(project)["Model"]["loss"]
    assert rows(project)["Model"]["cost_usd"] == pytest.approx(fake.bill(1, 2), abs=1e-6)
    recorded = project.results()["positions"], answers(project)

    project.spawn("evals", "--gin-offline", "-n", 2)
    assert (project.results()["positions"], answers(project)) == recorded
    project.cli("report")
    assert project.results()["positions"] == recorded[0]
    assert len(fake.requests) == 55


@pytest.mark.parametrize("reply_format", ["text", "json_schema", "tool"])
def test_a_position_is_asked_as_the_same_moment_of_a_game_is(project, fake, reply_format):
    # In a match of one round, every position is the game's only decision.
    player = model(fake.url, reply_format=reply_format, llm_config={"temperature": 0.3})
    keys = {"rules": {"max_rounds": 1}, "seeds": [1]}
    positions_file(project, player, RANDOM, count=2, **keys)
    fake.script = lambda request: Answer("Hmm.") if len(request.messages) == 2 else None
    sent = []
    for tests in ("vs", "positions"):
        fake.requests.clear()
        project.pytest("evals", "-k", tests)
        sent.append(sorted(json.dumps(request.body, sort_keys=True) for request in fake.requests))
    assert sent[0] == sent[1]
    assert len(sent[0]) == 4  # Each seat, with a second chance.
    assert rows(project)["Model"]["skills"]["legal"]["value"] == 0
    assert rows(project)["Model"]["given_up"] == 0


def test_an_ensemble_asks_each_member_and_replays(project, fake):
    members = [model(fake.url, "A"), model(fake.url, "B"), EXPERT]
    positions_file(project, {"type": "ensemble", "name": "Vote", "members": members}, count=4)
    project.pytest("evals")
    assert fake.stats()["models"] == {"A": 4, "B": 4}
    recorded = answers(project)
    project.pytest("evals", "--gin-offline")
    assert answers(project) == recorded
    assert [answer["calls"] for answer in recorded] == [2] * 4


def test_a_killed_run_goes_on_from_its_last_reply(project, fake):
    positions_file(project, model(fake.url, limits={"max_in_flight": 2}), count=20)
    project.pytest("evals", "--gin-run", "clean")
    fake.requests.clear()
    fake.script = lambda request: Answer(delay=60) if len(fake.requests) > 10 else None
    run = start_forked(project, "evals")
    wait_until(lambda: len(fake.requests) >= 12)
    run.kill()
    run.join()
    assert run.exitcode == -signal.SIGKILL
    assert "The replies so far" in project.pytest("evals", "--gin-offline", expect=1).text
    fake.script = None
    project.pytest("evals")
    assert moves(project) == moves(project, "reports/clean")
    assert len(fake.requests) <= 22


def test_another_count_buys_only_new_positions(project, fake):
    positions_file(project, model(fake.url), count=7)
    project.pytest("evals")
    first = answers(project)

    positions_file(project, model(fake.url), count=53)
    assert "0 recordings not asked for" in project.cli("cassettes", "prune").text
    assert "Calls: about 46 (46 to" in project.pytest("evals", "--gin-estimate").text
    project.pytest("evals")
    assert len(fake.requests) == 53
    whole = answers(project)
    assert whole[:7] == first
    assert "Deleted 1." in project.cli("cassettes", "prune", "--delete").text

    positions_file(project, model(fake.url), count=30)
    assert "Deleted 1." in project.cli("cassettes", "prune", "--delete").text  # The second block.
    for flags in (["--gin-offline"], []):
        project.pytest("evals", *flags)
        assert answers(project) == whole[:30]
    assert (len(fake.requests), len(project.cassettes())) == (53, 1)


@pytest.mark.parametrize("options", [[], ["-W", "error::UserWarning"]])
def test_a_larger_count_is_quiet(project, fake, options):
    positions_file(project, model(fake.url), count=50)
    project.pytest("evals")
    # The first block's test ends, and pytest swaps its filters, while LiteLLM is being imported.
    positions_file(project, model(fake.url), count=100)
    assert "warning" not in project.spawn("evals", *options).text.lower()


def test_a_spent_budget_stops_and_the_next_run_finishes(project, fake):
    positions_file(project, model(fake.url), count=30)
    assert "30 answers are still to be given" in project.pytest("evals", "--gin-estimate").text
    assert not fake.requests
    run = project.pytest("evals", "--gin-budget", 0.002, expect=1)
    assert "budget" in run.text
    assert 0 < len(fake.requests) < 30
    project.pytest("evals")
    assert len(fake.requests) == rows(project)["Model"]["answered"] == 30


def test_shards_buy_each_block_once(project, fake):
    positions_file(project, model(fake.url, "A"), model(fake.url, "B"), count=3)
    project.pytest("evals", "--gin-shard", "1/2")
    assert len(fake.requests) == 3
    project.pytest("evals", "--gin-shard", "2/2")
    project.pytest("evals", "--gin-offline")
    assert fake.stats()["models"] == {"A": 3, "B": 3}
    assert rows(project).keys() == {"A", "B"}


def test_progress_counts_positions(project, fake, monkeypatch, capfd):
    monkeypatch.setattr("gin_eval.runner.progress._FIRST_LOG_LINE_SECONDS", 0)
    monkeypatch.setattr("gin_eval.runner.progress._REFRESH_SECONDS", 0.01)
    fake.script = lambda request: Answer(delay=0.1)
    positions_file(project, model(fake.url), count=3)
    project.pytest("evals")
    assert "0/3 answers" in capfd.readouterr().out


def test_giving_up_never_pays(project, fake):
    fake.script = lambda request: Answer("No idea.")
    ways = ["forfeit", "forfeit_game", "random_move"]
    players = [model(fake.url, way, harness_config={"on_failure": way}) for way in ways]
    positions_file(project, *players, RANDOM, count=4, game="gin_rummy")
    project.pytest("evals")
    legal = answers(project, player="Random")
    for way in ways:
        for answer, other in zip(answers(project, player=way), legal, strict=True):
            assert answer["action"] is None
            assert answer["loss"] == answer["forfeit_loss"] > other["loss"]


def test_the_commands_know_of_positions(project, fake, monkeypatch):
    for count in (2, 4):
        positions_file(project, model(fake.url), EXPERT, count=count)
        project.pytest("evals")
    assert "It has 2 cases" in project.cli("check").text
    assert "4 calls" in project.cli("cassettes", "list").text
    assert project.cli("cassettes", "verify").text == "2 cassettes are sound; 0 recordings are not."

    # Left behind, the other count's replies would be taken again.
    project.cli("cassettes", "set-aside", project.cassettes()[0])
    project.pytest("evals")
    assert len(fake.requests) == 8

    monkeypatch.setattr("builtins.input", lambda *_: "quit")
    assert "seed 1" in project.cli("play", "evals/study.yaml", "--against", "Expert").text


def test_a_listed_person_answers_none(project):
    positions_file(project, {"type": "human", "name": "Me"}, EXPERT, count=2)
    assert "1 passed, 1 skipped" in project.pytest("evals").text


def test_rules_that_leave_nothing_to_test_get_a_warning(project):
    for rounds, warns in ((10, True), (11, False)):
        positions_file(project, EXPERT, count=2, rules={"max_rounds": rounds})
        for said in (project.cli("check").text, project.pytest("evals").text):
            assert ("test only whether a player moves legally" in said) == warns


def test_another_packages_game_has_positions_if_it_values_its_actions(project):
    example = Path(__file__).parents[2] / "examples/negotiation/negotiation"
    shutil.copytree(example, project.root / "site/negotiation")
    project.write("site/valued.py", VALUED)
    project.write("site/valued-1.dist-info/METADATA", "Name: valued\nVersion: 1\n")
    project.write("site/valued-1.dist-info/entry_points.txt", ENTRY_POINTS)
    env = {"PYTHONPATH": path_with(project.root / "site")}
    positions_file(project, RANDOM, game="plain")
    said = project.spawn("check", module="gin_eval", env=env, expect=1).text
    assert "positions: Negotiation has no positions, since it has no `action_values`" in said

    gate = {"candidate": "Twin", "baseline": "Random", "evidence": "positions"}
    gate["margin_given_up"] = 0.1
    positions_file(project, RANDOM, RANDOM | {"name": "Twin"}, game="valued", count=500, gate=gate)
    project.spawn("evals", env=env)
    assert rows(project)["Random"]["loss"] > 0
    assert project.results()["gates"][0]["verdict"] == "pass"


ENTRY_POINTS = "[gin_eval.games]\nplain = valued:Negotiation\nvalued = valued:Valued\n"
VALUED = """
from negotiation.game import Negotiation

class Valued(Negotiation):
    grade_version = 1

    def action_values(self, views):
        return [[n % 2 for n in range(len(view.legal_actions))] for view in views]
"""


@pytest.mark.parametrize(
    ("positions", "problem"),
    [
        (200, "positions: write it as in {count: 1000}"),
        ({}, "positions.count: this key is required"),
        ({"count": 0}, "positions.count: should be greater than or equal to 1"),
        ({"count": 1.5}, "positions.count: should be a valid integer"),
        ({"count": True}, "positions.count: should be a number"),
        ({"count": 10**9}, "positions.count: should be less than or equal to 100000"),
        ({"count": 5, "seed": -1}, "positions.seed: should be greater"),
        ({"count": 5, "seeds": 2}, "Did you mean 'seed'?"),
        (None, "seeds: this key is required, unless the file has `positions`"),
    ],
)
def test_bad_positions_are_refused(project, positions, problem):
    positions_file(project, SIMPLE, game="gin_rummy", positions=positions)
    assert problem in project.cli("check", expect=1).text


def test_two_files_with_different_counts_buy_each_position_once(project, fake):
    positions_file(project, model(fake.url), count=6)
    (project.root / "evals/study.yaml").rename(project.root / "evals/short.yaml")
    positions_file(project, model(fake.url), count=10)
    project.pytest("evals")
    assert len(fake.requests) == project.results()["run"]["positions_live"] == 10


def test_another_model_behind_the_answers_is_warned_of(project, fake):
    fake.script = lambda request: Answer(model="other")
    positions_file(project, model(fake.url), count=3)
    project.pytest("evals")
    assert any("reported other" in each for each in project.results()["run"]["warnings"])


def test_compare_takes_runs_and_revisions_of_positions(project, fake):
    project.write("evals/terse.txt", "Be terse.")
    positions_file(project, model(fake.url, revision="1"), count=20)
    project.pytest("evals")
    project.pytest("evals", "--gin-run=march")
    assert "no evidence of change" in project.cli("compare", "march", "default").text
    fake.script = lambda request: Answer("I would rather not.")
    changed = model(fake.url, revision="2", prompts={"system": "terse.txt"})
    positions_file(project, changed, count=20)
    project.pytest("evals")
    said = project.cli("compare", "march", "default").text
    assert "did worse in default" in said
    assert "Be terse." in said
    assert "did better in 1" in project.cli("compare", "2", "1").text


def test_swept_prompts_test_an_agent_once_and_keep_their_names_in_a_rebuild(project, fake):
    project.write("evals/terse.txt", "Be terse.")
    project.write("evals/first.py", "def decide(turn):\n    return turn.legal_actions[0]\n")
    agent = {"type": "agent", "name": "First", "agent": "first.py:decide"}
    sweep = {"temperature": [0, 1], "prompts": [{"version": 1}, {"system": "terse.txt"}]}
    positions_file(project, model(fake.url), agent, count=8, sweep=sweep)
    project.pytest("evals")
    before = project.repeatable()
    assert [test["player"] for test in before[0]["sweeps"][0]["tests"]].count("First") == 1
    project.cli("report")
    assert project.repeatable() == before


def test_a_run_with_nothing_to_do_says_why_and_a_spare_shard_passes(project, fake):
    positions_file(project, model(fake.url, frozen=True))
    assert "Model is frozen" in project.pytest("evals", expect=5).text
    positions_file(project, RANDOM)
    project.pytest("evals", "--gin-shard=2/2")
    project.pytest("evals", "--gin-shard=1/2", "-k", "nobody", expect=5)
