"""`gin-eval play`, and how a person's games reach the leaderboard."""

import io
import os
import pty
import re
import select
import signal
import sys
import time

import pytest

from gin_eval.cassettes.store import CassetteStore, read_recording
from gin_eval.fake_provider import Answer
from tests.project import PATIENT, SIMPLE, edit_cassette, model

FILE = "evals/study.yaml"
ADA = {"type": "human", "name": "Ada"}
CYCLE = {"type": "bot", "name": "Cycle", "bot": "cycle"}
THREE_ROUNDS = {"game": "rps", "rules": {"max_rounds": 3}}
TO_THE_END = "1\n" * 30


@pytest.fixture
def play(project, monkeypatch):
    def play(typed, *args, expect=0):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return project.cli("play", FILE, *args, expect=expect)

    return play


class Terminal:
    def __init__(self, project, *args):
        self._keyboard, theirs = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        self.process = project.start("play", FILE, *args, module="gin_eval", **streams)
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._keyboard)

    def screen(self):
        """All that is shown up to the next prompt, or the end."""
        shown = b""
        while not shown.endswith(b"\n> "):
            assert select.select([self._keyboard], [], [], 120)[0], shown
            try:
                chunk = os.read(self._keyboard, 65536)
            except OSError:  # Linux's way to say that the other side has closed.
                chunk = b""
            if not chunk:
                break
            shown += chunk
        return shown.decode(errors="replace")

    def type(self, keys):
        os.write(self._keyboard, keys)
        return self.screen()


def position(screen):
    return screen.rpartition("-----")[2]


def test_a_whole_game_through_a_terminal_with_breaks(project):
    project.eval_file(SIMPLE, PATIENT, rules={"max_hands": 2, "max_turns": 4})
    ada = ("--against", "Simple", "--name", "[red]Ada")
    with Terminal(project, *ada) as terminal:
        assert "[red]Ada against Simple" in terminal.screen()
        assert "none of the moves" in terminal.type(b"\xff\x1b[31mpsas\n")
        assert "You: pass" in terminal.type(b"p\n")
        halfway = terminal.type(b"d KH\n")
        assert "saved" in terminal.type(b"quit\n")
        assert terminal.process.wait() == 0

    unfinished = project.pytest("evals", "--gin-offline").text
    assert "1 passed, 1 skipped" in unfinished
    assert re.search(r"\[red\]Ada[^.]* seed 1 [^.]*unfinished", unfinished)
    assert "[red]Ada" not in project.rows()

    with Terminal(project, *ada) as terminal:
        assert position(terminal.screen()) == position(halfway)
        later = terminal.type(b"stock\n")
        terminal.process.kill()
    with Terminal(project, *ada) as terminal:
        assert position(terminal.screen()) == position(later)
        time.sleep(1)  # Python misses a signal that comes between its prompt and its read.
        terminal.process.send_signal(signal.SIGINT)
        assert "saved" in terminal.screen()
        assert terminal.process.wait() == 0
    with Terminal(project, *ada) as terminal:
        shown = terminal.screen()
        while shown.endswith("> "):
            shown += terminal.type(b"1\n")
        assert terminal.process.wait() == 0
    assert "The hand is over." in shown
    assert f"pytest {FILE} --gin-offline" in shown

    assert "2 passed" in project.pytest(FILE, "--gin-offline").text
    (game,) = (game for game in project.games() if "[red]Ada" in game["players"])
    assert "you {}, Simple {}.".format(*game["scores"]) in shown
    typed = [attempt["reply"] for move in project.moves(game) for attempt in move["attempts"]]
    assert typed[:4] == ["p", "d KH", "stock", "1"]
    row = project.rows()["[red]Ada"]
    assert (row["type"], row["games"], row["failures"]) == ("human", 1, {})
    results = project.results()
    assert results["run"]["cases_counted"] == results["run"]["cases_in_study"] == 2
    verified = project.cli("cassettes", "verify").text
    assert "1 cassette is sound" in verified
    assert results["digest"] in verified


@pytest.mark.parametrize("model_first", [False, True])
def test_a_model_is_never_asked_twice_and_never_shows_its_move(project, fake, play, model_first):
    project.eval_file(ADA, model(fake.url), **THREE_ROUNDS)
    fake.script = lambda request: Answer(text='\x1b[2J Secret plan. {"move": "paper"}')
    if model_first:
        play("r\nr\nr\n")
        fake.requests.clear()
    first = play("s\n").text
    assert f"You are player {1 + model_first}" in first
    assert re.findall(r"Round (\d): your scissors against paper", first) == ["1"]
    assert "Secret" not in first
    assert len(fake.requests) == 1 + model_first
    assert "you 3, Model 0" in play("s\ns\n").text
    assert len(fake.requests) == 3

    project.pytest("evals")
    assert len(fake.requests) == 3
    assert project.rows()["Model"]["cost_usd"] > 0
    assert project.rows()["Ada"]["cost_usd"] == 0


def test_a_person_sees_the_prompt_of_a_model_in_that_seat(project, fake, play):
    project.write("evals/turn.txt", "Cards: {hand}\x1b[2J. Reply in JSON.\n{available_actions}")
    project.eval_file(model(fake.url), SIMPLE, prompts={"turn": "turn.txt"}, mirror=False)
    project.pytest("evals")
    shown = play("pass\n", "--name", "Ada", "--against", "Simple").output
    sent = fake.requests[0].messages
    assert read_recording(*project.journals()).calls[0].sent == sent
    assert sent[1]["content"].split("\n")[0].replace("\x1b", "\\x1b") in shown
    assert "\x1b" not in shown


def test_ctrl_c_keeps_the_reply_that_is_paid_for(project, fake, play):
    project.eval_file(ADA, model(fake.url), **THREE_ROUNDS)

    def interrupt(request):
        os.kill(os.getpid(), signal.SIGINT)
        return Answer(text='{"move": "rock"}', delay=0.1)

    fake.script = interrupt
    assert "saved" in play("r\nr\nr\n").text
    assert [call.player for call in read_recording(*project.journals()).calls] == ["Ada", "Model"]


def test_the_budget_stops_a_sitting_and_loses_nothing(project, fake, play):
    project.eval_file(ADA, model(fake.url), budget_usd=0.000001, **THREE_ROUNDS)
    assert "budget of $1e-06" in play("r\nr\nr\n", expect=1).text
    assert len(fake.requests) == 1
    assert "Game over" in play("r\n", "--budget", "1").text
    assert len(fake.requests) == 3


def test_nobody_is_dealt_a_seed_twice(project, play):
    project.eval_file(ADA, SIMPLE, PATIENT, seeds=[7, 3])
    assert "Patient, seed 7" in play("", "--against", "Patient").text
    assert "Simple, seed 3" in play(TO_THE_END, "--against", "Simple").text
    assert "Simple, seed 8" in play(TO_THE_END, "--against", "Simple").text
    assert "dealt seed 7 before" in play("", "--against", "Simple", "--seed", 7, expect=1).text
    assert "seed 7 is unfinished" in play("", "--against", "Patient", "--seed", 9, expect=1).text
    assert "Simple, seed 7" in play("", "--against", "Simple", "--name", "Bo").text
    project.pytest("evals", "-k", "Ada")
    seatings = [(game["seed"], game["players"]) for game in project.games()]
    assert seatings == [(3, ["Ada", "Simple"]), (8, ["Simple", "Ada"])]


def test_a_listed_person_is_no_failure_and_can_be_renamed(project, play):
    project.eval_file(ADA, CYCLE, seeds=range(50), **THREE_ROUNDS)
    assert "1 skipped" in project.pytest("evals").text
    play("r\nr\nr\n")
    project.eval_file(ADA | {"name": "Ada L.", "id": "Ada"}, CYCLE, **THREE_ROUNDS)
    assert "1 passed in" in project.pytest("evals").text
    assert project.rows().keys() == {"Ada L.", "Cycle"}


def test_prune_keeps_a_persons_games_and_verify_checks_them(project, play):
    project.eval_file(ADA, CYCLE, **THREE_ROUNDS)
    play("r\nr\nr\n")
    play("r\n")
    project.eval_file(SIMPLE, PATIENT)
    assert "Deleted 0" in project.cli("cassettes", "prune", "--delete").text
    assert "1 cassette is sound" in project.cli("cassettes", "verify").text

    edit_cassette(*project.cassettes(), lambda kept: kept["calls"][0].update(action=None))
    assert "was changed" in project.cli("cassettes", "verify", expect=1).text
    assert "was changed" in project.pytest("evals").text


def test_what_cannot_be_played_is_refused(project, fake, play):
    keyless = model(fake.url, llm_config={"api_key": "os.environ/UNSET_KEY"})
    project.eval_file(ADA, SIMPLE, keyless)
    for args, message in [
        ((), "--against: Simple, Model"),
        (("--against", "simpel"), "Did you mean 'Simple'?"),
        (("--against", "Simple", "--name", "Model"), "is a player in evals/study.yaml"),
        (("--against", "Simple", "--name", "A\x1b[2J"), "printable characters"),
        (("--against", "Model"), "needs UNSET_KEY"),
    ]:
        assert message in play("", *args, expect=1).text
    assert not project.journals()

    play("", "--against", "Simple")
    store = CassetteStore(project.root / "cassettes", "default")
    with store.lock(store.stem(*project.journals())):
        assert "another terminal" in play("", "--against", "Simple", expect=1).text

    project.eval_file(ADA, SIMPLE, gate={"candidate": "Simple", "baseline": "Ada"})
    assert "a person" in project.pytest("evals", expect=2).text
