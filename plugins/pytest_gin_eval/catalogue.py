"""The study's tests by node id. The controller and every worker build the same catalogue."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gin_eval.cassettes.store import CassetteStore
from gin_eval.engine.plan import GamePlan
from gin_eval.evalfile.cases import Case, Gate
from gin_eval.evalfile.people import with_people
from gin_eval.evalfile.study import EvalFile, load_study
from gin_eval.gate.schedule import run_recorded, usable_seeds
from gin_eval.judge.job import reviews_of
from gin_eval.results.records import GameRecord
from gin_eval.runner.board import SharedBoard
from gin_eval.runner.orders import Order
from gin_eval.runner.preflight import DEFAULT_BUDGET_USD, DEFAULT_POT
from pytest_gin_eval.options import RunOptions

if TYPE_CHECKING:
    from gin_eval.runner.forecast import Forecast


@dataclass(frozen=True, eq=False)
class Entry:
    file: EvalFile
    test: Case | Gate
    pot: str
    asked_for: bool
    """False in an opt-in file that the command line does not name."""

    @property
    def has_person(self) -> bool:
        return isinstance(self.test, Case) and self.test.has_person

    @property
    def may_play(self) -> bool:
        return self.asked_for and not self.has_person

    @property
    def why_skipped(self) -> str:
        if self.has_person:
            return f"a person has yet to play this to its end: gin-eval play {self.file.label}"
        return f"opt-in and not recorded: name {self.file.label} to play it"

    @property
    def nodeid(self) -> str:
        return f"{self.file.label}::{self.test.name}"

    @property
    def cases(self) -> list[Case]:
        if isinstance(self.test, Gate):
            return [case for seed in self.test.by_seed for case in seed]
        return [self.test]

    def orders(self, cases: Iterable[Case]) -> list[Order]:
        return [Order(plan, case.plans, self.pot) for case in cases for plan in case.plans]

    def cases_among(self, records: Iterable[GameRecord]) -> list[Case]:
        counted = {record.id for record in records}
        return [case for case in self.cases if case.plans[0].id in counted]

    def is_skipped(self, store: CassetteStore) -> bool:
        return not self.may_play and not all(case.is_recorded(store) for case in self.cases)


class Catalogue:
    def __init__(self, options: RunOptions) -> None:
        self.options = options
        self.store = CassetteStore(Path(options.cassettes), options.run)
        self.shared = SharedBoard(Path(options.scratch))
        labels = {Path(path): label for path, label in options.files.items()}
        self.study = with_people(load_study(labels), self.store)
        self.caps: dict[str, float] = {}
        self.by_file = {path: self._entries(path, file) for path, file in self.study.files.items()}
        self.entries = {e.nodeid: e for entries in self.by_file.values() for e in entries}
        judged = [
            (plan.id, entry)
            for entry in self.entries.values()
            if entry.file.judge
            for case in entry.cases
            for plan in case.plans
        ]
        self.judges = {id: entry.file.judge for id, entry in judged}
        """By game: one that two files share has the same record and move log in both."""
        self._judging_asked_for = {id for id, entry in judged if entry.asked_for}

    def orders_to_record(self, selected: Iterable[Entry]) -> list[Order]:
        """Each unrecorded game and review that these tests may need, once."""
        orders: dict[str, Order] = {}
        for entry in selected:
            cases = self._open_cases(entry)
            reviews = self.review_orders(entry, cases or self._to_judge(entry))
            for order in entry.orders(cases) + reviews:
                if order.plan.needs_recording(self.store):
                    orders.setdefault(order.plan.id, order)
        return list(orders.values())

    def review_orders(self, entry: Entry, cases: Iterable[Case]) -> list[Order]:
        plans = (p for case in cases for p in case.plans if p.id in self._judging_asked_for)
        reviews = (review for plan in plans for review in reviews_of(plan, self.judges[plan.id]))
        return [Order(review, [review], entry.pot) for review in reviews]

    def _open_cases(self, entry: Entry) -> list[Case]:
        if not entry.may_play or all(case.is_recorded(self.store) for case in entry.cases):
            return []
        if not isinstance(gate := entry.test, Gate):
            return entry.cases
        _, needs_more = run_recorded(gate, self.store)
        return [c for seed in usable_seeds(gate, self.store) for c in seed] if needs_more else []

    def _to_judge(self, entry: Entry) -> list[Case]:
        """Of a test that has nothing left to play."""
        if not self.judges or entry.is_skipped(self.store):
            return []
        if isinstance(entry.test, Gate):
            return entry.cases_among(run_recorded(entry.test, self.store)[0])
        return entry.cases

    def is_graded(self, plan: GamePlan) -> bool:
        asked = self.options.grade or (self.options.grade_models and plan.is_recorded)
        return asked and plan.table.game.grade_version is not None

    def estimate(self, orders: list[Order]) -> "Forecast":
        from gin_eval.runner.forecast import Forecast  # Workers never need NumPy for this.

        return Forecast(orders, self.study, self.store, self.caps, self.options.concurrency)

    def in_other_shards(self) -> set[str]:
        """Node ids. Tests that share games stay together, so that no two shards buy the same."""
        index, count = self.options.shard
        if count == 1:
            return set()
        groups: dict[str, str] = {}
        entries = sorted(self.entries.values(), key=lambda entry: isinstance(entry.test, Case))
        for entry in entries:
            pairs = [case.plans[0].pair for case in entry.cases]
            group = next((groups[pair] for pair in pairs if pair in groups), entry.nodeid)
            groups |= {pair: group for pair in pairs if pair not in groups}
        # Those that cost money are dealt out first, so that each shard gets its share of them.
        entries.sort(key=lambda entry: not entry.cases[0].plans[0].endpoints)
        group_of = {entry.nodeid: groups[entry.cases[0].plans[0].pair] for entry in entries}
        mine = set(list(dict.fromkeys(group_of.values()))[index - 1 :: count])
        return {nodeid for nodeid, group in group_of.items() if group not in mine}

    def _entries(self, path: Path, file: EvalFile) -> list[Entry]:
        options = self.options
        if options.budget is not None:
            pot, cap = "--gin-budget", options.budget
        elif file.budget_usd is not None:
            pot, cap = f"budget_usd in {file.label}", file.budget_usd
        else:
            pot, cap = DEFAULT_POT, DEFAULT_BUDGET_USD
        self.caps[pot] = cap
        asked_for = not file.opt_in or (options.on_command_line and str(path) in options.named)
        tests: list[Case | Gate] = [file.gate, *file.cases] if file.gate else [*file.cases]
        return [Entry(file, test, pot, asked_for) for test in tests]
