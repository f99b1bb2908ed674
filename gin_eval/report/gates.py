"""A gate's verdict as text, for the terminal, the page and summary.md."""

from gin_eval.report import wording
from gin_eval.report.links import position_link
from gin_eval.results.gate import GateResult, WorseAnswer

WORST_IN_TERMINAL = 3


def title(gate: GateResult) -> str:
    baseline = f"its run {gate.baseline}" if gate.settings.baseline_run else gate.baseline
    return wording.labelled(f"{gate.candidate} against {baseline}", gate.fake)


def dates(gate: GateResult) -> list[str]:
    first, last = gate.first_recorded, gate.last_recorded
    return [f"Recorded {first}{'' if first == last else f' to {last}'}."] if first else []


def notes(gate: GateResult) -> list[str]:
    return [*dates(gate), *(f"Warning: {warning}" for warning in gate.warnings)]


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


def verdict_line(gate: GateResult) -> str:
    return f"Gate {gate.verdict.upper()}: {title(gate)}"


def worst_lines(gate: GateResult) -> list[str]:
    if gate.verdict == "pass" or not gate.worst_answers:
        return []
    lines = ["Its worst answers against the baseline, with their links in the reports:"]
    for answer in gate.worst_answers[:WORST_IN_TERMINAL]:
        lines += [f"  {in_words(answer)}", f"    {link(gate, answer)}"]
    return lines


def gate_text(gate: GateResult) -> str:
    lines = [verdict_line(gate), gate.summary, *notes(gate), *worst_lines(gate)]
    return wording.printable("\n".join(lines))
