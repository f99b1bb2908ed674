"""A provider's fault is never a model's loss."""

import gzip
import itertools
import os
import signal
import time

import pytest

from gin_eval.fake_provider import Answer, Behaviour, FakeProvider
from tests.forked import start_forked
from tests.project import SIMPLE, model, wait_until

AT_ONCE = {"outage_seconds": 0}


def failures(project):
    return [call["failure"] for call in project.calls() if call["failure"]]


def test_thirty_percent_of_requests_failing_changes_no_game(project, monkeypatch):
    names = {"A": "openai/a", "B": "anthropic/b", "C": "gemini/c"}
    project.eval_file(*(model("os.environ/URL", *player) for player in names.items()))
    for run, rate in (("clean", 0), ("faulty", 0.3)):
        behaviour = Behaviour(failure_rate=rate, bad_reply_rate=0.1, retry_after=0.05)
        with FakeProvider(behaviour=behaviour) as fake:
            monkeypatch.setenv("URL", fake.url)
            project.pytest("evals", "--gin-run", run)
    assert len(fake.requests) > 1.2 * len(project.calls()) / 2
    assert project.play("reports/faulty") == project.play("reports/clean")
    assert len({project.results(f"reports/{run}")["digest"] for run in ("clean", "faulty")}) == 1


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (Answer(status=401), "Check the API key"),
        (Answer(status=404), "Check `model`"),
        (Answer("Unsupported parameter: temperature", status=400), "setting that was refused"),
        (Answer("insufficient_quota", status=429), "Add credit"),
        (Answer(status=429, retry_after=7200), "Run again later"),
    ],
)
def test_a_lasting_fault_stops_one_player_at_once(project, fake, answer, advice):
    fake.script = lambda request: answer if request.model == "Bad" else None
    players = model(fake.url, "Bad"), model(fake.url, "Good")
    project.eval_file(*players, opponents=[SIMPLE], seeds=[1, 2, 3])
    run = project.pytest("evals", "--gin-concurrency", 2, expect=1)
    assert "3 failed, 3 passed" in run.text
    assert sum(request.model == "Bad" for request in fake.requests) <= 2
    (reason,) = {left["reason"] for left in project.results()["run"]["left_out"]}
    assert advice in reason
    assert sorted(project.rows()) == ["Good", "Simple"]


def test_an_outage_leaves_out_a_game_with_its_mirror(project, fake):
    project.eval_file(model(fake.url, limits=AT_ONCE), SIMPLE)
    fake.script = lambda request: Answer(status=503) if project.cassettes() else None
    run = project.pytest("evals", "--gin-concurrency", 1, expect=1)
    assert (len(project.cassettes()), project.games()) == (1, [])
    assert "1 game is still" in run.text


def test_a_hanging_provider_causes_no_timeout(project, fake):
    fake.script = lambda request: Answer(delay=60)
    hasty = model(fake.url, limits=AT_ONCE, harness_config={"turn_timeout_ms": 150})
    project.eval_file(hasty, SIMPLE, mirror=False)
    assert "hanging or queueing" in project.pytest("evals", expect=1).text
    assert project.cassettes() == project.journals() == []


def test_a_server_that_takes_one_request_at_a_time_causes_no_timeout(project):
    with FakeProvider(behaviour=Behaviour(latency=0.12, slots=1)) as fake:
        hasty = model(fake.url, harness_config={"turn_timeout_ms": 400})
        project.eval_file(hasty, SIMPLE, seeds=range(4), rules={"max_hands": 1, "max_turns": 2})
        project.pytest("evals")
    assert max(call["latency_ms"] for call in project.calls()) > 400
    assert failures(project) == []


def test_a_sleeping_machine_uses_none_of_the_players_time(project, fake):
    fake.script = lambda request: Answer(delay=60) if len(fake.requests) == 1 else None
    project.eval_file(
        model(fake.url, harness_config={"turn_timeout_ms": 600}), SIMPLE, mirror=False
    )
    run = start_forked(project, "evals")
    wait_until(lambda: fake.requests)
    os.kill(run.pid, signal.SIGSTOP)
    time.sleep(2)
    os.kill(run.pid, signal.SIGCONT)
    run.join()
    assert (run.exitcode, failures(project)) == (0, [])


def arrivals(fake, first=None):
    times = []

    def script(request):
        times.append(time.time())
        return first if len(times) == 1 else None

    fake.script = script
    return times


def test_retry_after_is_honoured(project, fake):
    times = arrivals(fake, first=Answer(status=429, retry_after=1))
    project.eval_file(model(fake.url), SIMPLE, mirror=False)
    project.pytest("evals")
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("limits", [{"requests_per_minute": 400}, {"tokens_per_minute": 250_000}])
def test_stated_rates_are_kept(project, fake, limits):
    times = arrivals(fake)
    project.eval_file(model(fake.url, limits=limits), SIMPLE)
    project.pytest("evals")
    tokens = [call["tokens"]["input"] for call in project.calls()]
    used = {"requests_per_minute": len(times) - 3, "tokens_per_minute": sum(tokens[3:])}
    ((kind, limit),) = limits.items()
    assert used[kind] / (times[-1] - times[0]) * 60 <= limit


def test_calls_in_flight_adapt_to_a_limit_that_nobody_stated(project, fake):
    busy_until, refused = [], itertools.count()

    def script(request):
        if sum(until > time.time() for until in busy_until) >= 2:
            next(refused)
            return Answer(status=429)
        busy_until.append(time.time() + 0.1)
        return Answer(delay=0.1)

    fake.script = script
    project.eval_file(model(fake.url), SIMPLE, seeds=range(6))
    project.pytest("evals", "--gin-concurrency", 12)
    assert 0 < next(refused) < len(project.calls()) / 2


def test_a_planted_key_is_written_nowhere(project, monkeypatch):
    right, wrong = "plantedRight0123456789", "plantedWrong0123456789"
    monkeypatch.setenv("MY_KEY", right)
    with FakeProvider(behaviour=Behaviour(key=right)) as fake:
        echo = Answer(f"Your key is {right}.")
        fake.script = lambda request: echo if len(request.messages) == 2 else None
        players = [
            model(fake.url, name, served_as, llm_config={"api_key": key})
            for name, served_as, key in [
                ("A", "openai/a", "os.environ/MY_KEY"),
                ("B", "gemini/b", right),
                ("C", "anthropic/c", wrong),
            ]
        ]
        project.eval_file(*players)
        args = ["--junitxml=junit.xml", "--showlocals", "--log-level=DEBUG", "-rA", "-vv"]
        written = [project.pytest("evals", *args, expect=1).output.encode()]
    assert {request.key for request in fake.requests} == {right, wrong}
    assert project.cassettes()
    for path in project.root.rglob("*"):
        if path.is_file() and path.suffix != ".yaml":
            content = path.read_bytes()
            written.append(gzip.decompress(content) if path.suffix == ".gz" else content)
    assert [text for text in written if b"plantedRight" in text or b"plantedWrong" in text] == []
