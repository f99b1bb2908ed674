"""The viewer fits a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_page import BROKEN_WORDS
from tests.browser.test_viewer import game_of, replay
from tests.browser.viewer_study import LONG, at_every_stop, games_of

PHONE = {"viewport": {"width": 390, "height": 664}}


@pytest.fixture(scope="module")
def study(viewer_study):
    return viewer_study


def test_layoffs_leave_the_score_above_a_phones_controls(visit, study):
    measures = """[all(".near .points")[0].getBoundingClientRect().bottom,
      Math.max(...all(".held").map((held) => held.querySelectorAll(".card").length))]"""
    games = games_of(study, LONG[0])
    game = max(games, key=lambda game: max(len(hand.get("layoffs", [])) for hand in game["hands"]))
    found = at_every_stop(replay(visit, game, **PHONE), measures)
    assert max(cards for _, cards in found) > 11
    assert len({score for score, _ in found}) == 1
    page = replay(visit, games_of(study, "Careless")[0], **PHONE)
    score, controls = (page.locator(each).bounding_box() for each in (".near .points", ".controls"))
    assert score["y"] + score["height"] <= controls["y"]


def test_a_phone_holds_every_card_the_moves_words_and_both_names(visit, study):
    overflow = """all(".card").some((card) => {
      const [own, felt] = [card, all(".felt")[0]].map((node) => node.getBoundingClientRect());
      return own.left < felt.left || own.right > felt.right;
    }) || document.documentElement.scrollWidth > 390"""
    games = games_of(study, LONG[0])
    game = max(games, key=lambda game: max(len(hand.get("layoffs", [])) for hand in game["hands"]))
    page = replay(visit, game, **PHONE)
    expect(page.locator(".caption")).to_be_in_viewport(ratio=1)
    expect(page.locator(".caption b")).to_contain_text(re.compile("takes|passes"))
    cut = "(nodes) => nodes.some((node) => node.scrollWidth > node.clientWidth)"
    assert not page.locator(".picker button, .plate .name").evaluate_all(cut)
    expect(page.locator(".picker bdi")).to_contain_text([name[-5:] for name in game["players"]])
    assert not any(at_every_stop(page, overflow))

    # More layoffs than any of these games has.
    page.locator(".near .cards").first.evaluate(
        "(cards) => cards.append(...Array.from({length: 5}, () => cards.firstChild.cloneNode()))"
    )
    assert at_every_stop(page, overflow) == [False]


def test_names_break_only_between_words_on_a_phone(visit, study):
    page = replay(visit, game_of(study, *LONG), **PHONE)
    page.keyboard.press("End")
    assert page.locator("bdi, .figures th").evaluate_all(BROKEN_WORDS, r"\w+") == []
    for link in ("All games", "All positions"):
        page.get_by_role("link", name=link).click()
        expect(page.locator("h1")).to_contain_text(re.compile(link.split()[1], re.I))
        assert page.locator(".games bdi").evaluate_all(BROKEN_WORDS, r"\w+") == []
        assert page.evaluate("document.documentElement.scrollWidth") == 390
