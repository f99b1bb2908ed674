import json
import re
from copy import deepcopy

import pyspiel
import pytest
from jsonschema import Draft202012Validator

from gin_eval.common.errors import GinEvalError
from gin_eval.conformance import check_game
from gin_eval.evalfile.json_schema import schema_text
from gin_eval.fake_provider.behaviour import Answer
from gin_eval.games.openspiel import loading
from gin_eval.games.openspiel.any_game import AnyGame
from gin_eval.games.protocol import Forfeit, Rng
from gin_eval.games.registry import game_type, why_unplayable
from gin_eval.players.replies import read_reply
from tests.project import RANDOM, model, path_with

BREAKTHROUGH = "openspiel:breakthrough(rows=6,columns=6)"


def game_named(game_string):
    kind = game_type(f"openspiel:{game_string}")
    return kind(kind.rules_type())


def played(state, *moves):
    for move in moves:
        state.play({state.to_move()[0]: {"move": move}})
    return state


@pytest.mark.parametrize(
    "game_string",
    [
        "tic_tac_toe",
        "breakthrough(rows=6, columns=6)",
        "hex(board_size=4)",
        "nim",
        "mancala",
        "dots_and_boxes",
        "misere(game=tic_tac_toe())",
        "pig(winscore=20)",
        "kuhn_poker",
        "python_kuhn_poker",
        "phantom_ttt",
        "dark_hex",
        "sheriff",
        "first_sealed_auction",
        "goofspiel(num_cards=4,imp_info=True)",
        "oshi_zumo(coins=8,horizon=20)",
        "matrix_pd",
    ],
)
def test_it_conforms(game_string):
    check_game(f"openspiel:{game_string}", seeds=range(2))


@pytest.mark.parametrize(
    ("game_string", "reason"),
    [
        ("tic_tac_to", "Did you mean 'tic_tac_toe'?"),
        ("breakthrough(row=6)", "unknown parameter 'row'. Did you mean 'rows'?"),
        ("breakthrough(rows=6", "write a game as in"),
        ("", "write a game as in"),
        ("breakthrough(rows=many)", "OpenSpiel says"),
        ("kuhn_poker(players=3)", "needs two players, and has 3. Give it the parameter players=2."),
        ("catch", "needs two players, and has 1."),
        ("mfg_crowd_modelling", "not for two players"),
        ("negotiation", "a seed would not repeat it"),
        ("pig(horizon=1000000)", "may never end"),
        ("efg_game(filename=mine.efg)", "reads a file"),
    ],
)
def test_a_game_that_cannot_be_played_is_refused_with_the_reason(game_string, reason):
    assert reason in why_unplayable(f"openspiel:{game_string}")


def test_chance_comes_from_the_seed():
    game = game_named("kuhn_poker")
    deals = [tuple(game.start(seed).spiel.history()) for seed in range(600)]
    assert deals[:20] == [tuple(game.start(seed).spiel.history()) for seed in range(20)]
    assert len(set(deals)) == 6
    assert all(70 < deals.count(deal) < 130 for deal in set(deals))


def test_a_seat_sees_its_own_card_and_not_the_other():
    game, prompts = game_named("kuhn_poker"), {}
    for seed in range(60):
        state = played(game.start(seed), "Bet")
        own_card = state.spiel.history()[1]
        prompts.setdefault(own_card, set()).add(str(game.prompt_names(state.view(1))))
    assert [len(texts) for texts in prompts.values()] == [1, 1, 1]
    assert len(set().union(*prompts.values())) == 3


def test_the_check_of_secrecy_does_change_what_is_hidden():
    game = game_named("phantom_ttt")
    state, pasts = played(game.start(0), "x(0,0)"), set()
    for seed in range(10):
        twin = deepcopy(state)
        game.redraw_hidden(twin, 1, Rng(seed))
        pasts.add(tuple(twin.spiel.history()))
    assert len(pasts) > 2


def test_with_nothing_hidden_a_seat_sees_the_board():
    state = played(game_named("tic_tac_toe").start(0), "x(1,1)")
    assert state.view(1).text == "...\n.x.\n..."


def test_the_higher_payoff_wins():
    state = played(game_named("kuhn_poker").start(0), "Pass", "Bet", "Pass")
    assert (state.outcome().scores, state.outcome().winner) == ((-1, 1), 1)


@pytest.mark.parametrize(("second", "winner"), [({"move": "Cooperate"}, 1), (Forfeit.ERROR, None)])
def test_a_forfeit_loses_the_game(second, winner):
    state = game_named("matrix_pd").start(0)
    state.play({0: Forfeit.ERROR, 1: second})
    assert (state.to_move(), state.outcome().winner) == ((), winner)


@pytest.mark.parametrize(
    ("reply", "move", "failure"),
    [
        ('{"move": "X(1, 1)"}', "x(1,1)", None),
        ('{"action": "x(0,2)"}', "x(0,2)", None),
        ('{"move": "x(3,3)"}', None, "illegal:not_listed"),
        ('{"move": [1, 1]}', None, "malformed"),
    ],
)
def test_replies(reply, move, failure):
    game = game_named("tic_tac_toe")
    reading = read_reply(game, game.start(0).view(0), reply, "stop")
    assert (reading.action, reading.failure) == (move and {"move": move}, failure)


def first_listed(request):
    return Answer(re.search(r'^\{"move.*', request.messages[-1]["content"], re.MULTILINE)[0])


def test_a_game_string_is_recorded_replayed_and_safe_in_paths(project, fake):
    fake.script = first_listed
    project.eval_file(model(fake.url), RANDOM, game=BREAKTHROUGH, rules={})
    run = project.pytest("evals", "-v")
    recorded, calls = project.repeatable(), len(fake.requests)
    assert calls > 4
    assert [game["game"] for game in project.games()] == [BREAKTHROUGH] * 2

    test_id = re.search(r"evals/study.yaml::\S+", run.output)[0]
    project.pytest(test_id, "--gin-offline")
    project.pytest("evals", "--gin-offline")
    assert project.repeatable() == recorded
    assert len(fake.requests) == calls

    project.cli("report")
    project.cli("prompts", "--game", BREAKTHROUGH)
    for path in project.root.rglob("*"):
        assert re.fullmatch(r"[\w.-]+", path.name), path


def test_editors_accept_a_game_string():
    editor = Draft202012Validator(json.loads(schema_text()))
    file = {"players": [RANDOM], "seeds": [1]}
    assert editor.is_valid(file | {"game": BREAKTHROUGH})
    assert editor.is_valid(file | {"game": "leduc_poker", "rules": {"hands": 4}})
    assert not editor.is_valid(file | {"game": "leduc_poker", "rules": {"hand": 4}})


def test_without_openspiel_its_games_say_how_to_install_it_and_the_rest_works(project):
    project.write("site/sitecustomize.py", "import sys\nsys.modules['pyspiel'] = None\n")
    env = {"PYTHONPATH": path_with(project.root / "site")}
    other = RANDOM | {"name": "Other", "noise": 0.5}
    for file, game in (("a", "leduc_poker"), ("b", BREAKTHROUGH), ("c", "rps")):
        project.eval_file(RANDOM, other, file=f"evals/{file}.yaml", game=game, rules={})

    run = project.spawn("evals/a.yaml", "evals/b.yaml", env=env, expect=2)
    advice = 'needs OpenSpiel. Install it with: pip install "gin-eval[games]"'
    for game in ("leduc_poker", BREAKTHROUGH):
        assert f"{game!r} {advice}" in run.text
    project.spawn("evals/c.yaml", env=env)
    schema = project.spawn("schema", module="gin_eval", env=env).output
    assert '"rps"' in schema
    assert '"leduc_poker"' not in schema


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"_text": lambda self, spiel, seat: ""}, "cannot put in words"),
        ({"engine": classmethod(lambda cls: Understated())}, "may never end"),
    ],
)
def test_a_game_that_breaks_its_word_in_a_trial_is_refused(monkeypatch, change, reason):
    for name, member in change.items():
        monkeypatch.setattr(AnyGame, name, member)
    with pytest.raises(GinEvalError, match=reason):
        loading.game_named("tic_tac_toe")


class Understated:
    """A game that goes on for longer than it says that it can."""

    def __getattr__(self, name):
        return getattr(pyspiel.load_game("tic_tac_toe"), name)

    def max_game_length(self):
        return 3
