"""One score over several games."""

import random
import shutil
from pathlib import Path
from statistics import fmean

import pytest

from gin_eval.results.work import Observation
from gin_eval.stats.measures import SCORE, mean_estimate
from tests.project import RANDOM, model

EXAMPLE = Path(__file__).parents[2] / "examples" / "kuhn"


def test_every_output_leads_with_the_mean_of_the_games_scores(project, fake):
    shutil.copytree(EXAMPLE, project.root / "evals", ignore=shutil.ignore_patterns("*.yaml"))
    both = model(fake.url), RANDOM
    expert = {"type": "bot", "name": "Expert", "bot": "expert"}
    keys = {"rules": {}, "seeds": None}
    project.eval_file(*both, expert, game="rps", positions={"count": 50}, **keys)
    assert "Overall" not in project.pytest("evals").text
    assert project.results()["overall"] is None

    kuhn = {"game": "kuhn.py:Kuhn", "file": "evals/kuhn.yaml", "positions": {"count": 20}}
    project.eval_file(*both, **kuhn, **keys)
    text = project.pytest("evals").text
    results = project.results()
    overall = results["overall"]
    assert overall["games"] == ["evals/kuhn.py:Kuhn", "rps"]
    assert {row["name"] for row in overall["rows"]} == {"Model", "Random"}
    for row in overall["rows"]:
        for each in results["positions"]:
            (loss,) = [own["loss"] for own in each["rows"] if own["name"] == row["name"]]
            score = 100 * (1 - loss / each["chance_loss"])
            assert row["games"][each["game"]] == pytest.approx(score, abs=0.01)
        assert row["score"] == pytest.approx(fmean(row["games"].values()), abs=1e-4)
        assert row["interval"][0] < row["score"] < row["interval"][1]
    assert overall["differences"][0]["positions"] == 70
    assert "Expert did not answer every game" in text
    assert text.index("Overall") < text.index("Rock Paper Scissors positions")
    assert "Kuhn poker positions" not in text
    for file in ("summary.md", "report.html"):
        written = (project.root / "reports" / file).read_text()
        assert written.index("Overall") < written.index("Kuhn poker positions")


def answer(index, loss, chance):
    fields = dict.fromkeys(Observation.__dataclass_fields__)
    values = {"loss": loss, "chance_loss": chance}
    return Observation(**fields | {"cluster": str(index), "values": values, "weight": 1.0})


def test_the_interval_holds_the_true_score_and_games_weigh_equally():
    # One game has a hundred times the points of the other. The true scores are 80 and 20.
    rng, held = random.Random(1), 0
    for _ in range(200):
        estimates = []
        for scale, slips in ((100, 0.1), (1, 0.4)):
            answers = []
            for index in range(60):
                worst = scale * rng.expovariate(1)
                answers.append(answer(index, worst * (rng.random() < slips), worst / 2))
            estimates.append(SCORE.estimate(answers))
        low, high = mean_estimate(estimates).interval
        held += low <= 50 <= high
    assert 186 <= held < 200


def test_the_set_that_a_gate_cut_short_is_no_part_of_it(project):
    expert = {"type": "bot", "name": "Expert", "bot": "expert"}
    keys = {"rules": {}, "seeds": None, "positions": {"count": 500}}
    gate = {"candidate": "Random", "baseline": "Expert", "evidence": "positions"}
    project.eval_file(expert, RANDOM, game="rps", gate=gate, **keys)
    project.eval_file(expert, RANDOM, game="liars_dice", file="evals/dice.yaml", **keys)
    project.pytest("evals", expect=1)
    assert len(project.results()["positions"]) == 2
    assert project.results()["overall"] is None
