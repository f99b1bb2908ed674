"""A gate's verdict as text, as Markdown, and as a chart of its evidence."""

import re
from collections.abc import Sequence
from pathlib import Path

from gin_eval.common.files import write_atomically
from gin_eval.report import wording
from gin_eval.report.charts import Chart, Line, Point, Reference
from gin_eval.report.links import position_link
from gin_eval.results.gate import GateResult, WorseAnswer

WORST_IN_TERMINAL = 3


def title(gate: GateResult) -> str:
    baseline = f"its run {gate.baseline}" if gate.settings.baseline_run else gate.baseline
    return wording.labelled(f"{gate.candidate} against {baseline}", gate.fake)


def notes(gate: GateResult) -> list[str]:
    first, last = gate.first_recorded, gate.last_recorded
    dates = [f"Recorded {first}{'' if first == last else f' to {last}'}."] if first else []
    return [*dates, *(f"Warning: {warning}" for warning in gate.warnings)]


def link(gate: GateResult, answer: WorseAnswer) -> str:
    return position_link(gate.game, answer.position, gate.candidate)


def in_words(answer: WorseAnswer) -> str:
    own, other = (
        f'chose "{played}"' if played else "gave up"
        for played in (answer.played, answer.baseline_played)
    )
    return (
        f"The candidate {own} and lost {answer.loss:,.2f} points; the baseline {other} and lost "
        f'{answer.baseline_loss:,.2f}. The best move is "{answer.better}".'
    )


def gate_text(gate: GateResult) -> str:
    lines = [f"Gate {gate.verdict.upper()}: {title(gate)}", gate.summary, *notes(gate)]
    if gate.worst_answers and gate.verdict != "pass":
        lines.append("Its worst answers against the baseline, with their links in the reports:")
        for answer in gate.worst_answers[:WORST_IN_TERMINAL]:
            lines += [f"  {in_words(answer)}", f"    {link(gate, answer)}"]
    return wording.printable("\n".join(lines))


def write_summary(reports: Path, gates: Sequence[GateResult]) -> None:
    """summary.md, for a CI job's summary. It is always written, so it is never stale."""
    blocks = [] if gates else ["No gate was run."]
    for gate in gates:
        blocks.append(f"## Gate {gate.verdict.upper()}: {_as_text(title(gate))}")
        blocks += map(_as_text, [gate.summary, *notes(gate)])
        if gate.worst_answers:
            blocks.append("Its worst answers against the baseline. The links need the reports:")
            blocks.append("\n".join(_as_item(gate, answer) for answer in gate.worst_answers))
    write_atomically(reports / "summary.md", ("\n\n".join(blocks) + "\n").encode())


def _as_item(gate: GateResult, answer: WorseAnswer) -> str:
    place = f"[Position {_as_text(answer.position)}]({link(gate, answer)})"
    return f"- {place}: {_as_text(in_words(answer))}"


def _as_text(text: str) -> str:
    line = wording.visible(" ".join(text.split()))
    return re.sub(r"[\\`*_\[\]<>&#|~$@]|^[-+]|:(?=//)", lambda mark: f"&#{ord(mark[0])};", line)


def _blocks(gate: GateResult) -> str:
    return f"Blocks of positions ({wording.counted(gate.positions_used, 'position')} in all)"


def evidence_chart(gate: GateResult) -> Chart:
    ratios = [0.0, *gate.log_likelihood_ratios]
    points = [Point(step, ratio) for step, ratio in enumerate(ratios)]
    return Chart(
        "Evidence for passing (log-likelihood ratio)",
        [Line("Evidence", points)],
        x_title="Seeds" if gate.evidence == "games" else _blocks(gate),
        references=[Reference("fail", gate.bounds[0]), Reference("pass", gate.bounds[1])],
    )
