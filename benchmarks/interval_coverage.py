"""Whether 95% intervals cover the truth, and how often equal players are told apart.

Matchups are drawn from pools of real games between bots. Leaderboards need true ratings, so their
games are simulated, with luck and form that all the matchups on a seed share.
"""

import sys
from collections.abc import Iterable
from itertools import permutations, product, starmap

import numpy as np
from bot_pairs import HALF_WAY, HOPELESS, PAIRS, PATIENT, TWIN, WEAK, WORSE, population
from scipy.special import expit, ndtr, ndtri

from gin_eval.games.metrics import Tally
from gin_eval.results.records import GameRecord, SeatRecord, Versions
from gin_eval.stats.intervals import mean_interval, share_interval
from gin_eval.stats.matchups import POWER, games_by_matchup, head_to_head, still_needed
from gin_eval.stats.ratings import POINTS_PER_LOG_ODDS, SeedTable, rate
from gin_eval.stats.significance import RawAndAdjusted, estimate_share

Pools = tuple[np.ndarray, np.ndarray]
"""Raw and adjusted pair scores."""

RIVALS = [TWIN, PATIENT, WORSE, WEAK, HOPELESS]
SIZES = (25, 100)
SAMPLES = 4000
SHARES, OPPORTUNITIES = (0.5, 0.9, 0.99), 30
LEADERBOARDS = 400
LADDERS = {"equal": (1500, 1500, 1500, 1500), "graded": (1700, 1600, 1550, 1150)}
# Shares of the variance of a simulated game: its deal, each player's form on the seed, the rest.
DEAL, FORM, REST = 0.4, 0.15, 0.3


def drawn_from(pools: Pools, pairs: int, rng: np.random.Generator) -> Pools:
    drawn = rng.integers(len(pools[0]), size=pairs)
    return pools[0][drawn], pools[1][drawn]


def evidence_of(raw: np.ndarray, adjusted: np.ndarray) -> RawAndAdjusted:
    return estimate_share(
        *([Tally(2 * x, 2) for x in scores.tolist()] for scores in (raw, adjusted))
    )


def claims_a_gap(found: RawAndAdjusted) -> bool:
    return found.shows_a_gap(found.chosen.p_value)


def check_coverage(label: str, truth: float, pairs: int, samples: Iterable[Pools]) -> bool:
    """Of raw intervals, adjusted ones, those that carry the claim, and Student's on raw scores."""
    hits = []
    for found in starmap(evidence_of, samples):
        intervals = [each.interval for each in (found.raw, found.adjusted, found.chosen)]
        intervals.append(mean_interval(found.raw.seeds) or (found.raw.score,) * 2)
        hits.append([*(low <= truth <= high for low, high in intervals), claims_a_gap(found)])
    raw, adjusted, chosen, student, claims = np.mean(hits, axis=0)
    met = min(raw, adjusted, chosen) >= 0.93
    met &= max(raw, adjusted) <= 0.97 or not 0.2 <= truth <= 0.8
    met &= truth != 0.5 or claims <= 0.05 + margin(SAMPLES)
    print(
        f"{label:<24}{truth:.3f}{pairs:7}{raw:7.1%}{adjusted:10.1%}{chosen:9.1%}{student:11.1%}"
        f"{claims:13.1%}{'' if met else '  MISSED'}",
        flush=True,
    )
    return met


def check_matchups() -> bool:
    print(f"Coverage in {SAMPLES:,} samples from pools of {PAIRS:,} pairs")
    print(f"{'Against simple':<24}share  pairs    raw  adjusted  claim's  Student's  claims made")
    rng, met = np.random.default_rng(1), []
    for rival, pairs in product(RIVALS, SIZES):
        pools = population(rival)
        samples = (drawn_from(pools, pairs, rng) for _ in range(SAMPLES))
        met.append(check_coverage(rival.name, pools[0].mean(), pairs, samples))
    pools = population(PATIENT)
    for pairs in SIZES:
        runs = (np.array([drawn_from(pools, pairs, rng) for _ in "AB"]) for _ in range(SAMPLES))
        changes = ((1 + second - first) / 2 for first, second in runs)
        met.append(check_coverage("compare, no change", 0.5, pairs, changes))
    return all(met)


def check_more_pairs() -> bool:
    """Buys the pairs that a sentence asks for, if the split that it plans for is near the truth."""
    rng, pools, settled = np.random.default_rng(1), population(HALF_WAY), []
    for _ in range(SAMPLES):
        first = drawn_from(pools, SIZES[0], rng)
        found = evidence_of(*first)
        gap, more = still_needed(found.chosen, 1)
        if not claims_a_gap(found) and abs(0.5 - gap - pools[0].mean()) <= 0.015:
            both = np.hstack([first, drawn_from(pools, more, rng)])
            settled.append(claims_a_gap(evidence_of(*both)))
    met = np.mean(settled) >= POWER - 0.1
    print(
        f"\nThe further pairs asked for settled {np.mean(settled):.1%} of {len(settled):,} open "
        f"matchups{'' if met else '  MISSED'}"
    )
    return met


def share_coverage(truth: float, seeds: int, correlation: float, rng: np.random.Generator) -> float:
    """Each seed has a true share of its own, which makes its opportunities correlate."""
    own = np.full((SAMPLES, seeds), truth)
    if correlation:
        weight = 1 / correlation - 1
        own = rng.beta(truth * weight, (1 - truth) * weight, own.shape)
    covered = 0
    for totals in rng.binomial(OPPORTUNITIES, own).tolist():
        low, high = share_interval([Tally(total, OPPORTUNITIES) for total in totals])
        covered += low <= truth <= high
    return covered / SAMPLES


def check_shares() -> bool:
    print(f"\nA metric's share, with {OPPORTUNITIES} opportunities a seed")
    print("Correlation  seeds" + "".join(f"{truth:8}" for truth in SHARES))
    rng, passed = np.random.default_rng(1), True
    for correlation, seeds in product((0, 0.05, 0.3), (5, 25)):
        covered = [share_coverage(truth, seeds, correlation, rng) for truth in SHARES]
        met = min(covered) >= 0.93
        passed &= met
        cells = "".join(f"{each:8.1%}" for each in covered)
        print(f"{correlation:<11}{seeds:7}{cells}{'' if met else '  MISSED'}")
    return passed


def margin(trials: int) -> float:
    """Two standard errors of a simulated rate of 5%."""
    return 2 * (0.05 * 0.95 / trials) ** 0.5


def round_robin(ratings: tuple[int, ...], seeds: int, rng: np.random.Generator) -> list[GameRecord]:
    deal = DEAL**0.5 * rng.normal(size=seeds)
    form = FORM**0.5 * rng.normal(size=(len(ratings), seeds))
    records = []
    for a, b in permutations(range(len(ratings)), 2):
        chance = expit((ratings[a] - ratings[b]) / POINTS_PER_LOG_ODDS)
        edge = ndtri(chance) + deal
        won = edge + form[a] - form[b] + REST**0.5 * rng.normal(size=seeds) > 0
        luck = (ndtr(edge / (1 - DEAL) ** 0.5) - chance).tolist()
        usual = {
            "game": "simulated",
            "players": (str(a), str(b)),
            "scores": (0, 0),
            "moves_file": "",
            "seats": (SeatRecord(id=str(a), type="bot"), SeatRecord(id=str(b), type="bot")),
            "versions": Versions(engine=1, prompt="v1"),
        }
        records += [
            GameRecord(
                id=f"{a}{b}{s}", seed=s, winner=str(a if won[s] else b), luck=luck[s], **usual
            )
            for s in range(seeds)
        ]
    return records


def leaderboard_outcome(truth: tuple[int, ...], records: list[GameRecord]) -> list[float]:
    """The share of ratings covered, and whether any claim, and any rank, is false."""
    played = games_by_matchup(records)
    matchups = [matchup for matchup, _ in head_to_head(played, set())]
    rated = {int(name): each for name, each in rate(SeedTable(played), matchups).items()}
    places = [(1 + sum(r > own for r in truth), sum(r >= own for r in truth)) for own in truth]
    return [
        np.mean([r.interval[0] <= truth[i] <= r.interval[1] for i, r in rated.items()]),
        any(
            truth[int(m.better)] == min(truth[int(name)] for name in m.players)
            for m in matchups
            if m.better
        ),
        any(r.rank[0] > places[i][0] or r.rank[1] < places[i][1] for i, r in rated.items()),
    ]


def check_leaderboards() -> bool:
    print(f"\n{LEADERBOARDS} simulated round robins of four players")
    print("Ratings  seeds  ratings covered  a false claim  a false rank")
    passed = True
    for label, truth in LADDERS.items():
        for seeds in SIZES:
            rng = np.random.default_rng(seeds)
            studies = (round_robin(truth, seeds, rng) for _ in range(LEADERBOARDS))
            covered, claims, ranks = np.mean(
                [leaderboard_outcome(truth, s) for s in studies], axis=0
            )
            met = covered >= 0.93 and max(claims, ranks) <= 0.05 + margin(LEADERBOARDS)
            passed &= met
            print(
                f"{label:<9}{seeds:5}{covered:17.1%}{claims:15.1%}{ranks:14.1%}"
                f"{'' if met else '  MISSED'}"
            )
    return passed


if __name__ == "__main__":
    met = [check_matchups(), check_more_pairs(), check_shares(), check_leaderboards()]
    sys.exit(0 if all(met) else 1)
