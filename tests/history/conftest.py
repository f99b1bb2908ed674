import shutil
from pathlib import Path

import pytest

from gin_eval.fake_provider import Answer, FakeProvider
from tests.project import RANDOM, Project, model

NAME = "<img src=x onerror=alert(1)> M"


@pytest.fixture(scope="session")
def revised(tmp_path_factory):
    """Three revisions after the first release's recordings. The second never replies legally."""
    project = Project(tmp_path_factory.mktemp("history") / "project")
    shutil.copytree(Path(__file__).parents[1] / "frozen/v1/cassettes", project.root / "cassettes")
    project.revision_lines = {}
    with FakeProvider() as fake:
        for revision, answer in [("v9", None), ("bad", Answer("?", model="other")), ("v10", None)]:
            fake.script = lambda request, answer=answer: answer
            player = model(fake.url, NAME, "openai/m", revision=revision)
            project.eval_file(
                player | {"harness_config": {"max_retries": 0, "on_failure": "forfeit_game"}},
                RANDOM,
                game="rps",
                rules={"target_wins": 2, "max_rounds": 3},
                seeds=range(1, 5),
                mirror=False,
                positions={"count": 16, "seed": 1},
            )
            project.pytest("evals")
            project.revision_lines[revision] = project.results()["run"]["revisions"]
    return project
