"""The words for a player's style that its measurements bear out."""

from collections.abc import Mapping, Sequence

from gin_eval.games.metrics import Trait
from gin_eval.results.models import MetricValue


def style_words(traits: Sequence[Trait], measured: Mapping[str, MetricValue]) -> list[str]:
    return [trait.words for trait in traits if _is_shown(trait, measured[trait.metric])]


def _is_shown(trait: Trait, found: MetricValue) -> bool:
    if found.interval is None:
        return False
    low, high = found.interval
    return low > trait.threshold if trait.side == "above" else high < trait.threshold
