"""A gate's verdict as text, as Markdown, and as a chart of its evidence."""

import re
from collections.abc import Sequence
from pathlib import Path

from gin_eval.common.files import write_atomically
from gin_eval.report import wording
from gin_eval.report.charts import Chart, Line, Point, Reference
from gin_eval.results.gate import GateResult


def title(gate: GateResult) -> str:
    baseline = f"its run {gate.baseline}" if gate.settings.baseline_run else gate.baseline
    return wording.labelled(f"{gate.candidate} against {baseline}", gate.fake)


def notes(gate: GateResult) -> list[str]:
    first, last = gate.first_recorded, gate.last_recorded
    dates = [f"Recorded {first}{'' if first == last else f' to {last}'}."] if first else []
    return [*dates, *(f"Warning: {warning}" for warning in gate.warnings)]


def gate_text(gate: GateResult) -> str:
    lines = [f"Gate {gate.verdict.upper()}: {title(gate)}", gate.summary, *notes(gate)]
    return wording.printable("\n".join(lines))


def write_summary(reports: Path, gates: Sequence[GateResult]) -> None:
    """summary.md, for a CI job's summary. It is always written, so it is never stale."""
    blocks = [] if gates else ["No gate was run."]
    for gate in gates:
        blocks.append(f"## Gate {gate.verdict.upper()}: {_as_text(title(gate))}")
        blocks += map(_as_text, [gate.summary, *notes(gate)])
    write_atomically(reports / "summary.md", ("\n\n".join(blocks) + "\n").encode())


def _as_text(text: str) -> str:
    line = wording.visible(" ".join(text.split()))
    return re.sub(r"[\\`*_\[\]<>&#|~$@]|^[-+]|:(?=//)", lambda mark: f"&#{ord(mark[0])};", line)


def evidence_chart(gate: GateResult) -> Chart:
    points = [Point(seed, ratio) for seed, ratio in enumerate([0.0, *gate.log_likelihood_ratios])]
    return Chart(
        "Evidence for passing (log-likelihood ratio)",
        [Line("Evidence", points)],
        x_title="Seeds",
        references=[Reference("fail", gate.bounds[0]), Reference("pass", gate.bounds[1])],
    )
