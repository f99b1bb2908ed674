"""Each model's figures over its versions, and which changes are more than chance.

`History` is the shape of history.json. docs/leaderboard.md explains its keys and the method.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel
from scipy.special import ndtr

from gin_eval.cassettes.store import DEFAULT_RUN, CassetteStore
from gin_eval.common.errors import GinEvalError
from gin_eval.common.naming import digest
from gin_eval.games.metrics import Tally
from gin_eval.games.registry import game_type, installed_games
from gin_eval.history.recordings import (
    Key,
    Stored,
    Version,
    finished,
    key_of,
    replay_all,
    reports_of,
)
from gin_eval.results.models import Design
from gin_eval.results.positions import Answer
from gin_eval.results.records import Conditions, Figure, GameRecord, SeatRecord, total_cost
from gin_eval.results.run_summary import RunSummary
from gin_eval.results.saved_run import SavedRun
from gin_eval.stats.comparison import Part, change_of, flat_settings
from gin_eval.stats.evidence import holm
from gin_eval.stats.intervals import SIGNIFICANCE, Z, measured
from gin_eval.stats.positions import by_source, estimate, unseen_loss
from gin_eval.stats.results import summarise

FORMAT_VERSION = 1

Measure = Literal["share", "rating", "loss", "failed_replies"]

_NO_RUN = RunSummary(
    **dict.fromkeys(("started_at", "host", "command", "whole_command", "replay_command"), ""),
    seconds=0,
    versions={},
    cases_in_study=0,
    cases_counted=0,
)


class Value(BaseModel, frozen=True):
    value: Figure
    interval: tuple[Figure, Figure] | None = None


class Change(BaseModel, frozen=True):
    """One measure, less what it was at the point before."""

    measure: Measure
    difference: Figure
    interval: tuple[Figure, Figure] | None
    paired: bool
    p_value: Figure
    holm_p_value: Figure = 1.0
    verdict: Literal["worse", "better"] | None = None
    """None unless it is more than chance."""


class Point(BaseModel):
    """One version of a model."""

    label: str
    run: str
    revision: str | None
    settings: dict[str, Any]
    reported_models: list[str]
    fake: bool
    first_recorded: str
    last_recorded: str
    games: int
    positions: int
    rating: Value | None
    """None if no games connect it with the game's reference bot."""
    loss: Value | None
    failed_replies: Value | None
    cost_per_decision_usd: Figure | None
    mean_latency_ms: Figure | None
    changed_settings: list[str] = []
    reported_model_changed: bool = False
    changes: list[Change] = []
    flagged: bool = False
    """It is worse than the point before, by more than chance."""


class ModelHistory(BaseModel, frozen=True):
    name: str
    id: str
    game: str
    title: str
    conditions: Conditions
    anchor: str
    """The bot at 1500."""
    points: list[Point]


class History(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    models: list[ModelHistory]
    skipped: dict[str, int]
    """How many recordings were left out, by the reason."""


def read_history(cassettes: Path, reports: Path) -> History:
    """From every run's cassettes. A run's report adds only names, and games between bots."""
    versions: dict[tuple[str, ...], list[Version]] = defaultdict(list)
    ratings: dict[Key, Value] = {}
    names: dict[str, str] = {}
    skipped = Counter[str]()
    for run in CassetteStore(cassettes, DEFAULT_RUN).runs():
        store, saved = CassetteStore(cassettes, run), SavedRun(reports_of(reports, run))
        stored = replay_all(store, finished(store), saved.folder)
        skipped += stored.skipped
        between_bots, designs = [], []
        with suppress(GinEvalError):
            for game in saved.games():
                names |= {
                    seat.id: name for seat, name in zip(game.seats, game.players, strict=True)
                }
                if game.game in installed_games() and all(seat.is_bot for seat in game.seats):
                    between_bots.append(game)
            # An adaptive schedule's intervals are wider. The anchor must not follow a file's.
            designs = [board.design._replace(anchor=None) for board in saved.results().leaderboards]
        ratings |= _ratings(stored, between_bots, designs)
        for version in stored.versions():
            versions[version.key[:3]].append(version)
    models = []
    for (game_name, _, id), found in sorted(versions.items()):
        found.sort(key=lambda version: version.order)
        kind = game_type(game_name)
        models.append(
            ModelHistory(
                name=names.get(id, id),
                id=id,
                game=game_name,
                title=kind.title,
                conditions=found[0].conditions,
                anchor=kind.reference_bot,
                points=points_of(found, ratings),
            )
        )
    judge_changes([point for model in models for point in model.points])
    models.sort(key=lambda m: (not any(point.flagged for point in m.points), -len(m.points)))
    return History(models=models, skipped=dict(sorted(skipped.items())))


def points_of(versions: Sequence[Version], ratings: dict[Key, Value]) -> list[Point]:
    """Of one model, in order. Their changes have no verdict before `judge_changes`."""
    labelled = zip(versions, _labels(versions), strict=True)
    points = [_point(version, label, ratings.get(version.key)) for version, label in labelled]
    for (old, before), (new, after) in pairwise(zip(versions, points, strict=True)):
        was, now = flat_settings(old.settings), flat_settings(new.settings)
        after.changed_settings = sorted(key for key in was | now if was.get(key) != now.get(key))
        reported = before.reported_models, after.reported_models
        after.reported_model_changed = all(reported) and reported[0] != reported[1]
        after.changes = list(_changes(old, new, before, after))
    return points


def judge_changes(points: Sequence[Point]) -> None:
    """Every test is one more chance of a false alarm, so all are corrected together."""
    corrected = iter(holm([change.p_value for point in points for change in point.changes]))
    for point in points:
        judged = []
        for change in point.changes:
            fields = dict(change) | {"holm_p_value": next(corrected)}
            low, high = change.interval or (0, 0)
            if fields["holm_p_value"] < SIGNIFICANCE and not low <= 0 <= high:
                more_is_better = change.measure in ("share", "rating")
                fields["verdict"] = "better" if (low > 0) == more_is_better else "worse"
            judged.append(Change(**fields))
        point.changes = judged
        point.flagged = any(change.verdict == "worse" for change in judged)


def _ratings(
    stored: Stored, between_bots: Sequence[GameRecord], designs: Sequence[Design]
) -> dict[Key, Value]:
    """As on a leaderboard on which every version is a player of its own."""
    keys: dict[str, Key] = {}
    renamed, anchors = [], set()
    for game in [*stored.games, *between_bots]:
        new = {}
        for name, seat in zip(game.players, game.seats, strict=True):
            key = key_of(stored.run, game, seat.id, seat.settings)
            new[name] = digest(key)
            keys[new[name]] = key
            if seat.is_bot and seat.settings == {"bot": game_type(game.game).reference_bot}:
                anchors.add(new[name])
        fields = {"players": tuple(new.values()), "winner": game.winner and new[game.winner]}
        renamed.append(game.model_copy(update=fields))
    ratings = {}
    for board in summarise(renamed, _NO_RUN, designs).leaderboards:
        for row in board.rows:
            if board.anchor in anchors and row.anchored_rating is not None:
                rating = Value(value=row.anchored_rating, interval=row.anchored_interval)
                ratings[keys[row.name]] = rating
    return ratings


def _labels(versions: Sequence[Version]) -> list[str]:
    """By revision, with the run if there are several, and numbered where that is not enough."""
    several_runs = len({version.key.run for version in versions}) > 1
    labels, seen = [], Counter[str]()
    for version in versions:
        label = version.revision or version.key.run
        if version.revision and several_runs:
            label = f"{version.key.run}@{version.revision}"
        seen[label] += 1
        labels.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return labels


def _point(version: Version, label: str, rating: Value | None) -> Point:
    work, answers = version.work, list(version.answers.values())
    calls = sum(each.calls for each in work)
    decisions = sum(part.seat.decisions for part in version.parts) + len(answers)
    cost = total_cost(each.cost_usd for each in work)
    loss = None
    if sources := by_source((_source(a), a.loss, a.weight) for a in answers):
        mean, interval, _ = estimate(sources, unseen_loss(answers))
        loss = Value(value=mean, interval=interval and (max(0.0, interval[0]), interval[1]))
    rates = [(str(p.game.seed), _failed(p.seat), p.seat.calls) for p in version.parts]
    rates += [(_source(a), _failed(a), a.calls) for a in answers]
    failed = measured(by_source(rates), "share")
    return Point(
        label=label,
        run=version.key.run,
        revision=version.revision,
        settings=version.settings,
        reported_models=sorted({model for each in work for model in each.reported_models}),
        fake=any(each.fake for each in work),
        first_recorded=version.times[0],
        last_recorded=version.times[-1],
        games=len(version.parts),
        positions=len(answers),
        rating=rating,
        loss=loss,
        failed_replies=Value(value=failed.value or 0, interval=failed.interval) if calls else None,
        cost_per_decision_usd=cost / decisions if cost is not None and decisions else None,
        mean_latency_ms=sum(each.latency_ms for each in work) / calls if calls else None,
    )


def _changes(old: Version, new: Version, before: Point, after: Point) -> Iterator[Change]:
    """Paired where the two have enough in common, and otherwise from their own intervals."""
    was, now = _comparable_parts(old), _comparable_parts(new)
    twins = [(was[key], now[key]) for key in sorted(was.keys() & now.keys())]
    shared = sorted(old.answers.keys() & new.answers.keys())
    answers = [(old.answers[position], new.answers[position]) for position in shared]
    failures = []
    if _worth_pairing(len(twins), len(was), len(now)):
        games = change_of(twins)
        share = games.evidence.chosen
        low, high = share.interval
        yield Change(
            measure="share",
            difference=2 * share.score - 1,
            interval=(2 * low - 1, 2 * high - 1),
            paired=True,
            p_value=share.p_value,
        )
        failures += [
            (str(a.game.seed), _failed(b.seat) - _failed(a.seat), 1) for a, b in games.twins
        ]
    else:
        yield from _unpaired("rating", before.rating, after.rating)
    if _worth_pairing(len(answers), len(old.answers), len(new.answers)):
        gaps = by_source((_source(a), b.loss - a.loss, a.weight) for a, b in answers)
        yield from _paired("loss", gaps, unseen_loss([a for a, _ in answers]) or _unseen(answers))
        failures += [(_source(a), _failed(b) - _failed(a), 1) for a, b in answers]
    else:
        yield from _unpaired("loss", before.loss, after.loss)
    # Where no reply failed there is nothing to test, and a test would only weaken the others.
    if not any(each.failures for each in [*old.work, *new.work]):
        return
    if failures:
        yield from _paired("failed_replies", by_source(failures), _unseen(failures), most=1)
    else:
        yield from _unpaired("failed_replies", before.failed_replies, after.failed_replies)


def _comparable_parts(version: Version) -> dict[tuple[Any, ...], Part]:
    """By opponent, seed and seat. A model in another run is another opponent: it may have moved."""
    parts = {}
    for part in version.parts:
        rival = part.opponent.seat
        run = "" if rival.is_bot else version.key.run
        parts[rival.id, digest(rival.settings), run, part.game.seed, part.side] = part
    return parts


def _worth_pairing(shared: int, old: int, new: int) -> bool:
    """No result has a say in this, so the choice of a test buys no second chance."""
    return shared > 0 and 2 * shared >= min(old, new)


def _paired(
    measure: Measure, gaps: Sequence[Tally], least_reach: float, most: float = math.inf
) -> Iterator[Change]:
    if gaps:
        mean, interval, p = estimate(gaps, least_reach)
        interval = interval and (max(interval[0], -most), min(interval[1], most))
        yield Change(measure=measure, difference=mean, interval=interval, paired=True, p_value=p)


def _unpaired(measure: Measure, old: Value | None, new: Value | None) -> Iterator[Change]:
    """Newcombe's interval for a difference, from the two sides that face each other."""
    if not (old and new and old.interval and new.interval):
        return
    gap = new.value - old.value
    down = math.hypot(new.value - new.interval[0], old.interval[1] - old.value)
    up = math.hypot(new.interval[1] - new.value, old.value - old.interval[0])
    reach = down if gap > 0 else up
    p = 2 * float(ndtr(-abs(gap) * Z / reach)) if reach else 1.0
    interval = (gap - down, gap + up)
    yield Change(measure=measure, difference=gap, interval=interval, paired=False, p_value=p)


def _unseen(sample: Sequence[object]) -> float:
    """The share of cases that a sample of this size can easily miss altogether."""
    return 1 - math.pow(SIGNIFICANCE, 1 / len(sample))


def _source(answer: Answer) -> str:
    return f"{answer.seed}/{answer.source}"


def _failed(work: SeatRecord | Answer) -> float:
    return sum(work.failures.values()) / work.calls if work.calls else 0.0
