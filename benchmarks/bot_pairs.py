"""Pools of real pair scores between Gin Rummy bots, which the simulations share."""

import asyncio
import json
import tempfile
from pathlib import Path

import numpy as np

from gin_eval.common.files import write_atomically
from gin_eval.common.naming import digest
from gin_eval.games.gin_rummy import GinRummy
from gin_eval.games.protocol import Forfeit, Step
from gin_eval.jobs.game.plan import GamePlan
from gin_eval.jobs.game.play import play
from gin_eval.jobs.table import Table
from gin_eval.players.bot import BotSpec
from gin_eval.players.prompts import built_in_prompts
from gin_eval.results.records import Conditions

CACHE = Path(tempfile.gettempdir()) / "gin-eval-bot-pairs"
TABLE = Table("gin_rummy", Conditions(), built_in_prompts(GinRummy))
# Far from the seeds that evals use, and from those that luck was fitted on.
FIRST_SEED = 7_000_001
PAIRS = 600
SAVED_EVERY = 50


def bot(name, design="simple", noise=0.0, kind=BotSpec):
    return kind(type="bot", name=name, bot=design, noise=noise)


def noisy(noise):
    return bot(f"noise {noise}", noise=noise)


SIMPLE, TWIN, PATIENT = bot("simple"), bot("second simple"), bot("patient", "patient")
# These take about 0.45, 0.4, 0.1 and 0.01 of their games against `simple`.
HALF_WAY, WORSE, WEAK, HOPELESS = map(noisy, (0.02, 0.04, 0.2, 0.4))


def pair_scores(rival, pairs=PAIRS):
    """The rival's raw and adjusted score against `simple`, on each seed.

    Released rules, bots and values of luck never change, so their versions name a pool. A longer
    pool begins with the shorter one, and only the missing seeds are played.
    """
    key = [rival.id, rival.behaviour(), FIRST_SEED, GinRummy.version, GinRummy.luck_version]
    path = CACHE / f"{digest(key)}.json"
    scores = json.loads(path.read_bytes()) if path.exists() else []
    while len(scores) < pairs:
        scores += asyncio.run(_play(rival, FIRST_SEED + len(scores)))
        write_atomically(path, json.dumps(scores).encode())
    raw, adjusted = np.array(scores[:pairs]).T
    return raw, adjusted


def population(rival, pairs=PAIRS):
    """A pool to draw from with replacement, whose raw and adjusted scores have one true mean.

    Between equals each pair is as likely reversed. Otherwise the truth is the pool's raw mean, and
    adjusted scores move by the pool's mean luck, which is zero only in the long run.
    """
    raw, adjusted = pair_scores(rival, pairs)
    if rival is TWIN:
        return np.append(raw, 1 - raw), np.append(adjusted, 1 - adjusted)
    return raw, adjusted - adjusted.mean() + raw.mean()


async def played_steps(seed, seats):
    played = await play(GamePlan(TABLE, seed, seats), None)
    moves = [(move.seat, move.view, move.decision.move) for move in played.moves]
    steps = [Step(seat, view, None if isinstance(m, Forfeit) else m) for seat, view, m in moves]
    return steps, played.outcome


async def _play(rival, start):
    scores = []
    for seed in range(start, start + SAVED_EVERY):
        games = []
        for seat, seats in enumerate([(rival, SIMPLE), (SIMPLE, rival)]):
            steps, outcome = await played_steps(seed, seats)
            share = 0.5 if outcome.winner is None else float(outcome.winner == seat)
            games.append((share, share - (1 - 2 * seat) * TABLE.game.luck(steps, outcome)))
        scores.append(np.mean(games, axis=0).tolist())
    return scores
