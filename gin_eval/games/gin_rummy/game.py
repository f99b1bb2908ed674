"""Gin Rummy behind the Game protocol."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any, ClassVar, get_args

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy import actions, mistakes, notation, style, wording
from gin_eval.games.gin_rummy.bots import ExpertBot, PatientBot, SimpleBot
from gin_eval.games.gin_rummy.rules import Rules
from gin_eval.games.gin_rummy.state import GinState
from gin_eval.games.gin_rummy.view import GinView, Phase, discards_shown
from gin_eval.games.metrics import Landmark, Metric, Spotlight, Tally, Trait
from gin_eval.games.protocol import (
    Action,
    Bot,
    Claim,
    Game,
    IllegalActionError,
    Outcome,
    Position,
    RandomBot,
    Skill,
    Step,
)


class GinRummy(Game[GinView]):
    title = "Gin Rummy"
    rules_type = Rules
    bots: ClassVar[Mapping[str, type[Bot]]] = {
        "random": RandomBot,
        "simple": SimpleBot,
        "patient": PatientBot,
        "expert": ExpertBot,
    }
    prompts = files("gin_eval.games.gin_rummy") / "prompts"
    table_view = files("gin_eval.games.gin_rummy") / "table"
    reference_bot = "simple"
    strong_bot = "simple"
    phases = get_args(Phase)
    uses_history_level = True
    luck_version = 1
    grade_version = 1
    pair_variance = 0.025  # Measured by benchmarks/luck_variance.py.
    margin_points = 0.10
    margin_in_games = 0.10  # Measured by benchmarks/positions_validity.py.
    loss_cap = 14.0  # About 1% of worst moves lose more.
    large_loss = 3.0
    positions_a_game = 12
    twin_change = "the suits exchanged"

    def __init__(self, rules: Rules, history_level: str = "last3") -> None:
        discards_shown(history_level)  # Refuses a bad level now, not in the middle of a game.
        self.rules = rules
        self.history_level = history_level
        self._rules_text = wording.rules_text(rules)

    def start(self, seed: int) -> GinState:
        return GinState(self.rules, self.history_level, seed)

    def prompt_names(self, view: GinView) -> Mapping[str, str]:
        return {"rules": self._rules_text, **wording.turn_names(view)}

    def read_action(self, written: Mapping[str, Any], view: GinView) -> Action | None:
        return notation.read_action(written, view)

    def why_illegal(self, action: Action, view: GinView) -> IllegalActionError:
        return wording.why_illegal(action, view)

    def describe(self, action: Action) -> str:
        return actions.in_words(action)

    def position_view(self, view: GinView) -> dict[str, Any]:
        return view.to_json() | {"seat": view.seat}

    def read_typed(self, text: str, view: GinView) -> Action | None:
        return notation.read_typed(text, view)

    def recap(self, before: GinView, view: GinView) -> str | None:
        if before.hand_index == view.hand_index:
            return None
        mine, theirs = (view.scores[s] - before.scores[s] for s in (view.seat, 1 - view.seat))
        return f"The hand is over. You scored {mine}, and the opponent {theirs}."

    def redraw_hidden(self, state: GinState, seat: int, rng: Rng) -> None:
        state.hand.redraw_hidden(seat, rng)

    def locate(self, view: GinView) -> Mapping[str, int]:
        return {"hand": view.hand_index}

    def metrics(self) -> Sequence[Metric]:
        return (*style.ENDING_METRICS, *style.METRICS, *mistakes.METRICS)

    def measure(self, steps: Sequence[Step], outcome: Outcome, seat: int) -> Mapping[str, Tally]:
        return {
            **style.measure_endings(outcome, seat),
            **style.measure(steps, outcome, seat),
            **mistakes.measure(steps, seat),
        }

    def traits(self) -> Sequence[Trait]:
        return style.TRAITS

    def landmarks(self) -> Sequence[Landmark]:
        return () if self.rules.changed() else style.landmarks()

    def mistake(self, step: Step) -> str | None:
        found = mistakes.worst_mistake(step)
        return f"The player {found.deed}." if found else None

    def mistake_keys(self, step: Step) -> Sequence[str]:
        return mistakes.keys_of(step)

    def check_reason(self, reason: str, view: GinView, action: Action) -> Sequence[Claim]:
        # Imported late: its patterns are slow to compile, and few evals ask for reasons.
        from gin_eval.games.gin_rummy.claims import check_reason

        return check_reason(reason, view, action)

    def spotlights(self, steps: Sequence[Step], outcome: Outcome) -> Sequence[Spotlight]:
        found = []
        first, second = outcome.scores
        reached_target = max(first, second) >= self.rules.target_score
        played_out = reached_target or len(outcome.details["hands"]) == self.rules.max_hands
        if played_out and first + second:
            # Of two games with the same margin, the one with more points is the closer.
            distance = abs(first - second) + 1 / (1 + first + second)
            reason = f"{{0}} and {{1}} finished {first}-{second}."
            found.append(Spotlight("Closest game", -distance, reason))
        return found + mistakes.spotlights(steps, outcome)

    def action_values(self, views: Sequence[GinView]) -> Sequence[Sequence[float]]:
        # This and the positions below are imported late, as luck is.
        from gin_eval.games.gin_rummy.expert.values import action_values

        return action_values(views)

    def position_block(self, seed: int, index: int, size: int) -> Sequence[Position]:
        from gin_eval.games.gin_rummy.positions import block

        return block(self, seed, index, size)

    def skills(self) -> Sequence[Skill]:
        from gin_eval.games.gin_rummy.skills import skills_under

        return skills_under(self.rules, self.history_level)

    def forfeit_value(self, view: GinView) -> float:
        from gin_eval.games.gin_rummy.expert.values import forfeit_value

        return forfeit_value(view)

    def luck(self, steps: Sequence[Step], outcome: Outcome) -> float | None:
        # Imported late: NumPy is slow to load, and only a finished game needs it.
        from gin_eval.games.gin_rummy.luck import game_luck

        return game_luck(steps, outcome, self.rules)
