"""A failed gate and a history, after an edit to a prompt that makes a model play worse."""

import shutil

import pytest
from playwright.sync_api import expect

from gin_eval.fake_provider import Answer, FakeProvider
from gin_eval.results.saved_run import SavedRun
from tests.gate.test_baseline_ref import commit
from tests.project import RANDOM, Project, model

POSITIONS = {"game": "rps", "rules": {}, "positions": {"count": 50}}
GAMES = {"game": "rps", "rules": {"max_rounds": 3, "z_threshold": 0.1}, "mirror": False}
QUICK = {"candidate": "Model", "evidence": "positions", "lookahead": 0}
BASELINES = {"ref": "Model on main", "run": "Model in the run march"}


def script(request):
    return Answer("No.") if "Rest" in request.messages[0]["content"] else None


def run_gates(project, url):
    """A prompt of the whole file puts the two sides' answers under different conditions."""
    keys = POSITIONS | {"prompts": {"system": "system.txt"}, "file": "evals/gate.yaml"}
    player = model(url, harness_config={"max_retries": 1})
    project.write("evals/system.txt", "Play.")
    project.eval_file(player, **keys)
    commit(project)
    project.pytest("evals/gate.yaml", "--gin-run", "march")
    shutil.copytree(project.root / "cassettes/march", project.root / "cassettes/ref")
    project.write("evals/system.txt", "Rest.")
    player["llm_config"]["temperature"] = 0.5
    project.eval_file(player, gate=QUICK | {"baseline_ref": "main"}, **keys)
    project.pytest("evals/gate.yaml", "--gin-run", "ref", expect=1)
    shutil.copytree(project.root / "cassettes/ref", project.root / "cassettes/run")
    project.pytest("evals/gate.yaml", "--gin-run", "run", "--gin-baseline-run", "march", expect=1)
    for run in ("march", "ref", "run"):
        shutil.rmtree(project.root / "cassettes" / run)


def run_revisions(project, url):
    """As the manual says to keep an old revision beside a new one."""
    cycle = {"type": "bot", "name": "Cycle", "bot": "cycle"}
    project.write("evals/may.txt", "Be bold.")
    project.write("evals/june.txt", "Be calm.")
    may = model(url, "Tuned", revision="may", prompts={"system": "may.txt"})
    june = model(url, "Tuned", id="Tuned-june", revision="june", prompts={"system": "june.txt"})
    frozen = may | {"name": "Tuned in May", "id": "Tuned", "frozen": True}
    for players in ([may], [june, frozen]):
        project.eval_file(*players, cycle, RANDOM, anchor="Cycle", seeds=(1, 2), **GAMES)
        project.pytest("evals/study.yaml")
    project.cli("history")
    project.cli("publish", "site")
    for seed in (1, 2):  # Another model on another seed has nothing in common with the first.
        project.eval_file(model(url, served_as=f"openai/m{seed}"), cycle, seeds=[seed], **GAMES)
        project.pytest("evals/study.yaml", "--gin-run", "swapped")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("changes"))
    with FakeProvider(script=script) as fake:
        run_gates(project, fake.url)
        run_revisions(project, fake.url)
    bots = [{"type": "bot", "name": bot, "bot": bot} for bot in ("constant", "expert")]
    path = project.eval_file(
        *bots, file="evals/bots.yaml", seeds=None, **POSITIONS | {"positions": {"count": 100}}
    )
    project.pytest(path, "--gin-run", "bots")
    return project


@pytest.mark.parametrize("run", BASELINES)
def test_a_failed_gate_opens_with_its_verdict_and_a_coloured_diff(visit, run):
    page = visit(f"{run}/report.html")
    expect(page.locator(".gin-masthead + .gin-gate > h2")).to_contain_text("Gate FAIL")
    diff = page.locator(".gin-gate > h2 + h4 + .gin-diff")
    removed, added = diff.locator("del"), diff.locator("ins")
    expect(removed).to_have_text(["llm_config.temperature - not set", "system - Play."])
    expect(added).to_have_text(["llm_config.temperature + 0.5", "system + Rest."])
    expect(removed.first).to_have_css("color", "rgb(179, 38, 30)")
    expect(added.first).to_have_css("color", "rgb(23, 105, 58)")


@pytest.mark.parametrize("run", BASELINES)
def test_next_keeps_to_the_worse_positions_with_both_replies(visit, study, run):
    own, baseline = {}, {}
    for answer in SavedRun(study.root / "reports" / run).answers(with_references=True):
        {"Model": own, BASELINES[run]: baseline}.get(answer.player, {})[answer.position] = answer
    worse = {name for name, answer in own.items() if answer.loss > baseline[name].loss}
    assert 5 < len(worse) < len(own)
    page = visit(f"{run}/report.html")
    listed = [text.split()[1] for text in page.locator(".gin-worse a").all_text_contents()]
    assert sorted(listed) == sorted(worse)

    page.get_by_text(f"{len(worse) - 5} more").click()
    page.locator(".gin-worse a").nth(len(worse) - 3).click()
    page.locator(".answer").nth(1).get_by_text("System prompt").click()
    button = page.get_by_role("button", name="Next")
    button.focus()
    for name in listed[-3:]:
        expect(page.locator("h1")).to_have_text(f"Position {name}")
        names = page.locator(".answer > h3 bdi").all_text_contents()
        assert names[:2] == ["Model (fake)", f"{BASELINES[run]} (fake)"]
        expect(page.locator(".reply")).to_have_text(["No.", baseline[name].attempts[0]["reply"]])
        expect(page.locator("details[open] pre")).to_have_text("Play.")
        expect(button).to_be_focused()
        page.keyboard.press("Enter")
    expect(button).to_have_attribute("aria-disabled", "true")


def test_the_skills_at_which_two_players_differ_are_named(visit, study):
    (result,) = study.results("reports/bots")["positions"]
    (skill,) = (each for each in result["skills"] if each["label"] == "Beats a constant throw")
    expert, constant = (row["skills"][skill["key"]] for row in result["rows"])
    gaps = visit("bots/report.html").locator(".gin-gaps")
    expect(gaps).to_contain_text(
        f'expert is better than constant at "Beats a constant throw": it passed 100% against '
        f"{constant['value']:.0%}, on the same {expert['opportunities']} positions."
    )
    expect(gaps).not_to_contain_text(result["skills"][0]["label"])  # Both always move legally.


def test_an_earlier_runs_answers_are_not_ranked(study):
    (result,) = study.results("reports/run")["positions"]
    assert [row["type"] for row in result["rows"] + result["references"]] == ["llm", "bot"]


def test_a_history_is_one_series_under_the_models_name_with_its_edits(visit, study):
    page = visit("history.html")
    expect(page.locator("article h2 bdi")).to_have_text(["Tuned"])
    expect(page.locator(".history-versions h3 bdi")).to_have_text(["may", "june"])
    expect(page.locator(".gin-diff > *")).to_have_text(["system - Be bold.", "system + Be calm."])
    expect(page.locator("main")).not_to_contain_text("text-")
    published = visit("history.html", study.root / "site").locator("main")
    expect(published).to_contain_text("Changed: its system prompt.")
    expect(published).not_to_contain_text("Be calm.")


@pytest.mark.parametrize("folder", ["reports", "site"])
def test_a_history_and_its_report_link_to_each_other_and_agree(visit, study, folder):
    page = visit("report.html", study.root / folder)
    rating = page.locator(".gin-standings tr:has(bdi:text-is('Tuned')) b").text_content()
    page.get_by_role("link", name="History", exact=True).click()
    said = f"The leaderboard rates it {rating}. There Cycle stands at 1500, and here the random bot"
    expect(page.locator(".history-remark").last).to_contain_text(said)
    page.get_by_role("link", name="Leaderboard").click()
    expect(page.locator("h1").first).to_have_text("Results")


def test_a_report_links_to_no_history_that_is_not_there(visit):
    expect(visit("march/report.html").get_by_role("link", name="History")).to_have_count(0)


def test_versions_with_nothing_in_common_get_a_whole_sentence(visit):
    expect(visit("swapped/report.html").get_by_text("too little is shared")).to_have_text(
        "Model (fake): too little is shared to compare this version with the one before "
        '(changed: llm_config.model, from "openai/m1" to "openai/m2").'
    )
