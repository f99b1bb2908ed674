"""Gathers the tests' results in the controller, and describes the run that they came from."""

import os
import platform
import shlex
import time
from datetime import UTC, datetime
from importlib.metadata import version

import pytest

from gin_eval.common.phrases import counted
from gin_eval.common.secrets import environment_secrets, hide
from gin_eval.results.gate import GateResult
from gin_eval.results.records import GameRecord
from gin_eval.results.run_summary import LeftOut, RunSummary
from gin_eval.runner.board import Board
from gin_eval.stats.results import Results, summarise
from gin_eval.stats.sweeps import summarise_sweep
from pytest_gin_eval.catalogue import Catalogue, Entry
from pytest_gin_eval.options import DEFAULT_RUN
from pytest_gin_eval.worker import RESULT_ATTRIBUTE, Result

_LIBRARIES = ("gin-eval", "pytest", "pytest-xdist", "litellm", "vcrpy", "scipy")


class RunTally:
    def __init__(self, config: pytest.Config, catalogue: Catalogue) -> None:
        self._config = config
        self._catalogue = catalogue
        command = shlex.join(["pytest", *map(str, config.invocation_params.args)])
        self._command = hide(command, environment_secrets())
        self._started = time.time()
        self._counted: set[str] = set()
        self._left_out: dict[str, str] = {}
        self._unjudged: dict[str, str] = {}
        self._gates: dict[str, GateResult] = {}
        self.selected: list[Entry] = []
        self.records: list[GameRecord] = []
        self.warnings: list[str] = []

    def add(self, report: pytest.TestReport) -> None:
        # Taken off the report, which pytest keeps until the end.
        if result := vars(report).pop(RESULT_ATTRIBUTE, None):
            self._add_result(report.nodeid, Result.model_validate_json(result))
        elif report.failed and report.nodeid in self._catalogue.entries:
            self._left_out[report.nodeid] = str(report.longrepr)

    def _add_result(self, nodeid: str, result: Result) -> None:
        self.records += result.records
        if result.unjudged:
            self._unjudged[nodeid] = result.unjudged
        if result.gate:
            self._gates[nodeid] = result.gate
        if result.gate and result.gate.verdict == "error":
            self._left_out[nodeid] = "The gate gave no verdict."
        else:
            self._counted.add(nodeid)

    def results(self, board: Board | None) -> Results:
        files = self._catalogue.study.files.values()
        charts = [chart for file in files for chart in file.sweep.charts()]
        sweeps = [summarise_sweep(setting, cells, self.records) for setting, cells in charts]
        gates = [self._gates[nodeid] for nodeid in sorted(self._gates)]
        designed = {"gates": gates, "sweeps": list(filter(None, sweeps))}
        return summarise(self.records, self._summary(board)).model_copy(update=designed)

    def _summary(self, board: Board | None) -> RunSummary:
        with_models = len({record.id for record in self.records if record.played_at})
        bought = board.games_bought if board else 0
        return RunSummary(
            name=self._catalogue.options.run,
            started_at=datetime.fromtimestamp(self._started, UTC).isoformat(timespec="seconds"),
            seconds=round(time.time() - self._started, 1),
            host=platform.node(),
            versions={"python": platform.python_version(), **{n: version(n) for n in _LIBRARIES}},
            command=self._command,
            whole_command=self._whole_command(),
            replay_command=f"{self._whole_command()} --gin-offline",
            new_spending_usd=board.spent if board else 0.0,
            games_replayed=max(with_models - bought, 0),
            games_live=bought,
            cases_in_study=self._cases_in_study(),
            cases_counted=len(self._counted),
            left_out=[LeftOut(case=c, reason=r) for c, r in sorted(self._left_out.items())],
            warnings=[
                *self.warnings,
                *(board.warnings if board else []),
                *_presumed_warning(board),
                *self._peoples_warnings(),
                *self._judge_warning(),
                *_capture_warning(board),
                *self._what_is_left(board),
            ],
        )

    def _what_is_left(self, board: Board | None) -> list[str]:
        unfinished = [entry for entry in self.selected if entry.nodeid not in self._counted]
        if not board or not (orders := self._catalogue.orders_to_record(unfinished)):
            return []
        left = self._catalogue.estimate(orders).summary()
        return [f"The run stopped early. {left} To go on, run it again: {self._command}"]

    def _judge_warning(self) -> list[str]:
        if not self._unjudged:
            return []
        cases, why = counted(len(self._unjudged), "case"), self._unjudged[min(self._unjudged)]
        return [f"The reasons in {cases} are not all judged, though the games count. {why}"]

    def _cases_in_study(self) -> int:
        """An opt-in file that nobody has begun is no gap in the study, nor is a person's game."""
        store, count = self._catalogue.store, 0
        for entries in self._catalogue.by_file.values():
            listed = [entry for entry in entries if not entry.has_person]
            count += 0 if all(entry.is_skipped(store) for entry in listed) else len(listed)
            count += sum(entry.has_person and not entry.is_skipped(store) for entry in entries)
        return count

    def _peoples_warnings(self) -> list[str]:
        """Leaving a lost game unfinished must not flatter anybody unnoticed."""
        store = self._catalogue.store
        plans = [entry.cases[0].plans[0] for entry in self.selected if entry.has_person]
        unfinished = {
            f"{plan.players[0].name} against {plan.players[1].name} on seed {plan.seed} is "
            "unfinished, and not counted. `gin-eval play` resumes it."
            for plan in plans
            if plan.needs_recording(store) and store.journal(plan.stem).exists()
        }
        return [*self._catalogue.study.warnings, *sorted(unfinished)]

    def _whole_command(self) -> str:
        config, options = self._config, self._catalogue.options
        words = [
            "pytest",
            *(os.path.relpath(p, config.invocation_params.dir) for p in options.named),
        ]
        if workers := config.getoption("numprocesses", None):
            words += ["-n", str(workers)]
        if options.run != DEFAULT_RUN:
            words.append(f"--gin-run={options.run}")
        for name in ("cassettes", "reports"):
            if folder := config.getoption(f"gin_{name}"):
                words.append(f"--gin-{name}={folder}")
        if options.grade or options.grade_models:
            words.append("--gin-grade" if options.grade else "--gin-grade-models")
        return shlex.join(words)


def _presumed_warning(board: Board | None) -> list[str]:
    presumed = sum(pot.presumed for pot in board.pots.values()) if board else 0.0
    if round(presumed, 2) == 0:
        return []
    return [
        "Some calls gave no usage, and the provider may still bill them. They took about "
        f"${presumed:,.2f} from the budget, which is not in the spending shown."
    ]


def _capture_warning(board: Board | None) -> list[str]:
    if not board or not board.uncaptured:
        return []
    return [
        f"vcrpy did not see the HTTP traffic of {board.uncaptured} replies. They are recorded "
        "and replay in gin-eval, but not in stock vcrpy."
    ]
