"""Estimates, and the warnings that come before any spending."""

import re
from datetime import date
from importlib.resources import files
from pathlib import Path

import pytest
import yaml

from gin_eval.fake_provider import Answer
from gin_eval.providers.config import LlmConfig
from gin_eval.providers.names import name_warning
from tests.project import SIMPLE, model

ROOT = Path(__file__).parents[2]
REPLIES_ONLY = {"input_per_million": 0, "output_per_million": 1000}
DEAR = {"input_per_million": 1000, "output_per_million": 1000}


def estimated(project, *args):
    return project.pytest(*(args or ["evals"]), "--gin-estimate").text


def figures(text, after="Cost:"):
    """Likely, low and high."""
    found = re.search(rf"{after} about \$(\S+) \(\$(\S+) to \$([\d,.]+)\)", text)
    return [float(figure.replace(",", "")) for figure in found.groups()]


def test_what_the_file_states_narrows_the_estimate_and_changes_no_game(project, fake):
    players = [model(fake.url, name, price=REPLIES_ONLY) for name in "AB"]
    project.eval_file(*players)
    guess = estimated(project)
    assert "--gin-budget 1" in guess
    assert guess.index("Cost:") < guess.index("A: 2 games")
    stated = {"reply_tokens": 800, "seconds_per_call": 7, "players": {"B": {"reply_tokens": 200}}}
    project.eval_file(*players, estimate=stated)
    told = estimated(project)
    for name, factor in (("A", 2), ("B", 0.5)):
        cost = rf"{name}: 2 games; [^;]*; cost"
        assert figures(told, cost)[0] == pytest.approx(factor * figures(guess, cost)[0], abs=0.02)
    assert figures(told)[2] < figures(guess)[2] / 5
    assert "200 tokens out, 7 s a call" in told
    assert "--gin-budget 1" not in told
    project.pytest("evals")
    project.eval_file(*players)
    project.pytest("evals", "--gin-offline")


@pytest.mark.parametrize(("served_as", "factor"), [("openai/m", 0.5), ("groq/m", 1)])
def test_flex_halves_the_estimate_where_it_halves_the_bill(project, fake, served_as, factor):
    costs = []
    for config in ({}, {"service_tier": "flex"}):
        project.eval_file(model(fake.url, "M", served_as, price=DEAR, llm_config=config), SIMPLE)
        costs.append(figures(estimated(project))[0])
    assert costs[1] == pytest.approx(factor * costs[0], abs=0.01)


def test_a_cost_that_the_provider_reports_prices_the_rest(project, fake):
    usage = {"prompt_tokens": 900, "completion_tokens": 5, "total_tokens": 905, "cost": 0.25}
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "?"}}
    fake.script = lambda _: Answer(body={"model": "x/m", "choices": [choice], "usage": usage})
    project.eval_file(model(fake.url, "M", "openrouter/x/m", price=None), SIMPLE, seeds=range(3))
    assert "no price is known" not in project.cli("check").text
    project.pytest("evals", "-k", "seed0")
    assert figures(estimated(project))[0] == pytest.approx(2 * 0.25 * len(fake.requests))


def test_an_estimate_for_a_player_that_is_not_there_is_refused(project, fake):
    project.eval_file(model(fake.url), SIMPLE, estimate={"players": {"Modle": {"reply_tokens": 5}}})
    assert "Did you mean 'Model'?" in project.cli("check", expect=1).text


def test_a_few_calls_measure_a_player_and_are_not_bought_again(project, fake):
    project.eval_file(model(fake.url, price=DEAR), SIMPLE, seeds=range(4), budget_usd=1000)
    guess = figures(estimated(project))
    project.pytest("evals", "--gin-budget", 3, expect=1)
    assert not project.cassettes()
    text = estimated(project)
    assert f"From {len(fake.requests)} calls in unfinished games" in text
    project.pytest("evals")
    _, low, high = figures(text)
    assert low <= project.results()["run"]["new_spending_usd"] <= high < guess[2] / 3
    assert len(fake.requests) == len(project.calls())


def test_a_gate_is_priced_at_its_expected_size_and_at_all_its_seeds(project, fake):
    players, gate = (
        (model(fake.url, price=DEAR), SIMPLE),
        {"candidate": "Model", "baseline": "Simple"},
    )
    rules = {"max_hands": 1}  # With few turns too, the gate could not fail and would be refused.
    project.eval_file(*players, seeds=range(108), rules=rules, gate=gate, budget_usd=5000)
    text = estimated(project)
    assert "54 games are still" in text
    assert "27 of the 108 seeds" in text
    assert figures(text, "216 games, costing")[0] == pytest.approx(4 * figures(text)[0], abs=0.05)
    assert "Warning" not in text
    run = project.pytest("evals", "--gin-budget", 0, expect=1).text
    assert run.index("too small to reach the gate's verdict") < run.index("is spent")

    project.eval_file(*players, seeds=range(108), rules=rules, file="evals/all.yaml")
    assert "216 games are still" in estimated(project)


def test_a_budget_that_cannot_finish_the_study_is_warned_of(project, fake):
    project.eval_file(model(fake.url, price=DEAR), SIMPLE, seeds=range(10))
    likely = figures(estimated(project))[0]
    text = estimated(project, "evals", f"--gin-budget={likely * 0.52:.2f}")
    assert "too small to finish the study" in text
    assert "about 10 of 20 games" in text
    assert "too small" not in estimated(project, "evals", f"--gin-budget={likely + 1:.2f}")


@pytest.mark.parametrize("name", ["frontier", "frontier_rps", "models", "gate"])
def test_shipped_files_have_listed_names_and_budgets_that_cover_their_estimates(project, name):
    folder = ROOT / "evals" if "frontier" in name else files("gin_eval") / "starter/evals"
    text = (folder / f"{name}.yaml").read_text()
    if name == "gate":  # As its comment says, for an upgrade.
        text = re.sub(r"  - \{type: bot.*\n", "", text).replace("# - {type: llm", "- {type: llm")
    project.write("evals/study.yaml", text)
    said = estimated(project, "evals/study.yaml")
    assert figures(said)[0] > 1
    assert "Warning" not in said
    for served_as in re.findall(r"^[^#\n]*\{model: ([^,}]+)", text, re.M):
        assert name_warning(LlmConfig(model=served_as), date(2026, 12, 27)) is None


def test_all_five_frontier_models_take_the_files_settings(project, fake):
    fields = yaml.safe_load((ROOT / "evals/frontier_rps.yaml").read_text())
    fields["defaults"]["llm_config"]["api_base"] = fake.url
    fields |= {"seeds": [1], "rules": {"max_rounds": 1}, "opponents": fields["opponents"][:1]}
    project.write("evals/study.yaml", yaml.safe_dump(fields))
    project.pytest("evals/study.yaml")
    assert len({request.model for request in fake.requests}) == 5
    assert all(request.stream and "high" in str(request.body) for request in fake.requests)
    assert not any(call["failure"] for call in project.calls())
    assert project.results()["run"]["warnings"] == []


def test_check_doubts_a_hosted_name_that_is_unlisted_or_retired(project, fake):
    hosted = {"Gone": "gemini/gemini-3-pro-preview", "Old": "deepseek/deepseek-chat"}
    hosted |= {"Local": "ollama_chat/mine", "Deployed": "azure/mine"}
    players = [{"type": "llm", "name": n, "llm_config": {"model": m}} for n, m in hosted.items()]
    project.eval_file(*players, model(fake.url, "Own"))
    said = project.cli("check").text
    assert re.search("Gone: [^:]*gemini/gemini-3-pro-preview", said)
    assert "gemini-3.1-pro-preview" in said
    assert re.search("Old: [^:]*deepseek/deepseek-chat [^:]*2026-07-24", said)
    assert said.count("LiteLLM's table") == 2
    soon = name_warning(LlmConfig(model=hosted["Old"]), date(2026, 7, 1))
    assert "will be retired on 2026-07-24" in soon


def test_the_shipped_recordings_raise_no_warning(project):
    project.pytest(
        ROOT / "examples/smollm2/evals",
        "--gin-offline",
        f"--gin-reports={project.root / 'reports'}",
    )
    assert project.results()["run"]["games_replayed"]
    assert project.results()["run"]["warnings"] == []
