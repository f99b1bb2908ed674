"""A user's project in a scratch folder, in which tests run pytest for real."""

import gzip
import io
import json
import os
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from gin_eval import cli
from gin_eval.cassettes.calls import Call

SIMPLE = {"type": "bot", "name": "Simple", "bot": "simple"}
PATIENT = {"type": "bot", "name": "Patient", "bot": "patient"}
RANDOM = {"type": "bot", "name": "Random", "bot": "random"}
ONE_HAND = {"max_hands": 1, "max_turns": 6}
"""Gin Rummy rules for a game of a few calls."""
_QUIET = ["-p", "no:hypothesispytest", "-p", "no:anyio", "--color=no"]
_NO_FINAL_SWEEP = ["-p", "no:unraisableexception"]
"""It would search this whole process for garbage after each run."""


def model(url, name="Model", served_as=None, **settings):
    config = {"model": served_as or f"openai/{name}", "api_base": url}
    return {
        "type": "llm",
        "name": name,
        "price": {"input_per_million": 1, "output_per_million": 2},
        **settings,
        "llm_config": config | settings.get("llm_config", {}),
    }


class Run(NamedTuple):
    code: int
    output: str

    @property
    def text(self):
        """The output without the terminal's line breaks."""
        return " ".join(self.output.split())


class Project:
    def __init__(self, root: Path):
        self.root = root
        self.write("pytest.ini", "[pytest]\n")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def eval_file(self, *players, file="evals/study.yaml", seeds=(1,), rules=ONE_HAND, **keys):
        fields = {"players": list(players), "rules": rules, **keys}
        is_alone = len(players) == 1 and "opponents" not in keys
        if seeds is not None and not (is_alone and "positions" in keys):
            fields["seeds"] = seeds if isinstance(seeds, dict) else list(seeds)
        return self.write(file, yaml.safe_dump(fields, sort_keys=False))

    def pytest(self, *args, expect=0):
        """In this process, which has to import LiteLLM only once."""
        output = io.StringIO()
        with chdir(self.root), redirect_stdout(output), redirect_stderr(output):
            code = pytest.main([*map(str, args), *_QUIET, *_NO_FINAL_SWEEP, "--capture=sys"])
        return _checked(Run(int(code), output.getvalue()), expect)

    def start(self, *args, module="pytest", env=None, **options):
        quiet = _QUIET if module == "pytest" else []
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
        return subprocess.Popen(
            [sys.executable, "-m", module, *map(str, args), *quiet],
            cwd=self.root,
            env=inherited | (env or {}),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True} | options,
        )

    def spawn(self, *args, expect=0, **options):
        """In a process of its own."""
        with self.start(*args, **options) as process:
            try:
                output, _ = process.communicate(timeout=240)
            finally:
                process.kill()
        return _checked(Run(process.returncode, output), expect)

    def cli(self, *args, expect=0):
        output, code = io.StringIO(), 0
        with chdir(self.root), redirect_stdout(output), redirect_stderr(output):
            try:
                cli.main([*map(str, args)])
            except SystemExit as end:
                code = end.code
        return _checked(Run(code, output.getvalue()), expect)

    def results(self, reports="reports"):
        return json.loads((self.root / reports / "results.json").read_text())

    def games(self, reports="reports"):
        lines = (self.root / reports / "games.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    def moves(self, game, reports="reports"):
        packed = (self.root / reports / game["moves_file"]).read_bytes()
        return [json.loads(line) for line in gzip.decompress(packed).splitlines()]

    def repeatable(self, reports="reports"):
        """All the output that a recording and its replays must share."""
        results = {key: value for key, value in self.results(reports).items() if key != "run"}
        return results, (self.root / reports / "games.jsonl").read_bytes()

    def untimed_results(self, reports="reports"):
        """What two separate recordings of the same replies share."""
        results, _ = self.repeatable(reports)
        for board in results["leaderboards"]:
            del board["first_recorded"], board["last_recorded"]
            for row in board["rows"]:
                del row["mean_latency_ms"]
        return results

    def play(self, reports="reports"):
        """What happened in each game, without the dates and latencies of its recording."""
        return [
            (game["id"], game["scores"], [move["action"] for move in self.moves(game, reports)])
            for game in self.games(reports)
        ]

    def rows(self):
        boards = self.results()["leaderboards"]
        return {row["name"]: row for board in boards for row in board["rows"]}

    def cassettes(self):
        return sorted((self.root / "cassettes").rglob("*.json.gz"))

    def calls(self):
        contents = (json.loads(gzip.decompress(path.read_bytes())) for path in self.cassettes())
        return [call for content in contents for call in content["metadata"]["calls"]]

    def journals(self):
        return sorted((self.root / "cassettes").rglob("*.journal"))


def edit_cassette(path, change, reseal=False):
    """With `reseal`, the edited calls get the checksums that a recording of them would have."""
    cassette = json.loads(gzip.decompress(path.read_bytes()))
    metadata = cassette["metadata"]
    change(metadata)
    if reseal:
        for call in metadata["calls"]:
            call["checksum"] = Call(**call).checksum_in(metadata["format_version"])
    path.write_bytes(gzip.compress(json.dumps(cassette).encode()))


def path_with(folder):
    """A PYTHONPATH that keeps this process's own, which may be how it finds gin-eval."""
    return os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)


def _checked(run, expect):
    assert expect is None or run.code == expect, run.output
    return run
