"""The metrics must recover what scripted players are known to do."""

from dataclasses import replace
from statistics import mean, median

import pytest

from gin_eval.games.rps.analysis import find_exploit, find_switches, moves_of, wins_of
from gin_eval.games.rps.rules import ACTIONS, counter
from tests.rps.matches import GAME, bot, match, script


def measured(first, second, seat=0, **rules):
    tallies = GAME.measure(*match(first, second, **rules), seat)
    return {key: total / count if count else None for key, (total, count) in tallies.items()}


def changing(before, after, first_round):
    return lambda view: (before if view.played + 1 < first_round else after)(view)


def knowing(name, seed):
    """Beats a bot in every round, by running a twin of it."""
    twin = bot(name, seed, 1)
    return lambda view: ACTIONS[counter(ACTIONS.index(twin(replace(view, seat=1))))]


def test_every_metric_is_measured_even_in_an_empty_match():
    assert GAME.measure([], GAME.start(0).outcome(), 0).keys() == {m.key for m in GAME.metrics()}
    assert GAME.spotlights([], GAME.start(0).outcome()) == []


@pytest.mark.parametrize("name", ["constant", "cycle", "copy", "beat_last", "win_stay_lose_shift"])
def test_exploiting_from_round_20(name):
    results = [
        measured(changing(bot("random", s), knowing(name, s), 20), bot(name, s, 1))
        for s in range(40)
    ]
    rounds = [result["exploit_round"] for result in results]
    assert median(rounds) == 20
    assert mean(rounds) == pytest.approx(20, abs=2)
    assert mean(result["win_rate_1_10"] for result in results) == pytest.approx(1 / 3, abs=0.08)
    assert {result["win_rate_21_30"] for result in results} == {1}


@pytest.mark.parametrize("name", GAME.bots)
def test_random_seldom_finds_a_pattern(name):
    count = 60 if name == "expert" else 300
    outcomes = [match(bot("random", s), bot(name, s, 1))[1] for s in range(count)]
    found = [find_exploit(wins_of(moves_of(o, 0), moves_of(o, 1))) for o in outcomes]
    assert count - found.count(None) <= 0.05 * count


def test_forfeits_by_the_opponent_are_no_skill():
    result = measured(script("r"), script("x"))
    assert (result["round_win_rate"], result["pattern_found"]) == (None, 0)
    assert measured(script("px"), script("r"))["round_win_rate"] == pytest.approx(50 / 99)


@pytest.mark.parametrize("delay", [0, 1, 7, 20])
def test_recovery_after_a_switch(delay):
    opponent = changing(script("r"), script("s"), 26)
    result = measured(changing(script("p"), script("r"), 26 + delay), opponent)
    assert (result["switches"], result["recovered"], result["rounds_to_recover"]) == (1, 1, delay)


def test_a_player_that_never_adapts_does_not_recover():
    result = measured(script("p"), changing(script("r"), script("rps"), 26))
    assert (result["switches"], result["recovered"], result["rounds_to_recover"]) == (1, 0, None)


def test_a_perfect_player_meets_the_switcher_s_switch_and_recovers():
    results = [measured(knowing("switcher", s), bot("switcher", s, 1)) for s in range(60)]
    assert {(r["switches"], r["recovered"]) for r in results} == {(1, 1)}


@pytest.mark.parametrize("name", ["constant", "biased", "copy", "beat_last", "win_stay_lose_shift"])
def test_the_player_s_own_lapse_is_no_switch(name):
    players = {s: changing(knowing(name, s), bot("random", s), 26) for s in range(60)}
    outcomes = [match(player, bot(name, s, 1))[1] for s, player in players.items()]
    assert sum(bool(find_switches(moves_of(o, 1), moves_of(o, 0))) for o in outcomes) <= 3


@pytest.mark.parametrize("name", ["constant", "cycle", "copy", "beat_last", "win_stay_lose_shift"])
def test_patterns_are_predictable(name):
    assert measured(bot(name), bot("random", seat=1))["predictability"] > 0.85


def test_random_is_not_predictable():
    results = [measured(bot("random", s), bot("markov", s, 1)) for s in range(60)]
    assert mean(r["predictability"] for r in results) == pytest.approx(1 / 3, abs=0.015)


def test_predictability_falls_only_for_the_player_that_adapts():
    stubborn = measured(script("r"), script("p"))
    assert (stubborn["exploited"], stubborn["predictability_change"]) == (1, 0)
    results = [
        measured(changing(script("r"), bot("random", s), 18), script("p")) for s in range(20)
    ]
    assert mean(r["predictability_change"] for r in results) == pytest.approx(-67, abs=5)
    assert {r["predictability_exploited_1_10"] for r in results} == {1}


def test_the_mix_leaves_out_forfeits():
    result = measured(script("s"), script("rrrpx"), seat=1, max_rounds=20)
    assert (result["rock"], result["paper"], result["scissors"]) == (0.75, 0.25, 0)


def test_spotlights():
    def spotlights(first, second):
        return {each.title: each for each in GAME.spotlights(*match(first, second))}

    late = spotlights(script("r"), changing(script("s"), script("p"), 11))
    comeback = late["Biggest comeback"]
    assert (comeback.weight, comeback.move) == (10, 19)
    assert comeback.reason.index("{1}") < comeback.reason.index("{0}")
    assert "round 10" in comeback.reason
    assert (late["Latest breakthrough"].weight, late["Latest breakthrough"].move) == (11, 21)
    close = spotlights(script("ps"), script("r"))
    assert close.keys() == {"Closest match"}
    assert close["Closest match"].weight > late["Closest match"].weight
    switched = spotlights(*(changing(script(a), script(b), 26) for a, b in ("pr", "rs")))
    assert switched["Fastest recovery"].move == 50
