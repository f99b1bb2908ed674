import itertools
import math
import random

import pytest
from scipy import stats

from gin_eval.results.records import rounded
from gin_eval.stats.significance import (
    binomial_p_value,
    chi_square_of_even_splits,
    sign_flip_p_value,
)


def test_binomial_test_agrees_with_scipy():
    for wins, losses in itertools.product([0, 1, 2, 5, 11, 69, 500], [1, 2, 11, 480]):
        expected = stats.binomtest(wins, wins + losses).pvalue
        assert binomial_p_value(wins, losses) == pytest.approx(expected, rel=1e-9, abs=0)


def test_rounded_p_values_equal_those_of_exact_arithmetic():
    for games in range(1, 60):
        for losses in range((games + 1) // 2):
            exact = 2 * sum(math.comb(games, k) for k in range(losses + 1)) / 2**games
            assert rounded(binomial_p_value(games - losses, losses)) == rounded(exact)


def test_an_error_in_the_last_bit_does_not_tip_a_rounding_tie():
    tie = 2**-14  # 6.103515625e-05
    assert rounded(math.nextafter(tie, 0)) == rounded(math.nextafter(tie, 1))


def test_sign_flip_test_equals_trying_every_sign():
    rng = random.Random(1)
    for _ in range(100):
        leads = [rng.choice([-2, -1, 0, 1, 2, 2]) for _ in range(rng.randint(0, 9))]
        sums = [sum(signed) for signed in itertools.product(*[(x, -x) for x in leads])]
        expected = sum(abs(total) >= abs(sum(leads)) for total in sums) / len(sums)
        assert sign_flip_p_value(leads) == expected


def test_sign_flip_test_without_draws_is_the_sign_test_on_swept_pairs():
    leads = [2] * 1100 + [-2] * 1000 + [0] * 2000
    assert sign_flip_p_value(leads) == pytest.approx(stats.binomtest(1100, 2100).pvalue)


def test_chi_square_agrees_with_scipy():
    expected = stats.chisquare([15, 5, 8, 12, 30, 10], [10, 10, 10, 10, 20, 20], ddof=2)
    assert chi_square_of_even_splits([(15, 5), (8, 12), (30, 10)]) == pytest.approx(tuple(expected))
