"""`gin_eval.evaluate`, and the runner without pytest."""

import asyncio
import subprocess
import sys
from dataclasses import replace

import pytest

from gin_eval import GinEvalError, evaluate
from gin_eval.cassettes.format import read_cassette
from gin_eval.fake_provider import Answer
from gin_eval.runner.evaluate import run_suite
from gin_eval.runner.run import Commands
from gin_eval.runner.suite import RunOptions, Suite
from tests.project import RANDOM, SIMPLE, model
from tests.runner.toys import Guess, UntilYes, endpoint

FILE = "evals/study.yaml"
SHORT = {"game": "rps", "rules": {"max_rounds": 2}}


@pytest.fixture(autouse=True)
def in_the_project(project, monkeypatch):
    monkeypatch.chdir(project.root)


@pytest.mark.parametrize("recorder", ["evaluate", "pytest"])
def test_each_replays_the_others_recordings_to_the_same_results(project, fake, recorder):
    project.eval_file(model(fake.url), RANDOM, seeds=[1, 2], **SHORT)
    evaluate(FILE) if recorder == "evaluate" else project.pytest(FILE)
    recording, bought = project.repeatable(), len(fake.requests)
    if recorder == "evaluate":
        project.pytest(FILE, "--gin-reports=again")
    else:
        assert len(evaluate([FILE], reports="again").games()) == 4
    assert project.repeatable("again") == recording
    assert len(fake.requests) == bought > 0
    assert (project.root / "again/report.html").exists()


def test_it_works_inside_a_running_event_loop(project, fake):
    async def notebook_cell():
        return evaluate(FILE)

    project.eval_file(model(fake.url), RANDOM, **SHORT)
    assert asyncio.run(notebook_cell()).results().run.games_live == 2


def test_unfinished_work_raises_after_the_reports_are_written(project, fake):
    fake.script = lambda request: Answer(status=401) if request.model == "Bad" else None
    project.eval_file(model(fake.url, "Bad"), model(fake.url, "Good"), opponents=[RANDOM], **SHORT)
    with pytest.raises(GinEvalError, match="API key"):
        evaluate(FILE)
    assert sorted(project.rows()) == ["Good", "Random"]
    assert "Good" in (project.root / "reports/report.html").read_text()


def test_a_failed_gate_raises_nothing(project):
    gate = {"candidate": "Random", "baseline": "Simple"}
    project.eval_file(RANDOM, SIMPLE, rules={}, seeds=range(40), gate=gate)
    assert [gate.verdict for gate in evaluate(FILE).results().gates] == ["fail"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"evals": "evals/absent.yaml"}, "absent.yaml"),
        ({"run": "../up"}, "`run`"),
        ({"budget_usd": float("nan")}, "`budget_usd`"),
        ({"concurrency": 0}, "`concurrency`"),
    ],
)
def test_a_bad_argument_is_named_and_buys_nothing(project, fake, arguments, named):
    project.eval_file(model(fake.url), SIMPLE)
    with pytest.raises(GinEvalError, match=named):
        evaluate(**{"evals": FILE} | arguments)
    assert not fake.requests


def test_it_imports_no_pytest(project):
    project.eval_file(RANDOM, RANDOM | {"name": "Twin"}, **SHORT)
    script = "import sys, gin_eval; gin_eval.evaluate('evals'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert len(project.games()) == 2
    assert not {"pytest", "_pytest", "xdist", "litellm"} & {*loaded}


def run_toys(project, guesses):
    path = project.eval_file(RANDOM, SIMPLE)
    folders = str(project.root / "cassettes"), str(project.root / "reports")
    suite = Suite(RunOptions({str(path): FILE}, [], *folders))
    (test,) = suite.tests.values()
    toy = replace(test, schedule=UntilYes(guesses))
    suite.tests = {toy.id: toy}
    run_suite(suite, Commands("toys", "toys"))
    return suite.store


def test_a_new_job_and_schedule_need_no_change_to_the_runner(project, fake):
    fake.script = lambda request: Answer("Yes" if "3" in request.prompt else "No")
    for _ in ("recording", "replay"):
        run_toys(project, [Guess(number, endpoint(fake.url)) for number in range(1, 9)])
        assert "It was 3." in project.results()["run"]["warnings"]
        assert len(fake.requests) == len(project.cassettes()) == 3


def test_a_job_does_not_buy_the_calls_that_it_inherits(project, fake):
    fake.script = lambda request: Answer("Yes")
    first = Guess(1, endpoint(fake.url))

    class Heir(Guess):
        identity = property(lambda self: {"heir": self.number})

        def inherited_calls(self, store):
            return read_cassette(store.cassette(first.stem)).calls

    for guess in (first, Heir(1, first.model)):
        run_toys(project, [guess])
    assert (len(fake.requests), len(project.cassettes())) == (1, 2)
