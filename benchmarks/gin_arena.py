"""Plays Gin Rummy games between bots side by side, so that the expert can answer many at once."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy import GinRummy, Rules
from gin_eval.games.gin_rummy.expert.policy import best_actions
from gin_eval.games.protocol import Outcome, Step

GAME = GinRummy(Rules())
AT_ONCE = 100


class Entrant(NamedTuple):
    name: str
    bot: str
    noise: float = 0.0
    habit: Callable | None = None
    """From a view to the action that overrides the bot's, or None."""


class Played(NamedTuple):
    seat: int
    """The first entrant's."""
    steps: list[Step]
    outcome: Outcome

    @property
    def share(self):
        return 0.5 if self.outcome.winner is None else float(self.outcome.winner == self.seat)

    @property
    def adjusted_share(self):
        return self.share - GAME.luck(self.steps, self.outcome) * (1 - 2 * self.seat)


class _Table:
    def __init__(self, seed, seat, first, second):
        self.seat, self.state, self.steps = seat, GAME.start(seed), []
        self.entrants = (second, first) if seat else (first, second)
        self.rngs = [Rng(seed, entrant.name, n) for n, entrant in enumerate(self.entrants)]
        self.policies = [
            GAME.bots[entrant.bot]().start(rng)
            for entrant, rng in zip(self.entrants, self.rngs, strict=True)
        ]

    def next_for_expert(self):
        while seats := self.state.to_move():
            view = self.state.view(seats[0])
            entrant, rng = self.entrants[view.seat], self.rngs[view.seat]
            if len(view.legal_actions) == 1 or rng.random() < entrant.noise:
                self.play(view, rng.choice(view.legal_actions))
            elif entrant.habit and (action := entrant.habit(view)):
                self.play(view, action)
            elif entrant.bot == "expert":
                return view
            else:
                self.play(view, self.policies[view.seat](view))
        return None

    def play(self, view, action):
        self.steps.append(Step(view.seat, view, action))
        self.state.play({view.seat: action})


def games(first, second, seeds) -> Iterator[Played]:
    """Both seatings of each seed, one after the other."""
    coming = (_Table(seed, seat, first, second) for seed in seeds for seat in (0, 1))
    while tables := list(islice(coming, AT_ONCE)):
        while waiting := [(table, view) for table in tables if (view := table.next_for_expert())]:
            chosen = best_actions([view for _, view in waiting])
            for (table, view), action in zip(waiting, chosen, strict=True):
                table.play(view, action)
        yield from (Played(table.seat, table.steps, table.state.outcome()) for table in tables)
