"""Trains a model with TRL's GRPO, on gin-eval's rewards.

pip install trl
python examples/grpo.py --game rps --steps 100
"""

from argparse import ArgumentParser
from typing import Any

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

import gin_eval

parser = ArgumentParser(description="Train a model on a game's positions.")
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--game", default="rps")
parser.add_argument("--steps", type=int, default=100, help="Each step takes one position.")
parser.add_argument("--replies", type=int, default=8, help="How many are compared in a step.")
parser.add_argument("--max-tokens", type=int, default=64, help="The length of a reply.")
parser.add_argument("--out", default="grpo-model")
parser.add_argument("--cpu", action="store_true", help="Train without a GPU.")
options = parser.parse_args()

tasks = {task.id: task for task in gin_eval.tasks(options.game, count=options.steps)}
rows = [{"prompt": task.messages, "task_id": task.id} for task in tasks.values()]


def points(completions: list[Any], task_id: list[str], **columns: Any) -> list[float]:
    """TRL passes each of the data set's columns by its name, with a value for each completion."""
    rewards = []
    for id, completion, tokens in zip(task_id, completions, columns["completion_ids"], strict=True):
        finish_reason = "length" if len(tokens) >= options.max_tokens else "stop"
        rewards.append(tasks[id].reward(completion[-1]["content"], finish_reason))
    return rewards


config = GRPOConfig(
    output_dir=options.out,
    max_steps=options.steps,
    num_generations=options.replies,
    per_device_train_batch_size=options.replies,
    max_completion_length=options.max_tokens,
    use_cpu=options.cpu,
    bf16=not options.cpu,
    logging_steps=1,
    save_strategy="no",
    report_to="none",
)
trainer = GRPOTrainer(
    model=options.model, reward_funcs=points, args=config, train_dataset=Dataset.from_list(rows)
)
trainer.train()
trainer.save_model()
