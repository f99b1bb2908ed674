"""The agents under examples/, with their own eval files cut to a few moves."""

import json
import re
import runpy
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
import yaml

from gin_eval.fake_provider import Answer
from tests.players.agents import attempts, cost, match
from tests.project import SIMPLE, model

EXAMPLES = Path(__file__).parents[2] / "examples/agents"


def example(project, name):
    project.write(f"evals/{name}.py", (EXAMPLES / f"{name}.py").read_text())
    project.write(f"evals/_{name}.yaml", (EXAMPLES / f"{name}.yaml").read_text())
    project.cli("check", f"evals/_{name}.yaml")
    return yaml.safe_load((EXAMPLES / f"{name}.yaml").read_text())["players"][0]


def play(project, player):
    project.eval_file(player, SIMPLE, rules={"max_hands": 1, "max_turns": 2}, mirror=False)
    project.pytest("evals/study.yaml")
    assert {each["failure"] for each in attempts(project)} == {None}


@pytest.mark.parametrize("served_as", ["openai/m", "anthropic/claude-opus-4-6"])
def test_the_calculator_answers_its_model(project, fake, served_as):
    def script(request):
        if len(request.messages) == 2:
            return Answer('{"discard": []}')
        listed = [line for line in request.messages[1]["content"].splitlines() if line[:2] == '{"']
        return Answer(f"I play {listed[-1]}")

    fake.script = script
    player = example(project, "calculator")
    main = model(fake.url, served_as=served_as, llm_config={"api_key": "none"})
    player["models"]["main"] = {key: main[key] for key in ("llm_config", "price")}
    play(project, player)
    view = next(move["view"] for move in project.moves(project.games()[0]) if move["seat"] == 0)
    *_, call, result = fake.requests[1].body["messages"]
    if served_as.startswith("anthropic"):
        result = result["content"][0]
        assert call["content"][0]["id"] == result["tool_use_id"]
    else:
        assert call["tool_calls"][0]["id"] == result["tool_call_id"]
    assert result["content"] == str(view["deadwood"])
    assert cost(project) == pytest.approx(fake.bill(1, 2))


def test_the_calculator_finds_the_best_melds_and_survives_bad_requests():
    calculate = runpy.run_path(str(EXAMPLES / "calculator.py"))["calculate"]
    hand = ["7h", "7c", "7d", "8h", "9h", "Ac", "2c", "3c", "4c", "Ks"]
    view = {"hand": hand, "discard_top": "7s"}
    assert calculate(view, "{}") == "24"
    assert calculate(view, '{"take": ["7s"], "discard": ["Ks"]}') == "0"
    for bad in ("", "[]", '{"take": ["Qd"]}', '{"discard": 3}'):
        assert not calculate(view, bad).isdigit()


class Service(BaseHTTPRequestHandler):
    def do_POST(self):
        turn = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        memory = {"moves": turn["memory"].get("moves", 0) + 1}
        answer = {"action": turn["legal_actions"][-1], "memory": memory, "cost_usd": 0.5}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())


def test_the_service_plays_with_a_memory_and_a_cost(project):
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        options = {"url": f"http://127.0.0.1:{server.server_port}/move"}
        play(project, example(project, "service") | {"options": options})
        server.shutdown()
    moves = len(attempts(project))
    assert moves > 1
    assert (attempts(project)[-1]["memory"], cost(project)) == ({"moves": moves}, moves / 2)
    project.pytest("evals/study.yaml", "--gin-offline")


def test_the_manuals_agent_plays(project, fake):
    page = (EXAMPLES.parents[1] / "docs/prompts.md").read_text().partition("## Test an agent")[2]
    code, file = re.findall(r"^```(?:python|yaml)\n(.*?)^```", page, re.M | re.S)
    project.write("evals/planner.py", code)
    player = yaml.safe_load(file)["players"][0]
    player["models"]["main"]["llm_config"]["api_base"] = fake.url
    fake.script = lambda request: Answer('{"move": "rock"}')
    match(project, player, rounds=1)
    project.pytest("evals")
    assert [(len(each["calls"]), each["failure"]) for each in attempts(project)] == [(2, None)]
