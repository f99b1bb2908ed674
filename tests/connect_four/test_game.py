import pytest
from pydantic import ValidationError

from gin_eval.conformance import check_game
from gin_eval.games.connect_four import ConnectFour, Rules
from gin_eval.games.protocol import Forfeit, Rng, Step, UnreadableActionError
from tests.connect_four.matches import GAME, match, view_of


def test_it_keeps_the_promises_of_a_game():
    check_game("connect_four")


def test_seeds_give_different_openings_unless_the_rules_ask_for_none():
    openings = {GAME.start(seed).view(0).moves for seed in range(50)}
    assert len(openings) >= 45 and {len(moves) for moves in openings} == {4}
    assert ConnectFour(Rules(opening_discs=0)).start(1).view(0).moves == ()
    with pytest.raises(ValidationError):
        Rules(opening_discs=7)  # The seventh could make four.


def test_four_in_a_line_wins_and_a_forfeit_loses():
    state = ConnectFour(Rules(opening_discs=0)).start(1)
    for turn, column in enumerate([1, 2, 1, 2, 1, 2, 1]):
        state.play({turn % 2: {"column": column}})
    assert not state.to_move() and state.outcome().winner == 0
    assert state.outcome().scores == (1, 0)
    assert state.outcome().details == {"columns": [1, 2, 1, 2, 1, 2, 1]}
    state = GAME.start(1)
    state.play({0: Forfeit.ERROR})
    assert not state.to_move() and state.outcome().winner == 1


def test_the_prompt_shows_the_board_upright():
    names = GAME.prompt_names(view_of("441"))
    assert (names["your_mark"], names["opponent_mark"]) == ("O", "X")
    empty = [". . . . . . ."] * 4
    assert names["board"].split("\n") == ["1 2 3 4 5 6 7", *empty, ". . . O . . .", "X . . X . . ."]


@pytest.mark.parametrize(
    ("written", "column"),
    [
        ({"column": 4}, 4),
        ({"Column ": "4"}, 4),
        ({"column": 4.0}, 4),
        ({"move": "Column 4"}, 4),
        ({"action": "drop", "col": 4}, 4),
        ({"column": 4, "move": 12}, 4),
        ({"column": 0}, 0),
        ({"move": "left"}, None),
        ({"row": 4}, None),
    ],
)
def test_reading_a_reply(written, column):
    expected = None if column is None else {"column": column}
    assert GAME.read_action(written, view_of("")) == expected


@pytest.mark.parametrize(
    "written",
    [{"column": value} for value in (True, None, 3.5, [4], "3 or 4")] + [{"col": 1, "move": 2}],
)
def test_an_unclear_column_is_never_guessed(written):
    with pytest.raises(UnreadableActionError):
        GAME.read_action(written, view_of(""))


def test_feedback_says_what_is_wrong_with_a_column():
    view = view_of("444444")
    assert {"column": 4} not in view.legal_actions
    assert str(GAME.why_illegal({"column": 4}, view)) == "Column 4 is full."
    assert GAME.why_illegal({"column": 0}, view).kind == "no_such_column"


@pytest.mark.parametrize(
    ("columns", "column", "said"),
    [
        ("121212", 1, None),
        ("121212", 2, "Column 1 would have made four."),
        ("12121", 1, None),
        ("12121", 2, "This lets the opponent make four, and column 1 would not have."),
        ("33445", 7, None),  # Both ends are open, so nothing helps.
    ],
)
def test_only_certain_mistakes_are_marked(columns, column, said):
    view = view_of(columns)
    assert GAME.mistake(Step(view.seat, view, {"column": column})) == said


@pytest.mark.parametrize("bot", ["simple", "expert"])
@pytest.mark.parametrize(("columns", "column"), [("121212", 1), ("76767", 7)])
def test_bots_win_first_and_then_block(bot, columns, column):
    for seed in range(5):
        assert GAME.bots[bot]().start(Rng(seed))(view_of(columns)) == {"column": column}


@pytest.mark.parametrize(("better", "worse"), [("simple", "random"), ("expert", "simple")])
def test_the_bots_are_in_order_of_strength(better, worse):
    wins = 0
    for seed in range(8):
        wins += match(better, worse, seed)[1].winner == 0
        wins += match(worse, better, seed)[1].winner == 1
    assert wins >= 13
