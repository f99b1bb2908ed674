"""Gin Rummy players that differ in when they knock, and in how often they move at random.

They had no part in choosing how positions are scored. Keep it so: try a new rule on other players.
"""

from support.flawed_players import Player

from gin_eval.games.gin_rummy import actions

NOISES = (0.01, 0.04, 0.08, 0.15)
TIMINGS = {
    "knocks under 10": lambda view: view.deadwood < 10,
    "knocks under 7": lambda view: view.deadwood < 7,
    "knocks under 3": lambda view: view.deadwood < 3,
    "knocks up to turn 6": lambda view: view.turn <= 6,
    "knocks from turn 12": lambda view: view.turn >= 12,
    "knocks when behind": lambda view: view.scores[view.seat] < view.scores[1 - view.seat],
}
"""Whether to knock without gin. Every player declares gin."""


def _flaw(knocks, noise):
    def flaw(view, rng):
        if rng.random() < noise:
            return rng.choice(view.legal_actions)
        if view.phase == "knock" and view.deadwood and not knocks(view):
            return actions.PASS
        return None

    return flaw


def _players():
    players = []
    for timing, knocks in TIMINGS.items():
        for noise in NOISES:
            players.append(Player(f"{timing}, noise {noise}", _flaw(knocks, noise)))
    return players


KNOCKERS = _players()
