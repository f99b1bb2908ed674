"""A setting counts by its value, and a secret is never written."""

import errno
import gzip
import json
import random
import string
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gin_eval.common.naming import digest
from gin_eval.migrations import bindings
from gin_eval.providers.config import LlmConfig
from tests.players.agents import agent, match
from tests.project import edit_cassette, model

NAMES = ["clientSecret", "openaiApiKey", "serviceToken", "X-API-Key", "dbpassword", "AWSSecretKey"]
TELLS_ALL = """
    def decide(turn):
        turn.memory["options"] = turn.options
        turn.ask("main", f"My options are {turn.options}.")
        return turn.legal_actions[0]
"""


class Echo(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        del body["messages"]
        heard = f"{self.headers['Authorization']} {self.path} {body}"
        self.server.heard += heard
        choice = {"message": {"role": "assistant", "content": heard}, "finish_reason": "stop"}
        reply = {"choices": [choice], "usage": {"prompt_tokens": 1, "completion_tokens": 1}}
        self.server.replies -= 1
        refuses = self.server.replies < 0
        content = json.dumps({"error": {"message": heard}} if refuses else reply).encode()
        self.send_response(401 if refuses else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def echo():
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        server.url, server.heard, server.replies = f"http://127.0.0.1:{server.server_port}", "", 99
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def written(folder):
    text = ""
    for path in folder.rglob("*"):
        if path.is_file() and "evals" not in path.relative_to(folder).parts:
            content = path.read_bytes()
            content = gzip.decompress(content) if path.suffix == ".gz" else content
            text += content.decode(errors="replace")
    return text


def as_first_stored(project, change):
    """Give the one cassette the identity, and so the name, that an earlier release gave it."""
    [path], names = project.cassettes(), []

    def edit(metadata):
        change(metadata)
        names.append(f"{path.name.rpartition('-')[0]}-{digest(metadata['identity'])}.json.gz")

    edit_cassette(path, edit, reseal=True)
    return path.rename(path.with_name(names[0]))


@pytest.mark.parametrize("seed", range(4))
def test_planted_secrets_reach_no_file(project, echo, monkeypatch, seed):
    chance, planted = random.Random(seed), []

    def secret(length):
        planted.append("z7" + "".join(chance.choices(string.ascii_letters, k=length - 2)))
        return planted[-1]

    def maybe_variable(value):
        name = f"SETTING_{len(planted)}"
        monkeypatch.setenv(name, value)
        return chance.choice([value, f"os.environ/{name}"])

    def settings(spell):
        fields = {name: spell(secret(chance.choice([6, 12, 40]))) for name in NAMES}
        return fields | {"deep": [{"api_keys": [spell(secret(20)), spell(secret(7))]}]}

    address = f"{echo.url}/{secret(24)}/v1?code={secret(16)}&accessToken={secret(9)}"
    monkeypatch.setenv("WHERE", address)
    config = {"api_key": maybe_variable(secret(6)), "extra_body": settings(maybe_variable)}
    monkeypatch.setenv("UNUSUAL", secret(20))
    config["extra_body"]["pass"] = "os.environ/UNUSUAL"
    rival = model(address if seed < 2 else "os.environ/WHERE", llm_config=config)
    options = settings(str) | {"hook": f"{echo.url}/hooks/{secret(20)}"}
    models = {"main": {"llm_config": rival["llm_config"], "price": rival["price"]}}
    match(project, agent(project, TELLS_ALL, models=models, options=options), rival)
    echo.replies = 3 if seed % 2 else 99
    output = project.pytest("evals", expect=None).output
    assert project.journals() if seed % 2 else project.cassettes(), output
    assert all(value in echo.heard for value in planted[:13])
    everything = output + written(project.root)
    assert [value for value in planted if value in everything] == []
    assert "secret" not in project.cli("cassettes", "verify").text.replace(str(project.root), "")


def test_a_short_word_is_hidden_in_an_error(project, echo):
    echo.replies = 0
    match(project, model(echo.url, llm_config={"api_key": "zebra"}))
    output = project.pytest("evals", expect=None).output
    assert "Bearer [hidden]" in output and "zebra" not in output + written(project.root)


def test_settings_that_only_resemble_secrets_count():
    schema = {"properties": {"key": {"type": "string"}}}
    body = {"sortKey": "rank", "stop_tokens": ["<|im_end|>"], "eosToken": "</s>", "json": schema}
    address = "https://h.example/openai/deployments/gpt-4o-2024-08-06?api-version=2024-10-21"
    settings = {"model": "m", "extra_body": body, "api_base": address}
    assert LlmConfig(**settings).behaviour() == settings
    one, other = (LlmConfig(model="m", api_base=f"https://h.example/ab12cd34e{n}") for n in "12")
    assert one.behaviour() != other.behaviour()
    assert LlmConfig(**one.behaviour()).behaviour() == one.behaviour()


@pytest.mark.parametrize("is_older", [False, True])
def test_a_variable_counts_by_its_value(project, fake, monkeypatch, is_older):
    body = {"reasoning_effort": "os.environ/EFFORT"}
    match(project, model(fake.url, llm_config={"extra_body": body}))
    monkeypatch.setenv("EFFORT", "low")
    project.pytest("evals")
    if is_older:
        as_first_stored(
            project, lambda it: it["identity"]["seats"][0]["llm_config"].update(extra_body=body)
        )

        def read_only(*_):
            raise OSError(errno.EROFS, "Read-only file system")

        with monkeypatch.context() as patch:
            patch.setattr(bindings, "write_atomically", read_only)
            project.pytest("evals", "--gin-offline")
    project.pytest("evals", "--gin-offline")
    assert len(list(project.root.glob("cassettes/default/bound-*.json"))) == is_older
    monkeypatch.setenv("EFFORT", "high")
    assert "'low' there and 'high' here" in project.pytest("evals", "--gin-offline", expect=1).text
    monkeypatch.delenv("EFFORT")
    project.pytest("evals", "--gin-offline", expect=0 if is_older else 1)
    assert "Set EFFORT" in project.cli("cassettes", "prune", expect=None).text


def test_an_older_recording_replays_without_showing_its_secret(project):
    options = {"serviceToken": "Zq81hhTT02kk"}
    code = "def decide(turn):\n    return turn.legal_actions[0]\n"
    match(project, agent(project, code, options=options))
    project.pytest("evals")

    def leak(metadata):
        metadata["identity"]["seats"][0]["options"] = options
        metadata["calls"][0]["details"]["memory"] = options

    path = as_first_stored(project, leak)
    output = project.pytest("evals", "--gin-offline").output
    verified = project.cli("cassettes", "verify").text
    assert "1 recording may hold a secret" in verified and path.name in verified
    assert "Zq81hhTT02kk" not in output + verified + written(project.root / "reports")
