"""One score over the positions of several games, in which every game weighs the same."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from gin_eval.results.gate import GateResult
from gin_eval.results.overall import CountedSet, Overall, OverallRow
from gin_eval.results.positions import Answer, PlayerPair, PositionsResult
from gin_eval.results.usage import total_usage
from gin_eval.results.work import Observation, observe_answers
from gin_eval.stats.claims import Lead, lead_of, rank_of, weaker_players
from gin_eval.stats.comparison import compare, corrected, mean_difference
from gin_eval.stats.measures import SCORE, Estimate, mean_estimate

ByGame = Mapping[str, Sequence[Observation]]
"""One player's answers."""


def overall_score(
    results: Sequence[PositionsResult], answers: Iterable[Answer], gates: Sequence[GateResult]
) -> Overall | None:
    """None unless some player answered every one of two or more games."""
    sets = _one_set_a_game([each for each in results if not _is_a_gates(each, gates)])
    if len(sets) < 2:
        return None
    observed = _observed(sets, answers)
    scores: dict[str, dict[str, Estimate]] = {}
    for name, by_game in observed.items():
        own = {}
        for each in sets:
            estimate = SCORE.estimate(by_game.get(each.game, ()))
            if estimate:
                own[each.game] = estimate
        if len(own) == len(sets):
            scores[name] = own
    if not scores:
        return None
    means = {name: mean_estimate(list(own.values())) for name, own in scores.items()}
    names = sorted(means, key=lambda name: (-round(means[name].mean, 9), name))
    pairs = _pairs(names, observed)
    better_than = weaker_players(names, pairs)
    rows = []
    for name in names:
        everything: list[Observation] = []
        for own_answers in observed[name].values():
            everything += own_answers
        usage = total_usage(each.usage for each in everything)
        rows.append(
            OverallRow(
                name=name,
                type=everything[0].type,
                fake=usage.fake,
                rank=rank_of(name, better_than, len(names)),
                better_than=better_than[name],
                score=means[name].mean,
                interval=means[name].interval,
                games={game: estimate.mean for game, estimate in scores[name].items()},
                answered=len(everything),
                given_up=sum(each.given_up for each in everything),
                cost_usd=usage.cost_usd,
            )
        )
    return Overall(
        games=[each.game for each in sets],
        sets=[CountedSet(**dict(each)) for each in sets],
        rows=sorted(rows, key=lambda row: row.rank[0]),
        differences=pairs,
        left_out=sorted(observed.keys() - scores.keys()),
    )


def lead_overall(overall: Overall) -> Lead:
    is_level = bool(overall.differences) and overall.differences[0].difference == 0
    return lead_of(overall.rows, is_level=is_level, has_too_few=overall.rows[0].interval is None)


def _is_a_gates(result: PositionsResult, gates: Sequence[GateResult]) -> bool:
    """Such a set ended when its result was clear, which flatters a lead."""
    for gate in gates:
        for row in result.rows:
            is_a_side = gate.game == result.game and row.name in (gate.candidate, gate.baseline)
            if is_a_side and row.answered == gate.positions_used:
                return True
    return False


def _one_set_a_game(results: Sequence[PositionsResult]) -> list[PositionsResult]:
    """That with the most players, and then positions."""
    chosen: dict[str, PositionsResult] = {}
    for result in sorted(results, key=lambda each: (-len(each.rows), -each.count)):
        chosen.setdefault(result.game, result)
    return [chosen[game] for game in sorted(chosen)]


def _observed(sets: Sequence[PositionsResult], answers: Iterable[Answer]) -> dict[str, ByGame]:
    by_game = {each.game: (each.conditions, each.seed) for each in sets}
    counted = {}
    for answer in answers:
        if not answer.reference and by_game.get(answer.game) == (answer.conditions, answer.seed):
            counted[answer.player, answer.game, answer.index] = answer
    observed: dict[str, dict[str, list[Observation]]] = defaultdict(dict)
    for each in observe_answers(counted[key] for key in sorted(counted)):
        observed[each.player].setdefault(each.game, []).append(each)
    return dict(observed)


def _pairs(names: Sequence[str], observed: Mapping[str, ByGame]) -> list[PlayerPair]:
    found = {}
    for first, second in combinations(names, 2):
        by_game = []
        for game, own in observed[first].items():
            difference = compare(SCORE, observed[second][game], own)
            if difference:
                by_game.append(difference)
        if len(by_game) == len(observed[first]):
            found[first, second] = mean_difference(by_game)
    pairs = []
    for players, difference in zip(found, corrected(list(found.values())), strict=True):
        better = {"better": players[0], "worse": players[1], None: None}[difference.verdict]
        count = len(difference.pairs)
        pairs.append(
            PlayerPair(players=players, positions=count, better=better, **difference.figures())
        )
    return pairs
