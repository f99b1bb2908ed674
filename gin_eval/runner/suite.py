"""A run's options, and its tests. Every process of a run builds the same suite from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from gin_eval.cassettes.store import DEFAULT_RUN, CassetteStore
from gin_eval.common.env_file import load_env_file
from gin_eval.common.errors import BudgetSpentError, GinEvalError, RunStoppedError
from gin_eval.evalfile.discovery import relative_path
from gin_eval.evalfile.gate import GateOptions
from gin_eval.evalfile.people import with_people
from gin_eval.evalfile.study import EvalFile, load_study, within_recordings
from gin_eval.jobs.game.grading import graded
from gin_eval.jobs.game.play import PlayedGame
from gin_eval.jobs.job import PlayerJob, Replayer
from gin_eval.jobs.review import Review
from gin_eval.players.protocol import PlayerSpec
from gin_eval.schedules.judged import Judged
from gin_eval.schedules.schedule import Conclusion, Schedule

DEFAULT_CONCURRENCY = 8
_NOT_RECORDED = "The recordings end here. Run without --gin-partial to go on."

Grading = Literal["none", "models", "all"]


@dataclass(frozen=True)
class RunOptions:
    """Only plain values, so that it can travel to other processes. Paths are absolute."""

    files: dict[str, str]
    """Each eval file, with its path as test ids show it."""
    named: list[str]
    """The folders and files that were asked for by name, which an opt-in file must be."""
    cassettes: str
    reports: str
    """Of all runs."""
    run: str = DEFAULT_RUN
    offline: bool = False
    budget: float | None = None
    concurrency: int = DEFAULT_CONCURRENCY
    shard: tuple[int, int] = (1, 1)
    grading: Grading = "none"
    partial: bool = False
    """What is not recorded is skipped, and is no failure."""
    root: str = ""
    """The project's folder."""
    baseline_ref: str | None = None
    baseline_run: str | None = None
    no_gate: bool = False

    @property
    def own_reports(self) -> Path:
        return Path(self.reports) if self.run == DEFAULT_RUN else Path(self.reports, self.run)


@dataclass(frozen=True, eq=False)
class EvalTest:
    file: EvalFile
    schedule: Schedule
    skip_reason: str | None

    @property
    def id(self) -> str:
        return f"{self.file.label}::{self.schedule.name}"

    @property
    def is_not_asked_for(self) -> bool:
        """It is in an opt-in file that was not named, and is not recorded."""
        return bool(self.skip_reason) and not (self.schedule.by_hand or self.schedule.skip_reason)


class Suite:
    def __init__(self, options: RunOptions) -> None:
        self.options = options
        self.store = CassetteStore(Path(options.cassettes), options.run)
        load_env_file(Path(options.root))
        labels = {Path(path): label for path, label in options.files.items()}
        gates = GateOptions(options.baseline_ref, options.baseline_run, options.no_gate)
        self.study = within_recordings(
            with_people(load_study(labels, gates), self.store), self.store
        )
        # A game that two files share has one record, so it has its judge's scores in both.
        self._reviews: dict[PurePosixPath, list[Review]] = {}
        self._judging_asked_for: set[PurePosixPath] = set()
        for path, file in self.study.files.items():
            for stem, reviews in file.reviews().items():
                self._reviews[stem] = reviews
                if self._is_asked_for(path, file):
                    self._judging_asked_for.add(stem)
        self.by_file: dict[Path, list[EvalTest]] = {}
        self.tests: dict[str, EvalTest] = {}
        """By id."""
        for path, file in self.study.files.items():
            self.by_file[path] = [self._test(path, file, each) for each in file.schedules]
            self.tests |= {test.id: test for test in self.by_file[path]}

    def conclude(self, test: EvalTest, problems: Mapping[str, GinEvalError]) -> Conclusion:
        """Replay a test, and write its move logs. `problems` are the recorder's, by job id."""
        reports = self.options.own_reports
        replayer = Replayer(self.store, dict(problems), reports, [partial(self._graded, reports)])
        if not self.options.partial:
            return test.schedule.conclude(replayer)
        # The recordings end as a spent budget does, so a schedule counts what it did then.
        for job in test.schedule.jobs():
            if job.needs_recording(self.store):
                replayer.problems[job.id] = BudgetSpentError(_NOT_RECORDED)
        try:
            conclusion = test.schedule.conclude(replayer)
        except BudgetSpentError:
            raise RunStoppedError(_NOT_RECORDED) from None
        if conclusion.unfinished and _NOT_RECORDED in conclusion.unfinished and not conclusion.gate:
            conclusion.failure = None
        return conclusion

    def in_other_shards(self) -> set[str]:
        """Test ids. Tests that share jobs stay together, so that no two shards buy the same."""
        index, count = self.options.shard
        if count == 1:
            return set()
        jobs = {id: test.schedule.jobs() for id, test in self.tests.items()}
        group_of_job: dict[str, str] = {}
        group_of_test: dict[str, str] = {}
        # The largest come first, since each may hold the jobs of many smaller ones.
        for id in sorted(jobs, key=lambda id: -len(jobs[id])):
            shared = [group_of_job[job.id] for job in jobs[id] if job.id in group_of_job]
            group_of_test[id] = shared[0] if shared else id
            for job in jobs[id]:
                group_of_job.setdefault(job.id, group_of_test[id])
        # Those that cost money are dealt out first, so that each shard gets its share of them.
        by_cost = sorted(group_of_test, key=lambda id: not any(j.endpoints for j in jobs[id]))
        groups = list(dict.fromkeys(group_of_test[id] for id in by_cost))
        mine = set(groups[index - 1 :: count])
        return {id for id, group in group_of_test.items() if group not in mine}

    def count_planned_tests(self) -> int:
        """An opt-in file that nobody has begun is no gap in a study, nor is a game left to play."""
        count = 0
        for tests in self.by_file.values():
            planned = [t for t in tests if not (t.schedule.by_hand or t.schedule.skip_reason)]
            if not all(test.skip_reason for test in planned):
                count += len(planned)
            count += sum(bool(test.schedule.by_hand) and not test.skip_reason for test in tests)
        return count

    def planned_files(self) -> list[EvalFile]:
        """All but the opt-in files that nobody has begun."""
        return list(dict.fromkeys(t.file for t in self.tests.values() if not t.skip_reason))

    def planned_jobs(self) -> list[PlayerJob[Any]]:
        """Those whose players must all meet. An adaptive schedule need not play each matchup."""
        jobs: list[PlayerJob[Any]] = []
        for file in self.planned_files():
            for case in file.cases:
                jobs += [] if case.by_hand else case.group
            jobs += file.gate.first_jobs() if file.gate and file.gate.needs_work else []
        return jobs

    def planned_players(self) -> list[str]:
        players: list[PlayerSpec] = []
        for job in self.planned_jobs():
            players += job.players
        for file in self.planned_files():
            for case in file.adaptive.by_seed[0] if file.adaptive else ():
                players += [player for player in case.players if not player.frozen]
        return list(dict.fromkeys(player.name for player in players))

    def begun_opt_in_files(self, start: Path) -> list[str]:
        """Partly recorded, so only a command that names them gives the whole study."""
        planned, paths = self.planned_files(), []
        for path, tests in self.by_file.items():
            if self.study.files[path] in planned and any(t.is_not_asked_for for t in tests):
                paths.append(relative_path(path, start))
        return paths

    def _is_asked_for(self, path: Path, file: EvalFile) -> bool:
        return not file.opt_in or str(path) in self.options.named

    def _test(self, path: Path, file: EvalFile, schedule: Schedule) -> EvalTest:
        if schedule.skip_reason:
            return EvalTest(file, schedule, schedule.skip_reason)
        skip_reason = schedule.by_hand
        if not skip_reason and not self._is_asked_for(path, file):
            skip_reason = f"opt-in and not recorded: name {file.label} to play it"
        if skip_reason and schedule.is_recorded(self.store):
            skip_reason = None
        if self._reviews:
            schedule = Judged(schedule, self._reviews, self._judging_asked_for)
        return EvalTest(file, schedule, skip_reason)

    def _graded(self, reports: Path, played: PlayedGame) -> PlayedGame:
        grading = self.options.grading
        if grading == "all" or (grading == "models" and played.plan.is_recorded):
            return graded(played, reports)
        return played
