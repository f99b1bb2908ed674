"""What a user is told before any money is spent: the estimate, and whether the budgets suffice."""

from collections.abc import Sequence
from typing import Any

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.phrases import counted, dollars
from gin_eval.evalfile.study import Study
from gin_eval.jobs.job import Job
from gin_eval.runner.budget import Budget
from gin_eval.runner.estimate import CostEstimate, estimate
from gin_eval.runner.profiles import gather_measurements
from gin_eval.runner.recorder import OpenSchedule, purchases_of

_HOW_TO_NARROW = (
    "The range is wide because nothing tells how much a model writes. To measure that, play with "
    "--gin-budget 1 and ask again. In games that reaches one matchup, which pytest's -k can pick. "
    "Those calls are kept and count toward the study. Or say what you know in the eval file, "
    "as in `estimate: {reply_tokens: 800, seconds_per_call: 15}`."
)


class Forecast:
    """Of the jobs that are still to be bought."""

    def __init__(
        self,
        schedules: Sequence[OpenSchedule],
        study: Study,
        store: CassetteStore,
        concurrency: int,
    ) -> None:
        self._store = store
        self._concurrency = concurrency
        self._measurements = gather_measurements(study, store)
        self._expectations = [(each.schedule.expectation(store), each.budget) for each in schedules]
        # A schedule that stops early leaves jobs over, unless another schedule wants them.
        likely = set()
        for each, (expectation, _) in zip(schedules, self._expectations, strict=True):
            likely |= {job.id for job in each.jobs} - {job.id for job in expectation.spare}
        self._possible: list[Job[Any]] = []
        self._likely: list[Job[Any]] = []
        self._by_budget: dict[Budget, list[Job[Any]]] = {}
        for job, budget in purchases_of(schedules):
            self._possible.append(job)
            self._by_budget.setdefault(budget, [])
            if job.id in likely:
                self._likely.append(job)
                self._by_budget[budget].append(job)

    def summary(self) -> str:
        return self._estimate(self._likely).summary()

    def lines(self) -> list[str]:
        """The answer to --gin-estimate."""
        if not self._possible:
            return ["Nothing is left to play: 0 calls, $0."]
        likely = self._estimate(self._likely)
        lines = [likely.summary()]
        if len(self._likely) < len(self._possible):
            lines += [expectation.note for expectation, _ in self._expectations if expectation.note]
            most = self._estimate(self._possible)
            lines.append(f"If all are needed: {most.amount()}, costing {most.cost()}.")
        caps = ", ".join(f"${budget.cap:g} ({budget.name})" for budget in self._by_budget)
        lines.append(f"Budget: {caps}. A run stops there, even with work left.")
        lines += [f"Warning: {warning}" for warning in self.warnings()]
        lines += ["", *likely.details()]
        return [*lines, "", _HOW_TO_NARROW] if likely.is_guess else lines

    def warnings(self) -> list[str]:
        found = [self._shortfall(budget, jobs) for budget, jobs in self._by_budget.items()]
        found += [expectation.warning for expectation, _ in self._expectations]
        return [warning for warning in dict.fromkeys(found) if warning]

    def _shortfall(self, budget: Budget, jobs: list[Job[Any]]) -> str | None:
        needs = self._estimate(jobs)
        if needs.dollars is None or needs.dollars[1] <= budget.cap:
            return None
        goal = next(
            expectation.goal for expectation, paying in self._expectations if paying is budget
        )
        unit, count = needs.units.most_common(1)[0]
        share = int(count * budget.cap / needs.dollars[1])
        return (
            f"The budget of {dollars(budget.cap)} ({budget.name}) is probably too small to {goal}, "
            f"which should cost {needs.cost()}. It buys about {share:,} of "
            f"{counted(count, unit.noun)}. Raise `budget_usd` or --gin-budget, or run again to go "
            "on: nothing is bought twice."
        )

    def _estimate(self, jobs: Sequence[Job[Any]]) -> CostEstimate:
        return estimate(jobs, self._measurements, self._store, self._concurrency)
