"""Each player's score at each value of a swept setting, and the tests between swept prompts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import Literal, NamedTuple

from gin_eval.common.phrases import counted, labelled
from gin_eval.games.metrics import Tally
from gin_eval.results.positions import Answer
from gin_eval.results.records import GameRecord, fake_players, rounded
from gin_eval.results.sweeps import SweepCell, SweepLine, SweepPoint, SweepResult, SweepTest
from gin_eval.stats.evidence import holm, weigh
from gin_eval.stats.intervals import SIGNIFICANCE, Interval, score_interval
from gin_eval.stats.positions import loss_change


def summarise_sweep(
    setting: str,
    cells: Sequence[SweepCell],
    records: Iterable[GameRecord],
    answers: Sequence[Answer] = (),
) -> SweepResult | None:
    """None if it has neither a counted game nor a test."""
    by_id = {record.id: record for record in records}
    lines: dict[str, list[SweepPoint]] = defaultdict(list)
    fakes, game = set(), None
    for cell in cells:
        games = [by_id[id] for id in cell.games if id in by_id]
        if not games:
            continue
        lines[cell.line].append(_point(cell, games))
        game = games[0].game
        if cell.player in fake_players(games):
            fakes.add(cell.line)
    tests = _tests(cells, by_id, answers) if setting == "prompts" else []
    if game is None and tests:
        game = next(answer.game for answer in answers if any(_is_of(c, answer) for c in cells))
    if game is None:
        return None
    return SweepResult(
        game=game,
        setting=setting,
        values=list(dict.fromkeys(cell.value for cell in cells)),
        lines=[SweepLine(player=n, fake=n in fakes, points=p) for n, p in lines.items()],
        tests=tests,
    )


def _point(cell: SweepCell, games: Sequence[GameRecord]) -> SweepPoint:
    by_seed = defaultdict(list)
    for game in games:
        by_seed[game.seed].append(game)
    # Seeds that went exactly alike, as at temperature 0, count once.
    by_course = {}
    for pair in by_seed.values():
        course = tuple(game.transcript or game.id for game in pair)
        by_course[course] = fmean(game.share(cell.player) for game in pair)
    scores = list(by_course.values())
    return SweepPoint(
        value=cell.value, seeds=len(scores), score=fmean(scores), interval=score_interval(scores)
    )


class _Gap(NamedTuple):
    """The second cell's figure less the first's."""

    evidence: Literal["games", "positions"]
    units: int
    difference: float
    interval: Interval
    p_value: float
    fake: bool


def _tests(
    cells: Sequence[SweepCell], records: Mapping[str, GameRecord], answers: Sequence[Answer]
) -> list[SweepTest]:
    lines = defaultdict(list)
    for cell in cells:
        games = [records[id] for id in cell.games if id in records]
        own = {answer.position: answer for answer in answers if _is_of(cell, answer)}
        lines[cell.line].append((cell, games, own))
    found = []
    for line in lines.values():
        for (first, games, own), (second, other_games, others) in combinations(line, 2):
            for gap in _in_games(first.player, games, other_games), _in_positions(own, others):
                if gap:
                    found.append((first, second, gap))
    corrected = holm([gap.p_value for _, _, gap in found])
    return [_test(*each, p_value) for each, p_value in zip(found, corrected, strict=True)]


def _is_of(cell: SweepCell, answer: Answer) -> bool:
    is_own = answer.player == cell.player and not answer.reference
    return is_own and answer.seed == cell.positions_seed and answer.conditions == cell.conditions


def _in_games(name: str, first: list[GameRecord], second: list[GameRecord]) -> _Gap | None:
    """Games pair by seed, opponent and seat. Seeds that went exactly alike count once."""
    counterparts = {(game.seed, game.players): game for game in second}
    by_seed = defaultdict(list)
    for game in first:
        if other := counterparts.get((game.seed, game.players)):
            by_seed[game.seed].append((game, other))
    by_course = {}
    for pairs in by_seed.values():
        by_course[tuple(game.transcript or game.id for pair in pairs for game in pair)] = pairs
    if not by_course:
        return None
    # A change is centred on a half, as `weigh` tests against that.
    raw, adjusted = [], []
    for pairs in by_course.values():
        gain = sum(new.share(name) - old.share(name) for old, new in pairs)
        raw.append(Tally((len(pairs) + gain) / 2, len(pairs)))
        gain = sum(new.adjusted_share(name) - old.adjusted_share(name) for old, new in pairs)
        adjusted.append(Tally((len(pairs) + gain) / 2, len(pairs)))
    has_luck = all(game.luck is not None for game in first + second)
    share = weigh(raw, adjusted if has_luck else None).chosen
    change, low, high = (2 * score - 1 for score in (share.score, *share.interval))
    fake = name in fake_players(first + second)
    return _Gap("games", len(raw), change, (low, high), share.p_value, fake)


def _in_positions(first: Mapping[str, Answer], second: Mapping[str, Answer]) -> _Gap | None:
    both, gap = loss_change(first, second)
    if gap is None or gap.interval is None:
        return None
    fake = any(answer.fake for answer in both)
    return _Gap("positions", len(both), gap.mean, gap.interval, gap.p_value, fake)


def _test(first: SweepCell, second: SweepCell, gap: _Gap, corrected: float) -> SweepTest:
    name, (low, high) = labelled(first.line, gap.fake), gap.interval
    if gap.evidence == "games":
        second_leads = gap.difference > 0
        figure = (
            f"its share of games differs by {100 * gap.difference:+z.1f} points (95% interval "
            f"{100 * low:+z.1f} to {100 * high:+z.1f}) over {counted(gap.units, 'seed')}"
        )
    else:
        second_leads = gap.difference < 0
        figure = (
            f"its loss differs by {gap.difference:+z.3f} points a decision (95% interval "
            f"{low:+z.3f} to {high:+z.3f}) over {counted(gap.units, 'position')}"
        )
    better = None
    finding = (
        f"The {gap.evidence} do not show whether {name} does better with {first.value} or with "
        f"{second.value}."
    )
    if rounded(corrected) < SIGNIFICANCE and not low <= 0 <= high:
        better, worse = (second.value, first.value) if second_leads else (first.value, second.value)
        finding = f"In {gap.evidence}, {name} does better with {better} than with {worse}."
    return SweepTest(
        player=first.line,
        values=(first.value, second.value),
        evidence=gap.evidence,
        count=gap.units,
        difference=gap.difference,
        interval=gap.interval,
        p_value=gap.p_value,
        holm_p_value=corrected,
        better=better,
        summary=f"{finding} With {second.value}, {figure}.",
    )
