"""Checks what a reason says about cards, melds and deadwood.

Only a few plain English forms count, since a true statement must never be called false. A model
may speak of the position before its move or after it, so either makes a statement true.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gin_eval.games.gin_rummy import actions
from gin_eval.games.gin_rummy.cards import cards_in, mask_of
from gin_eval.games.gin_rummy.melds import best_discards, best_melds, deadwood, is_run
from gin_eval.games.gin_rummy.notation import card_named
from gin_eval.games.gin_rummy.view import GinView
from gin_eval.games.protocol import Action, Claim

_LONGEST_SENTENCE = 500

_RANK_WORDS = "ace|two|three|four|five|six|seven|eight|nine|ten|jack|queen|king"
_CARD = (
    r"\b(?:(?:10|(?-i:[2-9ATJQK]))(?:[♠♣♦♥]|[scdh]\b)"
    rf"|(?:10|[2-9ATJQK]|{_RANK_WORDS}) of (?:spades|clubs|diamonds|hearts)\b)"
)
_CARDS = rf"(?P<cards>{_CARD}(?:(?:,? and |, ?| ?- ?| )(?:the )?{_CARD})*)"
_NOW = r"(?:(?:already|also|currently|just|now|only|still) )*"
_I_HOLD = rf"\b(?:I {_NOW}(?:hold|have)|I(?: am|'m) {_NOW}holding|my hand (?:has|holds|contains))"
_MELD = r"(?:(?:complete|valid|spades?|clubs?|diamonds?|hearts?) )?(?P<kind>meld|run|set|sequence)"
_DEADWOOD = r"\bmy (?:current |total )*deadwood(?: count| total| value)?"
_POINTS = r"(?P<points>\d{1,3})"
# A statement must end where it seems to: "my deadwood is 5 over the limit" says something else.
_LINK = r"(?:and|but|so|because|since|which|while|after|before|in (?:my )?hand)\b"
_END = rf"(?=[)\]]?(?:$|,| \(| {_LINK}))"
_LISTED_MELD = rf"{_MELD}(?: of|:)? [(\[]?{_CARDS}{_END}[)\]]?"
_NUMBER_END = rf"(?: points?)?{_END}(?!,? (?:and )?(?:\d|(?-i:[ATJQK])\b))(?!,\d)"

_SENTENCE = re.compile(r"(?:[^.!?;\n]|\.(?=\d))+\??")
_DECORATION = re.compile(r"[*_`\ufe0e\ufe0f]")
_CLAUSE_END = re.compile(r",| (?:but|so|because|since|which|while)\b|$", re.IGNORECASE)
_CONDITION = re.compile(
    r"\?|\b(?:if|unless|when|once|until|whether|suppos\w+|assum\w+|imagine|provided)\b", re.I
)
_HEDGE = re.compile(
    r"n't|'ll|'d\b|\"|\b(?:not|no|never|cannot|would|could|might|may|will|should|can|or|hop\w+"
    r"|wish\w*|want\w*|need\w*|wait\w*|think\w*|believ\w+|maybe|perhaps|probably|potential\w*"
    r"|possibl\w+|next|later|future|eventually|was|were|had|earlier|previous\w*|last"
    r"|opponent\w*|they|their)\b",
    re.IGNORECASE,
)
_TAKING = re.compile(r"\b(?:tak|accept|pick|draw|add|upcard|pile)", re.IGNORECASE)
_ANY_CARD = re.compile(_CARD, re.IGNORECASE)
_CAUSE = re.compile(r".*\b(?:because|since)\b", re.IGNORECASE)
_CONSEQUENCE = re.compile(r"\b(?:so|because|since|but|which)\b.*", re.IGNORECASE)
# Any other word may make a statement one about another hand, as "ignoring" or "aim" would.
_PLAIN_WORDS = re.compile(
    r"\b(?:i|and|but|so|now|currently|right|this|that|it|which|the|my|in|hand|move|after|by|upcard"
    r"|(?:discard|accept|knock|drop|tak)(?:e|p?ing)?)\b|\W",
    re.IGNORECASE,
)


class _Position(NamedTuple):
    view: GinView
    action: Action
    named: int
    """The cards that the whole reason mentions."""

    @property
    def on_offer(self) -> int:
        """The top of the pile, as a mask, while it may be taken."""
        is_open = self.view.phase in ("opening", "draw") and self.view.pile
        return 1 << self.view.pile[-1] if is_open else 0

    def reach(self, sentence: str) -> int:
        """The hand, with the card on offer if the move takes it or the sentence weighs that."""
        taken = self.action in (actions.ACCEPT, actions.DRAW_DISCARD)
        return self.view.hand | (self.on_offer if taken or _TAKING.search(sentence) else 0)

    def deadwoods(self, hand: int) -> set[int]:
        """Of `hand`, and after its best discard, the one made, or any that the reason names."""
        view = self.view
        found = {view.deadwood, deadwood(view.hand), deadwood(hand)}
        dropped = self.named | (0 if view.drawn is None else 1 << view.drawn)
        if "card" in self.action:
            dropped |= 1 << actions.card_of(self.action)
        if hand != view.hand:
            found.add(best_discards(hand, view.hand)[0])
        return found | {deadwood(hand ^ 1 << card) for card in cards_in(hand & dropped)}

    def is_about_this_hand(self, match: re.Match[str]) -> bool:
        """Whether the words around a statement say no more than one move that is open now."""
        before = _CAUSE.sub("", match.string[: match.start("said")])
        after = _CONSEQUENCE.sub("", match.string[match.end() :])
        around = f"{before} , {after}"
        for form, _ in _FORMS:
            around = form.sub(" ", around)
        cards = mask_of(_cards(around))
        if cards & ~self.reach(match.string) or (cards & ~self.on_offer).bit_count() > 1:
            return False
        return not _PLAIN_WORDS.sub("", _ANY_CARD.sub(" ", around))


def check_reason(reason: str, view: GinView, action: Action) -> list[Claim]:
    text = _DECORATION.sub("", reason).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    position = _Position(view, action, mask_of(_cards(text)))
    claims: list[Claim] = []
    for sentence in _SENTENCE.findall(text):
        claims += _claims_in(" ".join(sentence.split()), position)
    return list(dict.fromkeys(claims))


def _claims_in(sentence: str, position: _Position) -> Iterator[Claim]:
    if len(sentence) > _LONGEST_SENTENCE or _CONDITION.search(sentence):
        return
    found = []
    for form, check in _FORMS:
        found += [(match, check) for match in form.finditer(sentence)]
    for match, check in sorted(found, key=lambda each: each[0].start()):
        clause_end = next(_CLAUSE_END.finditer(sentence, match.end())).start()
        if _HEDGE.search(sentence, 0, clause_end) or _may_be_plurals(match):
            continue
        verdict = check(match, position)
        if verdict is not None:
            yield Claim(match["said"].strip(), verdict)


def _cards(text: str) -> list[int]:
    cards = [card_named(name) for name in _ANY_CARD.findall(text)]
    return [card for card in cards if card is not None]


def _may_be_plurals(match: re.Match[str]) -> bool:
    """In "I hold 7s and Ks" there may be no spade."""
    names = _ANY_CARD.findall(match.groupdict().get("cards", ""))
    is_meld = "kind" in match.groupdict()
    return not is_meld and any(len(name) <= 3 and name.endswith("s") for name in names)


def _is_meld(cards: list[int]) -> bool:
    mask = mask_of(cards)
    return len(cards) == mask.bit_count() and best_melds(mask) == (mask,)


def _holds(match: re.Match[str], position: _Position) -> bool | None:
    if not position.is_about_this_hand(match):
        return None
    return not mask_of(_cards(match["cards"])) & ~position.reach(match.string)


def _melds(match: re.Match[str], position: _Position) -> bool | None:
    cards, kind = _cards(match["cards"]), match["kind"].lower()
    if len(cards) < 3:
        return None
    if not _is_meld(cards):
        # In "the run 7c 8c 9c and Kh", the list may go on past the meld.
        has_one = any(_is_meld(cards[start : start + 3]) for start in range(len(cards) - 2))
        if has_one and re.search(",|and", match["cards"]):
            return None
        # In "8h completes the run 6h 7h 9h", it leaves out the card that does so.
        others = cards_in(position.named | position.on_offer | position.view.hand)
        return None if any(_is_meld([*cards, other]) for other in others) else False
    if is_run(mask_of(cards)):
        return None if kind == "set" else True  # "A set" is also plain English for "some".
    return kind in ("set", "meld")


def _holds_meld(match: re.Match[str], position: _Position) -> bool | None:
    return _melds(match, position) and _holds(match, position)


def _has_deadwood(match: re.Match[str], position: _Position) -> bool | None:
    if position.view.phase == "layoff":
        return None  # It may be counted after any number of layoffs.
    may_count_cards = re.search(r"count|\d deadwood(?! point)", match["said"], re.IGNORECASE)
    if may_count_cards and int(match["points"]) <= position.view.hand.bit_count():
        return None
    if not position.is_about_this_hand(match):
        return None
    return int(match["points"]) in position.deadwoods(position.reach(match.string))


def _leaves_deadwood(match: re.Match[str], position: _Position) -> bool | None:
    """Checked only where the cause is surely this move, whose result is known."""
    view, action = position.view, position.action
    if view.phase != "discard" and action not in (actions.ACCEPT, actions.DRAW_DISCARD):
        return None
    return _has_deadwood(match, position)


_Check = Callable[[re.Match[str], _Position], bool | None]


def _form(pattern: str, check: _Check, after: str = "") -> tuple[re.Pattern[str], _Check]:
    return re.compile(f"{after}(?P<said>{pattern})", re.IGNORECASE), check


_FORMS = (
    _form(rf"{_I_HOLD} (?:both )?(?:the |an? )?{_CARDS}{_END}", _holds),
    _form(rf"(?:{_I_HOLD} (?:an?|the)|\bmy) {_LISTED_MELD}", _holds_meld),
    _form(rf"{_I_HOLD} (?:an?|the) {_CARDS} {_MELD}{_END}", _holds_meld),
    _form(rf"\b(?:complet|form|mak)(?:e?s|ing) (?:an?|the) {_LISTED_MELD}", _melds),
    _form(
        rf"{_CARDS} {_NOW}(?:is|are|forms?|makes?) {_NOW}an? {_MELD}{_END}",
        _melds,
        after=r"(?:^|\b(?:because|since|but|so) )(?:my |the )?",
    ),
    _form(
        rf"{_DEADWOOD}(?: is| stands at|:| =| of) {_NOW}(?:at )?{_POINTS}{_NUMBER_END}",
        _has_deadwood,
    ),
    _form(rf"{_I_HOLD} {_NOW}{_POINTS} (?:points? of )?deadwood{_NUMBER_END}", _has_deadwood),
    _form(
        rf"\b(?:reduc|lower|cut|bring|drop|leav)\w* {_DEADWOOD} (?:from \d+ )?(?:down )?(?:to|at) "
        rf"{_POINTS}{_NUMBER_END}",
        _leaves_deadwood,
    ),
)
