"""Luck has a mean of exactly zero, explains much of a result, and never changes."""

import numpy as np
import pytest

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy import GinRummy, Rules, actions, masks
from gin_eval.games.gin_rummy.cards import DECK, mask_of
from gin_eval.games.gin_rummy.hand import Hand
from gin_eval.games.gin_rummy.melds import best_discards, deadwood, meldable
from gin_eval.games.gin_rummy.state import shuffled_deck
from gin_eval.games.protocol import Forfeit, Step
from tests.gin_rummy.positions import bot_steps, dealt, view_of

ROUNDING = 1e-6
GOLDEN = [0.531252, 0.588248, -0.327712, -0.016672, 0.550913, 0.485113, -0.412958, 0.44617]
RULES = [
    {},
    {"target_score": 1},
    {"target_score": 10_000, "max_hands": 3},
    {"max_hands": 1, "knock_limit": 100, "undercut_bonus": 1000},
    {"knock_limit": 0, "gin_bonus": 0, "big_gin": True, "auto_layoff": True, "max_turns": 9},
]


def luck_of(state, steps):
    return GinRummy(state.rules).luck(steps, state.outcome())


def played(seed, bots=("simple", "patient"), **rules):
    state = GinRummy(Rules(**rules)).start(seed)
    return state, [Step(view.seat, view, action) for view, action in bot_steps(state, bots)]


def forfeit_game(state, steps):
    view = view_of(state)
    state.play({view.seat: Forfeit.ERROR})
    return luck_of(state, [*steps, Step(view.seat, view, None)])


def replayed(state, steps, deck=None):
    """A new game after the same steps, with another deck for the hand of the last one."""
    again, seen = GinRummy(state.rules).start(state.seed), []
    for step in steps:
        if deck and step.view.hand_index == steps[-1].view.hand_index and not step.view.events:
            again.hand = Hand(again.rules, deck, again.hand.dealer)
        seen.append(Step(step.seat, view_of(again), step.action))
        again.play({step.seat: step.action})
    return again, seen


def swapped(deck, one, other):
    deck = list(deck)
    deck[one], deck[other] = deck[other], deck[one]
    return deck


@pytest.mark.parametrize("rules", RULES)
def test_a_deal_averages_zero_over_upcards_and_the_exchange_of_hands(rules):
    deck, lucks = shuffled_deck(3, 0), []
    for order in (deck, deck[10:20] + deck[:10] + deck[20:]):
        for upcard in range(20, 52):
            state = GinRummy(Rules(**rules)).start(0)
            state.hand = Hand(state.rules, swapped(order, 20, upcard), dealer=1)
            lucks.append(forfeit_game(state, []))
    assert np.mean(lucks) == pytest.approx(0, abs=ROUNDING)
    assert np.std(lucks) > 100 * ROUNDING


@pytest.mark.parametrize("rules", RULES)
def test_a_draw_averages_zero_over_the_stock_even_if_the_game_is_then_forfeited(rules):
    state, steps = played(5, **rules)
    last = max(at for at, step in enumerate(steps) if step.action == actions.DRAW_STOCK)
    view = steps[last].view
    deck, top = shuffled_deck(5, view.hand_index), 52 - view.stock_size
    before = forfeit_game(*replayed(state, steps[:last]))
    lucks = [
        forfeit_game(*replayed(state, steps[: last + 1], swapped(deck, top, card)))
        for card in range(top, 52)
    ]
    assert np.mean(lucks) == pytest.approx(before, abs=2 * ROUNDING)
    assert np.std(lucks) > 100 * ROUNDING


def test_the_order_of_the_cards_never_drawn_does_not_count():
    state, steps = played(2)
    view = steps[-1].view
    deck, top = shuffled_deck(2, view.hand_index), 52 - view.stock_size
    reordered = replayed(state, steps, deck[:top] + deck[top:][::-1])
    assert luck_of(*reordered) == luck_of(state, steps)


def test_a_fine_deal_is_lucky_for_the_seat_that_gets_it():
    fine, poor = "As 2s 3s 7c 7d 7h 9d Td Jd 2c", "Ks Qc Jh 9s 8c 6d 5h 4c 3d Ah"
    assert forfeit_game(dealt(fine, poor), []) > 0.05
    assert forfeit_game(dealt(poor, fine), []) < -0.05


def test_luck_is_unknown_in_the_middle_of_a_hand():
    state, steps = played(1)
    assert luck_of(*replayed(state, steps[:5])) is None
    assert luck_of(*replayed(state, [])) == 0


@pytest.mark.parametrize("rules", [{}, {"target_score": 25}])
def test_luck_explains_most_of_a_result_between_equals(rules):
    games = [played(seed, ("simple", "simple"), **rules) for seed in range(60)]
    shares = np.array([state.outcome().winner == 0 for state, _ in games])
    assert np.var(shares - np.array([luck_of(*game) for game in games])) < 0.55 * np.var(shares)


def test_arrays_of_hands_have_the_deadwood_that_the_engine_finds():
    rng = Rng("luck deadwood")
    pools = [DECK, *([card for card in DECK if low <= card % 13 < low + 4] for low in (0, 5, 9))]
    hands = [mask_of(rng.shuffled(pool)[:11]) for pool in pools * 500]
    array = np.array(hands)
    assert masks.arrange(array)[0].tolist() == [deadwood(hand) for hand in hands]
    after_discard = masks.arrange(array, discarding=True)[0]
    assert after_discard.tolist() == [best_discards(hand, hand)[0] for hand in hands]
    assert masks.completing(array).tolist() == [
        sum(meldable(hand | 1 << card) & 1 << card for card in DECK) & ~hand for hand in hands
    ]


def test_released_values_never_change():
    games = [played(seed) for seed in (1, 2, 3)]
    games += [played(4, ("random", "simple")), *(played(5, **rules) for rules in RULES[1:])]
    assert GinRummy.luck_version == 1
    assert [luck_of(*game) for game in games] == GOLDEN
