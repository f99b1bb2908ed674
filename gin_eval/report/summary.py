"""A run in brief: the short tables that the terminal shows too, and summary.md."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gin_eval.common.files import write_atomically
from gin_eval.common.naming import printable, visible
from gin_eval.common.phrases import counted, dollars, percent, spending
from gin_eval.report import claims, gates, links, wording
from gin_eval.results.gate import GateResult
from gin_eval.results.models import Leaderboard, Results, Row
from gin_eval.results.positions import PositionsResult, PositionsRow
from gin_eval.results.run_summary import RunSummary

ROWS_SHOWN = 12
WORST_SHOWN = 5

Numbers = Mapping[str, str | int | float]
"""A gate's properties for JUnit. Those of each side begin with `candidate_` or `baseline_`."""


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]


class ShortTable(NamedTuple):
    names: Column
    """Its heading is the table's title."""
    figures: list[Column]
    sentences: list[str]


def short_tables(results: Results) -> list[ShortTable]:
    tables = []
    for board in results.leaderboards:
        rows = _rows_shown(board)
        sentences = [claims.headline(board, results.run, name_missing=False)]
        if rest := len(board.rows) - len(rows):
            sentences.append(f"The report has {counted(rest, 'more bot')}.")
        names = Column(visible(claims.board_title(board)), list(map(claims.name, rows)))
        tables.append(ShortTable(names, board_columns(board, rows), sentences))
    for result in results.positions:
        table = positions_table(result, results)
        if {row.name for row in result.rows} in gated(results.gates, result.game, "positions"):
            table = table._replace(sentences=table.sentences[1:])  # The gate's verdict speaks.
        tables.append(table)
    return tables


def gated(verdicts: Sequence[GateResult], game: str, evidence: str) -> list[set[str]]:
    """The players that each gate compares. They get no second verdict or interval."""
    found = []
    for gate in verdicts:
        if (gate.game, gate.evidence) == (game, evidence) and gate.settings.baseline:
            found.append({gate.candidate, gate.baseline})
    return found


def _rows_shown(board: Leaderboard) -> list[Row]:
    """Only bots make way, the lowest first, and never the anchor."""
    spare = [row.name for row in board.rows if row.is_bot and row.name != board.anchor]
    room = max(ROWS_SHOWN - (len(board.rows) - len(spare)), 1)
    return [row for row in board.rows if row.name not in spare[room:]]


def board_columns(board: Leaderboard, rows: Sequence[Row]) -> list[Column]:
    ratings, intervals = [], []
    for row in rows:
        ratings.append("n/a" if row.anchored_rating is None else f"{row.anchored_rating:.0f}")
        if row.name == board.anchor:
            intervals.append("anchor")
        elif row.anchored_interval:
            intervals.append("{:.0f} to {:.0f}".format(*row.anchored_interval))
        else:
            intervals.append("n/a")
    columns = [
        Column("Rank", [claims.rank(board, row) for row in rows]),
        Column("Rating", ratings),
        Column("95% interval", intervals),
        Column("W-L-D", [f"{row.wins}-{row.losses}-{row.draws}" for row in rows]),
    ]
    if len({row.group for row in board.rows}) > 1:
        columns.insert(0, Column("Group", [str(row.group) for row in rows]))
    if any(row.calls for row in rows):
        columns.append(Column("Failed", list(map(_failed, rows))))
        columns.append(Column("Cost", [dollars(row.cost_usd) for row in rows]))
    return columns


def positions_table(result: PositionsResult, results: Results) -> ShortTable:
    rows, intervals = result.rows, []
    for row in rows:
        intervals.append(" to ".join(map(wording.points, row.loss_interval or [None])))
    columns = [
        Column("Points lost", [wording.points(row.loss) for row in rows]),
        Column("95% interval", intervals),
        Column("Answers", [f"{row.answered:,}" for row in rows]),
    ]
    sentences = [claims.positions_headline(result, results.run, name_missing=False)]
    if any(row.calls for row in rows):
        columns.append(Column("Failed", list(map(_failed, rows))))
        columns.append(Column("Cost", [dollars(row.cost_usd) for row in rows]))
        if len(rows) > 1:  # A lone player's headline has this already.
            sentences.append(for_scale(result))
    title = claims.board_title(result, results.prompt_names)
    names = Column(visible(title), list(map(claims.name, rows)))
    return ShortTable(names, columns, sentences)


def for_scale(result: PositionsResult) -> str:
    bots = [f", and the {bot.name} {wording.points(bot.loss)}" for bot in result.references]
    return f"Random moves lose {wording.points(result.chance_loss)} a decision{''.join(bots)}."


def _failed(row: Row | PositionsRow) -> str:
    """The share of its replies that could not be used."""
    return percent(sum(row.failures.values()) / row.calls) if row.calls else "n/a"


def partial(run: RunSummary) -> str:
    sentences = [wording.partial(run), claims.missing(run)]
    if run.unplayed_matchups:
        sentences.append(f"Still unplayed: {counted(run.unplayed_matchups, 'matchup')}.")
    return " ".join(filter(None, sentences))


def spent(results: Results) -> str:
    run = results.run
    games = sum(board.games + board.repeated_games for board in results.leaderboards)
    by_bots = 0
    for result in results.positions:
        by_bots += sum(row.answered for row in result.rows if row.type == "bot")
    work = [
        (run.games_live, "game", "played live"),
        (run.games_replayed, "game", "replayed"),
        (games - run.games_live - run.games_replayed, "game", "between bots"),
        (run.positions_live, "answer", "asked live"),
        (run.positions_replayed, "answer", "replayed"),
        (by_bots, "answer", "by bots"),
    ]
    done = ", ".join(f"{counted(count, noun)} {how}" for count, noun, how in work if count > 0)
    amount = spending(run.new_spending_usd, run.unconfirmed_spending_usd)
    return f"This run spent {amount}{': ' if done else ''}{done}."


def has_fakes(results: Results) -> bool:
    boards: list[Leaderboard | PositionsResult] = [*results.leaderboards, *results.positions]
    return any(row.fake for board in boards for row in board.rows)


def warnings(results: Results) -> list[str]:
    found = list(results.run.warnings)
    for board in results.leaderboards:
        found += board.warnings
    for gate in results.gates:
        found += gate.warnings
    return list(dict.fromkeys(found))


def write_summary(reports: Path, results: Results, numbers: Sequence[Numbers]) -> None:
    """summary.md, for a pull request's comment. `numbers` has an entry for each gate."""
    run = results.run
    blocks: list[str] = []
    for gate, its_numbers in zip(results.gates, numbers, strict=True):
        blocks += _gate_blocks(gate, its_numbers, results)
    if not results.gates:
        blocks.append("## Results")
        for table in short_tables(results):
            blocks.append(_table(table.names, *table.figures))
            blocks.append(_as_text(" ".join(table.sentences)))
        blocks.append("No gate was run.")
    if run.partial:
        blocks.append(_as_text(partial(run)))
    blocks += [_as_text(f"Warning: {warning}") for warning in warnings(results)]
    if has_fakes(results):
        blocks.append(_as_text(wording.FAKE_NOTE))
    blocks += map(_as_text, [*run.revisions, spent(results)])
    if run.continue_command:
        blocks += ["To go on, run:", _fenced([run.continue_command], "sh")]
    write_atomically(reports / "summary.md", ("\n\n".join(blocks) + "\n").encode())


def _gate_blocks(gate: GateResult, numbers: Numbers, results: Results) -> Iterator[str]:
    yield f"## Gate {gate.verdict.upper()}: {_as_text(gates.title(gate))}"
    yield _as_text(" ".join([gate.summary, *gates.dates(gate)]))
    if gate.pairs_used or gate.positions_used:
        score = "Points lost a decision" if gate.evidence == "positions" else "Share won"
        rows = {score: "score", "Failed replies": "failed_replies", "Cost": "cost_usd"}
        yield _side_by_side(gate, "", rows | {"Mean latency": "latency_ms"}, numbers)
    if skills := _skills(gate, numbers, results):
        yield "<details><summary>Skills</summary>"
        yield _side_by_side(gate, "Skill", skills, numbers)
        yield "These shares have no test here, so a small gap may be chance."
        yield "</details>"
    if worst := _worst_moves(gate, results):
        yield "The candidate's worst moves, each with its address in the folder of reports:"
        yield "\n".join(f"- {_as_text(words)} `{link}`" for words, link in worst)
    elif gate.pairs_used:
        yield "No move is graded as a loss. Moves in games are graded only with `--gin-grade`."
    if gate.prompt_diff:
        yield "The change in its prompt:"
        # Markdown colours a line by its first character, so the sign goes before the part.
        yield _fenced([re.sub(r"^(\w+) ([-+])", r"\2 \1:", x) for x in gate.prompt_diff], "diff")


def _skills(gate: GateResult, numbers: Numbers, results: Results) -> dict[str, str]:
    """By label, the key among the numbers."""
    labels: dict[str, str] = {}
    if gate.evidence == "positions":
        for result in results.positions:
            if result.game == gate.game:
                labels |= {skill.label: f"skill_{skill.key}" for skill in result.skills}
    else:
        for board in results.leaderboards:
            if board.game == gate.game:
                labels |= {metric.label: f"skill_{metric.key}" for metric in board.metrics}
    return {label: key for label, key in labels.items() if f"candidate_{key}" in numbers}


def _side_by_side(gate: GateResult, heading: str, rows: Mapping[str, str], numbers: Numbers) -> str:
    baseline = f"Its run {gate.baseline}" if gate.settings.baseline_run else gate.baseline
    columns = []
    for side, name in (("candidate", gate.candidate), ("baseline", baseline)):
        cells = [_figure(gate, key, numbers.get(f"{side}_{key}")) for key in rows.values()]
        columns.append(Column(name, cells))
    return _table(Column(heading, list(rows)), *columns)


def _figure(gate: GateResult, key: str, value: str | float | None) -> str:
    if key == "cost_usd":
        return dollars(None if value is None else float(value))
    if value is None:
        return "n/a"
    if key == "latency_ms":
        return wording.duration(float(value))
    if key == "score" and gate.evidence == "positions":
        return f"{float(value):.3f}"
    return percent(float(value))


def _worst_moves(gate: GateResult, results: Results) -> list[tuple[str, str]]:
    """Each in words, with its link."""
    if gate.evidence == "positions":
        return [(gates.in_words(each), gates.link(gate, each)) for each in gate.worst_answers]
    moves = []
    for board in results.leaderboards:
        for row in board.rows:
            if (board.game, row.name) == (gate.game, gate.candidate) and row.grades:
                moves += row.grades.worst
    found = []
    for move in sorted(moves, key=lambda move: -move.loss)[:WORST_SHOWN]:
        words = (
            f'On seed {move.seed}, it chose "{move.played}" and '
            f'lost about {move.loss:,.1f} points. The best move is "{move.better}".'
        )
        found.append((words, links.replay_link(move.id, move.move)))
    return found


def _table(names: Column, *figures: Column) -> str:
    columns = [names, *figures]
    lines = [[_as_text(column.heading) for column in columns], [":--", *["--:"] * len(figures)]]
    for cells in zip(*(column.cells for column in columns), strict=True):
        lines.append(list(map(_as_text, cells)))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _fenced(lines: Sequence[str], language: str) -> str:
    """The fence is longer than any run of backticks inside it."""
    text = printable("\n".join(lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _as_text(text: str) -> str:
    line = visible(" ".join(text.split()))
    marks = r"[\\`*_\[\]<>&#|~$@]|^[-+]|:(?=//)|(?<=www)\."
    return re.sub(marks, lambda mark: f"&#{ord(mark[0])};", line)
