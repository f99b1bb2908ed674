"""Each player's score at each value of a swept setting, and the tests between swept prompts."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

from gin_eval.common.phrases import counted, labelled
from gin_eval.report.wording import change_text
from gin_eval.results.sweeps import SweepCell, SweepLine, SweepPoint, SweepResult, SweepTest
from gin_eval.results.work import Observation
from gin_eval.stats.comparison import Difference, compare, corrected
from gin_eval.stats.intervals import score_interval
from gin_eval.stats.measures import SHARE, STRENGTH

Line = list[tuple[SweepCell, list[Observation]]]
"""One player's work at each value."""


def summarise_sweep(
    setting: str, cells: Sequence[SweepCell], observations: Sequence[Observation]
) -> SweepResult | None:
    """None if it has neither a counted game nor a test."""
    lines: dict[str, Line] = defaultdict(list)
    counted_work = []
    for cell in cells:
        own = [each for each in observations if cell.holds(each)]
        lines[cell.line].append((cell, own))
        counted_work += own
    drawn = []
    for name, line in lines.items():
        points, is_fake = [], False
        for cell, own in line:
            games = [each for each in own if SHARE.applies_to(each)]
            if games:
                points.append(_point(cell, games))
                is_fake |= any(game.usage.fake for game in games)
        if points:
            drawn.append(SweepLine(player=name, fake=is_fake, points=points))
    tests = _tests(list(lines.values())) if setting == "prompts" else []
    if not drawn and not tests:
        return None
    opponents = {each.opponent.name for each in counted_work if each.opponent}
    return SweepResult(
        game=counted_work[0].game,
        title=counted_work[0].conditions.set_up(counted_work[0].game).title,
        opponents=sorted(opponents),
        setting=setting,
        values=list(dict.fromkeys(cell.value for cell in cells)),
        lines=drawn,
        tests=tests,
    )


def _point(cell: SweepCell, games: Sequence[Observation]) -> SweepPoint:
    by_seed = defaultdict(list)
    for game in sorted(games, key=lambda game: game.key):
        by_seed[game.seed].append(game)
    # Seeds that went exactly alike, as at temperature 0, count once.
    by_course = {}
    for pair in by_seed.values():
        course = tuple(game.course or game.key for game in pair)
        by_course[course] = fmean(SHARE.value(game) for game in pair)
    scores = list(by_course.values())
    return SweepPoint(
        value=cell.value, seeds=len(scores), score=fmean(scores), interval=score_interval(scores)
    )


def _tests(lines: Sequence[Line]) -> list[SweepTest]:
    cells, differences = [], []
    for line in lines:
        for (first, before), (second, after) in combinations(line, 2):
            for measure in STRENGTH:
                difference = compare(measure, before, after)
                if difference and difference.estimate.interval:
                    cells.append((first, second))
                    differences.append(difference)
    tests = []
    for (first, second), difference in zip(cells, corrected(differences), strict=True):
        tests.append(_test(first, second, difference))
    return tests


def _test(first: SweepCell, second: SweepCell, difference: Difference) -> SweepTest:
    sample = difference.pairs[0][0]
    name = labelled(first.line, any(old.usage.fake for old, _ in difference.pairs))
    evidence = f"{sample.unit}s"
    # Games on one seed are not independent, so those are counted by the seed.
    count, noun = (
        (difference.clusters, "seed") if sample.opponent else (len(difference.pairs), sample.unit)
    )
    better = None
    finding = (
        f"The {evidence} do not show whether {name} does better with {first.value} or with "
        f"{second.value}."
    )
    if difference.verdict:
        better, worse = second.value, first.value
        if difference.verdict == "worse":
            better, worse = worse, better
        finding = f"In {evidence}, {name} does better with {better} than with {worse}."
    change = change_text(difference.measure, difference.estimate.mean, difference.estimate.interval)
    return SweepTest(
        **difference.figures(),
        player=first.line,
        values=(first.value, second.value),
        evidence=evidence,
        count=count,
        better=better,
        summary=f"{finding} With {second.value}: {change}, over {counted(count, noun)}.",
    )
