"""The strongest Rock Paper Scissors bot: many small forecasts, combined in two ways.

Its play must never change and must be the same on every machine, so all of its arithmetic is on
integers. Moves are 0 rock, 1 paper and 2 scissors: `(move + 1) % 3` beats `move`.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gin_eval.common.randomness import Rng

Ints = NDArray[np.int64]


def _ints(values: object) -> Ints:
    return np.array(values, dtype=np.int64)


BITS = 10
ONE = 1 << BITS
"""The fixed-point unit. Each `KEPT` below is the share of a memory that survives an update."""
TURNED = _ints([[0, 1, 2], [1, 2, 0], [2, 0, 1]])
"""TURNED[move, steps] is the move that many steps further round the cycle."""
PAYOFF = _ints([[0, 1, -1], [-1, 0, 1], [1, -1, 0]])
"""PAYOFF[their move, my move] is what I gain."""
GAINS = ONE * PAYOFF
SEEN = ONE * _ints([[2, -1, -1], [-1, 2, -1], [-1, -1, 2]])
"""SEEN[move] is the evidence from one sighting. Evidence about the three moves adds up to zero."""

# A view shows a round as one symbol. A step is how far a side turned from its last move.
MINE, THEIRS, BOTH, MY_STEPS, THEIR_STEPS, RESULTS = range(6)
# A context is the last few rounds in one view. Some count the moves that followed, some the steps.
MOVE_CONTEXTS = [
    *[(view, depth) for view in (MINE, THEIRS) for depth in (1, 2, 3, 4, 5)],
    *[(BOTH, depth) for depth in (0, 1, 2, 3)],
]
STEP_CONTEXTS = [
    *[(view, depth) for view in (MY_STEPS, THEIR_STEPS) for depth in (1, 2)],
    *[(RESULTS, depth) for depth in (0, 1, 2, 3)],
]
CONTEXTS = MOVE_CONTEXTS + STEP_CONTEXTS
CONTEXT_KEPT = _ints([ONE, 450]).reshape(-1, 1, 1)
MIX_KEPT = _ints([820, 940, 1000]).reshape(-1, 1, 1)
MATCH_VIEWS = (MINE, THEIRS, BOTH)
LONGEST_MATCH = 20
LAGS = 3
FORECASTS = 2 * (len(CONTEXT_KEPT) * len(CONTEXTS) + len(MIX_KEPT) + len(MATCH_VIEWS) + LAGS)

LEADER_KEPT = _ints([700, 920, 1000, ONE]).reshape(-1, 1)
REGRESSION_RATES = _ints([8, 32, 128]).reshape(-1, 1)
REGRESSION_LEAK_BITS = _ints([11, 8, 5]).reshape(-1, 1)
RECORD_KEPT = _ints([960, 1020]).reshape(-1, 1)

# Plans win into a bankroll and lose out of it, and play is random while it is empty. So even an
# opponent that knows every plan can expect to gain only the first bankroll and the allowances.
BANKROLL_AT_FIRST = 12 * ONE
BANKROLL_AT_MOST = 30 * ONE
ALLOWANCE = ONE // 20


class Forecaster:
    """Forecasts each side's next move from what followed similar rounds.

    My own move is forecast too, because that is what an adaptive opponent is replying to.
    """

    def __init__(self) -> None:
        self._rounds = [(0, 0)] * LAGS  # Padding, so that there are always rounds to look back on.
        self._texts = [bytearray() for _ in MATCH_VIEWS]
        self._match_lengths = [0 for _ in MATCH_VIEWS]
        # Each context owns a block of rows; its recent symbols are the digits of an offset.
        self._view, depth = _ints(CONTEXTS).T
        self._base = np.where(self._view == BOTH, 9, 3).astype(np.int64)
        self._size = self._base**depth
        self._first_row = np.cumsum(self._size) - self._size
        self._offset = np.zeros_like(self._size)
        self._rows = self._first_row
        # Indexed by row, memory, side and move.
        self._evidence = np.zeros((self._size.sum(), len(CONTEXT_KEPT), 2, 3), np.int64)
        self._weight = np.zeros((self._size.sum(), len(CONTEXT_KEPT), 1, 1), np.int64)
        self._mix = np.zeros((len(MIX_KEPT), 2, 3), np.int64)

    def learn(self, mine: int, theirs: int) -> None:
        my_last, their_last = self._rounds[-1]
        steps = (mine - my_last) % 3, (theirs - their_last) % 3
        seen = SEEN.take((mine, theirs), 0)
        evidence = self._evidence.take(self._rows, 0) * CONTEXT_KEPT >> BITS
        evidence[: len(MOVE_CONTEXTS)] += seen
        evidence[len(MOVE_CONTEXTS) :] += SEEN.take(steps, 0)
        self._evidence[self._rows] = evidence
        self._weight[self._rows] = (self._weight.take(self._rows, 0) * CONTEXT_KEPT >> BITS) + ONE
        self._mix = seen + ((self._mix - seen) * MIX_KEPT >> BITS)

        symbols = (mine, theirs, 3 * mine + theirs, *steps, (mine - theirs) % 3)
        self._offset = (self._offset * self._base + _ints(symbols)[self._view]) % self._size
        self._rows = self._first_row + self._offset
        self._rounds.append((mine, theirs))
        for view in MATCH_VIEWS:
            self._texts[view].append(symbols[view])

    def forecasts(self) -> Ints:
        """One row of evidence about the three moves for each forecast."""
        # One imagined sighting of nothing gives a rare context less weight.
        weight = self._weight.take(self._rows, 0) + ONE
        counted = self._evidence.take(self._rows, 0) * ONE // weight
        for side, last in enumerate(self._rounds[-1]):
            steps = counted[len(MOVE_CONTEXTS) :, :, side]
            steps[:] = steps.take(TURNED[-last], 2)  # From steps back to moves.
        rounds = [self._history_match(view) for view in MATCH_VIEWS] + self._rounds[-LAGS:]
        recalled = SEEN.take(rounds, 0) >> 1
        return np.concatenate((counted, self._mix, recalled), axis=None).reshape(-1, 3)

    def _history_match(self, view: int) -> tuple[int, int]:
        """The round that followed the longest, then latest, earlier copy of the last rounds."""
        text = self._texts[view]
        # A match grows by at most one symbol a round, so no longer one need be tried.
        length = min(self._match_lengths[view] + 1, LONGEST_MATCH, len(text))
        following = -1  # With no earlier copy, the last round stands in.
        while length:
            start = text.rfind(text[-length:], 0, -1)
            if start >= 0:
                following = LAGS + start + length
                break
            length -= 1
        self._match_lengths[view] = length
        return self._rounds[following]


class FollowTheLeader:
    """Follows whichever reply to a single forecast has won most, over several spans of time."""

    def __init__(self) -> None:
        self._scores = np.zeros((len(LEADER_KEPT), 3 * FORECASTS), np.int64)

    def propose(self, forecasts: Ints) -> Ints:
        # All three turns of each best reply are tried, which covers any depth of second-guessing.
        self._replies = TURNED.take((forecasts @ PAYOFF).argmax(1), 0).ravel()
        leading: Ints = self._replies.take(self._scores.argmax(1))
        return leading

    def learn(self, theirs: int) -> None:
        self._scores *= LEADER_KEPT
        self._scores >>= BITS
        self._scores += GAINS[theirs].take(self._replies)


class Regression:
    """Regresses their move on all the forecasts at once, at several rates of learning."""

    def __init__(self) -> None:
        self._weights = np.zeros((len(REGRESSION_RATES), 3 * FORECASTS), np.int64)

    def propose(self, forecasts: Ints) -> Ints:
        # A forecast has one weight for each turn, shared by the three moves.
        self._inputs = forecasts.take(TURNED, 1).reshape(-1, 3)
        logits = self._weights @ self._inputs >> 2 * BITS
        # A softmax, with (1 + x / 4) ** 4 in place of the exponential.
        odds = np.maximum(4 * ONE + logits - logits.max(1, keepdims=True), 0) ** 4
        self._chances = odds * ONE // odds.sum(1, keepdims=True)
        replies: Ints = (self._chances @ PAYOFF).argmax(1)
        return replies

    def learn(self, theirs: int) -> None:
        errors = -self._chances
        errors[:, theirs] += ONE
        self._weights -= self._weights >> REGRESSION_LEAK_BITS
        self._weights += (errors * REGRESSION_RATES) @ self._inputs.T >> 14


class Expert:
    """Plays the proposal with the best record, or at random while its plans are losing."""

    def __init__(self, rng: Rng) -> None:
        self._rng = rng
        self._forecaster = Forecaster()
        self._strategies = (FollowTheLeader(), Regression())
        self._records = np.zeros(
            (len(RECORD_KEPT), len(LEADER_KEPT) + len(REGRESSION_RATES)), np.int64
        )
        self._bankroll = BANKROLL_AT_FIRST
        self._rounds_read = 0
        self._make_plan()

    def choose(self, mine: Sequence[int | None], theirs: Sequence[int | None]) -> int:
        """The next move, given every move of one match so far. None is a forfeited move."""
        for index in range(self._rounds_read, len(theirs)):
            my_move, their_move = mine[index], theirs[index]
            if their_move is not None:
                self._learn(self._proposed if my_move is None else my_move, their_move)
                self._make_plan()
        self._rounds_read = len(theirs)
        return self._proposed if self._confident else int(3 * self._rng.random())

    def _make_plan(self) -> None:
        forecasts = self._forecaster.forecasts()
        self._proposals = np.concatenate([each.propose(forecasts) for each in self._strategies])
        standing = self._records.sum(0)
        best = standing.argmax()
        self._proposed = int(self._proposals[best])
        self._confident = bool(standing[best] > 0) and self._bankroll >= ONE

    def _learn(self, mine: int, theirs: int) -> None:
        gains = GAINS[theirs]
        staked = int(gains[self._proposed]) if self._confident else 0
        self._bankroll = min(self._bankroll + staked + ALLOWANCE, BANKROLL_AT_MOST)
        self._records = (self._records * RECORD_KEPT >> BITS) + gains.take(self._proposals)
        for strategy in self._strategies:
            strategy.learn(theirs)
        self._forecaster.learn(mine, theirs)
