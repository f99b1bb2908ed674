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
from bot_pairs import TABLE
from support.flawed_players import GAME, PLAYERS, losses, moves, positions

from gin_eval.games.metrics import Tally
from gin_eval.jobs.positions.sets import BLOCK_SIZE
from gin_eval.results.gate import GateSettings
from gin_eval.schedules.gate.on_positions import PositionsEvidence
from gin_eval.stats.betting import Answered
from gin_eval.stats.comparison import Difference
from gin_eval.stats.intervals import unseen_share
from gin_eval.stats.measures import weighted_mean

MOST_POSITIONS = 10_000
USUAL_COUNT = 4000
TARGET_POSITIONS = 1300
OWN_LUCK = "The same player, with its own luck"


class Pool:
    """Positions, and the losses in them of each player that never gives up."""

    def __init__(self, seed, blocks):
        asked = positions(seed, blocks)
        self.seed, self.blocks = seed, blocks
        self.sources = np.unique([position.source for position in asked], return_inverse=True)[1]
        self.weights = np.array([position.weight for position in asked])
        self.forfeits = np.array([position.forfeit_loss for position in asked])
        self.worst = np.array([max(position.losses) for position in asked])
        self.chance_loss = self.mean(np.array([np.mean(position.losses) for position in asked]))
        players = [player for player in PLAYERS if "gives up" not in player.name]
        self.players = [losses(asked, moves(player, asked)) for player in players]
        self.again = [losses(asked, moves(player, asked, "again")) for player in players]

    def mean(self, lost):
        return self.weights @ lost / self.weights.sum()


class PoolEvidence(PositionsEvidence):
    """The gate's own rule and interval, fed from arrays, since whole observations are slow."""

    def __init__(self, settings, pool):
        super().__init__(settings, TABLE, pool.seed)
        self.pool = pool
        self.gaps = []

    def add_answers(self, part, new, old):
        """Each side is its losses, and whether it gave up in place of each move."""
        pool, weights = self.pool, self.pool.weights[part]
        answers, charged = [], []
        for lost, gave_up in (new, old):
            weighted = np.where(gave_up, pool.worst[part], lost) * weights / weights.mean()
            answers.append(list(map(Answered, weighted.tolist(), gave_up.tolist())))
            charged.append(np.where(gave_up, pool.forfeits[part], lost))
        self.rule.add_block(*answers)
        self.candidate += answers[0]
        sources = pool.sources[part] - pool.sources[part].min()
        totals = np.bincount(sources, (charged[0] - charged[1]) * weights)
        for total, weight in zip(
            totals.tolist(), np.bincount(sources, weights).tolist(), strict=True
        ):
            if weight:
                self.gaps.append(Tally(total, weight))

    def _difference(self):
        unseen = unseen_share(len(self.candidate)) * self.pool.chance_loss
        return Difference("loss", False, math.nan, math.nan, weighted_mean(self.gaps, unseen))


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
        return lost, (rng.random(BLOCK_SIZE) < self.gives_up).astype(int)

    def loss(self, pool):
        """The truth, in points a decision."""
        on_moves = pool.mean(self.usual)
        if self.share:
            on_moves += self.share * (pool.mean(self.other) - on_moves)
        return on_moves + self.gives_up * (pool.mean(pool.forfeits) - on_moves)


def mixture(pool, usual, other, loss):
    """None if no mixture of the two has that loss."""
    low, high = pool.mean(usual), pool.mean(other)
    if low == high or not 0 <= (loss - low) / (high - low) <= 1:
        return None
    return Side(usual, other, (loss - low) / (high - low))


# Each of these picks a candidate and a baseline. It may give None for the candidate, to try again.


def same_player(pool, rng):
    index = rng.integers(len(pool.players))
    side = Side(pool.players[index], pool.again[index], 0.5)
    return side, side


def same_answers(pool, rng):
    side = Side(pool.players[rng.integers(len(pool.players))])
    return side, side


def other_flaws(gap):
    def pick(pool, rng):
        base, *two = (pool.players[i] for i in rng.choice(len(pool.players), 3, replace=False))
        return mixture(pool, *two, pool.mean(base) + gap), Side(base)

    return pick


def added_flaw(gap):
    def pick(pool, rng):
        base, other = (pool.players[i] for i in rng.choice(len(pool.players), 2, replace=False))
        return mixture(pool, base, other, pool.mean(base) + gap), Side(base)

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
    gives_up: tuple[float, float] = (0.0, 0.0)
    """The candidate's share of decisions and the baseline's, each with its own luck."""


def cases(margin):
    """The first two are the ends of the margin, between players that differ in every way."""
    equal, worse = other_flaws(0), other_flaws(margin)
    return [
        Case("Equal, with other flaws", equal, "fail"),
        Case("Worse by the margin, with other flaws", worse, "pass"),
        Case("The same answers", same_answers, "fail"),
        Case(OWN_LUCK, same_player, "fail"),
        Case("Worse by the margin, by one more flaw", added_flaw(margin), "pass"),
        Case("Two of the players, no worse", as_they_are(lambda gap: gap <= 0), "fail"),
        Case("Two of the players, past the margin", as_they_are(lambda gap: gap >= margin), "pass"),
        Case("require: better, and equal", equal, "pass", "better"),
        Case("require: better, by the margin", other_flaws(-margin), "fail", "better"),
        Case("Gives up 0.3% more", same_answers, "pass", gives_up=(0.003, 0)),
        Case("The same answers, both give up 0.3%", same_answers, "fail", gives_up=(0.003, 0.003)),
        Case("Equal moves, baseline gives up 0.2%", equal, "fail", gives_up=(0, 0.002)),
        # These lie within a margin, where either verdict may come.
        Case("Worse by half the margin", other_flaws(margin / 2), None),
        Case("Gives up 0.2% more", same_answers, None, gives_up=(0.002, 0)),
        Case("Worse moves, baseline gives up 0.2%", worse, None, gives_up=(0, 0.002)),
    ]


class Outcome(NamedTuple):
    verdict: str | None
    positions: int
    is_covered: bool
    allows_no_change: bool


def run_gate(pool, case, settings, rng):
    candidate = None
    while candidate is None:
        candidate, baseline = case.pick(pool, rng)
    candidate = candidate._replace(gives_up=case.gives_up[0])
    baseline = baseline._replace(gives_up=case.gives_up[1])
    evidence = PoolEvidence(settings, pool)
    while not evidence.rule.decision and len(evidence.candidate) < MOST_POSITIONS:
        start = BLOCK_SIZE * rng.integers(pool.blocks)
        part = slice(start, start + BLOCK_SIZE)
        new, old = candidate.answer(pool, part, rng), baseline.answer(pool, part, rng)
        evidence.add_answers(part, new, old)
    low, high = evidence.worsening().interval
    truth = candidate.loss(pool) - baseline.loss(pool)
    used = len(evidence.candidate)
    return Outcome(evidence.rule.decision, used, low <= truth <= high, low <= 0 <= high)


def simulate(pool, case, settings, gates):
    rng, settings = np.random.default_rng(1), settings.model_copy(update={"require": case.require})
    outcomes = [run_gate(pool, case, settings, rng) for _ in range(gates)]
    verdicts, used, covered, no_change = map(np.array, zip(*outcomes, strict=True))
    passes, fails = verdicts == "pass", verdicts == "fail"
    # The allowance is for the simulation's own error.
    most_wrong = 0.05 + 2 * math.sqrt(0.05 * 0.95 / gates)
    met = case.wrong is None or np.mean(verdicts == case.wrong) <= most_wrong
    met &= case.label != OWN_LUCK or used.mean() <= TARGET_POSITIONS
    unclear = f"{np.sum(fails & no_change)} of {fails.sum()}"
    print(
        f"{case.label:40}{passes.mean():7.1%}{fails.mean():7.1%}{used.mean():11.0f}"
        f"{np.mean(used > USUAL_COUNT):12.1%}{covered.mean():8.1%}{unclear:>24}"
        f"{'' if met else '  MISSED'}",
        flush=True,
    )
    return met, used


def check(pool, margin, gates):
    settings = GateSettings(
        candidate="new", baseline="old", evidence="positions", margin_points=margin
    )
    print(
        f"{f'{gates:,} gates each, margin {margin}':40}   pass   fail  positions  over 4,000"
        "  covers  fails beside no change"
    )
    found = [simulate(pool, case, settings, gates) for case in cases(margin)]
    at_the_ends, evidence = np.append(found[0][1], found[1][1]), PoolEvidence(settings, pool)
    print(
        f"At the two ends of the margin it takes {at_the_ends.mean():.0f} positions, and nine in "
        f"ten decide by {np.percentile(at_the_ends, 90):.0f}. Estimates assume "
        f"{evidence.usual_size()} and {evidence.enough()}."
    )
    return all(met for met, _ in found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=21, help="of the set; nothing was tuned on 21")
    parser.add_argument("--blocks", type=int, default=120, help="in the pool")
    parser.add_argument("--gates", type=int, default=400, help="for each case")
    parser.add_argument("--margin", type=float, default=GAME.margin_points, help="in points")
    options = parser.parse_args()
    return 0 if check(Pool(options.seed, options.blocks), options.margin, options.gates) else 1


if __name__ == "__main__":
    sys.exit(main())
