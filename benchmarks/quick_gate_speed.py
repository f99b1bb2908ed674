"""How long the starter's quick gate takes at 5 s a call, and how fast positions replay.

The gate stands beside the time that its calls would take one after another, and the replay beside
a run of one position, which is all start-up.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path

import yaml
from live_throughput import fake_provider

TARGET_GATE_SECONDS, TARGET_REPLAY_SECONDS = 90, 10


def models(url):
    players = []
    for name in ("New", "Current"):
        config = {"model": f"openai/{name}", "api_base": url}
        price = {"input_per_million": 2, "output_per_million": 10}  # The starter's models'.
        players.append({"type": "llm", "name": name, "llm_config": config, "price": price})
    return players


def timed_run(folder, fields, *flags, reports="reports"):
    """The seconds of a whole pytest process, and its results."""
    folder.mkdir(exist_ok=True)
    (folder / "pytest.ini").write_text("[pytest]\n")
    (folder / "study.yaml").write_text(yaml.safe_dump(fields))
    command = [sys.executable, "-m", "pytest", "study.yaml", f"--gin-reports={reports}", *flags]
    began = time.monotonic()
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    seconds = time.monotonic() - began
    # A gate may fail its test. Anything else must pass.
    if run.returncode > ("gate" in fields) or not (folder / reports / "report.html").exists():
        sys.exit(run.stdout + run.stderr)
    return seconds, json.loads((folder / reports / "results.json").read_text())


def twins(url):
    """A candidate that answers as its baseline does. It passes, which takes longer than failing."""
    new, current = models(url)
    new["llm_config"] = current["llm_config"] | {"seed": 1}
    return [new, current]


def gate_is_quick(folder, players, latency, most):
    starter = files("gin_eval") / "starter/evals/quick-gate.yaml"
    fields = yaml.safe_load(starter.read_text("utf-8"))
    del fields["defaults"]["llm_config"]["reasoning_effort"]  # LiteLLM knows no such models.
    if most:
        fields["positions"]["count"] = most
    with fake_provider(latency) as url:
        seconds, results = timed_run(folder, fields | {"players": players(url)})
    (gate,) = results["gates"]
    used = gate["positions_used"]
    print(
        f"The gate said {gate['verdict']} after {used:,} positions, in {seconds:.0f} s. "
        f"One after another, those calls take {2 * used * latency:,.0f} s."
    )
    return gate["verdict"] in ("pass", "fail") and seconds <= TARGET_GATE_SECONDS


def replay_is_quick(folder, count):
    with fake_provider(0) as url:
        fields = {"players": models(url), "positions": {"count": count}, "budget_usd": 100}
        timed_run(folder, fields)
    # Each run has a reports folder of its own, so that nothing is cached.
    seconds, _ = timed_run(folder, fields, "--gin-offline", "-n8", reports="all")
    alone, _ = timed_run(folder, fields, "--gin-offline", reports="alone")
    one = fields | {"positions": {"count": 1}}
    start_up, _ = timed_run(folder, one, "--gin-offline", reports="one")
    print(
        f"{count:,} positions for two players replay with the report in {seconds:.1f} s at -n 8, "
        f"and {alone:.1f} s in one process. One position takes {start_up:.1f} s."
    )
    return seconds <= TARGET_REPLAY_SECONDS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=5, help="seconds a call, for the gate")
    parser.add_argument("--most", type=int, help="the gate's count, in place of the starter's")
    parser.add_argument("--replayed", type=int, default=2000, help="positions to replay")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        met = [
            gate_is_quick(Path(scratch, "gate"), models, options.latency, options.most),
            gate_is_quick(Path(scratch, "twins"), twins, options.latency, options.most),
            replay_is_quick(Path(scratch, "replay"), options.replayed),
        ]
    sys.exit(not all(met))
