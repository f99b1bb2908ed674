import json
import re
from itertools import pairwise
from unittest.mock import ANY
from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from tests.browser.study import MARKUP, NAME, write_made_up_page

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
PAPER = {"viewport": {"width": 718, "height": 1000}}
"""A4, less its margins."""
UNFOLD = "document.querySelectorAll('details').forEach((each) => each.open = true)"
BROKEN_WORDS = """(names, pattern) => names.flatMap(({ firstChild: text }) =>
    [...text.data.matchAll(new RegExp(pattern, "g"))].filter((word) => {
        const range = new Range();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }).map(String))"""


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    folder = tmp_path_factory.mktemp("twelve")
    write_made_up_page(folder, 12)
    return folder


def test_tables_sort(visit, study):
    rows = next(b["rows"] for b in study.results()["leaderboards"] if len(b["rows"]) == 3)
    table = visit("report.html").locator(".gin-standings", has_text="Patient")
    names = table.locator("tbody th bdi")
    expect(names).to_have_text([row["name"] for row in rows])

    by_points = [row["name"] for row in sorted(rows, key=lambda row: row["points_per_game"])]
    points = table.get_by_role("button", name="Points")
    points.click()
    expect(names).to_have_text(by_points[::-1])
    points.press("Enter")
    expect(names).to_have_text(by_points)
    expect(table.locator("[aria-sort=ascending]")).to_contain_text("Points")
    table.get_by_role("button", name="Player").click()
    expect(names).to_have_text(["Noisy", "Patient", "Random"])


def test_a_case_leads_to_its_game_which_steps_to_its_end(visit, study):
    page = visit("report.html")
    loaded = []
    page.on("request", lambda request: loaded.append(request.url.rpartition("/reports/")[2]))
    case = page.locator(".results-table-row", has_text="study.yaml")
    expect(case.get_by_role("link")).to_have_count(2)
    case.get_by_role("link", name="game 1").click()
    expect(page.locator(".place")).to_contain_text("move 0")
    assert len([url for url in loaded if url.startswith("viewer/")]) == 1

    game = next(game for game in study.games() if game["id"] in page.url)
    assert NAME in game["players"]
    for move in study.moves(game):
        expect(page.locator(".place")).to_have_text(f"Hand 1 · move {move['index']}Copy link")
        page.keyboard.press("ArrowRight")
    expect(page.locator(".result tr", has_text="Score").locator("td")).to_have_text(
        [str(score) for score in game["scores"]]
    )


def test_a_worst_move_links_to_that_move(visit, study):
    worst = study.rows()[NAME]["grades"]["worst"][0]
    page = visit("report.html")
    page.get_by_role("region", name="Worst moves").get_by_role("link").first.click()
    expect(page.locator(".place")).to_contain_text(f"move {worst['move']}Copy link")
    expect(page.locator(".panel")).to_contain_text("Lost an estimated")
    assert worst["id"] in page.url


def test_names_stay_text_and_fit_a_dark_phone(visit):
    page = visit("report.html", color_scheme="dark", **PHONE)
    page.evaluate(UNFOLD)
    expect(page.locator(".gin-standings bdi", has_text="=1+1")).to_have_text(NAME)
    expect(page.locator(".gin")).to_contain_text(f"Judged by {MARKUP} (fake)")
    expect(page.locator("img[src=x]")).to_have_count(0)
    expect(page.locator("html")).to_have_css("background-color", "rgb(16, 19, 23)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_role("link", name="Replay", exact=True).tap()
    page.locator(".games a", has_text="=1+1").first.tap()
    page.get_by_role("button", name="Next move").tap()
    expect(page.locator(".place")).to_contain_text("move 1")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_failed_replies_show_their_count_and_link_to_their_moves(visit, study):
    row = study.rows()[NAME]
    page = visit("report.html")
    page.evaluate(UNFOLD)
    cells = page.get_by_role("region", name="Failed replies").locator("tr", has_text="=1+1")
    cells.get_by_role("link", name=f"{sum(row['failures'].values())} of {row['calls']}").click()
    assert parse_qs(page.url.rpartition("#")[2]) == {
        "board": [ANY],
        "player": [NAME],
        "show": ["failures"],
    }
    page.locator(".games a").first.click()
    expect(page.locator(".panel")).to_contain_text("malformed")


def test_print_has_what_is_unfolded_and_leaves_out_the_cases(visit):
    page = visit("report.html")
    expect(page.locator("#results-table")).to_be_visible()
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 7
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    expect(page.locator(".gin-fold:not([open]) > summary").first).to_be_visible()
    expect(page.locator(".gin-standings").first).to_be_visible()
    for part in ("#results-table", "#environment", ".controls"):
        expect(page.locator(part)).to_be_hidden()


@pytest.mark.parametrize("made_up", [True, False])
def test_print_cuts_no_column_and_can_be_read(visit, twelve, made_up):
    page = visit("report.html", twelve) if made_up else visit("report.html")
    page.evaluate(UNFOLD)
    figures = page.locator(".gin td[data-key]:visible")
    on_screen = set(figures.all_text_contents())
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    page.set_viewport_size(PAPER["viewport"])
    edges = "all => all.map((table) => table.getBoundingClientRect().right)"
    assert max(page.locator(".gin table").evaluate_all(edges)) <= 718
    expect(page.locator(".gin-grid").first).to_have_css("break-inside", "avoid")
    assert set(figures.all_text_contents()) == on_screen
    in_points = """all => all.filter((node) => /\\w/.test(node.textContent))
        .filter((node) => node.checkVisibility())
        .map((node) => 0.75 * node.currentCSSZoom * parseFloat(getComputedStyle(node).fontSize))"""
    assert min(page.locator(".gin *").evaluate_all(in_points)) >= 7


def test_a_report_sent_alone_says_what_its_links_need(visit, twelve):
    expect(visit("report.html", twelve).get_by_text("viewer.html and the")).to_be_in_viewport()


def test_names_keep_their_words_whole_on_a_phone(visit, twelve):
    page = visit("report.html", twelve, **PHONE)
    page.evaluate(UNFOLD)
    assert page.locator("tbody bdi").count() > 100
    assert page.locator("tbody bdi").evaluate_all(BROKEN_WORDS, r"\S+") == []
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_sweep_labels_every_value_in_order_and_a_gate_its_bounds(visit, twelve):
    page = visit("report.html", twelve)
    expect(page.locator(".gin-sweep .gin-x span")).to_have_text(
        ["0", "0.1", "0.2", "0.5", "0.7", "1"]
    )
    places = "all => all.map((marker) => marker.getBoundingClientRect().x)"
    markers = sorted(page.locator(".gin-sweep [role=img] .gin-marker").evaluate_all(places))
    assert len(markers) == 12
    across = [(x - markers[0]) / (markers[-2] - markers[0]) for x in markers[::2]]
    assert across == pytest.approx([0, 0.1, 0.2, 0.5, 0.7, 1], abs=0.01)
    caption = page.locator(".gin-sweep figcaption")
    expect(caption).to_have_text("Share of Darts games against Cycle, by temperature")
    assert all(right - left > 5 for left, right in pairwise(markers))
    page.get_by_text("The evidence against its bounds").click()
    for bound in ("fails at -2.94", "passes at 2.94"):
        expect(page.get_by_text(bound)).to_be_visible()


def test_names_stay_beside_their_figures_on_a_phone(visit, twelve):
    frame = visit("report.html", twelve, **PHONE).locator(".gin-standings")
    assert frame.evaluate("(frame) => { frame.scrollLeft = 9999; return frame.scrollLeft; }") > 100
    row = frame.locator("tbody tr").first
    name, figure = (each.bounding_box() for each in (row.locator("th"), row.locator("td").last))
    assert 0 <= name["x"] < name["x"] + name["width"] <= figure["x"] < 360


def test_the_first_tab_lands_at_the_top(visit):
    page = visit("report.html")
    page.keyboard.press("Tab")
    expect(page.locator(".gin-masthead a").first).to_be_focused()


def test_the_price_is_set_against_the_cheapest_model_not_shown_to_be_weaker(visit, twelve):
    page = visit("report.html", twelve)
    top, *others = json.loads((twelve / "results.json").read_text())["leaderboards"][0]["rows"]
    rivals = [row for row in others if row["name"] not in top["better_than"]]
    cheapest = min(rivals, key=lambda row: row["cost_per_game_usd"])
    assert cheapest is not rivals[0]
    expect(page.locator(".gin-choice")).to_contain_text(f"{cheapest['name']} costs")


def test_an_interval_that_says_nothing_reads_too_few_games(visit):
    row = visit("report.html").locator(".gin-standings tr", has_text="=1+1")
    expect(row).to_contain_text("too few games")
