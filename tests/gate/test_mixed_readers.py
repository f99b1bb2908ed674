"""A comparison says so when its two sides were read by different versions of the reader."""

import pytest

from gin_eval.fake_provider import Answer
from tests.gate import test_quick_gate
from tests.gate.test_gate import against_rock, verdict
from tests.positions.test_runs import positions_file
from tests.project import edit_cassette, model

MIXED = "mix replies read by versions 1 and 2"
BARE = '{"move": "paper"}'
PROSE = f"I throw this.\n{BARE}"


def as_version_2(metadata):
    metadata["format_version"] = 2
    for call in metadata["calls"]:
        assert call.pop("reader") == 2


def write_eval_file(project, player, evidence, baseline_run=None):
    if evidence == "games":
        gate = baseline_run and {"candidate": "Model", "baseline_run": baseline_run}
        against_rock(project, player, gate, seeds=range(2))
    elif baseline_run:
        test_quick_gate.gate_file(project, player, count=10, baseline_run=baseline_run)
    else:
        positions_file(project, player, count=10)


@pytest.mark.parametrize("evidence", ["games", "positions"])
def test_a_gate_and_compare_say_when_the_baseline_had_another_reader(project, fake, evidence):
    fake.script = lambda request: Answer(PROSE)
    write_eval_file(project, model(fake.url), evidence)
    project.pytest("evals", "--gin-run", "before")
    earlier = project.cassettes()
    write_eval_file(project, model(fake.url), evidence, "before")
    assert MIXED not in " ".join(verdict(project)["warnings"])
    assert MIXED not in project.cli("compare", "before", "default").text

    for path in earlier:
        edit_cassette(path, as_version_2, reseal=True)
    assert MIXED in " ".join(verdict(project, "--gin-offline")["warnings"])
    write_eval_file(project, model(fake.url), evidence)
    project.pytest("evals", "--gin-run", "before", "--gin-offline")
    assert MIXED in project.cli("compare", "before", "default").text


@pytest.mark.parametrize("reply", [PROSE, BARE])
def test_the_results_say_when_the_readers_could_differ(project, fake, reply):
    fake.script = lambda request: Answer(reply)
    positions_file(project, model(fake.url, "Old"), count=4)
    project.pytest("evals")
    for path in project.cassettes():
        edit_cassette(path, as_version_2, reseal=True)
    positions_file(project, model(fake.url, "Old"), model(fake.url, "New"), count=4)
    project.pytest("evals")
    assert (MIXED in " ".join(project.results()["run"]["warnings"])) == (reply == PROSE)
