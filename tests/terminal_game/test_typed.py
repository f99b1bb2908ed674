"""What people type, and what must never be taken for a move."""

from types import SimpleNamespace

import pytest

from gin_eval.cli.screen import read_typed
from gin_eval.games.protocol import Game
from gin_eval.results.records import Conditions

GIN = Conditions(rules={"knock_limit": 100}).set_up("gin_rummy")
RPS = Conditions().set_up("rps")


def gin_view(*moves):
    """On seed 1, seat 0 holds As 3s 5s 7s 6c 7c 6d 8d 5h Kh, and the upcard is 3h."""
    state = GIN.start(1)
    for words in moves:
        (seat,) = state.to_move()
        state.play({seat: {GIN.describe(a): a for a in state.view(seat).legal_actions}[words]})
    return state.view(*state.to_move())


OPENING, KNOCK, DISCARD = gin_view(), gin_view("accept"), gin_view("accept", "pass")
DRAW = gin_view("accept", "pass", "discard Kh")
THROW = RPS.start(1).view(0)


@pytest.mark.parametrize(
    ("game", "view", "move", "spellings"),
    [
        (GIN, OPENING, "accept", ["1", "a", "yes", "take", "take the 3♥", "3h"]),
        (GIN, OPENING, "pass", ["2.", "p", "no", "PASS"]),
        (GIN, DRAW, "draw stock", ["s", "stock", "d s", "deck", "draw from the stock"]),
        (GIN, DRAW, "draw discard", ["discard", "draw d", "take", "pile", "Kh", "take kh"]),
        (GIN, KNOCK, "knock", ["k", "knock", "y", '{"type": "knock"}']),
        (GIN, DISCARD, "discard 7c", ["7c", "d 7C", "d7c", "7 ♣", "discard seven of clubs"]),
        (RPS, THROW, "rock", ["r", " Rock ", "ro", "1", "✊", "\N{FULLWIDTH DIGIT ONE}"]),
    ],
)
def test_short_forms(game, view, move, spellings):
    for typed in spellings:
        assert game.describe(read_typed(game, view, typed).action or {}) == move, typed


@pytest.mark.parametrize(
    ("view", "typed", "message"),
    [
        (DISCARD, "", "none of the moves"),
        (DISCARD, "k", "none of the moves"),
        (DISCARD, "d 6", "none of the moves"),
        (DISCARD, "-1", "none of the moves"),
        (DISCARD, "7c 7s", "none of the moves"),
        (DISCARD, "9" * 5000, "none of the moves"),
        (DISCARD, "0", "numbered 1 to 10"),
        (DISCARD, "d", "could be discard As or"),
        (DISCARD, "10h", "T♥ is not in your hand"),
        (DISCARD, "3h", "cannot discard it"),
        (DISCARD, "knock", "not an action of the discard phase"),
        (DRAW, "draw", "could be draw stock or draw discard"),
        (DRAW, "7c", "none of the moves"),
        (KNOCK, "7c", "not an action of the knock phase"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_slip_is_explained_and_plays_nothing(view, typed, message):
    reading = read_typed(GIN, view, typed)
    assert reading.action is None
    assert message in reading.message


def test_any_games_actions_can_be_typed_by_their_words():
    class Haggling(Game):
        def __init__(self):
            pass

    offers = [{"type": "offer", "keep": {"hats": h, "balls": b}} for h in (0, 1) for b in (0, 1)]
    view = SimpleNamespace(legal_actions=[{"type": "walk_away"}, *offers])
    assert read_typed(Haggling(), view, "walk").action == {"type": "walk_away"}
    assert read_typed(Haggling(), view, "o 1 0").action["keep"] == {"hats": 1, "balls": 0}
    assert read_typed(Haggling(), view, "offer 1").action is None
