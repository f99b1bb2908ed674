"""The expert finds patterns fast, is hard to exploit, and never changes its play."""

import hashlib

import pytest

from gin_eval.common.randomness import Rng
from gin_eval.games.rps.expert import Expert


def win_stay_lose_shift(own, other):
    return (own[-1] + (gain(own[-1], other[-1]) < 1)) % 3 if own else 0


PATTERNS = {
    "rock": lambda own, other: 0,
    "scissors": lambda own, other: 2,
    "cycle": lambda own, other: len(own) % 3,
    "long cycle": lambda own, other: (0, 0, 2, 1, 2)[len(own) % 5],
    "copy": lambda own, other: other[-1] if other else 1,
    "beat last": lambda own, other: (other[-1] + 1) % 3 if other else 2,
    "beat last but one": lambda own, other: (other[-2] + 1) % 3 if len(other) > 1 else 0,
    "win stay, lose shift": win_stay_lose_shift,
}


def gain(mine, theirs):
    return (0, 1, -1)[(mine - theirs) % 3]


def gains(opponent, rounds, seed=0, noise=0.0):
    expert, slips = Expert(Rng("expert", seed)), Rng("slips", seed)
    mine, theirs = [], []
    for _ in range(rounds):
        move = expert.choose(mine, theirs)
        theirs.append(opponent(theirs, mine))
        mine.append(slips.choice(range(3)) if slips.random() < noise else move)
    return list(map(gain, mine, theirs))


def test_play_never_changes():
    """Recorded matches depend on this digest: a different player needs a different name."""
    expert, world = Expert(Rng("golden")), Rng("world")
    patterns = [*PATTERNS.values(), lambda own, other: world.choice(range(3))]
    played, answered, mine, theirs = [], [], [], []
    for index in range(1800):
        move = expert.choose(mine, theirs) if world.random() < 0.9 else world.choice(range(3))
        answer = patterns[index // 100 % len(patterns)](answered, played)
        answered.append(answer if world.random() < 0.6 else world.choice(range(3)))
        played.append(move)
        mine.append(move if world.random() < 0.97 else None)
        theirs.append(answered[-1] if world.random() < 0.97 else None)
    assert hashlib.sha256(bytes(played)).hexdigest()[:16] == "ad104330ef74ca53"


@pytest.mark.parametrize("name", PATTERNS)
def test_finds_a_pattern_within_fifteen_rounds(name):
    for seed in range(5):
        assert gains(PATTERNS[name], 60, seed)[15:].count(1) >= 43


def test_follows_a_change_of_pattern():
    def switcher(own, other):
        return PATTERNS["cycle" if len(own) < 30 else "beat last"](own, other)

    assert gains(switcher, 75)[45:].count(1) >= 27


def test_learns_from_the_moves_played_rather_than_those_chosen():
    # A third of the slips win anyway, so perfect play wins 80% of rounds.
    assert gains(PATTERNS["beat last"], 300, noise=0.3).count(1) >= 215


def test_an_opponent_that_knows_its_plans_gains_little():
    twin = Expert(Rng("other dice"))
    results = gains(lambda own, other: (twin.choose(other, own) + 1) % 3, 2000)
    # The bankroll allows 112, and chance has a standard deviation of 36.
    assert sum(results) > -220


def test_catches_up_on_rounds_in_which_it_was_not_asked():
    theirs = [index % 3 for index in range(31)]
    mine = [0] * 31
    expert = Expert(Rng("late"))
    for asked in (14, 14, 22, 30):
        assert gain(expert.choose(mine[:asked], theirs[:asked]), theirs[asked]) == 1


@pytest.mark.parametrize(
    ("mine", "theirs"), [([None] * 12, [2] * 12), ([1, 1, None] * 4, [2, None, None] * 4)]
)
def test_sees_through_forfeited_moves(mine, theirs):
    assert {Expert(Rng(seed)).choose(mine, theirs) for seed in range(10)} == {0}


@pytest.mark.parametrize("history", [[], [None] * 5])
def test_plays_at_random_with_nothing_to_go_on(history):
    moves = [Expert(Rng(seed)).choose(history, history) for seed in range(30)]
    assert set(moves) == {0, 1, 2}
    assert {type(move) for move in moves} == {int}
