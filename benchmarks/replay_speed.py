"""Replaying a 500-game study, report included, beside stock vcrpy through LiteLLM.

One game is really recorded from the fake provider. To save half an hour, the study's cassettes are
then written directly: the fake's own replies, in copies of that game's first HTTP exchange.
"""

import asyncio
import gzip
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import vcr

from gin_eval import fake_provider
from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.format import Recording, write_cassette
from gin_eval.cassettes.store import CassetteStore
from gin_eval.engine.play import play
from gin_eval.evalfile.study import load_study
from gin_eval.fake_provider.play import reply_to
from gin_eval.providers.library import litellm

TARGET_SECONDS, TARGET_GROWTH = 60, 12
REPORT_MEMORY = """
import resource

def pytest_unconfigure(config):
    if not hasattr(config, "workerinput"):
        print("controller MB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
"""


def write_study(folder, url, names, seeds, **keys):
    players = [
        {"type": "llm", "name": name, "llm_config": {"model": f"openai/{name}", "api_base": url}}
        for name in names
    ]
    folder.mkdir()
    (folder / "conftest.py").write_text(REPORT_MEMORY)
    study = {"players": players, "seeds": {"count": seeds}, **keys}
    (folder / "study.yaml").write_text(json.dumps(study))
    return folder


def pytest(folder, *args):
    """Wall seconds, and the controller's peak megabytes."""
    began = time.monotonic()
    command = [sys.executable, "-m", "pytest", "study.yaml", "-q", *args]
    output = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    return time.monotonic() - began, int(output.split("controller MB")[1].split()[0])


@cache
def plans(folder):
    return load_study({folder / "study.yaml": "study.yaml"}).plans()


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
        calls.append(call.model_copy(update={"checksum": call.expected_checksum()}))
        body = json.dumps({"model": model, "messages": messages})
        exchanges.append(exchange | {"request": exchange["request"] | {"body": body}})
        return call

    asyncio.run(play(plan, ask))
    path = CassetteStore(folder / "cassettes", "default").cassette(plan.stem)
    write_cassette(path, Recording(identity=plan.identity, calls=calls), exchanges)
    return len(calls)


def replay_study(folder, real):
    write = partial(write_game, folder, real["metadata"]["calls"][0], real["interactions"][0])
    with ProcessPoolExecutor() as pool:
        calls = sum(pool.map(write, range(len(plans(folder))), chunksize=10))
    seconds, megabytes = pytest(folder, "-n8", "--gin-offline")
    games = len(plans(folder))
    print(f"{games:5} games {calls:7} calls  {seconds:5.1f} s  controller {megabytes} MB")
    return seconds, calls


def stock_vcrpy_seconds_per_call(folder, real, url):
    """With vcrpy's default matching, which is its fastest and does not check the prompt."""
    (folder / "stock.json").write_text(json.dumps(real))
    bodies = [json.loads(exchange["request"]["body"]) for exchange in real["interactions"]]
    complete = partial(litellm().acompletion, custom_llm_provider="openai", api_key="none")

    async def ask_all():
        for body in bodies:
            await complete(api_base=url, **body)

    began = time.monotonic()
    with vcr.use_cassette(folder / "stock.json", serializer="json", record_mode="none"):
        asyncio.run(ask_all())
    return (time.monotonic() - began) / len(bodies)


def main(root):
    with fake_provider.FakeProvider() as fake:
        url = fake.url
        pytest(write_study(root / "real", url, "AB", 1, mirror=False))
    (cassette,) = root.rglob("*.json.gz")
    real = json.loads(gzip.decompress(cassette.read_bytes()))

    seconds, calls = replay_study(write_study(root / "study", url, "ABCDE", 25), real)
    print("Games of one hand, for growth:")
    small, large = (
        replay_study(write_study(root / str(n), url, "ABCDE", n, rules={"max_hands": 1}), real)[0]
        for n in (25, 250)
    )
    print(f"Ten times the games take {large / small:.1f} times as long.")
    per_call = stock_vcrpy_seconds_per_call(root, real, url)
    print(
        f"Stock vcrpy through LiteLLM: {per_call * 1000:.1f} ms a call over one game, "
        f"which would be {per_call * calls:,.0f} s of one core for the study."
    )
    return seconds > TARGET_SECONDS or large / small > TARGET_GROWTH


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
