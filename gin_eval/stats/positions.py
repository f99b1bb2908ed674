"""From answers to fixed positions to their part of results.json.

Positions from one game are alike, so only their sources are treated as independent. Every sum is
exact (`math.fsum`), which makes it the same in any order and on any Python.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from scipy.special import stdtrit

from gin_eval.games.metrics import Tally
from gin_eval.games.positions import CONSISTENT, Skill
from gin_eval.games.protocol import skills_of
from gin_eval.results.positions import (
    Answer,
    Difference,
    PositionsResult,
    PositionsRow,
    SkillDefinition,
    SkillGrade,
    SkillValue,
    WorstAnswer,
)
from gin_eval.results.records import Conditions, Tokens, rounded, total_cost
from gin_eval.stats.evidence import holm, student_p_value
from gin_eval.stats.intervals import SIGNIFICANCE, UPPER_QUANTILE, Interval, pooled, share_interval

WORST_ANSWERS_KEPT = 5

Answers = Mapping[str, Answer]
"""One player's answers to one set, by the position's id."""


class Estimate(NamedTuple):
    """A weighted mean, its 95% interval, and the p-value of a mean of zero."""

    mean: float
    interval: Interval | None
    p_value: float


def summarise_positions(answers: Iterable[Answer]) -> list[PositionsResult]:
    """One result for each set. Neither the order nor repeats of answers matter."""
    by_table = defaultdict(list)
    for answer in answers:
        changed = answer.conditions.model_dump(mode="json", exclude_defaults=True)
        # The count puts a game's standard conditions before its variants.
        key = answer.game, len(changed), json.dumps(changed, sort_keys=True), answer.seed
        by_table[key].append(answer)
    results = []
    for (game, _, conditions, seed), found in sorted(by_table.items()):
        if not all(answer.reference for answer in found):
            results.append(_result(game, Conditions.model_validate_json(conditions), seed, found))
    return results


def by_source(values: Iterable[tuple[str, float, float]]) -> list[Tally]:
    """From (source, value, weight) to each source's weighted total and weight, if it has any."""
    totals, weights = defaultdict(list), defaultdict(list)
    for source, value, weight in values:
        if weight:
            totals[source].append(value * weight)
            weights[source].append(weight)
    return [Tally(math.fsum(totals[s]), math.fsum(weights[s])) for s in sorted(totals)]


def estimate(sources: Sequence[Tally], least_reach: float) -> Estimate:
    """Student's interval for the pooled mean, stretched on the side of the sample's long tail.

    A few costly mistakes make up much of a loss. A sample with too few of them has both too low a
    mean and too low a variance. So, as in Wilson's interval, each possible mean is judged by the
    variance that it would bring: the observed one, plus the shift times third moment over second.
    """
    total, weight = pooled(sources)
    mean, count = total / weight, len(sources)
    if count < 2:
        return Estimate(mean, None, 1.0)
    residuals = [(source.total - mean * source.opportunities) / weight for source in sources]
    squares = math.fsum(r * r for r in residuals)
    growth = math.fsum(r * r * r for r in residuals) / squares if squares else 0.0
    student = float(stdtrit(count - 1, UPPER_QUANTILE))
    variance = max(squares * count / (count - 1), (least_reach / student) ** 2)

    def reach(direction: int) -> float:
        half = student**2 * max(0.0, direction * growth) / 2
        return half + math.sqrt(half**2 + student**2 * variance)

    variance_at_zero = variance + max(0.0, -mean * growth)
    distance = mean / math.sqrt(variance_at_zero) if variance_at_zero else 0.0
    return Estimate(mean, (mean - reach(-1), mean + reach(1)), student_p_value(distance, count - 1))


def unseen_loss(answers: Sequence[Answer]) -> float:
    """The least reach of an interval. A sample easily misses a slip made 3 times in its size."""
    return (1 - math.pow(SIGNIFICANCE, 1 / len(answers))) * (_chance_loss(answers) or 0.0)


def loss_change(before: Answers, after: Answers) -> tuple[list[Answer], Estimate | None]:
    """Those of `before` that `after` also answers, and on them its loss less that of `before`."""
    both = sorted((before[at] for at in before.keys() & after.keys()), key=lambda a: a.index)
    sources = by_source((a.source, after[a.position].loss - a.loss, a.weight) for a in both)
    return both, estimate(sources, unseen_loss(both)) if sources else None


def skill_grades(answers: Answers) -> dict[str, dict[str, SkillGrade]]:
    """By skill, then by position. Consistency is graded at the twin, if both have a move."""
    grades: dict[str, dict[str, SkillGrade]] = defaultdict(dict)
    for position, answer in answers.items():
        for key, grade in answer.skills.items():
            grades[key][position] = grade
        original = answers.get(answer.twin.original) if answer.twin else None
        if answer.twin and original and not original.given_up:
            agrees = original.choice in answer.twin.agrees_with
            grades[CONSISTENT][position] = SkillGrade(passed=agrees, chance=answer.twin.chance)
    return dict(grades)


def worst_answers(answers: Iterable[Answer]) -> list[WorstAnswer]:
    """The answers that lost most, without twins, which would show the same mistake twice."""
    costly = [answer for answer in answers if answer.loss and answer.weight]
    costly.sort(key=lambda answer: (-answer.loss, answer.index))
    return [
        WorstAnswer(
            position=a.position, phase=a.phase, played=a.words, better=a.best_words, loss=a.loss
        )
        for a in costly[:WORST_ANSWERS_KEPT]
    ]


def _result(name: str, conditions: Conditions, seed: int, found: list[Answer]) -> PositionsResult:
    game = conditions.set_up(name)
    players = _by_player(answer for answer in found if not answer.reference)
    counted = [answer for answers in players.values() for answer in answers.values()]
    asked = {answer.position: answer for answer in counted}
    references = _by_player(a for a in found if a.reference and a.position in asked)
    skills = skills_of(game)
    rows = _rows(players, skills)
    dates = [time[:10] for a in counted for time in (a.played_at, a.finished_at) if time]
    return PositionsResult(
        game=name,
        title=game.title,
        conditions=conditions,
        count=len(asked),
        seed=seed,
        first_recorded=min(dates, default=None),
        last_recorded=max(dates, default=None),
        chance_loss=_chance_loss(list(asked.values())),
        skills=_definitions(skills, [*players.values(), *references.values()]),
        rows=rows,
        references=_rows(references, skills),
        differences=_differences([row.name for row in rows], players),
    )


def _by_player(answers: Iterable[Answer]) -> dict[str, dict[str, Answer]]:
    players: dict[str, dict[str, Answer]] = defaultdict(dict)
    for answer in sorted(answers, key=lambda answer: (answer.player, answer.index)):
        kept = players[answer.player].setdefault(answer.position, answer)
        if kept is not answer and kept != answer:
            # Either would do, so long as the order of the lines does not choose.
            players[answer.player][answer.position] = min(kept, answer, key=Answer.model_dump_json)
    return players


def _chance_loss(answers: Sequence[Answer]) -> float | None:
    weight = math.fsum(answer.weight for answer in answers)
    return math.fsum(a.chance_loss * a.weight for a in answers) / weight if weight else None


def _definitions(skills: Sequence[Skill], players: Sequence[Answers]) -> list[SkillDefinition]:
    chances: dict[str, dict[str, float]] = defaultdict(dict)
    for answers in players:
        for key, grades in skill_grades(answers).items():
            chances[key] |= {at: g.chance for at, g in grades.items() if g.chance is not None}
    definitions = []
    for skill in skills:
        chance = fmean(chances[skill.key].values()) if chances[skill.key] else None
        definitions.append(SkillDefinition(**skill._asdict(), chance=chance))
    return definitions


def _rows(players: Mapping[str, Answers], skills: Sequence[Skill]) -> list[PositionsRow]:
    rows = [_row(answers, skills) for answers in players.values()]
    return sorted(rows, key=lambda row: (row.loss is None, row.loss or 0, row.name))


def _row(by_position: Answers, skills: Sequence[Skill]) -> PositionsRow:
    answers = list(by_position.values())
    loss = interval = None
    if sources := by_source((a.source, a.loss, a.weight) for a in answers):
        loss, interval, _ = estimate(sources, unseen_loss(answers))
    grades = skill_grades(by_position)
    failures = Counter[str]()
    for answer in answers:
        failures.update(answer.failures)
    calls = sum(answer.calls for answer in answers)
    tokens = {kind: sum(getattr(a.tokens, kind) for a in answers) for kind in Tokens.model_fields}
    return PositionsRow(
        name=answers[0].player,
        id=answers[0].player_id,
        type=answers[0].player_type,
        fake=any(answer.fake for answer in answers),
        answered=len(answers),
        loss=loss,
        loss_interval=interval and (max(0.0, interval[0]), interval[1]),
        skills={s.key: _skill_value(grades.get(s.key, {}), by_position) for s in skills},
        given_up=sum(answer.given_up for answer in answers),
        calls=calls,
        failures=dict(sorted(failures.items())),
        tokens=Tokens(**tokens),
        cost_usd=total_cost(answer.cost_usd for answer in answers),
        mean_latency_ms=sum(answer.latency_ms for answer in answers) / calls if calls else None,
        reported_models=sorted({model for a in answers for model in a.reported_models}),
        worst=worst_answers(answers),
    )


def _skill_value(grades: Mapping[str, SkillGrade], answers: Answers) -> SkillValue:
    """Each position counts once: weights describe ordinary play, and a skill is no part of that."""
    if not grades:
        return SkillValue(value=None, interval=None, opportunities=0)
    sources = by_source((answers[at].source, grade.passed, 1) for at, grade in grades.items())
    value = pooled(sources).total / len(grades)
    return SkillValue(value=value, interval=share_interval(sources), opportunities=len(grades))


def _differences(names: Sequence[str], players: Mapping[str, Answers]) -> list[Difference]:
    found = []
    for first, second in combinations(names, 2):
        others = players[second]
        both = [answer for at, answer in players[first].items() if at in others]
        gaps = ((a.source, a.loss - others[a.position].loss, a.weight) for a in both)
        if sources := by_source(gaps):
            found.append(((first, second), len(both), estimate(sources, unseen_loss(both))))
    corrected = holm([gap.p_value for _, _, gap in found])
    differences = []
    for (pair, count, gap), p_value in zip(found, corrected, strict=True):
        differences.append(
            Difference(
                players=pair,
                positions=count,
                difference=gap.mean,
                interval=gap.interval,
                p_value=gap.p_value,
                holm_p_value=p_value,
                better=pair[gap.mean > 0] if rounded(p_value) < SIGNIFICANCE else None,
            )
        )
    return differences
