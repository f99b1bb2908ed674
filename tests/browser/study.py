"""The study that the browser tests read, in which names and replies look like markup."""

import json
from itertools import combinations

from gin_eval.fake_provider import Answer
from gin_eval.fake_provider.play import reply_to
from gin_eval.report.page import write_new_page
from gin_eval.report.summarise import summarise
from gin_eval.results.sweeps import SweepLine, SweepPoint, SweepResult, SweepTest
from tests.builders import gate_result, matchup_records, run_summary
from tests.project import RANDOM, SIMPLE, model

MARKUP = "</script><img src=x onerror=alert(1)>"
NAME = f"{MARKUP} =1+1 ../x [red] {{{{7*7}}}}"
BAD_REPLY = f"{MARKUP}\x1b[2J <!-- &amp;"

MODELS = [
    *("claude-sonnet-4-5", "gpt-5.2", "Gemini Flash Thinking", "SmolLM2-360M", "DeepSeekReasoner"),
    *("llama-3.3-70b", "Mistral Large", "qwen3-32b", "gpt-5-mini", "Haiku", "Phi", "Gemma"),
]
GATE = gate_result(
    "A",
    "B",
    "pass",
    pairs_used=15,
    headline="A is not worse than B.",
    lines=[("Share", "83.3% (95% interval 61.1% to 92.2%; the margin is 10 wins in 100)")],
    better="A",
    score=0.833,
    interval=(0.611, 0.922),
    prompt_diff=["-Be bold.", "+Be <b>calm."],
)
_VALUES = ["1", "0", "0.1", "0.7", "0.5", "0.2"]
_POINTS = [
    SweepPoint(value=value, seeds=9, score=0.6 - float(value) / 20, interval=(0.5, 0.7))
    for value in _VALUES
]
SWEEP = SweepResult(
    game="darts",
    title="Darts",
    opponents=["Cycle"],
    setting="temperature",
    values=_VALUES,
    lines=[SweepLine(player=name, fake=False, points=_POINTS) for name in "AB"],
    tests=[
        SweepTest(
            player="A",
            values=("0", "1"),
            evidence="games",
            count=9,
            difference=-0.05,
            interval=(-0.09, -0.01),
            p_value=0.01,
            holm_p_value=0.01,
            better="0",
            summary="A does better with 0 than with 1.",
        )
    ],
)


def write_made_up_page(folder, players):
    """A round robin of that many models, with a gate and a sweep, and no game played."""
    seats = {}
    for n, name in enumerate(MODELS):
        seats[name] = {"type": "llm", "calls": 9, "cost_usd": 1 / (1 + 7 * n % 12) ** 2}
        seats[name]["tallies"] = {"round_win_rate": (30 - n, 50)}
    records = []
    for (high, first), (low, second) in combinations(enumerate(MODELS[:players]), 2):
        played = "WW " * (low - high + 4) + "WL " * (11 - low + high) + "LL"
        records += matchup_records(first, second, played, game="rps", seats=seats)
    results = summarise(records, run_summary())
    results = results.model_copy(update={"gates": [GATE], "sweeps": [SWEEP]})
    (folder / "results.json").write_text(results.model_dump_json())
    write_new_page(folder / "report.html", results, records)


def script(request):
    """The hostile model fails each first chance at a draw, and its judge comments in markup."""
    if request.model == "judge":
        return Answer(json.dumps({"comment": MARKUP, "score": 4}))
    if request.model != "hostile":
        return None
    if len(request.messages) == 2 and '"stock"' in request.prompt:
        return Answer(BAD_REPLY)
    reply = json.loads(reply_to(request, 0).text)
    if "reason" in reply:
        reply["reason"] += f" {MARKUP}"
    return Answer(json.dumps(reply))


def write_evals(project, url):
    project.eval_file(
        model(url, NAME, "openai/hostile", explain=True),
        SIMPLE,
        rules={"max_hands": 1, "max_turns": 4},
        judge={"name": MARKUP, "llm_config": {"model": "openai/judge", "api_base": url}},
    )
    project.eval_file(
        {"type": "bot", "name": "Noisy", "bot": "simple", "noise": 0.1},
        {"type": "bot", "name": "Patient", "bot": "patient"},
        RANDOM,
        file="evals/bots.yaml",
        seeds=(1, 2),
        rules={"max_hands": 2},
    )
    members = [model(url, "Voter"), {"type": "bot", "name": MARKUP, "bot": "constant"}]
    project.eval_file(
        {"type": "ensemble", "name": "Panel", "members": members},
        {"type": "bot", "name": "Cycle", "bot": "cycle"},
        file="evals/rps.yaml",
        game="rps",
        rules={"target_wins": 3, "max_rounds": 4},
        mirror=False,
    )
