"""Matches played straight on the engine."""

from gin_eval.common.randomness import Rng
from gin_eval.games.protocol import Forfeit, Step
from gin_eval.games.rps import RockPaperScissors, Rules
from gin_eval.games.rps.rules import ACTIONS

GAME = RockPaperScissors(Rules())
BY_LETTER = dict(zip("rpsx", (*ACTIONS, Forfeit.ERROR), strict=True))


def bot(name, seed=0, seat=0, **options):
    return GAME.bots[name](**options).start(Rng("test", name, seed, seat))


def script(letters):
    """Repeats the moves; x forfeits."""
    return lambda view: BY_LETTER[letters[view.played % len(letters)]]


def match(first, second, **rules):
    """The steps and the outcome."""
    state, steps = RockPaperScissors(Rules(**rules)).start(0), []
    while state.to_move():
        views = state.view(0), state.view(1)
        moves = {0: first(views[0]), 1: second(views[1])}
        steps += [Step(s, views[s], None if moves[s] is Forfeit.ERROR else moves[s]) for s in moves]
        state.play(moves)
    return steps, state.outcome()


def letters(outcome, seat):
    return "".join((moves[seat] or "x")[0] for moves in outcome.details["rounds"])
