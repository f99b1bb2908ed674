"""Liar's dice behind the Game protocol."""

import re
from collections.abc import Collection, Mapping, Sequence
from importlib.resources import files

from gin_eval.games.liars_dice.bids import BIDS, FACES, LIAR, MOVES, Bid, open_bids, standing_bid
from gin_eval.games.liars_dice.bots import BOTS
from gin_eval.games.openspiel.hands import HandsGame, HandView, Turn
from gin_eval.games.openspiel.hands.match import Hand
from gin_eval.games.protocol import Action, IllegalActionError, Metric, Outcome, Skill, Step, Tally

_CALLS = (LIAR, "call liar", "call", "challenge")
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six")
_WRITTEN_BID = re.compile(r"(?:bid )?([12])(?: ?[x-] ?| )([1-6])(?:'?e?s)?")
_CLEAR_LOSS = 0.3
"""In points. A skill that rests on the equilibrium is tested only where failing costs this much."""

_SKILLS = (
    Skill(
        "calls_impossible",
        "Calls an impossible bid",
        "The player's own die rules the bid out, and calling it passes.",
        "provable",
    ),
    Skill(
        "spares_true",
        "Does not call a true bid",
        "The player's own die makes the bid true, and any higher bid passes.",
        "provable",
    ),
    Skill(
        "calls_bluff",
        "Calls a likely bluff",
        "The bid could be true, but every higher one loses 0.3 points or more, and a call passes.",
        "clear",
    ),
    Skill(
        "bids_safely",
        "Takes a safe bid",
        "The player can raise to a bid that its die makes true, all else loses 0.3 points or "
        "more, and such a bid passes.",
        "clear",
    ),
)
_STYLE = (
    Metric("calls", "Calls", "Hands", "The share of bids that it calls, where it could bid on."),
    Metric("bluffs", "Bluffs", "Hands", "The share of its bids that its own die does not help."),
)


class LiarsDice(HandsGame):
    title = "Liar's dice"
    game_string = "liars_dice(players=2,numdice=1,dice_sides=6,bidding_rule=reset-face)"
    package = "gin_eval.games.liars_dice"
    secret_names = FACES
    unit = "point"
    bots = BOTS
    prompts = files(package) / "prompts"
    phases = ("opening", "reply")
    # These four are measured by benchmarks/game_validity.py.
    margin_points = 0.035
    margin_in_games = 0.10
    loss_cap = 1.7
    pair_variance = 0.082

    def move_name(self, number: int, this_round: Sequence[Turn]) -> str:
        return MOVES[number]

    def move_meant(self, words: str, view: HandView) -> str | None:
        if words in _CALLS:
            return LIAR
        for word, digit in zip(_NUMBER_WORDS, FACES, strict=True):
            words = words.replace(word, digit)
        found = _WRITTEN_BID.fullmatch(words)
        return Bid(int(found[1]), found[2]).name if found else None

    def why_illegal(self, action: Action, view: HandView) -> IllegalActionError:
        if not view.turns:
            return IllegalActionError("nothing_to_call", "There is no bid to call yet.")
        message = f"A bid must be higher than {view.turns[-1].move}."
        return IllegalActionError("bid_too_low", message)

    def stakes(self, turns: Sequence[Turn]) -> tuple[int, int]:
        return 1, 1

    def is_shown(self, turns: Sequence[Turn]) -> bool:
        return True

    def phase_of(self, hand: Hand) -> str:
        return "reply" if hand.turns else "opening"

    def prompt_names(self, view: HandView) -> Mapping[str, str]:
        return {**super().prompt_names(view), "your_die": view.secret}

    def skills(self) -> Sequence[Skill]:
        return _SKILLS

    def passing_moves(self, view: HandView, losses: Sequence[float]) -> dict[str, Collection[str]]:
        standing = standing_bid(view)
        if standing is None:
            return {}
        if standing.is_ruled_out_by(view.secret):
            return {"calls_impossible": [LIAR]}
        if standing.is_proved_by(view.secret):
            return {"spares_true": view.moves[:-1]}
        good = {move for move, loss in zip(view.moves, losses, strict=True) if loss < _CLEAR_LOSS}
        if good == {LIAR}:
            return {"calls_bluff": good}
        safe = {bid.name for bid in open_bids(view) if bid.is_proved_by(view.secret)}
        return {"bids_safely": good} if good == safe else {}

    def mistake(self, step: Step) -> str | None:
        standing = standing_bid(step.view)
        if standing is None or step.action is None:
            return None
        calls = step.action["move"] == LIAR
        if calls and standing.is_proved_by(step.view.secret):
            return "It called a bid that its own die made true."
        if not calls and standing.is_ruled_out_by(step.view.secret):
            return "It did not call a bid that its own die ruled out."
        return None

    def metrics(self) -> Sequence[Metric]:
        return [*super().metrics(), *_STYLE]

    def measure(self, steps: Sequence[Step], outcome: Outcome, seat: int) -> Mapping[str, Tally]:
        calls, bluffs = [], []
        for step in steps:
            if step.seat != seat or step.action is None or step.given_up:
                continue
            move = step.action["move"]
            if step.view.turns and open_bids(step.view):
                calls.append(move == LIAR)
            if move != LIAR:
                bluffs.append(not BIDS[move].is_helped_by(step.view.secret))
        return {
            **super().measure(steps, outcome, seat),
            "calls": Tally(sum(calls), len(calls)),
            "bluffs": Tally(sum(bluffs), len(bluffs)),
        }
