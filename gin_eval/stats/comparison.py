"""Whether players changed between two runs, from the games that the runs have in common."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from gin_eval.games.metrics import Tally
from gin_eval.results.records import GameRecord, SeatRecord, in_stable_order
from gin_eval.stats.evidence import RawAndAdjusted, holm, weigh
from gin_eval.stats.matchups import without_repeats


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


class Comparison(NamedTuple):
    changes: list[Change]
    holm_p_values: list[float]
    unpaired: tuple[int, int]
    """How many games of each run have no twin in the other."""


def compare(
    first: Iterable[GameRecord], second: Iterable[GameRecord], only: Set[str] = frozenset()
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
    return Comparison(
        changes,
        holm([change.evidence.chosen.p_value for change in changes]),
        (len(runs[0]) - paired, len(runs[1]) - paired),
    )


def changed_settings(twins: Sequence[Twin]) -> list[tuple[str, str, str]]:
    """Each setting that differs, with its two values."""
    found = set()
    for twin in twins:
        old, new = (flat_settings(part.seat.settings) for part in twin)
        for key in old | new:
            if old.get(key) != new.get(key):
                found.add((key, old.get(key, "not set"), new.get(key, "not set")))
    return sorted(found)


def flat_settings(settings: Mapping[str, Any]) -> dict[str, str]:
    """Each value as JSON, by a key such as `llm_config.temperature`."""
    return dict(_flat(settings))


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, json.dumps(value, ensure_ascii=False)


def _matched(before: Mapping[str, Part], after: Mapping[str, Part]) -> list[Twin]:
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
