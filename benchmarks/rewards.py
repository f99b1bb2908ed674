"""Rewards a second on one core, and the memory that a stream of tasks takes.

Replies are the legal actions in turn, in four forms, and each reward is checked against the task's
losses. Memory is the process's peak, after a tenth of the stream and at its end.
"""

import json
import resource
import sys
import time
from argparse import ArgumentParser

import gin_eval
from gin_eval.games.registry import installed_games

LEAST_REWARDS_A_SECOND = 5_000
MOST_GROWTH_MB = 5
TASKS_REWARDED = 100
REWARDS_A_TASK = 100
THOUGHT = "I should weigh what the opponent has shown against what I could gain here. "
FORMS = (
    "ACTION",
    "```json\nACTION\n```",
    f"{THOUGHT * 3}\n\nFinal answer: ACTION",
    THOUGHT * 3,
)


def rewards_a_second(game: str) -> float:
    cases = []
    for task in gin_eval.tasks(game, count=TASKS_REWARDED):
        for number in range(REWARDS_A_TASK):
            form = FORMS[number % len(FORMS)]
            choice = number // len(FORMS) % len(task.losses)
            text = form.replace("ACTION", json.dumps(task.legal_actions[choice]))
            cases.append((task, text, choice if "ACTION" in form else None))
    began = time.process_time()
    rewards = [task.reward(text) for task, text, _ in cases]
    seconds = time.process_time() - began
    for (task, text, choice), reward in zip(cases, rewards, strict=True):
        if choice is None:
            assert reward < -max(task.losses), text
        else:
            assert reward == -task.losses[choice], text
    return len(cases) / seconds


def peak_mb() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def growth_while_streaming(game: str, count: int) -> float:
    began, early = time.process_time(), 0.0
    for number, task in enumerate(gin_eval.tasks(game, count=count)):
        assert task.reward(json.dumps(task.best_action)) == 0
        if number == count // 10:
            early = peak_mb()
    seconds, late = time.process_time() - began, peak_mb()
    print(
        f"{game}: {count:,} tasks made and rewarded in {seconds:.0f} s of CPU time. "
        f"Peak memory: {early:.1f} MB after a tenth, and {late:.1f} MB at the end."
    )
    return late - early


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=500_000, help="Tasks to stream.")
    parser.add_argument("--game", default="leduc_poker", help="The game to stream.")
    options = parser.parse_args()
    # First, since the peak of anything before it would hide its growth.
    is_met = growth_while_streaming(options.game, options.count) <= MOST_GROWTH_MB
    for game in sorted(installed_games()):
        rate = rewards_a_second(game)
        print(f"{game}: {rate:,.0f} rewards a second (target {LEAST_REWARDS_A_SECOND:,})")
        is_met &= rate >= LEAST_REWARDS_A_SECOND
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
