"""The role that collects and plays: each xdist worker, or the one process of a plain run."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path

import pytest
from pydantic import BaseModel

from gin_eval.common.errors import GinEvalError, RunStoppedError, UnfinishedError
from gin_eval.engine.grading import graded
from gin_eval.engine.loop import PlayedGame
from gin_eval.engine.record import save_game
from gin_eval.engine.replay import replay
from gin_eval.evalfile.cases import Case, Gate
from gin_eval.gate.schedule import run_gate
from gin_eval.judge.job import judged
from gin_eval.report.gates import gate_text
from gin_eval.results.gate import GateResult
from gin_eval.results.records import GameRecord
from gin_eval.runner.recorder import Recorder
from pytest_gin_eval.catalogue import Catalogue, Entry
from pytest_gin_eval.nodes import EvalFileNode, EvalItem

RESULT_ATTRIBUTE = "gin_eval_result"
GRACE_SECONDS = 20
"""How long Ctrl-C waits for replies that are already paid for."""


class Result(BaseModel):
    """What a test hands to the controller."""

    records: list[GameRecord]
    gate: GateResult | None = None
    unjudged: str | None = None
    """Why some of its reasons have not been judged. The games count all the same."""


class Worker:
    def __init__(self, config: pytest.Config, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._options = catalogue.options
        self._name = getattr(config, "workerinput", {}).get("workerid", "main")
        self._recorder: Recorder | None = None
        self._items: list[pytest.Item] = []

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        if label := self._options.files.get(str(file_path)):
            return EvalFileNode.from_parent(
                parent, path=file_path, nodeid=label, catalogue=self._catalogue, runner=self._run
            )
        return None

    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        if elsewhere := self._catalogue.in_other_shards():
            config.hook.pytest_deselected(items=[i for i in items if i.nodeid in elsewhere])
            items[:] = [item for item in items if item.nodeid not in elsewhere]
        if self._catalogue.study.errors:
            # Even under --continue-on-collection-errors, a broken study spends nothing.
            items[:] = [item for item in items if not isinstance(item, EvalItem)]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        self._items = session.items
        stopping, patience = True, None
        try:
            outcome = yield
            stopping = bool(session.shouldfail or session.shouldstop)
            return outcome
        except KeyboardInterrupt:
            patience = GRACE_SECONDS
            raise
        finally:
            if self._recorder:
                if stopping:
                    with suppress(OSError), self._catalogue.shared.edit() as board:
                        board.stopping = True
                self._recorder.close(patience)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, EvalItem) and item.result:
            setattr(report, RESULT_ATTRIBUTE, item.result)
            item.result = None
        return report

    def _run(self, item: EvalItem) -> None:
        catalogue, entry = self._catalogue, item.entry
        if not self._recorder and catalogue.shared.exists():
            self._recorder = Recorder(catalogue.store, catalogue.shared, self._name)
            entries = (item.entry for item in self._items if isinstance(item, EvalItem))
            ungated = (entry for entry in entries if isinstance(entry.test, Case))
            self._recorder.add(catalogue.orders_to_record(ungated))
        if isinstance(entry.test, Case):
            self._run_case(item, entry.test)
        else:
            self._run_gate(item, entry.test)

    def _run_case(self, item: EvalItem, case: Case) -> None:
        records, problem = self._play_and_judge(item.entry, [case])
        item.result = Result(records=records, unjudged=_in_words(problem)).model_dump_json()
        if isinstance(problem, RunStoppedError):
            raise problem
        if problem and self._catalogue.review_orders(item.entry, [case]):
            raise GinEvalError(f"The games count, but are not all judged. {problem}")

    def _run_gate(self, item: EvalItem, gate: Gate) -> None:
        store, entry = self._catalogue.store, item.entry

        def fetch(case: Case, ahead: Sequence[Case]) -> list[GameRecord]:
            if self._recorder and not case.is_recorded(store):
                self._recorder.add(entry.orders([case, *ahead]), mine_alone=True)
            return [self._save(game) for game in self._play(entry, case)]

        try:
            result, records = run_gate(gate, store, fetch)
        finally:
            if self._recorder:
                self._recorder.withdraw_mine()
        problem = None
        if self._catalogue.judges:
            # Only now, so that a judge neither delays the verdict nor spends its budget.
            records, problem = self._play_and_judge(entry, entry.cases_among(records))
        item.result = Result(
            records=records, gate=result, unjudged=_in_words(problem)
        ).model_dump_json()
        item.user_properties += [
            ("verdict", result.verdict),
            ("pairs_used", result.pairs_used),
            ("summary", gate_text(result)),
        ]
        if result.verdict != "pass":
            raise GinEvalError(gate_text(result))

    def _play_and_judge(
        self, entry: Entry, cases: list[Case]
    ) -> tuple[list[GameRecord], GinEvalError | None]:
        """The records, and the first reason why a judge's scores are missing from them."""
        catalogue, records, problems = self._catalogue, [], []
        if self._recorder:
            reviews = catalogue.review_orders(entry, cases)
            self._recorder.add(reviews, mine_alone=isinstance(entry.test, Gate))
        for case in cases:
            games = self._play(entry, case)
            problems += self._wait_for_judge(entry, case)
            for game in games:
                scored, missing = judged(game, catalogue.judges.get(game.plan.id), catalogue.store)
                records.append(self._save(scored))
                problems += missing
        return records, next(iter(problems), None)

    def _wait_for_judge(self, entry: Entry, case: Case) -> list[GinEvalError]:
        problems: list[GinEvalError] = []
        if self._recorder:
            for order in self._catalogue.review_orders(entry, [case]):
                try:
                    self._recorder.wait_for(order)
                except UnfinishedError as error:
                    problems.append(error)
        return problems

    def _play(self, entry: Entry, case: Case) -> list[PlayedGame]:
        if self._recorder:
            for order in entry.orders([case]):
                self._recorder.wait_for(order)
        return [replay(plan, self._catalogue.store) for plan in case.plans]

    def _save(self, game: PlayedGame) -> GameRecord:
        reports = Path(self._options.reports)
        is_graded = self._catalogue.is_graded(game.plan)
        return save_game(graded(game, reports) if is_graded else game, reports)


def _in_words(problem: GinEvalError | None) -> str | None:
    return None if problem is None else str(problem)
