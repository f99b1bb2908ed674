"""Whether each player changed between two runs or revisions, in words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import Any, NamedTuple

from gin_eval.common.errors import GinEvalError
from gin_eval.common.phrases import counted, labelled
from gin_eval.jobs.templates import saved_prompts
from gin_eval.players.prompts import changed_lines
from gin_eval.report import wording
from gin_eval.report.changes import setting_changes
from gin_eval.report.warnings import mixed_readers
from gin_eval.results.usage import total_usage
from gin_eval.results.work import Observation, Work, date_range
from gin_eval.stats.comparison import Difference, compare, corrected
from gin_eval.stats.measures import STRENGTH

CAUTION = (
    "No evidence of change does not mean unchanged: any change in its interval fits the results."
)

ByPrompts = dict[str, list[Observation]]
"""One player's work under one game's rules, by the label of the file's prompts."""


class Snapshot(NamedTuple):
    """What some players did in one run or revision."""

    name: str
    work: Work
    folders: Sequence[Path]
    """Those that keep its prompts."""
    prompt_names: Mapping[str, str] = {}
    models: Set[str] = frozenset()
    """For a revision, the ids of the models that have it. Any other is only their opponent."""

    @property
    def observations(self) -> list[Observation]:
        observations = self.work.observations()
        return [each for each in observations if each.id in self.models or not self.models]


def differences_between(old: Snapshot, new: Snapshot) -> list[Difference]:
    """Players are matched by id. Bots as they were are left out, unless nobody else played."""
    before, after = _by_player(old), _by_player(new)
    found = []
    for measure in STRENGTH:
        for key in sorted(before.keys() & after.keys()):
            for was, now in _matched(before[key], after[key]):
                difference = compare(measure, was, now)
                if difference and difference.estimate.interval:
                    found.append(difference)
    could_change = []
    for difference in found:
        then, later = difference.pairs[0]
        if not then.is_bot or then.settings != later.settings:
            could_change.append(difference)
    return corrected(could_change or found)


def comparison_lines(
    differences: Sequence[Difference], old: Snapshot, new: Snapshot
) -> Iterator[str]:
    yield f"From {old.name} to {new.name}, on the games and positions that both have."
    for difference in differences:
        yield ""
        yield _finding(difference, new)
        for line in _details(difference, old, new):
            yield f"  {line}"
    if not all(difference.verdict for difference in differences):
        yield from ("", CAUTION)


def _by_player(snapshot: Snapshot) -> dict[tuple[Any, ...], ByPrompts]:
    found: dict[tuple[Any, ...], ByPrompts] = defaultdict(lambda: defaultdict(list))
    for each in snapshot.observations:
        conditions = each.conditions
        rules = conditions.model_copy(update={"prompts": ""}).order
        found[each.game, rules, each.id][conditions.prompts].append(each)
    return found


def _matched(
    before: ByPrompts, after: ByPrompts
) -> list[tuple[list[Observation], list[Observation]]]:
    """Equal prompts pair first. If one is then left in each run, it is the one that was changed."""
    matched = [(before[label], after[label]) for label in before if label in after]
    gone, come = before.keys() - after.keys(), after.keys() - before.keys()
    if len(gone) == len(come) == 1:
        matched.append((before[gone.pop()], after[come.pop()]))
    return matched


def _finding(difference: Difference, new: Snapshot) -> str:
    latest = difference.pairs[0][1]
    is_fake = any(old.usage.fake or now.usage.fake for old, now in difference.pairs)
    conditions = latest.conditions
    if conditions.prompts.startswith("custom-"):
        called = new.prompt_names.get(conditions.prompts, "your own")
        conditions = conditions.model_copy(update={"prompts": called})
    finding = "no evidence of change"
    if difference.verdict:
        finding = f"changed, and did {difference.verdict} in {new.name}"
    where = f"{latest.game} {latest.unit}s, {wording.differences(conditions)}"
    return f"{labelled(latest.player, is_fake)} ({where}): {finding}."


def _details(difference: Difference, old: Snapshot, new: Snapshot) -> Iterator[str]:
    was, now = zip(*difference.pairs, strict=True)
    unit, estimate = now[0].unit, difference.estimate
    luck = ", with luck taken out" if estimate.without_luck else ""
    change = wording.change_text(difference.measure, estimate.mean, estimate.interval)
    yield f"Change in {change}{luck}"
    p_value = wording.p_value(difference.holm_p_value)
    yield f"Corrected p {p_value}, from {counted(len(now), unit)} in each"
    for snapshot, own, figure in ((old, was, difference.before), (new, now, difference.after)):
        text = wording.figure_text(difference.measure, figure)
        yield f"{snapshot.name}: {_side(text, own, snapshot)}"
    for change in setting_changes(was[0].settings, now[0].settings):
        yield f"Changed: {change}"
    yield from _changed_prompts(was[0], now[0], old, new)
    before = total_usage(each.usage for each in was)
    after = total_usage(each.usage for each in now)
    if before.reported_models != after.reported_models:
        yield "Warning: the provider reported a different model in each run."
    for warning in mixed_readers(total_usage([before, after])):
        yield f"Warning: {warning}"
    rivals = set()
    for then, later in difference.pairs:
        if then.opponent and later.opponent:
            # Only a bot with the same settings is sure to have played the same way in both runs.
            rival = later.opponent.seat
            if not rival.is_bot or rival.settings != then.opponent.seat.settings:
                rivals.add(later.opponent.name)
    if rivals:
        yield f"A change in an opponent would look the same: {', '.join(sorted(rivals))}."
    if difference.repeats:
        yield f"Left out as exact repeats: {counted(difference.repeats, unit)} in each."
    if all(then.times and then.record == later.record for then, later in difference.pairs):
        yield "Both runs hold the same replies."


def _side(figure: str, own: Sequence[Observation], snapshot: Snapshot) -> str:
    facts = [figure]
    first, last = date_range(own)
    if first:
        facts.append(f"recorded {first}" + ("" if first == last else f" to {last}"))
    models = total_usage(each.usage for each in own).reported_models
    if models:
        facts.append(f"reported as {', '.join(models)}")
    sample, total = own[0], 0
    for each in snapshot.observations:
        is_alike = (each.unit, each.game, each.id) == (sample.unit, sample.game, sample.id)
        if is_alike and each.conditions == sample.conditions:
            total += 1
    if total > len(own):
        facts.append(f"{counted(total - len(own), sample.unit)} left out")
    return "; ".join(facts)


def _changed_prompts(
    was: Observation, now: Observation, old: Snapshot, new: Snapshot
) -> Iterator[str]:
    before = was.conditions.prompts, was.settings.get("prompts")
    if now.is_bot or before == (now.conditions.prompts, now.settings.get("prompts")):
        return
    texts = []
    for each, snapshot in ((was, old), (now, new)):
        try:
            prompts = saved_prompts(
                snapshot.folders, each.game, each.conditions.prompts, each.settings
            )
        except GinEvalError:
            yield f"The prompt changed, but {snapshot.folders[0]} lacks the text to show how."
            return
        texts.append(prompts.texts)
    lines = changed_lines(*texts)
    if lines:
        yield f"The prompt changed, from {old.name} (-) to {new.name} (+):"
        yield from (f"  {line}" for line in lines)
