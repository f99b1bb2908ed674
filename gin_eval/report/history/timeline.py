"""Each model's figures over its versions, and which changes are more than chance.

`History` is the shape of history.json. docs/reference/running.md explains its keys and the method.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from gin_eval.cassettes.store import DEFAULT_RUN, CassetteStore
from gin_eval.common.errors import GinEvalError
from gin_eval.common.naming import digest
from gin_eval.games.registry import game_type
from gin_eval.jobs.notes import Notes
from gin_eval.jobs.stored import (
    Key,
    Stored,
    Version,
    finished,
    key_of,
    play_again,
    replay_all,
    reports_of,
)
from gin_eval.jobs.templates import saved_prompts
from gin_eval.players.prompts import changed_lines
from gin_eval.report.changes import changed_settings
from gin_eval.report.history.series import name_of, series_of
from gin_eval.report.summarise import summarise
from gin_eval.results.models import Design
from gin_eval.results.records import Conditions, Figure, GameRecord
from gin_eval.results.run_summary import RunSummary
from gin_eval.results.usage import total_usage
from gin_eval.results.work import Observation, observe_seat
from gin_eval.stats.comparison import Difference, compare, compare_unpaired, corrected
from gin_eval.stats.measures import FAILED_REPLIES, LOSS, SHARE, Estimate

FORMAT_VERSION = 1
UNPUBLISHED_SETTINGS = "settings that are not published"
"""Stands for them among the `changed_settings` of a published history."""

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

    measure: str
    difference: Figure
    interval: tuple[Figure, Figure] | None
    paired: bool
    p_value: Figure
    holm_p_value: Figure
    verdict: Literal["worse", "better"] | None = None
    """None unless it is more than chance."""


class HistoryPoint(BaseModel):
    """One version of a model."""

    label: str
    id: str = ""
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
    changed_prompts: list[str] = []
    """Lines such as `system + Be brief.`"""
    reported_model_changed: bool = False
    changes: list[Change] = []
    flagged: bool = False
    """It is worse than the point before, by more than chance."""


Compared = list[tuple[HistoryPoint, Difference]]
"""Each test of a point against the one before."""


class ModelHistory(BaseModel, frozen=True):
    name: str
    id: str
    game: str
    title: str
    conditions: Conditions
    anchor: str
    """The bot at 1500."""
    points: list[HistoryPoint]


class History(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    models: list[ModelHistory]
    skipped: dict[str, int]
    """How many recordings were left out, by the reason."""


def read_history(cassettes: Path, reports: Path) -> History:
    """From every run's cassettes. The reports matter only until they have been migrated."""
    versions: list[Version] = []
    folders: list[Path] = []
    ratings: dict[Key, Estimate] = {}
    names: dict[Key, str | None] = {}
    skipped = Counter[str]()
    for run in CassetteStore(cassettes, DEFAULT_RUN).runs():
        store = CassetteStore(cassettes, run)
        notes = Notes(store, reports_of(reports, run))
        if notes.damaged:  # Without it, an interval could be too narrow.
            raise GinEvalError(
                f"{notes.damaged[0]} is damaged. Restore it, or delete it and replay the evals."
            )
        stored = replay_all(store, finished(store), notes.template_folders)
        skipped += stored.skipped
        between_bots = play_again(store, notes.bot_games(), notes.template_folders)
        ratings |= _ratings(stored, between_bots, notes.designs())
        folders += notes.template_folders
        for version in stored.versions():
            versions.append(version)
            names[version.key] = notes.name_of(version.key.id, version.settings)
    models, compared = [], []
    for found in series_of(versions, names):
        latest = found[-1].key
        kind = game_type(latest.game)
        points, its_tests = points_of(found, ratings)
        compared += its_tests
        for (old, new), point in zip(pairwise(found), points[1:], strict=True):
            point.changed_prompts = _prompt_edits(old, new, folders)
        models.append(
            ModelHistory(
                name=name_of(found, names),
                id=latest.id,
                game=latest.game,
                title=kind.title,
                conditions=found[0].conditions,
                anchor=kind.reference_bot,
                points=points,
            )
        )
    judge_changes(compared)
    models.sort(key=lambda m: (not any(point.flagged for point in m.points), -len(m.points)))
    return History(models=models, skipped=dict(sorted(skipped.items())))


def points_of(
    versions: Sequence[Version], ratings: dict[Key, Estimate]
) -> tuple[list[HistoryPoint], Compared]:
    """Of one model, in order. The points have no changes before `judge_changes`."""
    points, compared = [], []
    for version, label in zip(versions, _labels(versions), strict=True):
        points.append(_point(version, label, ratings.get(version.key)))
    for (old, before), (new, after) in pairwise(zip(versions, points, strict=True)):
        after.changed_settings = list(changed_settings(old.settings, new.settings))
        reported = before.reported_models, after.reported_models
        after.reported_model_changed = all(reported) and reported[0] != reported[1]
        compared += [(after, difference) for difference in _differences(old, new, ratings)]
    return points, compared


def judge_changes(compared: Compared) -> None:
    differences = corrected([difference for _, difference in compared])
    for (point, _), difference in zip(compared, differences, strict=True):
        point.changes.append(
            Change(
                **difference.figures(),
                measure=difference.measure,
                paired=bool(difference.pairs),
                verdict=difference.verdict,
            )
        )
        point.flagged |= difference.verdict == "worse"


def _ratings(
    stored: Stored, between_bots: Sequence[GameRecord], designs: Sequence[Design]
) -> dict[Key, Estimate]:
    """As on a leaderboard on which every version is a player of its own."""
    keys: dict[str, Key] = {}
    renamed, anchors = [], set()
    for game in [*stored.work.records, *between_bots]:
        new = {}
        for side, (name, seat) in enumerate(zip(game.players, game.seats, strict=True)):
            key = key_of(stored.run, observe_seat(game, side))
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
                ratings[keys[row.name]] = Estimate(row.anchored_rating, row.anchored_interval)
    return ratings


def _prompt_edits(old: Version, new: Version, folders: Sequence[Path]) -> list[str]:
    """Both were replayed, so their templates are kept. An ensemble's are those of its members."""
    lines: list[str] = []
    before, after = (each.settings.get("members") or [each.settings] for each in (old, new))
    for pair in zip(before, after, strict=False):
        # Bots have no prompts, and another package's player may mean something else by the key.
        if all(isinstance(each, dict) and each.keys() & {"llm_config", "agent"} for each in pair):
            label = new.conditions.prompts
            was, now = (saved_prompts(folders, new.key.game, label, each).texts for each in pair)
            lines += [line for line in changed_lines(was, now) if line not in lines]
    return lines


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


def _point(version: Version, label: str, rating: Estimate | None) -> HistoryPoint:
    own = version.observations
    usage, units = total_usage(each.usage for each in own), Counter(each.unit for each in own)
    decisions = sum(each.decisions for each in own)
    is_priced = usage.cost_usd is not None and decisions
    return HistoryPoint(
        label=label,
        id=version.key.id,
        run=version.key.run,
        revision=version.revision,
        settings=version.settings,
        reported_models=usage.reported_models,
        fake=usage.fake,
        first_recorded=version.times[0],
        last_recorded=version.times[-1],
        games=units["game"],
        positions=units["position"],
        rating=_value(rating),
        loss=_value(LOSS.estimate(own)),
        failed_replies=_value(FAILED_REPLIES.estimate(own)),
        cost_per_decision_usd=(usage.cost_usd or 0) / decisions if is_priced else None,
        mean_latency_ms=usage.mean_latency_ms,
    )


def _value(estimate: Estimate | None) -> Value | None:
    return Value(value=estimate.mean, interval=estimate.interval) if estimate else None


def _differences(old: Version, new: Version, ratings: dict[Key, Estimate]) -> list[Difference]:
    """Paired where the two have enough in common, and otherwise from their own intervals."""
    was, now = _comparable(old), _comparable(new)
    unpaired = {
        SHARE: compare_unpaired("rating", True, ratings.get(old.key), ratings.get(new.key)),
        LOSS: compare_unpaired(LOSS.key, False, LOSS.estimate(was), LOSS.estimate(now)),
    }
    found: list[Difference | None] = []
    paired = []
    for measure in unpaired:
        difference = compare(measure, was, now)
        fewer = min(sum(map(measure.applies_to, side)) for side in (was, now))
        # No result has a say in this, so the choice of a test buys no second chance.
        if difference and 2 * (len(difference.pairs) + difference.repeats) >= fewer:
            found.append(difference)
            paired += [before for before, _ in difference.pairs]
        else:
            found.append(unpaired[measure])
    # Where no reply failed there is nothing to test, and a test would only weaken the others.
    if any(each.usage.failures for each in was + now):
        shares = FAILED_REPLIES.estimate(was), FAILED_REPLIES.estimate(now)
        failed = compare(FAILED_REPLIES, paired, now)
        found.append(failed or compare_unpaired(FAILED_REPLIES.key, False, *shares))
    return [difference for difference in found if difference]


def _comparable(version: Version) -> list[Observation]:
    """An opponent pairs only with the same settings. A model in another run may have moved."""
    observations = []
    for each in version.observations:
        if each.opponent:
            rival = each.opponent.seat
            run = "" if rival.is_bot else version.key.run
            each = replace(each, key=(*each.key, digest(rival.settings), run))
        observations.append(each)
    return observations
