from functools import cache

from gin_eval.games.connect_four import ConnectFour, Rules
from gin_eval.games.connect_four.view import view_after
from gin_eval.games.protocol import Rng

GAME = ConnectFour(Rules())


def view_of(columns):
    """The view after discs in these columns, such as "4453"."""
    return view_after([int(digit) - 1 for digit in columns])


def spiel_after(moves):
    spiel = GAME.engine().new_initial_state()
    for column in moves:
        spiel.apply_action(column)
    return spiel


def match(first, second, seed):
    """Every view of a game between two bots, and its outcome."""
    state, views = GAME.start(seed), []
    policies = [
        GAME.bots[name]().start(Rng(seed, seat)) for seat, name in enumerate((first, second))
    ]
    while state.to_move():
        (seat,) = state.to_move()
        views.append(state.view(seat))
        state.play({seat: policies[seat](views[-1])})
    return views, state.outcome()


@cache
def first_block():
    return GAME.position_block(1, 0, 50)
