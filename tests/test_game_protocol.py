"""Games written against the first release's `Game` keep working. Never adapt this one."""

from importlib.metadata import EntryPoint
from typing import NamedTuple

import pytest

import gin_eval
from gin_eval.conformance import check_game
from gin_eval.games import protocol, registry
from gin_eval.games.protocol import (
    Forfeit,
    Game,
    IllegalActionError,
    Metric,
    Outcome,
    RandomBot,
    Rng,
    Settings,
    State,
    Tally,
)
from tests.project import RANDOM

ROLLS = ({"roll": 1}, {"roll": 2})


class DiceView(NamedTuple):
    scores: tuple
    phase: str = "roll"
    legal_actions: tuple = ROLLS

    def to_json(self):
        return {"scores": list(self.scores)}


class DiceState(State[DiceView]):
    """It draws in mid-play, so its copies need streams of their own."""

    def __init__(self, seed):
        self.rng, self.scores, self.turns = Rng("dice", seed), [0, 0], 0

    def to_move(self):
        return (self.turns % 2,) if self.turns < 6 else ()

    def view(self, seat):
        return DiceView(tuple(self.scores))

    def play(self, moves):
        ((seat, move),) = moves.items()
        if not isinstance(move, Forfeit):
            if move not in ROLLS:
                raise IllegalActionError("not_listed", "Roll one die or two.")
            self.scores[seat] += move["roll"] * self.rng.choice(range(1, 7))
        self.turns += 1

    def outcome(self):
        first, second = self.scores
        return Outcome((first, second), None if first == second else int(second > first))


class Bare(Game[DiceView]):
    title = "Dice"
    rules_type = Settings
    bots = {"random": RandomBot}

    def start(self, seed):
        return DiceState(seed)

    def prompt_names(self, view):
        return {"scores": str(view.scores)}

    def read_action(self, written, view):
        return {"roll": written["roll"]} if "roll" in written else None


class Dice(Bare):
    def __init__(self, rules, history_level="last3"):
        super().__init__(rules, history_level)

    def redraw_hidden(self, state, seat, rng):
        state.rng = Rng("redrawn", rng.choice(range(100)))

    def describe(self, action):
        return f"roll {super().describe(action)}"

    def metrics(self):
        return [*super().metrics(), Metric("rolls", "Rolls", "Dice", "Rolls a game.", "mean")]

    def measure(self, steps, outcome, seat):
        rolls = sum(step.seat == seat for step in steps)
        return {**Game.measure(self, steps, outcome, seat), "rolls": Tally(rolls, 1)}


@pytest.fixture
def dice(monkeypatch, tmp_path):
    (tmp_path / "v1").mkdir()
    for part in ("system", "turn", "feedback"):
        (tmp_path / "v1" / f"{part}.txt").write_text("{scores} {available_actions}")
    monkeypatch.setattr(Bare, "prompts", tmp_path, raising=False)
    entry = EntryPoint("dice", f"{__name__}:Dice", "gin_eval.games")
    monkeypatch.setitem(registry.installed_games(), "dice", entry)
    yield
    registry._in_a_package.cache_clear()


def test_it_conforms_though_it_draws_in_mid_play(dice):
    check_game("dice")


def test_it_is_played_measured_and_logged(dice, project):
    project.eval_file(RANDOM, RANDOM | {"name": "Other", "noise": 0.5}, game="dice", rules={})
    project.pytest("evals")
    game = project.games()[0]
    assert game["seats"][0]["tallies"] == {"rolls": [3, 1]}
    assert {move["words"] for move in project.moves(game)} <= {"roll 1", "roll 2"}


def test_every_default_is_as_released():
    game, view, action = Bare(Settings(), "full"), DiceView((0, 0)), ROLLS[0]
    outcome = Outcome((0, 0), None)
    assert (game.version, game.reference_bot, game.pair_variance) == (1, "random", 0.125)
    assert game.table_view is game.luck_version is game.grade_version is None
    assert game.uses_history_level is game.scores_count_rounds is False
    assert game.seats_differ is game.allows_random_move is True
    assert game.phases == game.metrics() == game.traits() == game.landmarks() == ()
    assert game.check_reason("", view, action) == game.spotlights([], outcome) == ()
    assert game.locate(view) == game.measure([], outcome, 0) == {}
    assert game.read_typed("1", view) is game.recap(view, view) is None
    assert game.mistake(gin_eval.Step(0, view, action)) is game.luck([], outcome) is None
    assert (game.why_illegal(action, view).kind, game.describe(action)) == ("not_listed", "1")
    with pytest.raises(NotImplementedError):
        game.action_values([view])
    with pytest.raises(NotImplementedError):
        game.redraw_hidden(game.start(0), 0, Rng())


def test_released_names_are_where_they_were():
    in_both = {"Action", "Bot", "Claim", "Forfeit", "Game", "IllegalActionError", "Landmark"}
    in_both |= {"Metric", "Outcome", "RandomBot", "Rng", "Settings", "Spotlight", "Step", "Tally"}
    in_both |= {"Trait", "UnreadableActionError"}
    for name in in_both:
        assert getattr(gin_eval, name) is getattr(protocol, name)
    assert {"Policy", "State", "V", "V_co", "View"} <= vars(protocol).keys()
