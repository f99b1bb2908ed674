"""Every kind of response that providers send, mixed at random through whole runs."""

import itertools
import random
from collections import defaultdict
from dataclasses import replace

import pytest

from gin_eval.fake_provider import QUIRKS, Answer, FakeProvider
from gin_eval.providers.client import PROBE_PROMPT
from tests.project import RANDOM, model

SEED = 1
PRICE = {"input_per_million": 30, "output_per_million": 70, "cached_input_per_million": 4}
ROUTES = ("openai", "openrouter", "xai", "openai/responses", "anthropic", "gemini")
PLAYERS = {
    f"{route.replace('/', '-')}-{way}": (route, way == "streamed")
    for route, way in itertools.product(ROUTES, ("whole", "streamed"))
}
TIME_LIMITS = {"turn_timeout_ms": 1000, "retry_timeout_ms": 1000}
STALL = Answer(fault="stall")


def quirks(*names):
    return [Answer(quirk=name, retry_after=0.001) for name in names]


# The model's own doing. These may change a game, so a prompt gets the same one in every run.
MISTAKES = [
    *quirks("malformed_function_call", "token_cap", "server_token_limit"),
    Answer("I cannot decide."),
]
# The usual reply, sent or billed in another way.
VARIANTS = [
    *quirks("content_parts", "reasoning_outside_completion", "reasoning_only_in_total"),
    *quirks("cost_in_ticks", "own_key"),
    Answer(cost_usd=0.02),
    Answer(thinking=0.01, reasoning_tokens=300),
    Answer(model="another-name"),
    Answer(gzip=True),
]
# Faults that pass when the call is sent again.
FAULTS = [
    *quirks("invalid_prompt", "resource_unavailable", "in_flight_budget_exhausted", "moderation"),
    *quirks("flex_capacity", "model_error", "schema_limit", "prompt_blocked", "finish_other"),
    *quirks("no_choices", "empty_stop", "network_error", "error_in_choice"),
    *quirks("malformed_response", "only_reasoning", "answer_in_reasoning"),
    *(Answer(status=status) for status in (429, 500, 503)),
    *(Answer(fault=fault) for fault in ("drop", "cut_off")),
]
# Faults that stop the player until the next run.
LASTING = [Answer(quirk=name) for name in ("raw_error", "proxy_forbidden", "try_again_in_minutes")]


class Mix:
    """A script that follows from the seed and each player's requests, and not from timing."""

    def __init__(self, others=()):
        self.others = others
        self.decks = defaultdict(list)
        self.planted = {}
        self.sent = set()

    def plant(self, answers):
        """Give each player's next request one of these, in turn."""
        self.planted = dict(zip(PLAYERS, itertools.cycle(answers)))

    def __call__(self, request):
        if request.prompt == PROBE_PROMPT:
            return Answer(status=503)  # Or a busy machine could make a call the player's timeout.
        player = request.model.rpartition("/")[2]
        chance = random.Random(f"{SEED} {player} {request.messages}")
        answer = Answer()
        if chance.random() < 0.3:
            answer = chance.choice(possible(MISTAKES, request))
        if player in self.planted:
            answer = self.planted.pop(player)
        elif self.others:
            # Dealt from a shuffled deck, so that a few calls meet every kind.
            deck = self.decks[player]
            if not deck:
                deck += possible(self.others, request)
                chance.shuffle(deck)
            if answer not in MISTAKES or deck[-1] in FAULTS:
                answer = deck.pop()
        self.sent.add(answer)
        return with_usage(answer, random.Random(f"{chance.random()} {answer}"), request)


def possible(answers, request):
    found = []
    for answer in answers:
        formats = QUIRKS[answer.quirk].formats if answer.quirk else [request.wire_format]
        if answer.cost_usd:
            formats = ["openai", "responses"]  # The others have no place to report it.
        if request.wire_format in formats:
            found.append(answer)
    return found


def with_usage(answer, chance, request):
    answer = replace(answer, cached_tokens=chance.choice([0, 40]))
    if request.wire_format != "gemini":
        answer = replace(answer, cache_write_tokens=chance.choice([0, 30]))
    if request.wire_format != "anthropic":
        answer = replace(answer, service_tier=chance.choice([None, "flex", "priority"]))
    return answer


@pytest.fixture
def study(project, monkeypatch):
    """Runs a study of every route, streamed and not, and holds its spending to the bill."""
    monkeypatch.setattr("gin_eval.runner.throttle._LONGEST_BACK_OFF", 0.001)
    monkeypatch.setattr("gin_eval.runner.caller.MOST_PURCHASES", len(FAULTS))
    monkeypatch.setattr("gin_eval.runner.attempt.PROMPT_PROBE_SECONDS", 0.05)
    players = []
    for name, (route, stream) in PLAYERS.items():
        settings = {
            "price": PRICE,
            "llm_config": {"stream": stream, "max_tokens": 4096},
            "harness_config": TIME_LIMITS,
        }
        players.append(model("os.environ/URL", name, f"{route}/{name}", **settings))
    rules = {"max_rounds": 4}
    project.eval_file(
        *players, opponents=[RANDOM], game="rps", rules=rules, mirror=False, budget_usd=10_000
    )

    def run(name, script, *options, expect=0):
        with FakeProvider(script=script) as fake:
            monkeypatch.setenv("URL", fake.url)
            project.pytest("evals", "--gin-run", name, *options, expect=expect)
        summary = project.results(f"reports/{name}")["run"]
        known, bill = summary["new_spending_usd"], fake.bill(**PRICE)
        assert known - 1e-9 <= bill <= known + summary["unconfirmed_spending_usd"] + 1e-9
        if name == "clean":
            assert known == pytest.approx(bill)
        return fake

    return run


def test_spending_is_the_bill_the_budget_holds_and_faults_change_no_game(project, study):
    budget = study("clean", Mix()).bill(**PRICE) / 4

    # The same study meets lasting faults, then its budget, and then stalls, and is resumed twice.
    mix = Mix(VARIANTS + FAULTS)
    mix.plant(LASTING)
    assert len(study("faulty", mix, expect=1).requests) == len(PLAYERS)

    fake = study("faulty", mix, "--gin-budget", budget, "--gin-concurrency", 2, expect=1)
    costs = [charge.dollars(*PRICE.values()) for charge in fake.charges]
    assert 0 < sum(costs[:-1]) < budget, "more than one call passed the budget"

    mix.plant([STALL])
    study("faulty", mix)

    assert len(project.play("reports/clean")) == len(PLAYERS)
    assert project.play("reports/faulty") == project.play("reports/clean")
    assert mix.sent == {STALL, *MISTAKES, *VARIANTS, *FAULTS, *LASTING}
    assert {answer.quirk for answer in mix.sent} >= set(QUIRKS)
