"""The reasons that players give for their moves: how they are measured, in any game."""

from collections.abc import Sequence
from dataclasses import replace

from gin_eval.common.phrases import counted, dollars, labelled
from gin_eval.games.metrics import Metric
from gin_eval.results.records import GameRecord, Judging
from gin_eval.results.usage import total_cost

SCORES = range(1, 6)
# The judge is sent this, so recordings depend on every byte.
RUBRIC = """\
5: Everything it says is true, and it gives the consideration that decides this move.
4: Everything it says is true and supports the move, but it misses something that matters.
3: It is true, but so general that it would fit other moves as well.
2: It has an error of fact or of logic, though part of it supports the move.
1: It rests on something false, argues against the move, or is no reason at all."""

_GROUP = "Reasons"
GIVEN = Metric(
    "reasons_given",
    "Reason given",
    _GROUP,
    "Of the moves that the player chose and was asked to explain, those that came with a reason.",
)
CHECKED = Metric(
    "reasons_checked",
    "Checkable",
    _GROUP,
    "Of the reasons, those with a statement plain enough to be checked against the position.",
)
FALSE = Metric(
    "false_statements",
    "False statements",
    _GROUP,
    "Of the checked statements, those that were true neither before the move nor after it.",
)
_JUDGED = "Reasons, as a judge model scored them"
SCORE = Metric(
    "judge_score",
    "Score from 1 to 5 (model-labelled)",
    _JUDGED,
    f"The mean of a model's opinions, by this rubric. {' '.join(RUBRIC.splitlines())}",
    kind="mean",
)
SCORED = Metric(
    "reasons_scored",
    "Scored",
    _JUDGED,
    "Of the reasons, those that got a score. A miss is the judge's, and not the player's.",
)
METRICS = (GIVEN, CHECKED, FALSE, SCORE, SCORED)


def reason_metrics(records: Sequence[GameRecord], judge: Judging | None) -> list[Metric]:
    """Empty unless a player explained its moves. The score's meaning names the judge."""
    tallied: set[str] = set()
    for record in records:
        for seat in record.seats:
            tallied.update(seat.tallies)
    metrics = []
    for metric in METRICS:
        if metric.key not in tallied:
            continue
        if judge and metric is SCORE:
            note = (
                f"Judged by {labelled(judge.name, judge.fake)} in {counted(judge.calls, 'call')}, "
                f"whose cost ({dollars(judge.cost_usd)}) is no part of the players'."
            )
            metrics.append(replace(metric, meaning=f"{note} {metric.meaning}"))
        else:
            metrics.append(metric)
    return metrics


def judging(records: Sequence[GameRecord]) -> Judging | None:
    """Summed over the seats. A study has one judge."""
    parts = []
    for record in records:
        parts += [seat.judge for seat in record.seats if seat.judge]
    if not parts:
        return None
    return Judging(
        name=parts[0].name,
        settings=parts[0].settings,
        fake=any(part.fake for part in parts),
        calls=sum(part.calls for part in parts),
        cost_usd=total_cost(part.cost_usd for part in parts),
    )
