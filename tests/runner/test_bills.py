"""A run's spending and warnings, when responses are not what they should be."""

import gzip
import json

import pytest

from gin_eval.cassettes.suspect import provider_faults_counted_as_losses
from gin_eval.fake_provider import Answer
from tests.project import SIMPLE, model
from tests.providers.test_meaning import NO_OUTPUT, PAPER, chat

DEAR = {"input_per_million": 1000, "output_per_million": 0}
"""About a dollar a call, and ten cents for a planted body."""
AT_ONCE = {"outage_seconds": 0}
BLOCKED = {"error": {"code": "invalid_prompt", "message": "It is violating our usage policy."}}


@pytest.fixture(autouse=True)
def no_back_off(monkeypatch):
    monkeypatch.setattr("gin_eval.runner.throttle._FIRST_BACK_OFF", 0.001)


def summary(project):
    return project.results()["run"]


def test_billed_faults_are_in_the_spending(project, fake):
    planted = []

    def script(request):
        if len(fake.requests) % 2:
            planted.append(request)
            return Answer(body=chat(choices=[]))
        return None

    fake.script = script
    project.eval_file(model(fake.url, price=DEAR), SIMPLE, mirror=False, budget_usd=1000)
    project.pytest("evals")
    replies = sum(call["cost_usd"] for call in project.calls())
    assert planted
    assert summary(project)["new_spending_usd"] == pytest.approx(replies + 0.1 * len(planted))


def test_billed_faults_alone_spend_the_budget(project, fake):
    fake.script = lambda request: Answer(body=chat(choices=[]))
    project.eval_file(model(fake.url, price=DEAR), SIMPLE, mirror=False, budget_usd=0.25)
    assert "is spent" in project.pytest("evals", expect=1).text
    assert (len(fake.requests), summary(project)["new_spending_usd"]) == (3, pytest.approx(0.3))


def test_the_token_cap_as_an_error_is_charged_to_the_budget(project, fake):
    said = "Could not finish the message because max_tokens or model output limit was reached."
    fake.script = lambda request: Answer(said, status=400)
    project.eval_file(model(fake.url, price=DEAR), SIMPLE, mirror=False, budget_usd=0.5)
    assert "is spent" in project.pytest("evals", expect=1).text
    assert len(fake.requests) == 1
    assert summary(project)["unconfirmed_spending_usd"] > 0.5


def test_a_reported_cost_needs_no_price_and_keeps_a_budget(project, fake):
    fake.script = lambda request: Answer(cost_usd=0.25)
    player = model(fake.url, served_as="openrouter/a/b", price=None)
    project.eval_file(player, SIMPLE, mirror=False)
    run = project.pytest("evals", "--gin-budget", 0.5, expect=1)
    assert "is spent" in run.text and "price of" not in run.text
    assert (len(fake.requests), summary(project)["new_spending_usd"]) == (2, 0.5)


def test_a_cost_that_is_not_reported_after_all_stops_a_budgeted_player(project, fake):
    player = model(fake.url, served_as="openrouter/a/b", price=None)
    project.eval_file(player, SIMPLE, mirror=False)
    assert "cannot be kept" in project.pytest("evals", "--gin-budget", 5, expect=1).text
    assert len(fake.requests) == 1


@pytest.mark.parametrize(
    ("answer", "limits", "advice"),
    [
        (Answer(body=BLOCKED, status=400), AT_ONCE, "before the model saw it"),
        (Answer(body=chat("", usage=NO_OUTPUT)), AT_ONCE, "no output tokens"),
        (Answer(body=chat(None, message={"reasoning_content": PAPER})), {}, "reasoning parser"),
    ],
)
def test_a_fault_that_lasts_stops_the_player_with_no_loss(project, fake, answer, limits, advice):
    fake.script = lambda request: answer
    project.eval_file(model(fake.url, limits=limits), SIMPLE, mirror=False)
    assert advice in project.pytest("evals", expect=1).text
    assert len(fake.requests) == 3
    assert project.cassettes() == project.journals() == []


@pytest.mark.parametrize(("cap", "warned"), [(16384, 1), (3750, 0)])
def test_a_reply_cut_far_below_the_cap_is_warned_of_once(project, fake, cap, warned):
    cut = chat("Hm", "length", usage={"prompt_tokens": 396, "completion_tokens": 3700})
    fake.script = lambda request: Answer(body=cut) if len(fake.requests) <= 2 else None
    project.eval_file(model(fake.url, llm_config={"max_tokens": cap}), SIMPLE, mirror=False)
    project.pytest("evals")
    assert sum("3,700 tokens" in warning for warning in summary(project)["warnings"]) == warned


def test_first_replies_that_fail_alike_are_warned_of_with_a_sample(project, fake):
    fake.script = lambda request: Answer("I fold.") if request.model == "Bad" else None
    players = model(fake.url, "Bad"), model(fake.url, "Good")
    project.eval_file(*players, opponents=[SIMPLE], seeds=[1, 2])
    project.pytest("evals")
    (warning,) = (warning for warning in summary(project)["warnings"] if "first" in warning)
    assert all(part in warning for part in ("Bad", "malformed", '"I fold."', "reply_format"))


@pytest.mark.parametrize(
    ("status", "body", "suspect"),
    [
        (400, BLOCKED, True),
        (200, {"promptFeedback": {"blockReason": "SAFETY"}}, True),
        (200, chat("", choice={"native_finish_reason": "network_error"}), True),
        (400, {"error": {"message": "Output blocked by content filtering policy"}}, True),
        (200, chat("", "content_filter"), True),
        (200, chat(None, message={"refusal": "No."}), False),
    ],
)
def test_a_loss_in_an_old_cassette_that_was_the_providers(project, fake, status, body, suspect):
    refusal = Answer("No.", finish_reason="declined")
    fake.script = lambda request: refusal if len(fake.requests) == 2 else None
    project.eval_file(model(fake.url), SIMPLE, mirror=False)
    project.pytest("evals")
    (path,) = project.cassettes()
    # An earlier release recorded each of these responses as the model's failure.
    cassette = json.loads(gzip.decompress(path.read_bytes()))
    response = cassette["interactions"][1]["response"]
    response["status"]["code"], response["body"]["string"] = status, json.dumps(body)
    path.write_bytes(gzip.compress(json.dumps(cassette).encode()))
    found = provider_faults_counted_as_losses(path)
    assert [line.split(":")[0] for line in found] == ["call 2 was counted as `refused`"] * suspect
