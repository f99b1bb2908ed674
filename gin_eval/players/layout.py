"""Where an action stands in a reply, going by the text before and after it.

Every pattern lists what is allowed, so unknown wording leads to another chance.
"""

import re

_NEARBY = 200
"""Characters before an action that can hold its label."""

_ANSWER_MARK = re.compile(r"<(?:final_?)?answer>|\\boxed", re.IGNORECASE)
_STAR_BULLET = re.compile(r"^[ \t]*+\* ", re.MULTILINE)
_MARKUP = re.compile(
    r"""
      ```(?:json\w?|python|text)?
    | </?(?:(?:final_?)?answer|action|move|json|tool_call|response|output|code|b)>
    | \\text(?:tt|bf)? | \\[()\[\]]
    | ^>+ | ^-{3,}$
    | [*`$\#{}\[\]\r]
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)

# The full stop of a list's number, or of an abbreviation such as "e.g.", ends no sentence.
_FALSE_STOP = re.compile(r"(^ ?(?:\d+|[a-z])|\b\w\.\w|\b(?:vs|cf|ex|eg))\.", re.MULTILINE)
_SENTENCE_BREAK = re.compile(r'[\n.!?\u3002\uff01\uff1f]|, (?=so\b)|", ?(?="action":)')
_LABEL = re.compile(
    r"""
    (?:(?:so|therefore|thus),?\ ?)?
    (?:
        (?:here\ is\ |here's\ )?(?:(?:my|the)\ )?(?:(?:final|best|chosen)\ )?
        (?:answer|action|move|choice|decision)(?:\ is)?
      | i(?:'ll|\ will)?\ (?:play|choose|pick|throw|go\ with)
      | "action"
    )?
    \ ?:?
    """,
    re.VERBOSE,
)
_ANSWER_IN_WORDS = re.compile(r"(?:^|[.!?] ) ?(?:my )?(?:final )?answer(?: is:?|:| ?\n)\s*", re.M)
_NEW_SENTENCE = re.compile(r" ?(?:[\n.!(]|- |\Z)| [A-Z]|,? (?:because|since) ")


def plain(prose: str) -> str:
    """The prose without its markup."""
    prose = _STAR_BULLET.sub("- ", prose)
    prose = _ANSWER_MARK.sub("\nfinal answer: ", prose)
    prose = _MARKUP.sub("", prose)
    prose = prose.replace("\u2019", "'").replace("\uff1a", ":").replace("\u2014", " - ")
    return re.sub(r"[ \t_]+", " ", prose)


def starts_a_sentence(before: str) -> bool:
    """Whether nothing but an allowed label precedes an action in its line or sentence."""
    nearby = _FALSE_STOP.sub(r"\1;", before[-_NEARBY:].lower())
    return _is_a_label(_SENTENCE_BREAK.split(nearby)[-1])


def starts_the_reply(before: str) -> bool:
    return _is_a_label(before.lower())


def _is_a_label(words: str) -> bool:
    """No words at all count too, but a colon alone belongs to something else."""
    words = words.strip()
    return words != ":" and bool(_LABEL.fullmatch(words))


def ends_a_sentence(after: str) -> bool:
    """Whether an action is no part of the sentence that follows it."""
    return bool(_NEW_SENTENCE.match(after))


def ends_the_reply(after: str) -> bool:
    return after.strip() in ("", ".", "!", "\u3002")


def answer_in_words(prose: str) -> str:
    """What follows the last label such as "Final answer:". It is empty without one."""
    *before, answer = _ANSWER_IN_WORDS.split(prose.lower())
    return answer.strip(" \n.!") if before else ""
