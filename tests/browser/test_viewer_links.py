"""The viewer's links, lists and Back button lead where they say."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_page import UNFOLD
from tests.browser.test_viewer import game_of, replay
from tests.browser.viewer_study import LONG, games_of


@pytest.fixture(scope="module")
def study(viewer_study):
    return viewer_study


def moves_along_the_bar(page):
    """The panel's text at each move that Next leads to, from the first game of a list."""
    page.locator(".games a").first.click()
    button, texts = page.locator(".trail button").last, []
    while True:
        place = page.locator(".trail p").text_content()
        texts.append(page.locator(".panel").text_content())
        if button.get_attribute("aria-disabled") == "true":
            return texts
        button.press("Enter")
        expect(page.locator(".trail p")).not_to_have_text(place)
        expect(button).to_be_focused()


def test_each_count_leads_to_just_its_own_moves(visit, study):
    for column, failure in enumerate(["illegal:wrong_phase", "illegal:card_not_held"]):
        page = visit("report.html")
        page.evaluate(UNFOLD)
        row = page.get_by_role("region", name="Other illegal moves").locator("tr:has(a)")
        link = row.filter(has_text="Stumbler").get_by_role("link").nth(column)
        count = int(link.text_content().split()[0])
        link.click()
        texts = moves_along_the_bar(page)
        assert len(texts) == count
        assert all(failure in text for text in texts)


def test_failed_replies_lead_to_the_games_of_their_own_board(visit):
    page = visit("report.html")
    board = page.locator("article", has=page.locator("h2", has_text="Rock Paper Scissors"))
    board.locator(".gin-standings tr", has_text="Lapser").get_by_role("link").click()
    expect(page.locator(".games li")).to_have_text([re.compile("Rock Paper Scissors")])


def test_changing_the_seat_stays_in_the_round(visit, study):
    page = replay(visit, games_of(study, "Dice")[0], "&move=5")
    for _ in range(4):
        page.keyboard.press("v")
        expect(page.locator(".place")).to_contain_text("Round 3 ")


@pytest.mark.parametrize("show", ["failures", "mistakes"])
def test_a_link_leads_through_all_of_a_players_faults(visit, study, show):
    player = "Stumbler"
    wanted = []
    for game in games_of(study, player):
        for move in study.moves(game):
            failed = any(attempt["failure"] for attempt in move["attempts"])
            is_fault = failed if show == "failures" else "mistake" in move
            if is_fault and game["players"][move["seat"]] == player:
                wanted.append((game["id"], move["index"]))
    games = {game for game, _ in wanted}
    assert len(wanted) > len(games) > 1
    page = visit(f"viewer.html#player={player}&show={show}")
    expect(page.locator(".games li")).to_have_count(len(games))
    page.locator(".games a").first.click()
    for game, index in wanted:
        expect(page.locator(".place span")).to_have_text(re.compile(f"move {index}$"))
        assert game in page.url
        page.keyboard.press("n")
    expect(page.locator(".trail button").last).to_have_attribute("aria-disabled", "true")


def test_the_list_knows_whose_fault_a_forfeit_or_a_failure_is(visit):
    page = visit("viewer.html#outcome=forfeited")
    expect(page.locator(".side:has(.chip.bad) bdi")).to_have_text(["Quitter (fake)"])
    forfeits = page.locator(".games li", has_text="Lapser").filter(has_text="forfeited move")
    expect(forfeits).to_have_count(2)
    page.locator("[name=player]").select_option("Simple")
    expect(page.locator(".games li")).to_have_count(0)
    page = visit("viewer.html#player=Simple&outcome=failures")
    expect(page.locator("[name=show]")).to_have_value("failures")
    expect(page.get_by_role("status")).to_have_text(re.compile("^0 of"))
    expect(visit("viewer.html#player=Nobody").get_by_role("alert")).to_contain_text("Nobody")


def open_the_last_game(visit):
    """Gives the page, and the link that led from the end of the list."""
    page = visit("viewer.html")
    page.get_by_role("button", name="Show more").click()
    last = page.locator(".games a").last
    last.click()
    page.wait_for_selector(".place")
    return page, last


def test_back_returns_to_the_place_in_a_long_list(visit, study):
    page, last = open_the_last_game(visit)
    page.go_back()
    expect(page.locator(".games li")).to_have_count(len(study.games()))
    expect(last).to_be_in_viewport()
    expect(last).to_be_focused()


# Each happens after the URL has changed, and before the browser sends `hashchange`.
LATE_STEPS = {
    "timer": """() => {
      performance.now = () => 0;
      window.setTimeout = (callback) => addEventListener("popstate", callback, { once: true });
      document.querySelector('[aria-label="Next move"]').click();
    }""",
    "key": """() => addEventListener("popstate", () => {
      performance.now = () => 1e9;
      dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
    }, { once: true })""",
}


@pytest.mark.parametrize("step", LATE_STEPS)
def test_a_game_that_was_left_cannot_undo_back(visit, study, step):
    page, last = open_the_last_game(visit)
    page.evaluate(LATE_STEPS[step])
    page.go_back()
    expect(page.locator(".games li")).to_have_count(len(study.games()))
    expect(last).to_be_focused()


def test_a_list_that_was_left_is_gone_while_a_position_loads(visit):
    page = visit("viewer.html")
    page.get_by_role("link", name="All positions").click()
    first = page.locator(".positions a").first
    first.wait_for()
    # The position's script is held back, as by a slow disk.
    page.evaluate("() => { document.head.append = (script) => { window.held = script; }; }")
    first.click()
    page.wait_for_function("() => window.held !== undefined")
    # Its filters would write the list's address over the position's.
    expect(page.locator(".filters")).to_have_count(0)
    page.evaluate("() => { document.head.appendChild(window.held); }")
    expect(page.locator(".panel h2")).to_contain_text("Best move")


def test_the_seat_the_link_and_the_focus_are_kept(visit, study):
    page = replay(visit, game_of(study, *LONG), permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Hand 2").press("Enter")
    expect(page.locator(".place")).to_contain_text("Hand 2")
    expect(page.get_by_role("button", name="Hand 2")).to_be_focused()

    page.locator(".picker button").last.click()
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator(".copy")).to_have_text("✓ Copied")
    link = page.evaluate("navigator.clipboard.readText()")
    opened = visit(link.rpartition("/")[2])
    expect(opened.locator(".felt")).to_have_text(page.locator(".felt").text_content())

    page.get_by_role("link", name="Mirrored game").click()
    expect(page.locator("h1")).to_have_text(f"{LONG[1]} vs {LONG[0]}")
    expect(page.locator(".picker button").last).to_have_attribute("aria-pressed", "true")
