"""The rules, words and solutions of the games of many hands."""

import json
from collections import defaultdict
from copy import deepcopy
from functools import cache

import pyspiel
import pytest

from gin_eval.common.naming import digest
from gin_eval.conformance import check_game
from gin_eval.games.openspiel.hands.solution import PARTS, solution_in
from gin_eval.games.protocol import Forfeit, Rng, Step
from gin_eval.games.registry import game_type
from gin_eval.players.conversation import Conversation
from gin_eval.players.prompts import built_in_prompts
from gin_eval.players.replies import read_reply

GAMES = ["leduc_poker", "liars_dice"]
both_games = pytest.mark.parametrize("name", GAMES)


@cache
def game_named(name, history_level="last3", **rules):
    kind = game_type(name)
    return kind(kind.rules_type(**rules), history_level)


def prompt(game, view):
    return json.dumps(Conversation(game, built_in_prompts(type(game)), view).messages)


def play(state, *moves):
    for move in moves:
        state.play({state.to_move()[0]: move if move is Forfeit.ERROR else {"move": move}})
    return state


def play_out(game, seed, bots):
    """The finished state, and every view on the way."""
    state, views = game.start(seed), []
    policies = [game.bots[bot]().start(Rng(seed, seat)) for seat, bot in enumerate(bots)]
    while seats := state.to_move():
        view = state.view(seats[0])
        views.append(view)
        is_forced = len(view.legal_actions) == 1
        state.play({view.seat: view.legal_actions[0] if is_forced else policies[view.seat](view)})
    return state, views


@both_games
def test_it_conforms(name):
    check_game(name, {"hands": 6}, seeds=range(3))


@both_games
def test_no_prompt_depends_on_the_other_secret_or_on_hands_that_were_not_shown(name):
    game, rng = game_named(name, "full", hands=12), Rng("secrecy")
    changed = 0
    for seed in range(5):
        state = game.start(seed)
        while seats := state.to_move():
            twin, view = deepcopy(state), state.view(seats[0])
            game.redraw_hidden(twin, seats[0], rng)
            changed += twin.current.spiel.history() != state.current.spiel.history()
            assert prompt(game, twin.view(seats[0])) == prompt(game, view)
            forfeits = rng.random() < 0.1
            state.play({seats[0]: Forfeit.ERROR if forfeits else rng.choice(view.legal_actions)})
    assert changed > 50


def test_a_folded_card_is_not_told_and_a_shown_one_is():
    game = game_named("leduc_poker")
    state = play(game.start(1), "bet", "fold", "check", "check", "check", "check")
    first, second = state.outcome().details["hands"]
    folded, shown = state.view(0).earlier_hands
    assert folded == f"Hand 1: you had {first['secrets'][0]}; you: bet, opponent: fold; you won 1."
    assert f"opponent showed {second['secrets'][1]};" in shown


@pytest.mark.parametrize(("level", "count"), [("none", 0), ("last3", 3), ("full", 5)])
def test_the_history_level_limits_the_hands_that_are_told(level, count):
    state = play(game_named("leduc_poker", level).start(1), *["bet", "fold"] * 5)
    assert len(state.view(1).earlier_hands) == count


def test_poker_pays_as_its_prompt_says():
    game = game_named("leduc_poker", hands=300)
    state, _ = play_out(game, 1, ["random", "random"])
    for finished in state.finished:
        secrets, shared, turns = finished.hand
        stakes = game.stakes(turns)
        ranks = [(card == shared, "JQK".index(card)) for card in secrets]
        if turns[-1].move == "fold":
            ranks = [turns[-1].place, 1 - turns[-1].place]
        result = (ranks[0] > ranks[1]) - (ranks[0] < ranks[1])
        assert finished.payoff == result * min(stakes)
        assert [turn.place for turn in turns if turn.round == 1][:1] in ([], [0])
    assert max(abs(finished.payoff) for finished in state.finished) == 13


def test_dice_pay_as_their_prompt_says():
    state, _ = play_out(game_named("liars_dice", hands=300), 1, ["random", "expert"])
    for finished in state.finished:
        *_, bid, call = finished.hand.turns
        count, face = bid.move.rstrip("s").split()
        showing = sum(die in (face, "6") for die in finished.hand.secrets)
        winner = bid.place if showing >= {"one": 1, "two": 2}[count] else call.place
        assert finished.payoff == (-1 if winner else 1)


def test_a_match_is_won_on_chips_and_not_on_hands():
    game = game_named("leduc_poker", hands=3)
    moves = ["check", "bet", "fold", "bet", "fold", "bet", "raise", "call", "bet", "fold"]
    outcome = play(game.start(1), *moves).outcome()
    assert [hand["payoffs"][0] for hand in outcome.details["hands"]] == [-1, -1, 5]
    assert (outcome.scores, outcome.winner) == ((3, -3), 0)
    assert game.measure([], outcome, 1)["net_a_hand"] == (-3, 3)


def test_a_forfeit_loses_the_stake_and_the_match_goes_on():
    game = game_named("leduc_poker")
    state = play(game.start(1), "bet", "raise")
    assert game.forfeit_value(state.view(0)) == -3
    play(state, Forfeit.ERROR)
    assert (state.outcome().scores, state.to_move()) == ((-3, 3), (1,))


@both_games
def test_the_deals_do_not_depend_on_the_play(name):
    deals = []
    for bots in (["random", "expert"], ["simple", "random"]):
        state, _ = play_out(game_named(name), 7, bots)
        deals.append([finished.hand.secrets for finished in state.finished])
    assert deals[0] == deals[1]
    assert len(set(deals[0])) > 5


def key_of(spiel):
    history = [str(number) for number in spiel.history()]
    history[1 - spiel.current_player()] = "?"
    return " ".join(history)


def equilibrium(game, spiel):
    actions, shares = spiel.legal_actions(), solution_in(game.package)[key_of(spiel)].shares
    return [(action, share / PARTS) for action, share in zip(actions, shares, strict=True)]


@both_games
def test_the_equilibrium_is_hardly_exploitable_by_openspiels_measure(name):
    game, policy = game_named(name), {}
    waiting = [game.engine().new_initial_state()]
    while waiting:
        spiel = waiting.pop()
        if spiel.is_player_node():
            known = spiel.information_state_string()
            if known not in policy:
                policy[known] = equilibrium(game, spiel)
        waiting += [spiel.child(action) for action in spiel.legal_actions()]
    assert pyspiel.exploitability(game.engine(), policy) < 0.002


def best_value(game, place, worlds):
    """Plain search. `worlds` are states that look alike to `place`, each with its chance."""
    first = worlds[0][0]
    if first.is_terminal():
        return sum(chance * spiel.returns()[place] for spiel, chance in worlds)
    if first.current_player() == place:
        return max(action_totals(game, place, worlds))
    branches = defaultdict(list)
    for spiel, chance in worlds:
        options = spiel.chance_outcomes() if spiel.is_chance_node() else equilibrium(game, spiel)
        for action, share in options:
            if share:
                branches[action].append((spiel.child(action), chance * share))
    return sum(best_value(game, place, branch) for branch in branches.values())


def action_totals(game, place, worlds):
    totals = []
    for action in worlds[0][0].legal_actions():
        children = [(spiel.child(action), chance) for spiel, chance in worlds]
        totals.append(best_value(game, place, children))
    return totals


def worlds_of(game, view):
    worlds = []
    for secret in range(len(game.secret_names)):
        spiel, chance = game.engine().new_initial_state(), 1.0
        for action in map(int, view.key.replace("?", str(secret)).split()):
            if spiel.is_chance_node():
                chance *= dict(spiel.chance_outcomes()).get(action, 0)
            elif spiel.current_player() != view.place:
                chance *= dict(equilibrium(game, spiel))[action]
            if not chance:
                break
            spiel.apply_action(action)
        else:
            worlds.append((spiel, chance))
    return worlds


@both_games
def test_the_values_agree_with_a_plain_search_against_the_equilibrium(name):
    game = game_named(name)
    for position in game.position_block(1, 0, 50):
        worlds = worlds_of(game, position.view)
        total = sum(chance for _, chance in worlds)
        expected = [value / total for value in action_totals(game, position.view.place, worlds)]
        assert game.action_values([position.view])[0] == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(
    ("name", "key", "reply", "move", "failure"),
    [
        ("leduc_poker", "0 ?", '{"move": "Raise"}', "bet", None),
        ("leduc_poker", "0 ?", '{"action": "call"}', "check", None),
        ("leduc_poker", "0 ?", '{"move": "fold"}', None, "illegal:not_listed"),
        ("leduc_poker", "? 0 2", '{"move": "check"}', None, "illegal:not_listed"),
        ("leduc_poker", "? 0 2", '{"move": "all in"}', None, "malformed"),
        ("liars_dice", "0 ?", '{"move": "Two Sixes"}', "two 6s", None),
        ("liars_dice", "0 ?", '{"bid": "1x3"}', "one 3", None),
        ("liars_dice", "0 ?", '{"move": "liar"}', None, "illegal:nothing_to_call"),
        ("liars_dice", "? 0 3", '{"move": "Liar!"}', "liar", None),
        ("liars_dice", "? 0 3", '{"move": "one 2"}', None, "illegal:bid_too_low"),
        ("liars_dice", "? 0 3", '{"move": "three 2s"}', None, "malformed"),
    ],
)
def test_replies(name, key, reply, move, failure):
    game = game_named(name)
    reading = read_reply(game, game.view_at(key), reply, "stop")
    assert (reading.action, reading.failure) == (move and {"move": move}, failure)


@both_games
def test_a_certain_mistake_or_a_failed_provable_skill_is_never_the_better_move(name):
    game, mistakes = game_named(name), 0
    provable = {skill.key for skill in game.skills() if skill.basis == "provable"}
    for key, solved in list(solution_in(game.package).items())[::7]:
        view = game.view_at(key)
        if len(view.moves) == 1:
            continue
        loss = dict(zip(view.moves, solved.losses, strict=True))
        for skill, moves in game.passing_moves(view, solved.losses).items():
            assert skill not in provable or min(loss[move] for move in moves) == 0
        sound = [move for move in loss if not game.mistake(Step(0, view, {"move": move}))]
        assert min(loss[move] for move in sound) == 0
        mistakes += len(loss) - len(sound)
    assert mistakes


@pytest.mark.parametrize(
    ("name", "matches", "positions"),
    [
        ("leduc_poker", "7e7d60789a331795", "1a09f1116d7fc3b7"),
        ("liars_dice", "b0b678e71f97f9d9", "668c097a9fafd878"),
    ],
)
def test_what_recordings_depend_on_never_changes(name, matches, positions):
    game, prompts = game_named(name), []
    for bots in (["simple", "expert"], ["expert", "random"]):
        prompts += [prompt(game, view) for view in play_out(game, 1, bots)[1]]
    asked = []
    for position in game.position_block(1, 0, 50):
        asked.append([prompt(game, position.view), position.losses, position.weight])
    assert (digest(prompts), digest(asked)) == (matches, positions)
