"""From game records and answers to the content of results.json."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import asdict
from itertools import pairwise

from gin_eval.common.phrases import labelled
from gin_eval.report import sentences, wording
from gin_eval.report.featured import featured_games, pairs_won_twice, upsets
from gin_eval.report.warnings import anchor_warnings, record_warnings, repeat_warnings
from gin_eval.results.explanations import judging, reason_metrics
from gin_eval.results.gate import GateResult
from gin_eval.results.models import (
    Design,
    LandmarkValues,
    Leaderboard,
    MetricDefinition,
    Neighbours,
    Results,
    TraitDefinition,
)
from gin_eval.results.overall import Overall
from gin_eval.results.positions import Answer, PositionsResult
from gin_eval.results.records import GameRecord, fake_players, games_digest, in_stable_order
from gin_eval.results.run_summary import RunSummary
from gin_eval.results.work import Work, date_range
from gin_eval.stats.claims import lead_in_games
from gin_eval.stats.matchups import chi_square, games_by_matchup
from gin_eval.stats.overall import lead_overall, overall_score
from gin_eval.stats.positions import lead_in_positions, summarise_positions
from gin_eval.stats.ratings import elo_history, stability
from gin_eval.stats.rows import ranked_rows
from gin_eval.stats.standings import Standings

_TOO_FEW_MATCHUPS = "fewer than two matchups have a decisive game"


def summarise(
    records: Iterable[GameRecord],
    run: RunSummary,
    designs: Sequence[Design] = (),
    answers: Sequence[Answer] = (),
    gates: Sequence[GateResult] = (),
) -> Results:
    """One leaderboard per game and conditions. Neither order nor repeats of records matter."""
    counted = in_stable_order(records)
    fakes = fake_players(counted)
    comparable = defaultdict(list)
    for record in counted:
        comparable[record.game, record.conditions.order].append(record)
    leaderboards = []
    for (game, _), games in sorted(comparable.items()):
        its_designs = [d for d in designs if (d.game, d.conditions) == (game, games[0].conditions)]
        leaderboards.append(_leaderboard(games, fakes, its_designs, gates, run))
    # A report that is rebuilt brings the run's warnings with it.
    warnings = [*run.warnings, *record_warnings(Work(records=counted, answers=list(answers)))]
    positions = [_with_headline(each, run) for each in summarise_positions(answers, gates)]
    return Results(
        run=run.model_copy(update={"warnings": list(dict.fromkeys(warnings))}),
        digest=games_digest({record.id: record.replies for record in counted if record.replies}),
        leaderboards=leaderboards,
        gates=list(gates),
        positions=positions,
        overall=_overall(overall_score(positions, answers, gates), run),
    )


def _overall(overall: Overall | None, run: RunSummary) -> Overall | None:
    if overall is None:
        return None
    lead, labels = lead_overall(overall), {row.name: wording.name(row) for row in overall.rows}
    headline = sentences.overall_headline(lead, labels, overall, is_partial=run.partial)
    return overall.model_copy(update={"leader": lead.leader, "headline": headline})


def _with_headline(result: PositionsResult, run: RunSummary) -> PositionsResult:
    lead, labels = lead_in_positions(result), {row.name: wording.name(row) for row in result.rows}
    headline = sentences.positions_headline(lead, labels, result, is_partial=run.partial)
    return result.model_copy(update={"leader": lead.leader, "headline": headline})


def _leaderboard(
    records: Sequence[GameRecord],
    fakes: Set[str],
    designs: Sequence[Design],
    gates: Sequence[GateResult],
    run: RunSummary,
) -> Leaderboard:
    name, conditions = records[0].game, records[0].conditions
    game = conditions.set_up(name)
    judge = judging(records)
    metrics, traits = [*game.metrics(), *reason_metrics(records, judge)], game.traits()
    first_recorded, last_recorded = date_range(Work(records=list(records)).observations())
    played = games_by_matchup(records)
    counted, repeats = [], []
    for matchup in played:
        for pair in matchup.pairs:
            counted += pair
        for pair in matchup.repeats:
            repeats += pair
    # Elo's rating depends on the order, which must not depend on which game finished first.
    counted = in_stable_order(counted)
    standings = Standings(played, fakes, designs, game.reference_bot, gates)
    table, ratings = standings.table, standings.ratings
    labels = {player: labelled(player, player in fakes) for player in ratings}
    matchups = []
    for each in standings.matchups:
        finding = standings.finding(each.players)
        sentence = sentences.order_in_games(finding, labels, standings.resolution)
        matchups.append(each.model_copy(update={"sentence": sentence}))
    across_matchups = chi_square(matchups)
    history = elo_history(counted)
    elo = {player: steps[-1] for player, steps in history.ratings.items()}
    feats = [*upsets(counted, ratings)]
    if game.seats_differ:
        feats += pairs_won_twice(played, ratings)
    rows = standings.placed(ranked_rows(counted, repeats, metrics, traits, fakes, elo, ratings))
    neighbours = []
    for upper, lower in pairwise(rows):
        if upper.group == lower.group:
            finding = standings.finding((upper.name, lower.name))
            neighbours.append(
                Neighbours(
                    players=(upper.name, lower.name),
                    status=finding.status,
                    better=finding.claim()["better"],
                    sentence=sentences.order_in_games(finding, labels, standings.resolution),
                )
            )
    lead = lead_in_games(rows)
    return Leaderboard(
        game=name,
        title=game.title,
        conditions=conditions,
        first_recorded=first_recorded,
        last_recorded=last_recorded,
        games=len(counted),
        seeds=len(table.seeds),
        repeated_games=len(repeats),
        warnings=[*repeat_warnings(played, fakes), *anchor_warnings(standings)],
        metrics=[MetricDefinition(**asdict(metric)) for metric in metrics],
        traits=[TraitDefinition(**trait._asdict()) for trait in traits],
        landmarks=[LandmarkValues(**landmark._asdict()) for landmark in game.landmarks()],
        anchor=standings.anchor,
        schedule="adaptive" if standings.resolution else "all",
        resolution=standings.resolution,
        may_adapt=bool(designs) and all(design.may_adapt for design in designs),
        leader=lead.leader,
        headline=sentences.games_headline(lead, labels, is_partial=run.partial),
        rows=rows,
        neighbours=neighbours,
        judge=judge,
        matchups=matchups,
        chi_square=across_matchups,
        chi_square_reason=None if across_matchups else _TOO_FEW_MATCHUPS,
        stability=stability(played, table, ratings),
        elo_history=history,
        featured=featured_games(counted, feats, fakes),
    )
