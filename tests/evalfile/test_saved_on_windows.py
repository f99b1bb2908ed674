"""Templates as PowerShell writes them, and eval files as Notepad names them."""

import pytest

import gin_eval
from tests.project import RANDOM, SIMPLE, model

TEMPLATE = "Choose well, señor.\n{available_actions}\n"
WARNING = "gate.yaml.txt is left out"


def test_a_template_is_the_same_however_it_was_saved(project, fake):
    project.write("evals/turn.txt", TEMPLATE)
    player = model(fake.url, prompts={"turn": "turn.txt"})
    project.eval_file(player, game="rps", rules={}, positions={"count": 1})
    project.pytest("evals")
    for encoding in ("utf-16-le", "utf-16-be", "utf-8"):
        saved = "\ufeff" + TEMPLATE.replace("\n", "\r\n")
        project.write("evals/turn.txt", saved.encode(encoding))
        project.pytest("evals", "--gin-offline")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-32", "utf-16-le"])
def test_a_template_in_another_encoding_is_refused(project, encoding):
    project.write("evals/turn.txt", "Choose well…".encode(encoding))
    project.eval_file(SIMPLE, RANDOM, prompts={"turn": "turn.txt"})
    assert "save it as UTF-8" in project.cli("check", expect=1).text


def test_an_eval_file_that_ends_in_txt_gets_a_warning_everywhere(project, capsys):
    project.eval_file(SIMPLE, RANDOM, file="evals/gate.yaml.txt")
    assert WARNING in project.spawn("evals", expect=5).text
    assert WARNING in project.cli("check", expect=1).text

    project.eval_file(SIMPLE, RANDOM)
    for name in ("_kept.yaml.txt", "system.txt", "study.yaml.bak"):
        project.write(f"evals/{name}", "Not for running.")
    gin_eval.evaluate(project.root / "evals")
    for said in (capsys.readouterr().err, project.pytest("evals").text, project.cli("check").text):
        assert said.count("is left out") == said.count(WARNING) == 1
