"""Another package's player is not recorded, so it must repeat its play."""

from importlib.metadata import EntryPoint
from itertools import count

import pytest

from gin_eval import Decision, PlayerSpec
from gin_eval.fake_provider import Answer
from gin_eval.players.registry import installed_player_types
from tests.players.agents import match
from tests.project import model

GAMES_SAT = count()


class Outsider(PlayerSpec):
    erratic: bool = False

    def sit(self, seat):
        return Repeater(next(GAMES_SAT) % 3 if self.erratic else 0)


class Repeater:
    def __init__(self, choice):
        self.choice = choice

    async def decide(self, view):
        return Decision(view.legal_actions[self.choice])


@pytest.fixture
def outsider(monkeypatch):
    entry = EntryPoint("outsider", f"{__name__}:Outsider", "gin_eval.players")
    monkeypatch.setitem(installed_player_types(), "outsider", entry)
    return {"type": "outsider", "name": "Outsider"}


def test_one_that_repeats_its_play_is_held_back_for_one_game_only(project, fake, outsider):
    fake.script = lambda request: Answer(delay=0.2)
    match(project, model(fake.url), outsider, seeds=[1, 2, 3])
    project.pytest("evals")
    assert (len(project.games()), fake.stats()["peak_in_flight"]) == (3, 2)


def test_an_erratic_one_wastes_one_game(project, fake, outsider):
    match(project, model(fake.url), outsider | {"erratic": True}, seeds=range(5))
    run = project.pytest("evals", expect=1)
    assert "type: agent" in run.text and "Nothing more was bought" in run.text
    assert len(fake.requests) == 2


def test_a_journal_that_it_does_not_follow_stops_the_buying(project, fake, outsider):
    fake.script = lambda request: Answer(cost_usd=1)
    match(project, model(fake.url), outsider | {"erratic": True}, rounds=4, seeds=range(3))
    project.pytest("evals", "--gin-budget", 2, expect=1)
    assert "type: agent" in project.pytest("evals", expect=1).text
    assert len(fake.requests) == 2
