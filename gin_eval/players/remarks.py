"""Whether the remark that follows an opening action leaves that action standing.

It must be statements, each of which begins as an explanation does. So a remark in an unknown
language, an order, a question and a bare "No" all lead to another chance.
"""

import re
from collections.abc import Callable, Collection

_LONGEST_NAME = 6
"""Words, as in "lay off the ten of hearts"."""

_SENTENCE_END = re.compile(r"\n|[.!](?: |$)")
_CLAUSE_END = re.compile(r"[,;:()]| - |\b(?:so|because|since)\b")
_BEGINS_A_STATEMENT = re.compile(
    r"""
      (?:the|a|an|this|that|these|those|it|its|i|my|we|our|they|their|there|opponent|both|all
        |since|because|as|with|after|by|to|in|so\ far|and|which|while|reason|explanation|rationale
        |current|remaining|melds?|deadwood|high|low)\b
    | \w+ing\b | \w+\ (?:beats|counters)\b | \d | [tjqka][cdhs♣♦♥♠](?!\w)
    """,
    re.VERBOSE,
)
# A statement can still turn against the action, or show that it was no move at all.
_TURNS_AGAINST_IT = re.compile(
    r"""
      \? | \b(?:wait|actually|sorry|oops|mistakes?|wrong|illegal|blunder|correction|retract\w*
        |reconsider\w*|let\ me|let's|should\ have|better|example|format|above|real|take\ \w+\ back
        |instead(?!\ of)|rather(?!\ than)|chang\w+\ my|beats?\ (?:it|that|this|me)|wins?\ with
        |(?:it|this|that)\ (?:would|loses|lost|fails|ties|is\ not|isn't|does\ not\ help)
        |i(?:\ will\ not|\ won't|\ can't|\ cannot)\ (?:play|do)|keep\ (?:it|that|this))\b
    """,
    re.VERBOSE,
)
# After one of these, the rest of a clause may name another move without choosing it.
_ABOUT_OTHER_MOVES = re.compile(
    r"\b(?:they|their|opponent|with|and|of|to|for|than|against"
    r"|(?:beat|counter|keep|hold|preserv|complet|extend)\w*)\b"
)


def only_explains(
    remark: str, game_words: Collection[str], names_another_move: Callable[[str], bool]
) -> bool:
    remark = remark.lower()
    if _TURNS_AGAINST_IT.search(remark):
        return False
    for sentence in _SENTENCE_END.split(remark):
        sentence = sentence.strip(" -(),").removeprefix("because ")
        if sentence and not _is_a_statement(sentence, game_words):
            return False
        for clause in _CLAUSE_END.split(sentence):
            if _chooses(clause, names_another_move):
                return False
    return True


def _is_a_statement(sentence: str, game_words: Collection[str]) -> bool:
    first, *rest = sentence.split()
    names_its_subject = first in game_words and rest[:1] in (["is"], ["has"])
    return names_its_subject or bool(_BEGINS_A_STATEMENT.match(sentence))


def _chooses(clause: str, names_another_move: Callable[[str], bool]) -> bool:
    """Whether it ends in another move, as "so I go paper" does, or begins "paper beats"."""
    words = _ABOUT_OTHER_MOVES.split(clause)[0].split()[-_LONGEST_NAME:]
    for start in range(len(words)):
        if names_another_move(" ".join(words[start:])):
            return True
    return False
