"""Prompts of one player, from `gin-eval prompts` to a verdict."""

import json
import re
from pathlib import Path

import pytest

from gin_eval.fake_provider import Answer
from gin_eval.fake_provider.play import legal_actions
from gin_eval.players.prompts import changed_lines
from gin_eval.report.sweeps import summarise_sweep
from gin_eval.results.records import GameRecord, SeatRecord, Versions
from gin_eval.results.sweeps import SweepCell
from gin_eval.results.work import Work
from tests.project import model

ROCK = {"type": "bot", "name": "Rock", "bot": "constant", "options": {"move": "rock"}}
SHORT = {"game": "rps", "rules": {"max_rounds": 3, "z_threshold": 0}}
WORSE = "Always take the first action."


def throws(request):
    """Paper, but rock under the worse prompt."""
    worse = any(WORSE in message["content"] for message in request.messages)
    listed = [line for line in request.prompt.splitlines() if line.startswith("{")]
    move = next(line for line in listed if ("rock" if worse else "paper") in line.lower())
    return Answer(move)


def systems(fake):
    return {request.messages[0]["content"] for request in fake.requests}


@pytest.mark.parametrize(("addition", "verdict"), [(WORSE, "fail"), ("Good luck.", "pass")])
def test_a_new_user_follows_the_manual_to_a_verdict(project, fake, addition, verdict):
    def script(request):
        if WORSE in request.messages[0]["content"]:
            return Answer(json.dumps(legal_actions(request.prompt)[0]))
        return None  # The stand-in's usual play.

    fake.script = script
    project.cli("init")
    assert "{available_actions}" in project.cli("prompts").output
    text = (project.root / "evals/prompts/gin_rummy/system.txt").read_text()
    project.write("evals/new.txt", f"{text}\n{addition}\n")
    manual = (Path(__file__).parents[2] / "docs/prompts.md").read_text()
    five = re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1]
    assert len(five.splitlines()) == 5
    # A stand-in for the provider, and a wide margin so that few positions decide.
    five = re.sub(r"model: [^}]+", f"model: openai/m, api_base: '{fake.url}'", five)
    five = five.replace("4000", "150")
    wide = "margin_points: 1, margin_given_up: 0.1, lookahead: 0"
    five = five.replace("evidence: positions", f"evidence: positions, {wide}")
    project.write("evals/prompt.yaml", five)

    shown = project.cli("prompts", "evals/prompt.yaml", "--player", "New").output
    assert addition in shown and "Warning" not in shown and not fake.requests
    project.pytest("evals/prompt.yaml", expect=int(verdict == "fail"))

    assert project.results()["gates"][0]["verdict"] == verdict
    sent = ("\n".join(f"[{m['role']}]\n{m['content']}" for m in r.messages) for r in fake.requests)
    assert any(messages in shown for messages in sent)


def test_templates_are_never_written_over(project):
    mine = project.write("evals/prompts/rps/turn.txt", "Mine")
    assert "Kept" in project.cli("prompts", "--game", "rps").output
    assert mine.read_text() == "Mine"
    assert "{target_wins}" in mine.with_name("system.txt").read_text()


@pytest.mark.parametrize("command", ["check", "prompts"])
def test_slips_in_a_template_get_a_warning(project, fake, command):
    project.write("evals/turn.txt", 'Round {round_numbr}. Reply like {"move": "rock"}.')
    project.eval_file(model(fake.url, prompts={"turn": "turn.txt"}), ROCK, **SHORT)
    output = project.cli(command, "evals/study.yaml").output
    warnings = [line for line in output.splitlines() if "template" in line]
    assert len(warnings) == 2
    assert "Did you mean {round_number}?" in warnings[0]
    assert "{available_actions}" in warnings[1]


def test_two_prompts_meet_and_count_by_their_text(project, fake):
    fake.script = throws
    project.write("evals/own.txt", f"Play.\n{WORSE}\n")
    project.write("evals/shared.txt", "Shared turn.\n{available_actions}")
    shared = {"prompts": {"turn": "shared.txt"}, **SHORT}
    project.eval_file(
        model(fake.url, "A", prompts={"system": "own.txt"}), model(fake.url, "B"), **shared
    )
    project.pytest("evals")
    assert {game["winner"] for game in project.games()} == {"B"}
    assert len(systems(fake)) == 2
    assert all(request.prompt.startswith("Shared turn.") for request in fake.requests)

    (project.root / "evals/own.txt").unlink()
    moved = project.write("evals/moved.txt", f"\ufeffPlay.\r\n{WORSE}")
    project.eval_file(
        model(fake.url, "A", prompts={"system": "moved.txt"}), model(fake.url, "B"), **shared
    )
    project.pytest("evals", "--gin-offline")

    moved.write_text("Edited. " * 500)
    assert "Edited" not in project.pytest("evals", "--gin-offline", expect=1).output
    (project.root / "evals/study.yaml").unlink()
    assert "2 cassettes are sound" in project.cli("cassettes", "verify").text


def test_the_judge_and_an_export_see_a_members_prompt_and_note(project, fake):
    def script(request):
        if request.model.endswith("Judge"):
            return None
        action = json.loads(throws(request).text)
        return Answer(json.dumps({"reason": "It seems best.", "action": action, "note": "N1"}))

    fake.script = script
    project.write("evals/own.txt", "A member's own.")
    talker = model(fake.url, "Talker", prompts={"system": "own.txt"}, explain=True, memory="notes")
    team = {"type": "ensemble", "name": "Team", "members": [talker, model(fake.url, "Quiet")]}
    judge = {"llm_config": model(fake.url, "Judge")["llm_config"]}
    project.eval_file(team, ROCK, judge=judge, mirror=False, **SHORT)
    project.pytest("evals")
    judged = [json.dumps(r.messages) for r in fake.requests if r.model.endswith("Judge")]
    assert all("A member's own." in each for each in judged)
    assert ["N1" in each for each in judged] == [False, True, True]

    project.cli("export", "chat", "--player", "Team", "--validation", 0, "--out", "chat")
    lines = (project.root / "chat/train.jsonl").read_text().splitlines()
    assert len(lines) == 3
    for line in lines:
        system, turn, answer = (message["content"] for message in json.loads(line)["messages"])
        assert system == "A member's own." and json.loads(answer)["note"] == "N1"
        assert ('"N1"' in turn) == (line != lines[0])
    (project.root / "evals/study.yaml").unlink()
    assert "2 cassettes are sound" in project.cli("cassettes", "verify").text


@pytest.mark.parametrize("whose", ["player", "file"])
@pytest.mark.parametrize("evidence", ["games", "positions"])
def test_an_earlier_run_is_a_baseline_after_its_template_was_edited(project, fake, whose, evidence):
    fake.script = throws
    own = {"prompts": {"system": "mine.txt"}}
    player = model(fake.url, **own) if whose == "player" else model(fake.url)
    keys = {"opponents": [ROCK], **SHORT, **(own if whose == "file" else {})}
    if evidence == "positions":
        keys |= {"positions": {"count": 4}, "rules": {}}
        del keys["opponents"]
    project.write("evals/mine.txt", "Play.\nBe careful.")
    project.eval_file(player, **keys)
    project.pytest("evals", "--gin-run", "before")

    project.write("evals/mine.txt", f"Play.\n{WORSE}")
    gate = {"candidate": "Model", "baseline_run": "before", "evidence": evidence}
    project.eval_file(player, gate=gate, **keys)
    project.pytest("evals", expect=1)

    (result,) = project.results()["gates"]
    assert result["verdict"] == "inconclusive", result["summary"]
    assert result["prompt_diff"] == ["system - Be careful.", f"system + {WORSE}"]
    assert ["Changed", f"system + {WORSE}"] in result["lines"]
    if evidence == "positions":
        assert result["positions_used"] == 4
    else:
        assert result["score"] == 0
        compared = project.cli("compare", "before", "default").output
        assert "system - Be careful." in compared and f"system + {WORSE}" in compared
        assert "custom-" not in compared


def test_a_diff_is_short_and_shows_where_a_long_line_changed():
    start = "Word after word. " * 100
    lines = changed_lines({"system": f"{start}Be bold."}, {"system": f"{start}Be shy."})
    assert [line[-4:] for line in lines] == ["old.", "shy."]
    assert max(map(len, lines)) < 200
    rewritten = changed_lines({"turn": "old\n" * 99}, {"turn": "new\n" * 99})
    assert len(rewritten) <= 13 and {"turn - old", "turn + new"} <= set(rewritten)


def test_a_players_prompts_go_over_the_defaults_key_by_key(project, fake):
    for name in ("default-system", "default-turn", "own-turn"):
        project.write(f"evals/{name}.txt", f"{name} {{available_actions}}")
    defaults = {"prompts": {"system": "default-system.txt", "turn": "default-turn.txt"}}
    project.eval_file(
        model(fake.url, prompts={"turn": "own-turn.txt"}), ROCK, defaults=defaults, **SHORT
    )
    shown = project.cli("prompts", "evals/study.yaml").output
    assert "default-system" in shown and "own-turn" in shown and "default-turn" not in shown


def test_a_sweeps_prompts_are_tested_and_called_by_their_files(project, fake):
    fake.script = throws
    # The two paths are alike for longer than a test's name may be.
    folder = "templates/of/rock-paper-scissors/to-try-out"
    good, bad = f"{folder}/good.txt", f"{folder}/bad.txt"
    project.write(f"evals/{good}", "Play well.")
    project.write(f"evals/{bad}", WORSE)
    sweep = {"prompts": [{"system": good}, {"system": bad}]}
    rival = {"type": "bot", "name": "Rival", "bot": "biased", "options": {"move": "rock"}}
    project.eval_file(
        model(fake.url),
        opponents=[rival],
        seeds=[1, 2],
        sweep=sweep,
        positions={"count": 4},
        game="rps",
        rules={"max_rounds": 4},
    )
    project.pytest("evals")

    results = project.results()
    assert {board["prompts_name"] for board in results["leaderboards"]} == {good, bad}
    assert {results["prompt_names"][s["conditions"]["prompts"]] for s in results["positions"]} == {
        good,
        bad,
    }
    games, positions = results["sweeps"][0]["tests"]
    assert (games["evidence"], positions["evidence"]) == ("games", "positions")
    losses = {
        results["prompt_names"][s["conditions"]["prompts"]]: s["rows"][0]["loss"]
        for s in results["positions"]
    }
    assert positions["difference"] == pytest.approx(losses[bad] - losses[good])
    assert games["values"] == [good, bad] and games["better"] is None

    project.write(
        "evals/study.yaml",
        (project.root / "evals/study.yaml").read_text().replace("seeds:\n- 1\n- 2\n", ""),
    )
    project.pytest("evals", "--gin-offline")
    assert [test["evidence"] for test in project.results()["sweeps"][0]["tests"]] == ["positions"]


def test_a_sweep_names_the_better_prompt_only_past_the_correction():
    def game(value, seed, winner):
        return GameRecord(
            id=f"{value}{seed}",
            game="rps",
            seed=seed,
            players=("M", "Bot"),
            scores=(0, 0),
            winner=winner,
            moves_file="",
            seats=[SeatRecord(id=name, type="llm") for name in ("M", "Bot")],
            versions=Versions(engine=1, prompt="v1"),
        )

    def tests(seeds, **winners):
        cells, records = [], []
        for value, winner in winners.items():
            games = [game(value, seed, winner) for seed in range(seeds)]
            cells.append(SweepCell("M", value, "M", [each.id for each in games]))
            records += games
        return summarise_sweep("prompts", cells, Work(records=records).observations()).tests

    (alone,) = tests(10, a="Bot", b="M")
    assert (alone.better, alone.difference, alone.p_value) == ("b", 1, 2 / 2**10)
    assert "better with b than with a" in alone.summary
    among_three = tests(6, a="Bot", b="M", c="M")[0]
    assert among_three.p_value < 0.05 < among_three.holm_p_value and among_three.better is None


def test_a_sweep_with_a_gate_is_shown_the_lines_that_work(project, fake):
    gate = {"candidate": "Model", "baseline": "Rock"}
    project.eval_file(
        model(fake.url), ROCK, gate=gate, sweep={"prompts": [{"version": 1}]}, **SHORT
    )
    lines = project.cli("check", expect=1).output.splitlines()[-5:]
    project.write("evals/study.yaml", "\n".join(lines))
    project.write("evals/new.txt", "{rules}")
    assert "a gate on up to 4,000 positions" in project.cli("check").output
