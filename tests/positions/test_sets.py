"""Sets of positions: the draw, and the general way for a game that has only `action_values`."""

from collections import Counter
from statistics import fmean
from types import SimpleNamespace

import pytest

from gin_eval import Bot, GinEvalError, Rng
from gin_eval.games.protocol import skills_of
from gin_eval.games.sampling import draw
from gin_eval.jobs.positions.sets import BLOCK_SIZE, block, has_positions
from tests.test_game_protocol import Dice


class GradedDice(Dice):
    """Rolling one die loses 10 points on a game's first move, and 1 point on the other five."""

    grade_version = 1

    def __init__(self, noise=0.0):
        self.noise = noise

    def action_values(self, views):
        return [[self.noise, 1 if any(view.scores) else 10] for view in views]


def facts(positions):
    return [(p.id, p.source, p.view, p.losses, p.forfeit_loss, p.weight) for p in positions]


def loss_of_one_die(positions):
    return fmean([p.losses[0] for p in positions], [p.weight for p in positions])


def test_each_place_is_drawn_with_the_chance_stated():
    sizes, rng, times = [1, 50, 2, 3, 4, 14, 5, 5], Rng("draw"), 4000
    drawn = Counter()
    for _ in range(times):
        sample = draw(sizes, 4, rng)
        assert len(dict(sample)) == 4
        drawn.update(sample)
    chances = [0.1, 1, 0.2, 0.3, 0.4, 1, 0.5, 0.5]
    assert sorted(drawn) == list(enumerate(chances))
    for (_, chance), count in drawn.items():
        assert count / times == pytest.approx(chance, abs=0.025)


def test_a_game_has_positions_if_it_has_values_or_makes_its_own():
    class Own(Dice):
        def position_block(self, seed, index, size):
            return block(GradedDice(), seed, index)

    assert has_positions(GradedDice())
    assert has_positions(Own(None))
    assert not has_positions(Dice(None))
    assert facts(block(Own(None), 1, 2)) == facts(block(GradedDice(), 1, 2))
    assert [skill.key for skill in skills_of(GradedDice())] == ["legal"]


def test_blocks_share_no_game_and_no_id():
    blocks = [block(GradedDice(), seed, index) for seed, index in ((1, 0), (1, 1), (2, 0))]
    assert len({p.id for positions in blocks for p in positions}) == 3 * BLOCK_SIZE
    sources = [{p.source for p in positions} for positions in blocks]
    assert len(set.union(*sources)) == sum(map(len, sources))


def test_weights_undo_the_preference_for_high_stakes_even_in_a_prefix():
    blocks = [block(GradedDice(), 1, index) for index in range(20)]
    whole = [position for positions in blocks for position in positions]
    prefixes = [position for positions in blocks for position in positions[:15]]
    assert all(fmean(p.losses[0] for p in positions) > 3 for positions in blocks)
    assert loss_of_one_die(whole) == pytest.approx(15 / 6, abs=0.2)
    assert loss_of_one_die(prefixes) == pytest.approx(15 / 6, abs=0.35)


def test_noise_in_the_last_digits_of_the_values_changes_nothing():
    assert facts(block(GradedDice(1e-13), 1, 0)) == facts(block(GradedDice(-1e-13), 1, 0))


@pytest.mark.parametrize(("value", "costs"), [(None, {1, 10}), (0.5, {1, 10}), (-5, {6, 15})])
def test_giving_up_costs_the_forfeit_and_at_least_the_worst_move(value, costs):
    game = GradedDice()
    game.forfeit_value = lambda view: value
    assert {position.forfeit_loss for position in block(game, 1, 0)} == costs


def test_a_bot_that_needs_options_is_left_out_of_the_cast():
    class Fussy(Bot):
        dice: int

    game = GradedDice()
    game.bots = {"fussy": Fussy}
    assert facts(block(game, 1, 0)) == facts(block(GradedDice(), 1, 0))


def test_a_game_without_choices_is_refused():
    game = GradedDice()
    game.start = lambda seed: SimpleNamespace(to_move=tuple)
    with pytest.raises(GinEvalError, match="too few choices"):
        block(game, 1, 0)
