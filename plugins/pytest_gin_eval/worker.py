"""The role that collects and replays: each xdist worker, or the one process of a plain run."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import pytest

from gin_eval.common import errors
from gin_eval.common.errors import GinEvalError, RunStoppedError
from gin_eval.common.naming import printable
from gin_eval.results.usage import total_cost
from gin_eval.runner.suite import EvalTest, Suite
from gin_eval.schedules.schedule import Conclusion

CONCLUSION = "gin_eval_conclusion"
"""The attribute of a test's report that carries it to the controller, as JSON."""

Problems = dict[str, tuple[str, str]]
"""By job id, the name of an error's class and its message."""
News = dict[str, Problems | None]
"""From the controller, by test id. The first names each test that must wait, with None."""


class Worker:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.inbox: SimpleQueue[News | None] = SimpleQueue()
        """None says that the controller is gone."""
        self._news: News | None = None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        label = self.suite.options.files.get(str(file_path))
        if label:
            return EvalFileNode.from_parent(parent, path=file_path, nodeid=label, suite=self.suite)
        return None

    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        elsewhere = self.suite.in_other_shards()
        if elsewhere:
            config.hook.pytest_deselected(items=[i for i in items if i.nodeid in elsewhere])
            items[:] = [item for item in items if item.nodeid not in elsewhere]
        if self.suite.study.errors:
            # Even under --continue-on-collection-errors, a broken study spends nothing.
            items[:] = [item for item in items if not isinstance(item, EvalItem)]

    # Outermost, so that a limit on a test's time, as pytest-timeout's, begins after the wait.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        if isinstance(item, EvalItem):
            for job, (kind, message) in self._wait_for_recordings(item.nodeid).items():
                item.problems[job] = getattr(errors, kind, GinEvalError)(message)
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, EvalItem) and item.conclusion:
            setattr(report, CONCLUSION, item.conclusion)
            item.conclusion = None
        return report

    def _wait_for_recordings(self, nodeid: str) -> Problems:
        while self._news is None or self._news.get(nodeid, {}) is None:
            # In short waits, since Windows notices Ctrl-C only between them.
            with suppress(Empty):
                news = self.inbox.get(timeout=1)
                if news is None:
                    pytest.exit("The run's controller is gone.")
                self._news = self._news or {}
                self._news.update(news)
        return self._news.get(nodeid) or {}


def _numbers(conclusion: Conclusion) -> dict[str, str | int | float]:
    """For JUnit, of a pair of games or a block of positions. A gate brings its own."""
    numbers: dict[str, str | int | float] = {}
    games, answers = conclusion.records, [a for a in conclusion.answers if not a.reference]
    costs = [answer.cost_usd for answer in answers]
    if games:
        player = games[0].players[0]
        share = sum(game.share(player) for game in games) / len(games)
        numbers |= {"player": player, "games": len(games), "score": share}
        for game in games:
            costs += [seat.cost_usd for seat in game.seats]
    if answers:
        numbers |= {"player": answers[0].player, "positions": len(answers)}
        weight = sum(answer.weight for answer in answers)
        if weight:
            numbers["loss"] = sum(answer.loss * answer.weight for answer in answers) / weight
    cost = total_cost(costs)
    return numbers if cost is None else numbers | {"cost_usd": cost}


class EvalFileNode(pytest.File):
    def __init__(self, *, suite: Suite, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._suite = suite

    def collect(self) -> Iterator[pytest.Item]:
        error = self._suite.study.errors.get(self.path)
        if error:
            raise self.CollectError(printable(error))
        tests = self._suite.by_file[self.path]
        # One skipped case stands for all those of an opt-in file that was not asked for.
        unlisted = set([test for test in tests if test.is_not_asked_for][1:])
        for test in tests:
            if test in unlisted:
                continue
            # Without its own nodeid, --lf does not recognise a name with brackets.
            item = EvalItem.from_parent(
                self, name=test.schedule.name, nodeid=test.id, suite=self._suite, test=test
            )
            if test.skip_reason:
                item.add_marker(pytest.mark.skip(reason=test.skip_reason))
            yield item


class EvalItem(pytest.Item):
    def __init__(self, *, suite: Suite, test: EvalTest, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._suite = suite
        self._test = test
        self.problems: dict[str, GinEvalError] = {}
        self.conclusion: str | None = None

    def runtest(self) -> None:
        try:
            conclusion = self._suite.conclude(self._test, self.problems)
        except RunStoppedError as stop:
            pytest.skip(str(stop))
        self.conclusion = conclusion.model_dump_json()
        self.user_properties += (conclusion.properties or _numbers(conclusion)).items()
        if conclusion.failure:
            raise GinEvalError(conclusion.failure)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, GinEvalError | OSError):
            return printable(str(excinfo.value))
        # A longer style would print arguments and locals, and those can hold a key.
        return excinfo.getrepr(style="native")

    def reportinfo(self) -> tuple[Any, int, str]:
        # Given the bare name, -v would print GPT-5.2 as GPT-5::2, which selects no test.
        return self.path, 0, f"eval {self.name}"
