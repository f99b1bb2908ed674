import re
from dataclasses import replace

import pytest

from tests.project import SIMPLE, model

DEAR = {"input_per_million": 1000, "output_per_million": 0}
"""About a dollar a call."""


def spent(project):
    return project.results()["run"]["new_spending_usd"]


def test_the_budget_holds_and_a_second_run_finishes(project, fake):
    project.eval_file(model(fake.url, price=DEAR), SIMPLE, seeds=range(8), budget_usd=1)
    run = project.pytest("evals", "--gin-budget", 30, "--gin-concurrency", 4, expect=1)
    first, cases = spent(project), project.results()["run"]["cases_counted"]
    assert "$30 (--gin-budget)" in run.text
    assert re.search(r"stopped early\. \d+ games .* pytest evals", run.text)
    project.pytest("evals", "--gin-budget", 1000)
    costs = [call["cost_usd"] for call in project.calls()]
    assert 30 <= first <= 30 + 4 * max(costs)
    assert cases >= 1
    assert first + spent(project) == pytest.approx(sum(costs))
    assert len(fake.requests) == len(costs)


def test_money_goes_to_finishing_pairs(project, fake):
    project.eval_file(model(fake.url, price=DEAR), SIMPLE, seeds=range(20), budget_usd=40)
    project.pytest("evals", "--gin-concurrency", 40, expect=1)
    assert len(project.games()) >= 4
    assert len(project.journals()) <= 2


def test_the_default_budget_is_ten_dollars_and_free_games_go_on(project, fake):
    free = model(fake.url, "Free", price={"input_per_million": 0, "output_per_million": 0})
    project.eval_file(model(fake.url, price=DEAR), free, opponents=[SIMPLE], seeds=range(3))
    assert "$10 (the default)" in project.pytest("evals", expect=1).text
    assert 10 <= spent(project) < 20
    assert project.rows()["Free"]["games"] == 6


def test_a_budget_of_nothing_buys_nothing(project, fake):
    project.eval_file(model(fake.url), SIMPLE)
    project.pytest("evals", "--gin-budget", 0, expect=1)
    assert not fake.requests


@pytest.mark.parametrize(
    "settings",
    [
        {"llm_config": {"api_key": "a-gateways-key"}},
        {"served_as": "litellm_proxy/Model"},
        {"llm_config": {"api_base": None}},
    ],
    ids=["key", "gateway", "address in the provider's variable"],
)
def test_a_model_with_no_known_price_is_not_called(project, fake, monkeypatch, settings):
    monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
    project.eval_file(model(fake.url, price=None, **settings), SIMPLE)
    assert "Cost: unknown" in project.pytest("evals", "--gin-estimate").text
    assert "`price: {" in project.pytest("evals", expect=4).text
    assert not fake.requests


def test_a_local_model_needs_no_price_and_its_cost_is_never_zero(project, fake):
    project.eval_file(model(fake.url, price=None), SIMPLE)
    project.pytest("evals", "--gin-budget", 5)
    assert project.rows()["Model"]["cost_usd"] is None
    assert spent(project) is None


def test_a_gateway_on_this_machine_cannot_bill_a_model_with_no_price(project, fake, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-gateways-own-key")
    fake.behaviour = replace(fake.behaviour, key="the-gateways-own-key")
    project.eval_file(model(fake.url, price=None), SIMPLE)
    assert "Give it a `price`" in project.pytest("evals", expect=1).text
    assert not fake.charges
    project.eval_file(model(fake.url), SIMPLE)
    project.pytest("evals")


def ranges(run):
    found = re.search(
        r"Calls: about \S+ \((\S+) to (\S+)\)\. Cost: .*?\(\$(\S+) to \$(\S+)\)", run.text
    )
    return [float(figure.replace(",", "")) for figure in found.groups()]


def test_an_estimate_calls_nothing_and_narrows_with_recordings(project, fake):
    project.eval_file(model(fake.url, price=DEAR), SIMPLE, seeds=range(8), budget_usd=1000)
    guess = project.pytest("evals", "--gin-estimate", "-n", 8)
    assert "Assumed, with no recording" in guess.text
    assert "$1000 (budget_usd in evals/study.yaml)" in guess.text
    assert not fake.requests
    assert not (project.root / "reports").exists()
    project.pytest("evals", "-k", "seed0 or seed1 or seed2")
    informed = project.pytest("evals", "--gin-estimate")
    assert "10 games are still" in informed.text
    assert "From 6 recorded games" in informed.text
    fake.requests.clear()
    project.pytest("evals")
    least_calls, most_calls, least_dollars, most_dollars = ranges(informed)
    assert least_calls <= len(fake.requests) <= most_calls
    assert least_dollars <= spent(project) <= most_dollars
    assert most_calls / least_calls < ranges(guess)[1] / ranges(guess)[0]
    assert "Nothing is left to play" in project.pytest("evals", "--gin-estimate").text
