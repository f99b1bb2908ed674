"""Measures how much variance Gin Rummy's luck removes, that its mean is zero, and what it costs."""

import asyncio
import sys
import time

from bot_pairs import (
    HALF_WAY,
    HOPELESS,
    PAIRS,
    PATIENT,
    SIMPLE,
    TABLE,
    TWIN,
    WEAK,
    WORSE,
    bot,
    pair_scores,
    played_steps,
)

from gin_eval.games.gin_rummy import actions
from gin_eval.games.protocol import Forfeit
from gin_eval.players.bot import BotSpec
from gin_eval.players.protocol import Decision

MOST_OF_INDEPENDENT = 0.55
MOST_OF_RAW = 0.80
MOST_ERRORS = 3
MOST_TIMES_PLAY = 2
"""The CPU time of a game's luck, over that of playing the game between bots."""


class Oddball(BotSpec):
    """Reacts to its luck: it gives up the hand on drawing a black king, and takes any ace."""

    def sit(self, seat):
        return OddPlayer(super().sit(seat))


class OddPlayer:
    def __init__(self, usual):
        self.usual = usual

    async def decide(self, view):
        if view.drawn in (12, 25):
            return Decision(Forfeit.ERROR, given_up=True, loses_game=view.turn > 10)
        if view.phase == "draw" and view.pile[-1] % 13 == 0:
            return Decision(actions.DRAW_DISCARD)
        return await self.usual.decide(view)


WITH_TARGETS = [TWIN, PATIENT]
NOT_FITTED = [
    HALF_WAY,
    WORSE,
    WEAK,
    HOPELESS,
    bot("oddball", kind=Oddball),
    bot("random", "random"),
]


def check_matchup(rival):
    raw, adjusted = pair_scores(rival)
    luck = raw - adjusted
    error = luck.std(ddof=1) / PAIRS**0.5
    independent = raw.mean() * (1 - raw.mean()) / 2
    raw_variance, variance = raw.var(ddof=1), adjusted.var(ddof=1)
    passed = abs(luck.mean()) <= MOST_ERRORS * error
    if rival in WITH_TARGETS:
        passed &= variance <= min(MOST_OF_INDEPENDENT * independent, MOST_OF_RAW * raw_variance)
    ratios = "no raw variance"
    if raw_variance:
        ratios = (
            f"{variance / independent:.1%} of independent, {variance / raw_variance:.1%} of raw"
        )
    print(
        f"{rival.name} against simple, {PAIRS:,} pairs{'' if passed else ' MISSED'}\n"
        f"  share {raw.mean():.3f} raw, {adjusted.mean():.3f} adjusted; "
        f"mean luck {luck.mean():+.4f} (standard error {error:.4f})\n"
        f"  variance of a pair: {independent:.4f} independent, {raw_variance:.4f} raw, "
        f"{variance:.4f} adjusted ({ratios})",
        flush=True,
    )
    return passed


def check_time(rival, games=100):
    # Untimed, because the first call imports the model.
    TABLE.game.luck(*asyncio.run(played_steps(games, (SIMPLE, rival))))
    playing = valuing = 0.0
    for seed in range(games):
        start = time.process_time()
        steps, outcome = asyncio.run(played_steps(seed, (SIMPLE, rival)))
        played = time.process_time()
        TABLE.game.luck(steps, outcome)
        playing += played - start
        valuing += time.process_time() - played
    passed = valuing <= MOST_TIMES_PLAY * playing
    print(
        f"CPU a game against {rival.name}: {1000 * valuing / games:.1f} ms for luck, "
        f"{valuing / playing:.1f} times the {1000 * playing / games:.1f} ms of playing it"
        f"{'' if passed else ' MISSED'}"
    )
    return passed


def main():
    passed = [*map(check_matchup, WITH_TARGETS + NOT_FITTED), *map(check_time, WITH_TARGETS)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
