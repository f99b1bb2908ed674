"""Whether players changed between two runs, from the games and positions that both have."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from gin_eval.games.metrics import Tally
from gin_eval.results.positions import Answer
from gin_eval.results.records import GameRecord, SeatRecord, in_stable_order
from gin_eval.stats.evidence import RawAndAdjusted, holm, weigh
from gin_eval.stats.intervals import SIGNIFICANCE, Interval
from gin_eval.stats.matchups import without_repeats
from gin_eval.stats.positions import loss_change

T = TypeVar("T")


class Part(NamedTuple):
    """One player's part in one game."""

    game: GameRecord
    side: int

    @property
    def name(self) -> str:
        return self.game.players[self.side]

    @property
    def seat(self) -> SeatRecord:
        return self.game.seats[self.side]

    @property
    def opponent(self) -> "Part":
        return Part(self.game, 1 - self.side)

    def share(self, adjusted: bool = False) -> float:
        return self.game.adjusted_share(self.name) if adjusted else self.game.share(self.name)


Twin = tuple[Part, Part]
"""The same player, opponent, conditions, seed and seat, in the first run and in the second.

Of the conditions, the prompts may differ."""


@dataclass(frozen=True)
class Change:
    """One player under one set of conditions."""

    twins: list[Twin]
    repeats: int
    """Twins left out, because they went exactly as others did."""

    @cached_property
    def evidence(self) -> RawAndAdjusted:
        """On a scale where one half is no change, and 1 is from all lost to all won."""
        has_luck = all(part.game.luck is not None for twin in self.twins for part in twin)
        return weigh(self._by_seed(False), self._by_seed(True) if has_luck else None)

    def _by_seed(self, adjusted: bool) -> list[Tally]:
        scores = defaultdict(list)
        for old, new in self.twins:
            scores[old.game.seed].append((1 + new.share(adjusted) - old.share(adjusted)) / 2)
        return [Tally(sum(each), len(each)) for each in scores.values()]


class LossChange(NamedTuple):
    """One player on the positions of one set that it answered in both runs."""

    twins: list[tuple[Answer, Answer]]
    difference: float
    """Its loss in the second run less that in the first."""
    interval: Interval
    p_value: float

    def shows_a_gap(self, corrected_p_value: float) -> bool:
        low, high = self.interval
        return corrected_p_value < SIGNIFICANCE and not low <= 0 <= high


class Comparison(NamedTuple):
    changes: list[Change]
    holm_p_values: list[float]
    unpaired: tuple[int, int]
    """How many games of each run have no twin in the other."""
    in_positions: list[tuple[LossChange, float]]
    """Each with its p-value, which is corrected together with those of the games."""


def compare(
    first: Iterable[GameRecord],
    second: Iterable[GameRecord],
    only: Set[str] = frozenset(),
    answers: tuple[Iterable[Answer], Iterable[Answer]] = ((), ()),
) -> Comparison:
    """Players are matched by id. Bots as they were are left out, unless nobody else played.

    With `only`, no players but those with these ids are tested.
    """
    runs = in_stable_order(first), in_stable_order(second)
    before, after = map(_parts, runs)
    twins: dict[tuple[str, ...], list[Twin]] = defaultdict(list)
    for key, parts in before.items():
        for old, new in _matched(parts, after.get(key, {})):
            # The key starts with the game, its other conditions and the player.
            prompts = old.game.conditions.prompts, new.game.conditions.prompts
            twins[(*key[:2], *prompts, key[2])].append((old, new))
    players = [twins[key] for key in sorted(twins)]
    of_interest = [each for each in players if _could_change(each)] or players
    if only:
        of_interest = [each for each in players if each[0][0].seat.id in only]
    changes = [change_of(each) for each in of_interest]
    # Each game is in two twins, one for each seat.
    paired = sum(map(len, players)) // 2
    losses = _loss_changes(*answers, only)
    p_values = [change.evidence.chosen.p_value for change in changes]
    corrected = holm(p_values + [change.p_value for change in losses])
    return Comparison(
        changes,
        corrected[: len(changes)],
        (len(runs[0]) - paired, len(runs[1]) - paired),
        list(zip(losses, corrected[len(changes) :], strict=True)),
    )


def _loss_changes(
    first: Iterable[Answer], second: Iterable[Answer], only: Set[str]
) -> list[LossChange]:
    before, after = _sets(first), _sets(second)
    changes = []
    for key in sorted(before.keys() & after.keys()):
        for old, new in _matched(before[key], after[key]):
            both, gap = loss_change(old, new)
            if gap is None or gap.interval is None or (only and both[0].player_id not in only):
                continue
            twins = [(answer, new[answer.position]) for answer in both]
            if both[0].player_type != "bot" or both[0].settings != twins[0][1].settings:
                changes.append(LossChange(twins, gap.mean, gap.interval, gap.p_value))
    return changes


def _sets(answers: Iterable[Answer]) -> dict[tuple[Any, ...], dict[str, dict[str, Answer]]]:
    """By the set and the player, then by the file's prompts, and then by position."""
    sets: dict[tuple[Any, ...], dict[str, dict[str, Answer]]] = defaultdict(dict)
    for answer in answers:
        others = answer.conditions.model_dump(mode="json", exclude={"prompts"})
        key = answer.game, json.dumps(others, sort_keys=True), answer.player_id, answer.seed
        sets[key].setdefault(answer.conditions.prompts, {})[answer.position] = answer
    return sets


def changed_settings(
    twins: Sequence[Twin] | Sequence[tuple[Answer, Answer]],
) -> list[tuple[str, str, str]]:
    """Each setting that differs, with its two values."""
    found = set()
    for twin in twins:
        old, new = (flat_settings(settings_of(each)) for each in twin)
        for key in old | new:
            if old.get(key) != new.get(key):
                found.add((key, old.get(key, "not set"), new.get(key, "not set")))
    return sorted(found)


def settings_of(each: Part | Answer) -> dict[str, Any]:
    return each.seat.settings if isinstance(each, Part) else each.settings


def flat_settings(settings: Mapping[str, Any]) -> dict[str, str]:
    """Each value as JSON, by a key such as `llm_config.temperature`."""
    return dict(_flat(settings))


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, json.dumps(value, ensure_ascii=False)


def _matched(before: Mapping[str, T], after: Mapping[str, T]) -> list[tuple[T, T]]:
    """Equal prompts pair first. If one is then left in each run, it is the one that was changed."""
    twins = [(before[label], after[label]) for label in before if label in after]
    gone, come = before.keys() - after.keys(), after.keys() - before.keys()
    if len(gone) == len(come) == 1:
        twins.append((before[gone.pop()], after[come.pop()]))
    return twins


def _parts(records: Sequence[GameRecord]) -> dict[tuple[Any, ...], dict[str, Part]]:
    """By all else that twins share, and then by the file's prompts."""
    parts: dict[tuple[Any, ...], dict[str, Part]] = defaultdict(dict)
    for game in records:
        others = game.conditions.model_dump(mode="json", exclude={"prompts"})
        conditions = json.dumps(others, sort_keys=True)
        for side in (0, 1):
            player, opponent = game.seats[side].id, game.seats[1 - side].id
            key = game.game, conditions, player, opponent, game.seed, side
            parts[key][game.conditions.prompts] = Part(game, side)
    return parts


def _could_change(twins: Sequence[Twin]) -> bool:
    return any(not old.seat.is_bot or old.seat.settings != new.seat.settings for old, new in twins)


def change_of(twins: Sequence[Twin]) -> Change:
    """Of one player, with exact repeats left out."""
    pairs: dict[tuple[str, int], list[GameRecord]] = defaultdict(list)
    for old, new in twins:
        pairs[old.opponent.seat.id, old.game.seed] += [old.game, new.game]
    distinct, _ = without_repeats(pairs.values())
    kept = {game.id for pair in distinct for game in pair}
    counted = [twin for twin in twins if twin[0].game.id in kept]
    return Change(counted, len(twins) - len(counted))
