"""summary.md, for a pull request's comment. Names and replies in it stay text."""

import re
from collections.abc import Callable, Iterator, Sequence

from gin_eval.common.naming import printable, visible
from gin_eval.common.phrases import dollars, percent
from gin_eval.report import gates, links, summary, wording
from gin_eval.report.board import TextColumn, TextTable
from gin_eval.results.gate import GateResult
from gin_eval.results.models import Results

WORST_SHOWN = 5


def summary_markdown(results: Results) -> str:
    run, boards = results.run, summary.boards_of(results)
    blocks: list[str] = []
    for gate in results.gates:
        blocks += _gate_blocks(gate, results)
    blocks.append("<details><summary>Results</summary>" if results.gates else "## Results")
    for board in boards:
        blocks += [_table(board.table(in_brief=True)), _as_text(" ".join(board.sentences()))]
    blocks.append("</details>" if results.gates else "No gate was run.")
    if run.partial:
        blocks.append(_as_text(wording.partial(run)))
    blocks += [_as_text(f"Warning: {warning}") for warning in summary.warnings(results)]
    if summary.has_fakes(boards):
        blocks.append(_as_text(wording.FAKE_NOTE))
    blocks += map(_as_text, [*run.revisions, summary.spent(results)])
    command = wording.next_command(run)
    if command:
        blocks += [f"{wording.how_to_go_on(run)}:", _fenced([command], "sh")]
    return "\n\n".join(blocks) + "\n"


def _gate_blocks(gate: GateResult, results: Results) -> Iterator[str]:
    yield f"## {_as_text(gates.verdict_line(gate, results))}"
    lines = [(label, text) for label, text in gate.lines if text not in gate.prompt_diff]
    if lines:
        yield "\n".join(f"- **{label}:** {_as_text(text)}" for label, text in lines)
    if gate.sides:
        yield from _side_by_side(gate)
    worst = _worst_moves(gate, results)
    if worst:
        yield "The candidate's worst moves, each with its address in the folder of reports:"
        yield "\n".join(f"- {_as_text(words)} `{link}`" for words, link in worst)
    elif gate.pairs_used:
        yield "No move is graded as a loss. Moves in games are graded only with `--gin-grade`."
    if gate.prompt_diff:
        yield "The change in its prompt:"
        # Markdown colours a line by its first character, so the sign goes before the part.
        yield _fenced([re.sub(r"^(\w+) ([-+])", r"\2 \1:", x) for x in gate.prompt_diff], "diff")


def _side_by_side(gate: GateResult) -> Iterator[str]:
    baseline = f"Its run {gate.baseline}" if gate.settings.baseline_run else gate.baseline
    tested = [key for key in gate.skill_labels if key in gate.sides["candidate"].skills]
    usage = [TextColumn("", ["Failed replies", "Cost", "Mean latency"])]
    skills = [TextColumn("Skill", [gate.skill_labels[key] for key in tested])]
    for name, side in zip((gate.candidate, baseline), gate.sides.values(), strict=True):
        failed, latency = (
            _or_na(percent, side.failed_replies),
            _or_na(wording.duration, side.latency_ms),
        )
        usage.append(TextColumn(name, [failed, dollars(side.cost_usd), latency]))
        skills.append(TextColumn(name, [_or_na(percent, side.skills.get(key)) for key in tested]))
    yield _table(usage)
    if tested:
        yield "<details><summary>Skills</summary>"
        yield _table(skills)
        yield "These shares have no test here, so a small gap may be chance."
        yield "</details>"


def _or_na(write: Callable[[float], str], figure: float | None) -> str:
    return "n/a" if figure is None else write(figure)


def _worst_moves(gate: GateResult, results: Results) -> list[tuple[str, str]]:
    """Each in words, with its link."""
    if gate.worst_answers:
        worst = gate.worst_answers[: gates.WORST_IN_BRIEF]
        return [(gates.in_words(each), gates.link(gate, each)) for each in worst]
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


def _table(columns: TextTable) -> str:
    lines = [[_as_text(column.heading) for column in columns], [":--", *["--:"] * len(columns[1:])]]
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
