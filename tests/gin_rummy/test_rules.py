import pytest
from pydantic import ValidationError

from gin_eval.games.gin_rummy import GinRummy, Rules
from gin_eval.games.gin_rummy.actions import ACCEPT, DRAW_DISCARD, DRAW_STOCK, GIN, KNOCK, PASS
from gin_eval.games.gin_rummy.style import measure_endings
from gin_eval.games.protocol import Forfeit, IllegalActionError, UnreadableActionError
from tests.gin_rummy import positions as at
from tests.gin_rummy.positions import discard, holding_eleven, layoff, play, view_of

GAME = GinRummy(Rules())
KNOCKS_ON_2 = "As 2s 3s 2c 5c 6c 7c 6d 7d 8d Kc"
ALL_MELDED = "As 2s 3s 4s 5c 6c 7c 6d 7d 8d 9d"
HOLDS_19 = "5s Ts Ac 3c 4c Tc 2d Ah 3h Th"


def first_hand(state):
    return state.outcome().details["hands"][0]


def discard_drawn(state):
    if view_of(state).phase == "knock":
        play(state, PASS)
    play(state, discard(view_of(state).to_json()["drawn"]))


def test_opening_goes_to_the_dealer_and_then_to_the_stock():
    state = GAME.start(1)
    assert state.to_move() == (0,)
    assert view_of(play(state, PASS)).legal_actions == (ACCEPT, PASS)
    assert state.to_move() == (1,)
    view = view_of(play(state, PASS))
    assert (view.seat, view.turn, view.legal_actions) == (0, 1, (DRAW_STOCK,))


@pytest.mark.parametrize(
    ("cards", "rules", "move", "end", "points"),
    [
        (ALL_MELDED, {}, GIN, "gin", [44, 0]),
        (ALL_MELDED, {"gin_bonus": 20}, GIN, "gin", [39, 0]),
        (ALL_MELDED, {"big_gin": True}, GIN, "big_gin", [50, 0]),
        (ALL_MELDED, {"big_gin": True, "big_gin_bonus": 50}, GIN, "big_gin", [69, 0]),
        (ALL_MELDED.replace("9d", "Kc"), {"big_gin": True}, GIN, "gin", [44, 0]),
        (KNOCKS_ON_2, {}, Forfeit.ERROR, "error", [0, 27]),
        (KNOCKS_ON_2, {}, Forfeit.TIMEOUT, "timeout", [0, 27]),
        (KNOCKS_ON_2, {"gin_bonus": 60}, Forfeit.ERROR, "error", [0, 62]),
    ],
)
def test_scoring(cards, rules, move, end, points):
    hand = first_hand(play(holding_eleven(cards, second=HOLDS_19, **rules), move))
    assert (hand["end"], hand["points"]) == (end, points)


def test_undercut_bonus():
    options = {"second": HOLDS_19, "knock_limit": 30, "undercut_bonus": 10}
    state = holding_eleven("As 2s 3s 6d 7d 8d 9c Jc 2h 4h Kc", **options)
    assert first_hand(play(state, KNOCK, PASS))["points"] == [0, 10 + 25 - 19]


@pytest.mark.parametrize(("limit", "phase"), [(2, "knock"), (1, "discard")])
def test_knock_limit(limit, phase):
    assert view_of(holding_eleven(KNOCKS_ON_2, knock_limit=limit)).phase == phase


def test_forfeit_only_ends_the_layoffs():
    state = play(holding_eleven(KNOCKS_ON_2, second=HOLDS_19), KNOCK, layoff("4c"), Forfeit.ERROR)
    assert (first_hand(state)["end"], state.outcome().scores) == ("knock", (13, 0))


def test_declining_to_knock_stays_secret():
    states = [holding_eleven(KNOCKS_ON_2, knock_limit=limit) for limit in (10, 0)]
    for state in states:
        discard_drawn(state)
    assert view_of(states[0]).events == view_of(states[1]).events


@pytest.mark.parametrize(("max_turns", "turns"), [(100, 29), (5, 5)])
@pytest.mark.parametrize("knocks", [False, True])
def test_the_last_turn_is_a_knock_or_a_dead_hand(max_turns, turns, knocks):
    state = holding_eleven(KNOCKS_ON_2, max_turns=max_turns, max_hands=1)
    for _ in range(turns - 1):
        discard_drawn(state)
        play(state, DRAW_STOCK)
    if knocks:
        assert view_of(play(state, KNOCK)).phase == "layoff"
        return
    discard_drawn(state)
    assert (first_hand(state)["end"], first_hand(state)["turns"]) == ("dead", turns)
    assert (state.to_move(), state.outcome().scores, state.outcome().winner) == ((), (0, 0), None)


def test_reaching_the_target_ends_the_game():
    ended, going = (
        play(holding_eleven(ALL_MELDED, second=HOLDS_19, target_score=n), GIN) for n in (44, 45)
    )
    assert (ended.to_move(), ended.outcome().winner) == ((), 0)
    assert (view_of(going).dealer, GAME.locate(view_of(going))) == (0, {"hand": 1})


@pytest.mark.parametrize(
    "bad", [{"target_score": 0}, {"gin_bonus": -1}, {"max_hands": True}, {"knock": 3}]
)
def test_bad_options_are_refused(bad):
    with pytest.raises(ValidationError):
        Rules(**bad)


@pytest.mark.parametrize(
    ("level", "kinds"),
    [("none", ""), ("last1", "discard take"), ("full", "pass pass draw discard take")],
)
def test_history_level_limits_what_is_shown_but_not_the_view(level, kinds):
    state = holding_eleven(KNOCKS_ON_2, history_level=level)
    view = view_of(play(state, PASS, discard("Kc"), DRAW_DISCARD))
    assert [kind for _, kind, _ in view.to_json()["history"]] == kinds.split()
    assert ("K♣" in GAME.prompt_names(view)["history_section"]) == bool(kinds)
    assert len(view.events) == 5


def test_metrics_credit_the_right_seat():
    ends = [("gin", 0), ("big_gin", 0), ("knock", 0), ("undercut", 0), ("undercut", 1)]
    outcome = GAME.start(0).outcome()
    outcome.details["hands"] += [{"end": e, "knocker": k} for e, k in ends] + [{"end": "dead"}]
    assert measure_endings(outcome, 0) == {"gins": (2, 6), "knocks": (2, 6), "undercuts": (1, 6)}
    assert measure_endings(outcome, 1) == {"gins": (0, 6), "knocks": (1, 6), "undercuts": (1, 6)}


@pytest.mark.parametrize(
    ("before", "action", "kind"),
    [
        ([], GIN, "not_gin"),
        ([], discard("Kc"), "wrong_phase"),
        ([PASS], discard("Kh"), "card_not_held"),
        ([PASS], discard("As"), "discard_just_taken"),
        ([KNOCK], layoff("3c"), "layoff_does_not_fit"),
    ],
)
def test_why_illegal(before, action, kind):
    state = play(holding_eleven(KNOCKS_ON_2, "As", HOLDS_19), *before)
    with pytest.raises(IllegalActionError) as caught:
        play(state, action)
    assert caught.value.kind == kind


@pytest.mark.parametrize(
    "card", ["T♥", "10h", "Ten of Hearts", "T♥\ufe0f", {"Suit": "H", "rank": 10}]
)
def test_card_notation(card):
    view = view_of(at.discard_position())
    assert GAME.read_action({"Type": "DISCARD", "card": card}, view) == discard("Th")


def test_knock_is_read_as_gin_and_other_objects_as_nothing():
    view = view_of(holding_eleven(ALL_MELDED))
    assert GAME.read_action(KNOCK, view) == GIN
    assert GAME.read_action({"suit": "hearts", "rank": "T"}, view) is None


@pytest.mark.parametrize("junk", [None, True, 1.5, 10**50, "", "<x>", [], [[]], {}, {"suit": []}])
def test_junk_is_unreadable(junk):
    for kind in (junk, "draw", "discard", "layoff"):
        with pytest.raises(UnreadableActionError):
            GAME.read_action(
                {"type": kind, "source": junk, "card": junk}, view_of(at.draw_position())
            )
