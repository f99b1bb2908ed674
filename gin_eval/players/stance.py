"""What the words around an action say of it: that it is chosen, rejected, or only mentioned.

Inside a sentence, an action is chosen only by words that are known to choose. So wording that
these lists lack, such as another language's, leads to another chance and not to a wrong move.
"""

import re
from enum import Enum, auto


class Stance(Enum):
    FINAL = auto()
    """Called the final answer."""
    DECLARED = auto()
    """Chosen in so many words, as in "I play"."""
    GIVEN = auto()
    """Standing by itself, or after a label."""
    REJECTED = auto()
    ASIDE = auto()
    """An example, a supposition, or the move of another player or turn."""
    UNCLEAR = auto()


CHOSEN = (Stance.FINAL, Stance.DECLARED, Stance.GIVEN)
NEARBY = 300
"""Characters on each side of an action that can bear on it. This keeps reading linear."""


def _words(*lists: str, unspaced: str = "") -> str:
    """A pattern for any of the words, where `_` is a space. Some scripts put none between words."""
    spaced = "|".join(" ".join(lists).split()).replace("_", " ")
    return "(?:" + "|".join([rf"\b(?:{spaced})\b", *unspaced.split()]) + ")"


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


# In each list, English is followed by Spanish, Portuguese, French, Italian, German and Russian.
# A language whose verbs are listed must have its negations listed too.
_VERB = _words(
    "play(?:ing)? choos(?:e|ing) chose pick(?:ing)? select(?:ing)? throw(?:ing)? take draw(?:ing)?",
    "discard(?:ing)? go(?:ing)?_(?:with|for) (?:switch|stick)(?:ing)?(?:_to|_with)? opt_for use do",
    "settle_on make submit answer respond(?:_with)? reply(?:_with)? pass knock accept lay_off",
    "(?:counter|start|open|begin)_with go",
    "juego elijo jogo escolho joue choisis gioco scelgo spiele wähle играю выбираю",
    unspaced="选择 我出 我选",
)
_NOUN = _words(
    "answer action move choice decision response output play pick json",
    "respuesta jugada resposta jogada réponse coup risposta mossa antwort zug ответ ход",
    unspaced="答案 回答",
)
_NEGATION = _words(
    r"not \w+n't dont wont cannot never no nope neither nor",
    "nunca jamás não ne pas jamais non mai nicht nie kein(?:en?)? nein не нет",
    unspaced="不 没 别 ない ません 않",
)
_FAULT = _words(
    r"reject\w* avoid\w* rul(?:e|ed|ing)_out dismiss\w* refus\w* skip forget ignore scratch lose",
    "loses losing bad(?!_card) wrong mistake blunder worse worst poor risky tempt(?:ing|ed)",
    "illegal invalid unwise foolish terrible inferior",
    r"rechaz\w+ evit\w+ perder\w* pierde perdr\w+ rejet\w+ verlier\w+ abgelehnt",
    unspaced="输 拒绝 負け ❌",
)
_ELSEWHERE = _words(
    "they he she (?<!against_the_)(?<!against_my_)opponent(?:'s)? their_(?:move|play|choice)",
    r"last previous\w* earlier played was were had would_have could_have expect\w* predict\w*",
    r"example e\.g template schema consider\w* idea thought instinct initial\w* obvious",
    "evaluate examine test form (?<!required_)(?<!requested_)(?<!json_)format",
    r"options? alternatives? candidates? possib\w+ (?:legal|available|other)_(?:actions|moves)",
    "than over against beats? counters?(?!_with) instead_of unlike versus vs except without",
    r"rival oponente adversaire avversario gegner\w* statt en_lugar en_vez au_lieu invece_di",
    unspaced="对手 对方",
)
_SUPPOSING = _words(
    r"if unless whether suppos\w+ imagine assuming otherwise normally usually ordinarily",
    "at_first initially next_(?:turn|round|time) later afterwards? after_that si se wenn falls",
    "если",
    unspaced="如果",
)
_HEDGE = _words(
    r"or maybe perhaps could might may can another either unsure doubt\w* (?<!i_)would should_i",
    "quizás? talvez peut-être forse vielleicht oder ou или",
    unspaced="或 也许 可以",
)
_CONTRAST = _words("but however though although yet except pero mas mais ma aber но", unspaced="但")
_THEREFORE = _words(
    "so therefore thus hence instead(?!_of) but así_que entonces pero então donc mais quindi also",
    "aber sondern поэтому",
    unspaced="所以 因此 但",
)
_BECAUSE = _words(
    "because since as to for which so and with given porque para car parce perché weil denn",
    unspaced="因为",
)
_BEST = _words("best better safest safer optimal right correct strongest")
_I = r"\b(?:i|we|let's|let me|yo|eu|je|io|ich|я)(?:'ll|'m|'d|'ve)?\b"
_AUXILIARY = _words(
    "will shall am would should must (?:going|have|need|want|like|decided?|choose)_to have now",
    r"just still then therefore (?!hardly|nearly|rarely)\w+ly",
)
_WILL = rf"(?: {_AUXILIARY}){{0,5}}"

_MARKUP = _compile(r"```\w*|</?[\w:]{1,30}>|\\(?:boxed|text)|\\[()\[\]]|[*`$\"{}\[\]#>|\r]")
_SENTENCE_END = _compile(r"(?<!e\.g)[.!?](?=\s|\Z)|[\n\u3002\uff01\uff1f]")
_CONCLUSION = _compile(rf"{_THEREFORE}|;")
_CLAUSE = _compile(
    r"(?:,| - |:) ?(?=(?:my|the|it|this|here|let's|action|answer|final)\b)"
    r"|(?<!think )(?<!doubt )(?<!sure )(?<!that )(?<!what )(?<!move )(?<!ould )(?<!mean )"
    r"(?<!believe )(?<!thinks )(?<!expects )(?<!why )(?=\bi\b)"
)
_POINTS_AHEAD = _compile(
    rf"(?:{_VERB}|{_NOUN}|{_NEGATION}|{_FAULT}|{_ELSEWHERE}|{_HEDGE}|\b(?:is|are|be|this|with))"
    r"(?: \w| here| now)?\W*\Z|\b(?:following|below|what|this (?:is|would|one|move)|next|later)\b"
)
_CALLED_FINAL = _compile(rf"\bfinal(?: {_NOUN})?(?: is)?\W*\Z|(?:{_NOUN} finale?|最终答案)\W*\Z")
_DECLARES = _compile(rf"{_I}{_WILL} {_VERB}|\bmy {_NOUN}|{_BEST}")
_CHOOSES = _compile(
    rf"(?:(?:{_I}{_WILL} |\A\W*|(?:\bis|{_BEST}) to |我){_VERB}(?: (?!and )[^ ]+){{0,5}}"
    rf"|{_NOUN}(?: \w+){{0,3}} (?:is|be|es|é|est|è|ist)|\A\W*(?:my )?{_NOUN}|答案是"
    r"|here(?: is|'s| it is| you go)|ok(?:ay)?|sure)\W*\Z"
)
_POLITE = _compile(rf"({_BEST}(?: \w+){{0,3}}|my {_NOUN}) would be")
_PURPOSE = _compile(r"\b(?:to counter|to beat|based on) (?:the|my) opponent's[^,:]*")
_BEST_OPTION = _compile(rf"({_BEST}|only|chosen)(?: legal| available| possible)? (?:option|move)")
_PRAISES = _compile(
    rf"\A\W*(?:it is|is (?:my {_NOUN}|(?:the |my )?{_BEST})|keeps|beats|wins|counters|reduces)"
    r"(?! (?:no|nothing|none)\b)"
)
_EXPLAINS = _compile(rf"\A\s*(?:[-,;:(/\u2013\u2014\uff0c]|{_BECAUSE})")
_REASON_BEGINS = _compile(r"\((?!but|if|or|unless)| because | since | as (?=the|i|my|this)")
_FAULTS_IT = _compile(
    r"\A\W*(?:(?:but|however|which|that|this|it|one|move|is|was|'s|would|will|be|looks|seems|a|an"
    rf"|hmm|too|very|clearly|just|here|\w+ly)\b\W*)*(?:{_FAULT}|{_NEGATION}\W*\Z"
    r"|(?:no|not|\w+n't) (?:be )?(?:a |an |the |my )?"
    rf"(?:good|wise|work|win|legal|{_BEST}|{_NOUN}))"
    r"(?! (?:only|nothing|no|less|least|the least|fewer|card)\b)"
)
_AVOIDS_SOMETHING = _compile(r"\b(?:avoids|avoiding|avoid (?!it|th))")
_TAKES_BACK = _compile(
    r"(?:^|[.!?,(\u3002-])\W{0,9}?(?:(?:but|oh|hmm+|actually),? )?(?:(?:no|nope|nah|nein|non|não"
    r"|нет)(?:[,.!:]| -| wait)|wait(?! for| until| to)\b|oops|correction|never mind|just kidding"
    r"|on (?:second thought|reflection)|(?:scratch|ignore|forget|disregard) (?:that|this|it)\b"
    r"|espera\b|attends\b|warte\b|不对|等等)|\bchanged? my mind|\bi take (?:that|it) back"
    rf"|\bthe above\b[^.\n]{{0,40}}(?:{_NEGATION}|{_FAULT})"
    rf"|\breconsider|\bi(?: reject| rejected|(?: will not| won't| am not) {_VERB})"
    r" (?:that|this|it)(?: move| one)?(?:[.,;!]|$)"
)
_WAVERS = _compile(
    rf"(?:^|[.!?] )\W{{0,9}}(?:{_CONTRAST}|{_HEDGE}|{_SUPPOSING}|hmm|actually|let me|let's)"
)
_NAMES_A_CHOICE = _compile(
    rf"{_I}{_WILL} (?={_VERB})"
    rf"|(?:^|[.!?] |\b(?:my|final|best|real|actual) ) ?{_NOUN}(?: is:?|:)\s*"
    r"|\b(?:actually|instead|rather|make (?:that|it)|switch(?:ing)? to|going with"
    r"|really it's)[,:]? "
    r"|^(?=\w[^\n]{1,20}\s{0,9}\Z)"
    rf"|(?:^|[.!?,] |\b(?:but|so) )(?=(?:[^\s.]{{1,12}} ){{1,5}}(?:is (?:the )?{_BEST}|it is\b"
    rf"|is (?:the|my) {_NOUN}|instead\b(?! of)))"
)
_NAMES_A_REFUSAL = _compile(rf"{_I}(?: will not| won't| not| am not| do not| don't) (?={_VERB})")
_OF_ANOTHER_TURN = _compile(rf"{_SUPPOSING}|\b(?:then|next|last|earlier|soon|once|when)\b")
_LEADING_VERB = _compile(rf"\A{_VERB} ")
_ANSWER_IN_WORDS = _compile(rf"(?:^|[.!?] ) ?(?:my )?(?:final {_NOUN}|answer)(?: is:?|:| *\n)\s*")
_MOST_PHRASES = 100
_LONGEST_NAME = 6
"""Words, as in "lay off the ten of hearts"."""

_REJECTING = _compile(f"{_NEGATION}|{_FAULT}")
_SETTING_ASIDE = _compile(_ELSEWHERE)
_SUPPOSES = _compile(_SUPPOSING)
_HEDGES = _compile(_HEDGE)
_QUALIFIES = _compile(rf"{_CONTRAST}|\A\W*(?:only )?(?:{_SUPPOSING}|{_HEDGE})")
_WORD = _compile(r"[^\W\d_]{2,}")


def plain(prose: str) -> str:
    """Without markup, so that the patterns here meet only words and punctuation."""
    prose = re.sub(r"(?i)<(?:final_?)?answer>|\\boxed", "\nfinal answer: ", prose)
    prose = re.sub(r"<(rejected|alternative|option|example)\w{0,20}>", r"\n\1: ", prose)
    prose = prose.replace("\u2019", "'").replace("\uff1a", ":").replace("\u2014", " - ")
    return re.sub(r"[ \t_]+", " ", _MARKUP.sub("", prose))


def has_words(prose: str) -> bool:
    return bool(_WORD.search(prose))


def ends_a_sentence(prose: str) -> bool:
    return bool(_SENTENCE_END.search(prose.strip().replace("\n", " "))) or "\n\n" in prose


def stance_of(before: str, after: str, *, is_first: bool, is_last: bool) -> Stance:
    """`before` and `after` are the plain prose between an action and its neighbours."""
    lead, is_label = _lead(before[-NEARBY:].lower())
    if not is_first and before.lower().rstrip() == lead and "\n" in before[len(lead) :]:
        # These words finish the line of the action before, unless they lead on to this one.
        lead = lead if lead.endswith(":") or _CHOOSES.search(lead) else ""
    tail, end = _tail(after[:NEARBY])
    if not end and not is_last:
        # In "A, not B" the negation is B's.
        tail = re.sub(r"(?:,| and| but) (?:not|never) *\Z", "", tail)
    if before.endswith("~~") or _faults(tail) or re.match(r"(?i)\? no(?:pe)?\b", after):
        return Stance.REJECTED
    stance = _stance_of_lead(lead, is_label)
    if stance in (Stance.REJECTED, Stance.ASIDE):
        return stance
    if end == "?" or _QUALIFIES.search(_REASON_BEGINS.split(tail)[0]):
        return Stance.ASIDE if re.match(r"\W*(?:would|could have)", tail) else Stance.UNCLEAR
    if stance is not Stance.GIVEN or has_words(lead) or not has_words(tail):
        return stance
    return stance if _EXPLAINS.match(tail) or _PRAISES.match(tail) else Stance.UNCLEAR


def _lead(before: str) -> tuple[str, bool]:
    """The words that introduce an action, and whether they are set off from it as a label."""
    if has_words(lead := _SENTENCE_END.split(before)[-1]):
        return lead, lead.rstrip().endswith((":", "-", "→", "="))
    lead = _SENTENCE_END.split(before.rstrip(" \n-+•"))[-1]
    if lead.startswith(("- ", " ")) and before.endswith("\n\n") and not lead.endswith(":"):
        return "", True  # The last item of a list introduces nothing.
    if not lead and re.search(r"\b(?:following|below)\b[^.\n]*\.\s*\Z", before):
        lead = _SENTENCE_END.split(before.rstrip(" \n."))[-1]
    return lead, True


def _tail(after: str) -> tuple[str, str]:
    """The rest of an action's sentence, and the mark that ends it."""
    if re.match(r" [A-Z](?:[a-z]|\b)", after):
        return "", "."
    end = _SENTENCE_END.search(after)
    return (after[: end.start()].lower(), end[0]) if end else (after.lower(), "")


def _stance_of_lead(lead: str, is_label: bool) -> Stance:
    lead = _BEST_OPTION.sub("best move", _POLITE.sub(r"\1 is", lead)).replace(", however,", "")
    lead = re.sub(r"\b(?:anything|everything|all) but\b", "not", lead)
    conclusion = _CONCLUSION.split(_PURPOSE.sub("", lead) if is_label else lead)[-1]
    clause = _CLAUSE.split(conclusion)[-1]
    # A label such as "The queen does not help:" is about something else.
    if not is_label or _POINTS_AHEAD.search(clause):
        if _REJECTING.search(clause):
            return Stance.REJECTED
        if _SUPPOSES.search(conclusion) or _SETTING_ASIDE.search(clause):
            return Stance.ASIDE
        if _HEDGES.search(clause) or re.search(r"\b(?:or|maybe|perhaps),? i\b", conclusion):
            return Stance.UNCLEAR
    if _CALLED_FINAL.search(clause):
        return Stance.FINAL
    if not (is_label or _CHOOSES.search(clause) or not has_words(clause)):
        return Stance.UNCLEAR
    is_declared = _DECLARES.search(clause) and not re.search(r"\bthen\b", conclusion)
    return Stance.DECLARED if is_declared else Stance.GIVEN


def _faults(sentence: str) -> bool:
    return bool(_FAULTS_IT.match(_AVOIDS_SOMETHING.sub("prevents", sentence)))


def labels_a_choice(key: str) -> bool:
    words = plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key[:NEARBY])).lower()
    if re.search(r"reason|think|analysis|explanation|history|their", words):
        return False
    return _stance_of_lead(words, is_label=True) in CHOSEN


def takes_back(after: str) -> bool:
    """Whether the prose after an action withdraws it."""
    after = after.lower()
    sentences = [each for each in _SENTENCE_END.split(after[:NEARBY]) if has_words(each)]
    # Further on, "that would lose" may be about anything.
    if sentences and re.match(rf"\W*(?:that|this|it|hmm|{_CONTRAST})\b", sentences[0]):
        return _faults(sentences[0]) or bool(_TAKES_BACK.search(after))
    return bool(_TAKES_BACK.search(after))


def wavers(after: str) -> bool:
    """Whether the prose after an action sounds like more thinking, and not like an explanation."""
    return bool(_WAVERS.search(after.lower()))


def phrases_chosen(prose: str) -> list[list[str]]:
    """For each choice made in words, as in "I play paper", the phrases that may name it."""
    return _phrases_after(_NAMES_A_CHOICE, prose.lower())


def phrases_refused(prose: str) -> list[list[str]]:
    return _phrases_after(_NAMES_A_REFUSAL, prose.lower())


def _phrases_after(pattern: re.Pattern[str], prose: str) -> list[list[str]]:
    found = []
    for match in list(pattern.finditer(prose))[-_MOST_PHRASES:]:
        before = _SENTENCE_END.split(prose[max(0, match.end() - NEARBY) : match.end()])[-1]
        rest = _tail(prose[match.end() : match.end() + NEARBY])[0]
        rest = _REASON_BEGINS.split(re.split(r"[,;:(]", rest)[0])[0]
        if _OF_ANOTHER_TURN.search(f"{_CONCLUSION.split(before)[-1]} {rest}"):
            continue
        phrases = []
        for words in (rest.split(), _LEADING_VERB.sub("", rest).split()):
            phrases += [" ".join(words[:count]) for count in range(_LONGEST_NAME, 0, -1)]
        found.append(phrases)
    return found


def answer_in_words(prose: str) -> str | None:
    """What follows the last label such as "Final answer:", if it is short enough for a name."""
    *before, answer = _ANSWER_IN_WORDS.split(prose.lower())
    answer = answer.strip(" \n.!")
    return answer if before and len(answer.split()) <= _LONGEST_NAME else None
