"""What `make eval` shows."""

import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parent.parent


def test_the_bots_stand_in_order_and_the_real_models_replay_to_one_score(project):
    (command,) = re.findall(r"pytest (evals .*)", (ROOT / "Makefile").read_text())
    _, *options = command.replace(" -n 8", "").split()
    run = project.pytest(ROOT / "evals", *options, f"--gin-reports={project.root / 'reports'}")
    results = project.results()
    assert "Warning" not in run.text
    assert len(results["leaderboards"]) == 5
    for board in results["leaderboards"]:
        # Each file lists its bots from the strongest down.
        file = yaml.safe_load((ROOT / f"evals/bots/{board['game']}.yaml").read_text())
        names = [player["name"] for player in file["players"]]
        assert ([row["name"] for row in board["rows"]], board["leader"]) == (names, "Expert")
    overall = results["overall"]
    assert (len(overall["games"]), overall["leader"], overall["left_out"]) == (5, "Expert", [])
    models = [row for row in overall["rows"] if row["type"] == "llm"]
    assert len(models) == 3 and not any(row["fake"] for row in models)
