"""Positions: real histories, exact values, and patterns that the history alone gives away."""

from collections import Counter
from functools import cache
from itertools import product
from statistics import mean

import numpy as np
import pytest

from gin_eval.games.rps import RockPaperScissors, Rules
from gin_eval.games.rps.rules import ACTIONS, MOVES, NAMES, counter, round_winner
from tests.rps.matches import GAME, bot
from tests.rps.test_golden import digest

SKILLS = ("constant", "biased", "cycle", "reaction", "change")


@cache
def block(index):
    return GAME.position_block(1, index, 50)


def asked(skill, blocks=10):
    return [each for index in range(blocks) for each in block(index) if skill in each.skills]


def answer(position):
    ((throw,),) = position.skills.values()
    return throw


def replayed(view, rules=GAME.rules):
    """Both seats' views before each round of this history, and after it, from the engine."""
    state = RockPaperScissors(rules).start(0)
    views = [(state.view(0), state.view(1))]
    for first, second in zip(*view.moves, strict=True):
        state.play({0: ACTIONS[first], 1: ACTIONS[second]})
        views.append((state.view(0), state.view(1)))
    return views


@cache
def pass_rate(name, skill):
    passed = []
    for number, position in enumerate(asked(skill, 4 if name == "expert" else 10)):
        passed.append(bot(name, number)(position.view) == ACTIONS[answer(position)])
    return mean(passed)


@pytest.mark.parametrize(
    ("rules", "shown"),
    [
        ({}, SKILLS),
        ({"max_rounds": 21}, SKILLS),
        ({"target_wins": 11}, SKILLS),
        ({"max_rounds": 20}, ("constant", "cycle", "reaction")),
        ({"target_wins": 6}, ("constant",)),
        ({"max_rounds": 10}, ()),
        ({"max_rounds": 1, "target_wins": 1}, ()),
    ],
)
def test_positions_are_views_of_matches_under_the_rules(rules, shown):
    game = RockPaperScissors(Rules(**rules))
    positions = game.position_block(3, 0, 50)
    assert len({position.id for position in positions}) == 50
    assert tuple(skill.key for skill in game.skills()) == shown
    assert {key for position in positions for key in position.skills} == set(shown)
    for position in positions:
        real = replayed(position.view, game.rules)[-1][position.view.seat]
        assert (real, real.scores) == (position.view, position.view.scores)
        assert min(position.losses) == 0
        assert position.forfeit_loss >= max(1, *position.losses)


def opponent_behind(position):
    """A bot that would have made the opponent's last eight throws, or its favourite one."""
    theirs = position.view.theirs
    if "biased" in position.skills:
        return bot("biased", move=NAMES[max(MOVES, key=theirs.count)], share=0.7)
    candidates = [bot("copy"), bot("beat_last"), lambda view: ACTIONS[view.theirs[-1] - 1]]
    candidates += [bot("win_stay_lose_shift", shift=shift) for shift in ("up", "down")]
    for period in (3, 4):
        start = len(theirs) - len(theirs) % period - period
        candidates.append(bot("cycle", moves=[NAMES[m] for m in theirs[start : start + period]]))
    views = [pair[1 - position.view.seat] for pair in replayed(position.view)]
    since = len(theirs) - 8 if "change" in position.skills else 1
    for candidate in candidates:
        if all(candidate(views[n]) == ACTIONS[theirs[n]] for n in range(since, len(theirs))):
            return candidate
    raise AssertionError(f"No bot plays {position.view.history()}")


@pytest.mark.parametrize("skill", SKILLS)
def test_losses_are_what_playing_the_next_round_costs(skill):
    tries, tolerance = (4000, 0.08) if skill == "biased" else (1, 0)
    for position in asked(skill, 1 if skill == "biased" else 6):
        opponent = opponent_behind(position)
        view = replayed(position.view)[-1][1 - position.view.seat]
        throws = Counter(ACTIONS.index(opponent(view)) for _ in range(tries))
        points = {0: 1, 1: -1, None: 0}
        values = [
            sum(points[round_winner(mine, theirs)] * n for theirs, n in throws.items()) / tries
            for mine in range(4)  # The fourth is a forfeit.
        ]
        losses = [max(values) - value for value in values]
        assert [*position.losses, position.forfeit_loss] == pytest.approx(losses, abs=tolerance)
        assert position.losses[answer(position)] == 0


def explanations(mine, theirs):
    """Each one's prior weight, and its guess at every round, the next one included."""
    rounds = range(len(theirs) + 1)
    for period in (1, 2, 3, 4):
        for throws in product(MOVES, repeat=period):
            yield 3**-period, [throws[n % period] for n in rounds]
    for side, lag, step in product((mine, theirs), (1, 2), MOVES):
        yield 1 / 6, [(side[n - lag] + step) % 3 for n in rounds]
    for steps in product(MOVES, repeat=3):  # A step for each result of the last round.
        yield 1 / 27, [(theirs[n - 1] + steps[theirs[n - 1] - mine[n - 1]]) % 3 for n in rounds]


def belief(view):
    """The chance that the opponent's pattern points to each throw, by Bayes' rule.

    It knows more patterns than the scripts have, and allows for slips and for changes.
    """
    priors, guesses, keeps = [], [], []
    for (prior, guess), keep in product(explanations(view.mine, view.theirs), (0.99, 0.7)):
        priors.append(prior)
        guesses.append(guess)
        keeps.append(keep)
    priors = np.array(priors) / sum(priors)
    guesses, keeps = np.array(guesses), np.array(keeps)
    weights = priors
    for number, throw in enumerate(view.theirs):
        weights = weights * np.where(guesses[:, number] == throw, keeps, (1 - keeps) / 2)
        weights = 0.99 * weights / weights.sum() + 0.01 * priors
    return np.bincount(guesses[:, -1], weights)


@pytest.mark.parametrize("skill", SKILLS)
def test_an_observer_who_sees_only_the_history_finds_the_answer(skill):
    for position in asked(skill, 4):
        chances = belief(position.view)
        assert counter(chances.argmax()) == answer(position)
        assert chances.max() > 0.75


@pytest.mark.parametrize(
    ("name", "seen", "unseen"),
    [
        ("random", (), SKILLS),
        ("beat_last", ("constant",), ("biased", "cycle", "reaction")),
        ("frequency", ("constant", "biased"), ("cycle", "reaction", "change")),
        ("markov", ("constant", "biased", "cycle"), ()),
        ("expert", ("constant", "cycle", "reaction", "change"), ()),
    ],
)
def test_a_bot_passes_the_patterns_that_it_can_see_and_no_others(name, seen, unseen):
    for skill in seen:
        assert pass_rate(name, skill) > 0.85, skill
    for skill in unseen:
        assert pass_rate(name, skill) < 0.5, skill


def test_random_play_and_rules_about_ones_own_throws_are_at_chance():
    positions = [position for skill in SKILLS for position in asked(skill)]
    assert mean(pass_rate("random", skill) for skill in SKILLS) == pytest.approx(1 / 3, abs=0.06)
    for own_throw in (lambda mine: mine[-1], lambda mine: max(MOVES, key=mine.count)):
        steps = Counter((answer(each) - own_throw(each.view.mine)) % 3 for each in positions)
        assert max(steps.values()) / len(positions) < 0.39


def test_every_prefix_is_an_even_mix_of_skills_and_answers():
    for size in range(1, 51):
        counts = Counter((*each.skills, answer(each)) for each in block(0)[:size] if each.skills)
        by_answer = [counts[skill, throw] for skill in SKILLS for throw in MOVES]
        by_skill = [sum(counts[skill, throw] for throw in MOVES) for skill in SKILLS]
        assert max(by_answer) - min(by_answer) <= 1
        assert max(by_skill) - min(by_skill) <= 1


def test_a_twin_is_an_earlier_position_with_the_throws_rotated():
    earlier, twins = {}, 0
    for position in block(0):
        if position.twin is None:
            earlier[position.id] = position
            continue
        twins += 1
        original = earlier[position.twin.original]
        rotated = [throw for (throw,) in position.twin.same_move]
        assert rotated in ([1, 2, 0], [2, 0, 1])
        for before, after in zip(original.view.moves, position.view.moves, strict=True):
            assert [rotated[throw] for throw in before] == list(after)
        assert [position.losses[throw] for throw in rotated] == list(original.losses)
        assert (position.weight, position.source) == (0, original.source)
    assert twins == 3


class FixedRng:
    """Every draw is the same, so that a choice does not depend on how many came before it."""

    def random(self):
        return 0.5

    def choice(self, options):
        return options[len(options) // 2]

    def shuffled(self, items):
        return list(items)


@pytest.mark.parametrize("name", GAME.bots)
def test_a_bot_that_is_asked_one_view_plays_as_it_would_in_the_match(name):
    for position in block(0)[:5]:
        in_match = GAME.bots[name]().start(FixedRng())
        for views in replayed(position.view):
            action = in_match(views[position.view.seat])
        assert GAME.bots[name]().start(FixedRng())(position.view) == action


def test_blocks_differ_and_a_smaller_one_is_a_prefix():
    views = [position.view for position in block(0)]
    assert [position.view for position in GAME.position_block(1, 0, 20)] == views[:20]
    for other in (block(1), GAME.position_block(2, 0, 50)):
        assert not {position.view for position in other} & set(views)
        assert not {position.id for position in other} & {position.id for position in block(0)}


def test_positions_never_change():
    """Recordings depend on them."""
    short = RockPaperScissors(Rules(target_wins=9)).position_block(2, 1, 50)
    rows = []
    for each in (*block(0), *block(9), *short):
        shown = (each.view.seat, each.view.history())
        grades = (each.losses, each.forfeit_loss, each.weight, each.skills, each.twin)
        rows.append((each.id, each.source, *shown, *grades))
    assert digest(rows) == "a3aa7412ad5b65f1"


def test_the_cap_is_the_largest_weighted_loss_of_a_throw():
    for index in range(3):
        mean_weight = mean(each.weight for each in block(index))
        largest = max(max(each.losses) * each.weight / mean_weight for each in block(index))
        assert largest <= GAME.loss_cap < largest + 0.01
