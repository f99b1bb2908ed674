"""Explained moves on a leaderboard: their metrics, and what judging them cost."""

import math
from collections.abc import Sequence
from dataclasses import replace

from gin_eval.common.phrases import counted, dollars, labelled
from gin_eval.games import reasons
from gin_eval.games.metrics import Metric
from gin_eval.results.records import GameRecord, Judging


def reason_metrics(records: Sequence[GameRecord], judge: Judging | None) -> list[Metric]:
    """None unless a player explained its moves. The score's meaning names the judge."""
    seats = [seat for record in records for seat in record.seats]
    metrics = [m for m in reasons.METRICS if any(m.key in seat.tallies for seat in seats)]
    if not judge:
        return metrics
    note = (
        f"Judged by {labelled(judge.name, judge.fake)} in {counted(judge.calls, 'call')}, whose "
        f"cost ({dollars(judge.cost_usd)}) is no part of the players'."
    )
    return [replace(m, meaning=f"{note} {m.meaning}") if m is reasons.SCORE else m for m in metrics]


def judging(records: Sequence[GameRecord]) -> Judging | None:
    """Summed over the seats. A study has one judge."""
    parts = [seat.judge for record in records for seat in record.seats if seat.judge]
    if not parts:
        return None
    costs = [part.cost_usd for part in parts if part.cost_usd is not None]
    return Judging(
        name=parts[0].name,
        settings=parts[0].settings,
        fake=any(part.fake for part in parts),
        calls=sum(part.calls for part in parts),
        cost_usd=round(math.fsum(costs), 10) if len(costs) == len(parts) else None,
    )
