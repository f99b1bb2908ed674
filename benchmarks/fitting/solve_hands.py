"""Solves a game of hands, and writes the solution that it ships with.

    python benchmarks/fitting/solve_hands.py leduc_poker --out solution.json.gz

The method is CFR+ (Tammelin, 2014) on the sequence form, where a "sequence" is one action at one
decision, and stands for a player's own moves up to there. While solving, every move is played now
and then, so that the solution is sensible after a blunder too. What is written leaves that out.
"""

import argparse
import gzip
import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from gin_eval.games.openspiel.hands.solution import PARTS
from gin_eval.games.protocol import Rng
from gin_eval.games.registry import game_type

SOLVING_SLIP = 2e-4
"""The least chance of each move."""
BELIEF_SLIP = 1e-7
"""A move that the equilibrium never makes says nothing about the secret behind it."""
CAST = (("expert", 0.15), ("simple", 0.15))
"""The bots, and their shares of random moves, whose decisions against `expert` become positions."""


class Decision(NamedTuple):
    view: object
    parent: int
    """The player's last sequence before it. 0 is the empty one."""
    first: int
    """The sequence of its first action."""
    depth: int


class Side:
    """One place's decisions."""

    def __init__(self):
        self.decisions = []
        self.by_key = {}
        self.size = 1
        self.arrivals = defaultdict(float)
        """By decision and the other place's sequence, the chance of the deals that lead there."""

    def decision(self, key, make_view, parent, depth):
        if key not in self.by_key:
            self.by_key[key] = len(self.decisions)
            self.decisions.append(Decision(make_view(), parent, self.size, depth))
            self.size += len(self.decisions[-1].view.legal_actions)
        return self.by_key[key]

    def finish(self):
        """Arrays by sequence, without the empty one."""
        self.counts = np.array([len(each.view.legal_actions) for each in self.decisions])
        self.starts = np.array([each.first - 1 for each in self.decisions])
        self.choices = self.spread(self.counts)
        self.parents = self.spread([each.parent for each in self.decisions])
        depths = self.spread([each.depth for each in self.decisions])
        self.levels = [np.flatnonzero(depths == depth) for depth in range(depths.max() + 1)]

    def spread(self, by_decision):
        return np.repeat(by_decision, self.counts)

    def summed(self, by_sequence):
        return self.spread(np.add.reduceat(by_sequence, self.starts))

    def normalised(self, amounts):
        totals = self.summed(amounts)
        return np.divide(amounts, totals, out=1 / self.choices, where=totals > 0)

    def slipping(self, policy, slip):
        return slip + (1 - slip * self.choices) * policy

    def reach(self, policy):
        """The chance that the player's own moves give each sequence."""
        reach = np.ones(self.size)
        for level in self.levels:
            reach[level + 1] = reach[self.parents[level]] * policy[level]
        return reach

    def values(self, payoffs, policy=None):
        """Each sequence's payoffs with all that follow under `policy`, or else under best play."""
        values = payoffs.copy()
        for level in reversed(self.levels):
            if policy is None:
                best = self.spread(np.maximum.reduceat(values[1:], self.starts))
                passed_up = best[level] / self.choices[level]
            else:
                passed_up = values[level + 1] * policy[level]
            values += np.bincount(self.parents[level], passed_up, self.size)
        return values[1:]


def sparse(entries, shape):
    rows, columns = zip(*entries, strict=True)
    return coo_array((list(entries.values()), (rows, columns)), shape=shape).tocsr()


def sequence_form(game):
    """Both sides, and for each a matrix of its payoffs by its own and the other's sequence."""
    sides, payoffs = (Side(), Side()), defaultdict(float)

    def walk(spiel, chance, sequences, depths):
        if spiel.is_terminal():
            payoffs[tuple(sequences)] += chance * spiel.returns()[0]
            return
        if spiel.is_chance_node():
            for number, share in spiel.chance_outcomes():
                walk(spiel.child(number), chance * share, sequences, depths)
            return
        place = spiel.current_player()
        side = sides[place]

        def make_view():
            return game.view_of(spiel, place, tuple(game.actions_of(spiel, place).values()))

        key = spiel.information_state_string()
        index = side.decision(key, make_view, sequences[place], depths[place])
        side.arrivals[index, sequences[1 - place]] += chance
        for offset, number in enumerate(spiel.legal_actions()):
            next_sequences, next_depths = list(sequences), list(depths)
            next_sequences[place] = side.decisions[index].first + offset
            next_depths[place] += 1
            walk(spiel.child(number), chance, next_sequences, next_depths)

    walk(game.engine().new_initial_state(), 1.0, [0, 0], [0, 0])
    for side in sides:
        side.finish()
    matrix = sparse(payoffs, (sides[0].size, sides[1].size))
    return sides, (matrix, (-matrix.T).tocsr())


def solve(sides, payoffs, rounds):
    """Each side's average policy, in which later rounds weigh more."""
    regrets = [np.zeros(side.size - 1) for side in sides]
    sums = [np.zeros(side.size - 1) for side in sides]
    policies = [1 / side.choices for side in sides]
    reaches = [side.reach(1 / side.choices) for side in sides]
    for number in range(1, rounds + 1):
        for place, side in enumerate(sides):
            played = side.slipping(policies[place], SOLVING_SLIP)
            values = side.values(payoffs[place] @ reaches[1 - place], played)
            gains = values - side.summed(values * policies[place])
            regrets[place] = np.maximum(regrets[place] + gains, 0)
            policies[place] = side.normalised(regrets[place])
            reaches[place] = side.reach(side.slipping(policies[place], SOLVING_SLIP))
            sums[place] += number**2 * reaches[place][side.parents] * policies[place]
    return [side.normalised(total) for side, total in zip(sides, sums, strict=True)]


def in_parts(side, policy):
    """Whole thousandths. Each decision's likeliest move takes up what rounding leaves over."""
    shares = np.rint(policy * PARTS).astype(int)
    for start, count in zip(side.starts, side.counts, strict=True):
        own = shares[start : start + count]
        own[own.argmax()] += PARTS - own.sum()
    return shares


def cast_reach(game, side, equilibrium):
    """The chance that the cast's own moves give each sequence."""
    reaches = []
    for name, noise in CAST:
        if name == "expert":
            policy = equilibrium
        else:  # The others draw nothing at random, so one asking tells all.
            choose, policy = game.bots[name]().start(Rng("cast")), []
            for decision in side.decisions:
                actions = decision.view.legal_actions
                chosen = choose(decision.view) if len(actions) > 1 else actions[0]
                policy += [action == chosen for action in actions]
        reaches.append(side.reach((1 - noise) * np.array(policy) + noise / side.choices))
    return np.mean(reaches, axis=0)


def solution(game, rounds):
    sides, payoffs = sequence_form(game)
    policies = solve(sides, payoffs, rounds)
    shares = [in_parts(side, policy) for side, policy in zip(sides, policies, strict=True)]
    entries = {}
    for place, side in enumerate(sides):
        other, other_policy = sides[1 - place], shares[1 - place] / PARTS
        arrivals = sparse(side.arrivals, (len(side.decisions), other.size))
        believed = other.reach(other.slipping(other_policy, BELIEF_SLIP))
        values = side.values(payoffs[place] @ believed) / side.spread(arrivals @ believed)
        met = arrivals @ other.reach(other_policy)
        own = cast_reach(game, side, shares[place] / PARTS)
        for index, decision in enumerate(side.decisions):
            span = slice(side.starts[index], side.starts[index] + side.counts[index])
            # The player has this place in half of its hands, and is not asked for a forced move.
            frequency = round(1e6 * met[index] * own[decision.parent] / 2)
            entries[decision.view.key] = [
                shares[place][span].tolist(),
                np.rint(values[span] * PARTS).astype(int).tolist(),
                frequency if side.counts[index] > 1 else 0,
            ]
    return dict(sorted(entries.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--rounds", type=int, default=4000)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    kind = game_type(options.game)
    entries = solution(kind(kind.rules_type()), options.rounds)
    text = json.dumps(entries, separators=(",", ":"))
    options.out.write_bytes(gzip.compress(text.encode(), mtime=0))
    print(f"{len(entries):,} decisions in {options.out.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
