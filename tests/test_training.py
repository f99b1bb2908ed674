"""Tasks for training: their rewards are a run's losses, and their games are no evaluation's."""

import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest
import yaml

import gin_eval
from gin_eval import GinEvalError
from gin_eval.fake_provider import Answer
from gin_eval.games.registry import game_type, installed_games
from gin_eval.games.sampling import FIRST_TRAINING_SEED
from gin_eval.jobs.positions import block, sets
from gin_eval.players.conversation import Conversation
from gin_eval.players.prompts import built_in_prompts
from gin_eval.results.records import Conditions
from tests.project import RANDOM, SIMPLE, model

GAMES = sorted(installed_games())
REPLIES = [
    ("LAST", "stop"),
    ("<think>FIRST</think>\n```json\nLAST\n```", "stop"),
    ("I considered LAST for a while.\nFinal answer: FIRST", "stop"),
    ("FIRST\nLAST", "stop"),
    ("Let me see.\nLAST", "length"),
    ("LAST", "length"),
    ('{"type": "discard", "card": "Zz", "move": "lizard"}', "stop"),
    ("I would rather not say.", "stop"),
]


@pytest.mark.parametrize("game", ["gin_rummy", "rps"])
def test_rewards_are_a_runs_losses_for_the_same_replies(game, project, fake, monkeypatch):
    # No eval file can name the tasks' positions, so this run is handed them.
    def training_block(table, seed, index):
        return sets.block(table.game, FIRST_TRAINING_SEED + seed, index)

    monkeypatch.setattr(block, "positions_of", training_block)
    project.write("evals/turn.txt", "Choose well.\n" + game_turn(game))
    keys = {"prompts": {"turn": "turn.txt"}}
    if game == "gin_rummy":
        keys |= {"history_level": "full", "rules": {"max_hands": 2}}
    mine = keys | {"prompts": {"turn": project.root / "evals/turn.txt"}}
    tasks = list(gin_eval.tasks(game, count=30, seed=4, **mine))
    replies = {}
    for number, task in enumerate(tasks):
        form, finish_reason = REPLIES[number % len(REPLIES)]
        text = form.replace("FIRST", json.dumps(task.legal_actions[0]))
        text = text.replace("LAST", json.dumps(task.legal_actions[-1]))
        replies[json.dumps(task.messages)] = text, finish_reason
    fake.script = lambda request: Answer(*replies.get(json.dumps(request.messages), ()))
    player = model(fake.url, harness_config={"max_retries": 1})
    fields = {"game": game, "players": [player], "positions": {"count": 32, "seed": 4}, **keys}
    project.write("evals/study.yaml", yaml.safe_dump(fields))
    project.pytest("evals")

    lines = (project.root / "reports/positions.jsonl").read_text().splitlines()
    answers = [each for each in map(json.loads, lines) if not each.get("reference")]
    answers = [each for each in answers if (each["index"] + 1) % 16]  # Without the twins.
    sent = [request.messages for request in fake.requests]
    for task, answer in zip(tasks, answers, strict=True):
        assert task.messages in sent
        assert (task.losses, task.weight) == (answer["losses"], answer["weight"])
        reward = task.reward(*replies[json.dumps(task.messages)])
        if answer["given_up"] and answer["loss"] == max(task.losses):
            assert reward == -answer["loss"] - 1
        else:
            assert reward == -answer["loss"]
    assert 8 < sum(answer["given_up"] for answer in answers) < 22


def test_a_missing_template_is_sought_from_the_current_folder():
    with pytest.raises(gin_eval.GinEvalError, match="Paths start from the current folder"):
        gin_eval.tasks(prompts={"turn": "missing.txt"})


def game_turn(game):
    return (game_type(game).prompts / "v1/turn.txt").read_text()


@pytest.mark.parametrize("game", GAMES)
def test_each_action_gets_its_loss_and_no_move_gets_less(game):
    for task in gin_eval.tasks(game, count=30):
        task = pickle.loads(pickle.dumps(task))
        rewards = [task.reward(json.dumps(action)) for action in task.legal_actions]
        assert rewards == [-loss for loss in task.losses]
        assert task.reward(json.dumps(task.best_action)) == 0
        for text in (None, "", "Hmm.", "{", '{"type": "nothing"}'):
            assert task.reward(text) < min(rewards)


def test_no_move_gets_less_even_where_giving_up_costs_only_the_worst_action():
    task = next(gin_eval.tasks("rps"))
    position = replace(task._drawn.position, forfeit_loss=max(task.losses))
    tied = replace(task, _drawn=replace(task._drawn, position=position))
    assert tied.reward("") == -max(task.losses) - 1


def test_a_list_of_messages_is_no_reply():
    with pytest.raises(TypeError, match="not a list"):
        next(gin_eval.tasks("rps")).reward([{"role": "assistant", "content": "rock"}])


def test_changing_a_task_changes_no_other_and_no_reward():
    task = next(gin_eval.tasks("rps"))
    best = json.dumps(task.best_action)
    task.best_action.clear()
    task.losses.clear()
    assert task.reward(best) == 0
    assert json.dumps(next(gin_eval.tasks("rps")).best_action) == best


def test_blocks_are_made_only_when_they_are_reached(monkeypatch):
    made, make = [], sets.block
    monkeypatch.setattr(sets, "block", lambda *given: made.append(given[2]) or make(*given))
    stream = gin_eval.tasks("rps", count=10**12)
    assert made == []
    first = list(islice(stream, 60))
    assert made == [0, 1]
    assert first == list(gin_eval.tasks("rps", count=60))
    assert len({task.id for task in first}) == 60
    assert first[0].messages != next(gin_eval.tasks("rps", seed=2)).messages


def test_another_process_goes_on_from_a_pickle_and_imports_no_provider():
    stream = gin_eval.tasks("rps", count=3, rules={"max_rounds": 25})
    given = pickle.dumps((next(stream), stream))
    code = """
import json, pickle, sys
import gin_eval
first, rest = pickle.load(sys.stdin.buffer)
next(gin_eval.tasks("gin_rummy")).reward("knock")
print(json.dumps([[task.id, task.messages, task.reward("rock")] for task in [first, *rest]]))
assert not {"litellm", "openai", "aiohttp", "vcr", "pytest"} & set(sys.modules)
"""
    ran = subprocess.run([sys.executable, "-c", code], input=given, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    here = gin_eval.tasks("rps", count=3, rules={"max_rounds": 25})
    assert json.loads(ran.stdout) == [[t.id, t.messages, t.reward("rock")] for t in here]


def test_a_game_in_a_file_gives_tasks_that_another_process_can_load(project, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "examples/kuhn", project.root / "games")
    monkeypatch.chdir(project.root / "games")
    tasks = list(gin_eval.tasks("kuhn.py:Kuhn", count=55))
    code = """
import json, pickle, sys
tasks = pickle.load(sys.stdin.buffer)
print(json.dumps([[-t.reward(json.dumps(a)) for a in t.legal_actions] for t in tasks]))
"""
    given = pickle.dumps(tasks)
    ran = subprocess.run([sys.executable, "-c", code], input=given, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout) == [task.losses for task in tasks]

    file = project.root / "games/kuhn.py"
    file.write_text(file.read_text().replace("return total / 2", "return total * 2"))
    edited = list(gin_eval.tasks("kuhn.py:Kuhn", count=55))
    assert [task.losses for task in edited] != [task.losses for task in tasks]
    with pytest.raises(GinEvalError, match="was edited"):
        pickle.loads(given)


@pytest.mark.parametrize("seed", [0, 1, 2**53 - 1])
def test_tasks_take_only_seeds_that_no_evaluation_can(seed, monkeypatch):
    kind, deals, set_seeds = game_type("gin_rummy"), [], []
    start, make = kind.start, sets.block
    monkeypatch.setattr(kind, "start", lambda game, seed: deals.append(seed) or start(game, seed))
    monkeypatch.setattr(sets, "block", lambda *given: set_seeds.append(given[1]) or make(*given))
    prompts = {task.messages[-1]["content"] for task in gin_eval.tasks(count=40, seed=seed)}
    assert min(deals) >= 2**53 and min(set_seeds) >= 2**53

    deals.clear()
    game = Conditions().set_up("gin_rummy")
    evaluated = make(game, seed, 0)
    assert max(deals) < 2**53
    built_in = built_in_prompts(kind)
    for position in evaluated:
        messages = Conversation(game, built_in, position.view).messages
        assert messages[-1]["content"] not in prompts


@pytest.mark.parametrize("seeds", [[2**53], {"start": 2**53 - 1, "count": 2}])
def test_no_eval_file_can_name_a_training_seed(seeds, project):
    project.eval_file(SIMPLE, RANDOM, seeds=seeds)
    assert "less than 9007199254740992" in project.cli("check", expect=1).text
    project.eval_file(SIMPLE, positions={"count": 1, "seed": FIRST_TRAINING_SEED})
    assert "less than 9007199254740992" in project.cli("check", expect=1).text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"game": "gin_rumy"}, "Did you mean 'gin_rummy'"),
        ({"count": 0}, "`count` is a whole number"),
        ({"seed": -(2**53)}, "`seed` is a whole number"),
        ({"seed": "1"}, "`seed` is a whole number"),
        ({"rules": {"max_hand": 1}}, "rules.max_hand: .*'max_hands'"),
        ({"history_level": "all"}, "history_level: unknown"),
        ({"prompts": {"system": "absent.txt"}}, "prompts.system: cannot use absent.txt"),
        ({"prompts": {"version": 99}}, "no such version"),
    ],
)
def test_a_wrong_argument_is_refused_before_any_task_is_asked_for(arguments, message):
    with pytest.raises(GinEvalError, match=message):
        gin_eval.tasks(**arguments)


def test_the_export_answers_each_task_with_its_best_action(project):
    run = project.cli("export", "tasks", "--game", "rps", "--count", 60, "--seed", 2, "-o", "a/b")
    assert "60 tasks" in run.text
    lines = map(json.loads, (project.root / "a/b").read_text().splitlines())
    for task, line in zip(gin_eval.tasks("rps", 60, 2), lines, strict=True):
        *sent, answer = line["messages"]
        assert (line["id"], sent, line["losses"]) == (task.id, task.messages, task.losses)
        assert answer["role"] == "assistant" and task.reward(answer["content"]) == 0
    assert "Did you mean" in project.cli("export", "tasks", "--game", "rsp", expect=1).text
    assert not (project.root / "tasks.jsonl").exists()
