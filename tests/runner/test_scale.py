"""Many games in flight, and more than one machine."""

import os
import pty
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest

from gin_eval.fake_provider import Answer
from tests.project import RANDOM, SIMPLE, model


@pytest.mark.parametrize(
    ("concurrency", "limits", "peak"), [(1, {}, 1), (12, {}, 12), (12, {"max_in_flight": 3}, 3)]
)
def test_games_in_flight(project, fake, concurrency, limits, peak):
    fake.script = lambda request: Answer(delay=0.08 * peak)
    rules = {"max_hands": 1, "max_turns": 2}
    project.eval_file(model(fake.url, limits=limits), SIMPLE, seeds=range(peak), rules=rules)
    project.pytest("evals", "--gin-concurrency", concurrency)
    assert fake.stats()["peak_in_flight"] == peak


def test_exitfirst_stops_buying_and_keeps_what_was_bought(project, fake):
    fake.script = lambda request: Answer(status=401 if request.model == "Bad" else 200, delay=0.2)
    players = model(fake.url, "Bad"), model(fake.url, "Good")
    project.eval_file(*players, opponents=[SIMPLE], seeds=range(20))
    assert "1 failed" in project.pytest("evals", "-x", expect=1).text
    bought = sum(request.model == "Good" for request in fake.requests)
    kept = sum(len(journal.read_bytes().splitlines()) - 1 for journal in project.journals())
    assert 0 < bought == kept + len(project.calls()) < 40


def test_three_shards_combine_into_the_whole_run(project, fake):
    project.eval_file(model(fake.url), SIMPLE, RANDOM, seeds=range(3))
    project.eval_file(SIMPLE, model(fake.url), seeds=range(3), file="evals/again.yaml")
    project.pytest("evals", "--gin-run", "whole")
    needed = len(fake.requests)
    for shard in (1, 2, 3):
        run = project.pytest("evals", f"--gin-shard={shard}/3", f"--gin-cassettes=shard{shard}")
        assert "Partial results" in run.text
        assert project.results()["run"]["games_live"] == 4
        shutil.copytree(project.root / f"shard{shard}", project.root / "all", dirs_exist_ok=True)
    assert len(fake.requests) == 2 * needed
    project.pytest("evals", "--gin-offline", "--gin-cassettes=all")
    assert project.untimed_results() == project.untimed_results("reports/whole")


def socket_server(stack, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    folder.mkdir()
    command = [sys.executable, "-u", "-m", "execnet.script.socketserver", address]
    server = stack.enter_context(subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE))
    stack.callback(server.kill)
    assert b"Entering Accept loop" in server.stdout.readline()
    return f"--tx=socket={address}"


def test_two_socket_gateways_give_the_same_results(project, fake, tmp_path):
    project.eval_file(model(fake.url), SIMPLE, RANDOM, seeds=range(2))
    with ExitStack() as stack:
        gateways = [socket_server(stack, tmp_path / name) for name in ("one", "two")]
        assert "6 passed" in project.spawn("evals", "-d", *gateways).text
    assert len(fake.requests) == len(project.calls())
    recording = project.repeatable()
    project.pytest("evals", "--gin-offline")
    assert project.repeatable() == recording


PROGRESS = r"gin-eval: \d/2 games, \d in flight, \d+ calls, \$0\.\d\d, 0 retries, .* left"


def test_progress_in_a_log(project, fake, monkeypatch, capfd):
    monkeypatch.setattr("gin_eval.runner.progress._FIRST_LOG_LINE_SECONDS", 0)
    fake.script = lambda request: Answer(delay=0.2)
    project.eval_file(model(fake.url), SIMPLE)
    project.pytest("evals")
    log = capfd.readouterr().out
    assert len(re.findall(r"^gin-eval: \d/2 games, .* left", log, re.MULTILINE)) == 1
    assert "\x1b" not in log


def test_progress_on_a_terminal(project, fake):
    fake.script = lambda request: Answer(delay=0.3)
    project.eval_file(model(fake.url), SIMPLE)
    ours, theirs = pty.openpty()
    shown = b""
    with project.start("evals", stdout=theirs, env={"COLUMNS": "120"}), suppress(OSError):
        os.close(theirs)
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert (
        len(set(re.findall(f"\x1b\\[2K({PROGRESS.replace('.*', '[a-z ]*')})", shown.decode()))) > 1
    )
