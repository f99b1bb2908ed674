"""Scripted opponents, and histories against them from which the next throw can be read.

Recordings depend on every draw from `rng`, so neither their number nor their order may change.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gin_eval.common.randomness import Rng
from gin_eval.games.rps.rules import MOVES, round_winner


class Round(NamedTuple):
    mine: int
    theirs: int


Pattern = Callable[[Sequence[Round]], int | None]
"""The opponent's throw after these rounds. None if they are too few to go by."""

CERTAIN = 20
"""Chances are counted in twentieths, so that they are exact."""
_BIAS = 14
_LEAD = 4
"""A pattern that points to another throw must fit this many fewer rounds than the true one."""
_CYCLES = ((0, 1, 2), (0, 1, 2), (0, 1), (0, 0, 1), (0, 0, 1, 1), (0, 0, 1, 2), (0, 1, 0, 2))
"""The plain cycle is listed twice, to be drawn twice as often."""
_PERIODS = (2, 3, 4)
_ROUNDS_SINCE_CHANGE = (8, 9, 10)


def _cycle(*throws: int) -> Pattern:
    return lambda rounds: throws[len(rounds) % len(throws)]


def _reaction(step: int, lag: int = 1) -> Pattern:
    """Copies the player's earlier throw (step 0), beats it (1) or loses to it (2)."""
    return lambda rounds: (rounds[-lag].mine + step) % 3 if len(rounds) >= lag else None


def _own_earlier(lag: int, step: int) -> Pattern:
    return lambda rounds: (rounds[-lag].theirs + step) % 3 if len(rounds) >= lag else None


def _win_stay_lose_shift(step: int) -> Pattern:
    def pattern(rounds: Sequence[Round]) -> int | None:
        if not rounds:
            return None
        mine, theirs = rounds[-1]
        return theirs if round_winner(theirs, mine) == 0 else (theirs + step) % 3

    return pattern


_CONSTANTS = tuple(_cycle(throw) for throw in MOVES)
_REACTIONS = tuple(_reaction(step) for step in MOVES)
_SHIFTERS = (_win_stay_lose_shift(1), _win_stay_lose_shift(2))
_RIVALS = (
    *_CONSTANTS,
    *_REACTIONS,
    *_SHIFTERS,
    *[_own_earlier(1, step) for step in MOVES],
    *[_own_earlier(lag, 0) for lag in _PERIODS],
    *[_reaction(step, lag=2) for step in MOVES],
)
"""The explanations that a reader of a history might try."""


@dataclass(frozen=True)
class Script:
    """How an opponent plays, for a history of `length` rounds and the round after it."""

    length: int
    pattern: Pattern
    chance: int = CERTAIN
    """Of keeping to the pattern. The other two throws share the rest equally."""
    earlier: Pattern | None = None
    """What it played in the first `changed_at` rounds."""
    changed_at: int = 0

    def throw(self, rounds: Sequence[Round], rng: Rng) -> int:
        pattern = self.pattern
        if self.earlier and len(rounds) < self.changed_at:
            pattern = self.earlier
        throw = pattern(rounds)
        if throw is None:
            return rng.choice(MOVES)
        if self.chance == CERTAIN or rng.choice(range(CERTAIN)) < self.chance:
            return throw
        return (throw + rng.choice((1, 2))) % 3


def constant(length: int, rng: Rng) -> Script:
    return Script(length, rng.choice(_CONSTANTS))


def biased(length: int, rng: Rng) -> Script:
    return Script(length, rng.choice(_CONSTANTS), _BIAS)


def cycle(length: int, rng: Rng) -> Script:
    shape = rng.choice(_CYCLES)
    throws = rng.shuffled(MOVES)
    start = rng.choice(range(len(shape)))
    return Script(length, _cycle(*[throws[place] for place in shape[start:] + shape[:start]]))


def reaction(length: int, rng: Rng) -> Script:
    # A shifter can partly be read from its own throws alone, so it is drawn half as often.
    return Script(length, rng.choice((*_REACTIONS, *_REACTIONS, *_SHIFTERS)))


def change(length: int, rng: Rng) -> Script:
    """The new pattern is one that eight rounds are enough to show."""
    # Half start with a constant throw, which keeps a count over the whole match at chance.
    others = (_cycle(*rng.shuffled(MOVES)), rng.choice(_REACTIONS))
    earlier = rng.choice(rng.choice((_CONSTANTS, others)))
    pattern = rng.choice((rng.choice(_CONSTANTS), _cycle(*rng.shuffled(MOVES)), *_REACTIONS))
    changed_at = length - rng.choice(_ROUNDS_SINCE_CHANGE)
    return Script(length, pattern, earlier=earlier, changed_at=changed_at)


def play(script: Script, steps: Round, rng: Rng) -> list[Round] | None:
    """A history in which the player throws at random, which shows up a reaction.

    The likeliest next throw is `steps.mine` on from the player's last, so that with even steps
    that throw hints at nothing. For an opponent that strays from its pattern it is also
    `steps.theirs` on from its own last. None if this history cannot end so.
    """
    rounds: list[Round] = []
    for _ in range(script.length - 1):
        rounds.append(Round(rng.choice(MOVES), script.throw(rounds, rng)))
    theirs = script.throw(rounds, rng)
    for mine in rng.shuffled(MOVES):
        likeliest = (mine + steps.mine) % 3
        if script.chance < CERTAIN:
            theirs = (likeliest - steps.theirs) % 3
        history = [*rounds, Round(mine, theirs)]
        if script.pattern(history) == likeliest:
            return history
    return None


def is_readable(script: Script, rounds: Sequence[Round]) -> bool:
    """Whether the history alone points to the opponent's likeliest throw, by a wide margin."""
    shown = range(script.changed_at, len(rounds))
    expected = script.pattern(rounds)
    if script.earlier and script.earlier(rounds) == expected:
        return False  # A player who missed the change would pass.
    if not _would_show_a_reaction(rounds[script.changed_at :]):
        return False
    if script.chance < CERTAIN and not _looks_like_a_bias(rounds, expected):
        return False
    misses = _misses(script.pattern, rounds, shown)
    for rival in _RIVALS:
        if rival(rounds) == expected:
            continue
        if _misses(rival, rounds, shown[-_LEAD:]) == 0:
            return False  # The opponent might have just changed to it.
        if _misses(rival, rounds, shown) < misses + _LEAD:
            return False
    return True


def _would_show_a_reaction(rounds: Sequence[Round]) -> bool:
    """Whether the player tried every throw twice, and the last result came twice before."""
    mine = [each.mine for each in rounds]
    results = [round_winner(*each) for each in rounds]
    return min(map(mine.count, MOVES)) >= 2 and results[:-1].count(results[-1]) >= 2


def _looks_like_a_bias(rounds: Sequence[Round], favourite: int | None) -> bool:
    """And neither like a constant throw, nor like a cycle with slips that is due another throw."""
    kept = [each.theirs == favourite for each in rounds]
    for period in _PERIODS:
        same_place = kept[-period::-period]
        if 2 * sum(same_place) <= len(same_place):
            return False
    return kept.count(False) >= _LEAD


def _misses(pattern: Pattern, rounds: Sequence[Round], among: range) -> int:
    misses = 0
    for index in among:
        throw = pattern(rounds[:index])
        if throw is not None and throw != rounds[index].theirs:
            misses += 1
    return misses
