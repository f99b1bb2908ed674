import copy
import pickle

import pytest

from gin_eval import Rng


def draws(rng):
    return [rng.random(), rng.choice(range(1000)), rng.shuffled(range(9))]


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda rng: pickle.loads(pickle.dumps(rng))]
)
def test_a_copy_goes_on_from_the_same_point_by_itself(duplicate):
    original, never_copied = Rng("copies", 1), Rng("copies", 1)
    assert draws(original) == draws(never_copied)
    twin = duplicate(original)
    assert draws(twin) == draws(original) == draws(never_copied)
