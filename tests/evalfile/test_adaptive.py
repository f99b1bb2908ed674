"""The adaptive schedule's choices, on simulated games that are recorded in memory."""

import random
from collections import Counter

import pytest
from scipy.special import expit

from gin_eval.evalfile.study import load_study
from gin_eval.results.work import Work
from tests.builders import game_record
from tests.project import SIMPLE, model

STRENGTHS = {"Simple": 0, "A": -1.5, "B": 0.8, "C": 1.6, "D": 3, "New": 2.3}


class Recordings:
    """Stands for both the store and the replayer."""

    def __init__(self, world=0):
        self.world, self.store, self.games = world, self, {}

    def has_cassette(self, stem):
        return stem in self.games

    def stored(self, stem):
        return stem

    def work(self, plans):
        return Work(records=[self.games[plan.stem] for plan in plans])

    def buy(self, plan):
        first, second = (player.name for player in plan.players)
        chance = random.Random(f"{self.world} {plan.seed} {first} {second}").random()
        winner = first if chance < expit(STRENGTHS[first] - STRENGTHS[second]) else second
        self.games[plan.stem] = game_record(first, second, winner, seed=plan.seed)

    def run(self, schedule, killed_after=None):
        """The games bought. Those ahead finish in any order, as they do when many are in flight."""
        bought, rng = [], random.Random(killed_after)
        for step in schedule.wanted(self):
            ahead = [plan for pair in step.ahead for plan in pair if rng.random() < 0.3]
            for plan in [*ahead, *step.now]:
                if len(bought) == killed_after:
                    return bought
                if plan.stem not in self.games:
                    self.buy(plan)
                    bought.append(self.games[plan.stem])
        return bought


def schedule_of(project, names, seeds=60):
    players = [model("http://127.0.0.1:9", name) for name in names]
    path = project.eval_file(*players, SIMPLE, seeds={"count": seeds}, schedule="adaptive")
    return load_study({path: "study.yaml"}).files[path].adaptive


@pytest.mark.parametrize("before", [[], ["A", "B", "C"]], ids=["first run", "with a newcomer"])
def test_kills_change_no_game_and_a_replay_wants_no_more(project, before):
    whole, killed = Recordings(), Recordings()
    if before:
        whole.run(schedule_of(project, before))
        killed.games |= whole.games
    schedule = schedule_of(project, ["New", "A", "B", "C"])
    whole.run(schedule)
    while killed.run(schedule, killed_after=47):
        pass
    assert killed.games == whole.games
    assert not whole.run(schedule)


def test_a_sixth_player_is_what_the_money_goes_to(project):
    recordings = Recordings()
    recordings.run(schedule_of(project, ["A", "B", "C", "D"], 150))
    bought = recordings.run(schedule_of(project, ["A", "B", "New", "C", "D"], 150))
    assert sum("New" in game.players for game in bought) > 0.8 * len(bought)


def test_the_choices_are_those_that_users_have_recorded(project):
    """If these change, an upgrade asks for games that nobody has bought."""
    bought = Recordings().run(schedule_of(project, ["A", "B", "C"]))
    games = Counter("-".join(sorted(game.players)) for game in bought)
    assert games == {"A-Simple": 40, "B-Simple": 32, "C-Simple": 32, "B-C": 96}
