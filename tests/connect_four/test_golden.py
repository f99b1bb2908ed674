"""Recordings depend on the bots' play, the positions and the prompts. None may ever change."""

import pytest

from gin_eval.common.naming import digest
from tests.connect_four.matches import GAME, first_block, match


def play(name):
    return [match(name, name, seed)[1].details["columns"] for seed in range(5)]


def positions():
    found = []
    for each in first_block():
        shown = [GAME.prompt_names(each.view), each.view.legal_actions]
        found.append([each.id, each.source, shown, each.losses, each.skills, each.twin])
    return found


def templates():
    names = ("system", "turn", "feedback")
    return [(GAME.prompts / "v1" / f"{name}.txt").read_bytes().hex() for name in names]


GOLDEN = {
    "random": (lambda: play("random"), "9b1bcdd5d8a31783"),
    "simple": (lambda: play("simple"), "09fe2c6fd09a0c9c"),
    "expert": (lambda: play("expert"), "4184c1f03c3314ad"),
    "positions": (positions, "350e9e1db5227902"),
    "templates": (templates, "e95e2cb4d5dad99b"),
}


@pytest.mark.parametrize("name", GOLDEN)
def test_released_behaviour_is_unchanged(name):
    produce, pinned = GOLDEN[name]
    assert digest(produce()) == pinned
