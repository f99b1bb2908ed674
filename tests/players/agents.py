"""Agents, and tiny eval files for them."""

from textwrap import dedent

from tests.project import RANDOM, model

FIRST_LISTED = "def decide(turn):\n    turn.spend(0)\n    return turn.legal_actions[0]\n"
ASKS_ONCE = """
    async def decide(turn):
        return (await turn.ask("main", turn.messages)).text
"""
PLANNER = """
    import random
    from pathlib import Path

    Path(__file__).with_name("imported").touch()

    async def decide(turn):
        await turn.ask("main", f"Think of {random.random()}.")
        await turn.ask("main", turn.messages)
        turn.memory["moves"] = turn.memory.get("moves", 0) + 1
        return random.choice(turn.legal_actions)
"""


def agent(project, code, fake=None, served_as=None, **settings):
    project.write("evals/mine.py", dedent(code))
    player = {"type": "agent", "name": "Mine", "agent": "mine.py:decide"}
    if fake:
        main = model(fake.url, served_as=served_as)
        player["models"] = {"main": {key: main[key] for key in ("llm_config", "price")}}
    return player | settings


def match(project, player, rival=RANDOM, rounds=2, **keys):
    keys = {"game": "rps", "rules": {"max_rounds": rounds}, "mirror": False} | keys
    return project.eval_file(player, rival, **keys)


def attempts(project, game=0):
    """Those of the first seat, in order."""
    found = []
    for move in project.moves(project.games()[game]):
        if move["seat"] == 0:
            found += move["attempts"]
    return found


def cost(project):
    return sum(seat["cost_usd"] for game in project.games() for seat in game["seats"])
