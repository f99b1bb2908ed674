import pytest

from tests.project import RANDOM, SIMPLE

TELL_WORKERS = """
def pytest_collection_finish(session):
    print("workers wanted:", len(session.config.option.tx))
"""


@pytest.mark.parametrize(
    ("args", "workers"),
    [
        (["-n", 8], 3),
        (["-n", 2], 2),
        (["-n", 8, "--maxprocesses", 6], 6),
        (["-n", 8, "test_other.py"], 8),
        (["--dist=load", *["--tx=popen"] * 4], 4),
    ],
)
def test_evals_alone_get_no_more_workers_than_cores(project, monkeypatch, args, workers):
    monkeypatch.setenv("PYTEST_XDIST_AUTO_NUM_WORKERS", "3")
    project.eval_file(SIMPLE, RANDOM)
    (project.root / "conftest.py").write_text(TELL_WORKERS)
    (project.root / "test_other.py").write_text("")
    assert f"workers wanted: {workers}\n" in project.pytest("evals", "--collect-only", *args).output
