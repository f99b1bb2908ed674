import http.client
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from gin_eval.common.errors import GinEvalError
from gin_eval.fake_provider import Behaviour, FakeProvider
from tests.providers.calls import ACTIONS


def send(fake, method, path, body=None):
    with closing(http.client.HTTPConnection("127.0.0.1", fake.port)) as connection:
        try:
            connection.request(method, path, body)
            response = connection.getresponse()
            return response.status, json.loads(response.read())
        except (ConnectionError, http.client.IncompleteRead) as error:
            return type(error).__name__, None


def post(fake, lines):
    body = {"model": "m", "messages": [{"role": "user", "content": "\n".join(lines)}]}
    return send(fake, "POST", "/any/prefix/chat/completions", json.dumps(body))


def said(fake, lines):
    return post(fake, lines)[1]["choices"][0]["message"]["content"]


def test_replies_depend_on_the_prompt_alone():
    prompts = [[f"Turn {n}", '{"not": an action}', *ACTIONS] for n in range(60)]
    with FakeProvider(behaviour=Behaviour(bad_reply_rate=0.3)) as fake:
        replies = [said(fake, prompt) for prompt in prompts]
        assert [said(fake, prompt) for prompt in prompts] == replies
    assert set(ACTIONS) < set(replies)
    assert 8 <= sum(reply not in ACTIONS for reply in replies) <= 28


def test_it_mostly_parts_with_the_card_that_fits_least(fake):
    hand = ["9h", "Th", "Jh", "Qs", "Qc", "Qd", "2c", "3c", "8s"]
    actions = [json.dumps({"card": {"suit": suit, "rank": rank}}) for rank, suit in hand]
    replies = [said(fake, [f"Turn {n}", *actions]) for n in range(20)]
    assert replies.count(actions[-1]) >= 16


def test_failures_are_seeded_and_of_every_kind():
    def outcomes(seed):
        with FakeProvider(behaviour=Behaviour(failure_rate=0.6, seed=seed)) as fake:
            return [post(fake, ACTIONS)[0] for _ in range(50)]

    first = outcomes(1)
    assert first == outcomes(1) != outcomes(2)
    assert set(first) == {200, 429, 500, 503, "RemoteDisconnected", "IncompleteRead"}


def test_one_slot_serves_in_turn():
    behaviour = Behaviour(latency=0.1, slots=1)
    with FakeProvider(behaviour=behaviour) as fake, ThreadPoolExecutor(4) as pool:
        start = time.monotonic()
        list(pool.map(lambda _: post(fake, ACTIONS), range(4)))
        assert time.monotonic() - start >= 0.39
        stats = send(fake, "GET", "/stats")[1]
    assert (stats["requests"], stats["in_flight"], stats["models"]) == (4, 0, {"m": 4})


def test_bad_input_gets_a_clear_error(fake):
    assert send(fake, "POST", "/v1/messages", "[]")[0] == 400
    assert send(fake, "POST", "/v1/embeddings", "{}")[0] == 404
    with pytest.raises(GinEvalError, match="failure_rate"):
        Behaviour(failure_rate=30)
    with pytest.raises(GinEvalError, match=f"port {fake.port}"), FakeProvider(fake.port):
        pass
