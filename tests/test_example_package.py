"""examples/negotiation, installed with pip, works with no change to gin-eval."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.project import path_with

EXAMPLE = Path(__file__).parents[1] / "examples" / "negotiation"
CONFORMANCE_TEST = """
from gin_eval.conformance import check_game

def test_conformance():
    check_game("negotiation")
"""


def test_the_example_package(project, fake, tmp_path):
    site = tmp_path / "site"
    install = ["install", "--quiet", "--no-index", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", *install, EXAMPLE], check=True)
    shutil.copytree(EXAMPLE / "evals", project.root / "evals")
    project.write("test_game.py", CONFORMANCE_TEST)

    env = {"PYTHONPATH": path_with(site), "MODEL_URL": fake.url}
    assert "11 passed" in project.spawn("evals", "test_game.py", env=env).text

    rows = project.rows()
    assert {name: row["games"] for name, row in rows.items()} == {
        "Model": 20,
        "Firm": 10,
        "Pushover": 10,
    }
    assert rows["Model"]["calls"] == len(fake.requests)
    assert rows["Pushover"]["metrics"]["deals"]["total"] >= 5
    page = (project.root / "reports/report.html").read_text()
    assert "Negotiation" in page
    assert "Bargaining" in page
