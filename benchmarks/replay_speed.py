"""Replaying a 500-game study from cold, report included, beside the first release.

One game is really recorded from the fake provider. To save half an hour, the study's cassettes are
then written directly: the fake's own replies, in copies of that game's first HTTP exchange. They
are in format version 1, so that both versions replay the very same files.
"""

import argparse
import asyncio
import compileall
import gzip
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from gin_eval import fake_provider
from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.format import Recording, write_cassette
from gin_eval.cassettes.store import CassetteStore
from gin_eval.evalfile.study import load_study
from gin_eval.fake_provider.play import reply_to
from gin_eval.jobs.game.play import play

PROJECT = Path(__file__).resolve().parents[1]
RELEASE = "278583d"
TARGET_SPEED_UP = 2
ROUNDS = 3
"""The versions take turns, since a shared machine's speed drifts."""
SEEDS = 25
"""Five players play 20 games on each."""
REPORT_MEMORY = """
import resource

def pytest_unconfigure(config):
    if not hasattr(config, "workerinput"):
        print("controller MB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
"""


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    controller_megabytes: int


def write_eval_file(folder, url, names, seeds, **keys):
    players = [
        {"type": "llm", "name": name, "llm_config": {"model": f"openai/{name}", "api_base": url}}
        for name in names
    ]
    folder.mkdir()
    (folder / "conftest.py").write_text(REPORT_MEMORY)
    study = {"players": players, "seeds": {"count": seeds}, **keys}
    (folder / "study.yaml").write_text(json.dumps(study))
    return folder


def pytest(folder, *args, environment=None):
    command = [sys.executable, "-m", "pytest", "study.yaml", "-q", *args]
    began, cpu_before = time.monotonic(), cpu_of_children()
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    seconds = time.monotonic() - began
    if run.returncode:
        sys.exit(run.stdout + run.stderr)
    megabytes = int(run.stdout.split("controller MB")[1].split()[0])
    return Timing(seconds, cpu_of_children() - cpu_before, megabytes)


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@cache
def plans(folder):
    return load_study({folder / "study.yaml": "study.yaml"}).jobs()


def write_game(folder, real_call, exchange, index):
    plan, calls, exchanges = plans(folder)[index], [], []

    async def ask(request):
        model, messages = request.endpoint.id, request.messages
        text = reply_to(fake_provider.Request(model, messages, "openai", None, {}), 0).text
        fields = {
            "channel": request.channel,
            "player": model,
            "request_hash": request.hash,
            "sent": messages[-1:],
            "text": text,
        }
        call = Call(**real_call | fields | request.read(text, "stop")._asdict())
        calls.append(call.model_copy(update={"checksum": call.checksum_in(1)}))
        body = json.dumps({"model": model, "messages": messages})
        exchanges.append(exchange | {"request": exchange["request"] | {"body": body}})
        return call

    asyncio.run(play(plan, ask))
    path = CassetteStore(folder / "cassettes", "default").cassette(plan.stem)
    recording = Recording(format_version=1, identity=plan.identity, calls=calls)
    write_cassette(path, recording, exchanges)
    return len(calls)


def write_study(root, seeds=SEEDS):
    """Returns the folder of a study whose games are all recorded."""
    with fake_provider.FakeProvider() as fake:
        url = fake.url
        pytest(write_eval_file(root / "real", url, "AB", 1, mirror=False))
    (cassette,) = (root / "real").rglob("*.json.gz")
    real = json.loads(gzip.decompress(cassette.read_bytes()))

    folder = write_eval_file(root / "study", url, "ABCDE", seeds)
    games = len(plans(folder))
    write = partial(write_game, folder, real["metadata"]["calls"][0], real["interactions"][0])
    with ProcessPoolExecutor() as pool:
        calls = sum(pool.map(write, range(games), chunksize=10))
    print(f"The study has {games} games and {calls:,} calls.")
    return folder


def check_out_release(folder):
    """Returns an environment in which Python runs the release, or None without git history."""
    if not shutil.which("git"):
        return None
    archive = folder.with_suffix(".tar")
    paths = ["gin_eval", "plugins", "pyproject.toml"]
    command = ["git", "archive", f"--output={archive}", RELEASE, *paths]
    if subprocess.run(command, cwd=PROJECT, capture_output=True).returncode:
        return None
    shutil.unpack_archive(archive, folder)
    write_package_metadata(folder)
    compile_packages(folder)
    return os.environ | {"PYTHONPATH": f"{folder}{os.pathsep}{folder / 'plugins'}"}


def compile_packages(folder):
    """As installing would, so that neither version is timed while Python compiles it."""
    for package in ("gin_eval", "plugins"):
        compileall.compile_dir(folder / package, quiet=1)


def write_package_metadata(folder):
    """Being first on the path, it gives the release its own entry points."""
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    lines = []
    for group, entries in project["entry-points"].items():
        lines.append(f"[{group}]")
        lines += [f"{name} = {target}" for name, target in entries.items()]
    info = folder / "gin_eval-0.1.0.dist-info"
    info.mkdir()
    (info / "entry_points.txt").write_text("\n".join(lines))
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: gin-eval\nVersion: 0.1.0\n")


def replay(label, folder, workers, environment=None):
    """Returns the seconds that it took from cold, and the digest of each game's moves."""
    shutil.rmtree(folder / "reports", ignore_errors=True)
    timing = pytest(folder, f"-n{workers}", "--gin-offline", environment=environment)
    print(
        f"{label:16} -n {workers}  {timing.seconds:5.1f} s  CPU {timing.cpu_seconds:5.1f} s  "
        f"controller {timing.controller_megabytes} MB"
    )
    transcripts = {}
    for line in (folder / "reports" / "games.jsonl").read_text().splitlines():
        game = json.loads(line)
        transcripts[game["id"]] = game["transcript"]
    return timing.seconds, transcripts


def main(root, seeds, workers):
    compile_packages(PROJECT)
    folder = write_study(root, seeds)
    release = check_out_release(root / "release")
    if release is None:
        replay("this version", folder, workers)
        print(f"Nothing was compared: that needs git, and a clone that has commit {RELEASE}.")
        return False
    times, release_times = [], []
    for _ in range(ROUNDS):
        seconds, games = replay("this version", folder, workers)
        release_seconds, release_games = replay(f"commit {RELEASE}", folder, workers, release)
        if games != release_games:
            print("The two versions did not play the same games.")
            return True
        times.append(seconds)
        release_times.append(release_seconds)
    speed_up = median(release_times) / median(times)
    print(f"This version is {speed_up:.2f} times as fast. The target is {TARGET_SPEED_UP}.")
    return speed_up < TARGET_SPEED_UP


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=SEEDS, help="Each adds 20 games.")
    parser.add_argument("--workers", type=int, default=8, help="pytest's -n, for both versions.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch), options.seeds, options.workers))
