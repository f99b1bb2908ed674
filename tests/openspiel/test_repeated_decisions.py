"""A set of positions asks the same decision many times, and what it claims must stay true."""

import json
import re
from collections import Counter, defaultdict
from functools import cache
from itertools import count
from types import SimpleNamespace

import pytest

from gin_eval.fake_provider.behaviour import Answer
from gin_eval.games.openspiel.hands.solution import solution_in
from gin_eval.games.protocol import Rng
from gin_eval.games.registry import game_type
from gin_eval.jobs.positions import sets
from gin_eval.results.gate import GateSettings
from gin_eval.results.saved_run import SavedRun
from gin_eval.stats.betting import BettingRule
from gin_eval.stats.measures import LOSS
from tests.project import model

TRIALS = 200
MOST_ERRORS = 16
"""A test that errs in 5% of trials stays within this 98 times in 100."""


@cache
def game_named(name):
    kind = game_type(name)
    return kind(kind.rules_type())


@cache
def block(name, seed, index):
    return sets.block(game_named(name), seed, index)


class Flawed:
    """It picks at random in a share of the decisions, and then always answers the same there."""

    def __init__(self, name, seed, share):
        self.name, self.loss = name, {}
        rng, total, decisions = Rng("flawed", seed), 0, 0
        for key, solved in solution_in(game_named(name).package).items():
            self.loss[key] = rng.choice(solved.losses) if rng.random() < share else 0.0
            total += solved.frequency * self.loss[key]
            decisions += solved.frequency
        self.true_loss = total / decisions

    def observe(self, seed, index):
        observations = []
        for position in block(self.name, seed, index):
            chance_loss = sum(position.losses) / len(position.losses)
            values = {"loss": self.loss[position.view.key], "chance_loss": chance_loss}
            observations.append(
                SimpleNamespace(
                    cluster=position.source, weight=position.weight, values=values, given_up=0
                )
            )
        return observations


def verdict(candidate, baseline, margin, seed):
    # Nobody gives up here, and ruling that out by the usual margin would hold back every pass.
    settings = GateSettings(
        candidate="new", baseline="old", evidence="positions", margin_given_up=0.5
    )
    rule = BettingRule(settings, margin, game_named(candidate.name).loss_cap)
    for index in range(10):
        rule.add_step(candidate.observe(seed, index), baseline.observe(seed, index))
        if rule.decision:
            break
    return rule.decision


@pytest.mark.parametrize("name", ["leduc_poker", "liars_dice"])
def test_intervals_cover_the_true_loss_of_a_player_that_repeats_itself(name):
    player, misses = Flawed(name, 1, 0.4), 0
    for seed in range(TRIALS):
        answers = []
        for index in range(4):
            answers += player.observe(seed, index)
        low, high = LOSS.estimate(answers).interval
        misses += not low <= player.true_loss <= high
        assert high - low < 1.5 * player.true_loss
    assert misses <= MOST_ERRORS


def test_the_quick_gate_keeps_its_error_rates_between_players_that_repeat_themselves():
    players = sorted((Flawed("leduc_poker", seed, 0.4) for seed in range(30)), key=true_loss)
    best, worst = players[0], players[-1]
    margin = worst.true_loss - best.true_loss
    at_the_margin = Counter(verdict(worst, best, margin, seed) for seed in range(TRIALS))
    assert at_the_margin["pass"] <= MOST_ERRORS
    assert at_the_margin["fail"] > 0.8 * TRIALS

    # These two differ in most of their mistakes, and hardly at all in their loss.
    new, old = players[14], players[15]
    assert old.true_loss - new.true_loss < margin / 20
    when_equal = Counter(verdict(new, old, margin, seed) for seed in range(TRIALS))
    assert when_equal["fail"] <= MOST_ERRORS
    assert when_equal["pass"] > 0.8 * TRIALS


def true_loss(player):
    return player.true_loss


@pytest.mark.parametrize("name", ["leduc_poker", "liars_dice"])
def test_each_skill_is_tested_in_a_set_of_500(name):
    tested = Counter()
    for index in range(10):
        for position in block(name, 1, index):
            tested.update(position.skills.keys())
    assert min(tested[skill.key] for skill in game_named(name).skills()) >= 10


def test_each_asking_is_a_call_of_its_own_and_is_replayed_as_it_was_answered(project, fake):
    calls = count()

    def in_turn(request):
        listed = re.findall(r'^\{"move.*', request.messages[-1]["content"], re.MULTILINE)
        return Answer(listed[next(calls) % len(listed)])

    fake.script = in_turn
    project.eval_file(model(fake.url), game="leduc_poker", rules={}, positions={"count": 100})
    project.pytest("evals")
    recorded = project.repeatable()
    assert len(fake.requests) == len(project.calls()) == 100

    choices = defaultdict(set)
    for answer in SavedRun(project.root / "reports").answers():
        if not answer.reference:
            choices[json.dumps(answer.view)].add(answer.choice)
    assert len(choices) < 80
    assert any(len(made) > 1 for made in choices.values())

    project.pytest("evals", "--gin-offline")
    assert project.repeatable() == recorded
    assert len(fake.requests) == 100
