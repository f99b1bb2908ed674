"""What the terminal and the page say of a set of positions. All of it is plain text."""

from collections.abc import Sequence

from gin_eval.report import wording
from gin_eval.report.charts import Axis, Label, round_ticks
from gin_eval.report.wording import points as points
from gin_eval.results.positions import (
    Difference,
    PositionsResult,
    PositionsRow,
    SkillValue,
    WorstAnswer,
)

SCORE_NOTE = (
    "The score is the points lost in an average decision, against the move that the game's grader "
    "values most, so less is better. It is a quick test, and whole games are the final word."
)
UNEVEN_NOTE = (
    "The players answered different numbers of positions, so compare them by the differences, "
    "which use only the positions that both answered."
)
CHANCE = "Random moves"
WEAKEST_SHOWN = 2


def name(row: PositionsRow) -> str:
    return wording.labelled(row.name, row.fake)


def scope(result: PositionsResult) -> str:
    count = wording.counted(result.count, "position")
    return f"{count} from seed {result.seed}; {wording.differences(result.conditions)}"


def span(interval: tuple[float, float] | None) -> str:
    return "no interval" if interval is None else " to ".join(map(points, interval))


def is_uneven(result: PositionsResult) -> bool:
    return len({row.answered for row in result.rows}) > 1


def finding(result: PositionsResult, difference: Difference) -> str:
    """From the side of whoever lost less on the positions that both answered."""
    names = {row.name: name(row) for row in result.rows}
    ahead, behind = (names[player] for player in difference.players)
    interval = difference.interval
    if difference.difference > 0:
        ahead, behind = behind, ahead
    elif interval:
        interval = (0.0 - interval[1], 0.0 - interval[0])
    evidence = f"95% interval {span(interval)}" if interval else "no interval"
    evidence += f", on {wording.counted(difference.positions, 'position')}"
    if not difference.difference:
        return f"{ahead} and {behind} lost the same ({evidence})."
    gap = f"{points(abs(difference.difference))} points a decision less than {behind} ({evidence})"
    if difference.better:
        return f"{ahead} loses {gap}."
    if interval and interval[0] > 0:
        return f"{ahead} lost {gap}, which could be chance among so many comparisons."
    return f"{ahead} lost {gap}, which could be chance."


def findings(result: PositionsResult, differences: Sequence[Difference]) -> list[str]:
    return [finding(result, difference) for difference in differences]


def passed(skill: SkillValue) -> int:
    return round((skill.value or 0) * skill.opportunities)


def tally(skill: SkillValue) -> str:
    return f"{passed(skill):,} of {skill.opportunities:,}"


def is_below(skill: SkillValue, other: SkillValue) -> bool:
    """The two intervals are clear of each other."""
    return bool(skill.interval and other.interval and skill.interval[1] < other.interval[0])


def weakest_skills(result: PositionsResult, row: PositionsRow) -> str:
    """Ordered by the top of the interval, so that a rarely tested skill does not lead."""
    missed = []
    for skill in result.skills:
        found = row.skills[skill.key]
        if found.interval and found.opportunities - passed(found) > 1:
            missed.append((found.interval[1], f'"{skill.label}" ({tally(found)} passed)'))
    if not missed:
        return f"{name(row)} missed no skill more than once."
    weakest = " and ".join(text for _, text in sorted(missed)[:WEAKEST_SHOWN])
    return f"{name(row)} did worst at {weakest}."


def failed_replies(row: PositionsRow) -> str:
    return f"{sum(row.failures.values()):,} of {row.calls:,}" if row.calls else "n/a"


def worst_answers(rows: Sequence[PositionsRow]) -> list[tuple[PositionsRow, WorstAnswer]]:
    """Each player's worst, then each one's second worst, so that no player fills the list."""
    found = [(n, row, answer) for row in rows for n, answer in enumerate(row.worst)]
    found.sort(key=lambda each: (each[0], -each[2].loss))
    return [(row, answer) for _, row, answer in found]


def scale(result: PositionsResult) -> tuple[Axis, list[Label]]:
    """From no loss at all. It holds each interval, and chance."""
    held = [result.chance_loss or 0.0]
    for row in [*result.rows, *result.references]:
        held += [row.loss or 0.0, *(row.loss_interval or ())]
    axis = Axis(0, max(held) * 1.02 or 1)
    ticks = [tick for tick in round_ticks(*axis, steps=3) if tick <= axis.end]
    return axis, [Label(f"{tick:g}", axis.place(tick)) for tick in ticks]
