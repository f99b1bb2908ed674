"""The viewer shows what the logs hold, and a seat's view shows no more than the seat knew."""

import copy
import gzip
import json
import re
from itertools import chain, pairwise

import pytest
from playwright.sync_api import expect

from gin_eval.report.viewer import write_viewer
from gin_eval.results.records import GameRecord
from tests.browser.study import MARKUP
from tests.browser.test_viewer import game_of, replay
from tests.browser.viewer_study import LONG, at_every_stop, games_of

DASH = "\N{EN DASH}"
TABLE = """({
  middle: texts(".middle .label"),
  top: document.querySelector(".middle .group + .group .card").dataset.card ?? null,
  hands: texts(".hands button"),
  seats: [0, 1].map((seat) => ({
    cards: all(`[data-seat="${seat}"] [data-card]`).map((card) => card.dataset.card),
    deadwood: Number(texts(`[data-seat="${seat}"] .count b`)[0]),
    score: Number(all(`[data-seat="${seat}"] .points`)[0].lastChild.textContent),
  })),
})"""


@pytest.fixture(scope="module")
def study(viewer_study):
    return viewer_study


def test_every_number_on_the_card_table_is_the_move_logs(visit, study):
    phases = set()
    for game in [
        game for name in (LONG[0], "Careless", "Quitter") for game in games_of(study, name)
    ]:
        stops = iter(at_every_stop(replay(visit, game), TABLE))
        moves, scores = study.moves(game), [0, 0]
        for number, hand in enumerate(game["hands"]):
            for move in (move for move in moves if move["hand"] == number):
                shown, view = next(stops), move["view"]
                own = shown["seats"][move["seat"]]
                assert sorted(own["cards"]) == sorted(view["hand"])
                assert own["deadwood"] == view["deadwood"]
                assert [seat["score"] for seat in shown["seats"]] == view["scores"]
                assert shown["middle"][0] == f"stock {view['stock_size']}"
                assert shown["top"] == view["discard_top"]
                phases.add(move["phase"])
            ending = next(stops)
            scores = [score + won for score, won in zip(scores, hand["points"], strict=True)]
            assert [seat["deadwood"] for seat in ending["seats"]] == hand["deadwood"]
            assert [seat["score"] for seat in ending["seats"]] == scores
            assert ending["hands"][number].endswith(DASH.join(map(str, hand["points"])))
        assert scores == game["scores"]
        assert next(stops, None) is None
    assert phases == {"opening", "draw", "knock", "discard", "layoff"}


def test_the_score_of_every_round_is_the_move_logs(visit, study):
    game = games_of(study, "Dice")[0]
    scores = [move["view"]["scores"] for move in study.moves(game)] + [game["scores"]]
    shown = at_every_stop(replay(visit, game), 'texts(".standing b")[0]')
    assert shown == [DASH.join(map(str, score)) for score in scores]


def pages_of(visit, folder, game, moves, rest):
    """The whole page and its link at every stop of a game that is written afresh."""
    log = folder / game["moves_file"]
    log.parent.mkdir(parents=True, exist_ok=True)
    lines = [json.dumps(move | {"index": index}) for index, move in enumerate(moves)]
    log.write_bytes(gzip.compress("\n".join(lines).encode()))
    write_viewer(folder, [GameRecord.model_validate(game)])
    page = replay(visit, game, rest, reports=folder)
    return at_every_stop(page, 'all("main")[0].innerHTML + (pendingAddress ?? location.hash)')


def test_a_seats_page_is_the_same_whatever_the_hidden_cards(visit, study, tmp_path):
    game = game_of(study, *LONG)
    moves = study.moves(game)
    played = [move for move in moves if move["hand"] == 0]
    before_knock = [move for move in played if move["phase"] != "layoff"]

    # Seat 1 holds other cards, declines to knock at every turn, and the game ends another way.
    other = copy.deepcopy(game) | {"scores": [1, 0], "winner": None}
    other["hands"] = [other["hands"][0] | {"points": [1, 0]}]
    deck = other["hands"][0]["deck"]
    face_up = {move["view"]["discard_top"] for move in played}
    dealt = next(move for move in played if move["seat"] == 1)["view"]["hand"]
    for bottom, card in enumerate([card for card in dealt if card not in face_up][:2], 1):
        deck[deck.index(card)], deck[-bottom] = deck[-bottom], card
    assert deck != game["hands"][0]["deck"]
    changed = []
    for move in played:
        if move["seat"] == 1 and move["phase"] == "discard":
            changed.append(move | {"phase": "knock", "action": {"type": "pass"}, "mistake": "Oh."})
        changed.append(move)

    declined = [m for m in before_knock if m["phase"] == "knock" and m["action"]["type"] == "pass"]
    seen = len(before_knock) - sum(move["seat"] == 1 for move in declined)
    first = pages_of(visit, tmp_path / "a", game, moves, "&seat=0")
    second = pages_of(visit, tmp_path / "b", other, changed, "&seat=0")
    assert seen > 10
    assert first[:seen] == second[:seen]
    assert first[seen:] != second[seen:]
    assert " won" in first[-1]


@pytest.mark.parametrize("seat", [0, 1])
def test_a_seats_page_is_the_same_whatever_is_thrown_against_it(visit, study, tmp_path, seat):
    game = games_of(study, "Dice")[0]
    moves = study.moves(game)
    other = copy.deepcopy(game) | {"scores": [9, 0], "winner": "Dice"}
    other["rounds"] = other["rounds"][:6]
    throw = "rock" if game["rounds"][5][1 - seat] != "rock" else "paper"
    other["rounds"][5][1 - seat] = throw
    changed = copy.deepcopy(moves[:12])
    changed[11 - seat]["action"] = {"move": throw}
    first = pages_of(visit, tmp_path / "a", game, moves, f"&seat={seat}")
    second = pages_of(visit, tmp_path / "b", other, changed, f"&seat={seat}")
    assert first[:6] == second[:6]
    assert first[6] != second[6]


def test_a_draw_with_unequal_scores_is_explained(visit, study):
    drawn = [game for game in games_of(study, "Dice") if game["winner"] is None]
    game = next(game for game in drawn if sorted(game["scores"]) == [2, 6])
    # The threshold is 1.64 times the root of 8, which is 4.6.
    reason = re.compile(r"lead of 4 could be chance.* 8 rounds .* at least 5 ")
    expect(replay(visit, game).locator(".heading")).to_contain_text(reason)
    page = visit(f"viewer.html#player=Dice&seed={game['seed']}")
    expect(page.locator(".games li")).to_contain_text(reason)


SHOWN_PROMPTS = """["System prompt", "Prompt"].map((title) =>
  all("summary").find((node) => node.textContent === title)?.nextSibling.textContent)"""


def sent_pairs(study):
    return [[message["content"] for message in sent.messages[:2]] for sent in study.requests]


def test_each_move_shows_the_system_prompt_that_it_was_sent(visit, study):
    game = game_of(study, "Stumbler", "Simple")
    shown = [pair for pair in at_every_stop(replay(visit, game), SHOWN_PROMPTS) if pair[1]]
    assert len({system for system, _ in shown}) > 2
    assert all(pair in sent_pairs(study) for pair in shown)


def test_a_move_log_holds_a_system_prompt_only_where_it_changes(study):
    def systems(game, seat):
        own = [move for move in study.moves(game) if move["seat"] == seat]
        return [attempt.get("system") for move in own for attempt in move["attempts"]]

    assert list(map(bool, systems(game_of(study, "Planner", "Notes"), 1))) == [True, False]
    changing = systems(game_of(study, "Stumbler", "Simple"), 0)
    written = [system for system in changing if system]
    assert 1 < len(written) < len(changing)
    assert all(before != after for before, after in pairwise(written))


def test_each_position_shows_the_system_prompt_that_it_was_sent(visit, study):
    page = visit("viewer.html")
    page.get_by_role("link", name="All positions").click()
    page.locator(".positions a").first.click()
    systems = set()
    for _ in range(3):
        heading = page.locator("h1:has-text('Position ')").text_content()
        prompt, system = page.locator(".prompts pre").all_text_contents()
        assert [system, prompt] in sent_pairs(study)
        systems.add(system)
        page.keyboard.press("ArrowRight")
        expect(page.locator("h1")).not_to_have_text(heading)
    assert len(systems) > 1


def test_an_agents_calls_and_memory_are_text_and_its_own(visit, study):
    game = game_of(study, "Planner", "Notes")
    page = replay(visit, game)
    expect(page.locator(".call h4")).to_have_text(["Call 1, to main", "Call 2, to main"] * 2)
    expect(page.locator(".call .said").first).to_have_text(f"I thought of {MARKUP}")
    expect(page.locator(".memory")).to_have_text([f"plan: {MARKUP}"] * 2)
    expect(page.locator("img")).to_have_count(0)
    page.get_by_role("button", name="As Notes").click()
    note = study.moves(game)[1]["attempts"][0]["memory"]["note"]
    expect(page.locator(".memory")).to_have_text(f"note: {note}")
    assert not any("onerror" in text for text in at_every_stop(page, 'texts("main")[0]'))


def test_an_agents_calls_are_those_that_the_provider_received(visit, study):
    received = []
    for request in study.requests:
        if request.model == "Inner":
            messages = request.body["messages"]
            received.append("\n\n".join(f"{m['role']}:\n{m['content']}" for m in messages))
    page = replay(visit, game_of(study, "Planner", "Notes"))
    expect(page.get_by_text("Prompt", exact=True)).to_have_count(0)
    assert list(chain(*at_every_stop(page, 'texts(".call details pre")'))) == received
    assert received[1].startswith("system:\nBe sly.\n\nuser:\nMy notes.")
    for label, counts in (("Calls", [len(received), 2]), ("Replies", [4, 2])):
        row = page.locator(".result tr", has=page.get_by_text(label, exact=True))
        expect(row.locator("td")).to_have_text(list(map(str, counts)))


def test_a_forfeit_says_what_it_cost(visit, study):
    game = game_of(study, "Lapser", "Simple")
    move = next(move for move in study.moves(game) if move["action"] is None)
    verdict = replay(visit, game, f"&move={move['index']}").locator(".verdict").first
    expect(verdict).to_contain_text(f"{game['hands'][0]['points'][1]} points to Simple")
    verdict = replay(visit, game_of(study, "Lapser", "Cycle")).locator(".verdict")
    expect(verdict).to_contain_text(f"from 0{DASH}0 to 0{DASH}1")
