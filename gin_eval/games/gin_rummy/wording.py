"""What models read: the rules, the position, and why an action is illegal.

Recordings depend on every byte, so none of it ever changes.
"""

from functools import cache

from gin_eval.games.gin_rummy import actions
from gin_eval.games.gin_rummy.cards import FACES, faces_in
from gin_eval.games.gin_rummy.melds import deadwood
from gin_eval.games.gin_rummy.rules import HAND_SIZE, Rules
from gin_eval.games.gin_rummy.view import Event, GinView
from gin_eval.games.protocol import Action, IllegalActionError

_DEEDS = {
    "pass": "passed the upcard {}",
    "take": "took {} from the discard pile",
    "draw": "drew from the stock",
    "discard": "discarded {}",
    "knock": "knocked",
    "layoff": "laid off {}",
}


def rules_text(rules: Rules) -> str:
    """The rules in force, one to a line."""
    lines = [
        "Cards: one 52-card deck; each player is dealt 10. A card is written as its rank "
        "(A 2 3 4 5 6 7 8 9 T J Q K, where T is ten) and its suit "
        "(♠ spades, ♣ clubs, ♦ diamonds, ♥ hearts).",
        "Melds: a set is 3 or 4 cards of one rank; a run is 3 or more consecutive cards of one "
        "suit. Aces are low only. A card can be in only one meld.",
        "Deadwood: the total value of your cards outside melds. A is 1, 2 to 9 are their number, "
        "and T, J, Q and K are 10. Your melds are arranged for you to give the least deadwood.",
        "Opening: one card, the upcard, starts the discard pile. The non-dealer may accept it as "
        "their draw; if they pass, the dealer may. If both pass, the non-dealer draws from the "
        "stock. The deal alternates after every hand.",
        "Turn: draw the top card of the face-down stock or of the discard pile, then discard one "
        "card. You cannot discard a card that you took from the discard pile in the same turn, "
        "even to knock.",
        _knock_rule(rules.knock_limit),
        "Gin: a knock with 0 deadwood. Nothing is laid off, and the knocker scores "
        f"{rules.gin_bonus} plus the other player's deadwood.",
    ]
    if rules.big_gin:
        lines.append(
            "Big gin: if all 11 cards are in melds when you declare gin, there is no discard and "
            f"you score {rules.big_gin_bonus} plus the other player's deadwood instead."
        )
    if rules.knock_limit:
        lines += [
            _layoff_rule(rules.auto_layoff),
            "Scoring a knock: if the knocker has less deadwood after the layoffs, the knocker "
            "scores the difference. If the defender has the same or less (an undercut), the "
            f"defender scores {rules.undercut_bonus} plus the difference.",
        ]
    lines += [
        "Dead hand: nobody scores if a turn ends without a knock when 2 cards are left in the "
        f"stock, or when it is turn {rules.max_turns}, counting both players' turns.",
        f"Winning: the first player to reach {rules.target_score} points wins the game. If nobody "
        f"has after hand {rules.max_hands}, the higher score wins, and equal scores are a draw. "
        "There are no other bonuses.",
    ]
    return "\n".join(f"- {line}" for line in lines)


def _knock_rule(limit: int) -> str:
    return (
        f"Knock: after drawing, if a legal discard would leave you {limit} deadwood"
        f"{' or less' if limit else ''}, you may knock, which ends the hand, or pass and discard "
        "as usual. When you knock, the discard that leaves the least deadwood is made for you."
    )


def _layoff_rule(automatic: bool) -> str:
    how = (
        "The layoffs that leave the least deadwood are made automatically."
        if automatic
        else "Cards are laid off one at a time until the defender passes."
    )
    return (
        "Layoff: after a knock that is not gin, the other player (the defender) may add cards to "
        "the knocker's melds, and those cards do not count as deadwood. A card laid off on a run "
        f"can make room for the next; a card that fits both a run and a set goes on the run. {how}"
    )


def turn_names(view: GinView) -> dict[str, str]:
    size = view.hand.bit_count()
    label = " (after your best legal discard)" if size > HAND_SIZE else ""
    return {
        "turn_number": str(view.turn),
        "phase": view.phase,
        "hand_size": str(size),
        "hand": faces_in(view.hand),
        "deadwood": f"{view.deadwood}{label}",
        "discard_top": FACES[view.pile[-1]] if view.pile else "none",
        "stock_size": str(view.stock_size),
        "opponent_hand_size": str(view.opponent_hand_size),
        "history_section": _history(view) + _knocker_melds(view),
        "first_turn_note": _first_turn_note(view),
        "game_scores_section": (
            f"Game score: you {view.scores[view.seat]}, opponent {view.scores[1 - view.seat]} "
            f"(playing to {view.rules.target_score}). This is hand {view.hand_index + 1}, "
            f"dealt by {'you' if view.dealer == view.seat else 'the opponent'}."
        ),
        "decision_note": _decision_note(view),
    }


def _history(view: GinView) -> str:
    events, seat = view.shown_events, view.seat
    if not events:
        return ""
    if view.history_level == "full":
        lines = ["This hand so far, oldest first:"]
        for event in events:
            lines.append(f"{_tell(event, seat)}.")
    else:
        lines = ["Latest discards in this hand, oldest first:"]
        for event in events:
            if event.kind == "discard":
                discard = _tell(event, seat)
                lines.append(f"{discard} (not taken).")
            else:  # A take, which is only ever shown straight after its discard.
                taker = "you" if event.seat == seat else "the opponent"
                lines[-1] = f"{discard} (taken by {taker})."
    return "\n".join(lines) + "\n\n"


@cache
def _tell(event: Event, seat: int) -> str:
    deed = _DEEDS[event.kind].format("" if event.card is None else FACES[event.card])
    return f"- {'You' if event.seat == seat else 'The opponent'} {deed}"


def _knocker_melds(view: GinView) -> str:
    if view.phase != "layoff":
        return ""
    melds = ", ".join(f"[{faces_in(meld)}]" for meld in view.knocker_melds) or "none"
    return f"The opponent knocked. Their melds, including any cards you laid off: {melds}\n\n"


def _first_turn_note(view: GinView) -> str:
    if view.phase != "opening":
        return ""
    if view.seat == view.dealer:
        return "The opponent passed the upcard. If you pass too, they draw from the stock. "
    return "You have the first choice of the upcard. If you pass, it is offered to the opponent. "


def _decision_note(view: GinView) -> str:
    if view.phase == "opening":
        return f"Accept {FACES[view.pile[-1]]} as your draw, or pass."
    if view.phase == "draw":
        return "Draw a card."
    if view.phase == "layoff":
        return "Lay off one card, or pass to finish and score the hand."
    if view.just_taken is None:
        drew = f"You drew {FACES[view.draws[-1]]} from the stock."
    else:
        drew = f"You took {FACES[view.just_taken]} from the discard pile and cannot discard it now."
    if view.phase == "discard":
        return f"{drew} Discard one card."
    if view.deadwood:
        return f"{drew} Knock, or pass and then choose a discard."
    big = " (it is big gin)" if view.rules.big_gin and not deadwood(view.hand) else ""
    return f"{drew} Declare gin{big}, or pass and then choose a discard."


_TYPES_BY_PHASE = {
    "opening": ("accept", "pass"),
    "draw": ("draw",),
    "knock": ("knock", "gin", "pass"),
    "discard": ("discard",),
    "layoff": ("layoff", "pass"),
}


def why_illegal(action: Action, view: GinView) -> IllegalActionError:
    kind = action.get("type")
    if kind not in _TYPES_BY_PHASE[view.phase]:
        message = f'"{kind}" is not an action of the {view.phase} phase.'
        return IllegalActionError("wrong_phase", message)
    if action == actions.GIN:
        message = f"Gin needs a deadwood of 0, and yours is {view.deadwood}."
        return IllegalActionError("not_gin", message)
    if action == actions.DRAW_DISCARD:
        message = "Both players passed the upcard, so you must draw from the stock."
        return IllegalActionError("upcard_passed", message)
    if action in actions.DISCARDS or action in actions.LAYOFFS:
        return _why_not_this_card(actions.card_of(action), view)
    return IllegalActionError("not_listed", "That action is not one of the legal actions.")


def _why_not_this_card(card: int, view: GinView) -> IllegalActionError:
    face = FACES[card]
    if not view.hand >> card & 1:
        return IllegalActionError("card_not_held", f"{face} is not in your hand.")
    if view.phase == "discard":
        message = f"You took {face} from the discard pile this turn, so you cannot discard it."
        return IllegalActionError("discard_just_taken", message)
    message = f"{face} does not fit any of the opponent's melds."
    return IllegalActionError("layoff_does_not_fit", message)
