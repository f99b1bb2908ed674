"""The bots: some have a pattern to find, and some learn the opponent's and exploit it.

An option that is left out is drawn anew for each match. Recordings depend on every draw from
`rng`, so neither their number nor their order may change.
"""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from gin_eval.common.randomness import Rng
from gin_eval.games.protocol import Action, Bot, Policy, RandomBot
from gin_eval.games.rps.rules import (
    ACTIONS,
    FORFEITED,
    MOVES,
    NAMES,
    RpsView,
    counter,
    round_winner,
)

MoveName = Literal["rock", "paper", "scissors"]
PatternName = Literal["constant", "cycle", "biased", "copy", "beat_last", "win_stay_lose_shift"]

# A player that wins every round is half way to the default target by then.
_SWITCH_AFTER = range(22, 29)


class ConstantBot(Bot):
    """Plays one move."""

    move: MoveName | None = None

    def start(self, rng: Rng) -> Policy[RpsView]:
        action = ACTIONS[_chosen(self.move, rng)]
        return lambda view: action


class CycleBot(Bot):
    """Repeats a sequence: by default the three moves in some order."""

    moves: tuple[MoveName, ...] | None = Field(default=None, min_length=1, max_length=100)

    def start(self, rng: Rng) -> Policy[RpsView]:
        cycle = [ACTIONS[NAMES.index(name)] for name in self.moves or rng.shuffled(NAMES)]
        return lambda view: cycle[view.played % len(cycle)]


class BiasedBot(Bot):
    """Plays one move in `share` of the rounds, and the other two equally often."""

    move: MoveName | None = None
    share: float = Field(default=0.6, ge=0, le=1)

    def start(self, rng: Rng) -> Policy[RpsView]:
        favourite = _chosen(self.move, rng)
        others = [ACTIONS[move] for move in MOVES if move != favourite]

        def policy(view: RpsView) -> Action:
            if rng.random() < self.share:
                return ACTIONS[favourite]
            return rng.choice(others)

        return policy


class CopyBot(Bot):
    """Plays what the opponent played `lag` rounds ago."""

    lag: int = Field(default=1, ge=1, le=100, strict=True)

    def start(self, rng: Rng) -> Policy[RpsView]:
        return lambda view: _shifted(view.theirs, self.lag, 0, rng)


class BeatLastBot(Bot):
    """Plays what beats the opponent's move of `lag` rounds ago."""

    lag: int = Field(default=1, ge=1, le=100, strict=True)

    def start(self, rng: Rng) -> Policy[RpsView]:
        return lambda view: _shifted(view.theirs, self.lag, 1, rng)


class WinStayLoseShiftBot(Bot):
    """Repeats a move that won. After a loss or a tie it shifts; `up` is from rock to paper."""

    shift: Literal["up", "down"] | None = None

    def start(self, rng: Rng) -> Policy[RpsView]:
        shift = self.shift or rng.choice(("up", "down"))
        step = 1 if shift == "up" else 2

        def policy(view: RpsView) -> Action:
            won = view.played > 0 and round_winner(view.mine[-1], view.theirs[-1]) == 0
            return _shifted(view.mine, 1, 0 if won else step, rng)

        return policy


PATTERNS: dict[str, type[Bot]] = {
    "constant": ConstantBot,
    "cycle": CycleBot,
    "biased": BiasedBot,
    "copy": CopyBot,
    "beat_last": BeatLastBot,
    "win_stay_lose_shift": WinStayLoseShiftBot,
}


class SwitcherBot(Bot):
    """Plays each of `patterns` for `after` rounds, and keeps to the last."""

    patterns: tuple[PatternName, ...] | None = Field(default=None, min_length=2, max_length=100)
    after: int | None = Field(default=None, ge=1, strict=True)

    def start(self, rng: Rng) -> Policy[RpsView]:
        names: Sequence[str] | None = self.patterns
        if names is None:
            # One is constant, because the others look alike to a player that is beating them.
            other = rng.choice(("cycle", "copy", "beat_last"))
            names = rng.shuffled(("constant", other))
        after = self.after or rng.choice(_SWITCH_AFTER)
        policies = [PATTERNS[name]().start(rng) for name in names]

        def policy(view: RpsView) -> Action:
            current = min(view.played // after, len(policies) - 1)
            return policies[current](view)

        return policy


class FrequencyBot(Bot):
    """Counters the opponent's commonest move, of the whole match or the last `window` rounds."""

    window: int | None = Field(default=None, ge=1, strict=True)

    def start(self, rng: Rng) -> Policy[RpsView]:
        def policy(view: RpsView) -> Action:
            seen = view.theirs[-self.window :] if self.window else view.theirs
            return _counter_commonest([seen.count(move) for move in MOVES], rng)

        return policy


class MarkovBot(Bot):
    """Counters what most often followed the opponent's last `order` moves, or fewer if new."""

    order: int = Field(default=2, ge=1, le=10, strict=True)

    def start(self, rng: Rng) -> Policy[RpsView]:
        followers: dict[bytes, list[int]] = {}
        learnt = 0

        def policy(view: RpsView) -> Action:
            nonlocal learnt
            theirs = view.theirs
            # Noise may have moved in its place, so there can be several rounds to learn.
            for index in range(learnt, len(theirs)):
                if theirs[index] != FORFEITED:
                    for context in self._contexts(theirs, index):
                        followers.setdefault(context, [0, 0, 0])[theirs[index]] += 1
            learnt = len(theirs)
            for context in self._contexts(theirs, learnt):
                if context in followers:
                    return _counter_commonest(followers[context], rng)
            return _counter_commonest((0, 0, 0), rng)

        return policy

    def _contexts(self, moves: bytes, index: int) -> list[bytes]:
        """The runs of moves that end just before `index`, from the longest to the empty one."""
        return [moves[start:index] for start in range(max(0, index - self.order), index + 1)]


class ExpertBot(Bot):
    """The strongest bot."""

    def start(self, rng: Rng) -> Policy[RpsView]:
        from gin_eval.games.rps.expert import Expert  # Only its own matches pay for the import.

        expert = Expert(rng)
        mine: list[int | None] = []
        theirs: list[int | None] = []

        def policy(view: RpsView) -> Action:
            for known, moves in ((mine, view.mine), (theirs, view.theirs)):
                for move in moves[len(known) :]:
                    known.append(None if move == FORFEITED else move)
            return ACTIONS[expert.choose(mine, theirs)]

        return policy


BOTS: dict[str, type[Bot]] = {
    "random": RandomBot,
    **PATTERNS,
    "switcher": SwitcherBot,
    "simple": FrequencyBot,  # So that one list of players serves for every built-in game.
    "frequency": FrequencyBot,
    "markov": MarkovBot,
    "expert": ExpertBot,
}


def _chosen(name: MoveName | None, rng: Rng) -> int:
    return NAMES.index(name) if name else rng.choice(MOVES)


def _shifted(moves: bytes, lag: int, step: int, rng: Rng) -> Action:
    """An earlier move, `step` places on. Any move if there was none."""
    if len(moves) < lag or moves[-lag] == FORFEITED:
        return rng.choice(ACTIONS)
    return ACTIONS[(moves[-lag] + step) % 3]


def _counter_commonest(counts: Sequence[int], rng: Rng) -> Action:
    most = max(counts)
    commonest = [move for move in MOVES if counts[move] == most]
    return ACTIONS[counter(rng.choice(commonest))]
