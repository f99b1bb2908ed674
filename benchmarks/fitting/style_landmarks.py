"""Measures each Gin Rummy bot's style against `simple`, and stores it as the report's landmarks.

Run it again after adding a bot or changing a metric of style.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from gin_eval.cassettes.store import DEFAULT_RUN, CassetteStore
from gin_eval.games.gin_rummy import GinRummy, style
from gin_eval.games.metrics import Landmark
from gin_eval.games.protocol import Step
from gin_eval.jobs.game.plan import GamePlan
from gin_eval.jobs.game.play import PlayedGame
from gin_eval.jobs.game.record import record_of
from gin_eval.jobs.job import replay
from gin_eval.jobs.table import Table
from gin_eval.players.bot import BotSpec
from gin_eval.players.prompts import built_in_prompts
from gin_eval.report.summarise import summarise
from gin_eval.results.records import Conditions
from gin_eval.results.run_summary import RunSummary

# Far from the seeds that evals use.
FIRST_SEED = 8_000_001
MOST_MS_A_GAME = 3.0
TABLE = Table("gin_rummy", Conditions(), built_in_prompts(GinRummy))
OPPONENT = BotSpec(type="bot", name="opponent", bot=GinRummy.reference_bot)
NO_RUN = RunSummary.model_construct()


def measuring_seconds(played: PlayedGame) -> float:
    """The CPU time of all that a replay spends on metrics, mistakes and spotlights."""
    steps = [Step(move.seat, move.view, move.decision.move) for move in played.moves]
    start = time.process_time()
    for seat in (0, 1):
        TABLE.game.measure(steps, played.outcome, seat)
    for step in steps:
        TABLE.game.mistake(step)
    TABLE.game.spotlights(steps, played.outcome)
    return time.process_time() - start


def measure(bot: str, pairs: int, store: CassetteStore) -> tuple[Landmark, float]:
    """The bot's landmark, and the milliseconds that measuring took in each game."""
    player = BotSpec(type="bot", name=bot, bot=bot)
    records, measuring, start = [], 0.0, time.process_time()
    for seed in range(FIRST_SEED, FIRST_SEED + pairs):
        for seating in ((player, OPPONENT), (OPPONENT, player)):
            played = replay(GamePlan(TABLE, seed, seating), store)
            measuring += measuring_seconds(played)
            records.append(record_of(played))
    in_all = time.process_time() - start - measuring
    (board,) = summarise(records, NO_RUN).leaderboards
    (row,) = (row for row in board.rows if row.name == bot)
    print(f"{bot}, {row.games:,} games: {', '.join(row.style) or 'no words'}")
    for key, found in row.metrics.items():
        if found.value is not None:
            interval = "{:.3f} to {:.3f}".format(*found.interval) if found.interval else ""
            print(f"  {key:28} {found.value:7.3f}  {interval:18} n={found.opportunities:,.0f}")
    per_game = 1000 / len(records)
    print(f"  measuring: {measuring * per_game:.2f} of {in_all * per_game:.1f} ms a game")
    values = {metric.key: row.metrics[metric.key].value for metric in style.METRICS}
    kept = {key: round(value, 4) for key, value in values.items() if value is not None}
    return Landmark(bot, OPPONENT.bot, row.games, kept), measuring * per_game


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=250)
    pairs = parser.parse_args().pairs
    with tempfile.TemporaryDirectory() as folder:
        store = CassetteStore(Path(folder), DEFAULT_RUN)
        measured = [measure(bot, pairs, store) for bot in GinRummy.bots]
    landmarks = [landmark._asdict() for landmark, _ in measured]
    Path(str(style.LANDMARKS_FILE)).write_text(json.dumps(landmarks, indent=2) + "\n")
    if max(milliseconds for _, milliseconds in measured) > MOST_MS_A_GAME:
        raise SystemExit(f"Measuring took over {MOST_MS_A_GAME} ms a game.")


if __name__ == "__main__":
    main()
