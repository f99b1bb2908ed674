import shlex
import shutil
from pathlib import Path

import pytest

from tests.project import RANDOM, SIMPLE, edit_cassette, model

RELEASED = Path(__file__).parent / "recorded_by_0_1_0"


@pytest.fixture
def recorded(project, fake):
    project.eval_file(model(fake.url), SIMPLE, RANDOM)
    project.pytest("evals")
    return project


def test_list_and_show(recorded):
    lines = recorded.cli("cassettes", "list").output.splitlines()
    assert [recorded.root / line.split()[0] for line in lines] == recorded.cassettes()
    assert sum(int(line.split()[1]) for line in lines) == len(recorded.calls())
    shown = recorded.cli("cassettes", "show", recorded.cassettes()[0], "--prompts").output
    first = recorded.calls()[0]
    assert f"{first['sent'][1]['content']}\n[reply]\n{first['text']}" in shown
    assert "holds no run named x" in recorded.cli("cassettes", "list", "--run=x", expect=1).text


def test_verify_prints_the_reports_digest_with_or_without_eval_files(recorded):
    digest = recorded.results()["digest"]
    assert digest in (recorded.root / "reports/report.html").read_text()
    assert digest in recorded.cli("cassettes", "verify").output
    shutil.rmtree(recorded.root / "evals")
    assert digest in recorded.cli("cassettes", "verify").output
    recorded.cassettes()[0].unlink()
    assert digest not in recorded.cli("cassettes", "verify").output


def test_verify_replays_each_game(recorded):
    cassette = recorded.cassettes()[1]
    edit_cassette(cassette, lambda metadata: metadata["calls"].pop())
    shutil.rmtree(recorded.root / "evals")
    run = recorded.cli("cassettes", "verify", expect=1)
    assert f"{cassette.name} does not match this game" in run.text
    assert "3 cassettes " in run.text and "1 recording " in run.text


def test_prune_lists_first_and_deletes_only_when_told(recorded, fake):
    before = recorded.cassettes()
    unused = [path for path in before if "random" in path.parent.name]
    recorded.eval_file(model(fake.url), SIMPLE)
    listing = recorded.cli("cassettes", "prune").output
    assert [path for path in before if path.name in listing] == unused
    recorded.write("evals/broken.yaml", "players: [")
    recorded.cli("cassettes", "prune", "--delete", expect=1)
    assert recorded.cassettes() == before
    (recorded.root / "evals/broken.yaml").unlink()
    recorded.cli("cassettes", "prune", "--delete")
    assert recorded.cassettes() == [path for path in before if path not in unused]


def listed(project, *args):
    output = project.cli("cassettes", "prune", *args).output
    return [path for path in project.cassettes() if path.name in output]


def test_prune_counts_every_eval_folder_even_when_one_file_is_named(recorded, fake):
    recorded.write("pytest.ini", "[pytest]\ngin_eval_paths = evals more\n")
    recorded.eval_file(model(fake.url), SIMPLE)
    assert len(listed(recorded)) == 2
    recorded.eval_file(model(fake.url), RANDOM, file="more/rest.yaml")
    assert listed(recorded) == []
    recorded.write("evals/another_tool.yaml", "prompts: []")
    assert listed(recorded, "evals/study.yaml") == []
    recorded.write("more/rest.yaml", "seeds: [1]\nplayrs: []")
    recorded.cli("cassettes", "prune", "evals/study.yaml", "--delete", expect=1)
    assert len(recorded.cassettes()) == 4


def test_prune_keeps_the_games_of_an_earlier_revision(recorded, fake):
    recorded.eval_file(model(fake.url, revision="second"), SIMPLE)
    assert {"random" in path.parent.name for path in listed(recorded)} == {True}
    assert listed(recorded, "--other-revisions") == recorded.cassettes()


def test_losses_that_were_the_providers_fault_are_pointed_out_and_played_again(
    project, fake, monkeypatch
):
    monkeypatch.setenv("STAND_IN_URL", fake.url)
    shutil.copytree(RELEASED, project.root, dirs_exist_ok=True)
    before = {path: path.read_bytes() for path in project.cassettes()}
    said = project.cli("cassettes", "verify").output
    assert "Invalid prompt" in said and "seed2" not in said
    # What the release reported. Its `service_tier` gives these games ids of an earlier spelling.
    assert "baec88d8bee06b34" in said

    set_aside, play = (shlex.split(line) for line in said.split("run:\n")[1].splitlines()[:2])
    project.cli(*set_aside[1:])
    left = [path for path in before if path.exists()]
    assert len(left) == 2 and all("seed2" in path.name for path in left)
    project.pytest(*play[1:])
    assert {request.model for request in fake.requests} == {"stand-in", "stand-in-judge"}
    assert set(before.values()) < {path.read_bytes() for path in project.cassettes()}
    said = project.cli("cassettes", "verify").output
    assert "set-aside" not in said and project.results()["digest"] in said


def test_set_aside_moves_nothing_unless_all_are_recordings(recorded):
    before = recorded.cassettes()
    recorded.cli("cassettes", "set-aside", before[0], "evals/study.yaml", expect=1)
    assert recorded.cassettes() == before
