"""Whether two sets of observations differ. Gates, sweeps, skills and histories all ask here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Literal

from gin_eval.results.positions import SkillChange
from gin_eval.results.records import rounded
from gin_eval.results.work import Observation
from gin_eval.stats.intervals import SIGNIFICANCE, pooled
from gin_eval.stats.measures import (
    Estimate,
    Measure,
    Pair,
    SkillPassed,
    mean_estimate,
    sum_estimate,
)
from gin_eval.stats.significance import holm


@dataclass(frozen=True)
class Difference:
    """One measure after, less the same measure before."""

    measure: str
    more_is_better: bool
    before: float
    after: float
    estimate: Estimate
    pairs: Sequence[Pair] = ()
    """Empty if it comes from two separate intervals."""
    repeats: int = 0
    """Pairs left out, because they went exactly as others did."""
    holm_p_value: float = 1.0
    """Set by `corrected`. Until then nothing is claimed."""

    @property
    def verdict(self) -> Literal["better", "worse"] | None:
        """None unless it is more than chance."""
        mean, interval = self.estimate.mean, self.estimate.interval
        # Both must agree, or a claim could stand beside an interval that allows no change.
        allows_none = interval is not None and interval[0] <= 0 <= interval[1]
        if rounded(self.holm_p_value) >= SIGNIFICANCE or allows_none:
            return None
        return "better" if (mean > 0) == self.more_is_better else "worse"

    @property
    def clusters(self) -> int:
        return len({old.cluster for old, _ in self.pairs})

    def figures(self) -> dict[str, Any]:
        """The keys that every stored difference has."""
        return {
            "difference": self.estimate.mean,
            "interval": self.estimate.interval,
            "p_value": self.estimate.p_value,
            "holm_p_value": self.holm_p_value,
        }


def compare(
    measure: Measure, before: Iterable[Observation], after: Iterable[Observation]
) -> Difference | None:
    """On the keys that both have. None if they share nothing that the measure applies to."""
    later = {each.key: each for each in after if measure.applies_to(each)}
    shared = []
    for old in before:
        if old.key in later and measure.applies_to(old):
            shared.append((old, later[old.key]))
    pairs = _without_repeats(sorted(shared, key=lambda pair: pair[0].key))
    estimate = measure.difference(pairs) if pairs else None
    if estimate is None:
        return None
    means = []
    for side in zip(*pairs, strict=True):
        total, weight = pooled(measure.tallies(side))
        means.append(total / weight)
    repeats = len(shared) - len(pairs)
    return Difference(
        measure.key, measure.more_is_better, means[0], means[1], estimate, pairs, repeats
    )


def compare_unpaired(
    measure: str, more_is_better: bool, old: Estimate | None, new: Estimate | None
) -> Difference | None:
    """Newcombe's interval for a difference, from the two sides that face each other."""
    if not (old and new and old.interval and new.interval):
        return None
    estimate = sum_estimate([(1, new), (-1, old)])
    return Difference(measure, more_is_better, old.mean, new.mean, estimate)


def mean_difference(parts: Sequence[Difference]) -> Difference:
    """Of independent differences in one measure, which weigh the same."""
    pairs: list[Pair] = []
    for part in parts:
        pairs += part.pairs
    return replace(
        parts[0],
        before=fmean(part.before for part in parts),
        after=fmean(part.after for part in parts),
        estimate=mean_estimate([part.estimate for part in parts]),
        pairs=pairs,
    )


def corrected(differences: Sequence[Difference]) -> list[Difference]:
    """Every test is one more chance of a false claim, so those that are read together go here."""
    p_values = holm([each.estimate.p_value for each in differences])
    found = []
    for difference, p_value in zip(differences, p_values, strict=True):
        found.append(replace(difference, holm_p_value=p_value))
    return found


def skill_differences(
    before: Sequence[Observation], after: Sequence[Observation]
) -> list[Difference]:
    """One for each skill that positions tested in both, not yet corrected."""
    keys: set[str] = set()
    for each in after:
        keys.update(each.skills)
    found = []
    for key in sorted(keys):
        difference = compare(SkillPassed(key), before, after)
        if difference:
            found.append(difference)
    return found


def as_skill_change(difference: Difference) -> SkillChange:
    return SkillChange(
        key=difference.measure,
        candidate=difference.after,
        baseline=difference.before,
        opportunities=len(difference.pairs),
        holm_p_value=difference.holm_p_value,
    )


def _without_repeats(pairs: Sequence[Pair]) -> list[Pair]:
    """A seed on which both sides played just as on an earlier one is the same evidence again."""
    if any(old.course is None or new.course is None for old, new in pairs):
        return list(pairs)
    by_seed = defaultdict(list)
    for old, new in pairs:
        by_seed[old.cluster, old.opponent and old.opponent.seat.id].append((old, new))
    distinct: dict[Any, list[Pair]] = {}
    for (_, opponent), its_pairs in by_seed.items():
        courses = []
        for old, new in its_pairs:
            courses.append((old.course, new.course, old.values["share"], new.values["share"]))
        distinct.setdefault((opponent, *courses), its_pairs)
    kept = []
    for its_pairs in distinct.values():
        kept += its_pairs
    return kept
