"""The chance of winning the game: how the hand may end, times what each ending is worth."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from gin_eval.games.gin_rummy.masks import Floats, Ints

_SMALL_WINS = [(1, 2, 4), (5, 7, 9), (10, 13, 16), (17, 20, 24)]
_WINS = [*_SMALL_WINS, (25, 27, 30), (31, 34, 38), (39, 44, 50), (51, 58, 70)]
ENDINGS = np.array([*(-np.array(_WINS))[::-1], (0, 0, 0), *_WINS])
"""Classes of a hand's net points, from worst to best, each given by three of its members."""

_POINTS_A_HAND = 15
_BLOCK = 64


class Weights(NamedTuple):
    race: Floats
    """Of `race_terms`."""
    layers: list[Floats]
    """Of the network that foresees a hand's ending. The last row of each is its bias."""


class Moment(NamedTuple):
    """The table as one seat finds it, and how the two players have played up to then."""

    hand: int
    other_hand: int
    stock: int
    next_card: int
    """The bit of the stock's top card, or of the upcard at a deal."""
    score: int
    other_score: int
    hands_left: int
    """After this one."""
    seat: int
    knocks: float
    """How readily the seat has knocked, from 0 to 1."""
    other_knocks: float
    slips: float
    """How often the seat has made a plainly weak move."""
    other_slips: float


class Standing(NamedTuple):
    """The part of some Moments that is not cards."""

    score: Floats
    other_score: Floats
    hands_left: Floats
    seat: Floats
    habits: Floats
    """Four rows: `knocks`, `other_knocks`, `slips` and `other_slips`."""

    @classmethod
    def of(cls, moments: Sequence[Moment]) -> "Standing":
        columns = np.array([moment[4:] for moment in moments], dtype=np.float64).reshape(-1, 8).T
        return cls(columns[0], columns[1], columns[2], columns[3], columns[4:])

    def at(self, rows: Ints) -> "Standing":
        return Standing(*(column[..., rows] for column in self))


@cache
def released_weights() -> Weights:
    stored = json.loads((files(__package__) / "v1.json").read_bytes())
    return Weights(np.array(stored["race"]), [np.array(layer) for layer in stored["layers"]])


def race_terms(need: Floats, other_need: Floats, habits: Floats) -> Floats:
    """Terms of the log odds of winning. A lead counts against the root of the way still to go."""
    length = np.sqrt(need + other_need + 20)
    lead = other_need - need
    knocks, slips = habits[0] - habits[1], habits[2] - habits[3]
    root_slips = np.sqrt(habits[2]) - np.sqrt(habits[3])
    edges = [knocks, slips, root_slips, habits[0] * habits[2] - habits[1] * habits[3]]
    return np.array(
        [
            lead / length,
            lead / length**2,
            lead / length * (habits[0] + habits[1]),
            *(edge * length / 10 for edge in edges),
        ]
    )


def win_chance(standing: Standing, net_points: Ints, target: int, weights: Weights) -> Floats:
    """Once the hand has ended with `net_points`, whose last axis runs along the standings."""
    score = standing.score + net_points.clip(0)
    other = standing.other_score - net_points.clip(None, 0)
    # With few hands left, the finish is nearer than the target.
    goal = np.minimum(target, np.maximum(score, other) + _POINTS_A_HAND * standing.hands_left)
    need, other_need = (goal - score).clip(0), (goal - other).clip(0)
    log_odds = np.einsum("i,i...", weights.race, race_terms(need, other_need, standing.habits))
    over = np.minimum(need, other_need) == 0
    edge: Floats = np.where(over, np.sign(score - other), np.tanh(log_odds / 2))
    return (1 + edge) / 2


def network_inputs(features: Floats, habits: Floats) -> Floats:
    return np.concatenate([features, habits[:2], 2 * np.sqrt(habits[2:])]).T


def ending_chances(inputs: Floats, layers: Sequence[Floats]) -> Floats:
    """For each row of inputs, the chance of each of the ENDINGS."""
    rows, width = inputs.shape
    # A column for each position, so that NumPy's inner loops are long ones.
    signal = np.zeros((width, rows + -rows % _BLOCK), inputs.dtype)
    signal[:, :rows] = inputs.T
    for depth, layer in enumerate(layers):
        if depth:
            np.maximum(signal, 0, out=signal)
        output = np.empty((layer.shape[1], signal.shape[1]), signal.dtype)
        np.matmul(layer[:-1].T, _in_blocks(signal), out=_in_blocks(output))
        output += layer[-1][:, None]
        signal = output
    odds = np.exp(signal[:, :rows].clip(-60, 60))
    odds /= odds.sum(axis=0)
    chances: Floats = odds.T
    return chances


def _in_blocks(signal: Floats) -> Floats:
    """A view in small blocks, or BLAS would start threads that burn more time than they save."""
    return signal.reshape(len(signal), -1, _BLOCK).swapaxes(0, 1)
