"""What a gate makes of games that are hard to get from real play."""

from gin_eval.jobs.table import Table
from gin_eval.results.gate import GateSettings
from gin_eval.results.records import Conditions
from gin_eval.results.work import Work
from gin_eval.schedules.gate.on_games import GamesEvidence
from gin_eval.schedules.gate.steps import Baseline
from gin_eval.schedules.gate.verdict import result_of
from tests.builders import matchup_records


def table_of(game):
    """It is never played, so it needs no prompts."""
    return Table(game, Conditions(), prompts=None)


def judged(pair, earlier=None, game="rps", **settings):
    """The result of a gate whose seeds all go as `pair` does."""
    settings = GateSettings(candidate="New", **(settings or {"baseline": "Old"}))
    table = table_of(game)
    evidence = GamesEvidence(settings, table, head_to_head=not earlier)
    baseline = Work(records=earlier).of("New") if earlier else Work(records=pair).of("Old")
    while not evidence.rule.decision:
        evidence.add(Work(records=pair).of("New"), baseline)
    return result_of(evidence, None, [], Baseline())


def test_a_forfeited_match_is_lost_however_its_rounds_stood():
    level = {"scores": (9, 9)}
    assert judged(matchup_records("New", "Old", "DD", **level)).verdict == "pass"
    gave_up = matchup_records("New", "Old", "LL", forfeited_by=["New"], **level)
    assert judged(gave_up).verdict == "fail"


def test_a_baseline_that_forfeits_whole_games_on_few_decisions_is_an_error():
    seats = {"Old": {"decisions": 140, "given_up": 1}}
    assert judged(matchup_records("New", "Old", "WW", seats=seats)).verdict == "pass"
    found = judged(matchup_records("New", "Old", "WW", seats=seats, forfeited_by=["Old"]))
    assert (found.verdict, "100.0% of its games" in found.summary) == ("error", True)


def test_a_reported_model_that_differs_from_the_baseline_runs_is_warned_of():
    march, june = (
        matchup_records("New", "Bot", "WL", seats={"New": {"reported_models": [model]}})
        for model in ("m-03", "m-06")
    )
    assert not judged(march, march, baseline_run="march").warnings
    (warning,) = judged(june, march, baseline_run="march").warnings
    assert warning.index("New") < warning.index("m-03") < warning.index("m-06")


def test_unlucky_wins_give_an_interval_of_shares_that_has_width():
    first, second = matchup_records("New", "Old", "WW")
    pair = [first.model_copy(update={"luck": -0.4}), second.model_copy(update={"luck": 0.4})]
    low, high = judged(pair, game="gin_rummy").interval
    assert 0.5 < low < high == 1
