import tracemalloc
from itertools import product
from math import sqrt

import pytest
from pydantic import ValidationError

from gin_eval.games.protocol import IllegalActionError, UnreadableActionError
from gin_eval.games.rps import Rules
from gin_eval.games.rps.rules import ACTIONS
from gin_eval.players.replies import read_reply
from tests.rps.matches import GAME, bot, letters, match, script

ROCK, PAPER, SCISSORS = ACTIONS
OPENING = GAME.start(0).view(0)


def finished(first, second, **rules):
    moves = script("p" * first + "s" * second)
    return match(moves, script("r"), target_wins=500, max_rounds=first + second, **rules)[1]


@pytest.mark.parametrize(("first", "second"), list(product("rpsx", repeat=2)))
def test_a_round(first, second):
    beats = {"rs", "sp", "pr", "rx", "px", "sx"}
    _, outcome = match(script(first), script(second), max_rounds=1)
    assert outcome.scores == (first + second in beats, second + first in beats)
    assert (letters(outcome, 0), letters(outcome, 1)) == (first, second)


@pytest.mark.parametrize(("decisive", "lead"), [(50, 12), (100, 18), (150, 22)])
def test_the_lead_that_wins(decisive, lead):
    most, least = (decisive + lead) // 2, (decisive - lead) // 2
    assert (finished(most, least).winner, finished(least, most).winner) == (0, 1)
    assert finished(most - 1, least + 1).winner is None
    z = (most / decisive - 0.5) / sqrt(0.25 / decisive)
    assert finished(least, most).details["z"] == pytest.approx(z)


def test_z_must_exceed_the_threshold():
    assert finished(12, 4, z_threshold=2).winner is None
    assert finished(12, 4, z_threshold=1.99).winner == 0


def test_a_match_ends_at_the_target_or_the_last_round():
    _, won = match(script("pr"), script("r"))
    assert (won.scores, len(won.details["rounds"]), won.details["z"]) == ((50, 0), 99, 50 / 50**0.5)
    _, tied = match(script("r"), script("r"))
    assert (tied.winner, len(tied.details["rounds"]), tied.details["z"]) == (None, 150, 0)


def test_luck_alone_names_a_winner_one_time_in_ten():
    winners = 0
    first, second = bot("random"), bot("random", seat=1)
    for _ in range(5_000):
        state = GAME.start(0)
        while not state.over:
            state.play({0: first(OPENING), 1: second(OPENING)})
        winners += state.outcome().winner is not None
    assert winners / 5_000 == pytest.approx(0.10, abs=0.015)


@pytest.mark.parametrize("moves", [{0: ROCK}, {0: ROCK, 1: {"move": "well"}}, {}])
def test_a_bad_turn_changes_nothing(moves):
    state = GAME.start(0)
    with pytest.raises(IllegalActionError):
        state.play(moves)
    assert state.view(0) == OPENING
    assert state.outcome().details == {"rounds": [], "z": 0}


@pytest.mark.parametrize(
    "rules", [{"target_wins": 0}, {"max_rounds": 5_001}, {"z_threshold": -1}, {"z_threshold": True}]
)
def test_rules_have_bounds(rules):
    with pytest.raises(ValidationError):
        Rules(**rules)


def test_the_history_in_the_prompt_and_in_the_log():
    steps, _ = match(script("rpsxx"), script("srsrx"))
    assert GAME.prompt_names(steps[10].view)["history"] == "1rs1 2pr1 3ssT 4xr2 5xxT"
    assert steps[41].view.to_json()["last_rounds"] == "16rs1 17pr1 18ssT 19xr2 20xxT"


def test_a_view_shows_nothing_of_later_rounds():
    short, _ = match(script("rp"), script("s"), max_rounds=3)
    long, _ = match(script("rp"), script("s"), max_rounds=30)
    view = long[5].view
    assert (view.mine, view.theirs) == (bytes([2, 2]), bytes([0, 1]))
    assert {view} == {short[5].view}
    assert view not in (long[4].view, long[7].view)


def test_the_views_of_a_match_grow_in_step_with_its_rounds():
    def sizes(rounds):
        tracemalloc.start()
        steps, _ = match(script("r"), script("r"), max_rounds=rounds)
        held, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        # asyncio.run takes the repr of its result, which holds every view.
        return held, len(repr(steps))

    for small, large in zip(sizes(1_000), sizes(4_000), strict=True):
        assert large < 6 * small


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ('{"move": "rock"}', ROCK),
        ('{"Move": " PAPER ", "why": "rock"}', PAPER),
        ('{"move": "s"}', SCISSORS),
        ('{"move": "✂️"}', SCISSORS),
        ('{"action": {"move": "paper"}}', PAPER),
        ('{"choice": "scissor"}', SCISSORS),
        ('{"type": "throw", "move": "rock"}', ROCK),
        ('{"move": "rock or paper"}', None),
        ('{"opponent": "rock"}', None),
        ("rock", None),
    ],
)
def test_reading_a_reply(reply, action):
    assert read_reply(GAME, OPENING, reply, "stop").action == action


@pytest.mark.parametrize("value", [None, 1, 1.5, True, [], ["rock"], {"a": {}}, "", "\ud800"])
def test_any_json_is_read_without_a_guess(value):
    assert GAME.read_action({"action": value}, OPENING) is None
    for written in ({"move": value}, {"move": "rock", "MOVE": value}):
        with pytest.raises(UnreadableActionError):
            GAME.read_action(written, OPENING)
