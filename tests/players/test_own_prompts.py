"""Prompts of one player, from `gin-eval prompts` to a verdict."""

import json
import re
from pathlib import Path

import pytest

from gin_eval.fake_provider import Answer
from gin_eval.fake_provider.play import legal_actions
from gin_eval.players.prompts import changed_lines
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
    five = five.replace("gpt-5.2", f"openai/m, api_base: '{fake.url}'").replace("4000", "150")
    five = five.replace(
        "evidence: positions", "evidence: positions, margin_points: 2, lookahead: 0"
    )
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


def test_the_judge_sees_a_members_prompt_and_note(project, fake):
    def script(request):
        if request.model.endswith("Judge"):
            return None
        action = json.loads(throws(request).text)
        return Answer(json.dumps({"reason": "It seems best.", "action": action, "note": "N1"}))

    fake.script = script
    project.write("evals/own.txt", "A member's own.")
    talker = model(fake.url, "Talker", prompts={"system": "own.txt"}, explain=True, memory="notes")
    team = {"type": "ensemble", "name": "Team", "members": [model(fake.url, "Quiet"), talker]}
    judge = {"llm_config": model(fake.url, "Judge")["llm_config"]}
    project.eval_file(team, ROCK, judge=judge, mirror=False, **SHORT)
    project.pytest("evals")
    judged = [json.dumps(r.messages) for r in fake.requests if r.model.endswith("Judge")]
    assert all("A member's own." in each for each in judged)
    assert ["N1" in each for each in judged] == [False, True, True]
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
        keys |= {"positions": {"count": 4}, "rules": {"max_rounds": 12}}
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
    assert "prompt changed" in result["summary"] and WORSE in result["summary"]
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
