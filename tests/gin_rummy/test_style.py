"""Whole games: planted habits and mistakes, the words for them, and the landmarks."""

import asyncio
import gzip
import json
from functools import cache

import pytest

from gin_eval import Decision, Outcome, PlayerSpec, Rng
from gin_eval.games.gin_rummy import GinRummy, Rules, actions, mistakes, style
from gin_eval.games.gin_rummy.cards import POINTS, cards_in
from gin_eval.jobs.game.plan import GamePlan
from gin_eval.jobs.game.play import play
from gin_eval.jobs.game.record import record_of, save_game
from gin_eval.jobs.table import Table
from gin_eval.players.bot import BotSpec
from gin_eval.players.prompts import built_in_prompts
from gin_eval.report.page import leaderboard_html
from gin_eval.report.summarise import summarise
from gin_eval.report.terminal import leaderboard_text
from gin_eval.results.records import Conditions
from tests.builders import run_summary

GAME = GinRummy(Rules())
OPPONENT = BotSpec(type="bot", name="Opponent", bot="simple")


@pytest.fixture(autouse=True)
def without_luck(monkeypatch):
    """It takes longer than the game, and plays no part here."""
    monkeypatch.setattr(GinRummy, "luck", lambda *_: None)


def knocks_on_3(view):
    return actions.PASS if view.phase == "knock" and view.deadwood > 3 else None


def knocks_on_its_ninth_turn(view):
    return (
        actions.PASS if view.phase == "knock" and view.deadwood and len(view.draws) != 9 else None
    )


def shuns_the_pile(view):
    return {"opening": actions.PASS, "draw": actions.DRAW_STOCK}.get(view.phase)


def always_takes(view):
    return {"opening": actions.ACCEPT, "draw": actions.DRAW_DISCARD}.get(view.phase)


def discards_lowest(view):
    if view.phase == "discard":
        return min(view.legal_actions, key=lambda action: POINTS[actions.card_of(action)])
    return None


def breaks_up_sets(view):
    if view.phase == "discard":
        ranks = [card % 13 for card in cards_in(view.hand)]
        for card in cards_in(view.hand):
            if ranks.count(card % 13) > 2 and card != view.just_taken:
                return actions.DISCARDS[card]
    return None


def never_ends_a_hand(view):
    return actions.PASS if view.phase in ("knock", "layoff") else None


class Planted(PlayerSpec):
    """Plays as `simple`, except where the function named by `habit` gives a move."""

    habit: str

    def sit(self, seat):
        return Habit(globals()[self.habit], GinRummy.bots["simple"]().start(Rng(seat.seed)))


class Habit:
    def __init__(self, habit, otherwise):
        self.habit, self.otherwise = habit, otherwise

    async def decide(self, view):
        return Decision(self.habit(view) or self.otherwise(view))


def games_of(name, pairs, **rules):
    if name in GinRummy.bots:
        player = BotSpec(type="bot", name="Player", bot=name)
    else:
        player = Planted(type="planted", name="Player", habit=name)
    table = Table("gin_rummy", Conditions(rules=rules), built_in_prompts(GinRummy))
    return [
        asyncio.run(play(GamePlan(table, seed, seating), None))
        for seed in range(pairs)
        for seating in ((player, OPPONENT), (OPPONENT, player))
    ]


@cache
def results_of(name, pairs=3, **rules):
    return summarise(map(record_of, games_of(name, pairs, **rules)), run_summary())


def row_of(name, pairs=3):
    return next(row for row in results_of(name, pairs).leaderboards[0].rows if row.name == "Player")


def pairs_for(bot):
    return 14 if bot in ("simple", "patient") else 3


@pytest.mark.parametrize(
    ("habit", "key", "value"),
    [
        (knocks_on_its_ninth_turn, "knock_turn", 9),
        (never_ends_a_hand, "knocks_taken", 0),
        (never_ends_a_hand, "waited_for_gin", 1),
        (never_ends_a_hand, "passed_gin", 1),
        (never_ends_a_hand, "missed_layoff", 1),
        (shuns_the_pile, "pile_taken", 0),
        (always_takes, "pile_taken", 1),
        (always_takes, "pile_speculation", 1),
    ],
)
def test_a_habit_is_measured_as_planted(habit, key, value):
    assert row_of(habit.__name__).metrics[key].value == value


def test_habits_earn_their_words():
    assert "knocks with little deadwood" in row_of("knocks_on_3", 8).style
    assert 0 < row_of("knocks_on_3", 8).metrics["knocks_taken"].value < 0.75
    assert "holds high cards" in row_of("discards_lowest").style
    assert row_of("discards_lowest").metrics["high_cards_held"].value > 0.9
    assert "favours runs" in row_of("breaks_up_sets", 8).style
    assert "speculates on the pile" in row_of("always_takes").style


def test_simple_and_patient_get_different_words_but_not_from_one_pair():
    simple, patient = ({*row_of(bot, pairs_for(bot)).style} for bot in ("simple", "patient"))
    assert (simple - patient, patient - simple) == ({"quick to knock"}, {"waits for gin"})
    few = row_of("patient", 1)
    assert (few.metrics["waited_for_gin"].value, few.style) == (1, [])


def test_the_discards_that_feed_simple_are_those_that_it_takes():
    (played, _) = games_of("discards_lowest", 1)
    draws = [m for m in played.moves if m.seat == 1 and m.view.phase == "draw"]
    taken = [m.decision.move == actions.DRAW_DISCARD for m in draws if m.view.turn > 1]
    assert 0 < sum(taken) < len(taken)
    assert record_of(played).seats[0].tallies["fed_opponent"] == (sum(taken), len(taken))


def test_the_spread_of_points_is_a_variance_within_the_game():
    hands = [{"points": [points, 7]} for points in (0, 10, 50)]
    outcome = Outcome((60, 21), 0, {"hands": hands})
    assert style.measure([], outcome, 0)["points_spread"] == (1400, 2)
    assert style.measure([], outcome, 1)["points_spread"] == (0, 2)


@pytest.mark.parametrize("bot", sorted({"simple", "expert"} & GinRummy.bots.keys()))
def test_a_sound_bot_makes_no_certain_mistake(bot):
    found = row_of(bot, pairs_for(bot)).metrics
    assert [metric.key for metric in mistakes.METRICS if found[metric.key].total] == []
    assert found["passed_gin"].opportunities + found["missed_layoff"].opportunities > 0


@pytest.mark.parametrize("bot", GinRummy.bots)
def test_landmarks_are_still_about_right(bot):
    stored = {landmark.bot: landmark.values for landmark in GAME.landmarks()}
    assert bot in stored, "run benchmarks/fitting/style_landmarks.py"
    measured = row_of(bot, pairs_for(bot)).metrics
    intervals = {m.key: measured[m.key].interval for m in style.METRICS if measured[m.key].interval}
    assert len(intervals) >= 5
    for key, (low, high) in intervals.items():
        # Twice the width, since dozens of 95% intervals are checked.
        assert abs(stored[bot][key] - (low + high) / 2) <= high - low, key


def test_words_and_landmarks_reach_the_reader():
    results = results_of("patient", pairs_for("patient"))
    assert "Player: waits for gin" in leaderboard_text(results, width=100, colour=False)
    html = leaderboard_html(results, [])
    assert '<bdi>Player</bdi></dt><dd><span class="gin-chip">waits for gin</span>' in html
    assert 'random <small class="gin-type">landmark<' in html
    assert "landmark" not in leaderboard_html(results_of("patient", 1, max_hands=2), [])


def test_the_move_log_marks_the_mistakes_that_were_counted(tmp_path):
    played = games_of("never_ends_a_hand", 1)[0]
    record = save_game(played, tmp_path)
    lines = gzip.decompress((tmp_path / record.moves_file).read_bytes()).splitlines()
    marked = [line for line in map(json.loads, lines) if "mistake" in line]
    tallies = record.seats[0].tallies
    assert len(marked) == tallies["passed_gin"].total + tallies["missed_layoff"].total > 0
    assert {(line["seat"], line["action"]["type"]) for line in marked} == {(0, "pass")}
    (worst,) = (each for each in record.spotlights if each.title == "Worst certain mistake")
    assert worst.move in [line["index"] for line in marked]


def test_the_closest_game_has_the_least_margin_and_was_played_out():
    records = list(map(record_of, games_of("simple", 3)))
    featured = {game.title: game for game in results_of("simple").leaderboards[0].featured}
    first, second = featured["Closest game"].scores
    assert abs(first - second) == min(abs(r.scores[0] - r.scores[1]) for r in records)
    assert GAME.spotlights([], Outcome((30, 29), 1, {"hands": [{}, {}]})) == []
