"""Calls a second with 256 games in flight at 5 s a call, beside a bare client and the ideal.

It also gives the peak memory of a small live run, beside one call through LiteLLM alone.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

import aiohttp

GAMES, LATENCY = 256, 5
WARM_UP, WINDOW = 30, 40
TARGET_SHARE, TARGET_MEGABYTES = 0.90, 450
PYTEST = [sys.executable, "-m", "pytest", "study.yaml", "-n0"]
LITELLM_ALONE = """
import asyncio, sys, litellm

messages = [{"role": "user", "content": "Hello"}]
asyncio.run(litellm.acompletion("openai/A", messages, api_base=sys.argv[1], api_key="none"))
"""


def calls_per_second(url, warm_up, window):
    def requests():
        with urlopen(f"{url}/stats") as response:
            return json.load(response)["requests"]

    time.sleep(warm_up)
    before, began = requests(), time.monotonic()
    time.sleep(window)
    return (requests() - before) / (time.monotonic() - began)


async def bare_client(url):
    async def call_for_ever(session, delay):
        await asyncio.sleep(delay)
        body = {"model": "bare", "messages": [{"role": "user", "content": "Hello"}]}
        while True:
            async with session.post(f"{url}/chat/completions", json=body) as response:
                await response.read()

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        tasks = [
            asyncio.create_task(call_for_ever(session, LATENCY * n / GAMES)) for n in range(GAMES)
        ]
        rate = await asyncio.to_thread(calls_per_second, url, LATENCY, 3 * LATENCY)
        for task in tasks:
            task.cancel()
    return rate


def write_study(url, folder, seeds, **keys):
    players = [
        {
            "type": "llm",
            "name": name,
            "llm_config": {"model": f"openai/{name}", "api_base": url},
            "price": {"input_per_million": 0.01, "output_per_million": 0.01},
        }
        for name in "AB"
    ]
    study = {"players": players, "seeds": {"count": seeds}, "budget_usd": 100, **keys}
    folder.mkdir()
    (folder / "study.yaml").write_text(json.dumps(study))


def large_run(url, folder):
    """Calls a second, and peak megabytes."""
    write_study(url, folder, GAMES)
    command = [*PYTEST, f"--gin-concurrency={GAMES}"]
    run = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    try:
        rate = calls_per_second(url, WARM_UP, WINDOW)
    finally:
        run.kill()
    return rate, os.wait4(run.pid, 0)[2].ru_maxrss / 1024


def small_run(url, folder):
    """The peak megabytes of two games of one hand, report included, and of LiteLLM alone."""
    write_study(url, folder, 1, rules={"max_hands": 1})
    alone = [sys.executable, "-c", LITELLM_ALONE, url]
    return peak_megabytes(PYTEST, folder), peak_megabytes(alone, folder)


def peak_megabytes(command, folder):
    # Or LiteLLM would fetch its prices from the internet.
    environment = os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    run = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(f"This failed: {command}")
    return usage.ru_maxrss / 1024


@contextmanager
def fake_provider(latency):
    """Yields its address. It has a process of its own, so that its work is not counted."""
    command = [sys.executable, "-um", "gin_eval", "fake-provider", "--port=0"]
    server = subprocess.Popen([*command, f"--latency={latency}"], stdout=subprocess.PIPE, text=True)
    try:
        yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
    finally:
        server.kill()


def main(root):
    with fake_provider(LATENCY) as url:
        rate, megabytes = large_run(url, root / "large")
        bare = asyncio.run(bare_client(url))
    with fake_provider(0) as url:
        small, alone = small_run(url, root / "small")
    ideal = GAMES / LATENCY
    print(f"ideal        {ideal:5.1f} calls/s")
    print(f"bare client  {bare:5.1f} calls/s  {bare / ideal:.0%}")
    print(f"gin-eval     {rate:5.1f} calls/s  {rate / ideal:.0%}  peak {megabytes:.0f} MB")
    print(f"A small live run peaks at {small:.0f} MB, and LiteLLM alone at {alone:.0f} MB.")
    return rate < TARGET_SHARE * ideal or megabytes > TARGET_MEGABYTES


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
