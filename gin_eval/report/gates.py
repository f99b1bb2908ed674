"""A gate's verdict as text, for the terminal, the page, summary.md and JUnit."""

import textwrap

from gin_eval.common.naming import printable, visible
from gin_eval.report.links import positions_link
from gin_eval.results.gate import GateResult, WorseAnswer
from gin_eval.results.models import Results

WORST_IN_TERMINAL = 3
WORST_IN_BRIEF = 5
_NARROWEST_TEXT = 30


def headline(gate: GateResult, results: Results | None = None) -> str:
    """With `results`, it also says if no model was asked, since one may have changed unseen."""
    text = visible(gate.headline) + (" (fake)" if gate.fake else "")
    if results and any(results.gates[place] == gate for place in results.run.replayed_gates):
        dates = " to ".join(dict.fromkeys([gate.first_recorded or "", gate.last_recorded or ""]))
        text += f" No model was asked: the recordings are from {dates}."
    return text


def verdict_line(gate: GateResult, results: Results | None = None) -> str:
    return f"Gate {gate.verdict.upper()}: {headline(gate, results)}"


def labelled_lines(gate: GateResult, *, with_changes: bool = True) -> list[tuple[str, str]]:
    """A label stands only beside the first of its lines."""
    lines, last = [], None
    for label, text in gate.lines:
        if with_changes or label != "Changed":
            lines.append(("" if label == last else label, printable(text)))
        last = label
    return lines


def aligned_lines(gate: GateResult, width: int = 10_000) -> list[str]:
    indent = 4 + max((len(label) for label, _ in gate.lines), default=0)
    room = max(width - indent, _NARROWEST_TEXT)
    lines = []
    for label, text in labelled_lines(gate):
        for paragraph in text.split("\n"):
            # A path or a command stays whole, so that it can be copied.
            for piece in textwrap.wrap(
                paragraph, room, break_long_words=False, break_on_hyphens=False
            ):
                lines.append(f"  {label}".ljust(indent) + piece)
                label = ""
    return lines


def link(gate: GateResult, answer: WorseAnswer) -> str:
    """From there the viewer steps through the others in which the candidate did worse."""
    among = {"player": gate.candidate, "worse_than": gate.settings.baseline_player}
    return positions_link(gate.game, position=answer.position, **among)


def in_words(answer: WorseAnswer) -> str:
    own = f'chose "{answer.played}"' if answer.played else "gave up"
    other = f'chose "{answer.baseline_played}"' if answer.baseline_played else "gave up"
    return (
        f"The candidate {own} and lost {answer.loss:,.2f} points; the baseline {other} and lost "
        f'{answer.baseline_loss:,.2f}. The best move is "{answer.better}".'
    )


def worst_lines(gate: GateResult) -> list[str]:
    if gate.verdict == "pass" or not gate.worst_answers:
        return []
    lines = ["Its worst answers against the baseline, with their links in the reports:"]
    for answer in gate.worst_answers[:WORST_IN_TERMINAL]:
        lines += [f"  {in_words(answer)}", f"    {link(gate, answer)}"]
    return lines


def gate_text(gate: GateResult) -> str:
    warnings = [f"Warning: {warning}" for warning in gate.warnings]
    lines = [verdict_line(gate), *aligned_lines(gate), *warnings, *worst_lines(gate)]
    return printable("\n".join(lines))


def junit_properties(gate: GateResult) -> dict[str, str | int | float]:
    """A figure that is unknown is left out."""
    found: dict[str, str | int | float | None] = {"verdict": gate.verdict}
    if gate.settings.margin_points:
        found |= {
            "positions_used": gate.positions_used,
            "margin_points": gate.settings.margin_points,
        }
    else:
        found |= {"pairs_used": gate.pairs_used, "margin": gate.settings.margin}
    found |= {"score": gate.score, "difference": gate.difference}
    for name, interval in (("score", gate.interval), ("difference", gate.difference_interval)):
        if interval:
            found[f"{name}_low"], found[f"{name}_high"] = interval
    for side, figures in gate.sides.items():
        for key, value in figures.model_dump(exclude={"skills"}).items():
            found[f"{side}_{key}"] = value
        for key, value in figures.skills.items():
            found[f"{side}_skill_{key}"] = value
    found["summary"] = gate_text(gate)
    return {key: value for key, value in found.items() if value is not None}
