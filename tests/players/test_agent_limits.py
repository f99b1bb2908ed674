"""An agent with a client of its own: its limits, its passing faults, and its estimate."""

import json
import re
from itertools import pairwise

import pytest

from tests.players.agents import FIRST_LISTED, agent, attempts, cost, match
from tests.project import RANDOM

COUNTS_ITS_CALLS = """
    import asyncio, json, time

    running = 0

    async def decide(turn):
        global running
        running += 1
        with open(turn.options["log"], "a") as log:
            print(json.dumps([time.time(), running]), file=log)
        await asyncio.sleep(0.03)
        running -= 1
        turn.spend(0)
        return turn.legal_actions[0]
"""
FAILS_AT_TIMES = """
    import json, time
    from gin_eval import RetryableError

    tries = 0

    def decide(turn):
        global tries
        tries += 1
        with open(turn.options["log"], "a") as log:
            print(json.dumps([time.time(), len(turn.messages)]), file=log)
        turn.memory["moves"] = turn.memory.get("moves", 0) + 1
        BEFORE
        if WHEN:
            raise RetryableError(WHY)
        AFTER
        return turn.legal_actions[0]
"""


def logging_agent(project, code, fake=None, **settings):
    options = {"log": str(project.root / "log"), "api_key": "kept-from-every-message"}
    return agent(project, code, fake, options=options, **settings)


def failing(project, when, before="turn.spend(0)", after="", why="'timed out'", **settings):
    code = FAILS_AT_TIMES.replace("WHEN", when).replace("BEFORE", before)
    return logging_agent(project, code.replace("AFTER", after).replace("WHY", why), **settings)


def logged(project):
    return [json.loads(line) for line in (project.root / "log").read_text().splitlines()]


def ask_positions(project, player, count):
    project.eval_file(player, game="rps", rules={}, positions={"count": count})


@pytest.mark.parametrize("in_ensemble", [False, True])
def test_it_has_no_more_calls_in_flight_than_its_limit(project, in_ensemble):
    player = logging_agent(project, COUNTS_ITS_CALLS, limits={"max_in_flight": 3})
    if in_ensemble:
        player = {"type": "ensemble", "name": "Team", "members": [player, RANDOM]}
    ask_positions(project, player, 20)
    project.pytest("evals")
    assert max(running for _, running in logged(project)) == 3


def test_its_calls_are_spaced_and_new_limits_buy_nothing(project):
    player = logging_agent(project, COUNTS_ITS_CALLS, limits={"requests_per_minute": 300})
    ask_positions(project, player, 7)
    project.pytest("evals")
    times = [at for at, _ in logged(project)]
    assert times[-1] - times[1] > 0.7
    ask_positions(project, player | {"limits": {}}, 7)
    project.pytest("evals", "--gin-offline")


def test_a_passing_fault_costs_no_chance_and_leaves_no_memory(project):
    match(project, failing(project, "tries == 2", why="'busy', retry_after=0.6"), rounds=2)
    project.pytest("evals")
    assert [(each["failure"], each["memory"]) for each in attempts(project)] == [
        (None, {"moves": 1}),
        (None, {"moves": 2}),
    ]
    assert [messages for _, messages in logged(project)] == [2, 2, 2]
    assert [after[0] - before[0] for before, after in pairwise(logged(project))][1] > 0.6
    recorded = project.repeatable()
    project.pytest("evals", "--gin-offline")
    assert project.repeatable() == recorded


def test_a_fault_does_not_fail_a_block_and_what_it_cost_is_counted(project):
    ask_positions(project, failing(project, "tries == 1", before="turn.spend(0.25)"), 6)
    project.pytest("evals")
    project.pytest("evals", "--gin-offline")
    (row,) = [row for row in project.results()["positions"][0]["rows"] if row["name"] == "Mine"]
    assert row["cost_usd"] == 7 * 0.25


def test_a_fault_with_no_bill_counts_as_its_dearest_decision(project):
    match(project, failing(project, "tries == 2", before="", after="turn.spend(1)"), rounds=2)
    project.pytest("evals")
    run = project.results()["run"]
    assert (run["new_spending_usd"], run["unconfirmed_spending_usd"]) == (2, 1)


def test_its_models_replies_are_not_bought_again_after_a_fault(project, fake):
    asks = "turn.ask('main', turn.messages)"
    match(project, failing(project, "tries < 3", before=asks, fake=fake), rounds=1)
    project.pytest("evals")
    assert len(fake.requests) == 1
    assert cost(project) == pytest.approx(fake.bill(1, 2))


def test_an_outage_stops_it_without_a_loss_or_a_secret(project):
    why = "'refused ' + turn.options['api_key']"
    player = failing(project, "True", why=why, limits={"outage_seconds": 0})
    match(project, player, seeds=range(1, 21))
    run = project.pytest("evals", "--gin-concurrency", 1, expect=1)
    assert "The agent Mine could not go on: refused [hidden]" in run.text
    assert "kept-from-every-message" not in run.text
    assert (len(logged(project)), project.games()) == (3, [])


def test_one_decision_is_paid_for_at_most_five_times(project, monkeypatch):
    monkeypatch.setattr("gin_eval.runner.throttle._FIRST_BACK_OFF", 0.001)
    match(project, failing(project, "True", before="turn.spend(0.5)"))
    assert "paid for 5 times" in project.pytest("evals", expect=1).text
    assert project.results()["run"]["new_spending_usd"] == 2.5


def test_its_estimate_counts_its_calls_and_learns_their_cost(project):
    code = FIRST_LISTED.replace("spend(0)", "spend(0.01)")
    player = agent(project, code, limits={"requests_per_minute": 1})
    ask_positions(project, player, 120)
    estimate = project.pytest("evals", "--gin-estimate", expect=None).text
    assert re.search(r"Calls: about 120 .*Cost: unknown\. Hours.*: about 2\.0 ", estimate)
    ask_positions(project, player | {"limits": {}}, 50)
    project.pytest("evals")
    ask_positions(project, player, 150)
    estimate = project.pytest("evals", "--gin-estimate", expect=None).text
    assert re.search(r"Calls: about 100 .*Cost: about \$1\.00 ", estimate)
