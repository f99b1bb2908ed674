"""`gin-eval compare`: whether a model changed between two runs."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument

from gin_eval.cassettes.store import DEFAULT_RUN
from gin_eval.cli.common import Reports, say
from gin_eval.common.errors import GinEvalError
from gin_eval.engine.record import saved_prompts
from gin_eval.players.prompts import PARTS, changed_lines
from gin_eval.report import wording
from gin_eval.results.saved_run import GAMES_FILE, RESULTS_FILE, read_games
from gin_eval.stats import comparison
from gin_eval.stats.comparison import Change, Comparison, Part, Twin, changed_settings
from gin_eval.stats.evidence import MeasuredShare

Source = Annotated[str, Argument(help="A run's name, a folder of reports, or a games.jsonl.")]

CAUTION = (
    "No evidence of change does not mean unchanged: any change in its interval fits the games."
)


def compare(a: Source, b: Source, reports: Reports = Path("reports")) -> None:
    """Set two runs side by side, paired by seed, and say whether each model changed."""
    files = _find(a, reports), _find(b, reports)
    if files[0].samefile(files[1]):
        raise GinEvalError(f"{a} and {b} are both {files[0]}. Name two different runs.")
    found = comparison.compare(*map(read_games, files))
    if not found.changes:
        raise GinEvalError(
            f"No game in {files[0]} pairs with one in {files[1]}. Games pair when the game, rules, "
            "history level, seed and both players' ids are equal: run the same eval file "
            "under each name."
        )
    for line in comparison_lines(found, (a, b), (files[0].parent, files[1].parent)):
        say(line)


def _find(source: str, reports: Path) -> Path:
    named = (reports if source == DEFAULT_RUN else reports / source) / GAMES_FILE
    for path in (named, Path(source) / GAMES_FILE, Path(source)):
        if path.is_file():
            return path
    raise GinEvalError(
        f"No report for {source}: there is no {named}, nor a file or a folder of reports of that "
        "name. To write a recorded run's report: pytest evals --gin-offline --gin-run NAME"
    )


def comparison_lines(
    found: Comparison, runs: tuple[str, str], folders: tuple[Path, Path] = (Path(), Path())
) -> Iterator[str]:
    """`folders` are those of the two runs' reports, which keep the prompts."""
    yield f"A is {runs[0]}, and B is {runs[1]}. Games are paired by seed, seat and opponent."
    if any(found.unpaired):
        first, second = (wording.counted(count, "game") for count in found.unpaired)
        yield f"Left out, with no counterpart: {first} of A and {second} of B."
    names = _prompt_names(folders[1])
    tested = list(zip(found.changes, found.holm_p_values, strict=True))
    for change, p_value in tested:
        yield ""
        yield _finding(change, p_value, names)
        yield from (f"  {line}" for line in _details(change, p_value))
        yield from (f"  {line}" for line in _changed_prompts(change.twins[0], folders))
    if not all(change.evidence.shows_a_gap(p_value) for change, p_value in tested):
        yield from ("", CAUTION)


def _prompt_names(folder: Path) -> dict[str, str]:
    """By label. A games.jsonl may come without its results.json."""
    with suppress(OSError, ValueError):
        return dict(json.loads((folder / RESULTS_FILE).read_bytes()).get("prompt_names", {}))
    return {}


def _finding(change: Change, p_value: float, prompt_names: Mapping[str, str]) -> str:
    latest = change.twins[0][1]
    name = wording.labelled(latest.name, any(p.seat.fake for twin in change.twins for p in twin))
    finding = "no evidence of change"
    if change.evidence.shows_a_gap(p_value):
        finding = (
            f"changed, and did {'better' if change.evidence.chosen.score > 0.5 else 'worse'} in B"
        )
    conditions = latest.game.conditions
    if conditions.prompts.startswith("custom-"):
        called = prompt_names.get(conditions.prompts, "your own")
        conditions = conditions.model_copy(update={"prompts": called})
    return f"{name} ({latest.game.game}, {wording.differences(conditions)}): {finding}."


def _details(change: Change, p_value: float) -> Iterator[str]:
    evidence, twins = change.evidence, change.twins
    sides = list(zip(*twins, strict=True))
    for label, parts in zip("AB", sides, strict=True):
        yield f"{label}: {_side(parts)}"
    yield f"Change in share: {_difference(evidence.raw)}"
    if evidence.adjusted:
        yield f"With luck taken out: {_difference(evidence.adjusted)}"
    yield (
        f"Corrected p {wording.p_value(p_value)}, from {evidence.basis} scores of "
        f"{wording.counted(len(twins), 'game')} a run on "
        f"{wording.counted(len(evidence.raw.seeds), 'seed')}"
    )
    for key, before, after in changed_settings(twins):
        if key.removeprefix("prompts.") not in PARTS:
            yield f"Setting changed: {key}, from {before} to {after}"
    if _models(sides[0]) != _models(sides[1]):
        yield "Warning: the provider reported a different model in each run."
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


def _changed_prompts(twin: Twin, folders: tuple[Path, Path]) -> Iterator[str]:
    old, new = ((part.game.conditions.prompts, part.seat.settings.get("prompts")) for part in twin)
    if old == new or twin[0].seat.is_bot:
        return
    texts = []
    for part, folder in zip(twin, folders, strict=True):
        game, settings = part.game, part.seat.settings
        try:
            texts.append(saved_prompts(folder, game.game, game.conditions.prompts, settings).texts)
        except GinEvalError:
            yield f"The prompt changed, but {folder / 'prompts'} lacks the text to show how."
            return
    if lines := changed_lines(*texts):
        yield "The prompt changed, from A (-) to B (+):"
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
