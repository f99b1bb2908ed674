"""Fits the two networks of Gin Rummy's expert by letting it play, and writes them to a file.

It starts from random weights and the scripted bots' moves. Each round plays single hands against a
mixed field, then moves the judge towards what followed (temporal differences) and the reader
towards the hidden hands. The play is in fit_expert_c/, so this needs a C compiler. Training is in
floating point: another machine gets different weights of about the same strength.
"""

import argparse
import copy
import ctypes
import json
import subprocess
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np

from gin_eval.games.gin_rummy import Rules, masks
from gin_eval.games.gin_rummy.expert.foresight import ViewBatch, describe
from gin_eval.games.gin_rummy.expert.network import ENDINGS, ONE, Networks, net_points
from gin_eval.games.gin_rummy.expert.reading import CardKnowledge, bits, read, surroundings

SOURCE = Path(__file__).parent / "fit_expert_c" / "practice.c"
FIELD = ["simple", "patient", "noisy", "itself"]
FEATURES = 80
LESSONS_A_ROUND = 16_384
ROUNDS_KEPT = 16
ROUNDS_IMITATING = 15
BATCH = 1024
POINTS = np.array(net_points(Rules()), np.float32)
# An error costs by itself, and more for the points that it adds up to.
ENDING_COSTS = np.eye(len(POINTS), dtype=np.float32) + np.outer(POINTS, POINTS) / 15**2


class Learner:
    """A network of rectified units, trained by Adam on squared error."""

    def __init__(self, hidden, outputs, costs, random):
        self.sizes, self.costs, self.random = [*hidden, outputs], costs, random
        self.layers, self.steps = [], 0

    def packed(self):
        """As practice.c reads it: the layers in a row, with the outputs padded to eights."""
        if not self.layers:
            return np.zeros(100_000, np.float32)
        *hidden, last = self.folded(self.layers)
        padded = np.pad(last, [(0, 0), (0, -last.shape[1] % 8)])
        return np.concatenate([layer.ravel() for layer in (*hidden, padded)])

    def __call__(self, inputs):
        return self._signals(inputs, self.folded(self.layers))[-1]

    def folded(self, layers):
        """The layers for inputs that have not been standardised."""
        weights = layers[0][:-1] / self.spread[:, None]
        return [np.vstack([weights, layers[0][-1] - self.centre @ weights]), *layers[1:]]

    def exported(self):
        return [np.rint(layer * ONE).astype(int).tolist() for layer in self.folded(self.average)]

    def learn(self, inputs, targets, rate):
        if not self.layers:
            self._start(inputs)
        for start in range(0, len(inputs) - BATCH + 1, BATCH):
            batch = slice(start, start + BATCH)
            self._step((inputs[batch] - self.centre) / self.spread, targets[batch], rate)
        for average, layer in zip(self.average, self.layers, strict=True):
            average += 0.03 * (layer - average)
            layer[abs(layer) < 1e-6] = 1e-6  # Denormal numbers are slow.

    def _start(self, inputs):
        self.centre, self.spread = inputs.mean(axis=0), inputs.std(axis=0).clip(0.5)
        for before, after in pairwise([inputs.shape[1], *self.sizes]):
            layer = self.random.normal(0, before**-0.5, (before + 1, after))
            self.layers.append(layer.astype(np.float32))
        self.layers[-1] *= 0.01
        self.average = copy.deepcopy(self.layers)
        self.moments = [np.zeros((2, *layer.shape), np.float32) for layer in self.layers]

    def _signals(self, inputs, layers):
        signals = [inputs]
        for layer in layers:
            signal = signals[-1] @ layer[:-1]
            signal += layer[-1]
            signals.append(signal if layer is layers[-1] else np.maximum(signal, 0, out=signal))
        return signals

    def _step(self, inputs, targets, rate):
        *signals, outputs = self._signals(inputs, self.layers)
        error = (outputs - targets) @ self.costs / BATCH
        self.steps += 1
        rate *= min(1, self.steps / 200)
        for depth in reversed(range(len(self.layers))):
            layer, (mean, square) = self.layers[depth], self.moments[depth]
            slope = np.vstack([signals[depth].T @ error, error.sum(axis=0)]) + 2e-6 * layer
            if depth:
                error = error @ layer[:-1].T * (signals[depth] > 0)
            mean += 0.1 * (slope + 1e-15 - mean)
            square += 0.005 * (slope * slope + 1e-16 - square)
            layer -= rate * mean / np.sqrt(square)


def compiled():
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/practice.so"
        command = ["cc", "-O3", "-march=native", "-shared", "-fPIC", SOURCE, "-o", library]
        subprocess.run(command, check=True)
        return ctypes.CDLL(library)


def practise(library, number, networks, gains):
    """Lessons (inputs, then targets), and a glimpse of the cards behind each."""
    lessons = np.empty((LESSONS_A_ROUND, FEATURES + len(ENDINGS)), np.float32)
    glimpses = np.empty((LESSONS_A_ROUND, len(CardKnowledge._fields) + 4), np.int64)
    arrays = [*(network.packed() for network in networks), lessons, glimpses]
    pointers = [array.ctypes for array in arrays]
    made = library.practise(
        number, number < ROUNDS_IMITATING, *pointers, LESSONS_A_ROUND, gains.ctypes
    )
    return lessons[:made], glimpses[:made]


def check_inputs(lessons, glimpses, networks):
    """The practice must describe positions as the expert does, but for the reader's rounding."""
    *known, deed, hand, offered, _ = glimpses.T
    knowledge = CardKnowledge(*known)
    positions = ViewBatch(np.arange(len(deed)), deed, hand, offered)
    agreeing = describe(positions, knowledge, read(knowledge, networks)) == lessons[:, :FEATURES]
    if len(wrong := np.flatnonzero(agreeing.mean(axis=0) < 0.98)):
        raise SystemExit(f"features.h and features.py differ in features {wrong}.")


def reading_lessons(glimpses):
    *knowledge, _, _, _, held = glimpses.T
    loose = masks.arrange(held)[1]
    truths = bits(np.array([held ^ loose, loose, masks.completing(held)]))
    return surroundings(CardKnowledge(*knowledge)), truths.reshape(3, -1).T.astype(np.float32)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--rounds", type=int, default=3000)
    options = parser.parse_args()
    library, random = compiled(), np.random.default_rng(0)
    reader = Learner([32, 16], 3, np.eye(3, dtype=np.float32), random)
    judge = Learner([192, 64], len(ENDINGS), ENDING_COSTS, random)
    networks, gains = Networks(reader, judge), np.zeros((len(FIELD), 2))
    kept = np.empty((0, FEATURES + len(ENDINGS)), np.float32)
    for done in range(options.rounds):
        lessons, glimpses = practise(library, done, networks, gains)
        if done % 100 == 5:
            check_inputs(lessons[:1000], glimpses[:1000], networks)
        rate = 0.0015 * (1 - done / options.rounds) ** 1.5 + 0.00001
        inputs, targets = reading_lessons(random.choice(glimpses, 200))
        reader.learn(inputs, targets, 2 * rate)
        if done < ROUNDS_KEPT:
            kept = np.concatenate([kept, lessons])
        else:
            kept[random.integers(len(kept), size=len(lessons))] = lessons
        batches = kept[random.integers(len(kept), size=24 * BATCH)]
        judge.learn(batches[:, :FEATURES], batches[:, FEATURES:], rate)
        if done % 100 == 99 or done == options.rounds - 1:
            means = [
                f"{rival} {won / n:+.2f}" for rival, (won, n) in zip(FIELD, gains, strict=True)
            ]
            print(
                f"Round {done + 1}, {time.process_time():.0f} s, "
                f"{gains[:, 1].sum():,.0f} more hands. "
                f"Points a hand, while exploring: {', '.join(means)}",
                flush=True,
            )
            gains[:] = 0
            weights = {"reader": reader.exported(), "judge": judge.exported()}
            options.output.write_text(json.dumps(weights, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
