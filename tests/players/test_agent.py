"""An agent's decisions are recorded, paid for once, and held to a model's rules."""

import gzip
import io
import json
import os
import signal
import subprocess
import sys

import pytest

from gin_eval.fake_provider import Answer
from tests.forked import start_forked
from tests.players.agents import ASKS_ONCE, FIRST_LISTED, PLANNER, agent, attempts, cost, match
from tests.project import SIMPLE, model, wait_until


def test_a_random_agent_is_killed_resumed_and_replayed(project, fake):
    match(project, agent(project, PLANNER, fake), rounds=4)
    # The sixth call is the second of the third decision. It is billed, but never answered.
    fake.script = lambda request: Answer(delay=100) if len(fake.requests) == 6 else None
    run = start_forked(project, "evals", "-n", 2)
    wait_until(lambda: len(fake.requests) == 6)
    os.killpg(run.pid, signal.SIGKILL)
    run.join()
    project.pytest("evals")
    # The random question of the unfinished decision is not repeated, but it was paid for.
    assert [len(each["calls"]) for each in attempts(project)] == [2, 2, 3, 2]
    assert [each["memory"] for each in attempts(project)] == [{"moves": n} for n in (1, 2, 3, 4)]
    del fake.charges[5]
    assert len(fake.charges) == 9
    assert cost(project) == pytest.approx(fake.bill(1, 2))

    recorded = project.repeatable()
    (project.root / "evals/imported").unlink()
    project.pytest("evals", "--gin-offline")
    assert project.repeatable() == recorded
    assert len(fake.requests) == 10
    assert not (project.root / "evals/imported").exists()


def test_the_budget_stops_it_and_nothing_is_bought_twice(project, fake):
    twice = """
        def decide(turn):
            turn.ask("main", "Get ready.")
            return turn.ask("main", turn.messages).text
    """
    match(project, agent(project, twice, fake), rounds=3)
    fake.script = lambda request: Answer(cost_usd=1)
    assert "budget of $2.5" in project.pytest("evals", "--gin-budget", 2.5, expect=1).text
    assert len(fake.requests) == 3
    project.pytest("evals")
    assert len(fake.requests) == 6
    assert cost(project) == pytest.approx(fake.bill(1, 2))


def test_the_budget_stops_an_agent_that_only_reports_costs(project):
    match(project, agent(project, FIRST_LISTED.replace("spend(0)", "spend(1)")), rounds=5)
    assert "budget of $2" in project.pytest("evals", "--gin-budget", 2, expect=1).text
    assert project.results()["run"]["new_spending_usd"] == 2
    project.pytest("evals")
    assert (project.results()["run"]["new_spending_usd"], cost(project)) == (3, 5)


def test_a_cost_that_is_not_reported_is_unknown(project):
    match(project, agent(project, "def decide(turn): return turn.legal_actions[0]"))
    assert "turn.spend" in project.pytest("evals").text
    assert project.games()[0]["seats"][0]["cost_usd"] is None
    assert project.results()["run"]["new_spending_usd"] is None


def test_a_crash_shows_its_own_traceback_and_loses_nothing(project, fake, monkeypatch):
    fragile = """
        import os

        async def decide(turn):
            reply = await turn.ask("main", turn.messages)
            turn.spend(0.25)
            os.environ["MY_SETTING"]
            return reply.text
    """
    match(project, agent(project, fragile, fake), rounds=1)
    run = project.pytest("evals", expect=1)
    first_frame = run.output.split("Traceback (most recent call last):")[1].splitlines()[1]
    assert 'mine.py", line 7, in decide' in first_frame
    assert "KeyError: 'MY_SETTING'" in run.text and "players/agent" not in run.text
    assert project.games() == []
    assert project.results()["run"]["new_spending_usd"] == pytest.approx(0.25 + fake.bill(1, 2))
    monkeypatch.setenv("MY_SETTING", "1")
    project.pytest("evals")
    assert len(fake.requests) == 1
    assert cost(project) == pytest.approx(0.5 + fake.bill(1, 2))


def test_an_illegal_move_gets_feedback_and_the_turn_holds_only_its_view(project):
    learner = """
        def decide(turn):
            turn.memory.update(view=turn.view, last=turn.messages[-1]["content"], **turn.options)
            return {"move": "lizard"} if len(turn.messages) == 2 else turn.legal_actions[0]
    """
    match(project, agent(project, learner, options={"depth": 2}), rounds=1)
    project.pytest("evals")
    failed, second = attempts(project)
    assert failed["failure"] and second["failure"] is None
    assert failed["message"] in second["memory"]["last"]
    assert second["memory"]["view"] == project.moves(project.games()[0])[0]["view"]
    assert second["memory"]["depth"] == 2


def test_a_decorated_async_def_works(project, fake):
    code = ASKS_ONCE + "\n    inner = decide\n    decide = lambda turn: inner(turn)\n"
    match(project, agent(project, code, fake), rounds=1)
    project.pytest("evals")
    assert [each["failure"] for each in attempts(project)] == [None]


@pytest.mark.parametrize(
    ("kind", "hang"),
    [
        ("def", "time.sleep(5)"),
        ("async def", "time.sleep(5)"),
        ("async def", "await asyncio.sleep(5)"),
    ],
)
def test_an_agent_that_hangs_runs_out_of_time(project, kind, hang):
    code = f"import asyncio, time\n{kind} decide(turn):\n    {hang}"
    harness = {"turn_timeout_ms": 50, "max_retries": 1}
    match(project, agent(project, code, harness_config=harness), rounds=1)
    assert "hangs or is slow" in project.pytest("evals").text
    assert [each["failure"] for each in attempts(project)] == ["timeout"]
    assert project.games()[0]["scores"] == [0, 1]


def test_an_agent_that_asks_after_the_run_is_stopped_quietly(project, fake):
    asks_at_exit = """
        import atexit, pathlib

        def ask_late(turn):
            try:
                turn.ask("main", "Is anyone there?")
            except BaseException as stop:
                pathlib.Path("stopped").write_text(type(stop).__name__)

        def decide(turn):
            atexit.register(ask_late, turn)
            return turn.legal_actions[0]
    """
    match(project, agent(project, asks_at_exit, fake), rounds=1)
    command = [sys.executable, "-c", "import gin_eval; gin_eval.evaluate('evals')"]
    run = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=True)
    assert "never awaited" not in run.stderr
    assert (project.root / "stopped").read_text() == "_Stop"
    assert not fake.requests


def test_a_game_that_blocks_the_loop_costs_no_other_game_its_move(project, fake):
    second_blocks = """
        import asyncio, itertools, time

        calls, asked = itertools.count(), asyncio.Event()

        async def decide(turn):
            number = next(calls)
            if number == 1:
                await asked.wait()
                time.sleep(10)
            reply = await turn.ask("main", turn.messages)
            if number == 0:
                asked.set()
                await asyncio.sleep(0.2)
            return reply.text
    """
    harness = {"turn_timeout_ms": 1500, "max_retries": 1}
    player = agent(project, second_blocks, fake, harness_config=harness)
    match(project, player, rounds=1, seeds=[1, 2])
    project.pytest("evals")
    assert {attempts(project, game)[0]["failure"] for game in (0, 1)} == {None, "timeout"}
    assert len(fake.requests) == 1


def test_a_providers_faults_are_not_the_agents_time(project, fake):
    faults = [Answer(status=429, retry_after=1.2), Answer(status=500)]
    fake.script = lambda request: faults.pop() if faults else None
    match(project, agent(project, ASKS_ONCE, fake, harness_config={"turn_timeout_ms": 1000}))
    project.pytest("evals")
    assert [each["failure"] for each in attempts(project)] == [None, None]
    assert attempts(project)[0]["latency_ms"] < 1200


def test_a_slow_model_is_the_agents_time(project, fake):
    fake.script = lambda request: Answer(delay=0 if "OK" in request.prompt else 30)
    harness = {"turn_timeout_ms": 600, "max_retries": 1}
    match(project, agent(project, ASKS_ONCE, fake, harness_config=harness), rounds=1)
    project.pytest("evals")
    assert [each["failure"] for each in attempts(project)] == ["timeout"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("turn.ask('mian', turn.messages)", "'mian'"),
        ("turn.ask('main', turn.messages, api_base='x')", "llm_config"),
        ("turn.memory['seen'] = {1}; return 'rock'", "not JSON"),
        ("turn.memory['a'] = 'a' * 70_000; return 'rock'", "65,536"),
        ("return None", "returned NoneType"),
        ("turn.spend(-1)", "0 or more"),
        ("raise SystemExit", "SystemExit"),
        ("pass\nimport no_such_module", "no_such_module"),
        ("pass\nimport time; time.sleep(5)", "not imported within"),
    ],
)
def test_a_fault_in_its_code_is_named_and_is_no_loss(project, fake, monkeypatch, body, cause):
    monkeypatch.setattr("gin_eval.players.agent.chance._LEAST_IMPORT_SECONDS", 0)
    code, harness = f"def decide(turn):\n    {body}", {"turn_timeout_ms": 500}
    match(project, agent(project, code, fake, harness_config=harness))
    run = project.pytest("evals", expect=1)
    assert cause in run.text and "no loss" in run.text
    assert (project.games(), fake.requests) == ([], [])


@pytest.mark.parametrize(
    ("code", "written", "cause"),
    [
        (FIRST_LISTED, "other.py:decide", "cannot read"),
        (FIRST_LISTED, "mine.py:decid", "'decide'"),
        (FIRST_LISTED, "mine.py", "file.py:function"),
        (FIRST_LISTED, "team.mine:decide", "revision"),
        ("\ndef decide(turn:", "mine.py:decide", "syntax error on line 2"),
    ],
)
def test_check_finds_what_can_be_seen_without_running_it(project, code, written, cause):
    match(project, agent(project, code, agent=written))
    run = project.cli("check", "evals", expect=None)
    assert run.code and cause in run.text + str(run.code)


def test_an_edit_makes_a_new_player_and_line_endings_do_not(project):
    match(project, agent(project, FIRST_LISTED, options={"sort_key": "deadwood"}))
    project.pytest("evals")
    project.write("evals/mine.py", "\ufeff" + FIRST_LISTED.replace("\n", "\r\n"))
    project.pytest("evals", "--gin-offline")
    match(project, agent(project, FIRST_LISTED, options={"sort_key": "rank"}))
    assert "sort_key" in project.pytest("evals", "--gin-offline", expect=1).text
    edited = FIRST_LISTED.replace("[0]", "[1]")
    match(project, agent(project, edited, options={"sort_key": "deadwood"}))
    assert "agent is" in project.pytest("evals", "--gin-offline", expect=1).text


def test_an_agent_in_a_package_of_the_project(project):
    project.write("agents_of_ours/first.py", FIRST_LISTED)
    match(project, agent(project, "", agent="agents_of_ours.first:decide", revision="v1"))
    project.pytest("evals")
    assert len(attempts(project)) == 2


def test_secrets_are_written_nowhere(project, fake, monkeypatch):
    secrets = ["key-in-options-1", "password-in-url-2", "in-the-environment-3", "bearer-token-4"]
    monkeypatch.setenv("SERVICE_TOKEN", secrets[2])
    options = {
        "api_key": secrets[0],
        "url": f"http://me:{secrets[1]}@127.0.0.1/move",
        "headers": {"Authorization": f"Bearer {secrets[3]}"},
    }
    careless = """
        import os

        def decide(turn):
            everything = f"{turn.options} {os.environ['SERVICE_TOKEN']}"
            assert len(turn.options["api_key"]) == 16
            if turn.memory and not os.environ.get("MENDED"):
                raise ValueError(everything)
            turn.memory["all"] = everything
            turn.ask("main", everything)
            return everything
    """
    match(project, agent(project, careless, fake, options=options), rounds=1)
    written = project.pytest("evals", expect=1).output.encode()
    assert b"ValueError" in written
    written += project.journals()[0].read_bytes()
    monkeypatch.setenv("MENDED", "1")
    written += project.pytest("evals").output.encode()
    for path in [*project.cassettes(), *(project.root / "reports").rglob("*.*")]:
        written += gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    assert [secret for secret in secrets if secret.encode() in written] == []


def test_in_an_ensemble_and_on_positions(project, fake):
    members = [agent(project, PLANNER, fake), model(fake.url)]
    ensemble = {"type": "ensemble", "name": "Both", "members": members}
    match(project, ensemble, members[0], positions={"count": 3, "seed": 1})
    project.pytest("evals")
    rows = project.results()["positions"][0]["rows"]
    assert {row["name"]: row["answered"] for row in rows}.items() >= {("Both", 3), ("Mine", 3)}
    on_positions = sum(row["cost_usd"] for row in rows)
    assert cost(project) + on_positions == pytest.approx(fake.bill(1, 2))
    memories = [c["details"]["memory"] for c in project.calls() if "memory" in (c["details"] or {})]
    assert sorted(memory["moves"] for memory in memories) == [1] * 8 + [2] * 2
    recorded = project.repeatable()
    project.pytest("evals", "--gin-offline")
    assert project.repeatable() == recorded
    project.cli("cassettes", "verify")


@pytest.mark.parametrize("evidence", ["games", "positions"])
def test_a_gate_compares_an_edited_agent_with_its_earlier_run(project, fake, evidence):
    keys = {"rules": {"max_hands": 1}, "opponents": [SIMPLE]}
    if evidence == "positions":
        keys = {"game": "rps", "rules": {}, "positions": {"count": 3, "seed": 1}}
    project.eval_file(agent(project, FIRST_LISTED, fake), **keys)
    project.pytest("evals", "--gin-run", "before")
    gate = {"candidate": "Mine", "baseline_run": "before", "evidence": evidence}
    project.eval_file(agent(project, FIRST_LISTED + "# Edited.\n", fake), gate=gate, **keys)
    project.pytest("evals", expect=1)
    assert project.results()["gates"][0]["verdict"] == "inconclusive"


def test_the_commands_take_an_agent(project, fake, monkeypatch):
    match(project, agent(project, PLANNER, fake))
    project.cli("check", "evals")
    assert "Mine: main" in project.pytest("evals", "--gin-estimate", "-v").text
    assert not (project.root / "evals/imported").exists()
    project.pytest("evals")
    project.cli("cassettes", "verify")
    assert "Think of" in project.cli("cassettes", "show", "--prompts", project.cassettes()[0]).text
    project.cli("export", "chat", "--player", "Mine", "--validation", 0)
    examples = next(project.root.rglob("train.jsonl")).read_text().splitlines()
    assert [len(json.loads(line)["messages"]) for line in examples] == [3, 3]
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n1\n"))
    project.cli("play", "evals/study.yaml", "--against", "Mine", "--name", "Ada")
    assert (len(project.cassettes()), len(fake.requests)) == (2, 8)


def test_an_agents_empty_answer_is_not_taken_for_a_providers_fault(project):
    match(project, agent(project, "def decide(turn): return ''"), rounds=1)
    project.pytest("evals")
    assert "was counted as" not in project.cli("cassettes", "verify").text


def test_a_gate_between_two_agents_and_the_estimate_from_their_recordings(project, fake):
    mine, gate = agent(project, FIRST_LISTED), {"candidate": "Mine", "baseline": "Rival"}
    project.eval_file(
        mine, mine | {"name": "Rival", "revision": "old"}, rules={"max_hands": 1}, gate=gate
    )
    project.pytest("evals", expect=1)
    assert project.results()["gates"][0]["verdict"] == "inconclusive"
    planner = agent(project, PLANNER, fake)
    rival = planner | {"name": "Rival"}
    match(project, planner, rival, mirror=True)
    project.pytest("evals")
    match(project, planner, rival, mirror=True, seeds=[1, 2])
    assert "Calls: about 16 " in project.pytest("evals", "--gin-estimate").text


def test_its_own_prompts_are_sent_exported_and_part_of_its_behaviour(project, fake):
    project.write("evals/terse.txt", "Be terse.")
    match(project, agent(project, ASKS_ONCE, fake, prompts={"system": "terse.txt"}), rounds=1)
    project.pytest("evals")
    assert fake.requests[0].messages[0]["content"] == "Be terse."
    project.cli("export", "chat", "--player", "Mine", "--validation", 0)
    example = json.loads(next(project.root.rglob("train.jsonl")).read_text())
    assert example["messages"][:2] == fake.requests[0].messages
    project.write("evals/terse.txt", "Be brief.")
    assert "prompts.system" in project.pytest("evals", "--gin-offline", expect=1).text
