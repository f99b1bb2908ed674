"""The viewer shows what the logs hold, and a seat's view shows no more than the seat knew."""

import copy
import gzip
import json
import re
from itertools import chain, pairwise

import pytest
from playwright.sync_api import expect

from gin_eval.fake_provider import FakeProvider
from gin_eval.report.viewer import write_viewer
from gin_eval.results.records import GameRecord
from tests.browser.study import MARKUP
from tests.browser.test_page import BROKEN_WORDS, UNFOLD
from tests.browser.test_viewer import game_of, replay
from tests.browser.viewer_study import LONG, script, write_evals
from tests.project import Project

PHONE = {"viewport": {"width": 390, "height": 664}}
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
def study(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("viewer"))
    with FakeProvider(script=script) as fake:
        write_evals(project, fake.url)
        project.pytest("evals")
        project.requests = list(fake.requests)
    return project


def at_every_stop(page, expression):
    """Stepping from inside the page takes a fraction of the time."""
    return page.evaluate(f"""() => {{
      const all = (selector) => [...document.querySelectorAll(selector)];
      const texts = (selector) => all(selector).map((node) => node.textContent);
      const [next] = all('[aria-label="Next move"]');
      const found = [{expression}];
      while (next.getAttribute("aria-disabled") === "false") {{
        next.click();
        found.push({expression});
      }}
      return found;
    }}""")


def games_of(study, name):
    return [game for game in study.games() if name in game["players"]]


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


def test_a_forfeit_says_what_it_cost(visit, study):
    game = game_of(study, "Lapser", "Simple")
    move = next(move for move in study.moves(game) if move["action"] is None)
    verdict = replay(visit, game, f"&move={move['index']}").locator(".verdict").first
    expect(verdict).to_contain_text(f"{game['hands'][0]['points'][1]} points to Simple")
    verdict = replay(visit, game_of(study, "Lapser", "Cycle")).locator(".verdict")
    expect(verdict).to_contain_text(f"from 0{DASH}0 to 0{DASH}1")


def test_changing_the_seat_stays_in_the_round(visit, study):
    page = replay(visit, games_of(study, "Dice")[0], "&move=5")
    for _ in range(4):
        page.keyboard.press("v")
        expect(page.locator(".place")).to_contain_text("Round 3 ")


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


def test_back_returns_to_the_place_in_a_long_list(visit, study):
    page = visit("viewer.html")
    page.get_by_role("button", name="Show more").click()
    last = page.locator(".games a").last
    last.click()
    page.wait_for_selector(".place")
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
    page = visit("viewer.html")
    page.get_by_role("button", name="Show more").click()
    last = page.locator(".games a").last
    last.click()
    page.wait_for_selector(".place")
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
