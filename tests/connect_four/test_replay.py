from gin_eval.cli.screen import read_typed
from gin_eval.fake_provider import FakeProvider
from gin_eval.games.connect_four import positions
from tests.connect_four.matches import GAME, view_of
from tests.project import Project, model


def test_a_replay_reads_the_solved_positions_unless_they_are_damaged(tmp_path, monkeypatch):
    project, made, block = Project(tmp_path), [], positions.block

    def counted(game, seed, index, size):
        made.append(index)
        return block(game, seed, index, size)

    def run(*options):
        made.clear()
        project.pytest("evals", *options)
        return (tmp_path / "reports" / "positions.jsonl").read_text()

    monkeypatch.setattr(positions, "block", counted)
    with FakeProvider() as fake:
        project.eval_file(model(fake.url), game="connect_four", rules={}, positions={"count": 52})
        answers = run()
    assert 1 in made
    assert run("--gin-offline") == answers and 1 not in made
    for path in (tmp_path / "cassettes" / ".positions").glob("*.json"):
        path.write_text(path.read_text().replace("2.0", "0.0"))
    assert run("--gin-offline") == answers and 1 in made


def test_a_typed_number_is_a_column_even_when_an_earlier_one_is_full():
    assert read_typed(GAME, view_of("444444"), "5").action == {"column": 5}
    assert read_typed(GAME, view_of("444444"), "4").message == "Column 4 is full."
