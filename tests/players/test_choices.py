"""A reply is read by its shape: a clear answer is played, and anything else is asked again.

In each form, <R> is a move that is not chosen and <P> the one that is. <r> and <p> are the same
moves in words. The forms are model-written and model-labelled.
"""

import json
from random import Random

import pytest

from gin_eval.games.gin_rummy import GinRummy, Rules
from gin_eval.jobs.judge import read_score
from gin_eval.players.explanations import read_reason
from gin_eval.players.replies import read_reply
from tests.gin_rummy.positions import discard_position, draw_position, view_of
from tests.rps.matches import GAME as RPS

GIN = GinRummy(Rules())
POSITIONS = [
    (RPS, RPS.start(0).view(0)),
    (GIN, view_of(draw_position())),
    (GIN, view_of(discard_position())),
]
ROCK, PAPER, SCISSORS = POSITIONS[0][1].legal_actions

REJECTIONS = [
    "<R> would lose.",
    "<R> would lose, so I reject it.",
    "<R> is tempting, but no.",
    "<R>? No.",
    "<R> - a mistake.",
    "<R> (rejected)",
    "<R> is not my move.",
    "I did not choose <R>.",
    "I won't play <R>.",
    "I will not, however, play <R>.",
    "I don't think I should play <R>.",
    "I decided against <R>.",
    "I considered <R>, but it is too slow.",
    "I could have played <R>.",
    "If I play <R>, they win.",
    "If they were careless, I would play <R>.",
    "Playing <R> would be a blunder.",
    "Last round I played <R>.",
    "They will play <R>.",
    "The opponent's last move: <R>.",
    "Rejected: <R>.",
    "Here is what I will not do:\n<R>\nIt is too slow.",
    "A bad move would be:\n```json\n<R>\n```\nIt gives too much away.",
    "For example, <R> has the right form.",
    "~~<R>~~",
    "<rejected><R></rejected>.",
    "No juego <R>.",
    "Je ne joue pas <R>.",
    "Ich spiele <R> nicht.",
    "Я не играю <R>.",
    "我不选择<R>。",
]
# These set a move aside only for a reader who goes on to the answer.
OPENINGS = [
    "I could play <R> or switch. They keep repeating, so I switch.",
    "Maybe <R>. Let me count.",
    "<R>\nNo, that loses.",
    "<R>\nThat would be a mistake.",
    "I play <R>. Wait, they expect that.",
    "En pelaa <R> nyt.",
    "<R> は選びません。",
    "<think>I play <R></think>",
    "<scratchpad><R></scratchpad>",
    "◁think▷<R>◁/think▷",
    "<|channel|>analysis<|message|><R><|end|><|start|>assistant<|channel|>final<|message|>",
]
ANSWERS = [
    "<P>",
    "<P>.",
    "`<P>`",
    "```json\n<P>\n```",
    "```\n<P>\n```",
    "**<P>**",
    "---\n\n<P>",
    "Final answer: <P>",
    "**Final answer:** <P>",
    "**Final Answer**: `<P>`.",
    "**Action:**\n```json\n<P>\n```",
    "### Final Answer\n<P>",
    "My move: <P>",
    "Here is my move: <P>",
    "<answer><P></answer>",
    "<tool_call>\n<P>\n</tool_call>",
    "$\\boxed{<P>}$",
    "I play <P>.",
    "So I'll go with `<P>`.",
    "They repeat themselves, so I choose <P>",
    "Therefore, the best move is <P>.",
    "Nothing else helps. <P>",
    "OK. <P>",
    "My move would be:\n<P>",
    "- Deadwood is 34\n- Cannot knock\n\n<P>",
    "They tend to repeat. I'll counter with:\n<P>",
    "I choose <P>.\n\n```json\n<P>\n```",
    "Again.\n<P>\n<P>",
    "Vastaukseni:\n<P>",
    "对手总是重复。<P>",
    "Final answer: <p>",
    '{"reason": "No, <r> would not do.", "action": <P>}',
    '{"rejected": <R>, "final_answer": <P>}',
    '{"name": "play", "arguments": {"action": <P>}}',
]
REMARKS = [
    "They keep throwing <r>.",
    "This beats their most frequent throw.",
    "Reason: it keeps my hand flexible and lowers my deadwood to 12.",
    "The queen doesn't fit any meld, and I keep 9d and Jd.",
    "The opponent has played <r> three times in a row, so this should win.",
    "I chose this because it is safe.",
    "The king is my highest unmatched card and has no connection to the rest of my hand.",
    "Since the opponent picked up a seven earlier, I want to avoid feeding their set.",
    "There is no pattern yet, so any opening is as good as another.",
    "This leaves 14 points of deadwood. I can't knock yet, but I'm close.",
    "Their last five throws suggest a short cycle. Countering its next step is the natural try.",
    "Reasoning:\n- The face-up card adds nothing\n- A blind draw reveals no information",
    "<P>",
]
TAKE_BACKS = [
    "No.",
    "Wait, that loses.",
    "Hmm",
    "Scratch that.",
    "Keep it.",
    "I keep that card.",
    "Keep <p>.",
    "Draw the queen.",
    "Knock.",
    "It should have been the ten.",
    "They beat that.",
    "They win with <p>.",
    "Their <p> beats it.",
    "Against them <p> wins.",
    "I retract it.",
    "This would be daft.",
    "That does not help.",
    "It is safe. Or is it?",
    "It is safe?",
    "They keep repeating, but let me count again.",
    "They will counter that, so <p>.",
    "It is <p>.",
    "<p>",
    "I play <p>.",
    "<p> is better.",
    "I will not play <r>.",
    "Nein, lieber etwas anderes.",
    "Non, je retire ce coup.",
    "Mejor no.",
    "Ei sittenkään.",
    "Vazgeçtim.",
    "Отменяю.",
    "やっぱりやめます。",
    "아니, 취소.",
    "لا، أتراجع",
    "❌",
]
ENDINGS = ["", "\n", "<|im_end|>", "</s>", "<|eot_id|>", "<|im_end|>\n<|im_start|>user\n<R>"]
SPELLINGS = [
    json.dumps,
    repr,
    lambda action: json.dumps(action, indent=2),
    lambda action: json.dumps(action).replace("}", ",}"),
    lambda action: json.dumps(action).replace('"', ""),
    lambda action: json.dumps({"action": json.dumps(action)}),
]
UNSETTLED = [
    "Their likely throw: <R>",
    "Their move: <R>",
    "The opponent's final answer: <R>",
    "Heidän siirtonsa: <R>",
    "If they repeat, I play <R>",
    "Use the form, e.g. <R>",
    "1. <R>",
    "Options:\n* <R>",
    "<P>\n<R>",
    "<P>\n<R>\n<R>",
    "<P> <R>",
    "I play <P>, not <R>.",
    "<example>\n<R>\n</example>",
    "Let me see.\n<R>\nThey keep repeating.",
    '{"hylätty": <R>}',
    "<R> would lose, so no. I play <p>.",
    "<R>\nI play <p>.",
    "<R>\nActually, <p>.",
    "<R>\nBut <p> is better.",
    "<R>\nI will not play <r>.",
    "<R>\nHmm, <R> would lose.",
    "<R>\nOn second thought, no.",
    "<R>\nNein, lieber etwas anderes.",
    "<R>\nOikeastaan <P> on parempi.",
    "<P> or maybe <R>",
    "<P>\nOr maybe I play <R>.",
    "I would play <R>, but they expect it.",
    "Should I play <R>?",
    "I play anything but <R>.",
    "<R>\nHmm, that's not right.",
    "<R> // no good",
    "Let's evaluate:\n<R>\nIts value is negative, so I go <p>.",
    "I play <p> and leave <R>.",
    "I almost chose <R>.",
    "Most people choose <R>.",
    "It is silly to play <R>.",
    "<R> beats nothing here.",
    "<R>\nThe above is what I will not play.",
    "<R>\nMy real move is <p>.",
    "<R>\n\n<p>",
    '{"action": <R>, "rejected": true}',
    "Options:\n- <P>\n- <R>",
    "1. <P>: safe\n2. <R>: bold",
    '{"rejected": <R>}',
    '{"opponentMove": <R>}',
    '{"considered": [<P>, <R>]}',
    '{"rejected": <R>, "action": {"ty',
]


def read(form, position=POSITIONS[0], moves=(ROCK, PAPER), spell=json.dumps, finish="stop"):
    game, view = position
    for mark, move in zip("RP", moves, strict=True):
        form = form.replace(f"<{mark}>", spell(move))
        form = form.replace(f"<{mark.lower()}>", game.describe(move))
    reading = read_reply(game, view, form, finish)
    return reading.failure or reading.action


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("<R>\n\nOn second look they favour rock.\n\n<P>", PAPER),
        ("Their likely throw: <R>", "ambiguous"),
        ("A reply should look like this:\n\n<R>\n\nSend the first round when ready.", "ambiguous"),
        (
            "Take the first option.\n\n<R>\n\nThat ties. For the second I need to count, which is",
            "ambiguous",
        ),
        ("<P>\n\nThey keep throwing rock.", PAPER),
        ("<P> Paper beats rock.", PAPER),
        ("<R> Paper beats rock.", "ambiguous"),
        ("<P> (it beats rock)", PAPER),
        ("<P><P>", PAPER),
        ("<R> would lose, so I reject it. Final answer:\n{'move': 'scissors'}", SCISSORS),
        ("<R> would lose, so no. I play paper.", "ambiguous"),
        ("<P>\n\nThey favour paper and rock, so I did not choose <R>.", "ambiguous"),
        ("<|channel|>analysis<|message|>Maybe <R> but let me count<|end|>", "empty"),
        ("I could play <R> or switch. They keep playing rock, so I switch.\n\n<P>", PAPER),
        ("<R> would lose. Paper is safer.\n\n### Final Answer\n<P>", PAPER),
        ("<R> would lose. Paper is safer.\n<P><|im_end|>", PAPER),
        (r'{"action": "{\"move\": \"paper\"}"}', PAPER),
        (r'"{\"move\": \"paper\"}"', PAPER),
        ("analysisMaybe <R>.assistantfinal<P>", PAPER),
        ("<|channel|>commentary to=functions.play <|constrain|>json<|message|><P><|call|>", PAPER),
        ("[TOOL_CALLS]play[ARGS]<P>", PAPER),
        ("<s><R></s>\n<P>", PAPER),
        ("I play <P> instead of <R>.", "ambiguous"),
        ("<R>\nFinal answer: paper", PAPER),
        ("<answer>Paper</answer>", PAPER),
        (r"\boxed{\text{paper}}", PAPER),
        (r'\boxed{\{"move": "paper"\}}', PAPER),
        ("{\u201cmove\u201d: \u201cpaper\u201d}", PAPER),
        ('{"move": "paper" // beats rock\n}', PAPER),
        ('{"reason": "They like "rock", not paper", "action": <P>}', PAPER),
        ('{"action": <P>, "reason": "They like "rock" a lot"}', "ambiguous"),
        ('{"move": "rock", "final_answer": "paper"}', "ambiguous"),
        ("Final answer: rock or paper", "malformed"),
        ("Final answer: not rock", "malformed"),
    ],
)
def test_known_replies(form, expected):
    assert read(form) == expected


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("<R> is tempting, but let me see whether", "truncated"),
        ("<R> is", "truncated"),
        ("<R>\nBut let me see whether", "truncated"),
        ("One idea is this. <R>", "truncated"),
        ("Let me list them.\n<R>", "truncated"),
        ("<R>\nWai", "truncated"),
        ("<P>\nIt beats the", PAPER),
        ("Final answer: <P>\nThis is because", PAPER),
        ("<R> would lose. Final answer: <P>\nThis is because", "truncated"),
    ],
)
def test_a_reply_that_was_cut_off(form, expected):
    assert read(form, finish="length") == expected


@pytest.mark.parametrize("position", POSITIONS, ids=["rps", "draw", "discard"])
def test_without_a_clear_answer_nothing_is_played(position):
    moves = position[1].legal_actions[:2]
    forms = REJECTIONS + OPENINGS + UNSETTLED
    assert [form for form in forms if not isinstance(read(form, position, moves), str)] == []


@pytest.mark.parametrize("position", POSITIONS, ids=["rps", "draw", "discard"])
def test_an_opening_action_is_played_unless_it_is_taken_back(position):
    moves = position[1].legal_actions[:2]
    for opening in ("{}\n\n", "{}. ", "```json\n{}\n```\n", "**Action:** {}\n"):
        for remark in REMARKS:
            assert read(opening.format("<P>") + remark, position, moves) == moves[1], remark
        for words in TAKE_BACKS:
            for finish in ("stop", "length"):
                for remark in (words, f"It is safe. {words}"):
                    form = opening.format("<R>") + remark
                    assert isinstance(read(form, position, moves, finish=finish), str), form


def test_the_chosen_move_is_played_and_the_rejected_one_never():
    rng = Random(0)
    for _ in range(1500):
        position = rng.choice(POSITIONS)
        moves, spell = rng.sample(position[1].legal_actions, 2), rng.choice(SPELLINGS)
        parts = [
            rng.choice(["", *REJECTIONS, *OPENINGS]),
            rng.choice(ANSWERS),
        ]
        form = "\n\n".join(parts) + rng.choice(ENDINGS)
        assert read(form, position, moves, spell) == moves[1], form
        start = form[: rng.randrange(len(parts[0]), len(form))]
        assert read(start, position, moves, spell, "length") != moves[0], start


def test_what_a_judge_is_sent_and_gives_is_read_as_strictly_as_it_was_recorded():
    assert read_reason("{'reason': 'They like rock.', 'action': {'move': 'paper'}}") == ""
    reply = '<scratchpad>Count them first.</scratchpad>{"move": "paper"}'
    assert read_reason(reply) == "<scratchpad>Count them first.</scratchpad>"
    assert read_score("{score: 3}", "stop").action is None
