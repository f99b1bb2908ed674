"""Whether the remark that follows an opening action leaves that action standing.

A move can be taken back in any words and any language, so no list could hold the ways to do it.
This lists the words of a plain explanation instead. None of them denies, contrasts, corrects,
blames or chooses, and no word that does may be added.
"""

import re
from collections.abc import Callable, Collection

_LONGEST_REMARK = 600
_LONGEST_NAME = 6
"""Words, as in "lay off the ten of hearts"."""

_PLAIN_WORDS = re.compile(
    r"""
      a|an|the|its|my|me|they|they've|they're|their|them|opponent's
    | and|so|because|since|as|which|while|of|to|in|into|on|at|by|for|from|with|against|up|down
    | is|are|has|have|been|be|will|also|already|still|both|all|any|each|every|most|more
    | one|two|three|four|five|six|seven|eight|nine|ten|twice|last|recent|recently|previous|far
    | often|mostly|usually|always|likely|frequent|frequently|common|consistently|again|here|now
    | good|safe|safely|strong|useful|low|lower|lowest|high|highest|open|intact|hidden
    | unmatched|unmelded|isolated|loose|potential|possible|flexible|flexibility|random|deadwood
    | reason|reasoning|explanation|information|history|thrown|shown|chosen|won|kept|threw|chose
    | (?:opponent|round|turn|game|hand|card|meld|run|set|pair|point|value|total|score|pile|row)s?
    | (?:pattern|cycle|sequence|time|chance|option|ace|jack|queen|king|lead|bonus|limit)s?
    | (?:keep|help|fit|form|extend|lower|favou?r|prefer|repeat|tend|seem|appear
        |follow|suggest|predict|exploit|protect|add|connect|hold|build|need|discard|knock|draw
      )(?:s|ed|ing)?
    | (?:reduc|improv|complet|preserv|minimi[sz]|maximi[sz]|giv|leav|mak|secur|creat|continu|cycl
      )(?:e|es|ed|ing)
    | plays|played|playing|throws|throwing|beats|counters|countering|wins
    | \d+|(?:10|[2-9tjqka])[cdhs♣♦♥♠]
    """,
    re.VERBOSE,
)
# These are plain as a whole, though they hold a word that is not.
_PLAIN_PHRASES = re.compile(
    r"""
      ^i\ (?:chose|choose|picked)\ (?:this|it)$
    | (?:^to|\ to|^(?:this|it)\ (?:should|will))\ (?:beat|counter|win)\b
    | \bi(?=\ (?:keep|hold|have)\b)
    | (?:(?<=\bthey\ )|(?<=\btheir\ )|(?<=\blast\ )|(?<=\bfrequent\ ))(?:play|throw|move)\b
    | \b(?:does|do)(?:\ not|n't)\ (?:fit|form|connect|complete|extend)\b
    | (?<!\bit\ )(?<!this\ )(?<!that\ )\bdoes(?:\ not|n't)\ help\b
    | (?:^|\band\ )(?:it's|it|this|that)\b  # As the subject only, unlike in "they keep that".
    """,
    re.VERBOSE,
)
# How a statement begins. An order, such as "Keep the ten", would choose something.
_STATEMENT = re.compile(
    r"""
      (?:the|this|that|it|i|my|they|their|opponent|and|which|while|as|to|reason|explanation)\b
    | \w+ing\b
    | \w+\ (?:beats|counters)\b
    """,
    re.VERBOSE,
)
_CLAUSE_BREAK = re.compile(r"[\n.,;:!()]| - |\b(?:so|because|since)\b")
# After one of these, the rest of a clause may name another move without choosing it.
_ABOUT_OTHER_MOVES = re.compile(
    r"\b(?:they|their|opponent|(?:beat|counter|keep|preserv|complet|extend)\w*)\b"
)


def only_explains(
    remark: str, game_words: Collection[str], names_another_move: Callable[[str], bool]
) -> bool:
    if len(remark) > _LONGEST_REMARK:
        return False
    for clause in _CLAUSE_BREAK.split(remark.lower()):
        clause = clause.strip(" -")
        if clause and not _STATEMENT.match(clause):
            return False
        for word in _words(_PLAIN_PHRASES.sub(" ", clause)):
            if word not in game_words and not _PLAIN_WORDS.fullmatch(word):
                return False
        words = _words(_ABOUT_OTHER_MOVES.split(clause)[0])
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
                if names_another_move(" ".join(words[start:end])):
                    return False
    return True


def _words(clause: str) -> list[str]:
    """Any other mark, such as a question mark or a cross, stays and makes its word unknown."""
    return clause.replace("-", " ").split()
