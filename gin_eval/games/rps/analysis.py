"""What a finished match shows, from its moves alone: exploits, switches and predictability.

The tests for an exploit and for a switch each keep to one allowance for false alarms over a whole
match, however often they look.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import comb
from typing import NamedTuple

from gin_eval.games.protocol import Outcome
from gin_eval.games.rps.rules import FORFEITED, MOVES, NAMES, counter

CHANCE = 1 / 3
FALSE_ALARMS = 0.05

_WIN_RATES = (0.55, 0.75, 0.95)
"""What exploiting may look like, from a slight bias to a pattern that is fully known."""
_TYPICAL_START = 20
"""Half of the prior's weight is on starts within this many rounds."""

_WINDOW = 25
"""The rounds compared on each side of a possible switch."""
_FIT = 0.8
"""A rule fits if this share of the rounds obey it."""
_BREAK = re.compile(rb"\x01{5}\x00")
"""A rule holds five times running, and then fails."""

SPAN = 10
"""The fewest rounds that are enough to judge a player by."""
_WINS_IN_SPAN = 7

_MEMORY = 0.9
"""The share of a context's record that it keeps each round."""


class Exploit(NamedTuple):
    """Indexes of rounds, from 0."""

    began: int
    proven: int


class Switch(NamedTuple):
    at: int
    """The first round, from 0, that broke the opponent's pattern."""
    recovery: int | None
    """The rounds from then until the player began to exploit again, if it did."""


def moves_of(outcome: Outcome, seat: int) -> bytes:
    moves = bytearray()
    for names in outcome.details["rounds"]:
        name = names[seat]
        moves.append(NAMES.index(name) if name else FORFEITED)
    return bytes(moves)


def wins_of(mine: bytes, theirs: bytes) -> list[bool | None]:
    """None where the opponent forfeited, since that win shows no skill."""
    wins = []
    for own, other in zip(mine, theirs, strict=True):
        wins.append(None if other == FORFEITED else own == counter(other))
    return wins


def find_exploit(wins: Sequence[bool | None]) -> Exploit | None:
    """The first run of wins that chance does not explain. A None is no evidence either way.

    The likelihood ratio against chance, averaged over starts and win rates, is a martingale under
    random play. By Ville's inequality it ever reaches 1/a with probability at most a, whatever
    the opponent does and whenever the match stops. `began` is the likeliest start and rate's.
    """
    # For each win rate: the weighted ratios of all starts summed, and the largest with its start.
    sums = [0.0] * len(_WIN_RATES)
    likeliest = [(0.0, 0)] * len(_WIN_RATES)
    for index, won in enumerate(wins):
        if won is None:
            continue
        # Over all starts these add up to 1, as the bound on false alarms requires.
        prior = _TYPICAL_START / ((index + _TYPICAL_START) * (index + _TYPICAL_START + 1))
        for each, rate in enumerate(_WIN_RATES):
            ratio = rate / CHANCE if won else (1 - rate) / (1 - CHANCE)
            sums[each] = (sums[each] + prior) * ratio
            weight, start = max(likeliest[each], (prior, index))
            likeliest[each] = (weight * ratio, start)
        if sum(sums) / len(sums) >= 1 / FALSE_ALARMS:
            return Exploit(max(likeliest)[1], index)
    return None


def find_switches(moves: bytes, other: bytes) -> list[int]:
    """The rounds, from 0, at which `moves` left a simple rule for good.

    Every rule that fitted before must fit less well after, by Fisher's exact test with a
    Bonferroni correction for the rounds and rules tried. Asking it of every rule matters: a
    copier looks like a cycle while it is being beaten, and has not switched when that ends.
    """
    rules = list(_rule_hits(moves, other))
    candidates = set()
    for hits in rules:
        for found in _BREAK.finditer(hits):
            candidates.add(found.end() - 1)

    switches: list[int] = []
    for at in sorted(candidates):
        # Rounds before the last switch belong to an earlier pattern.
        start = max(at - _WINDOW, switches[-1] if switches else 0)
        end = min(at + _WINDOW, len(moves))
        p_values = []
        for hits in rules:
            before, after = hits.count(1, start, at), hits.count(1, at, end)
            if before >= _FIT * (at - start):
                p_values.append(_fisher(before, at - start, after, end - at))
        if p_values and max(p_values) <= FALSE_ALARMS / (len(rules) * len(moves)):
            switches.append(at)
    return switches


def _rule_hits(moves: bytes, other: bytes) -> Iterator[bytes]:
    """For each rule, a 1 in every round that obeys it."""
    for move in MOVES:
        yield bytes([played == move for played in moves])

    # The other rules look back a round, so the first round obeys none of them.
    rounds = list(zip(moves[1:], moves, other, strict=False))
    # Copying and beating the other's last move. Not losing to it: every beaten constant fits
    # that, switch or not.
    for step in (0, 1):
        yield b"\0" + bytes([now == (their_last + step) % 3 for now, _, their_last in rounds])
    for step in (1, 2):
        cycle, win_stay_lose_shift = bytearray(1), bytearray(1)
        for now, last, their_last in rounds:
            shifted = (last + step) % 3
            won = their_last == FORFEITED or last == counter(their_last)
            cycle.append(now == shifted)
            win_stay_lose_shift.append(now == (last if won else shifted))
        yield bytes(cycle)
        yield bytes(win_stay_lose_shift)


def _fisher(hits_before: int, before: int, hits_after: int, after: int) -> float:
    """The chance that so many of the hits, or more, fall before the point if nothing changed."""
    hits = hits_before + hits_after
    ways = 0
    for early in range(hits_before, hits + 1):
        ways += comb(before, early) * comb(after, hits - early)
    return ways / comb(before + after, hits)


def switches_suffered(mine: bytes, theirs: bytes) -> list[Switch]:
    """The opponent's switches that came while the player was winning, and left time to recover."""
    wins = wins_of(mine, theirs)
    first = find_exploit(wins)
    if first is None:
        return []
    switches = []
    for at, end in pairwise([*find_switches(theirs, mine), len(wins)]):
        after = wins[at:end]
        recent_wins = wins[max(0, at - SPAN) : at].count(True)
        was_winning = first.proven < at and recent_wins >= _WINS_IN_SPAN
        rounds_left = len(after) - after.count(None)
        if was_winning and rounds_left >= SPAN:
            exploit = find_exploit(after)
            switches.append(Switch(at, exploit.began if exploit else None))
    return switches


def prediction_hits(mine: bytes, theirs: bytes) -> list[float | None]:
    """For each round, whether the guess was right. None for a forfeited move.

    Each context guesses the move that most often followed it, and the context with the best
    recent record is used. A guess split between tied moves earns its share, so random play
    scores exactly a third on average.
    """
    followers: dict[tuple[int, ...], list[int]] = {}
    records = [0.0] * 5
    hits: list[float | None] = []
    last = second_last = their_last = FORFEITED
    for move, their_move in zip(mine, theirs, strict=True):
        if move == FORFEITED:
            hits.append(None)
        else:
            best = records.index(max(records))
            # The first number keeps the contexts apart in `followers`.
            contexts = (
                (0,),
                (1, last),
                (2, their_last),
                (3, last, their_last),
                (4, last, second_last),
            )
            for index, context in enumerate(contexts):
                counts = followers.setdefault(context, [0, 0, 0])
                most = max(counts)
                hit = 1 / counts.count(most) if counts[move] == most else 0.0
                if index == best:
                    hits.append(hit)
                records[index] = records[index] * _MEMORY + hit
                counts[move] += 1  # Only after the guess, which must not see this round.
        last, second_last, their_last = move, last, their_move
    return hits
