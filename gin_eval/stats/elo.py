"""Elo's running rating (The Rating of Chessplayers, 1978), with the logistic curve."""

from collections.abc import Sequence

from gin_eval.results.models import EloHistory
from gin_eval.results.records import GameRecord

START = 1500.0
K_FACTOR = 32.0
# A lead of this many points stands for odds of ten to one.
SCALE = 400.0
HISTORY_STEPS = 100


def elo_history(records: Sequence[GameRecord]) -> EloHistory:
    """Every game counts, in the order given. A long history is thinned, and keeps its ends."""
    ratings = dict.fromkeys(sorted({name for record in records for name in record.players}), START)
    kept = {len(records) * step // HISTORY_STEPS for step in range(HISTORY_STEPS + 1)}
    history = {name: [START] for name in ratings}
    for played, record in enumerate(records, start=1):
        first, second = record.players
        expected = 1 / (1 + 10 ** ((ratings[second] - ratings[first]) / SCALE))
        change = K_FACTOR * (record.share(first) - expected)
        ratings[first] += change
        ratings[second] -= change
        if played in kept:
            for name, rating in ratings.items():
                history[name].append(rating)
    return EloHistory(start=START, k_factor=K_FACTOR, games=sorted(kept), ratings=history)
