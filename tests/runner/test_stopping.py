"""A run that is stopped, or that its machine lets down, keeps what it paid for and says why."""

import errno
import os
import signal
import threading
from pathlib import Path

import pytest

from gin_eval.common.phrases import dollars
from gin_eval.fake_provider import Answer
from tests.forked import output_of, start_forked
from tests.project import RANDOM, SIMPLE, model, wait_until

ONE_ROUND = {"game": "rps", "rules": {"max_rounds": 1}}
ROCK = '{"move": "rock"}'


def replies_on_disk(project):
    in_journals = sum(len(path.read_bytes().splitlines()) - 1 for path in project.journals())
    return in_journals + len(project.calls())


@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize(
    ("send", "number"),
    # A terminal signals the workers too. CI signals only the process that it started.
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)],
    ids=["ctrl-c", "sigterm"],
)
def test_a_signal_waits_for_paid_replies_and_buys_no_more(project, fake, workers, send, number):
    asked, may_answer = threading.Event(), threading.Event()

    def hold_all_replies(request):
        asked.set()
        may_answer.wait(40)

    fake.script = hold_all_replies
    project.eval_file(model(fake.url), SIMPLE, seeds=range(4))
    run = start_forked(project, "evals", "-n", workers, "--gin-concurrency", 3)
    try:
        wait_until(asked.is_set)
        send(run.pid, number)
        wait_until(lambda: "paid replies" in output_of(project))
        may_answer.set()
        run.join(40)
    finally:
        may_answer.set()
        run.kill()
    assert run.exitcode == pytest.ExitCode.INTERRUPTED, output_of(project)
    assert 1 <= len(fake.requests) == replies_on_disk(project) <= 3
    assert "stopped early" in " ".join(project.results()["run"]["warnings"])
    assert "stopped early" in (project.root / "reports/report.html").read_text()


def start_slow_calls(project, fake, seconds):
    fake.script = lambda request: Answer(delay=seconds)
    project.eval_file(model(fake.url), positions={"count": 10})
    run = start_forked(project, "evals")
    wait_until(lambda: len(fake.requests) == 10)
    return run


@pytest.mark.parametrize(
    "signals",
    [[signal.SIGINT, signal.SIGINT], [signal.SIGINT, signal.SIGTERM], [signal.SIGTERM]],
    ids=["twice", "as GitHub cancels", "sigterm"],
)
def test_calls_that_are_abandoned_are_counted_and_reported(project, fake, signals):
    run = start_slow_calls(project, fake, 600)
    try:
        for number in signals:
            os.kill(run.pid, number)
            wait_until(lambda: "paid replies of 10 calls" in output_of(project))
        run.join(40)
    finally:
        run.kill()
    assert run.exitcode == pytest.ExitCode.INTERRUPTED, output_of(project)
    assert ("Waiting up to" in output_of(project)) == (signals == [signal.SIGTERM])
    assert project.results()["run"]["unconfirmed_spending_usd"] >= fake.bill(1, 2) > 0
    assert output_of(project).count("on calls that gave no bill") == 2


def test_a_full_disk_starts_no_further_call_and_says_what_was_spent(project, fake, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    fake.script = lambda request: monkeypatch.setattr(Path, "replace", full)
    project.eval_file(model(fake.url, limits={"max_in_flight": 3}), positions={"count": 100})
    said = project.pytest("evals", expect=1).text
    assert 1 <= len(fake.requests) <= 3
    assert "No space left" in said
    assert f"This run spent {dollars(fake.bill(1, 2))}" in said


def test_a_low_limit_on_open_files_lowers_the_concurrency_and_loses_nothing(project, fake):
    fake.script = lambda request: Answer(ROCK, delay=2)
    project.eval_file(model(fake.url), RANDOM, seeds=range(70), **ONE_ROUND)
    run = start_forked(project, "evals", "--gin-concurrency", 256, open_files=256)
    run.join()
    assert run.exitcode == 0, output_of(project)
    assert "ulimit -n" in output_of(project)
    assert len(fake.requests) == len(project.calls()) == 140


def test_a_dangling_link_is_not_bought_again(project, fake):
    project.eval_file(model(fake.url), RANDOM, mirror=False, **ONE_ROUND)
    project.pytest("evals")
    (cassette,) = project.cassettes()
    cassette.unlink()
    cassette.symlink_to(project.root / "annex/absent")
    fake.requests.clear()
    assert "annex/absent" in project.pytest("evals", expect=1).text
    assert (fake.requests, cassette.is_symlink()) == ([], True)


@pytest.mark.parametrize("refused", ["games.jsonl", "report.html"])
def test_a_disk_that_refuses_a_report_keeps_the_last_page(project, monkeypatch, refused):
    def replace(draft, path, real=Path.replace):
        if Path(path).name == refused:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(draft, path)

    project.eval_file(RANDOM, RANDOM | {"name": "Twin"}, **ONE_ROUND)
    project.pytest("evals")
    page = project.root / "reports/report.html"
    before = page.read_bytes()
    project.eval_file(RANDOM, RANDOM | {"name": "Other"}, **ONE_ROUND)
    monkeypatch.setattr(Path, "replace", replace)
    said = project.pytest("evals", expect=1).text
    assert "could not be written" in said
    assert refused in said
    assert "Traceback" not in said
    assert page.read_bytes() == before


def test_run_names_that_differ_only_in_case_are_refused(project, fake):
    project.eval_file(model(fake.url), SIMPLE)
    (project.root / "cassettes/march").mkdir(parents=True)
    assert "'march'" in project.pytest("evals", "--gin-run", "March", expect=4).text
    assert not fake.requests


def test_a_plan_of_the_setup_buys_nothing(project, fake):
    project.eval_file(model(fake.url), SIMPLE)
    project.pytest("evals", "--setup-plan")
    assert not fake.requests


@pytest.mark.parametrize(
    "part",
    [
        "gin_eval.providers.client.load",
        "gin_eval.runner.queue.JobQueue.add",
        "gin_eval.runner.queue.JobQueue._can_afford",
        "gin_eval.runner.caller.attempt",
    ],
)
def test_a_crash_in_the_recorder_fails_the_cases_with_its_cause(project, fake, monkeypatch, part):
    monkeypatch.setattr(part, lambda *_: 1 / 0)
    player = model(fake.url, limits={"max_in_flight": 1})
    project.eval_file(player, RANDOM, seeds=[1, 2], **ONE_ROUND)
    project.pytest("evals", expect=1)
    reasons = [left["reason"] for left in project.results()["run"]["left_out"]]
    assert ["ZeroDivisionError" in reason for reason in reasons] == [True, True]
