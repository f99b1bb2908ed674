"""Eval files and their cases, as pytest's collectors and items."""

from collections.abc import Callable, Iterator
from typing import Any

import pytest

from gin_eval.common.errors import GinEvalError, RunStoppedError
from gin_eval.common.naming import printable
from pytest_gin_eval.catalogue import Catalogue, Entry

Runner = Callable[["EvalItem"], None]


class EvalFileNode(pytest.File):
    def __init__(self, *, catalogue: Catalogue, runner: Runner, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._catalogue = catalogue
        self._runner = runner

    def collect(self) -> Iterator[pytest.Item]:
        if error := self._catalogue.study.errors.get(self.path):
            raise self.CollectError(printable(error))
        for entry in self._catalogue.by_file[self.path]:
            # Without its own nodeid, --lf does not recognise a name with brackets.
            item = EvalItem.from_parent(
                self, name=entry.test.name, nodeid=entry.nodeid, entry=entry, runner=self._runner
            )
            if entry.is_skipped(self._catalogue.store):
                item.add_marker(pytest.mark.skip(reason=entry.why_skipped))
            yield item


class EvalItem(pytest.Item):
    def __init__(self, *, entry: Entry, runner: Runner, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.entry = entry
        self.result: str | None = None
        """For the controller, as JSON."""
        self._runner = runner

    def runtest(self) -> None:
        try:
            self._runner(self)
        except RunStoppedError as stop:
            pytest.skip(str(stop))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, GinEvalError | OSError):
            return printable(str(excinfo.value))
        # A longer style would print arguments and locals, and those can hold a key.
        return excinfo.getrepr(style="native")

    def reportinfo(self) -> tuple[Any, int, str]:
        # Given the bare name, -v would print GPT-5.2 as GPT-5::2, which selects no test.
        return self.path, 0, f"eval {self.name}"
