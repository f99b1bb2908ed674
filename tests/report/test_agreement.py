"""The terminal, summary.md, the page and results.json give the same ranks and claims."""

import html
import json
import random
import re
from itertools import combinations, pairwise, product

import pytest

from gin_eval.fake_provider import Answer, FakeProvider
from gin_eval.report.markdown import summary_markdown
from gin_eval.report.page import leaderboard_html
from gin_eval.report.summarise import summarise
from gin_eval.report.terminal import leaderboard_text
from gin_eval.results.models import Design
from gin_eval.results.records import Conditions, game_type
from tests.builders import Darts, answers_of, gate_result, matchup_records, run_summary
from tests.project import SIMPLE, model

NAMES = ["Ann", "Bob", "Cat", "Dan", "Eve"]
VERDICTS = ["pass", "fail", "inconclusive", "error"]
SHAPES = ["few", "many", "gauntlet", "partial", *VERDICTS]
CLAIM = re.compile(r"(\w+) (?:is better than|loses [\d.]+ points a decision less than) (\w+)")
FIRST = re.compile(r"(\w+) (?:ranks first|loses the fewest points)")


@pytest.fixture(autouse=True)
def darts(monkeypatch):
    """Beside the real games, which have the positions."""

    def with_darts(name):
        return Darts if name == "darts" else game_type(name)

    monkeypatch.setattr("gin_eval.results.records.game_type", with_darts)


def run_of(shape):
    return run_summary(cases_counted=3) if shape == "partial" else run_summary()


def gates_of(shape, **counted):
    if shape not in VERDICTS:
        return []
    better = {"pass": "Ann", "fail": "Bob"}.get(shape)
    return [gate_result("Ann", "Bob", shape, better=better, **counted)]


def board_of_games(shape, rng):
    names = NAMES[: rng.randint(2, 5)]
    strengths = {name: rng.lognormvariate(0, 1.5) for name in names}
    pairings = list(combinations(names, 2))
    if shape == "gauntlet":
        pairings = pairings[: len(names) - 1]
    elif shape == "partial":
        pairings = rng.sample(pairings, rng.randint(1, len(pairings)))
    seeds = rng.randint(1, 4) if shape == "few" else rng.randint(7, 20)
    seats = {"Ann": {"type": "llm", "calls": 3, "cost_usd": 0.1}}
    records = []
    for first, second in pairings:
        count = rng.randint(1, 30) if shape in ("partial", "adaptive") else seeds
        odds = [strengths[first], strengths[second]]
        played = " ".join("".join(rng.choices("WL", odds, k=2)) for _ in range(count))
        records += matchup_records(first, second, played, seats=seats)
    designs = [Design("darts", Conditions(), resolution=50 if shape == "adaptive" else None)]
    gates = gates_of(shape, pairs_used=seeds)
    return summarise(records, run_of(shape), designs, gates=gates), records


def board_of_positions(shape, rng):
    count = rng.randint(1, 4) if shape == "few" else rng.randint(40, 80)
    answers = []
    for name in NAMES[: rng.randint(2, 5)]:
        mean = rng.lognormvariate(0, 1)
        answered = rng.randint(1, count) if shape == "partial" else count
        answers += answers_of(name, [rng.expovariate(1 / mean) for _ in range(answered)])
    gates = gates_of(shape, game="gin_rummy", evidence="positions", positions_used=count)
    return summarise([], run_of(shape), answers=answers, gates=gates), []


def outputs(results, records=()):
    """Each one's text, with its (name, rank) rows in the order shown."""
    found = {}
    for verbosity in (0, 1):
        text = leaderboard_text(results, width=400, colour=False, verbosity=verbosity)
        rows = re.findall(rf"(?m)^ *({'|'.join(NAMES)}) +(\d(?:-\d)?) ", text)
        found[f"terminal {verbosity}"] = text, rows
    text = html.unescape(summary_markdown(results))
    found["markdown"] = text, re.findall(r"(?m)^\| (\w+) \| (\d(?:-\d)?) \|", text)
    page = leaderboard_html(results, records)
    rows = []
    for rank, name in re.findall(r'(?s)<span class="gin-rank[^>]*>(.*?)<.*?<bdi>(.*?)<', page):
        rows.append((name, rank.replace("\N{EN DASH}", "-")))
    found["page"] = html.unescape(re.sub("<[^>]*>", " ", page)), rows
    return found


def settled_pairs(board):
    settled = set()
    for row in board["rows"]:
        settled.update((row["name"], weaker) for weaker in row["better_than"])
    return settled


def check(results, records, shape):
    """The pairs that are settled, once everything is found to agree on them."""
    stored = json.loads(results.model_dump_json())
    (board,) = stored["leaderboards"] + stored["positions"]
    settled, ranks = settled_pairs(board), []
    for row in board["rows"]:
        field = sum(other.get("group") == row.get("group") for other in board["rows"])
        best = 1 + sum(weaker == row["name"] for _, weaker in settled)
        worst = field - len(row["better_than"])
        assert row["rank"] == [best, worst]
        ranks.append((row["name"], str(best) if best == worst else f"{best}-{worst}"))
    firsts = [name for name, rank in ranks if rank == "1"]
    is_connected = len({row.get("group") for row in board["rows"]}) == 1
    assert board["leader"] == (firsts[0] if firsts and is_connected else None)

    for pair in board.get("matchups", []) + board.get("differences", []):
        orders = {tuple(pair["players"]), tuple(pair["players"][::-1])}
        assert [first for first, _ in orders & settled] == [pair["better"]] * bool(pair["better"])
    if shape in VERDICTS:
        expected = {"pass": {("Ann", "Bob")}, "fail": {("Bob", "Ann")}}.get(shape, set())
        assert settled & {("Ann", "Bob"), ("Bob", "Ann")} == expected

    claimed = {}
    for where, (text, rows) in outputs(results, records).items():
        assert rows == ranks, where
        assert board["headline"] in text, where
        assert set(FIRST.findall(text)) == {board["leader"]} - {None}, where
        claimed[where] = set(CLAIM.findall(text))
        assert claimed[where] <= settled, where
    neighbours = {(above[0], below[0]) for above, below in pairwise(ranks)}
    assert neighbours & settled <= claimed["terminal 1"] <= claimed["page"]
    return settled


@pytest.mark.parametrize(
    ("generate", "shape"),
    [
        *product([board_of_games], [*SHAPES, "adaptive"]),
        *product([board_of_positions], [shape for shape in SHAPES if shape != "gauntlet"]),
    ],
)
def test_every_output_has_the_ranks_and_claims_of_results_json(generate, shape):
    settled = []
    for seed in range(6):
        settled += check(*generate(shape, random.Random(f"{shape} {seed}")), shape)
    assert settled or shape == "few"


def test_a_player_that_lost_every_game_of_a_short_gauntlet_is_last():
    records = []
    for bot in ("Bob", "Cat", "Dan"):
        records += matchup_records("Ann", bot, "LL " * 4)
    results = summarise(records, run_summary())
    (board,) = results.leaderboards
    last = board.rows[-1]
    assert (last.name, last.wins, last.losses, last.rank[1]) == ("Ann", 0, 24, 4)
    assert board.leader is None and "Ann" not in board.headline
    for text, rows in outputs(results, records).values():
        assert rows[-1] == ("Ann", "1-4") and not FIRST.search(text)


def test_a_losing_record_is_not_first_when_only_its_cases_were_selected():
    played = {"Bob": "WW WL WL LL", "Cat": "WL WL WL LL", "Dan": "WL WL LL LL"}
    records = []
    for bot, words in played.items():
        records += matchup_records("Ann", bot, words)
    results = summarise(records, run_summary(cases_counted=3))
    (ann,) = (row for row in results.leaderboards[0].rows if row.name == "Ann")
    assert (ann.wins, ann.losses) == (9, 15)
    for text, rows in outputs(results, records).values():
        assert rows[0][0] != "Ann" and ("Ann", "1-4") in rows and not FIRST.search(text)


def test_a_gate_in_error_settles_nothing(project):
    with FakeProvider(script=lambda request: Answer("No move.")) as fake:
        gate = {"candidate": "New", "baseline": "Old"}
        players = [
            SIMPLE | {"name": "New"},
            model(fake.url, "Old", harness_config={"max_retries": 1}),
        ]
        project.eval_file(*players, seeds=range(8), rules={"max_hands": 1}, gate=gate)
        printed = project.pytest("evals", "-v", expect=1).text
    results = project.results()
    (matchup,) = results["leaderboards"][0]["matchups"]
    assert results["gates"][0]["verdict"] == "error"
    assert matchup["wins"] > 0 and matchup["losses"] == 0 and matchup["in_a_gate"]
    files = [
        (project.root / "reports" / name).read_text() for name in ("summary.md", "report.html")
    ]
    for text in [printed, *files]:
        assert not re.search("New is better|ranks first", text)


@pytest.mark.parametrize("verdict", ["error", "inconclusive"])
def test_a_lopsided_record_claims_nothing_that_its_gate_does_not(verdict):
    records = matchup_records("Ann", "Bob", "WW " * 12)
    assert check(summarise(records, run_summary()), records, "many") == {("Ann", "Bob")}
    gates = gates_of(verdict, pairs_used=12)
    assert not check(summarise(records, run_summary(), gates=gates), records, verdict)


def test_players_that_answer_alike_are_level_however_many_positions_each_has():
    losses = [0.5] * 50 + [2.0] * 150
    answers = answers_of("Ann", losses[:50]) + answers_of("Bob", losses)
    results = summarise([], run_summary(), answers=answers)
    assert not check(results, [], "many")
    assert results.positions[0].headline.startswith("No player is ahead")


def test_a_model_that_often_moves_illegally_is_marked_weak():
    answers = answers_of("Ann", [1] * 100, legal=56) + answers_of("Bob", [1] * 100)
    answers += answers_of("Bot", [1] * 100, reference=True, player_type="bot", calls=0)
    page = leaderboard_html(summarise([], run_summary(), answers=answers), [])
    assert re.findall(r"<b>▼ (\d+%)", page) == ["56%"]


def test_a_perfect_skill_has_a_higher_bound_than_one_with_slips():
    answers = answers_of("Ann", [1] * 300) + answers_of("Bob", [1] * 300, legal=292)
    rows = summarise([], run_summary(), answers=answers).positions[0].rows
    perfect, slips = (row.skills["legal"].interval for row in rows)
    # The answers come from 20 source games, among which a bad one may not have turned up.
    assert 0.92 < slips[0] < 0.95 < perfect[0] < 0.96 and slips[1] < perfect[1] == 1
