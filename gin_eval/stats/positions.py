"""From answers to fixed positions to their part of results.json."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from gin_eval.games.positions import Skill
from gin_eval.games.protocol import skills_of
from gin_eval.results.gate import GateResult
from gin_eval.results.positions import (
    Answer,
    PlayerPair,
    PositionsResult,
    PositionsRow,
    SkillDefinition,
    SkillGap,
    SkillValue,
    WorstAnswer,
)
from gin_eval.results.usage import total_usage
from gin_eval.results.work import Observation, date_range, observe_answers, skill_grades
from gin_eval.stats.claims import Lead, lead_of, rank_of, weaker_players
from gin_eval.stats.comparison import Difference, compare, corrected, skill_differences
from gin_eval.stats.intervals import Z
from gin_eval.stats.matchups import errors_to_settle, two_digits
from gin_eval.stats.measures import LOSS, SkillPassed, chance_loss

WORST_ANSWERS_KEPT = 5

Answers = Mapping[str, Answer]
"""One player's answers to one set, by the position's id."""


def summarise_positions(
    answers: Iterable[Answer], gates: Sequence[GateResult] = ()
) -> list[PositionsResult]:
    """One result for each set. Neither the order nor repeats of answers matter."""
    by_set = defaultdict(list)
    for answer in answers:
        by_set[answer.game, answer.conditions.order, answer.seed].append(answer)
    results = []
    for key in sorted(by_set):
        if not all(answer.reference for answer in by_set[key]):
            results.append(_result(by_set[key], gates))
    return results


def lead_in_positions(result: PositionsResult) -> Lead:
    is_level = bool(result.differences) and result.differences[0].difference == 0
    has_too_few = result.rows[0].loss_interval is None
    return lead_of(result.rows, is_level=is_level, has_too_few=has_too_few)


def _result(found: list[Answer], gates: Sequence[GateResult]) -> PositionsResult:
    first = found[0]
    game = first.conditions.set_up(first.game)
    skills = skills_of(game)
    players = _by_player(answer for answer in found if not answer.reference)
    observed = {name: observe_answers(own.values()) for name, own in players.items()}
    everything: list[Observation] = []
    shared = {each.key for each in next(iter(observed.values()))}
    for own in observed.values():
        everything += own
        shared &= {each.key for each in own}
    asked = {each.key: each for each in everything}
    positions = set().union(*players.values())
    by_bots = [answer for answer in found if answer.reference and answer.player_type == "bot"]
    references = _by_player(answer for answer in by_bots if answer.position in positions)

    names = _in_order(observed, all_answered_all=len(shared) == len(asked))
    pairs = _pairs(names, observed, game.margin_points, gates)
    better_than = weaker_players(names, pairs)
    rows = []
    for name in names:
        on_shared = LOSS.estimate([each for each in observed[name] if each.key in shared])
        claims = {
            "rank": rank_of(name, better_than, len(names)),
            "better_than": better_than[name],
            "shared_loss": on_shared and on_shared.mean,
        }
        rows.append(PositionsRow(**dict(_row(players[name], observed[name], skills)) | claims))
    reference_rows = []
    for answers in references.values():
        reference_rows.append(_row(answers, observe_answers(answers.values()), skills))
    first_recorded, last_recorded = date_range(everything)
    return PositionsResult(
        game=first.game,
        title=game.title,
        conditions=first.conditions,
        count=len(asked),
        shared_count=len(shared),
        seed=first.seed,
        first_recorded=first_recorded,
        last_recorded=last_recorded,
        chance_loss=chance_loss(list(asked.values())),
        skills=_definitions(skills, [*players.values(), *references.values()]),
        rows=rows,
        references=reference_rows,
        differences=pairs,
    )


def _by_player(answers: Iterable[Answer]) -> dict[str, dict[str, Answer]]:
    players: dict[str, dict[str, Answer]] = defaultdict(dict)
    for answer in sorted(answers, key=lambda answer: (answer.player, answer.index)):
        kept = players[answer.player].setdefault(answer.position, answer)
        if kept is not answer and kept != answer:
            # Either would do, so long as the order of the lines does not choose.
            players[answer.player][answer.position] = min(kept, answer, key=Answer.model_dump_json)
    return players


def _in_order(
    observed: Mapping[str, Sequence[Observation]], *, all_answered_all: bool
) -> list[str]:
    """By how many others lose less on the positions that both answered, and then by loss."""
    behind = dict.fromkeys(observed, 0)
    if not all_answered_all:
        for one, other in combinations(observed, 2):
            found = compare(LOSS, observed[other], observed[one])
            if found and found.estimate.mean:
                behind[one if found.estimate.mean > 0 else other] += 1
    places = {}
    for name, own in observed.items():
        loss = LOSS.estimate(own)
        places[name] = (loss is None, behind[name], round(loss.mean, 9) if loss else 0, name)
    return sorted(places, key=places.__getitem__)


def _pairs(
    names: Sequence[str],
    observed: Mapping[str, Sequence[Observation]],
    margin: float,
    gates: Sequence[GateResult],
) -> list[PlayerPair]:
    found = {}
    for first, second in combinations(names, 2):
        difference = compare(LOSS, observed[second], observed[first])
        if difference:
            found[first, second] = difference
    pairs, gaps = [], _skill_gaps(list(found), observed)
    for players, difference in zip(found, corrected(list(found.values())), strict=True):
        fields = difference.figures() | {"skills": gaps[players]}
        fields["better"] = {"better": players[0], "worse": players[1], None: None}[
            difference.verdict
        ]
        if fields["better"] is None:
            fields["more_positions"] = _still_needed(difference, margin, len(found))
        sample = difference.pairs[0][0]
        for gate in gates:
            if gate.owns(sample.game, sample.conditions, players, len(difference.pairs)):
                fields |= {"better": gate.better, "more_positions": None, "in_a_gate": True}
                fields["skills"] = _gaps_in_a_gate(gate, players)
        pairs.append(PlayerPair(players=players, positions=len(difference.pairs), **fields))
    return pairs


def _skill_gaps(
    pairs: Sequence[tuple[str, str]], observed: Mapping[str, Sequence[Observation]]
) -> dict[tuple[str, str], list[SkillGap]]:
    """Corrected for every skill of every pair, since they are read together."""
    owners, tests = [], []
    for first, second in pairs:
        for difference in skill_differences(observed[second], observed[first]):
            owners.append((first, second))
            tests.append(difference)
    gaps = defaultdict(list)
    for players, test in zip(owners, corrected(tests), strict=True):
        if test.verdict:
            gaps[players].append(
                SkillGap(
                    key=test.measure,
                    shares=(test.after, test.before),
                    opportunities=len(test.pairs),
                    holm_p_value=test.holm_p_value,
                )
            )
    for found in gaps.values():
        found.sort(key=lambda gap: (gap.holm_p_value, gap.key))
    return gaps


def _gaps_in_a_gate(gate: GateResult, players: tuple[str, str]) -> list[SkillGap]:
    """The gate has made these claims already, and the page must not say two things."""
    gaps = []
    for change in gate.changed_skills:
        shares = {gate.candidate: change.candidate, gate.baseline: change.baseline}
        figures = change.model_dump(exclude={"candidate", "baseline"})
        gaps.append(SkillGap(**figures, shares=(shares[players[0]], shares[players[1]])))
    return gaps


def _still_needed(difference: Difference, margin: float, comparisons: int) -> int | None:
    """Positions that should settle the gap as it stands, or one of the margin if that is wider."""
    gap, interval, *_ = difference.estimate
    if interval is None or not gap or (-margin < interval[0] and interval[1] < margin):
        return None
    count, error = len(difference.pairs), (interval[1] - interval[0]) / (2 * Z)
    needed = count * (errors_to_settle(comparisons) * error / max(abs(gap), margin)) ** 2
    return two_digits(max(math.ceil(needed) - count, count // 2, 1))


def _definitions(skills: Sequence[Skill], players: Sequence[Answers]) -> list[SkillDefinition]:
    chances: dict[str, dict[str, float]] = defaultdict(dict)
    for answers in players:
        for position, answer in answers.items():
            for key, grade in skill_grades(answer, answers).items():
                if grade.chance is not None:
                    chances[key][position] = grade.chance
    definitions = []
    for skill in skills:
        chance = fmean(chances[skill.key].values()) if chances[skill.key] else None
        definitions.append(SkillDefinition(**skill._asdict(), chance=chance))
    return definitions


def _row(answers: Answers, own: Sequence[Observation], skills: Sequence[Skill]) -> PositionsRow:
    loss = LOSS.estimate(own)
    passed = {}
    for skill in skills:
        share = SkillPassed(skill.key).estimate(own)
        passed[skill.key] = SkillValue(
            value=share.mean if share else None,
            interval=share.interval if share else None,
            opportunities=sum(skill.key in each.skills for each in own),
        )
    return PositionsRow(
        **total_usage(answers.values()).for_a_row(),
        name=own[0].player,
        id=own[0].id,
        type=own[0].type,
        answered=len(own),
        loss=loss.mean if loss else None,
        loss_interval=loss.interval if loss else None,
        skills=passed,
        given_up=sum(each.given_up for each in own),
        worst=_worst_answers(answers.values()),
    )


def _worst_answers(answers: Iterable[Answer]) -> list[WorstAnswer]:
    """The answers that lost most, without twins, which would show the same mistake twice."""
    costly = [answer for answer in answers if answer.loss and answer.weight]
    costly.sort(key=lambda answer: (-answer.loss, answer.index))
    worst = []
    for answer in costly[:WORST_ANSWERS_KEPT]:
        worst.append(
            WorstAnswer(
                position=answer.position,
                phase=answer.phase,
                played=answer.words,
                better=answer.best_words,
                loss=answer.loss,
            )
        )
    return worst
