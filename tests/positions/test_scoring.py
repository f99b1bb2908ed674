import random

import pytest

from gin_eval.games.metrics import Tally
from gin_eval.games.positions import Twin
from gin_eval.results.positions import Answer
from gin_eval.results.records import Conditions
from gin_eval.stats.measures import weighted_mean
from gin_eval.stats.positions import summarise_positions
from tests.positions.answers import answer, answers, bot_answers, position, real_positions

FORTY = [position(index) for index in range(40)]


def only_row(found):
    ((row,),) = [result.rows for result in summarise_positions(found)]
    return row


def test_the_loss_is_weighted_and_a_weightless_position_adds_nothing():
    asked = [position(0, weight=3), position(5, weight=1), position(10, weight=0)]
    row = only_row(answers("A", asked, [0, 1, 1]))
    assert (row.loss, row.answered) == (0.5, 3)
    assert [worst.position for worst in row.worst] == ["p5"]


def test_giving_up_costs_the_forfeit_and_marks_down_only_legality():
    asked = [position(index, skills={"takes_meld_card": [0]}) for index in range(2)]
    row = only_row(answers("A", asked, [0, None]))
    assert (row.loss, row.given_up, row.worst[0].played) == (25, 1, None)
    assert (row.skills["legal"].value, row.skills["legal"].opportunities) == (0.5, 2)
    assert (row.skills["takes_meld_card"].value, row.skills["takes_meld_card"].opportunities) == (
        1,
        1,
    )
    assert row.skills["lays_off"].value is None


def test_a_move_found_at_the_second_attempt_is_graded_but_was_not_legal_at_first():
    row = only_row([answer("A", position(0), 0, failed_first=True)])
    assert (row.loss, row.loss_interval, row.skills["legal"].value) == (0, None, 0)


@pytest.mark.parametrize(
    ("choices", "value"), [((0, 1), 1), ((0, 0), 0), ((None, 0), None), ((0, None), None)]
)
def test_consistency_compares_a_twin_with_its_original(choices, value):
    asked = [position(0), position(1, weight=0, twin=Twin("p0", [[1], [0]]))]
    assert only_row(answers("A", asked, choices)).skills["consistent"].value == value


def test_mistakes_from_few_games_give_a_wider_interval_than_scattered_ones():
    bunched = only_row(answers("A", FORTY, [index < 10 for index in range(40)]))
    scattered = only_row(answers("A", FORTY, [index % 4 == 0 for index in range(40)]))
    assert bunched.loss == scattered.loss == 0.5
    assert bunched.loss_interval[1] - 0.5 > 2 * (scattered.loss_interval[1] - 0.5)


def test_a_faultless_sample_does_not_claim_a_faultless_player():
    low, high = only_row(answers("A", FORTY, [0] * 40)).loss_interval
    assert (low, high) == (0, pytest.approx(1 - 0.05 ** (1 / 40)))


def test_the_interval_covers_a_loss_made_of_rare_large_mistakes():
    rng, covered = random.Random(1), 0
    for _ in range(400):
        low, high = weighted_mean(
            [Tally(50 * (rng.random() < 0.04), 1) for _ in range(100)], 0
        ).interval
        covered += low <= 2 <= high
    assert covered >= 0.95 * 400  # Student's interval alone covers about 90%.


def test_differences_use_only_the_positions_that_both_answered():
    found = answers("A", FORTY, [0] * 30 + [None] * 10) + answers("B", FORTY[:30], [1] * 30)
    (result,) = summarise_positions(found)
    (gap,) = result.differences
    assert (gap.players, gap.positions, gap.difference, gap.better) == (("A", "B"), 30, -2, "A")
    assert gap.interval[0] < -2 < gap.interval[1]


def test_claims_are_corrected_for_their_number_and_equal_players_get_none():
    found = answers("A", FORTY, [0] * 40) + answers("B", FORTY, [0] * 40)
    (result,) = summarise_positions(found + answers("C", FORTY, [1] * 40))
    same, apart, _ = result.differences
    assert (same.difference, same.p_value, same.better) == (0, 1, None)
    assert (apart.better, apart.holm_p_value) == ("A", pytest.approx(3 * apart.p_value))


def test_references_are_held_to_the_players_positions_and_make_no_claims():
    bot = answers("A", FORTY, [0] * 10 + [1] * 30, reference=True)
    (result,) = summarise_positions(answers("A", FORTY[:10], [1] * 10) + bot)
    assert [(row.answered, row.loss) for row in (*result.rows, *result.references)] == [
        (10, 2),
        (10, 0),
    ]
    assert (result.count, result.differences, result.chance_loss) == (10, [], 1)
    assert summarise_positions(bot) == []


def test_each_seed_and_each_set_of_conditions_has_its_own_result():
    full = Conditions(history_level="full")
    found = [answer("A", FORTY[0], 0, **key) for key in ({"conditions": full}, {"seed": 2}, {})]
    sets = [(r.conditions.history_level, r.seed) for r in summarise_positions(found)]
    assert sets == [("last3", 1), ("last3", 2), ("full", 1)]


def test_usage_is_summed_and_one_unknown_cost_makes_the_total_unknown():
    used = {"calls": 2, "latency_ms": 300, "failures": {"timeout": 1}, "cost_usd": 0.25}
    found = answers("A", FORTY[:2], [0, 0], **used)
    row = only_row(found)
    assert (row.cost_usd, row.mean_latency_ms, row.failures) == (0.5, 150, {"timeout": 2})
    assert only_row([*found, answer("A", FORTY[2], 0, 2, cost_usd=None)]).cost_usd is None


def test_two_players_that_lose_nearly_every_game_are_told_apart_from_the_lines_alone():
    asked = real_positions(4)
    found = bot_answers("simple", asked, noise=0.6) + bot_answers("random", asked)
    (result,) = summarise_positions(found)
    assert result.differences[0].better == "simple"
    legal, *others = result.skills
    assert legal.chance is None
    assert all(0 < skill.chance < 1 for skill in others if skill.chance is not None)

    lines = [each.model_dump_json() for each in found + found[:30]]
    random.Random(1).shuffle(lines)
    assert summarise_positions(map(Answer.model_validate_json, lines)) == [result]


def test_players_that_answer_alike_are_level_however_many_positions_each_has():
    choices = [0] * 9 + [1] * 31
    found = answers("Frozen", FORTY[:10], choices[:10]) + answers("Whole", FORTY, choices)
    (result,) = summarise_positions(found)
    assert (result.shared_count, result.leader) == (10, None)
    assert [row.shared_loss for row in result.rows] == [0.2, 0.2]
    assert len({row.rank for row in result.rows}) == 1
    assert "fewest" not in result.headline


def test_a_player_does_not_lead_by_having_had_only_the_easy_positions():
    worse = answers("Frozen", FORTY[:20], [0, 1] * 10)
    better = answers("Whole", FORTY, [0] * 20 + [None] * 20)
    (result,) = summarise_positions(worse + better)
    assert [row.name for row in result.rows] == ["Whole", "Frozen"]
    assert result.rows[0].loss > result.rows[1].loss
