"""The two fitted networks, and the endings of a hand that the second gives chances for.

A margin between two listed ones counts as part of each ending.
benchmarks/fitting/fit_expert.py makes the weights.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.resources import files
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gin_eval.games.gin_rummy.masks import Floats
from gin_eval.games.gin_rummy.rules import Rules

Kind = Literal["knock", "undercut", "gin"]

MARGINS: dict[Kind, tuple[int, ...]] = {
    "knock": (1, 5, 12, 25, 80),
    "undercut": (0, 30),
    "gin": (0, 12, 80),
}


class Ending(NamedTuple):
    won: bool
    kind: Kind
    margin: int
    """The points, less any bonus."""


ENDINGS = [
    Ending(won, kind, margin)
    for won in (True, False)
    for kind, margins in MARGINS.items()
    for margin in margins
]
"""A dead hand is what remains."""
BY_GIN = np.array([ending.won and ending.kind == "gin" for ending in ENDINGS])
BY_KNOCK = np.array([end.kind == ("knock" if end.won else "undercut") for end in ENDINGS])
"""Which of them can follow this seat's knock."""


def net_points(rules: Rules, big_gin: bool = False) -> list[int]:
    """Of each of the ENDINGS."""
    gin_bonus = rules.big_gin_bonus if big_gin else rules.gin_bonus
    bonuses = {"knock": 0, "undercut": rules.undercut_bonus, "gin": gin_bonus}
    return [(bonuses[kind] + margin) * (1 if won else -1) for won, kind, margin in ENDINGS]


Inputs = NDArray[np.float32]
"""Whole numbers, with a row for each case."""

ONE = 1 << 16
"""Weights and signals are whole multiples of 1 / ONE."""
_SMALL_PRODUCT = 1 << 18
"""OpenBLAS gives a larger product to threads, whose waiting costs more than the work."""


class Networks(NamedTuple):
    reader: Callable[[Inputs], Floats]
    """From a card's surroundings to what it is to the opponent."""
    judge: Callable[[Inputs], Floats]
    """From a position to the chance of each ending."""


@cache
def released() -> Networks:
    stored = json.loads((files(__package__) / "v1.json").read_bytes())
    layers = {name: [np.array(rows, np.float64) for rows in stored[name]] for name in stored}
    return Networks(partial(_run, layers["reader"]), partial(_run, layers["judge"]))


def _run(layers: Sequence[Floats], inputs: Inputs) -> Floats:
    """The last row of each layer is its bias.

    Every product and sum is a whole number far below 2**53. Floating point holds those exactly,
    so the order in which a machine adds them cannot matter.
    """
    first, *later = layers
    step = _SMALL_PRODUCT // max(layer.size for layer in layers)
    outputs = np.empty((len(inputs), layers[-1].shape[1]))
    for start in range(0, len(inputs), step):
        signal = inputs[start : start + step].astype(np.float64) @ first[:-1] + first[-1]
        for layer in later:
            signal = np.floor(np.maximum(signal, 0) @ layer[:-1] / ONE) + layer[-1]
        outputs[start : start + step] = signal / ONE
    return outputs
