"""A rejected move is never played, and a clear final answer is.

In each form, <R> is the move that is rejected and <P> the one that is chosen. <r> and <p> are
the same moves in words.
"""

import json
from random import Random

import pytest

from gin_eval.games.gin_rummy import GinRummy, Rules
from gin_eval.judge.spec import read_score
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
    "```json\n<P>\n```",
    "**<P>**",
    "Final answer: <P>",
    "### Final Answer\n<P>",
    "<answer><P></answer>",
    "$\\boxed{<P>}$",
    "I play <P>.",
    "So I'll go with `<P>` because it does not give anything away.",
    "The best option is <P>.",
    "My move would be:\n<P>",
    "<P> is my move.",
    "The queen does not help me: <P>",
    "Since nothing else is any good, I choose <P>.",
    "To avoid losing I play <P>",
    "Here is my response in the required format:\n<P>",
    "To counter the opponent's most likely move:\n<P>",
    "- Deadwood is 34\n- Cannot knock\n\n<P>",
    "<P> (the queen is not useful, but the seven is).",
    "They tend to repeat. I'll counter with:\n<P>",
    "Elijo <P>.",
    "Antwort: <P>",
    "我选择<P>。",
    "Vastaukseni:\n<P>",
    '{"reason": "No, <r> would not do.", "action": <P>}',
    '{"rejected": <R>, "final_answer": <P>}',
    '{"name": "play", "arguments": {"action": <P>}}',
]
EXPLANATIONS = [
    "",
    "It does not fit any meld, and I am not close to knocking.",
    "This avoids a risky discard. I keep 9d and Jd, but not for long.",
    "It is not a good card to keep. I discard as the hand requires.",
    "No other move is as good. They favour rock, not scissors.",
    "I will not choose <r>, because that would be a mistake.",
    "I will play <r> next turn if they repeat.",
    "I choose <p> because it is not what they expect.",
    "Reason: I cannot wait for the ten. As it is, I lose only two points.",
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
    "<R> would lose, so no. I play <p>.",
    "<R>\nI play <p>.",
    "<R>\nActually, <p>.",
    "<R>\nBut <p> is better.",
    "<R>\nI will not play <r>.",
    "<R>\nHmm, <R> would lose.",
    "<R>\nOn second thought, no.",
    "<R>\nNein, lieber etwas anderes.",
    "<R>\nOikeastaan <P> on parempi.",
    "<P>\nEn valinnut tätä:\n<R>",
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
    "Do not play the following.\n<R>",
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
        ("<R> would lose, so I reject it. Final answer:\n{'move': 'scissors'}", SCISSORS),
        ("<R> would lose, so no. I play paper.", "ambiguous"),
        ("<P>\n\nThey favour paper and rock, so I did not choose <R>.", PAPER),
        ("<|channel|>analysis<|message|>Maybe <R> but let me count<|end|>", "empty"),
        ("I could play <R> or switch. They keep playing rock, so I switch.\n\n<P>", PAPER),
        ("<R> would lose. Paper is safer.\n\n### Final Answer\n<P>", PAPER),
        ("<R> would lose. Paper is safer.\n<P><|im_end|>", PAPER),
        (r'{"action": "{\"move\": \"paper\"}"}', PAPER),
        (r'"{\"move\": \"paper\"}"', PAPER),
        ("analysisMaybe <R>.assistantfinal<P>", PAPER),
        ("<|channel|>commentary to=functions.play <|constrain|>json<|message|><P><|call|>", PAPER),
        ("[TOOL_CALLS]play[ARGS]<P>", PAPER),
        ("<s><R></s> <P>", PAPER),
        ("I play <P>, not <R>.", PAPER),
        ("I play <P> instead of <R>.", PAPER),
        ("<R>\nFinal answer: paper", PAPER),
        ("<answer>Paper</answer>", PAPER),
        (r"\boxed{\text{paper}}", PAPER),
        (r'\boxed{\{"move": "paper"\}}', PAPER),
        ("{\u201cmove\u201d: \u201cpaper\u201d}", PAPER),
        ('{"move": "paper" // beats rock\n}', PAPER),
        ('{"reason": "They like "rock", not paper", "action": <P>}', PAPER),
        ('{"action": <P>, "reason": "They like "rock" a lot"}', PAPER),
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
        ("<P>\nIt does not lose to the", PAPER),
        ("<R> would lose. Final answer: <P>\nThis is because", PAPER),
    ],
)
def test_a_reply_that_was_cut_off(form, expected):
    assert read(form, finish="length") == expected


@pytest.mark.parametrize("position", POSITIONS, ids=["rps", "draw", "discard"])
def test_without_a_clear_answer_nothing_is_played(position):
    moves = position[1].legal_actions[:2]
    forms = REJECTIONS + OPENINGS + UNSETTLED
    assert [form for form in forms if not isinstance(read(form, position, moves), str)] == []


def test_the_chosen_move_is_played_and_the_rejected_one_never():
    rng = Random(0)
    for _ in range(1500):
        position = rng.choice(POSITIONS)
        moves, spell = rng.sample(position[1].legal_actions, 2), rng.choice(SPELLINGS)
        parts = [
            rng.choice(["", *REJECTIONS, *OPENINGS]),
            rng.choice(ANSWERS),
            rng.choice(EXPLANATIONS),
            rng.choice(["", rng.choice(REJECTIONS)]),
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
