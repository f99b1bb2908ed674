"""Leduc poker behind the Game protocol."""

from collections.abc import Collection, Mapping, Sequence
from importlib.resources import files

from gin_eval.games.leduc_poker.bots import BOTS, strength
from gin_eval.games.openspiel.hands import HandsGame, HandView, Turn
from gin_eval.games.openspiel.hands.match import Hand
from gin_eval.games.protocol import Metric, Outcome, Skill, Step, Tally

_ANTE = 1
_BET_SIZES = (2, 4)
"""By round."""
_CLEAR_LOSS = 1.0
"""In chips. A skill that rests on the equilibrium is tested only where failing costs this much."""

_SKILLS = (
    Skill(
        "keeps_pair",
        "Keeps a pair",
        "The player faces a bet with a pair, which cannot lose, and any move but a fold passes.",
        "provable",
    ),
    Skill(
        "bets_pair",
        "Bets a pair",
        "The player has a pair and may bet after a check, or raise, and doing so passes.",
        "provable",
    ),
    Skill(
        "folds",
        "Folds a beaten hand",
        "Staying in loses a chip or more against the equilibrium, and a fold passes.",
        "clear",
    ),
    Skill(
        "stays_in",
        "Stays in at a good price",
        "The player has no pair, yet a fold loses a chip or more, and any other move passes.",
        "clear",
    ),
)
_STYLE = (
    Metric("folds", "Folds", "Hands", "The share of bets and raises that it answers with a fold."),
    Metric(
        "bluffs",
        "Bluffs",
        "Hands",
        "How often it bets or raises, when it may, with the worst card that it could hold.",
    ),
)


class LeducPoker(HandsGame):
    title = "Leduc poker"
    # Suits decide nothing, so cards are told apart by rank alone.
    game_string = "leduc_poker(players=2,suit_isomorphism=True)"
    package = "gin_eval.games.leduc_poker"
    secret_names = ("J", "Q", "K")
    unit = "chip"
    bots = BOTS
    prompts = files(package) / "prompts"
    phases = ("first_round", "second_round")
    # These four are measured by benchmarks/game_validity.py.
    margin_points = 0.06
    margin_in_games = 0.10
    loss_cap = 1.6
    pair_variance = 0.054

    def move_name(self, number: int, this_round: Sequence[Turn]) -> str:
        if any(turn.move == "bet" for turn in this_round):
            return ("fold", "call", "raise")[number]
        return ("fold", "check", "bet")[number]

    def move_meant(self, words: str, view: HandView) -> str | None:
        if "check" in view.moves:
            # With nothing to match, these can mean nothing else.
            words = {"call": "check", "raise": "bet"}.get(words, words)
        return words if words in ("fold", "check", "call", "bet", "raise") else None

    def stakes(self, turns: Sequence[Turn]) -> tuple[int, int]:
        stakes = [_ANTE, _ANTE]
        for turn in turns:
            if turn.move == "call":
                stakes[turn.place] = max(stakes)
            elif turn.move in ("bet", "raise"):
                stakes[turn.place] = max(stakes) + _BET_SIZES[turn.round]
        return stakes[0], stakes[1]

    def is_shown(self, turns: Sequence[Turn]) -> bool:
        return turns[-1].move != "fold"

    def phase_of(self, hand: Hand) -> str:
        return "second_round" if hand.shared else "first_round"

    def prompt_names(self, view: HandView) -> Mapping[str, str]:
        return {
            **super().prompt_names(view),
            "your_card": view.secret,
            "shared_card": view.shared or "not dealt yet",
            "pot": str(sum(view.stakes)),
            "to_call": str(max(view.stakes) - view.stakes[view.place]),
        }

    def skills(self) -> Sequence[Skill]:
        return _SKILLS

    def passing_moves(self, view: HandView, losses: Sequence[float]) -> dict[str, Collection[str]]:
        loss = dict(zip(view.moves, losses, strict=True))
        staying = loss.keys() - {"fold"}
        passing: dict[str, Collection[str]] = {}
        if view.secret == view.shared:
            if "fold" in loss:
                passing["keeps_pair"] = staying
            # The first to act may do better to check, and then raise.
            betting = loss.keys() & {"bet", "raise"}
            if betting and view.turns[-1].round == 1:
                passing["bets_pair"] = betting
        elif "fold" in loss:
            if min(loss[move] for move in staying) >= _CLEAR_LOSS:
                passing["folds"] = ["fold"]
            elif loss["fold"] >= _CLEAR_LOSS:
                passing["stays_in"] = staying
        return passing

    def mistake(self, step: Step) -> str | None:
        if step.action == {"move": "fold"} and step.view.secret == step.view.shared:
            return "It folded a pair, which cannot lose."
        return None

    def metrics(self) -> Sequence[Metric]:
        return [*super().metrics(), *_STYLE]

    def measure(self, steps: Sequence[Step], outcome: Outcome, seat: int) -> Mapping[str, Tally]:
        folds, bluffs = [], []
        for step in steps:
            if step.seat != seat or step.action is None or step.given_up:
                continue
            if "fold" in step.view.moves:
                folds.append(step.action["move"] == "fold")
            if strength(step.view) == 0 and step.view.moves[-1] in ("bet", "raise"):
                bluffs.append(step.action["move"] in ("bet", "raise"))
        return {
            **super().measure(steps, outcome, seat),
            "folds": Tally(sum(folds), len(folds)),
            "bluffs": Tally(sum(bluffs), len(bluffs)),
        }
