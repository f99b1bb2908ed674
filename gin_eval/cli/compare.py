"""`gin-eval compare`: whether a model changed between two runs or revisions."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument

from gin_eval.cassettes.store import DEFAULT_RUN, CassetteStore
from gin_eval.cli.common import Cassettes, Reports, from_here, say
from gin_eval.common.errors import GinEvalError
from gin_eval.engine.record import saved_prompts
from gin_eval.history.recordings import reports_of, work_of_revision
from gin_eval.players.prompts import PARTS, changed_lines
from gin_eval.report import wording
from gin_eval.results.positions import Answer
from gin_eval.results.records import GameRecord
from gin_eval.results.saved_run import GAMES_FILE, RESULTS_FILE, SavedRun, read_games
from gin_eval.stats import comparison
from gin_eval.stats.comparison import (
    Change,
    Comparison,
    LossChange,
    Part,
    Twin,
    changed_settings,
    settings_of,
)
from gin_eval.stats.evidence import MeasuredShare
from gin_eval.stats.warnings import mixed_readers

Source = Annotated[
    str,
    Argument(help="A run's name, a revision, RUN@REVISION, a folder of reports, or a games.jsonl."),
]

CAUTION = (
    "No evidence of change does not mean unchanged: any change in its interval fits the results."
)
OTHER_MODEL = "Warning: the provider reported a different model in each run."


class Side(NamedTuple):
    games: list[GameRecord]
    answers: list[Answer]
    origin: str
    """Equal if two names stand for the same games."""
    reports: Path
    """The folder that keeps its prompts."""
    models: Set[str] = frozenset()
    """For a revision, the ids of the models that have it."""


def compare(
    a: Source,
    b: Source,
    cassettes: Cassettes = Path("cassettes"),
    reports: Reports = Path("reports"),
) -> None:
    """Set two runs or revisions side by side, and say if each model changed."""
    old, new = (_saved(name, reports) or _revision(name, cassettes, reports) for name in (a, b))
    if old.origin == new.origin:
        raise GinEvalError(f"{a} and {b} are both {old.origin}. Name two different ones.")
    # A model that has neither revision is in these games only as an opponent.
    models = old.models & new.models or old.models | new.models
    found = comparison.compare(old.games, new.games, models, (old.answers, new.answers))
    if not found.changes and not found.in_positions:
        raise GinEvalError(
            f"No game in {old.origin} pairs with one in {new.origin}, nor does a position. They "
            "pair when the game, rules, history level, seed and players' ids are equal: run the "
            "same eval file for each. `gin-eval history` also compares results that do not pair."
        )
    for line in comparison_lines(found, (a, b), (old.reports, new.reports)):
        say(line)


def _saved(name: str, reports: Path) -> Side | None:
    for path in (reports_of(reports, name) / GAMES_FILE, Path(name) / GAMES_FILE, Path(name)):
        if path.is_file():
            answers = SavedRun(path.parent).answers() if path.name == GAMES_FILE else []
            return Side(read_games(path), answers, str(from_here(path.resolve())), path.parent)
    return None


def _revision(name: str, cassettes: Path, reports: Path) -> Side:
    """From the cassettes, since a later revision overwrites the report."""
    run, at, revision = name.partition("@")
    if not at or run not in CassetteStore(cassettes, DEFAULT_RUN).runs():
        run, revision = DEFAULT_RUN, name
    store, folder = CassetteStore(cassettes, run), reports_of(reports, run)
    stored, models = work_of_revision(store, revision or None, folder)
    for reason, count in stored.skipped.items():
        say(f"Left out of {name}: {wording.counted(count, 'recording')} {reason}.")
    if not stored.games and not stored.answers:
        raise GinEvalError(
            f"No report for {name}: there is no {reports_of(reports, name) / GAMES_FILE}, nor a "
            f"file or a folder of that name, nor a recording of such a revision in {store.folder}. "
            "To write a recorded run's report: pytest evals --gin-offline --gin-run NAME. "
            "`gin-eval history` shows the revisions."
        )
    return Side(stored.games, stored.answers, f"{run}@{revision}", folder, models)


def comparison_lines(
    found: Comparison, runs: tuple[str, str], folders: tuple[Path, Path] = (Path(), Path())
) -> Iterator[str]:
    """`folders` are those of the two runs' reports, which keep the prompts."""
    paired = ["games paired by seed, seat and opponent"] if found.changes else []
    paired += ["answers paired by position"] if found.in_positions else []
    yield f"From {runs[0]} to {runs[1]}, with {', and '.join(paired)}."
    if any(found.unpaired):
        first, second = (wording.counted(count, "game") for count in found.unpaired)
        yield f"Left out, with no counterpart: {first} of {runs[0]} and {second} of {runs[1]}."
    names = _prompt_names(folders[1])
    tested = list(zip(found.changes, found.holm_p_values, strict=True))
    for change, p_value in tested:
        yield ""
        yield _finding(change, p_value, runs[1], names)
        yield from (f"  {line}" for line in _details(change, p_value, runs))
        yield from (f"  {line}" for line in _changed_prompts(change.twins[0], runs, folders))
    for loss, p_value in found.in_positions:
        yield ""
        yield from _in_positions(loss, p_value, runs, names)
        yield from (f"  {line}" for line in _changed_prompts(loss.twins[0], runs, folders))
    shown = [change.evidence.shows_a_gap(p_value) for change, p_value in tested]
    shown += [loss.shows_a_gap(p_value) for loss, p_value in found.in_positions]
    if not all(shown):
        yield from ("", CAUTION)


def _prompt_names(folder: Path) -> dict[str, str]:
    """By label. A games.jsonl may come without its results.json."""
    with suppress(OSError, ValueError):
        return dict(json.loads((folder / RESULTS_FILE).read_bytes()).get("prompt_names", {}))
    return {}


def _finding(change: Change, p_value: float, later: str, prompt_names: Mapping[str, str]) -> str:
    latest = change.twins[0][1]
    name = wording.labelled(latest.name, any(p.seat.fake for twin in change.twins for p in twin))
    finding = "no evidence of change"
    if change.evidence.shows_a_gap(p_value):
        direction = "better" if change.evidence.chosen.score > 0.5 else "worse"
        finding = f"changed, and did {direction} in {later}"
    return f"{name} ({latest.game.game}, {_setting(latest.game, prompt_names)}): {finding}."


def _setting(of: GameRecord | Answer, prompt_names: Mapping[str, str]) -> str:
    conditions = of.conditions
    if conditions.prompts.startswith("custom-"):
        called = prompt_names.get(conditions.prompts, "your own")
        conditions = conditions.model_copy(update={"prompts": called})
    return wording.differences(conditions)


def _in_positions(
    change: LossChange, p_value: float, runs: tuple[str, str], prompt_names: Mapping[str, str]
) -> Iterator[str]:
    latest, (low, high) = change.twins[0][1], change.interval
    name = wording.labelled(latest.player, any(a.fake for twin in change.twins for a in twin))
    finding = "no evidence of change"
    if change.shows_a_gap(p_value):
        finding = f"changed, and did {'better' if change.difference < 0 else 'worse'} in {runs[1]}"
    yield f"{name} ({latest.game} positions, {_setting(latest, prompt_names)}): {finding}."
    yield (
        f"  Change in loss: {change.difference:+z.3f} points a decision "
        f"(95% interval {low:+z.3f} to {high:+z.3f})"
    )
    count = wording.counted(len(change.twins), "position")
    yield f"  Corrected p {wording.p_value(p_value)}, from the {count} that both runs answered"
    yield from (f"  {line}" for line in _changed_settings(change.twins[:1]))
    models = []
    for answers in zip(*change.twins, strict=True):
        models.append({model for answer in answers for model in answer.reported_models})
    if models[0] != models[1]:
        yield f"  {OTHER_MODEL}"
    for warning in mixed_readers(chain.from_iterable(change.twins)):
        yield f"  Warning: {warning}"


def _changed_settings(twins: Sequence[Twin] | Sequence[tuple[Answer, Answer]]) -> Iterator[str]:
    for key, before, after in changed_settings(twins):
        if key.removeprefix("prompts.") not in PARTS:
            yield f"Setting changed: {key}, from {before} to {after}"


def _details(change: Change, p_value: float, runs: tuple[str, str]) -> Iterator[str]:
    evidence, twins = change.evidence, change.twins
    sides = list(zip(*twins, strict=True))
    for label, parts in zip(runs, sides, strict=True):
        yield f"{label}: {_side(parts)}"
    yield f"Change in share: {_difference(evidence.raw)}"
    if evidence.adjusted:
        yield f"With luck taken out: {_difference(evidence.adjusted)}"
    yield (
        f"Corrected p {wording.p_value(p_value)}, from {evidence.basis} scores of "
        f"{wording.counted(len(twins), 'game')} a run on "
        f"{wording.counted(len(evidence.raw.seeds), 'seed')}"
    )
    yield from _changed_settings(twins)
    if _models(sides[0]) != _models(sides[1]):
        yield OTHER_MODEL
    for warning in mixed_readers(part.seat for part in chain.from_iterable(twins)):
        yield f"Warning: {warning}"
    rivals = []
    for old, new in twins:
        # Only a bot with the same settings is sure to have played the same way in both runs.
        if not new.opponent.seat.is_bot or changed_settings([(old.opponent, new.opponent)]):
            rivals.append(new.opponent.name)
    if rivals:
        yield f"A change in an opponent would look the same: {_listed(rivals)}."
    if change.repeats:
        yield f"Left out as exact repeats: {wording.counted(change.repeats, 'game')} a run."
    if all(old.game.replies and old.game.replies == new.game.replies for old, new in twins):
        yield "Both runs hold the same replies."


def _changed_prompts(
    twin: Twin | tuple[Answer, Answer], runs: tuple[str, str], folders: tuple[Path, Path]
) -> Iterator[str]:
    sides = [(each.game if isinstance(each, Part) else each, settings_of(each)) for each in twin]
    old, new = ((game.conditions.prompts, settings.get("prompts")) for game, settings in sides)
    if old == new or "bot" in sides[0][1]:
        return
    texts = []
    for (game, settings), folder in zip(sides, folders, strict=True):
        try:
            texts.append(saved_prompts(folder, game.game, game.conditions.prompts, settings).texts)
        except GinEvalError:
            yield f"The prompt changed, but {folder / 'prompts'} lacks the text to show how."
            return
    if lines := changed_lines(*texts):
        yield f"The prompt changed, from {runs[0]} (-) to {runs[1]} (+):"
        yield from (f"  {line}" for line in lines)


def _side(parts: Sequence[Part]) -> str:
    facts = [f"share {wording.percent(sum(part.share() for part in parts) / len(parts))}"]
    if dates := sorted(p.game.played_at.partition("T")[0] for p in parts if p.game.played_at):
        facts.append(f"recorded {' to '.join(dict.fromkeys([dates[0], dates[-1]]))}")
    if models := _models(parts):
        facts.append(f"reported as {models}")
    return "; ".join(facts)


def _models(parts: Sequence[Part]) -> str:
    return _listed(model for part in parts for model in part.seat.reported_models)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(set(names)))


def _difference(found: MeasuredShare) -> str:
    change, low, high = (200 * score - 100 for score in (found.score, *found.interval))
    return f"{change:+z.1f} points (95% interval {low:+z.1f} to {high:+z.1f})"
