import shutil
from pathlib import Path

from playwright.sync_api import expect

from gin_eval.results.saved_run import SavedRun
from tests.browser.study import BAD_REPLY, MARKUP, NAME
from tests.project import path_with

EXAMPLE = Path(__file__).parents[2] / "examples" / "negotiation"
# Positions need a grader, which the example does not have.
GRADED = """
from negotiation.game import Negotiation

class Graded(Negotiation):
    grade_version = 1

    def action_values(self, views):
        return [[n / 10 for n in range(len(view.legal_actions))] for view in views]
"""
# The cards that the table shows of each seat, in the order of a seat's moves.
EVERY_POSITION = """() => {
  const positions = [];
  const next = document.querySelector('[aria-label="Next move"]');
  for (; next.getAttribute("aria-disabled") === "false"; next.click()) {
    if (document.querySelector(".row-ending[aria-current]")) continue;
    positions.push([0, 1].map((seat) =>
      [...document.querySelectorAll(`[data-seat="${seat}"] [data-card]`)].map((n) => n.dataset.card)
    ));
  }
  return positions;
}"""


def game_of(study, *players):
    return next(game for game in study.games() if game["players"] == list(players))


def replay(visit, game, rest="", **options):
    page = visit(f"viewer.html#game={game['id']}{rest}", **options)
    page.wait_for_selector(".place")
    return page


def test_a_seat_sees_only_cards_that_were_once_face_up(visit, study):
    game = game_of(study, "Noisy", "Patient")
    moves = study.moves(game)
    page = replay(visit, game)
    page.keyboard.press("v")
    expect(page.get_by_role("button", name="As Noisy")).to_have_attribute("aria-pressed", "true")
    positions = page.evaluate(EVERY_POSITION)
    declined = (1, "knock", {"type": "pass"})
    seen = [move for move in moves if (move["seat"], move["phase"], move["action"]) != declined]
    for move, (own, other) in zip(seen, positions, strict=True):
        so_far = [each for each in moves[: move["index"] + 1] if each["hand"] == move["hand"]]
        if move["phase"] != "layoff":
            assert set(other) <= {each["view"]["discard_top"] for each in so_far}
            assert len(own) >= 10


def test_a_move_shows_its_prompts_and_replies_as_text(visit, study):
    game = game_of(study, NAME, "Simple")
    move = next(move for move in study.moves(game) if len(move["attempts"]) == 2)
    page = replay(visit, game, f"&move={move['index']}")
    panel = page.locator(".panel")
    assert panel.locator(".reply").all_text_contents() == [BAD_REPLY, move["attempts"][1]["reply"]]
    expect(panel).to_contain_text("✕ malformed")
    expect(panel).to_contain_text(f"{move['attempts'][0]['latency_ms']} ms ·")
    panel.get_by_text("Prompt", exact=True).click()
    assert panel.locator("details[open] pre").text_content() == move["prompt"]
    expect(panel.get_by_text("System prompt")).to_be_visible()
    expect(page.locator("h1")).to_have_text(f"{NAME} (fake) vs Simple")
    expect(page.locator("img")).to_have_count(0)

    page.get_by_role("button", name="As Simple").click()
    expect(panel).to_contain_text("hidden from this seat")
    expect(panel.locator("pre")).to_have_count(0)


def test_a_reason_comes_with_its_claims_and_its_model_labelled_score(visit, study):
    game = game_of(study, NAME, "Simple")
    move = next(move for move in study.moves(game) if move.get("claims"))
    page = replay(visit, game, f"&move={move['index']}")
    expect(page.locator(".panel blockquote")).to_have_text([move["reason"], MARKUP])
    expect(page.locator(".claims li")).to_have_text(f"✓ True {move['claims'][0]['text']}")
    expect(page.locator(".judgement")).to_contain_text(f"4 of 5 model-labelledBy {MARKUP} (fake)")
    expect(page.locator("img")).to_have_count(0)


def test_jumps_to_a_mistake_and_to_the_mirrored_game(visit, study):
    game = game_of(study, NAME, "Simple")
    first = next(
        move
        for move in study.moves(game)[1:]
        if len(move["attempts"]) > 1 or move.get("grade", {}).get("loss", 0) >= 3
    )
    page = replay(visit, game)
    page.keyboard.press("m")
    expect(page.locator(".place")).to_contain_text(f"move {first['index']}Copy link")
    page.wait_for_url(f"**move={first['index']}")
    page.keyboard.press("s")
    expect(page.locator("h1")).to_have_text(f"Simple vs {NAME} (fake)")
    page.go_back()
    expect(page.locator(".place")).to_contain_text(f"move {first['index']}Copy link")


def test_a_timeline_of_rounds_and_an_ensembles_votes(visit, study):
    (game,) = [game for game in study.games() if game["game"] == "rps"]
    page = replay(visit, game)
    expect(page.locator(".tile")).to_have_count(len(game["rounds"]))
    first, second = game["rounds"][1]
    page.get_by_role("button", name=f"Round 2: {first} against {second}").click()
    expect(page.locator(".panel h2")).to_have_text(f"Panel (fake) throws {first}")
    expect(page.locator(".votes bdi")).to_have_text(["Voter", MARKUP])
    expect(page.locator(".votes li").first).to_have_text(f"Voter throws {first} played")
    page.keyboard.press("End")
    expect(page.locator(".standing b")).to_have_text("\N{EN DASH}".join(map(str, game["scores"])))


def test_the_list_filters_and_an_unknown_game_is_named_as_such(visit, study):
    games = study.games()
    page = visit("viewer.html#game=../nothing")
    expect(page.get_by_role("alert")).to_contain_text("no game with that id")
    expect(page.locator(".games li")).to_have_count(len(games))
    page.locator("[name=player]").select_option("Patient")
    page.locator("[name=outcome]").select_option("won")
    expect(page.locator(".games li")).to_have_count(sum(g["winner"] == "Patient" for g in games))


def test_a_viewer_parted_from_its_folder_says_so(visit, study, tmp_path):
    shutil.copy(study.root / "reports/viewer.html", tmp_path)
    page = visit(f"viewer.html#game={study.games()[0]['id']}", reports=tmp_path)
    expect(page.get_by_role("alert")).to_contain_text("Keep its folder beside viewer.html")
    assert "ERR_FILE_NOT_FOUND" in visit.problems.pop()


def test_a_game_from_another_package_gets_the_plain_view(visit, project):
    project.write("site/negotiation-1.dist-info/METADATA", "Name: negotiation\nVersion: 1\n")
    entry_point = "[gin_eval.games]\nnegotiation = graded:Graded\n"
    project.write("site/negotiation-1.dist-info/entry_points.txt", entry_point)
    shutil.copytree(EXAMPLE / "negotiation", project.root / "site/negotiation")
    project.write("site/graded.py", GRADED)
    bots = [{"type": "bot", "name": name, "bot": "firm"} for name in "AB"]
    project.eval_file(*bots, game="negotiation", rules={})
    positions = project.eval_file(
        *bots, file="evals/positions.yaml", game="negotiation", rules={}, positions={"count": 4}
    )
    positions.write_text(positions.read_text().replace("seeds:\n- 1\n", ""))
    project.spawn("evals", env={"PYTHONPATH": path_with(project.root / "site")})

    game = project.games()[0]
    page = replay(visit, game, reports=project.root / "reports")
    pool = ", ".join(map(str, project.moves(game)[0]["view"]["pool"]))
    expect(page.locator(".plain")).to_contain_text(f"Pool{pool}")
    page.keyboard.press("End")
    expect(page.locator(".plain")).to_contain_text("ScoresA{}B{}".format(*game["scores"]))

    answer = next(iter(SavedRun(project.root / "reports").answers()))
    page.set_viewport_size({"width": 390, "height": 664})
    page.get_by_role("link", name="All positions").click()
    page.locator(".positions a").first.click()
    pool = ", ".join(map(str, answer.view["pool"]))
    expect(page.locator(".plain")).to_contain_text(f"Pool{pool}")
    expect(page.locator(".panel h2")).to_have_text(f"Best move: {answer.best_words}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
