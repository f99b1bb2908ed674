"""Gin Rummy positions built from named cards and reached by legal play. Seat 0 moves first."""

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy import GinRummy, Rules, actions
from gin_eval.games.gin_rummy.cards import DECK, NAMES, mask_of
from gin_eval.games.gin_rummy.hand import Hand


def card(name):
    return NAMES.index(name)


def cards(names):
    return [card(name) for name in names.split()]


def mask(names):
    return mask_of(cards(names))


def discard(name):
    return actions.DISCARDS[card(name)]


def layoff(name):
    return actions.LAYOFFS[card(name)]


def view_of(state):
    (seat,) = state.to_move()
    return state.view(seat)


def play(state, *moves):
    for move in moves:
        (seat,) = state.to_move()
        state.play({seat: move})
    return state


def dealt(first, second="", upcard="", stock="", history_level="last3", **rules):
    """A first hand at its opening. Places left open get spare cards, from the king of hearts."""
    named = cards(f"{first} {second} {upcard} {stock}")
    assert len(set(named)) == len(named)
    spare = [number for number in DECK if number not in named]
    deck = []
    for names, size in ((first, 10), (second, 10), (upcard, 1), (stock, 31)):
        deck += cards(names) + [spare.pop() for _ in range(size - len(cards(names)))]
    state = GinRummy(Rules(**rules), history_level).start(0)
    state.hand = Hand(state.rules, deck, dealer=1)
    return state


def holding_eleven(eleven, just_taken=None, second="", **options):
    """Seat 0 has drawn: `just_taken` from the pile, or else the last card from the stock."""
    drawn = just_taken or eleven.split()[-1]
    ten = " ".join(name for name in eleven.split() if name != drawn)
    if just_taken:
        return play(dealt(ten, second, upcard=drawn, **options), actions.ACCEPT)
    state = dealt(ten, second, stock=drawn, **options)
    return play(state, actions.PASS, actions.PASS, actions.DRAW_STOCK)


def draw_position():
    """A state in which the stock and the pile are both open to seat 1."""
    return play(discard_position(), discard("Qc"))


def discard_position():
    """A state in which seat 0 must discard, having just taken 7c from the pile."""
    return holding_eleven("As 2s 3s 7c 7d 7h 9d Jd Th 4c Qc", just_taken="7c")


def bot_steps(state, bots):
    """Plays the game out, yielding each view with its action just before that is played."""
    policies = [
        GinRummy.bots[bot]().start(Rng(state.seed, bot, seat)) for seat, bot in enumerate(bots)
    ]
    while state.to_move():
        view = view_of(state)
        forced = len(view.legal_actions) == 1
        action = view.legal_actions[0] if forced else policies[view.seat](view)
        yield view, action
        play(state, action)
