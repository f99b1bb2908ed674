"""From game records and answers to the content of results.json."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import asdict

from gin_eval.results.explanations import judging, reason_metrics
from gin_eval.results.models import (
    Design,
    LandmarkValues,
    Leaderboard,
    MetricDefinition,
    Results,
    TraitDefinition,
)
from gin_eval.results.positions import Answer
from gin_eval.results.records import (
    Conditions,
    GameRecord,
    fake_players,
    games_digest,
    in_stable_order,
)
from gin_eval.results.run_summary import RunSummary
from gin_eval.stats.featured import featured_games, pairs_won_twice, upsets
from gin_eval.stats.matchups import (
    TOO_FEW_MATCHUPS,
    chi_square,
    games_by_matchup,
    repeat_warnings,
)
from gin_eval.stats.positions import summarise_positions
from gin_eval.stats.ratings import elo_history, stability
from gin_eval.stats.rows import ranked_rows
from gin_eval.stats.standings import Standings
from gin_eval.stats.warnings import record_warnings

__all__ = ["Results", "summarise"]


def summarise(
    records: Iterable[GameRecord],
    run: RunSummary,
    designs: Sequence[Design] = (),
    answers: Sequence[Answer] = (),
) -> Results:
    """One leaderboard per game and conditions. Neither order nor repeats of records matter."""
    counted = in_stable_order(records)
    fakes = fake_players(counted)
    comparable = defaultdict(list)
    for record in counted:
        changed = record.conditions.model_dump(mode="json", exclude_defaults=True)
        # The count puts a game's standard conditions before its variants.
        comparable[record.game, len(changed), json.dumps(changed, sort_keys=True)].append(record)
    leaderboards = []
    for (game, _, conditions), games in sorted(comparable.items()):
        its_conditions = Conditions.model_validate_json(conditions)
        its_designs = [d for d in designs if (d.game, d.conditions) == (game, games[0].conditions)]
        leaderboards.append(_leaderboard(game, its_conditions, games, fakes, its_designs))
    # A report that is rebuilt brings the run's warnings with it.
    new = [warning for warning in record_warnings(counted, answers) if warning not in run.warnings]
    return Results(
        run=run.model_copy(update={"warnings": [*run.warnings, *new]}),
        digest=games_digest({record.id: record.replies for record in counted if record.replies}),
        leaderboards=leaderboards,
        positions=summarise_positions(answers),
    )


def _leaderboard(
    name: str,
    conditions: Conditions,
    records: Sequence[GameRecord],
    fakes: Set[str],
    designs: Sequence[Design],
) -> Leaderboard:
    game = conditions.set_up(name)
    judge = judging(records)
    metrics, traits = [*game.metrics(), *reason_metrics(records, judge)], game.traits()
    dates = _recording_dates(records)
    played = games_by_matchup(records)
    counted, repeats = [], []
    for matchup in played:
        for pair in matchup.pairs:
            counted += pair
        for pair in matchup.repeats:
            repeats += pair
    # Elo's rating depends on the order, which must not depend on which game finished first.
    counted = in_stable_order(counted)
    standings = Standings(played, fakes, designs, game.reference_bot)
    table, matchups, ratings = standings.table, standings.matchups, standings.ratings
    across_matchups = chi_square(matchups)
    history = elo_history(counted)
    elo = {player: steps[-1] for player, steps in history.ratings.items()}
    feats = [*upsets(counted, ratings)]
    if game.seats_differ:
        feats += pairs_won_twice(played, ratings)
    rows = standings.placed(ranked_rows(counted, repeats, metrics, traits, fakes, elo, ratings))
    return Leaderboard(
        game=name,
        title=game.title,
        conditions=conditions,
        first_recorded=min(dates, default=None),
        last_recorded=max(dates, default=None),
        games=len(counted),
        seeds=len(table.seeds),
        repeated_games=len(repeats),
        warnings=[*repeat_warnings(played, fakes), *standings.warnings()],
        metrics=[MetricDefinition(**asdict(metric)) for metric in metrics],
        traits=[TraitDefinition(**trait._asdict()) for trait in traits],
        landmarks=[LandmarkValues(**landmark._asdict()) for landmark in game.landmarks()],
        anchor=standings.anchor,
        schedule="adaptive" if standings.resolution else "all",
        resolution=standings.resolution,
        rows=rows,
        neighbours=standings.neighbours(rows),
        judge=judge,
        matchups=matchups,
        chi_square=across_matchups,
        chi_square_reason=None if across_matchups else TOO_FEW_MATCHUPS,
        stability=stability(played, table, ratings),
        elo_history=history,
        featured=featured_games(counted, feats, fakes),
    )


def _recording_dates(records: Sequence[GameRecord]) -> set[str]:
    dates = set()
    for record in records:
        for time in (record.played_at, record.finished_at):
            if time:
                dates.add(time.partition("T")[0])
    return dates
