import math

import numpy as np
import pytest
from scipy import stats

from gin_eval.games.metrics import Tally
from gin_eval.stats.intervals import (
    mean_interval,
    score_interval,
    share_interval,
    standard_error,
    wilson,
)


def test_wilson_gives_the_known_figure():
    assert wilson(69 / 80, 80) == pytest.approx((0.770, 0.921), abs=5e-4)


@pytest.mark.parametrize("games", [1, 2, 7, 80])
def test_wilson_agrees_with_scipy(games):
    for wins in range(games + 1):
        expected = stats.binomtest(wins, games).proportion_ci(method="wilson")
        assert wilson(wins / games, games) == pytest.approx(tuple(expected), abs=1e-12)


def test_equal_seeds_give_the_textbook_error_and_interval():
    means = [3.0, 4.5, 9.0, 1.5, 6.0]
    seeds = [Tally(2 * mean, 2) for mean in means]
    assert standard_error(seeds) == pytest.approx(stats.sem(means))
    expected = stats.ttest_1samp(means, 0).confidence_interval()
    assert mean_interval(seeds) == pytest.approx(tuple(expected))


def test_a_mean_goes_below_zero_only_if_a_total_does():
    assert mean_interval([Tally(0, 1), Tally(9, 1)])[0] == 0
    assert mean_interval([Tally(-1, 1), Tally(9, 1)])[0] < -1


def test_well_spread_scores_get_students_interval():
    scores = [0, 0.5, 1, 1.2, 0.5] * 5
    expected = stats.ttest_1samp(scores, 0).confidence_interval()
    assert score_interval(scores) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("scores", [[], [1], [0.5] * 99, [0] * 25, [1.2, 1.21] * 9, [-0.3, -0.31]])
def test_a_score_interval_has_width_and_is_of_shares(scores):
    low, high = score_interval(scores)
    assert 0 <= low < low + 0.01 < high <= 1


@pytest.mark.parametrize("pairs", [25, 100])
@pytest.mark.parametrize("truth", [0.5, 0.9, 0.99])
def test_score_intervals_cover_lopsided_shares(truth, pairs):
    samples = np.random.default_rng(1).binomial(2, truth, (1000, pairs)) / 2
    intervals = map(score_interval, samples.tolist())
    assert sum(low <= truth <= high for low, high in intervals) >= 930


def test_unequal_seeds_count_by_their_size():
    # The ratio is 1/2, which leaves residuals of 1/2, -3/2 and 1.
    seeds = [Tally(1, 1), Tally(1, 5), Tally(3, 4)]
    assert standard_error(seeds) == pytest.approx(math.sqrt(3.5 * 3 / 2) / 10)


@pytest.mark.parametrize("seeds", [[Tally(3, 7)], [Tally(0.1, 1), Tally(0.3, 3), Tally(0.7, 7)]])
def test_no_spread_is_no_evidence_of_certainty(seeds):
    assert standard_error(seeds) is None
    assert mean_interval(seeds) is None
    low, high = share_interval(seeds)
    assert high - low > 0.5


def test_all_or_nothing_seeds_count_once_each():
    assert share_interval([Tally(50, 50), Tally(0, 50)] * 5) == pytest.approx(wilson(0.5, 10))


def allowance(seeds):
    """Korn and Graubard's, for estimating the spread from few seeds."""
    return (stats.norm.ppf(0.975) / stats.t.ppf(0.975, seeds - 1)) ** 2


def test_a_record_with_no_spread_allows_for_a_bad_seed_that_has_not_come():
    assert share_interval([Tally(0, 50)] * 10) == pytest.approx((0, (1 - 0.05**0.1) / 3))
    # With few opportunities a seed, their number is the tighter limit.
    assert share_interval([Tally(0, 2)] * 10) == pytest.approx(wilson(0, 20 * allowance(10)))


@pytest.mark.parametrize(("truth", "seeds"), [(0.9, 5), (0.97, 25), (0.99, 25), (0.01, 100)])
def test_share_intervals_cover_the_truth_when_rare_failures_come_in_bunches(truth, seeds):
    rng = np.random.default_rng(1)
    own_shares = rng.beta(2 * truth, 2 * (1 - truth), (500, seeds))
    covered = 0
    for totals in rng.binomial(30, own_shares).tolist():
        low, high = share_interval([Tally(total, 30) for total in totals])
        covered += low <= truth <= high
    assert covered >= 465


@pytest.mark.parametrize(("seeds", "each"), [(20, 15), (5, 60), (100, 3)])
def test_a_better_record_never_has_a_lower_bound(seeds, each):
    tallies = [Tally(each, each)] * seeds
    perfect = share_interval(tallies)
    assert perfect[0] > 1 - 1 / seeds - 1 / (seeds * each) and perfect[1] == 1
    for slip in range(8):
        tallies[slip % seeds] = Tally(tallies[slip % seeds].total - 1, each)
        low, high = share_interval(tallies)
        assert low < perfect[0] and high < 1


def test_a_share_is_never_surer_than_independent_opportunities_make_it():
    seeds = [Tally(25, 50)] * 19 + [Tally(26, 50)]
    assert share_interval(seeds) == pytest.approx(wilson(0.501, 1000 * allowance(20)))


@pytest.mark.parametrize("truth", [0.05, 0.3, 0.5])
def test_share_intervals_cover_the_truth_when_seeds_differ(truth):
    rng = np.random.default_rng(1)
    covered = covered_by_wilson = 0
    for _ in range(1000):
        sizes = rng.integers(10, 30, 25)
        totals = rng.binomial(sizes, rng.beta(8 * truth, 8 * (1 - truth), 25))
        low, high = share_interval(list(map(Tally, totals.tolist(), sizes.tolist())))
        covered += low <= truth <= high
        low, high = wilson(totals.sum() / sizes.sum(), sizes.sum())
        covered_by_wilson += low <= truth <= high
    assert 920 <= covered <= 980
    assert covered_by_wilson < 850
