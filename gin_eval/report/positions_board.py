"""A set of positions as a Board, and what the page says of its skills and worst answers."""

from collections.abc import Sequence

from gin_eval.common.phrases import counted
from gin_eval.report import links, scales, sentences, wording
from gin_eval.report.board import Board, Cell, Column, Entry, Score, usage_columns
from gin_eval.results.models import Results
from gin_eval.results.positions import PositionsResult, PositionsRow, SkillValue, WorstAnswer

SCORE_NOTE = (
    "The score is the points lost in an average decision, against the move that the game's grader "
    "values most, so less is better. It is a quick test, and whole games are the final word."
)
CHANCE = "Random moves"
WEAKEST_SHOWN = 2


def positions_board(result: PositionsResult, results: Results) -> Board:
    key, rows = links.set_key(result), result.rows
    seed = [] if result.seed == 1 else [f"seed {result.seed}"]
    title = f"{result.title} positions"
    chance = Score(wording.points(result.chance_loss), "", result.chance_loss, None)
    held = [result.chance_loss or 0.0]
    for row in [*rows, *result.references]:
        held += [row.loss or 0.0, *(row.loss_interval or ())]
    board = Board(
        title=wording.title_with(title, result.conditions, results.prompt_names, *seed),
        size=counted(result.count, "fixed decision"),
        headline=result.headline,
        leader=result.leader,
        score_heading="Points lost",
        smallest_first=True,
        entries=[_entry(row) for row in rows],
        scale=scales.from_zero(held),
        columns=_columns(result),
        references=[*map(_entry, result.references), Entry(CHANCE, chance)],
        notes=[SCORE_NOTE],
        recorded=wording.recording_dates(result),
        link=links.positions_link(key),
        details=[*(weakest_skills(result, row) for row in rows), *skill_gaps(result)],
        sections=("positions",),
        result=result,
    )
    labels = {row.name: wording.name(row) for row in rows}
    for pair in result.differences:
        sentence = sentences.order_in_positions(pair, labels)
        (board.settled if pair.better else board.unsettled).append(sentence)
    if result.differences:
        board.notes.append(
            "Players are compared answer by answer, on the positions that both answered. So a "
            "difference can be settled where their intervals overlap."
        )
        if not result.leader and result.differences[0].more_positions:
            board.remarks.append(sentences.more_positions(result.differences[0]))
        if any(row.calls for row in rows):
            # A bot among the players is a yardstick already.
            shown = [] if any(row.is_bot for row in rows) else result.references
            bots = [f", and the {bot.name} {wording.points(bot.loss)}" for bot in shown]
            board.remarks.append(f"Random moves lose {chance.text} a decision{''.join(bots)}.")
    return board


def _entry(row: PositionsRow) -> Entry:
    interval = " to ".join(map(wording.points, row.loss_interval or [None]))
    score = Score(wording.points(row.loss), interval, row.loss, row.loss_interval)
    return Entry(row.name, score, row.rank, row.fake, row.type)


def _columns(result: PositionsResult) -> list[Column]:
    rows, key = result.rows, links.set_key(result)
    answered, failures, latencies = [], [], []
    for row in rows:
        given_up = f"{row.given_up:,} given up" if row.given_up else ""
        answered.append(Cell(f"{row.answered:,}", row.answered, given_up))
        failures.append(links.positions_link(key, player=row.name, skill="legal", show="missed"))
        latency = row.mean_latency_ms
        latencies.append(Cell("n/a" if latency is None else wording.duration(latency), latency))
    columns = [Column("Answers", answered, in_brief=True)]
    if result.shared_count and result.shared_count < result.count:
        shared = [Cell(wording.points(row.shared_loss), row.shared_loss) for row in rows]
        heading = f"On the same {result.shared_count:,}"
        columns.append(Column(heading, shared, in_brief=True, smallest_first=True))
    columns += usage_columns(rows, failures)
    if any(row.calls for row in rows):
        columns.append(Column("Mean latency", latencies, smallest_first=True))
    return columns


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
        return f"{wording.name(row)} missed no skill more than once."
    weakest = " and ".join(text for _, text in sorted(missed)[:WEAKEST_SHOWN])
    return f"{wording.name(row)} did worst at {weakest}."


def skill_gaps(result: PositionsResult) -> list[str]:
    return sentences.skill_gaps(result, {row.name: wording.name(row) for row in result.rows})


def worst_answers(rows: Sequence[PositionsRow]) -> list[tuple[PositionsRow, WorstAnswer]]:
    """Each player's worst, then each one's second worst, so that no player fills the list."""
    found = []
    for row in rows:
        for place, answer in enumerate(row.worst):
            found.append((place, row, answer))
    found.sort(key=lambda each: (each[0], -each[2].loss))
    return [(row, answer) for _, row, answer in found]
