"""`gin-eval export`, from reports that pytest wrote."""

import csv
import io
import json
import sys

import pytest

from gin_eval.fake_provider import Answer
from tests.project import RANDOM, SIMPLE, model

CYCLE = {"type": "bot", "name": "Cycle", "bot": "cycle"}
TWO_HANDS = {"max_hands": 2, "max_turns": 4}


def table(project, name):
    """Quoted cells come back as text, and bare ones as numbers."""
    text = (project.root / f"reports/export/{name}.csv").read_text(encoding="utf-8")
    text = text.replace(",True", ",1").replace(",False", ",0")
    header, *rows = csv.reader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC)
    return [dict(zip(header, row, strict=True)) for row in rows]


def chats(project, *args, split="train"):
    project.cli("export", "chat", *args)
    lines = (project.root / f"reports/export/{split}.jsonl").read_text().splitlines()
    return [json.loads(line)["messages"] for line in lines]


def test_tables_hold_every_game_hand_round_and_move(project, fake):
    fake.script = lambda request: Answer(text=' @SUM(A1)\x1b[2J,"\n{"move": "rock"}')
    formulas = SIMPLE | {"name": "=1+1"}, RANDOM | {"name": "-2"}
    project.eval_file(*formulas, rules={"max_hands": 2}, seeds=[1, 2, 3])
    rps = {"game": "rps", "rules": {"max_rounds": 3}, "file": "evals/rps.yaml"}
    project.eval_file(model(fake.url), CYCLE, **rps)
    project.pytest("evals")
    project.cli("export", "csv")
    games = project.games()

    rows = table(project, "games")
    assert [row["game_id"] for row in rows] == [game["id"] for game in games]
    assert [[row["score_0"], row["score_1"]] for row in rows] == [g["scores"] for g in games]
    assert {row["player_0"] for row in rows} == {"'=1+1", "'-2", "Model", "Cycle"}
    assert [row["luck"] for row in rows] == [game["luck"] or "" for game in games]
    assert any((game["luck"] or 0) < 0 for game in games)

    parts = table(project, "players")
    assert [row["player"] for row in parts] == [r[f"player_{n}"] for r in rows for n in (0, 1)]
    assert sum(row["result"] for row in parts) == len(games)
    assert {row["run"] for row in parts} == {"default"}
    assert {(r["player"], r["model"]) for r in parts if r["model"]} == {("Model", "openai/Model")}

    hands = [hand for game in games for hand in game.get("hands", [])]
    assert [
        (row["end"], [row["points_0"], row["points_1"]], json.loads(row["deck"]))
        for row in table(project, "hands")
    ] == [(hand["end"], hand["points"], hand["deck"]) for hand in hands]
    rounds = [[row["value_0"], row["value_1"]] for row in table(project, "rounds")]
    assert rounds == [each for game in games for each in game.get("rounds", [])]

    moves, rows = [move for game in games for move in project.moves(game)], table(project, "moves")
    assert [(json.loads(row["action"]), row["hand"], row["round"]) for row in rows] == [
        (move["action"], move.get("hand", ""), move.get("round", "")) for move in moves
    ]
    replies = {row["reply"] for row in rows if row["player"] == "Model"}
    assert replies == {'\' @SUM(A1)\\x1b[2J,"\n{"move": "rock"}'}


@pytest.mark.parametrize(
    "keys",
    [
        {"rules": TWO_HANDS, "history_level": "full"},
        {"rules": TWO_HANDS, "prompts": {"turn": "turn.txt"}},
        {"rules": {"max_rounds": 4}, "game": "rps"},
    ],
)
def test_prompts_equal_those_that_the_harness_sends(project, fake, keys):
    """A model repeats a bot's moves, so it is sent what the bot's examples must hold."""
    turn = project.write("evals/turn.txt", "{hand} é\r\n{history_section}\n{available_actions}\n")
    teacher = RANDOM | {"name": "Teacher"}
    project.eval_file(teacher, RANDOM, mirror=False, **keys)
    project.pytest("evals")
    templates = turn.read_bytes()
    turn.unlink()
    examples = chats(project, "--player", "Teacher", "--validation", 0)
    assert len(examples) >= 4

    turn.write_bytes(templates)
    answers = iter(examples)
    fake.script = lambda request: Answer(text=next(answers)[-1]["content"])
    project.eval_file(model(fake.url), RANDOM, mirror=False, **keys)
    project.pytest("evals")
    assert [request.messages for request in fake.requests] == [chat[:-1] for chat in examples]
    assert chats(project, "--player", "Model", "--validation", 0) == examples


@pytest.mark.parametrize("on_failure", ["forfeit", "random_move"])
def test_moves_that_were_not_chosen_are_left_out(project, fake, on_failure):
    # The first decision fails twice and is given up. The second succeeds at its second chance.
    fake.script = lambda request: Answer(text="Hm.") if len(fake.requests) <= 3 else None
    player = model(fake.url, harness_config={"on_failure": on_failure, "max_retries": 2})
    project.eval_file(player, SIMPLE, rules=TWO_HANDS, mirror=False)
    project.pytest("evals")
    first_chances = [request.messages for request in fake.requests if len(request.messages) == 2]
    examples = chats(project, "--player", "Model", "--validation", 0)
    assert examples
    assert [chat[:-1] for chat in examples] == first_chances[1:]
    assert all(chat[2]["content"] in chat[1]["content"].split("\n") for chat in examples)


def test_a_persons_typing_becomes_the_listed_action(project, monkeypatch):
    project.eval_file({"type": "human", "name": "Ada"}, CYCLE, game="rps", rules={"max_rounds": 2})
    monkeypatch.setattr(sys, "stdin", io.StringIO("oops\np\n3\n"))
    project.cli("play", "evals/study.yaml")
    project.pytest("evals")
    answers = [chat[-1] for chat in chats(project, "--player", "Ada", "--validation", 0)]
    assert answers == [
        {"role": "assistant", "content": '{"move": "paper"}'},
        {"role": "assistant", "content": '{"move": "scissors"}'},
    ]


def test_no_seed_is_in_both_splits(project):
    def openings(split):
        both = ("--player", "Simple", "--player", "Random", "--validation", 0.4)
        prompts = (chat[1]["content"] for chat in chats(project, *both, split=split))
        return [prompt for prompt in prompts if "first choice of the upcard" in prompt]

    project.eval_file(SIMPLE, RANDOM, seeds=range(5))
    project.pytest("evals")
    train, validation = openings("train"), openings("validation")
    assert (len(train), len(validation)) == (6, 4)
    assert (len(set(train)), len(set(validation)), len({*train, *validation})) == (3, 2, 5)


def test_the_grade_filter_keeps_the_moves_within_the_loss(project):
    project.eval_file(RANDOM, SIMPLE, mirror=False)
    project.pytest("evals", "--gin-grade")
    moves = [m for m in project.moves(*project.games()) if m["seat"] == 0 and not m["forced"]]
    limit = sorted(move["grade"]["loss"] for move in moves)[len(moves) // 2]
    good = [move["action"] for move in moves if move["grade"]["loss"] <= limit]
    kept = chats(project, "--player", "Random", "--max-loss", limit, "--validation", 0)
    assert [json.loads(chat[-1]["content"]) for chat in kept] == good
    assert len(good) < len(moves)


def test_bad_requests_are_explained_and_keep_the_last_export(project):
    assert "no reports/games.jsonl" in project.cli("export", "csv", expect=1).text
    project.eval_file(SIMPLE, RANDOM)
    project.pytest("evals")
    chats(project, "--player", "Simple", "--validation", 0)
    before = {path: path.read_bytes() for path in (project.root / "reports/export").iterdir()}

    def refused(*args):
        return project.cli("export", "chat", "--player", *args, expect=1).text

    assert "Did you mean 'Simple'?" in refused("Simpel")
    assert "One seed cannot be split" in refused("Simple")
    assert "again with --gin-grade" in refused("Simple", "--max-loss", 1)
    first, second = (project.root / "reports" / game["moves_file"] for game in project.games())
    second.write_bytes(first.read_bytes()[:-9])
    assert f"{second.name} cannot be used" in refused("Simple", "--validation", 0)
    assert before == {p: p.read_bytes() for p in (project.root / "reports/export").iterdir()}
