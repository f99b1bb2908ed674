"""The gate as a schedule: it takes its steps in order until they decide."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import GinEvalError, RecordingError, UnfitGateError
from gin_eval.common.phrases import counted
from gin_eval.jobs.job import PlayerJob, Replayer, recorded_part
from gin_eval.report.gates import gate_text, junit_properties
from gin_eval.results.gate import GateSettings
from gin_eval.results.work import Work
from gin_eval.schedules.gate.earlier_run import EarlierRun
from gin_eval.schedules.gate.steps import Baseline, Step, Steps
from gin_eval.schedules.schedule import Conclusion, Expectation, Schedule, Wanted, expected_steps

if TYPE_CHECKING:
    from gin_eval.schedules.gate.evidence import Evidence


@dataclass
class _Course:
    """How far one pass through the steps has come."""

    evidence: "Evidence"
    earlier: EarlierRun | None
    work: Work = field(default_factory=Work)
    steps: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Gate(Schedule):
    """One test that owns the jobs of the candidate and of its baseline."""

    name: str
    settings: GateSettings
    """With players by name, even if the file gave their ids."""
    kind: Steps
    steps: list[Step]
    baseline: Baseline

    def __post_init__(self) -> None:
        if self.baseline.is_absent:
            self.skip_reason = (
                f"{self.name} has nothing to compare with: {self.baseline.is_absent}."
            )

    @property
    def needs_work(self) -> bool:
        return not (self.baseline.is_unchanged or self.baseline.flaw or self.skip_reason)

    def jobs(self) -> list[PlayerJob[Any]]:
        return _jobs_in(self.steps)

    def first_jobs(self) -> list[PlayerJob[Any]]:
        return _jobs_in(self.steps[:1])

    @property
    def size(self) -> str:
        return counted(_size(self.steps), self.kind.unit)

    def wanted(self, replayer: Replayer) -> Iterator[Wanted]:
        return self._follow(self._new_course(replayer.store), replayer)

    def conclude(self, replayer: Replayer) -> Conclusion:
        from gin_eval.schedules.gate.verdict import result_of  # It loads SciPy, which is slow.

        course, stopped = self._new_course(replayer.store), None
        try:
            for _ in self._follow(course, replayer):
                pass  # All that this run could record is recorded by now.
        except GinEvalError as error:
            stopped = error
        for step in course.steps:
            course.work.add(step[0][0].reference_work(replayer))
        earlier = course.earlier
        warnings = course.warnings + (earlier.warnings if earlier else [])
        baseline = self.baseline._replace(changes=earlier.changes) if earlier else self.baseline
        result = result_of(course.evidence, stopped, warnings, baseline)
        # Only work that a further run could do is missing. A flaw needs a change to the file.
        unfinished = str(stopped) if stopped and not isinstance(stopped, UnfitGateError) else None
        return Conclusion(
            **dict(course.work),
            gate=result,
            failure=None if result.verdict == "pass" else gate_text(result),
            left_out="The gate gave no verdict."
            if unfinished and result.verdict == "error"
            else None,
            unfinished=unfinished,
            properties=junit_properties(result),
        )

    def expectation(self, store: CassetteStore) -> Expectation:
        course = self._new_course(store)
        steps = self._usable_steps(course)
        done = 0
        while done < len(steps) and not any(
            j.needs_recording(store) for j in _jobs_in([steps[done]])
        ):
            done += 1
        usual = -(-course.evidence.usual_size() // _size(steps[:1]))
        expected = expected_steps(usual, done, len(steps))
        most = counted(_size(steps), self.kind.unit)
        note = (
            f"That counts {_size(steps[:expected]):,} of the {most} of {self.name}, by when it is "
            "expected to decide."
        )
        if self.settings.lookahead:
            note += f" It may begin up to {self.kind.ahead(self.settings.lookahead)} more."
        warning, enough = None, course.evidence.enough()
        if _size(steps) < enough:
            warning = (
                f"{self.name} has {most}, which may be too few to decide. About {enough:,} "
                "usually do, and it stops buying as soon as it decides."
            )
        return Expectation(_jobs_in(steps[expected:]), note, warning, "reach the gate's verdict")

    def within_recordings(self, store: CassetteStore) -> "Gate":
        """As far as its frozen players' recordings go. Raises RecordingError if it has none."""
        steps = []
        for step in self.steps:
            groups = [recorded_part(group, store) for group in step]
            if all(groups):
                steps.append(groups)
        if not steps:
            raise RecordingError(
                f"{self.name} has a frozen player, and {store.folder} holds nothing of it that the "
                "gate can use. Check that its `id` and settings, and the file's seeds, are as they "
                "were. A frozen player cannot play a new opponent: unfreeze it, or use "
                "`evidence: positions`."
            )
        return replace(self, steps=list(steps))

    @cached_property
    def flaw(self) -> str | None:
        """Why it can give no verdict as its file stands, if it cannot."""
        from gin_eval.schedules.gate.trial import cannot_fail

        if not self.needs_work:
            return self.baseline.flaw
        return cannot_fail(self.settings, self.kind)

    def _new_course(self, store: CassetteStore) -> _Course:
        run = self.settings.baseline_run
        earlier = EarlierRun(CassetteStore(store.root, run), store.run) if run else None
        return _Course(self.kind.evidence(self.settings), earlier)

    def _follow(self, course: _Course, replayer: Replayer) -> Iterator[Wanted]:
        """Adds step after step to `course`, and says before each group that it is wanted."""
        from gin_eval.schedules.gate.verdict import too_old

        if self.flaw:
            raise UnfitGateError(self.flaw)
        if not self.needs_work:
            return
        settings, evidence, steps = self.settings, course.evidence, self._usable_steps(course)
        queue = []
        for group in chain.from_iterable(steps):
            queue.append([job.as_recorded(replayer.store) for job in group])
        taken = 0
        for step in steps:
            # First, since nothing should be bought to compare with a baseline that is unreadable.
            before = (
                course.earlier.work(_jobs_in([step]), settings.candidate)
                if course.earlier
                else None
            )
            work = Work()
            for group in step:
                taken += 1
                ahead = queue[taken : taken + settings.lookahead]
                yield Wanted(
                    queue[taken - 1], ahead, chain.from_iterable(islice(queue, taken, None))
                )
                work.add(replayer.work(group))
            course.work.add(work)
            course.steps.append(step)
            # These are another run's, so they are kept to be shown and are ranked nowhere.
            shown = {"player": settings.baseline_player, "reference": True}
            for answer in before.answers if before else ():
                course.work.answers.append(answer.model_copy(update=shown))
            baseline = before.of(settings.candidate) if before else work.of(settings.baseline_name)
            evidence.add(work.of(settings.candidate), baseline)
            if evidence.rule.decision or evidence.rule.is_stuck or too_old(evidence):
                return

    def _usable_steps(self, course: _Course) -> list[Step]:
        """With `baseline_run`, only those that the earlier run has: it is never bought."""
        if course.earlier is None:
            return self.steps
        steps = course.earlier.steps_among(self.steps, self.settings.candidate)
        missing = _size(self.steps) - _size(steps)
        if missing:
            run = self.settings.baseline_run
            course.warnings.append(f"The run {run} lacks {missing:,} of the {self.kind.unit}s.")
        return steps


def _jobs_in(steps: Sequence[Step]) -> list[PlayerJob[Any]]:
    jobs: list[PlayerJob[Any]] = []
    for group in chain.from_iterable(steps):
        jobs += group
    return jobs


def _size(steps: Sequence[Step]) -> int:
    """In seeds, or in positions."""
    return sum(step[0][0].size for step in steps)
