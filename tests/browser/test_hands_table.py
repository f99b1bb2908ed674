import pytest
from playwright.sync_api import expect

from tests.project import RANDOM, SIMPLE, Project


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("hands") / "project")
    for game in ("leduc_poker", "liars_dice"):
        keys = {"game": game, "rules": {"hands": 8}, "positions": {"count": 5}}
        project.eval_file(SIMPLE, RANDOM, file=f"evals/{game}.yaml", **keys)
    project.pytest("evals")
    return project


def pieces(page):
    return page.locator(".hands .piece").evaluate_all("all => all.map(each => each.ariaLabel)")


@pytest.mark.parametrize("name", ["leduc_poker", "liars_dice"])
def test_a_seat_sees_the_other_secret_only_once_it_is_shown(played, visit, name):
    game = next(game for game in played.games() if game["game"] == name)
    reports = played.root / "reports"
    page = visit(f"viewer.html#game={game['id']}", reports=reports)
    expect(page.locator(".hands h2")).to_have_text("Hand 1")
    assert pieces(page) == game["hands"][0]["secrets"]
    assert f"{max(game['scores'])} to {min(game['scores'])}" in page.inner_text("header.heading")

    page = visit(f"viewer.html#game={game['id']}&seat=0", reports=reports)
    for number, hand in enumerate(game["hands"], start=1):
        own, other = hand["secrets"]
        expect(page.locator(".hands h2")).to_have_text(f"Hand {number}")
        assert pieces(page) == [own, "hidden"]
        assert page.locator(".hands .tile").count() == number - 1
        page.keyboard.press("e")
        expect(page.locator(".hands .tile")).to_have_count(number)
        assert pieces(page)[-1] == (other if hand["shown"] else "hidden")
        page.keyboard.press("ArrowRight")


@pytest.mark.parametrize("name", ["leduc_poker", "liars_dice"])
def test_a_position_shows_the_players_side(played, visit, name):
    address = f"viewer.html#set={name}&position=1-1"
    page = visit(address, reports=played.root / "reports")
    expect(page.locator(".hands .to-move")).to_contain_text("Player")
    assert pieces(page).count("hidden") == 1
