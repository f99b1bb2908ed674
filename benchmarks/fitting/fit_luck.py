"""Fits the value function behind Gin Rummy's luck on games between bots, and writes its weights.

Released weights never change: a new fit is a new file and a new `luck_version`. Arithmetic differs
between machines, so another machine's fit will be close to the released one but not equal to it.
"""

import argparse
import json
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy import GinRummy, Rules, actions
from gin_eval.games.gin_rummy.luck import LuckTable, is_deal, value
from gin_eval.games.gin_rummy.luck.features import FeatureBatch, describe
from gin_eval.games.protocol import Step

GAME = GinRummy(Rules())
FIRST_SEED = 7_000_000_000
PLAYERS = [
    *[("simple", 0.0)] * 11,
    *[("patient", 0.0)] * 4,
    *[("simple", noise) for noise in (0.03, 0.1, 0.25, 0.6)],
    ("patient", 0.1),
]
HIDDEN = (48, 32)
BATCH = 512
TRACE = 0.6
"""How much a position's target leans on the hand's real ending, and not on the next position."""


def play(seed):
    rng = Rng("luck fit", seed)
    players = [rng.choice(PLAYERS) for _ in range(2)]
    policies = [GAME.bots[bot]().start(rng) for bot, _ in players]
    state, steps = GAME.start(seed), []
    while seats := state.to_move():
        seat = seats[0]
        view = state.view(seat)
        at_random = len(view.legal_actions) == 1 or rng.random() < players[seat][1]
        action = rng.choice(view.legal_actions) if at_random else policies[seat](view)
        steps.append(Step(seat, view, action))
        state.play({seat: action})
    return steps, state.outcome()


def examples(seed):
    """Each position of a game: its cards, its standing, and how the hand and the game ended."""
    steps, outcome = play(seed)
    hands = outcome.details["hands"]
    table = LuckTable(hands)
    cards, standings = [], []
    for view, action in ((step.view, step.action) for step in table.follow(steps)):
        if is_deal(view):
            moment = table.at_deal(view)
            top = moment.next_card
            position = (moment.hand, moment.other_hand, top, moment.stock ^ top, 1)
        elif view.phase == "discard":
            moment, top = table.at_turn(view), 1 << actions.card_of(action)
            position = (moment.hand ^ top, moment.other_hand, top, moment.stock, 0)
        else:
            continue
        points, seat = hands[view.hand_index]["points"], moment.seat
        cards.append((*position, points[seat] - points[1 - seat], outcome.winner == seat))
        standings.append(moment[4:])
    return np.array(cards), np.array(standings, dtype=np.float32)


def fit_race(standings, won):
    """Logistic regression of who won on the scores and habits at each deal."""
    target = GAME.rules.target_score
    terms = value.race_terms(target - standings[0], target - standings[1], standings[4:])

    def loss(weights):
        log_odds = weights @ terms
        gradient = terms @ (expit(log_odds) - won) / len(won)
        return np.mean(np.logaddexp(0, log_odds) - won * log_odds), gradient

    return minimize(loss, np.zeros(len(terms)), jac=True).x


def in_chunks(function, rows):
    return np.concatenate([function(slice(at, at + 8192)) for at in range(0, rows, 8192)])


def smoothed(endings, chances, seats, opening):
    """TD(lambda) targets, which are far less noisy than the endings themselves."""
    targets = endings.copy()
    goes_on = np.append(opening[1:] == 0, False)
    later = np.flatnonzero(~goes_on)
    while len(later := later[opening[later] == 0]):
        blend = TRACE * targets[later] + (1 - TRACE) * chances[later]
        same_seat = (seats[later] == seats[later - 1])[:, None]
        later = later - 1
        targets[later] = np.where(same_seat, blend, blend[:, ::-1])
    return targets


def gradients(layers, inputs, targets):
    signals = [inputs]
    for layer in layers[:-1]:
        signals.append(np.maximum(signals[-1] @ layer[:-1] + layer[-1], 0))
    odds = np.exp((signals[-1] @ layers[-1][:-1] + layers[-1][-1]).clip(-60, 60))
    error = (odds / odds.sum(axis=1, keepdims=True) - targets) / len(inputs)
    found = []
    for layer, signal in zip(layers[::-1], signals[::-1], strict=True):
        found.append(np.vstack([signal.T @ error, error.sum(axis=0)]))
        if signal is not inputs:
            error = error @ layer[:-1].T * (signal > 0)
    return found[::-1]


def fit_network(inputs, net_points, seats, opening, epochs):
    """Adam on the cross-entropy of the hand's ending, with inputs centred while it learns."""
    rng = np.random.default_rng(0)
    classes = np.searchsorted(value.ENDINGS.max(axis=1)[:-1], net_points)
    targets = endings = np.eye(len(value.ENDINGS), dtype=np.float32)[classes]
    centre = inputs.mean(axis=0, dtype=np.float64).astype(np.float32)
    inputs -= centre
    layers = [
        rng.normal(0, wide**-0.5, (wide + 1, narrow)).astype(np.float32)
        for wide, narrow in pairwise([inputs.shape[1], *HIDDEN, len(value.ENDINGS)])
    ]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    batches = len(inputs) // BATCH
    for epoch in range(epochs):
        order = rng.permutation(len(inputs))[: batches * BATCH].reshape(batches, BATCH)
        for number, rows in enumerate(order):
            rate = 0.004 * (1 - (epoch + number / batches) / epochs)
            found = gradients(layers, inputs[rows], targets[rows])
            for layer, mean, square, slope in zip(layers, means, squares, found, strict=True):
                mean += 0.1 * (slope - mean) + 1e-20  # Subnormal numbers are slow.
                square += 0.005 * (slope**2 - square) + 1e-20
                layer -= rate * mean / (np.sqrt(square) + 1e-7)
        chances = in_chunks(lambda rows: value.ending_chances(inputs[rows], layers), len(inputs))
        loss = -np.log(chances[np.arange(len(inputs)), classes]).mean()
        print(f"Epoch {epoch + 1}: cross-entropy {loss:.4f}", flush=True)
        targets = smoothed(endings, chances, seats, opening)
    layers[0][-1] -= centre @ layers[0][:-1]
    return layers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the JSON file to write")
    parser.add_argument("--games", type=int, default=24_000)
    parser.add_argument("--epochs", type=int, default=14)
    options = parser.parse_args()
    games = [examples(FIRST_SEED + number) for number in range(options.games)]
    cards, standings = (np.concatenate(part).T for part in zip(*games, strict=True))
    del games
    opening, net_points, won = cards[4:]
    print(f"{options.games:,} games, {opening.sum():,} hands, {len(won):,} positions", flush=True)

    def inputs_of(rows):
        seen = describe(FeatureBatch(*cards[:5, rows]), GAME.rules.knock_limit)
        inputs = value.network_inputs(seen.features, standings[4:, rows])
        return inputs.astype(np.float32, order="C")

    race = fit_race(standings[:, opening == 1].astype(float), won[opening == 1])
    inputs = in_chunks(inputs_of, len(won))
    layers = fit_network(inputs, net_points, standings[3], opening, options.epochs)
    weights = {
        "race": race.round(4).tolist(),
        "layers": [layer.astype(float).round(4).tolist() for layer in layers],
    }
    options.out.write_text(json.dumps(weights, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
