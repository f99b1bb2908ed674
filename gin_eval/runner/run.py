"""One run of a suite: it records what is missing, gathers conclusions, and writes the results."""

import os
import platform
import re
import shlex
import time
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TextIO

from gin_eval.cassettes.store import DEFAULT_RUN
from gin_eval.common.errors import GinEvalError
from gin_eval.common.naming import printable
from gin_eval.common.secrets import environment_secrets, hide
from gin_eval.evalfile.discovery import relative_path
from gin_eval.jobs.job import PlayerJob, Replayer
from gin_eval.jobs.notes import Notes
from gin_eval.report.history.page import revision_lines
from gin_eval.report.output import write_results
from gin_eval.report.summarise import summarise
from gin_eval.report.sweeps import summarise_sweep
from gin_eval.results.gate import GateResult
from gin_eval.results.models import Results
from gin_eval.results.positions import in_set_order
from gin_eval.results.records import GameRecord, in_stable_order
from gin_eval.results.run_summary import LeftOut, RunSummary
from gin_eval.results.work import Observation, Work
from gin_eval.runner.budget import Budget, budget_for
from gin_eval.runner.progress import Progress
from gin_eval.runner.recorder import OpenSchedule, Recorder, open_schedule
from gin_eval.runner.suite import EvalTest, RunOptions, Suite
from gin_eval.schedules.schedule import Conclusion, Schedule

if TYPE_CHECKING:
    from gin_eval.runner.forecast import Forecast

_LIBRARIES = ("gin-eval", "pytest", "pytest-xdist", "litellm", "vcrpy", "scipy")

OnReady = Callable[[EvalTest, dict[str, GinEvalError]], None]
"""Told that a test can conclude, and by job id why any of its jobs could not be recorded."""


class Commands(NamedTuple):
    """For the report."""

    run: str
    """What was run."""
    whole: str
    """What gives the whole study."""
    selected: str | None = None
    """What gives the cases that were selected, if that differs."""


class Run:
    def __init__(self, suite: Suite, tests: Sequence[EvalTest], commands: Commands) -> None:
        """`tests` are those of the suite that were selected."""
        self._suite = suite
        self._options = suite.options
        self._tests = tests
        self._commands = commands
        self._started = time.time()
        self._replayer = Replayer(suite.store)
        self._budgets: dict[str, Budget] = {}
        self._recorder: Recorder | None = None
        self._progress: Progress | None = None
        self._output: TextIO | None = None
        self._live: dict[Schedule, EvalTest] = {}
        self._conclusions: dict[str, Conclusion] = {}
        self._warned: list[str] = []

    @cached_property
    def _notes(self) -> Notes:
        return Notes(self._suite.store, self._options.own_reports)

    @property
    def files_not_asked_for(self) -> list[str]:
        return list(dict.fromkeys(test.file.label for test in self._tests if test.is_not_asked_for))

    @property
    def warnings_shown(self) -> set[str]:
        """Before the first call, or while the run went on."""
        live = self._progress.told if self._progress else ()
        return {*self._warned, *(line.removeprefix("Warning: ") for line in live)}

    @property
    def spending_line(self) -> str:
        """For a run that ends without its summary."""
        return f"This run spent {self._recorder.spending if self._recorder else '$0'}."

    def estimate(self) -> list[str]:
        lines = self._forecast(self._open(self._tests)).lines()
        for gate in self._suite.study.gates():
            if gate.flaw or gate.skip_reason:
                lines.append(f"{gate.name} will ask nothing. {gate.flaw or gate.skip_reason}")
        for label in self.files_not_asked_for:
            lines.append(f"{label} is opt-in and not counted. Name it to see its estimate.")
        return lines

    def prepare(self, say: Callable[[str], None]) -> list[EvalTest]:
        """The tests that must wait for recordings. Raises GinEvalError if none can be made."""
        self._suite.store.check_run_name()
        opened = [] if self._options.offline else self._open(self._tests)
        if not opened:
            return []
        self._recorder = Recorder(opened, self._replayer, self._options.concurrency)
        self._warned = [*self._recorder.state.warnings, *self._forecast(opened).warnings()]
        for warning in self._warned:
            say(printable(f"Warning: {warning}"))
        tests = {test.schedule: test for test in self._tests}
        self._live = {each.schedule: tests[each.schedule] for each in opened}
        return list(self._live.values())

    def start(self, on_ready: OnReady, output: TextIO) -> None:
        """Record in the background, and show progress on `output`."""
        self._output = output
        to_grade = 0 if self._options.grading == "none" else len(self._tests)
        if self._recorder or to_grade:
            self._progress = Progress(output, self._recorder, to_grade)
        if self._recorder:
            # Before the first call, since a run that is killed still leaves cassettes.
            for schedule, test in self._live.items():
                jobs = [job for job in schedule.jobs() if isinstance(job, PlayerJob)]
                self._notes.keep_players(jobs, rename=True)
                self._notes.keep_designs(test.file.designs)
            self._recorder.start(lambda each: on_ready(self._live[each], self._problems_of(each)))

    def stop(self, *, interrupted: bool = False) -> None:
        """Buy nothing more, and wait for the replies that are paid for."""
        try:
            if self._recorder and self._output:
                self._recorder.close(self._say, interrupted=interrupted)
        finally:
            if self._progress:
                self._progress.close()

    def stop_buying(self) -> None:
        if self._recorder:
            self._recorder.stop_buying()

    def note_report(self, *, is_last: bool) -> None:
        """Something is about to be printed of a test. After its last report it has ended."""
        if self._progress:
            self._progress.tests_done += is_last
            self._progress.clear()

    def add(self, test_id: str, conclusion: Conclusion) -> None:
        self._conclusions[test_id] = conclusion

    def finish(self) -> tuple[Results, list[GameRecord]]:
        """Write all the results but the page."""
        work, gates = Work(), []
        for _, conclusion in sorted(self._conclusions.items()):
            work.add(conclusion)
            if conclusion.gate:
                gates.append(self._gate_without_paths(conclusion.gate))
        records, answers = in_stable_order(work.records), in_set_order(work.answers)
        work = Work(records=records, answers=answers)
        study, store, reports = self._suite.study, self._suite.store, self._options.own_reports
        designs, jobs = [], []
        for file in dict.fromkeys(test.file for test in self._tests if not test.skip_reason):
            designs += file.designs
            its_jobs = file.player_jobs()
            jobs += its_jobs
            recorded = [job for job in its_jobs if job.is_recorded and store.has_cassette(job.stem)]
            self._notes.keep_players(recorded)
            self._notes.keep_designs(file.designs if recorded else ())
        self._notes.keep_bot_games(records)
        observations, sweeps = work.observations(), []
        for file in study.files.values():
            for setting, cells in file.sweep.charts(store):
                sweep = summarise_sweep(setting, cells, observations)
                sweeps += [sweep] if sweep else []
        revisions = revision_lines(store, jobs, work, self._notes.template_folders)
        summary = self._summary(observations, revisions)
        results = summarise(records, summary, designs, answers, gates)
        results = results.model_copy(update={"sweeps": sweeps})
        results = results.with_prompt_names(study.prompt_names())
        write_results(reports, records, results, answers)
        return results, records

    def _gate_without_paths(self, gate: GateResult) -> GateResult:
        lines = [(label, self._without_paths(text)) for label, text in gate.lines]
        return gate.model_copy(
            update={"lines": lines, "summary": self._without_paths(gate.summary)}
        )

    def _open(self, tests: Sequence[EvalTest]) -> list[OpenSchedule]:
        opened = []
        for test in tests:
            if test.skip_reason:
                continue
            budget = budget_for(self._options.budget, test.file.budget_usd, test.file.label)
            budget = self._budgets.setdefault(budget.name, budget)
            if each := open_schedule(test.schedule, budget, self._replayer):
                opened.append(each)
        return opened

    def _forecast(self, opened: list[OpenSchedule]) -> "Forecast":
        from gin_eval.runner.forecast import Forecast  # A replay never needs it, or NumPy for it.

        return Forecast(opened, self._suite.study, self._suite.store, self._options.concurrency)

    def _problems_of(self, schedule: Schedule) -> dict[str, GinEvalError]:
        problems = self._replayer.problems
        if not problems:
            return {}
        return {job.id: problems[job.id] for job in schedule.jobs() if job.id in problems}

    def _say(self, line: str) -> None:
        print(f"\n{line}", file=self._output, flush=True)

    def _summary(self, observations: list[Observation], revisions: list[str]) -> RunSummary:
        recorder = self._recorder
        live = recorder.bought if recorder else Counter()
        # By the record, since a game between two models has an observation of each.
        asked = {id(each.record): each.unit for each in observations if each.times}
        recorded = Counter(asked.values())
        counted = {each.player for each in observations}
        versions = {name: version(name) for name in _LIBRARIES}
        left_out = []
        for case, conclusion in sorted(self._conclusions.items()):
            if conclusion.left_out:
                left_out.append(LeftOut(case=case, reason=self._without_paths(conclusion.left_out)))
        planned, done = self._suite.count_planned_tests(), len(self._conclusions) - len(left_out)
        has_gaps = done < planned or any(each.unfinished for each in self._conclusions.values())
        whole = self._commands.whole
        if self._options.budget is not None:
            whole += f" --gin-budget={self._options.budget:.10g}"
        # A run that stopped goes on as it was typed, since -k may have kept money from a player.
        go_on = self._command if self._unfinished() else whole
        shard = None
        if self._options.shard[1] > 1 and has_gaps and not left_out and not self._unfinished():
            # The whole study's command would buy the other shards' work again.
            shard, go_on = (
                "{}/{}".format(*self._options.shard),
                f"{self._commands.whole} --gin-offline",
            )
        replay = f"{self._commands.selected or self._commands.whole} --gin-offline"
        return RunSummary(
            name=self._options.run,
            started_at=datetime.fromtimestamp(self._started, UTC).isoformat(timespec="seconds"),
            seconds=round(time.time() - self._started, 1),
            host=platform.node(),
            revisions=revisions,
            versions={"python": platform.python_version(), **versions},
            command=self._command,
            whole_command=whole,
            replay_command=f"{replay} --gin-partial" if has_gaps else replay,
            continue_command=go_on if has_gaps else None,
            shard=shard,
            replayed_gates=self._replayed_gates(),
            new_spending_usd=recorder.state.spent if recorder else 0.0,
            unconfirmed_spending_usd=recorder.state.unconfirmed if recorder else 0.0,
            games_replayed=max(recorded["game"] - live["game"], 0),
            games_live=live["game"],
            positions_replayed=max(recorded["position"] - live["answer"], 0),
            positions_live=live["answer"],
            missing_players=[name for name in self._suite.planned_players() if name not in counted],
            unplayed_matchups=self._count_unplayed_matchups(observations),
            cases_in_study=planned,
            cases_counted=done,
            left_out=left_out,
            warnings=self._warnings(),
        )

    def _replayed_gates(self) -> list[int]:
        bought = self._recorder.bought_jobs if self._recorder else set()
        replayed, place = [], 0
        for case, conclusion in sorted(self._conclusions.items()):
            if conclusion.gate is None:
                continue
            jobs = self._suite.tests[case].schedule.jobs() if bought else ()
            if conclusion.gate.first_recorded and not any(job.id in bought for job in jobs):
                replayed.append(place)
            place += 1
        return replayed

    def _count_unplayed_matchups(self, observations: list[Observation]) -> int:
        planned = set()
        for job in self._suite.planned_jobs():
            names = frozenset(player.name for player in job.players)
            if len(names) > 1:
                planned.add((job.table.game_name, job.table.conditions.order, names))
        for each in observations:
            if each.opponent:
                names = frozenset((each.player, each.opponent.name))
                planned.discard((each.game, each.conditions.order, names))
        return len(planned)

    def _without_paths(self, text: str) -> str:
        """Reports are shared, so they name a file from the project's folder."""
        root = self._options.root or str(Path.cwd())
        for folder in (self._options.cassettes, self._options.reports):
            text = text.replace(folder, relative_path(folder, root))
        # Only where a path begins, since a project may lie in a folder as short as /app.
        return re.sub(rf"(?<![\w./]){re.escape(root + os.sep)}", "", text)

    def _unfinished(self) -> list[EvalTest]:
        """The tests that this run bought for, and could not bring to their end."""
        tests = []
        for test in self._live.values():
            conclusion = self._conclusions.get(test.id)
            if conclusion is None or conclusion.left_out or conclusion.unfinished:
                tests.append(test)
        return tests

    @property
    def _command(self) -> str:
        return hide(self._commands.run, environment_secrets())

    def _warnings(self) -> list[str]:
        warnings = self._recorder.state.closing_warnings() if self._recorder else []
        warnings += self._suite.study.warnings
        warnings += [test.schedule.skip_reason for test in self._tests if test.schedule.skip_reason]
        for _, conclusion in sorted(self._conclusions.items()):
            warnings += conclusion.warnings
        if opened := self._open(self._unfinished()):
            warnings.append(f"The run stopped early. {self._forecast(opened).summary()}")
        return list(dict.fromkeys(map(self._without_paths, warnings)))


def portable(words: Sequence[str]) -> list[str]:
    """The words of a command, with each absolute path given from the current folder."""
    found = []
    for word in words:
        flag, equals, value = word.partition("=") if word.startswith("--") else ("", "", word)
        if Path(value).is_absolute():
            value = relative_path(value, os.curdir)
        found.append(flag + equals + value)
    return found


def pytest_command(paths: Sequence[str], options: RunOptions, flags: Sequence[str]) -> str:
    """The command that runs these eval files with these recordings."""
    words = ["pytest", *paths, *flags]
    if options.run != DEFAULT_RUN:
        words.append(f"--gin-run={options.run}")
    if options.baseline_ref:
        words.append(f"--gin-baseline-ref={options.baseline_ref}")
    if options.baseline_run:
        words.append(f"--gin-baseline-run={options.baseline_run}")
    if options.no_gate:
        words.append("--gin-no-gate")
    if options.grading != "none":
        words.append("--gin-grade" if options.grading == "all" else "--gin-grade-models")
    return shlex.join(portable(words))
