"""The way of delivery is no part of identity, and what was recorded when it was is still found."""

from contextlib import contextmanager

import pytest

from gin_eval.cassettes import format, store
from gin_eval.fake_provider import Answer
from gin_eval.providers import config
from tests.project import model

BOT = {"type": "bot", "name": "Cycle", "bot": "cycle"}
FLEX = {"service_tier": "flex"}
POINTS = {"cache_control_injection_points": [{"location": "message", "role": "system"}]}


@contextmanager
def first_release():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(config, "_DELIVERY", ())
        patch.setattr(format, "current_spelling", lambda identity: identity)
        patch.setattr(store, "_respelt_stem", lambda path: None)
        yield


@pytest.fixture
def study(project, fake):
    def study(delivery, judged=False, **keys):
        if judged:
            judge = model(fake.url, "Judge", llm_config=delivery)
            keys["judge"] = {key: judge[key] for key in ("llm_config", "price")}
        player = model(fake.url, llm_config=delivery, explain=judged)
        project.eval_file(player, BOT, game="rps", rules={"max_rounds": 3}, mirror=False, **keys)

    return study


def ids(project):
    return [game["id"] for game in project.games()]


def test_delivery_changes_no_game(project, fake, study):
    study({"stream": True, "prompt_caching": True, **FLEX})
    project.pytest("evals")
    assert all(request.stream for request in fake.requests)
    recorded = project.repeatable()
    study({})
    project.pytest("evals", "--gin-offline")
    assert project.repeatable() == recorded


@pytest.mark.parametrize("delivery", [FLEX, POINTS])
def test_an_earlier_spelling_is_found_and_keeps_its_id(project, study, delivery):
    study(delivery, judged=True)
    with first_release():
        project.pytest("evals")
    recorded, cassettes = ids(project), project.cassettes()
    for now in (delivery, {"service_tier": "priority"}, {}):
        study(now, judged=True)
        project.pytest("evals", "--gin-offline")
        assert ids(project) == recorded
    assert "2 cassettes are sound" in project.cli("cassettes", "verify").text
    project.cli("cassettes", "prune", "--delete")
    assert project.cassettes() == cassettes


def test_an_unfinished_game_goes_on_under_another_tier(project, fake, study):
    study(FLEX)
    fake.script = lambda _: Answer(status=401) if len(fake.requests) == 3 else None
    with first_release():
        project.pytest("evals", expect=1)
    [journal] = project.journals()
    study({})
    project.pytest("evals")
    assert len(fake.requests) == 4 and not project.journals()
    assert ids(project) == [journal.stem.rpartition("-")[2]]


def test_a_gate_finds_its_baseline_under_an_earlier_spelling(project, fake):
    rules = {"max_rounds": 20}  # In much shorter matches a gate cannot fail, and is refused.

    def write(delivery, **keys):
        player = model(fake.url, llm_config=delivery)
        project.eval_file(player, opponents=[BOT], game="rps", rules=rules, **keys)

    write(FLEX)
    with first_release():
        project.pytest("evals", "--gin-run=before")
    bought = len(fake.requests)
    write({"temperature": 0.5}, gate={"candidate": "Model", "baseline_run": "before"})
    project.pytest("evals", expect=None)
    [gate] = project.results()["gates"]
    assert gate["verdict"] == "inconclusive" and len(fake.requests) == 2 * bought


def test_of_two_spellings_each_file_keeps_its_own(project, study):
    recorded = []
    for delivery in ({}, FLEX):
        study(delivery)
        with first_release():
            project.pytest("evals")
        recorded.append((delivery, ids(project)))
    assert recorded[0][1] != recorded[1][1]
    for delivery, own in recorded:
        study(delivery)
        project.pytest("evals", "--gin-offline")
        assert ids(project) == own
