"""Whatever a provider does, the bill passes the budget by one call at most, and is reported."""

import random
import re
from collections import Counter
from dataclasses import replace

import pytest

from gin_eval.fake_provider import Answer
from gin_eval.providers.client import PROBE_PROMPT
from gin_eval.runner.caller import MOST_PURCHASES
from tests.project import model
from tests.providers.test_meaning import NO_OUTPUT, chat

PRICE = {"input_per_million": 5, "output_per_million": 25}
POSITIONS = {"count": 400}
CHEAP = Answer()
SLOW_AND_DEAR = Answer(reasoning_tokens=8000, delay=0.3)
BROKEN = Answer(reasoning_tokens=8000, fault="cut_off")
DROPPED = Answer(reasoning_tokens=8000, fault="drop")
LATE = Answer(reasoning_tokens=8000, delay=60)
HASTY = {"turn_timeout_ms": 400, "retry_timeout_ms": 400}
SPENDER = """
import time
from pathlib import Path

def play(turn):
    is_dear = len(turn.messages[-1]["content"]) % {one_in} == 0
    usd = 0.10 if is_dear else 0.001
    with Path("bill.txt").open("a") as bill:
        print(usd, file=bill)
    time.sleep({seconds} if is_dear else 0)
    turn.spend(usd)
    return turn.legal_actions[0]
"""


def mixing(answers, seed=0):
    chance = random.Random(seed)

    def script(request):
        answer = chance.choice(answers)
        # A probe has a small token cap, which a provider keeps to.
        return replace(answer, reasoning_tokens=0) if request.prompt == PROBE_PROMPT else answer

    return script


def check_bill(project, calls, budget):
    run = project.results()["run"]
    known, unconfirmed = run["new_spending_usd"], run["unconfirmed_spending_usd"]
    assert sum(calls) <= budget + max(calls)
    assert known - 1e-9 <= sum(calls) <= known + unconfirmed + 1e-9
    assert known + unconfirmed >= budget, "it stopped with money left"


def billed(fake):
    return [charge.dollars(*PRICE.values(), None) for charge in fake.charges]


@pytest.mark.parametrize("cap", [None, 8192])
@pytest.mark.parametrize(
    ("answers", "stream"),
    [
        ([CHEAP] * 4 + [BROKEN], True),
        ([CHEAP, SLOW_AND_DEAR], False),
        ([CHEAP] * 4 + [LATE], False),
    ],
    ids=["broken streams", "cheap and dear", "late"],
)
def test_one_kind_of_fault(project, fake, answers, stream, cap):
    fake.script = mixing(answers)
    config = {"stream": stream, "max_tokens": cap}
    player = model(fake.url, price=PRICE, llm_config=config, harness_config=HASTY)
    project.eval_file(player, positions=POSITIONS, budget_usd=1)
    assert "is spent" in project.pytest("evals", expect=1).text
    check_bill(project, billed(fake), 1)


@pytest.mark.parametrize("seed", range(4))
def test_faults_mixed_at_random(project, fake, seed):
    chance = random.Random(seed)
    faults = [SLOW_AND_DEAR, BROKEN, DROPPED, LATE, Answer(status=503), Answer(status=504)]
    fake.script = mixing([CHEAP] * 3 + chance.sample(faults[:4], 2) + faults[4:], seed)
    players = []
    for route in chance.sample(["openai", "anthropic", "gemini", "openai/responses"], 2):
        config = {"stream": chance.random() < 0.5, "max_tokens": chance.choice([8192, 20_000])}
        settings = {"price": PRICE, "llm_config": config, "harness_config": HASTY}
        players.append(model(fake.url, route.replace("/", "-"), f"{route}/m", **settings))
    budget = chance.uniform(0.5, 3)
    project.eval_file(*players, positions=POSITIONS, budget_usd=budget)
    project.pytest("evals", expect=1)
    check_bill(project, billed(fake), budget)


def test_a_model_that_reports_its_cost_is_learnt_from_its_first_reply(project, fake):
    def script(request):
        tokens = 8000 if len(fake.requests) % 2 == 0 else 0
        prompt = sum(len(message["content"]) for message in request.messages) / 4
        cost = (5 * prompt + 25 * (tokens + 10)) / 1e6
        return Answer(reasoning_tokens=tokens, delay=0.3 if tokens else 0, cost_usd=cost)

    fake.script = script
    player = model(
        fake.url, served_as="openrouter/a/b", price=None, llm_config={"max_tokens": 8192}
    )
    project.eval_file(player, positions=POSITIONS, budget_usd=2)
    project.pytest("evals", expect=1)
    check_bill(project, billed(fake), 2)
    assert fake.stats()["peak_in_flight"] > 1


@pytest.mark.parametrize(
    ("served_as", "first_cost"),
    [("openrouter/a/b", 0), ("openrouter/a/b", 0.02), ("openrouter/deepseek/deepseek-chat", 0.2)],
    ids=["first free", "first cheap", "listed too low"],
)
def test_a_routers_price_is_not_trusted_too_soon(project, fake, served_as, first_cost):
    def script(request):
        return replace(SLOW_AND_DEAR, cost_usd=first_cost if len(fake.requests) == 1 else 0.2)

    fake.script = script
    player = model(fake.url, served_as=served_as, price=None, llm_config={"max_tokens": 8192})
    project.eval_file(player, positions=POSITIONS, budget_usd=1)
    project.pytest("evals", expect=1)
    check_bill(project, billed(fake), 1)


def test_a_cap_that_the_server_ignores_is_trusted_no_more(project, fake):
    overlong = chat(usage={"prompt_tokens": 100, "completion_tokens": 8000})
    fake.script = lambda request: Answer(body=overlong, delay=0.2)
    player = model(fake.url, price=PRICE, llm_config={"max_tokens": 200})
    project.eval_file(player, game="rps", rules={}, positions={"count": 1}, budget_usd=1)
    assert "8,000 tokens, past its cap of 200" in project.pytest("evals").text


def spender(project, one_in, seconds=0.2, **settings):
    project.write("evals/spender.py", SPENDER.format(one_in=one_in, seconds=seconds))
    return {"type": "agent", "name": "Spender", "agent": "spender.py:play", **settings}


def agents_bill(project):
    return [*map(float, (project.root / "bill.txt").read_text().split())]


@pytest.mark.parametrize("one_in", [1, 2])
def test_an_agent_that_reports_its_costs(project, one_in):
    project.eval_file(spender(project, one_in), positions=POSITIONS, budget_usd=1)
    assert "is spent" in project.pytest("evals", expect=1).text
    check_bill(project, agents_bill(project), 1)


@pytest.mark.parametrize("seconds", [0.6, 1.5])
def test_a_cost_that_is_reported_after_the_time_limit_counts(project, seconds):
    agent = spender(project, 1, seconds=seconds, harness_config=HASTY)
    project.eval_file(agent, positions=POSITIONS, budget_usd=1)
    text = project.pytest("evals", expect=1).text
    assert "is spent" in text and "unknown sum" not in text
    check_bill(project, agents_bill(project), 1)


ASKS_AND_SPENDS = """
import asyncio

async def play(turn):
    await asyncio.sleep(0.2)
    reply = await turn.ask("main", turn.messages)
    turn.spend(0.05)
    return reply.text
"""


def test_a_call_that_waits_for_money_holds_up_no_agents_call(project, fake):
    project.write("evals/both.py", ASKS_AND_SPENDS)
    fake.script = lambda request: Answer(delay=0.05)
    bare = model(fake.url, llm_config={"max_tokens": 100}, limits={"max_in_flight": 2})
    inner = {key: bare[key] for key in ("llm_config", "price")}
    agent = {"type": "agent", "name": "Both", "agent": "both.py:play", "models": {"main": inner}}
    project.eval_file(agent, bare, positions=POSITIONS, budget_usd=0.5)
    assert "is spent" in project.spawn("evals", expect=1).text


def test_a_500_that_comes_late_may_have_been_billed(project, fake, monkeypatch):
    monkeypatch.setattr("gin_eval.runner.attempt._QUICK_500_SECONDS", 0.1)
    fake.script = lambda request: Answer(status=500, delay=0.2) if len(fake.requests) == 1 else None
    player = model(fake.url, price=PRICE, llm_config={"max_tokens": 8000})
    project.eval_file(player, positions={"count": 1})
    project.pytest("evals")
    assert 0.2 < project.results()["run"]["unconfirmed_spending_usd"] < 0.25


def test_counts_that_cannot_be_true_are_no_bill(project, fake):
    fake.script = lambda request: Answer(body=chat(usage=NO_OUTPUT))
    player = model(fake.url, price=PRICE, llm_config={"max_tokens": 8000})
    project.eval_file(player, game="rps", rules={}, positions=POSITIONS, budget_usd=1)
    assert "calls that gave no bill" in project.pytest("evals", expect=1).text
    assert len(fake.requests) == 5


def test_one_prompt_is_bought_only_so_often(project, fake):
    def script(request):
        if request.prompt == PROBE_PROMPT:
            return Answer(status=503)
        return DROPPED if request.prompt == fake.requests[0].prompt else None

    fake.script = script
    project.eval_file(model(fake.url), positions={"count": 10})
    assert "No score is affected" in project.pytest("evals", expect=1).text
    assert max(Counter(request.prompt for request in fake.requests).values()) == MOST_PURCHASES


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_call_that_was_turned_away_is_free(project, fake, status):
    fake.script = lambda request: Answer(status=status) if len(fake.requests) <= 6 else None
    project.eval_file(model(fake.url), positions={"count": 3})
    project.pytest("evals")
    assert project.results()["run"]["unconfirmed_spending_usd"] == 0


def test_a_server_that_is_down_costs_nothing(project, fake):
    fake.stop()
    project.eval_file(model(fake.url, limits={"outage_seconds": 0}), positions={"count": 3})
    assert "server is running" in project.pytest("evals", expect=1).text
    assert project.results()["run"]["unconfirmed_spending_usd"] == 0


def test_the_token_cap_that_is_advised_lifts_the_limit_on_calls_in_flight(project, fake):
    fake.script = lambda request: Answer(delay=0.3)
    project.eval_file(model(fake.url, price=PRICE), positions={"count": 12})
    (cap,) = re.findall(r"Setting `max_tokens: (\d+)`", project.pytest("evals").text)
    assert fake.stats()["peak_in_flight"] == 4

    fake.script = lambda request: Answer(delay=2)
    capped = model(fake.url, price=PRICE, llm_config={"max_tokens": int(cap)})
    project.eval_file(capped, positions={"count": 12})
    assert "at once" not in project.pytest("evals").text
    assert fake.stats()["peak_in_flight"] == 12


@pytest.mark.parametrize(("text", "calls"), [("Let me think", 2), (None, 1)])
def test_a_reply_that_the_provider_cut_short_is_no_loss(project, fake, text, calls):
    aborted = Answer(text or '{"move": "rock"}', finish_reason="aborted")
    fake.script = lambda request: aborted if len(fake.requests) == 1 else None
    project.eval_file(model(fake.url), game="rps", rules={}, positions={"count": 1})
    project.pytest("evals")
    assert (len(fake.requests), [call["failure"] for call in project.calls()]) == (calls, [None])


@pytest.mark.parametrize(
    ("body", "calls"),
    [
        (chat("Let me think", None), 2),
        (chat('They favour scissors.\n{"move": "rock"}', None), 1),
        (chat("", "length", usage=NO_OUTPUT), 2),
        (chat(None, "content_filter", message={"refusal": "This request was blocked."}), 2),
    ],
    ids=["no finish reason", "none, but a move", "cut off at no tokens", "a filter's notice"],
)
def test_a_reply_that_the_model_did_not_end_is_no_loss(project, fake, body, calls):
    fake.script = lambda request: Answer(body=body) if len(fake.requests) == 1 else None
    project.eval_file(model(fake.url), game="rps", rules={}, positions={"count": 1})
    project.pytest("evals")
    assert (len(fake.requests), [call["failure"] for call in project.calls()]) == (calls, [None])


def test_a_server_that_never_gives_a_finish_reason_is_believed(project, fake):
    fake.script = lambda request: Answer(body=chat("Hm.", None))
    project.eval_file(model(fake.url), game="rps", rules={}, positions={"count": 1})
    project.pytest("evals")
    assert {call["failure"] for call in project.calls()} == {"malformed"}
    assert len(fake.requests) == len(project.calls()) + 2
