"""A paid reply is never lost, and never bought twice."""

import errno
import os
import random
import signal
import time

from gin_eval.cassettes import journal
from gin_eval.fake_provider import Answer
from tests.forked import start_forked
from tests.project import SIMPLE, model, wait_until


def test_eight_kills_give_the_same_games_as_one_run(project, fake):
    project.eval_file(model(fake.url), SIMPLE, seeds=range(3), rules={"max_hands": 2})
    project.pytest("evals", "--gin-run", "clean")
    needed = len(fake.requests)
    fake.requests.clear()
    fake.script = lambda request: Answer(delay=0.03)
    rng, in_flight = random.Random(1), 2
    for _ in range(8):
        moment = len(fake.requests) + rng.randint(1, needed // 16)
        run = start_forked(project, "evals", "--gin-concurrency", in_flight)
        wait_until(lambda: len(fake.requests) >= moment)  # noqa: B023
        time.sleep(rng.uniform(0, 0.05))
        run.kill()
        run.join()
        assert run.exitcode == -signal.SIGKILL
    project.pytest("evals")
    assert project.play() == project.play("reports/clean")
    assert needed <= len(fake.requests) <= needed + 8 * in_flight


def test_two_runs_at_once_buy_each_game_once(project, fake):
    project.eval_file(model(fake.url), SIMPLE, seeds=range(4))
    fake.script = lambda request: Answer(delay=0.1)
    runs = [start_forked(project, "evals", "--gin-concurrency", 2) for _ in range(2)]
    for run in runs:
        run.join()
    assert [run.exitcode for run in runs] == [0, 0]
    assert fake.stats()["peak_in_flight"] > 2
    assert len(fake.requests) == len(project.calls())
    assert len(project.games()) == 8


def test_a_full_disk_stops_the_spending_and_the_run_resumes(project, fake, monkeypatch):
    def append(self, *call, real=journal.Journal.append):
        if len(fake.requests) > 3:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        real(self, *call)

    project.eval_file(model(fake.url), SIMPLE, seeds=[1, 2, 3])
    with monkeypatch.context() as patch:
        patch.setattr(journal.Journal, "append", append)
        run = project.pytest("evals", "--gin-concurrency", 1, expect=1)
    assert "No space left on device" in run.text
    assert len(fake.requests) == 4
    project.pytest("evals")
    assert len(fake.requests) == len(project.calls()) + 1


def test_a_reply_is_kept_even_if_the_games_reader_crashes(project, fake, monkeypatch):
    project.eval_file(model(fake.url), SIMPLE, mirror=False)
    with monkeypatch.context() as patch:
        patch.setattr("gin_eval.games.gin_rummy.GinRummy.read_action", lambda *_: 1 / 0)
        assert "ZeroDivisionError" in project.pytest("evals", expect=1).text
    project.pytest("evals")
    assert len(fake.requests) == len(project.calls())
