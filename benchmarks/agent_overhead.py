"""The processor time that an agent adds to a decision, beside a bot that makes the same moves.

Each plays whole matches of Rock Paper Scissors through `evaluate`. So an agent's time covers its
prompt, its thread, the journal, the cassette, the replay and the move log. A short match is
subtracted from a long one, which leaves out what a run costs only once.
"""

import io
import sys
import tempfile
import time
from contextlib import redirect_stderr
from pathlib import Path

import yaml

import gin_eval

MOST_MS = 2
SHORT, LONG = 20, 220
REPEATS = 3
AGENTS = """
def plain(turn):
    turn.spend(0)
    turn.memory["moves"] = turn.memory.get("moves", 0) + 1
    return turn.legal_actions[0]

async def awaited(turn):
    return plain(turn)
"""
PLAYERS = {
    "bot": {"type": "bot", "bot": "constant"},
    "def": {"type": "agent", "agent": "agents.py:plain"},
    "async def": {"type": "agent", "agent": "agents.py:awaited"},
}


def cpu_seconds(player, rounds):
    fields = {
        "game": "rps",
        "rules": {"max_rounds": rounds},
        "seeds": [1],
        "players": [player | {"name": "Player"}, {"type": "bot", "name": "R", "bot": "random"}],
    }
    with tempfile.TemporaryDirectory() as name, redirect_stderr(io.StringIO()):
        folder = Path(name)
        (folder / "agents.py").write_text(AGENTS)
        (folder / "match.yaml").write_text(yaml.safe_dump(fields))
        start = time.process_time()
        gin_eval.evaluate(folder / "match.yaml", cassettes=folder / "c", reports=folder / "r")
        return time.process_time() - start


def milliseconds_a_decision(player):
    short, long = (min(cpu_seconds(player, n) for _ in range(REPEATS)) for n in (SHORT, LONG))
    return 1000 * (long - short) / (2 * (LONG - SHORT))  # A match and its mirror.


def main():
    times = {name: milliseconds_a_decision(player) for name, player in PLAYERS.items()}
    baseline = times.pop("bot")
    print(f"A bot's decision takes {baseline:.2f} ms of processor time.")
    for name, taken in times.items():
        print(f"An agent's {name} takes {taken:.2f} ms, which is {taken - baseline:.2f} ms more.")
    return 0 if max(times.values()) - baseline < MOST_MS else 1


if __name__ == "__main__":
    sys.exit(main())
