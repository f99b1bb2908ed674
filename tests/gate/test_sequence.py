import math

import pytest

from gin_eval.common.randomness import Rng
from gin_eval.results.gate import GateSettings
from gin_eval.stats.sequential import SequentialTest

SETTINGS = GateSettings(candidate="A", baseline="B")


def test_the_ratio_and_walds_bounds():
    test, scores = SequentialTest(SETTINGS), [1, 0.5, 0.2, 1.1]
    for score in scores:
        test.add(score)
    worse, even = (sum((x - mean) ** 2 for x in scores) + 0.375 for mean in (0.4, 0.5))
    assert test.ratios[-1] == pytest.approx(2 * math.log(worse / even))
    assert test.bounds == pytest.approx((-math.log(19), math.log(19)))


@pytest.mark.parametrize(("share", "wrong"), [(0.5, "fail"), (0.4, "pass")])
def test_wrong_verdicts_are_rare(share, wrong):
    rng, verdicts = Rng("gates", wrong), []
    for _ in range(1000):
        test = SequentialTest(SETTINGS)
        while not test.decision:
            test.add(((rng.random() < share) + (rng.random() < share)) / 2)
        verdicts.append(test.decision)
    assert 10 < verdicts.count(wrong) < 65
