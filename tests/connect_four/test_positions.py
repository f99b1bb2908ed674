import pytest

from gin_eval.games.connect_four import ConnectFour, skills
from gin_eval.games.connect_four.solver import move_values
from gin_eval.games.protocol import RandomBot
from tests.connect_four.matches import GAME, first_block, spiel_after, view_of


def test_each_position_is_of_a_game_in_progress_in_which_the_move_matters():
    for position in first_block():
        spiel = spiel_after(position.view.moves)
        assert position.view.legal_actions == tuple(
            GAME.actions_of(spiel, position.view.seat).values()
        )
        values = move_values(position.view.board, 100_000).values()
        assert list(position.losses) == [max(values) - value for value in values]
        assert 0 < max(position.losses) <= position.forfeit_loss == max(values) + 1


def test_a_block_comes_from_many_games_and_tests_every_skill():
    assert len({position.source for position in first_block()}) >= 15
    tested = set()
    for position in first_block():
        assert bool(position.skills) == bool(position.weight) == (position.twin is None)
        tested.update(position.skills)
        for passing in position.skills.values():
            assert len(passing) < len(position.losses)
            assert min(position.losses[place] for place in passing) == 0
    assert tested == {skill.key for skill in GAME.skills()}


def test_a_twin_is_the_mirror_image():
    by_id = {position.id: position for position in first_block()}
    twins = [position for position in first_block() if position.twin]
    assert len(twins) == 3
    for twin in twins:
        original = by_id[twin.twin.original]
        rows = original.view.to_json()["board"]
        assert twin.view.to_json()["board"] == [row[::-1] for row in rows]
        for action, same in zip(original.view.legal_actions, twin.twin.same_move, strict=True):
            assert [twin.view.legal_actions[place] for place in same] == [
                {"column": 8 - action["column"]}
            ]


def test_seeds_and_blocks_differ_and_a_new_bot_changes_nothing(monkeypatch):
    def boards(seed, index):
        return [position.view.board for position in GAME.position_block(seed, index, 6)]

    before = boards(1, 0)
    assert len({*before, *boards(2, 0), *boards(1, 1)}) == 18
    monkeypatch.setattr(ConnectFour, "bots", {"another": RandomBot})
    assert boards(1, 0) == before


@pytest.mark.parametrize(
    ("columns", "values", "passing"),
    [
        ("121212", [1, 1, -1, -1, -1, -1, -1], {"completes_four": [0]}),
        ("12121", [0, -1, -1, -1, -1, -1, -1], {"blocks_four": [0]}),
        ("4455", [0, 0, 1, 0, 0, 1, 0], {"forces_win": [2, 5]}),
        ("445", [-1, -1, 0, -1, -1, 0, -1], {"holds_draw": [2, 5]}),
        ("21327173", [0, 0, 0, -1, 0, 0, 0], {"gives_no_four": [0, 1, 2, 4, 5, 6]}),
    ],
)
def test_skills_follow_from_the_board_and_the_values_given(columns, values, passing):
    assert skills.tested(view_of(columns).board, dict(enumerate(values))) == passing


def test_the_quick_gate_cuts_no_loss_short():
    mean_weight = sum(position.weight for position in first_block()) / 50
    worst = max(position.forfeit_loss * position.weight for position in first_block())
    assert worst / mean_weight <= GAME.loss_cap < 1.01 * worst / mean_weight
