"""A leaderboard of games as a Board."""

from collections import Counter
from itertools import chain

from gin_eval.common.phrases import counted, dollars, labelled, percent
from gin_eval.report import figures, links, scales, sentences, wording
from gin_eval.report.board import (
    Board,
    Cell,
    Column,
    Entry,
    Score,
    TextColumn,
    TextTable,
    usage_columns,
)
from gin_eval.results.models import Leaderboard, Results, Row
from gin_eval.stats import claims

MATCHUPS_SHOWN = 15
_SECTIONS = ("matchups", "calls", "grades", "metrics", "games")


def games_board(result: Leaderboard, results: Results) -> Board:
    entries = []
    for row in result.rows:
        may_be_hidden = row.is_bot and row.name != result.anchor
        score = _score(row, result)
        entries.append(Entry(row.name, score, row.rank, row.fake, row.type, may_be_hidden))
    board = Board(
        title=wording.title_with(result.title, result.conditions, results.prompt_names),
        size=f"{counted(result.games, 'game')} on {counted(result.seeds, 'seed')}",
        headline=result.headline,
        leader=result.leader,
        score_heading="Rating",
        smallest_first=False,
        entries=entries,
        scale=scales.of_ratings(result.rows),
        columns=_columns(result),
        notes=_notes(result),
        warnings=result.warnings,
        recorded=wording.recording_dates(result),
        link=links.games_link(result),
        details=[*_matchups(result), _elo(result), *_grades(result), *_styles_and_failures(result)],
        sections=_SECTIONS,
        result=result,
    )
    price = sentences.price_of_the_best(result)
    if price and not results.run.partial:
        board.remarks.append(price)
    for pair in result.neighbours:
        (board.unsettled if pair.status == "open" else board.settled).append(pair.sentence)
    more_would_help = any(matchup.more_pairs for matchup in result.matchups)
    if board.unsettled and more_would_help and not results.run.partial:
        how = " with `schedule: adaptive`, which plays only the games that are needed"
        board.notes.append(f"To settle the rest, add seeds{how if result.may_adapt else ''}.")
    return board


def _score(row: Row, result: Leaderboard) -> Score:
    value, low, high = scales.rating(row)
    interval = f"{low:.0f} to {high:.0f}"
    if row.name == result.anchor:
        interval = "anchor"
    elif high - low > claims.WIDEST_INTERVAL:
        interval = "too few games"
        # A player that wins or loses nearly all has no bound on one side, however long it plays.
        if row.games >= claims.FEW_GAMES and 10 * row.losses <= row.wins:
            interval = f"above {low:.0f}"
        elif row.games >= claims.FEW_GAMES and 10 * row.wins <= row.losses:
            interval = f"below {high:.0f}"
    return Score(wording.elo(value), interval, value, (low, high))


def _columns(result: Leaderboard) -> list[Column]:
    rows = result.rows
    opponents = Counter(chain.from_iterable(matchup.players for matchup in result.matchups))
    records, win_rates = [], []
    for row in rows:
        record = f"{row.wins}-{row.losses}-{row.draws}"
        records.append(Cell(record, row.wins, counted(row.games, "game")))
        # Against one opponent, the matchup or the gate has the interval for these games.
        interval = wording.span(row.wilson, "\N{EN DASH}") if opponents[row.name] > 1 else ""
        win_rates.append(Cell(percent(row.win_rate), row.win_rate, interval))
    columns = [Column("W-L-D", records, in_brief=True), Column("Win rate", win_rates)]
    if len({row.group for row in rows}) > 1:
        groups = [Cell(str(row.group), row.group) for row in rows]
        columns.insert(0, Column("Group", groups, in_brief=True, smallest_first=True))
    failures = [links.games_link(result, player=row.name, show="failures") for row in rows]
    columns += usage_columns(rows, failures)
    if any(row.cost_per_game_usd for row in rows):
        costs = [Cell(dollars(row.cost_per_game_usd), row.cost_per_game_usd) for row in rows]
        columns.append(Column("Cost a game", costs, smallest_first=True))
    points = [Cell(f"{row.points_per_game:,.1f}", row.points_per_game) for row in rows]
    columns.append(Column("Points a game", points))
    for metric in figures.measured(result):
        if not metric.headline:
            continue
        cells, chance = [], ""
        for row in rows:
            found = row.metrics[metric.key]
            key = found.total if metric.chance is None else found.value
            cells.append(Cell(wording.headline_figure(row, metric), key))
        if metric.chance is not None:
            chance = f"chance: {wording.metric_value(metric.chance, metric)}"
        columns.append(Column(wording.visible(metric.label), cells, under=chance))
    return columns


def _notes(result: Leaderboard) -> list[str]:
    notes = []
    for row in result.rows:
        if row.name == result.anchor:
            notes.append(f"Ratings are measured from {wording.name(row)}, the anchor, at 1500.")
    notes.append("A lead of 100 stands for 64% of the games.")
    if len({row.group for row in result.rows}) > 1:
        notes.append(
            "Ratings cannot be compared between groups: one without the anchor averages 1500."
        )
    notes.append(wording.OPPONENTS_NOTE)
    notes.append(
        "A seed fixes a game's luck, and a pair is two players' games on one seed, usually one "
        "from each seat."
    )
    if result.repeated_games:
        notes.append(wording.quiet_repeats(result))
    return notes


def _matchups(result: Leaderboard) -> list[TextTable | str]:
    every = [matchup for matchup in wording.leaders_first(result) if not matchup.in_a_gate]
    if not every:
        return []
    shown = every
    if len(every) > MATCHUPS_SHOWN:
        # Those between bots go first: they cost nothing and were not the question.
        bots = {row.name for row in result.rows if row.is_bot}
        shown = sorted(every, key=lambda each: bots.issuperset(each.players))[:MATCHUPS_SHOWN]
    table = [
        TextColumn("Matchup", [" vs ".join(map(labelled, m.players, m.fake)) for m in shown]),
        TextColumn("W-L-D", [f"{m.wins}-{m.losses}-{m.draws}" for m in shown]),
        TextColumn("Score", [percent(m.score) for m in shown]),
        TextColumn("95%\ninterval", [wording.span(m.interval) for m in shown]),
    ]
    if any(matchup.adjusted_interval for matchup in shown):
        scores, intervals = [], []
        for matchup in shown:
            score, interval = matchup.adjusted_score, matchup.adjusted_interval
            scores.append("n/a" if score is None else percent(wording.held(score)))
            intervals.append(wording.span(interval) if interval else "n/a")
        table += [TextColumn("Luck\nout", scores), TextColumn("95%\ninterval", intervals)]
    table.append(TextColumn("Holm\np", [wording.p_value(m.holm_p_value) for m in shown]))
    found: list[TextTable | str] = [table]
    if len(every) > len(shown):
        found.append(f"The report has {counted(len(every) - len(shown), 'more matchup')}.")
    if len(shown) > 1:
        found.append(wording.chi_square(result))
    return [*found, wording.order_stability(result)]


def _elo(result: Leaderboard) -> str:
    ratings = ", ".join(f"{wording.name(row)} {wording.elo(row.elo)}" for row in result.rows)
    return f"Elo: {ratings}. {wording.ELO_NOTE}"


def _grades(result: Leaderboard) -> list[TextTable]:
    names, decisions, losses, intervals = [], [], [], []
    for row in result.rows:
        if row.grades:
            loss = row.grades.loss
            names.append(wording.name(row))
            decisions.append(f"{loss.opportunities:,.0f}")
            losses.append(wording.points(loss.value))
            intervals.append(" to ".join(map(wording.points, loss.interval or [None])))
    table = [
        TextColumn("Player", names),
        TextColumn("Graded\ndecisions", decisions),
        TextColumn("Points lost\n(estimate)", losses),
        TextColumn("95%\ninterval", intervals),
    ]
    return [table] if names else []


def _styles_and_failures(result: Leaderboard) -> list[str]:
    lines = []
    for row in result.rows:
        if row.style:
            lines.append(f"Style of {wording.name(row)}: {', '.join(row.style)}.")
    for row in result.rows:
        if row.failures or row.given_up:
            classes = ", ".join(f"{kind} {count:,}" for kind, count in wording.failures(row))
            lines.append(
                f"{wording.name(row)}: {sum(row.failures.values()):,} of "
                f"{counted(row.calls, 'call')} failed ({classes or 'none'}); "
                f"{counted(row.given_up, 'decision')} given up."
            )
    return lines
