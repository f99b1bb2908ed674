"""The bit boards and the solver, against OpenSpiel's rules and its plain search."""

from open_spiel.python.algorithms.minimax import alpha_beta_search

from gin_eval.games.connect_four.board import Board, has_four
from gin_eval.games.connect_four.solver import move_values
from gin_eval.games.connect_four.view import rows_after
from tests.connect_four.matches import GAME, match, spiel_after, view_of


def views(games):
    for seed in range(games):
        yield from match("simple", "simple", seed)[0]


def winning_columns(spiel):
    return [column for column in spiel.legal_actions() if any(spiel.child(column).returns())]


def test_the_board_follows_the_rules():
    for view in views(40):
        spiel, board = spiel_after(view.moves), view.board
        assert rows_after(view.moves) == spiel.observation_string(0).upper().split()
        assert view.seat == spiel.current_player()
        assert board.columns() == spiel.legal_actions()
        assert board.winning_columns() == winning_columns(spiel)
        for column in board.columns():
            wins = column in board.winning_columns()
            assert has_four(board.after(column).theirs) == wins
            if not wins:
                assert (column in board.safe_columns()) != bool(
                    winning_columns(spiel.child(column))
                )


def test_values_are_those_of_a_plain_search():
    seen = []
    for view in views(150):
        if len(view.moves) < 32:
            continue
        expected = {}
        for column in view.board.columns():
            child = spiel_after([*view.moves, column])
            expected[column], _ = alpha_beta_search(
                GAME.engine(), child, maximizing_player_id=view.seat
            )
        assert move_values(view.board, 100_000) == expected, view.moves
        seen += expected.values()
    assert min(seen.count(value) for value in (-1, 0, 1)) >= 30


def test_a_board_that_is_not_proved_has_no_values():
    assert move_values(Board(), 500) is None
    # One move wins at once, but the others are not proved.
    assert move_values(view_of("121212").board, 3) is None


def test_more_nodes_never_change_a_value():
    late = [view.board for view in views(12) if len(view.moves) >= 22]
    solved = [board for board in late if move_values(board, 50)]
    assert 0 < len(solved) < len(late)
    for board in solved:
        assert move_values(board, 50) == move_values(board, 100_000)
