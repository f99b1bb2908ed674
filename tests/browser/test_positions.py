"""Positions on the page, in the viewer and in the export, from a quick gate between bots."""

import csv
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from gin_eval.report.export.tables import write_tables
from gin_eval.results.saved_run import SavedRun
from tests.browser.study import NAME
from tests.project import RANDOM, SIMPLE, Project


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("positions"))
    gate = {"candidate": NAME, "baseline": "Simple", "evidence": "positions"}
    path = project.eval_file(
        RANDOM | {"name": NAME}, SIMPLE, rules={}, positions={"count": 50}, gate=gate
    )
    path.write_text(path.read_text().replace("seeds:\n- 1\n", ""))
    project.output = project.pytest("evals", "-v", expect=None).text
    return project


@pytest.fixture(scope="module")
def browser(study):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def test_the_terminal_and_the_summary_give_the_answer(study):
    worst = study.results()["gates"][0]["worst_answers"][0]
    assert "Simple loses the fewest points" in study.output
    assert "No games or positions were counted" not in study.output
    assert f"position={worst['position']}&" in (study.root / "reports/summary.md").read_text()


def test_the_export_has_every_answer(study, tmp_path):
    saved = SavedRun(study.root / "reports")
    assert write_tables(saved, [], tmp_path) == {tmp_path / "positions.csv": 100}
    with (tmp_path / "positions.csv").open(encoding="utf-8", newline="") as file:
        losses = [float(row["loss"]) for row in csv.DictReader(file)]
    assert losses == [answer.loss for answer in saved.answers()]


def test_a_gate_leads_to_its_worst_answer_on_the_table(visit, study):
    worst = study.results()["gates"][0]["worst_answers"][0]
    answers = SavedRun(study.root / "reports").answers()
    view = next(answer.view for answer in answers if answer.position == worst["position"])
    page = visit("report.html", viewport={"width": 360, "height": 740})
    page.locator(".gin-gate a").first.click()
    expect(page.locator(".answer bdi").first).to_have_text(NAME)
    expect(page.locator(".answer").first).to_contain_text(f"Lost {worst['loss']:.2f} points")
    cards = page.locator(".near [data-card]").evaluate_all("all => all.map(c => c.dataset.card)")
    assert sorted(cards) == sorted(view["hand"])
    expect(page.locator(".near .points")).to_have_text(str(view["scores"][view["seat"]]))
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_skill_leads_to_its_misses(visit):
    page = visit("report.html")
    link = page.locator(".gin-skills a").first
    passed, tested = map(int, link.text_content().split(" of "))
    link.click()
    expect(page.locator(".positions li")).to_have_count(tested - passed)
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_a_position_gives_each_legal_move_in_words_with_its_loss(visit, study):
    answers = SavedRun(study.root / "reports").answers()
    answer = next(each for each in answers if each.phase == "discard" and each.player == NAME)
    page = visit(f"viewer.html#set=gin_rummy&position={answer.position}")
    rows = page.locator(".legal tbody tr")
    expect(rows.locator("th")).to_have_text([re.compile(r"^Discards \w+\W+$")] * len(answer.losses))
    shown = rows.locator("td:nth-child(2)").all_text_contents()
    assert list(map(float, shown)) == pytest.approx(sorted(answer.losses), abs=0.0051)
    expect(rows.filter(has_text="=1+1")).to_contain_text(f"{answer.loss:.2f}")
