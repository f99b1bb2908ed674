"""The quick gate's wrong verdicts and its length, in simulation on flawed Gin Rummy players.

Each gate draws blocks from a pool of real positions, whose own mean is the truth. A candidate that
lies exactly at an end of the margin is a mixture: in each position it answers as one of two
players, with the chances that give that loss. Every gate has players of its own.
"""

import argparse
import math
import sys
from typing import NamedTuple

import numpy as np
from gin_eval.gate.paired import Paired, PairedTest
from support.flawed_players import GAME, PLAYERS, losses, moves, positions

from gin_eval.jobs.positions.sets import BLOCK_SIZE
from gin_eval.results.gate import GateSettings

MOST_POSITIONS = 10_000
USUAL_COUNT = 4000
TARGET_POSITIONS = 1500


class Pool:
    """Positions, and the losses in them of each player that never gives up."""

    def __init__(self, seed, blocks):
        asked = positions(seed, blocks)
        self.sources = [position.source for position in asked]
        self.weights = np.array([position.weight for position in asked])
        self.forfeits = np.array([position.forfeit_loss for position in asked])
        players = [player for player in PLAYERS if "gives up" not in player.name]
        self.players = [losses(asked, moves(player, asked)) for player in players]
        self.again = [losses(asked, moves(player, asked, "again")) for player in players]

    def mean(self, lost):
        return self.weights @ lost / self.weights.sum()


class Side(NamedTuple):
    """A player that loses `other` in a share of positions, and gives up in another share."""

    usual: np.ndarray
    other: np.ndarray | None = None
    share: float = 0.0
    gives_up: float = 0.0

    def answer(self, pool, part, rng):
        lost = self.usual[part]
        if self.share:
            lost = np.where(rng.random(BLOCK_SIZE) < self.share, self.other[part], lost)
        gave_up = rng.random(BLOCK_SIZE) < self.gives_up
        return np.where(gave_up, pool.forfeits[part], lost), gave_up.astype(int)


def mixture(pool, usual, other, loss):
    """None if no mixture of the two has that loss."""
    low, high = pool.mean(usual), pool.mean(other)
    if low == high or not 0 <= (loss - low) / (high - low) <= 1:
        return None
    return Side(usual, other, (loss - low) / (high - low))


def forfeiting(pool, side, more):
    """The same player, giving up just often enough to lose `more` points a decision more."""
    usual = pool.mean(side.usual)
    loss = usual + side.share * (pool.mean(side.other) - usual) if side.share else usual
    return side._replace(gives_up=more / (pool.mean(pool.forfeits) - loss))


# Each of these picks a candidate and a baseline. It may give None for the candidate, to try again.


def same_player(pool, rng):
    index = rng.integers(len(pool.players))
    side = Side(pool.players[index], pool.again[index], 0.5)
    return side, side


def same_answers(forfeits):
    def pick(pool, rng):
        baseline = Side(pool.players[rng.integers(len(pool.players))])
        return forfeiting(pool, baseline, forfeits), baseline

    return pick


def other_flaws(gap, baseline_forfeits=0.0):
    def pick(pool, rng):
        base, *two = (pool.players[i] for i in rng.choice(len(pool.players), 3, replace=False))
        candidate = mixture(pool, *two, pool.mean(base) + baseline_forfeits + gap)
        return candidate, forfeiting(pool, Side(base), baseline_forfeits)

    return pick


def added_flaw(gap, forfeits=0.0):
    def pick(pool, rng):
        base, other = (pool.players[i] for i in rng.choice(len(pool.players), 2, replace=False))
        candidate = mixture(pool, base, other, pool.mean(base) + gap)
        return candidate and forfeiting(pool, candidate, forfeits), Side(base)

    return pick


def as_they_are(holds):
    def pick(pool, rng):
        base, other = (pool.players[i] for i in rng.choice(len(pool.players), 2, replace=False))
        return Side(other) if holds(pool.mean(other - base)) else None, Side(base)

    return pick


class Case(NamedTuple):
    label: str
    pick: object
    wrong: str | None
    """The verdict that must be rare."""
    require: str = "not_worse"
    repeats: int = 1
    """More gates, for a case whose error rate is close to the limit by design."""


def cases(margin):
    """The first two are the ends of the margin, between players that differ in every way."""
    half = margin / 2
    return [
        Case("Equal, with other flaws", other_flaws(0), "fail"),
        Case("Worse by the margin, with other flaws", other_flaws(margin), "pass"),
        Case("The same answers", same_answers(0), "fail"),
        Case("The same player, with its own luck", same_player, "fail"),
        Case("Worse by the margin, by one more flaw", added_flaw(margin), "pass"),
        Case("Worse by the margin, all in forfeits", same_answers(margin), "pass", repeats=5),
        Case("Worse by the margin, half in forfeits", added_flaw(half, half), "pass"),
        Case("Worse by half the margin", other_flaws(half), None),
        Case("Two of the players, no worse", as_they_are(lambda gap: gap <= 0), "fail"),
        Case("Two of the players, past the margin", as_they_are(lambda gap: gap >= margin), "pass"),
        Case("require: better, and equal", other_flaws(0), "pass", "better"),
        Case("require: better, by the margin", other_flaws(-margin), "fail", "better"),
        Case("Equal, as the baseline rarely forfeits", other_flaws(0, margin), None),
    ]


def run_gate(pool, case, margin, rng):
    candidate = None
    while candidate is None:
        candidate, baseline = case.pick(pool, rng)
    test = PairedTest(GateSettings(candidate="new", baseline="old", require=case.require), margin)
    while not test.decision and test.positions < MOST_POSITIONS:
        start = BLOCK_SIZE * rng.integers(len(pool.sources) // BLOCK_SIZE)
        part = slice(start, start + BLOCK_SIZE)
        new, new_gave_up = candidate.answer(pool, part, rng)
        old, old_gave_up = baseline.answer(pool, part, rng)
        stakes = pool.forfeits[part] - np.minimum(new, old)
        columns = pool.weights[part], new - old, stakes, new_gave_up - old_gave_up
        rows = zip(pool.sources[part], *(column.tolist() for column in columns), strict=True)
        test.add([Paired(*row, chance_loss=0.0) for row in rows])
    return test.decision, test.positions


def simulate(pool, case, margin, gates):
    rng, gates = np.random.default_rng(1), gates * case.repeats
    verdicts, used = zip(*(run_gate(pool, case, margin, rng) for _ in range(gates)), strict=True)
    # The allowance is for the simulation's own error.
    most_wrong = 0.05 + 2 * math.sqrt(0.05 * 0.95 / gates)
    met = case.wrong is None or verdicts.count(case.wrong) / gates <= most_wrong
    print(
        f"{case.label:40}{verdicts.count('pass') / gates:7.1%}{verdicts.count('fail') / gates:7.1%}"
        f"{np.mean(used):11.0f}{np.mean(np.array(used) > USUAL_COUNT):12.1%}"
        f"{'' if met else '  MISSED'}",
        flush=True,
    )
    return met, np.mean(used)


def check(pool, margin, gates):
    print(f"{f'{gates:,} gates each, margin {margin}':40}   pass   fail  positions  over 4,000")
    found = [simulate(pool, case, margin, gates) for case in cases(margin)]
    length = (found[0][1] + found[1][1]) / 2
    short = length <= TARGET_POSITIONS
    print(f"At the two ends of the margin: {length:.0f} positions{'' if short else '  MISSED'}")
    variances = []
    for index, one in enumerate(pool.players):
        for gap in (one - other for other in pool.players[:index]):
            if abs(pool.mean(gap)) <= margin:
                residuals = (gap - pool.mean(gap)) * pool.weights / pool.weights.mean()
                variances.append(residuals.var())
    print(
        f"For estimates: the variance between close players is {np.median(variances):.1f} (median),"
        f" and a forfeit costs {pool.mean(pool.forfeits):.0f} points."
    )
    return short and all(met for met, _ in found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2, help="of the set; the test was tuned on 1")
    parser.add_argument("--blocks", type=int, default=120, help="in the pool")
    parser.add_argument("--gates", type=int, default=600, help="for each case")
    parser.add_argument("--margin", type=float, default=GAME.margin_points, help="in points")
    options = parser.parse_args()
    return 0 if check(Pool(options.seed, options.blocks), options.margin, options.gates) else 1


if __name__ == "__main__":
    sys.exit(main())
