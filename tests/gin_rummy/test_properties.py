"""What holds for all hands and all legal play, on seeded samples."""

import copy

import pyspiel
import pytest

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy import GinRummy, Rules, actions
from gin_eval.games.gin_rummy.cards import DECK, POINTS, cards_in, mask_of
from gin_eval.games.gin_rummy.melds import best_discards, best_melds, deadwood
from gin_eval.games.protocol import IllegalActionError
from tests.gin_rummy.positions import play, view_of

EVERY_ACTION = [
    *(actions.ACCEPT, actions.PASS, actions.KNOCK, actions.GIN),
    *(actions.DRAW_STOCK, actions.DRAW_DISCARD, *actions.DISCARDS, *actions.LAYOFFS),
    *({}, {"type": []}, {"type": "discard"}, {"type": "layoff", "card": 3}),
]
each_seed = pytest.mark.parametrize("seed", range(6))


def random_positions(seed):
    """A high knock limit lets random play reach layoffs."""
    game = GinRummy(Rules(max_hands=3, knock_limit=(10, 45, 55)[seed % 3]), "full")
    state, rng = game.start(seed), Rng("walk", seed)
    while state.to_move():
        yield game, state
        play(state, rng.choice(view_of(state).legal_actions))


def fork(state):
    twin = copy.copy(state)
    twin.finished, twin.hand = list(state.finished), copy.deepcopy(state.hand)
    return twin


def sample_hands(count, size):
    """Every other hand comes from five neighbouring ranks, where melds overlap."""
    rng = Rng("hands", size)
    for number in range(count):
        low = rng.choice(range(9))
        pool = [card for card in DECK if low <= card % 13 < low + 5] if number % 2 else DECK
        yield rng.shuffled(pool)[:size]


@each_seed
def test_no_card_is_lost_or_doubled(seed):
    for _, state in random_positions(seed):
        hand = state.hand
        held = cards_in(hand.held[0]) + cards_in(hand.held[1])
        assert sorted([*held, *hand.pile, *hand.stock, *hand.layoffs]) == list(DECK)


@each_seed
def test_exactly_the_listed_actions_are_accepted(seed):
    for _, state in random_positions(seed):
        view, before = view_of(state), copy.deepcopy(vars(state.hand))
        for action in EVERY_ACTION:
            if action in view.legal_actions:
                assert vars(play(fork(state), action).hand) != before
            else:
                with pytest.raises(IllegalActionError):
                    play(state, action)
        with pytest.raises(IllegalActionError):
            state.play({1 - view.seat: view.legal_actions[0]})
        assert (view_of(state), vars(state.hand)) == (view, before)


@each_seed
def test_swapping_hidden_cards_changes_nothing_shown(seed):
    rng = Rng("swap", seed)
    for game, state in random_positions(seed):
        view, twin = view_of(state), fork(state)
        game.redraw_hidden(twin, view.seat, rng)
        assert twin.hand.deck != state.hand.deck
        assert view_of(twin) == view
        assert view_of(twin).to_json() == view.to_json()
        assert game.prompt_names(view_of(twin)) == game.prompt_names(view)


def test_deadwood_and_melds_agree_with_open_spiel():
    peer = pyspiel.gin_rummy.GinRummyUtils(13, 4, 10)
    for cards in sample_hands(5_000, 10):
        hand, least = mask_of(cards), peer.min_deadwood(cards)
        melds = [cards_in(meld) for meld in best_melds(hand)]
        assert deadwood(hand) == least
        assert all(peer.is_rank_meld(meld) or peer.is_suit_meld(meld) for meld in melds)
        assert sum(POINTS[c] for c in cards) - sum(POINTS[c] for m in melds for c in m) == least


def test_best_discards_agree_with_trying_each():
    for cards in sample_hands(3_000, 11):
        hand, allowed = mask_of(cards), sorted(cards[1:])
        left = {card: deadwood(hand ^ 1 << card) for card in allowed}
        least = min(left.values())
        tied = [card for card in allowed if left[card] == least]
        assert best_discards(hand, mask_of(allowed)) == (least, mask_of(tied))
